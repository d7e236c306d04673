"""Taking a model from one set of loads to another: increments, cutbacks, damping, remeshing."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.guesses import extrapolated, guided, inside_like
from seal_fem.fem.newton import PASSING_TOLERANCE, TOLERANCE, Mechanics

if TYPE_CHECKING:
    from seal_fem.fem.model import RingModel
    from seal_fem.fem.remeshing import Succession

LEAST_DAMPING, FIRST_DAMPING, MAX_DAMPING = 1e-6, 1e-2, 1e3
PRESSURE_GROWTH = 0.6  # the logarithm of the ratio between two pressures in a ramp
# An increment that took up to so many factorisations lets the next one grow by so much.
EFFORTS, GROWTH = (3, 5, 9), (1.7, 1.3, 1.0, 0.7)
SMALL_STRAIN = 0.25  # of the surface, in one increment
TRUSTED_DAMPING = 1e-4
MAX_RELAPSES = 8  # failures without damping, at one load
MAX_LINGERING = 3  # held states in a row, at one load
MAX_ATTEMPTS = 2000
MAX_MESHES_PER_INCREMENT = 6
BLOW_BY_RESOLUTION, EXTRUSION_RESOLUTION = 0.004, 0.01  # of a ramp

type Path = list[tuple[float, Equilibrium]]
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


@dataclass
class _Ramp:
    origin: Loads
    target: Loads
    size: float
    least: float = 0.0
    done: float = 0.0
    before: Equilibrium | None = None
    last_size: float = 0.0
    drift: Array | None = None
    guide: Path = field(default_factory=list)

    def next_size(self) -> float:
        """Return the guide's next increment, or else one that divides what is left evenly."""
        left = 1 - self.done
        if len(self.guide) > 1 and self.guide[1][0] > self.done:
            return self.guide[1][0] - self.done
        return left / np.ceil(left / self.size - 0.25) if left > self.size else left


@dataclass(frozen=True)
class _Rest[M]:
    """The last state with no damping, and all that is needed to go back to it."""

    model: M
    state: Equilibrium
    luggage: tuple[Equilibrium, ...]
    ramp: _Ramp


def _barely_strained(before: Equilibrium, after: Equilibrium) -> bool:
    was, now = (np.diff(state.positions, axis=0) for state in (before, after))
    return bool(
        (np.linalg.norm(now - was, axis=1) < SMALL_STRAIN * np.linalg.norm(was, axis=1)).all()
    )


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
        ramp = _Ramp(self.state.loads, target, min(first, largest), drift=drift, guide=guide or [])
        ramp.least, damping = ramp.size / 20, 0.0
        model, path = self.model, [(0.0, self.state)]
        rest, relapses = _Rest(self.model, self.state, self.luggage, replace(ramp)), 0
        lingering = 0
        for _ in range(MAX_ATTEMPTS):
            size = ramp.next_size() if self.state is rest.state else 0.0
            reached = self._attempt(ramp, size, damping)
            ramp.guide = ramp.guide[1:] if reached and reached.effort < 8 else []
            # Holds that do not let go give way to damping, which acts on the whole surface.
            lingering = lingering + 1 if reached and reached.held and not (size or damping) else 0
            if reached is None or lingering > MAX_LINGERING:
                self.record.cutbacks += 1
                if size > ramp.least and not damping:
                    ramp.size = size / 3
                    continue
                relapses, damping = relapses + (not damping), 10 * damping or FIRST_DAMPING
                if damping > MAX_DAMPING or relapses > MAX_RELAPSES:
                    break
                continue
            # Damping carries part of the fluid's load, and so takes it from the contact.
            leaks = bool(reached.loads.pressure) and not reached.sealed
            if leaks and damping < TRUSTED_DAMPING and not reached.held:
                size += ramp.done - rest.ramp.done
                self.model, self.state, self.luggage = rest.model, rest.state, rest.luggage
                rise = abs(reached.loads.pressure - rest.state.loads.pressure)
                least_rise = 0.01 * reached.loads.pressure + 1e-4 * self.model.pressure_scale
                if size <= BLOW_BY_RESOLUTION and rise <= least_rise:
                    raise BlowByError
                ramp = replace(rest.ramp, size=size / 2, guide=[])
                ramp.least, damping = min(ramp.least, size / 2), 0.0
                continue
            extrudes = not (damping or self.extruded) and self.model.has_extruded(reached)
            if extrudes and size > EXTRUSION_RESOLUTION:
                ramp.size, ramp.guide = size / 2, []
                continue
            self.record.increments += 1
            self.record.damped_increments += bool(damping)
            ramp.before = None if reached.jumped or damping or not size else self.state
            start, self.state, ramp.last_size = self.state, reached, size
            ramp.done = 1.0 if size == 1 - ramp.done else ramp.done + size
            if damping:
                damping *= 0.05 if reached.effort <= 3 else 0.25
                damping *= damping > LEAST_DAMPING
                continue
            if leaks or (extrudes and reached.held):  # Only a state in equilibrium can tell.
                continue
            if watch:
                watch(start, reached)
            path[len(path) - (not size and len(path) > 1) :] = [(ramp.done, reached)]
            rest = _Rest(self.model, reached, self.luggage, replace(ramp))
            relapses *= reached.held and not size
            if extrudes:
                self.extruded = True
                self.polish()
                raise ExtrudedError
            if ramp.done == 1 and not reached.held:
                return path if self.model is model else []
            growth = GROWTH[bisect_left(EFFORTS, reached.effort)]
            # Effort that went into a jump at the fluid's front is no less in a shorter increment.
            if growth <= 1 and size and _barely_strained(start, reached):
                growth = GROWTH[1]
            ramp.size = min(max(size or ramp.size, ramp.least) * growth, largest)
        where = f"{ramp.done:.0%} of the way"
        if ramp.target.pressure != ramp.origin.pressure:
            where = f"{rest.state.loads.pressure:.3g} MPa"
        raise SolveError(f"no equilibrium was found beyond {where}")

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

    def _predict(self, ramp: _Ramp, size: float) -> Iterate:
        now = self.state
        if not size:
            return now
        if len(ramp.guide) > 1:
            return guided(now, ramp.guide[0][1], ramp.guide[1][1])
        if ramp.before is not None:
            return extrapolated(now, ramp.before, size / ramp.last_size)
        unknowns = now.unknowns.copy()
        if ramp.drift is not None:
            unknowns[self.model.mechanics(now.loads).solid.displacement_dofs] += size * ramp.drift
        return replace(now, unknowns=unknowns)

    def _attempt(self, ramp: _Ramp, size: float, damping: float) -> Equilibrium | None:
        """Solve one increment, on as many new meshes as it takes to resolve it.

        A new mesh is adopted once the increment has converged on it. A state on the way that the
        old mesh nearly resolves is only carried over, and the next increment balances it.
        """
        model: Any = self.model
        start, guess = self.state, self._predict(ramp, size)
        fraction = 1.0 if size == 1 - ramp.done else ramp.done + size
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
            if reached is None or (loads.pressure and not reached.sealed):
                return reached
            if meshes + 1 == MAX_MESHES_PER_INCREMENT:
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
            carried = replace(
                guess, effort=reached.effort, jumped=reached.jumped, passing=True, held=True
            )
            if reached.passing and handover.mild:
                reached = carried
                break
        if model is not self.model:
            ramp.origin, ramp.target, ramp.guide, ramp.before = origin, target, [], None
            self.model, self.state, self.luggage = model, start, luggage
        return reached
