"""Newton's method for one increment of a solid under contact and fluid pressure."""

from dataclasses import replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads, picked
from seal_fem.fem.increment import Increment, Linearisation
from seal_fem.fem.safeguards import Factors, Progress, free_reach, surface_strains
from seal_fem.fem.system import Scales, System

__all__ = ["PASSING_TOLERANCE", "TOLERANCE", "Increment", "Mechanics", "Scales"]

TOLERANCE = 1e-5
# States on the way only carry the friction history; the next increment removes their residual.
PASSING_TOLERANCE = 0.05
HELD_TOLERANCE = 0.3  # The holds leave more than that.
MAX_WORK = 48  # steps and factorisations together
PATIENCE = 2.5  # times that, where there is no shorter increment to fall back on
UNKNOWNS_PER_STEP = 600  # New factors cost about one more step for each so many unknowns.
WILD_GUESS = 30.0  # an unbalanced stress, in shear moduli, that marks a crushed element
MAX_RELAPSE = 4.0  # by how much a step may raise a large error
SAFE_STRAIN, MAX_STRAIN = 0.35, 0.5  # of the surface, in one iteration
LEAST_DRAG, MAX_DRAG = 0.03, 10.0


class Mechanics(System):
    """A system that solves its increments.

    Attributes:
        factorisations: How many there have been.
    """

    factorisations = 0

    def solve(
        self, start: Equilibrium, guess: Iterate, loads: Loads, *, tolerance: float, damping: float
    ) -> Equilibrium | None:
        """Return the state that follows `start` under `loads`, or None if Newton fails.

        Args:
            start: Where the increment begins, which friction remembers.
            guess: The first iterate.
            loads: At the end of the increment.
            tolerance: On each node's unbalanced force, as a stress over the stress at work.
            damping: Of the surface's movement from `start`, as a fraction of its stiffness.
        """
        increment, counted = Increment(self, start, loads, damping), self.factorisations
        before: Iterate = start
        iterate, now = _first(increment, guess, start)
        factors, drag, jumped = None, np.zeros(len(self.dofs)), False
        progress, last = Progress(passing=tolerance > TOLERANCE), 0.0
        budget = MAX_WORK * (PATIENCE if damping or (start.held and guess is start) else 1)
        # A guess is never taken on a loose tolerance: it may be far off in a soft mode.
        while now is not None and now.error > (tolerance if last else min(tolerance, TOLERANCE)):
            if progress.steps + self.factorisations - counted >= budget:
                return None
            if (hold := progress.hold_for(now.error)) is not None:
                increment.hold(hold, now.positions)
                factors, tolerance = None, HELD_TOLERANCE
            if not (factors and factors.status == now.status and self._pays(now, last, tolerance)):
                increment.tangent(iterate, before, now)
                drag = drag / 4 * (drag.max() > LEAST_DRAG)
                factors, drag = self._factorise(now, drag, progress.rippling)
            step, forces = factors.step(now)
            free, strains = free_reach(self, now, step), surface_strains(self, now, step)
            jumped |= free < 1
            reach = min(free, MAX_STRAIN / (strains.max() + 1e-300)) * progress.caution
            progress.record(reach * strains, cut_short=reach < 1, in_flight=reach == free < 1)
            for part in reach / 2 ** np.arange(4):
                unknowns = iterate.unknowns + part * step
                trial = Iterate(unknowns, now.forces + part * (forces - now.forces))
                following = increment.linearise(trial, now)
                if following and following.strained < MAX_RELAPSE * max(now.error, 5.0):
                    break
            before, iterate, last, now = iterate, trial, now.error, following
        if now is None:
            return None
        return replace(
            self._accepted(start, iterate.unknowns, now, loads),
            effort=self.factorisations - counted,
            jumped=jumped,
            passing=tolerance > TOLERANCE,
            held=progress.held,
        )

    def _pays(self, now: Linearisation, last: float, tolerance: float) -> bool:
        """Whether old factors, at the rate they have just shown, finish sooner than new ones."""
        rate, steps = now.error / last, 1.5 + self.solid.size / UNKNOWNS_PER_STEP
        return rate < 1 / 3 and now.error * rate**steps < tolerance

    def _factorise(self, now: Linearisation, drag: Array, stalled: bool) -> tuple[Factors, Array]:
        """Factorise the assembled tangent; if Newton has stalled, with enough drag to steady it.

        Nodes that come into contact one by one make ripples in the energy, on whose crests a soft
        mode is unstable. Drag on the nodes that such a mode moves turns the step downhill.
        """
        more = drag
        while True:
            self.lu.values[self.diagonal_entries] += (more * self.stiffness)[:, None]
            factors = Factors(self, now)
            self.factorisations += 1
            if not stalled or drag.max() > MAX_DRAG or self.dofs.shape[1] != 2:
                return factors, drag
            step = factors.step(now)[0]
            strain = free_reach(self, now, step) * surface_strains(self, now, step).max()
            if strain < SAFE_STRAIN and not factors.unstable:
                return factors, drag
            # A node's move, against the size of its elements.
            moves = (step[self.dofs] ** 2).sum(axis=1) * (self.stiffness / self.sections) ** 2
            more = max(4 * drag.max(), LEAST_DRAG) * moves / moves.max()
            drag = drag + more

    @staticmethod
    def _accepted(
        start: Equilibrium, unknowns: Array, now: Linearisation, loads: Loads
    ) -> Equilibrium:
        forces, dissipated = np.zeros_like(now.forces), start.dissipated.copy()
        walls = len(dissipated)
        forces[now.closed] = pressed = now.forces[now.closed]
        normal = now.proximity.normal[now.closed]
        shear = pressed - np.einsum("ij,ij->i", pressed, normal)[:, None] * normal
        # What rubber dissipates on rubber is counted with the housing's.
        pairs = np.minimum(now.closed[0], walls - 1), now.closed[1]
        np.add.at(dissipated, pairs, np.linalg.norm(shear, axis=1) * now.contact.slid)
        near = picked(now.proximity, slice(walls))
        state = Equilibrium(
            unknowns, forces[:walls], loads, start.wet, now.positions, now.areas, near, dissipated
        )
        if now.touch is None:
            return state
        reactions = now.touch.reactions(forces[-1])
        return replace(state, mutual=forces[-1], facing=now.touch.proximity, reactions=reactions)


def _first(
    increment: Increment, guess: Iterate, start: Equilibrium
) -> tuple[Iterate, Linearisation | None]:
    """Begin at the guess, unless it has crushed an element that is sound at the start."""
    guess, fallback = increment.opened(guess), increment.opened(start)
    guessed = increment.linearise(guess)
    if guessed and guessed.strained < WILD_GUESS:
        return guess, guessed
    unmoved = increment.linearise(fallback, as_before=True)
    if guessed and not (unmoved and unmoved.strained < guessed.strained):
        return guess, guessed
    return fallback, unmoved
