"""A meshed solid with its surface and its walls, numbered and scaled for Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.creasing import Creasing
from seal_fem.fem.elements import Zone
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.facing import Track, fold
from seal_fem.fem.linear import SparseLU
from seal_fem.fem.linking import LinkedLU
from seal_fem.fem.solid import Solid
from seal_fem.fem.surface import Surface
from seal_fem.fem.walls import Proximity

# In the matrix alone, so that a loose ring has a Newton step; it never enters a residual.
TETHER = 1e-9


class Walls(Protocol):
    """Rigid surfaces; `friction` and `bonded` are indexed by wall."""

    friction: Array
    bonded: Array

    def near(self, points: Array, offsets: Array) -> Proximity:
        """Project points on the walls."""


class Skin(Protocol):
    """The surface of a solid; `edges` are its facets, by position among its nodes."""

    edges: Array

    def vector_areas(self, positions: Array) -> Array:
        """Return each node's share of the area, times the outward normal."""

    def area_slopes(self, positions: Array) -> Array:
        """Return the derivative of those, facet by facet."""


@dataclass(frozen=True)
class Scales:
    """What makes residuals comparable, whatever the size, the mesh and the stiffness.

    Attributes:
        length: The size of the body.
        modulus: Its shear modulus.
        volumes: Each node's share of the volume.
        sizes: The size of the elements at each node.
    """

    length: float
    modulus: float
    volumes: Array
    sizes: Array


class System:
    """A solid, its surface and the walls that it may touch.

    Attributes:
        reference: The surface's nodes in the free body.
        dofs: Their unknowns, as (node, direction).
        fixed: The unknowns that are held at zero.
        lu: The factors of the tangent; the `*_entries` are positions among its values.
        sections: The area of material behind each surface node.
        stiffness: About how stiffly the rubber holds each.
        tether: The part of that stiffness with which each is tied, in the matrix.
        inner_stiffness: The stiffness of each unknown that is a movement inside the body.
        friction: As (wall, node). After the walls come any back-up rings, and last the rubber.
        own: How many of the surface's nodes are the seal's; they come first.
        weights: For each equation, what turns its residual into a stress.
    """

    def __init__(
        self,
        solid: Solid,
        skin: Skin,
        walls: Walls,
        *,
        points: Array,
        surface_nodes: Array,
        fixed: Array,
        scales: Scales,
        zone: Zone | None = None,
        creasing: Creasing | None = None,
        seals: bool = True,
        factors: Callable[[Array, Array, Array], SparseLU] = SparseLU,
    ) -> None:
        """Take `fixed` as a mask (node, direction), and `seals` if contact keeps fluid out."""
        self.creasing = creasing
        self.solid, self.skin, self.walls, self.scales = solid, skin, walls, scales
        self.reference = points[surface_nodes]
        self.dofs = dofs = solid.displacement_dofs[surface_nodes]
        self.fixed = solid.displacement_dofs[fixed]
        self._index(factors)
        self.own, self.tether = len(dofs), np.full(len(dofs), TETHER)
        self.friction = np.outer(
            np.append(walls.friction, walls.friction.max()), np.ones(len(dofs))
        )

        sections = scales.volumes / scales.sizes
        zone = zone or Zone.free(points)
        areas = np.linalg.norm(skin.vector_areas(zone.points[surface_nodes]), axis=1)
        self._areas = np.maximum(areas, 1e-6 * sections[surface_nodes])
        # Rubber that strain has stiffened takes more stress for the same error.
        sections = sections * zone.stiffening
        self.sections = sections[surface_nodes]
        # Contact must expect the firmer hold on volume, or nodes stick and slip in turn.
        stiffness = 3 * (2 * zone.firmness - 1) * scales.modulus * sections / scales.sizes
        self.stiffness, self.inner_stiffness = stiffness[surface_nodes], np.zeros(solid.size)
        self.inner_stiffness[solid.displacement_dofs] = stiffness[:, None]
        self.inner_stiffness[dofs] = 0.0
        self.weights = np.empty(solid.size)
        self.weights[solid.displacement_dofs] = 1 / sections[:, None]
        corners = len(solid.pressure_dofs)
        self.weights[solid.pressure_dofs] = 3 * scales.modulus / scales.volumes[:corners]
        self.weights[self.fixed] = 0.0
        self._resolved = 1.5 * scales.modulus * np.sqrt(scales.sizes[surface_nodes] / scales.length)
        if not seals:
            self._resolved[:] = np.inf

    def _index(self, factors: Callable[[Array, Array, Array], SparseLU]) -> None:
        matrix, dofs = self.solid.matrix, self.dofs
        self.lu = lu = factors(matrix.indptr, matrix.indices, matrix.data)
        self.node_entries = lu.positions(dofs[:, :, None], dofs[:, None, :])
        facets = dofs[self.skin.edges]
        self.facet_entries = lu.positions(facets[..., None, None], facets[:, None, None])
        self.fixed_entries = lu.positions(self.fixed, self.fixed)
        self.diagonal_entries = lu.positions(dofs, dofs)

    @cached_property
    def linked(self) -> LinkedLU:
        """The matrix of `lu`, to which contact between two surfaces of rubber can be added."""
        return LinkedLU(self.lu, self.dofs)

    def tracks(self, start: Equilibrium) -> list[Track]:
        """Return the surfaces of rubber that the seal may touch in an increment from `start`."""
        if not isinstance(self.skin, Surface):
            return []
        edges, free = self.skin.edges[: self.own // 2], ~start.pressing[:, : self.own].any(axis=0)
        own = fold(len(self.friction) - 1, edges, start.positions, free, self.scales.length)
        return [own] if own else []

    def drying_forces(self, pressure: float) -> Array:
        """Return the normal force at which the fluid is gone from under each surface node.

        The pressure for that is as small as the mesh resolves, but no less than the friction that
        the fluid's share then makes: friction that rose any faster would jam the front.
        """
        least = pressure * self.walls.friction.max()
        return np.maximum(self._resolved, least) * self._areas

    def resting(self, iterate: Iterate, loads: Loads, wet: Array) -> Equilibrium:
        """Take an iterate as a state from which to start, without solving."""
        positions = self.reference + iterate.unknowns[self.dofs]
        return Equilibrium(
            iterate.unknowns,
            iterate.forces,
            loads,
            wet,
            positions,
            self.skin.vector_areas(positions),
            self.walls.near(positions, loads.offsets),
            iterate.dissipated
            if isinstance(iterate, Equilibrium)
            else np.zeros(iterate.forces.shape[:2]),
            mutual=iterate.mutual,
        )
