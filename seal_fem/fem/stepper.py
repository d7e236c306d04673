"""Taking a model from one set of loads to another: increments, cutbacks, damping, remeshing."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.newton import PASSING_TOLERANCE, TOLERANCE, Mechanics
from seal_fem.fem.ramps import Path, Ramp, inside_like

if TYPE_CHECKING:
    from seal_fem.fem.model import RingModel
    from seal_fem.fem.remeshing import Succession

LEAST_DAMPING, FIRST_DAMPING, MAX_DAMPING = 1e-6, 1e-2, 1e3
LEAST_BESIDE_HOLDS = 1e-3  # damping, under which it adds nothing to them
PRESSURE_GROWTH = 0.6  # the logarithm of the ratio between two pressures in a ramp
TRUSTED_DAMPING = 1e-4
MAX_RELAPSES = 30  # failures without damping at one load, while a jump runs along the surface
MAX_LINGERING = 3  # held states in a row, at one load
MAX_ATTEMPTS = 4000
MAX_RETREATS = 5  # in one ramp
REFUGE_SPACING = 6  # increments
MAX_MESHES_PER_INCREMENT = 6
BLOW_BY_RESOLUTION, EXTRUSION_RESOLUTION = 0.004, 0.01  # of a ramp

type Watch = Callable[[Equilibrium, Equilibrium], None]


class Model(Protocol):
    """What the stepper asks of a meshed body; `RingModel` says what each member means."""

    @property
    def pressure_scale(self) -> float:
        """The fluid pressure that begins to deform it."""

    def mechanics(self, loads: Loads) -> Mechanics:
        """Return its equations under some loads."""

    def solve(
        self, start: Equilibrium, guess: Iterate, loads: Loads, *, tolerance: float, damping: float
    ) -> Equilibrium | None:
        """Solve one increment."""

    def has_extruded(self, state: Equilibrium) -> bool:
        """Return whether to stop at a state."""

    def renewed(self, state: Equilibrium, *, coarsen: bool) -> "Succession | None":
        """Return the way to a better mesh, or None to keep this one."""


class BlowByError(Exception):
    """The fluid gets past the ring just beyond the stepper's present state."""


class ExtrudedError(Exception):
    """In the stepper's present state, the ring has passed half its section into the gap."""


@dataclass
class Record:
    """The evidence of convergence that a result carries."""

    increments: int = 0
    cutbacks: int = 0
    damped_increments: int = 0
    factorisations: int = 0
    remeshes: int = 0


@dataclass(frozen=True)
class _Rest[M]:
    """The last state with no damping, and all that is needed to go back to it."""

    model: M
    state: Equilibrium
    luggage: tuple[Equilibrium, ...]
    ramp: Ramp


class _Refuges[M]:
    """Earlier rests in a ramp, to go on from by other increments, which make other meshes."""

    def __init__(self, first: _Rest[M]) -> None:
        self._rests = deque([first], maxlen=3)
        self._noted = self._taken = 0

    def __bool__(self) -> bool:
        return bool(self._rests) and self._taken < MAX_RETREATS

    def note(self, rest: _Rest[M]) -> None:
        self._noted += 1
        if not self._noted % REFUGE_SPACING:
            self._rests.append(rest)

    def take(self) -> _Rest[M]:
        rest, self._taken = self._rests.pop(), self._taken + 1
        return replace(rest, ramp=replace(rest.ramp, size=rest.ramp.size * 0.7**self._taken))


