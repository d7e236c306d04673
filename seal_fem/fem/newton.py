"""Newton's method for one increment of a solid under contact and fluid pressure."""

from dataclasses import replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads, picked
from seal_fem.fem.increment import Increment, Linearisation
from seal_fem.fem.safeguards import Factors, free_reach, surface_strain
from seal_fem.fem.system import Scales, System

__all__ = ["TOLERANCE", "Increment", "Mechanics", "Scales"]

TOLERANCE = 1e-5
MAX_FACTORISATIONS = 16
PATIENCE = 4  # iterations, after which a stalled error calls for drag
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
        for iterate in map(increment.opened, (guess, start)):
            if now := increment.linearise(iterate):
                break
        factors, drag, jumped = None, np.zeros(len(self.dofs)), False
        errors: list[float] = []
        # A guess is never taken on a loose tolerance: it may be far off in a soft mode.
        while now is not None and now.error > (tolerance if errors else min(tolerance, TOLERANCE)):
            effort, best = self.factorisations - counted, min(errors, default=np.inf)
            if effort >= MAX_FACTORISATIONS or len(errors) >= 3 * MAX_FACTORISATIONS:
                return None
            # A solve is twenty times cheaper than new factors.
            if not (factors and factors.status == now.status and now.error < errors[-1] / 3):
                increment.tangent(iterate, before, now)
                stalled = len(errors) >= PATIENCE and now.error > best / 2
                drag = drag / 4 * (drag.max() > LEAST_DRAG)
                factors, drag = self._factorise(now, drag, stalled)
            errors.append(now.error)
            step, forces = factors.step(now)
            reach = free_reach(self, now, step)
            jumped |= reach < 1
            reach = min(reach, MAX_STRAIN / (surface_strain(self, now, step) + 1e-300))
            if effort >= 10 and now.error > best:
                reach /= 2  # This breaks a cycle of the active set.
            for part in reach / 2 ** np.arange(4):
                unknowns = iterate.unknowns + part * step
                trial = Iterate(unknowns, now.forces + part * (forces - now.forces))
                if following := increment.linearise(trial, now):
                    break
            before, iterate, now = iterate, trial, following
        if now is None:
            return None
        reached = self._accepted(start, iterate.unknowns, now, loads)
        effort = self.factorisations - counted
        return replace(reached, effort=effort, jumped=jumped, passing=tolerance > TOLERANCE)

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
            strain = free_reach(self, now, step) * surface_strain(self, now, step)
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
