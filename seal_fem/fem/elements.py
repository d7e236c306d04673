"""The six-node triangle in NumPy, for what is computed from a solution."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import basix
import numpy as np

from seal_fem.arrays import Array

VTK_TO_BASIX = [0, 1, 2, 4, 5, 3]
NODES = np.array([[0, 0], [1, 0], [0, 1], [0.5, 0], [0.5, 0.5], [0, 0.5]])
QUADRATURE_DEGREE = 4
_DEGREES = np.repeat([0, 1, 2, 3], [1, 2, 3, 4])  # of the terms of a cubic


@cache
def basis(cell: str, degree: int) -> Any:
    """Return Basix's Lagrange element; of degree zero, a constant in each cell."""
    family, variant = basix.ElementFamily.P, basix.LagrangeVariant.gll_warped
    return basix.create_element(
        family, basix.CellType[cell], degree, variant, discontinuous=not degree
    )


def quadrature(cell: str) -> tuple[Array, Array]:
    """Return the Gauss points of the unit cell, and their weights."""
    points, weights = basix.make_quadrature(basix.CellType[cell], QUADRATURE_DEGREE)
    return np.asarray(points), np.asarray(weights)


GAUSS_POINTS, GAUSS_WEIGHTS = quadrature("triangle")


def shape_functions(local: Array) -> tuple[Array, Array]:
    """Return the values (point, node) and slopes (point, node, 2) at points of the unit cell."""
    table = basis("triangle", 2).tabulate(1, local)[..., 0][:, :, np.argsort(VTK_TO_BASIX)]
    return table[0], np.moveaxis(table[1:], 0, -1)


def determinant(matrices: Array) -> Array:
    """Return the determinants of 2 x 2 matrices, many times faster than LAPACK does."""
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def adjugate(matrices: Array) -> Array:
    """Return the inverses of 2 x 2 matrices times their determinants."""
    return np.swapaxes(matrices[..., ::-1, ::-1], -1, -2) * [[1, -1], [-1, 1]]


def inverse(matrices: Array) -> Array:
    """Return the inverses of 2 x 2 matrices."""
    return adjugate(matrices) / determinant(matrices)[..., None, None]


@dataclass(frozen=True)
class Revolution:
    """How a section makes a ring: about the axis, or as a straight bar as long as the ring.

    Attributes:
        axisymmetric: False for plane strain.
        radius: The ring's mean radius, which gives the bar its length.
    """

    axisymmetric: bool
    radius: float

    def girth(self, r: Array) -> Array:
        """Return the length of the ring through points at radius `r`."""
        return 2 * np.pi * (r if self.axisymmetric else np.full_like(r, self.radius))


@dataclass(frozen=True)
class Zone:
    """The deformed shape in which a mesh was made. Its cells are well shaped only there.

    Strain is still counted from the free ring, whose nodes the mesh keeps. Its cells may be
    slivers there, so their areas come from the volume ratio, which is smooth and known.

    Attributes:
        points: The nodes in that shape.
        volume_ratio: Of each node, over the free ring.
        stiffening: By how much strain had stiffened the rubber at each node.
    """

    points: Array
    volume_ratio: Array
    stiffening: Array

    @classmethod
    def free(cls, points: Array) -> "Zone":
        """Return the zone of a mesh that was made on the free ring."""
        return cls(points, np.ones(len(points)), np.ones(len(points)))


