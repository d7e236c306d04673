"""The way from one set of loads to another: how long the next increment is, and a guess at it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.system import System

# An increment that took up to so many factorisations lets the next one grow by so much.
EFFORTS, GROWTH = (3, 5, 9), (1.7, 1.3, 1.0, 0.7)
HOLDING_EFFORT = 6  # what it takes to find the nodes to hold, in an increment of any size
HELD_LEAST = 3  # times the least increment: the shortest that is chosen during a jump
SMALL_STRAIN = 0.25  # of the surface, in one increment

type Path = list[tuple[float, Equilibrium]]


@dataclass
class Ramp:
    """Sizes, and what is `done`, are fractions of the way.

    Attributes:
        drift: How far the ring as a whole is expected to move.
        guide: The path of a like ramp on this mesh, from the present state on.
        before: The state before the present one, if the way from it is a guide onward.
    """

    origin: Loads
    target: Loads
    size: float
    least: float
    largest: float
    drift: Array | None
    guide: Path
    done: float = 0.0
    before: Equilibrium | None = None
    last_size: float = 0.0

    def next_size(self) -> float:
        """Return the guide's next increment, or else one that divides what is left evenly."""
        left = 1 - self.done
        if len(self.guide) > 1 and self.guide[1][0] > self.done:
            return self.guide[1][0] - self.done
        return left / np.ceil(left / self.size - 0.25) if left > self.size else left

    def after(self, size: float) -> float:
        """Return how much is done after an increment; exactly one at the end."""
        return 1.0 if size == 1 - self.done else self.done + size

    def advance(self, size: float, before: Equilibrium | None) -> None:
        """Count an increment as done."""
        self.done, self.before, self.last_size = self.after(size), before, size

    def resize(self, start: Equilibrium, reached: Equilibrium) -> None:
        """Choose the next size by how hard the last increment was."""
        growth = GROWTH[bisect_left(EFFORTS, reached.effort - HOLDING_EFFORT * reached.held)]
        # Effort that went into a jump at the fluid's front is no less in a shorter increment.
        if growth <= 1 and self.last_size:
            was, now = (np.diff(state.positions, axis=0) for state in (start, reached))
            if (np.hypot.reduce(now - was, 1) < SMALL_STRAIN * np.hypot.reduce(was, 1)).all():
                growth = GROWTH[1]
        least = self.least * (HELD_LEAST if reached.held else 1)
        self.size = min(max(self.last_size or self.size, least) * growth, self.largest)

    def guess(self, now: Equilibrium, size: float, system: Callable[[Loads], System]) -> Iterate:
        """Return the first iterate of an increment from `now`."""
        if not size:
            return now
        if len(self.guide) > 1:
            return _guided(now, self.guide[0][1], self.guide[1][1])
        if self.before is not None:
            return _extrapolated(now, self.before, size / self.last_size)
        unknowns = now.unknowns.copy()
        if self.drift is not None:
            unknowns[system(now.loads).solid.displacement_dofs] += size * self.drift
        return replace(now, unknowns=unknowns)


def _guided(now: Equilibrium, before: Equilibrium, after: Equilibrium) -> Iterate:
    """Return a state moved on as a like one once went from `before` to `after`."""
    handed = after.loads.pressure * (after.wet - now.wet.astype(float)) * after.node_areas
    fluid = (after.pressing > 0)[..., None] * handed[:, None] * after.proximity.normal
    return Iterate(
        now.unknowns + after.unknowns - before.unknowns,
        after.forces + fluid,
        mutual=after.mutual,
        backups=tuple(map(_guided, now.backups, before.backups, after.backups)),
    )


def _extrapolated(now: Equilibrium, before: Equilibrium, ahead: float) -> Iterate:
    """Return a state moved on by `ahead` times the way that it has come from `before`."""
    held, mutual = (now.pressing > 0) & (now.wet == before.wet), now.mutual
    if mutual is not None and before.mutual is not None:
        mutual = mutual + ahead * mutual.any(axis=1)[:, None] * (mutual - before.mutual)
    pairs = zip(now.backups, before.backups, strict=True)
    return Iterate(
        now.unknowns + ahead * (now.unknowns - before.unknowns),
        now.forces + ahead * held[..., None] * (now.forces - before.forces),
        mutual=mutual,
        backups=tuple(_extrapolated(*pair, ahead) for pair in pairs),
    )


def inside_like(state: Equilibrium, other: Iterate) -> Equilibrium:
    """Return a state that keeps its surface's history, but has another's unknowns."""
    backups = tuple(map(inside_like, state.backups, other.backups))
    return replace(state, unknowns=other.unknowns, backups=backups)
