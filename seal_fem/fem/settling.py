"""Whether the figures of a cycle have settled.

Rubber that sticks, jumps and is meshed anew all along its strokes never repeats itself. Such a
cycle has settled once its figures have stopped drifting, and what is left of their change is
scatter.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from seal_fem.arrays import Array


def has_turned(values: Sequence[Array] | Sequence[float]) -> Array:
    """Return whether the last change in a series goes against the one before it."""
    changes = np.diff(values[-3:], axis=0)
    return (len(changes) == 2) & (changes.prod(axis=0) < 0)


@dataclass(frozen=True)
class Marks:
    """Figures at the end of each stroke so far, at the two ends in turn.

    Attributes:
        values: The force along the stroke, the ring's centre, and its extrusion.
        scatter: By how much each has differed from one erratic cycle to the next.
    """

    values: tuple[Array, ...] = ()
    scatter: Array = field(default_factory=lambda: np.zeros(4))

    def added(self, value: Array) -> Self:
        """Return them with one more stroke's."""
        return replace(self, values=(*self.values, value))

    def stand(self, allowed: Array, *, erratic: bool) -> bool:
        """Return whether the last are within `allowed` of a cycle before, or differ by chance."""
        at_end = self._at_end(0)
        repeats = np.abs(at_end[-1] - at_end[-2]) <= allowed
        if not erratic:
            return bool(repeats.all())
        # One end may repeat by luck, so both must have been reached twice by whole strokes.
        return len(self.values) >= 5 and bool((repeats | has_turned(at_end)).all())

    def with_scatter(self, allowed: Array, alike: int) -> Self:
        """Count each end's last change; only the last `alike` strokes ended under one load."""
        scatter = self.scatter
        for back in (0, 1):
            at_end = self._at_end(back)
            change = np.abs(at_end[-1] - at_end[-2])
            by_chance = has_turned(at_end) | (alike - back > 2)
            scatter = np.maximum(scatter, change * by_chance * (change > allowed))
        return replace(self, scatter=scatter)

    def _at_end(self, back: int) -> tuple[Array, ...]:
        return self.values[-1 - back :: -2][::-1]
