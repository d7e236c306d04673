"""One solved state of a ring, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from seal_fem.arrays import Array

FLUID, CONTACT, VENTED = 1, 0, -1
# The four straight triangles of a six-node cell.
QUARTERS = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]])


@dataclass(frozen=True)
class WallContact:
    """A wall in its present position, and the ring's traction on it.

    The profile runs along the ring's surface where that faces the wall, from inside to outside.

    Attributes:
        outline: The wall near the ring, as points (r, z).
        points: The points (r, z) of the profile.
        position: The distance of each along the profile, in mm.
        pressure: The contact pressure in MPa, fluid included; zero where the ring does not touch.
        shear: The friction traction in MPa, positive toward the outside.
    """

    outline: Array
    points: Array
    position: Array
    pressure: Array
    shear: Array


@dataclass(frozen=True)
class State:
    """The ring after one step.

    Attributes:
        figures: This state's part of the summary.
        points: The nodes (r, z) of the free ring, in mm.
        cells: Six-node triangles in VTK's order: three corners, then the sides 01, 12 and 20.
        displacement: Of each node, in mm.
        fields: Values at the nodes, by name and unit, such as `von_mises_MPa`.
        boundary: The nodes of the surface, anticlockwise.
        exposure: For each of those, `FLUID`, `CONTACT` or `VENTED`.
        walls: By name.
        backups: The state of each back-up ring, by its side.
    """

    figures: dict[str, Any]
    points: Array
    cells: Array
    displacement: Array
    fields: dict[str, Array]
    boundary: Array
    exposure: Array
    walls: dict[str, WallContact]
    backups: dict[str, "State"] = field(default_factory=dict)

    @property
    def deformed(self) -> Array:
        """The nodes where they now are."""
        return self.points + self.displacement

    @property
    def triangles(self) -> Array:
        """The cells, each split into four straight triangles."""
        return self.cells[:, QUARTERS].reshape(-1, 3)

    @property
    def metal_walls(self) -> dict[str, WallContact]:
        """The walls that are not the faces of back-up rings."""
        return {name: wall for name, wall in self.walls.items() if not name.endswith("_backup")}

    def boundary_places(self, wall: WallContact) -> Array:
        """Return where in `boundary` each point of a wall's profile lies."""
        surface = self.deformed[self.boundary] @ [1, 1j]
        return np.abs((wall.points @ [1, 1j])[:, None] - surface).argmin(axis=1)

    def to_arrays(self) -> dict[str, Array]:
        """Return every array by a path such as `walls/counterface/pressure`."""
        arrays = {name: getattr(self, name) for name in _OWN_ARRAYS}
        arrays |= {f"fields/{name}": values for name, values in self.fields.items()}
        for wall, contact in self.walls.items():
            arrays |= {f"walls/{wall}/{name}": values for name, values in vars(contact).items()}
        for side, backup in self.backups.items():
            arrays |= {f"backups/{side}/{path}": a for path, a in backup.to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, figures: dict[str, Any], arrays: Mapping[str, Array]) -> Self:
        """Rebuild a state from its figures and from what `to_arrays` gave."""
        return cls(
            figures=figures,
            fields=under("fields", arrays),
            walls={w: WallContact(**under(f"walls/{w}", arrays)) for w in figures["walls"]},
            backups={
                side: cls.from_arrays(own, under(f"backups/{side}", arrays))
                for side, own in figures.get("backups", {}).items()
            },
            **{name: arrays[name] for name in _OWN_ARRAYS},
        )


_OWN_ARRAYS = ("points", "cells", "displacement", "boundary", "exposure")


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return the arrays whose path starts with `prefix`, by the rest of their path."""
    start = len(prefix) + 1
    return {path[start:]: arrays[path] for path in arrays if path.startswith(f"{prefix}/")}