class Sampling:
    """The same local points in every cell of a mesh; results are indexed (cell, point, ...).

    Attributes:
        positions: In the free ring.
        area_scale: The free ring's area over the unit cell's.
        zoned_scale: Likewise for the shape in which the mesh was made.
    """

    def __init__(
        self,
        points: Array,
        cells: Array,
        local: Array,
        revolution: Revolution,
        zone: Zone | None = None,
    ) -> None:
        self.cells, self.revolution = cells, revolution
        self._points, self._zone = points, zone or Zone.free(points)
        self.shapes, self._slopes = shape_functions(local)
        self.positions, self._places = self.values(points), self.values(self._zone.points)
        self.zoned_scale = determinant(self._local_gradient(self._zone.points))
        hoop = self._hoop(self._zone.points - points, 1.0)
        self.area_scale = self.zoned_scale * hoop / self.values(self._zone.volume_ratio)
        self._inverse = adjugate(self._local_gradient(points)) / self.area_scale[..., None, None]

    def values(self, nodal: Array) -> Array:
        """Interpolate a field given at the nodes."""
        return np.moveaxis(np.tensordot(self.shapes, nodal[self.cells], (1, 1)), 0, 1)

    def _local_gradient(self, nodal: Array) -> Array:
        return np.swapaxes(np.tensordot(nodal[self.cells], self._slopes, (1, 1)), 1, 2)

    def _hoop(self, displacement: Array, on_axis: Array | float) -> Array:
        r = self.positions[..., 0]
        if not self.revolution.axisymmetric:
            return np.ones(r.shape)
        hoop = 1 + self.values(displacement[:, 0]) / np.maximum(r, 1e-9)
        return np.where(r < 1e-9, on_axis, hoop)

    def deformation(self, displacement: Array) -> tuple[Array, Array]:
        """Return the deformation gradient in the section's plane, and the hoop stretch."""
        local = self._local_gradient(self._points + displacement)
        in_plane = local @ self._inverse
        if self._zone.points is not self._points:
            # Set the lesser stretch by the area, as a sliver's own is mostly error.
            excess = determinant(in_plane) - determinant(local) / self.area_scale
            size = (in_plane**2).sum(axis=(-1, -2))
            root = np.sqrt(np.abs(size**2 - 4 * determinant(in_plane) * excess))
            in_plane -= (2 * excess / (size + root))[..., None, None] * np.swapaxes(
                adjugate(in_plane), -1, -2
            )
        return in_plane, self._hoop(displacement, in_plane[..., 0, 0])

    def distortion(self, displacement: Array) -> Array:
        """Return how many times longer than wide a cell has become since it was made."""
        since = self._local_gradient(self._points + displacement)
        since = since @ inverse(self._local_gradient(self._zone.points))
        ratio = (since**2).sum(axis=(-1, -2)) / (2 * np.maximum(determinant(since), 1e-3))
        return ratio + np.sqrt(np.maximum(ratio**2 - 1, 0.0))

    @property
    def volumes(self) -> Array:
        """The volume that each point stands for, when the points are `GAUSS_POINTS`."""
        return GAUSS_WEIGHTS * self.area_scale * self.revolution.girth(self.positions[..., 0])

    def recovered(self, values: Array) -> Array:
        """Return at the nodes a smooth field for values (cell, point, component) at `GAUSS_POINTS`.

        This is Zienkiewicz and Zhu's recovery: a cubic is fitted to the cells around each
        corner, and the two fits at the ends of a side are averaged for its middle.
        """
        corners, count = self.cells[:, :3], self.cells[:, :3].max() + 1
        areas, points = self.zoned_scale * GAUSS_WEIGHTS, self._zone.points
        spans = np.sqrt(np.bincount(corners.ravel(), areas.sum(axis=1).repeat(3)))

        def powers(places: Array) -> Array:
            r, z = np.moveaxis(places - points[corners][:, :, None], -1, 0) / spans[corners, None]
            return np.stack(
                [r**0, r, z, r * r, r * z, z * z, r * r * r, r * r * z, r * z * z, z * z * z],
                axis=-1,
            )

        sampled = powers(self._places[:, None])
        weighted = (
            np.swapaxes(sampled, 2, 3) * (areas[:, None] / spans[corners, None] ** 2)[:, :, None]
        )
        both = np.concatenate([weighted @ sampled, weighted @ values[:, None]], axis=-1)
        patches = np.bincount(corners.ravel())
        by_corner = both.reshape(corners.size, 10, -1)[np.argsort(corners.ravel(), kind="stable")]
        system = np.add.reduceat(by_corner, np.cumsum(patches) - patches)
        # A patch of few cells, at the surface, supports only the lower terms.
        unsupported = np.maximum((patches[:, None] + 2) // 2, 1) < _DEGREES
        system[:, np.arange(10), np.arange(10)] += unsupported + 1e-7 * (_DEGREES > 1)
        fits = np.linalg.solve(system[..., :10], system[..., 10:])
        sides = self.cells[:, [[3, 5], [4, 3], [5, 4]]]
        at_sides = powers(points[sides]) @ fits[corners]
        nodal = np.empty((len(points), values.shape[-1]))
        nodal[:count] = fits[:, 0]
        nodal[self.cells[:, 3:]] = (at_sides[:, :, 0] + np.roll(at_sides[:, :, 1], -1, axis=1)) / 2
        return nodal


def from_corners(cells: Array, at_corners: Array) -> Array:
    """Extend a field that is linear in each cell from the corners to all nodes."""
    nodal = np.empty((cells.max() + 1, *at_corners.shape[1:]))
    corners = at_corners[cells[:, :3]]
    nodal[cells[:, :3]], nodal[cells[:, 3:]] = corners, (corners + np.roll(corners, -1, 1)) / 2
    return nodal
