"""Loads, and the converged states that carry them. Both are immutable, so a cutback is free."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.walls import Proximity
from seal_fem.geometry.layout import Side


def picked(near: Proximity, parts: slice, nodes: slice = slice(None)) -> Proximity:
    """Return a proximity for some of its parts and nodes."""
    return Proximity(*(values[parts, nodes] for values in vars(near).values()))


def stacked(nears: Sequence[Proximity], *, axis: int) -> Proximity:
    """Return several proximities as one, with more parts (axis 0) or more nodes (axis 1)."""
    members = zip(*(vars(near).values() for near in nears), strict=True)
    return Proximity(*(np.concatenate(values, axis) for values in members))


@dataclass(frozen=True)
class Loads:
    """Everything that acts on the rubber.

    Attributes:
        offsets: How far each wall is from its drawn position.
        pressure: Of the fluid.
        side: Where the fluid is.
        fields: Values at the nodes that `Rubber.from_card` reads, such as `temperature`.
    """

    offsets: Array
    pressure: float
    side: Side
    fields: dict[str, Array]

    def toward(self, target: Self, fraction: float, pressure_scale: float) -> Self:
        """Return the loads part of the way to a target.

        Pressures above `pressure_scale` grow geometrically, as a ring deforms ever less under them.
        """
        if fraction >= 1:
            return target
        ratio = (target.pressure + pressure_scale) / (self.pressure + pressure_scale)
        rise = (self.pressure + pressure_scale) * (ratio**fraction - 1)
        fields = self.fields
        if target.fields is not fields:
            fields = {name: a + fraction * (target.fields[name] - a) for name, a in fields.items()}
        offsets = self.offsets + fraction * (target.offsets - self.offsets)
        return replace(target, offsets=offsets, pressure=self.pressure + rise, fields=fields)

    def moved(self, walls: slice | int, shift: Array) -> Self:
        """Return the loads with some walls moved further."""
        offsets = self.offsets.copy()
        offsets[walls] += shift
        return replace(self, offsets=offsets)

    def with_fields(self, **fields: Array) -> Self:
        """Return the loads with some nodal fields replaced."""
        return replace(self, fields=self.fields | fields)


@dataclass(frozen=True)
class Iterate:
    """Values of the unknowns.

    Attributes:
        unknowns: Displacements and pressures, in the solid's numbering.
        forces: Of each part on each surface node, as (part, node, direction).
        mutual: Of the rubber or back-up ring that each node touches; None if none can.
        backups: The same for each back-up ring.
    """

    unknowns: Array
    forces: Array
    mutual: Array | None = field(default=None, kw_only=True)
    backups: tuple[Self, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Equilibrium(Iterate):
    """A converged state. Arrays other than `unknowns` are for the surface's nodes.

    Attributes:
        loads: What it carries.
        wet: Whether the fluid reaches the node.
        positions: Where the node is.
        areas: Its share of the area, times the outward normal.
        proximity: To the walls.
        dissipated: The work of friction so far, as (part, node).
        effort: How many factorisations it took.
        jumped: Whether the ring moved freely on the way, so that the path is no guide onward.
        sealed: Whether a contact on each part holds the fluid back.
        passing: Whether it has converged only as far as a state on the way needs to.
        held: Whether it is out of equilibrium at some nodes, which later increments let go.
        facing: To what `mutual` comes from, as one more part.
        reactions: What answers `mutual`, on the surfaces that it comes from.
    """

    loads: Loads
    wet: Array
    positions: Array
    areas: Array
    proximity: Proximity
    dissipated: Array
    effort: int = 0
    jumped: bool = False
    sealed: bool = True
    passing: bool = False
    held: bool = False
    facing: Proximity | None = None
    reactions: Array | None = None

    @cached_property
    def pressing(self) -> Array:
        """The normal force of each part on each node, over and above the fluid's."""
        return np.maximum(np.einsum("pij,pij->pi", self.forces, self.proximity.normal), 0.0)

    @cached_property
    def contact_areas(self) -> Array:
        """Each touching node's area as its wall sees it, which leaves out a corner's free side."""
        facing = -np.einsum("ij,pij->pi", self.areas, self.proximity.normal)
        return (self.pressing > 0) * np.maximum(facing, 0.1 * self.node_areas)

    @cached_property
    def node_areas(self) -> Array:
        """The size of each node's share of the area."""
        return np.linalg.norm(self.areas, axis=1)