class Stepper[M: Model]:
    """Holds the last accepted state, and advances it.

    Attributes:
        coarsen: Whether a new mesh may be coarser where the old one is no longer needed.
        pace: What the increments are divided by.
        luggage: Earlier states, which are carried along to each new mesh.
    """

    def __init__(self, model: M, state: Equilibrium, record: Record | None = None) -> None:
        self.model, self.state = model, state
        self.record = record or Record()
        self.coarsen, self.pace = True, 1.0
        self.extruded = False
        self.luggage: tuple[Equilibrium, ...] = ()

    def ramp(
        self,
        target: Loads,
        *,
        first: float = 1.0,
        largest: float = 1.0,
        drift: Array | None = None,
        guide: Path | None = None,
        watch: Watch | None = None,
    ) -> Path:
        """Advance to `target`; return the states passed, or none if the mesh changed on the way.

        Args:
            target: The loads to reach.
            first: The first increment, as a fraction of the way.
            largest: The largest one.
            drift: How far the ring as a whole is expected to move.
            guide: The path of a like ramp on this mesh, whose increments are good guesses.
            watch: Called with the states before and after each accepted increment.

        Raises:
            BlowByError: The ring stops sealing on the way.
            ExtrudedError: It extrudes on the way.
            SolveError: No increment converges.
        """
        if largest < 1:
            first, largest = first / self.pace, largest / self.pace
        first, damping, lingering = min(first, largest), 0.0, 0
        ramp = Ramp(self.state.loads, target, first, first / 20, largest, drift, guide or [])
        model, path = self.model, [(0.0, self.state)]
        rest, relapses = _Rest(self.model, self.state, self.luggage, replace(ramp)), 0
        refuges, watched = _Refuges(rest), 0.0
        for _ in range(MAX_ATTEMPTS):
            size = ramp.next_size() if self.state is rest.state else 0.0
            # Holds that do not let go give way to damping, which acts on the whole surface.
            reached = None if lingering > MAX_LINGERING else self._attempt(ramp, size, damping)
            ramp.guide = ramp.guide[1:] if reached and reached.effort < 8 else []
            lingering = lingering + 1 if reached and reached.held and not (size or damping) else 0
            if reached is None:
                self.record.cutbacks += 1
                if size > ramp.least and not damping:
                    ramp.size = size / 3
                    continue
                relapses, damping = relapses + (not damping), max(10 * damping, FIRST_DAMPING)
                if damping <= MAX_DAMPING and relapses <= MAX_RELAPSES:
                    continue
                if self.model is model or not refuges:
                    break
                rest, relapses, damping = refuges.take(), 0, 0.0
                ramp = self._back_to(rest, rest.ramp.size)
                continue
            # Damping carries part of the fluid's load, and so takes it from the contact.
            leaks = bool(reached.loads.pressure) and not reached.sealed
            if leaks and damping < TRUSTED_DAMPING and not reached.held:
                size += ramp.done - rest.ramp.done
                ramp = self._back_to(rest, size / 2)
                ramp.least, damping = min(ramp.least, size / 2), 0.0
                rise = abs(reached.loads.pressure - rest.state.loads.pressure)
                least_rise = 0.01 * reached.loads.pressure + 1e-4 * self.model.pressure_scale
                if size <= BLOW_BY_RESOLUTION and rise <= least_rise:
                    if not (rest.state.held and refuges):  # In mid-jump, it may be by chance.
                        raise BlowByError
                    rest = refuges.take()
                    ramp = self._back_to(rest, rest.ramp.size)
                continue
            extrudes = not (damping or self.extruded) and self.model.has_extruded(reached)
            if extrudes and size > EXTRUSION_RESOLUTION:
                ramp = self._back_to(rest, size / 2)
                continue
            self.record.increments += 1
            self.record.damped_increments += bool(damping)
            start, self.state = self.state, reached
            ramp.advance(size, None if reached.jumped or damping or not size else start)
            if damping:
                damping *= 0.05 if reached.effort <= 3 else 0.25
                damping *= damping > (LEAST_BESIDE_HOLDS if reached.held else LEAST_DAMPING)
                continue
            if leaks or (extrudes and reached.held):  # Only a state in equilibrium can tell.
                continue
            if watch and ramp.done >= watched:
                watch(start, reached)
                watched = ramp.done
            path[len(path) - (not size and len(path) > 1) :] = [(ramp.done, reached)]
            rest = _Rest(self.model, reached, self.luggage, replace(ramp))
            if size:
                refuges.note(rest)
            relapses *= reached.held and not size
            if extrudes:
                self.extruded = True
                self.polish()
                raise ExtrudedError
            if ramp.done == 1 and not reached.held:
                return path if self.model is model else []
            ramp.resize(start, reached)
        where = f"{ramp.done:.0%} of the way"
        if ramp.target.pressure != ramp.origin.pressure:
            where = f"{rest.state.loads.pressure:.3g} MPa"
        raise SolveError(f"no equilibrium was found beyond {where}")

    def _back_to(self, rest: _Rest[M], size: float) -> Ramp:
        """Take up an earlier state again; return its ramp, to go on by an increment of `size`."""
        self.model, self.state, self.luggage = rest.model, rest.state, rest.luggage
        return replace(rest.ramp, size=size, guide=[])

    def polish(self) -> None:
        """Converge the present state fully, where a ramp has stopped short of its target."""
        # On the brink of a failure, another mesh would only move the brink.
        state = self.state
        reached = self.model.solve(state, state, state.loads, tolerance=TOLERANCE, damping=0.0)
        if reached is None or reached.held:
            with suppress(BlowByError):
                self.ramp(state.loads)
        else:
            self.state = replace(reached, sealed=state.sealed)

    def ramp_pressure(
        self: "Stepper[RingModel]",
        target: Loads,
        *,
        guide: Path | None = None,
        watch: Watch | None = None,
    ) -> Path:
        """Ramp to loads with another pressure, on the same side if there is any now."""
        loads, scale = self.state.loads, self.model.pressure_scale
        if not loads.pressure:
            self.state = self.model.flooded(self.state, target.side)
            if target.pressure and not self.state.sealed:
                raise BlowByError
        size = PRESSURE_GROWTH / (
            abs(np.log((target.pressure + scale) / (loads.pressure + scale))) + 1e-9
        )
        return self.ramp(target, first=size / 2, largest=size, guide=guide, watch=watch)

    def _attempt(self, ramp: Ramp, size: float, damping: float) -> Equilibrium | None:
        """Solve one increment, on as many new meshes as it takes to resolve it.

        A new mesh is adopted once the increment has converged on it. A state on the way that the
        old mesh nearly resolves is only carried over, and the next increment balances it.
        """
        model: Any = self.model
        start, guess = self.state, ramp.guess(self.state, size, model.mechanics)
        fraction = ramp.after(size)
        tolerance = TOLERANCE if fraction == 1 and not damping else PASSING_TOLERANCE
        origin, target, luggage = ramp.origin, ramp.target, self.luggage
        carried = None
        for meshes in range(MAX_MESHES_PER_INCREMENT):
            loads = origin.toward(target, fraction, model.pressure_scale)
            mechanics = model.mechanics(loads)
            counted = mechanics.factorisations
            # On a new mesh, only the surface of the start is to be trusted.
            began = inside_like(start, guess) if meshes else start
            reached = model.solve(began, guess, loads, tolerance=tolerance, damping=damping)
            self.record.factorisations += mechanics.factorisations - counted
            if reached is None and carried and size < 3 * ramp.least:
                reached = carried
                break
            if reached is None:
                return None
            blown_by = loads.pressure and not (reached.sealed or reached.held)
            if blown_by or meshes + 1 == MAX_MESHES_PER_INCREMENT:
                break
            try:
                handover = model.renewed(reached, coarsen=self.coarsen and not meshes)
            except SolveError:
                if not reached.passing:
                    return None
                break  # A state on the way may do without; the next one tries again.
            if handover is None:
                break
            origin, target = handover.loads(origin), handover.loads(target)
            model, start, guess = handover.model, handover.state(start), handover.state(reached)
            luggage = tuple(map(handover.state, luggage))
            self.record.remeshes += 1
            carried = replace(guess, effort=reached.effort, jumped=reached.jumped)
            carried = replace(carried, sealed=reached.sealed, passing=True, held=True)
            if reached.passing and handover.mild:
                reached = carried
                break
        if model is not self.model:
            ramp.origin, ramp.target, ramp.guide, ramp.before = origin, target, [], None
            self.model, self.state, self.luggage = model, start, luggage
        return reached
