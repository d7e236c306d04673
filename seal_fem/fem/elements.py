"""The six-node triangle in NumPy, for what is computed from a solution."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import basix
import numpy as np

from seal_fem.arrays import Array

VTK_TO_BASIX = [0, 1, 2, 4, 5, 3]
_BASIX_TO_VTK = np.argsort(VTK_TO_BASIX)
_NEXT = [1, 2, 0]  # corner of a cell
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
    table = basis("triangle", 2).tabulate(1, local)[:, :, _BASIX_TO_VTK, 0]
    return table[0], table[1:].transpose(1, 2, 0)


def as_complex(points: Array) -> Array:
    """Return points of the plane as complex numbers, on the same memory if they lie in order."""
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def determinant(matrices: Array) -> Array:
    """Return the determinants of 2 x 2 matrices, many times faster than LAPACK does."""
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def product(left: Array, right: Array) -> Array:
    """Return the products of 2 x 2 matrices, likewise."""
    return left[..., :1] * right[..., :1, :] + left[..., 1:] * right[..., 1:, :]


def adjugate(matrices: Array) -> Array:
    """Return the inverses of 2 x 2 matrices times their determinants."""
    adjugates = -matrices
    adjugates[..., 0, 0], adjugates[..., 1, 1] = matrices[..., 1, 1], matrices[..., 0, 0]
    return adjugates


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
        firmness: By how much more than that it holds its volume at each point.
    """

    points: Array
    volume_ratio: Array
    stiffening: Array
    firmness: float = 1.0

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
        self.shapes, slopes = shape_functions(local)
        self._slopes = slopes.transpose(2, 0, 1).reshape(-1, 6)
        self._by_node = np.ascontiguousarray(cells.T)
        self.positions = self._places = self.values(points)
        free = self._zoned = self._local_gradient(points)
        self.zoned_scale = self.area_scale = determinant(free)
        if zone:
            self._places, self._zoned = self.values(zone.points), self._local_gradient(zone.points)
            self.zoned_scale = determinant(self._zoned)
            hoop = self._hoop(zone.points - points, 1.0)
            self.area_scale = self.zoned_scale * hoop / self.values(zone.volume_ratio)
        self._inverse = adjugate(free) / self.area_scale[..., None, None]

    def _combined(self, weights: Array, nodal: Array) -> Array:
        """Return (cell, row of `weights`, ...); cells are adjacent in memory, for long loops."""
        combined = weights @ nodal.reshape(len(nodal), -1).T.take(self._by_node, axis=1)
        return combined.T.reshape(len(self.cells), len(weights), *nodal.shape[1:])

    def values(self, nodal: Array) -> Array:
        """Interpolate a field given at the nodes."""
        return self._combined(self.shapes, nodal)

    def _local_gradient(self, nodal: Array) -> Array:
        slopes = self._combined(self._slopes, nodal)
        return slopes.reshape(len(slopes), 2, -1, 2).transpose(0, 2, 3, 1)

    def zoned_slopes(self) -> Array:
        """Return the shape functions' gradients (cell, point, node, 2) in the mesh's own shape."""
        return self._slopes.reshape(2, -1, 6).transpose(1, 2, 0) @ inverse(self._zoned)

    def _hoop(self, displacement: Array, on_axis: Array | float) -> Array:
        r = self.positions[..., 0]
        if not self.revolution.axisymmetric:
            return np.ones(r.shape)
        hoop = 1 + self.values(displacement[:, 0]) / np.maximum(r, 1e-9)
        return np.where(r < 1e-9, on_axis, hoop)

    def deformation(self, displacement: Array) -> tuple[Array, Array]:
        """Return the deformation gradient in the section's plane, and the hoop stretch."""
        local = self._local_gradient(self._points + displacement)
        in_plane = product(local, self._inverse)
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
        since = product(self._local_gradient(self._points + displacement), inverse(self._zoned))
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

        def powers(offsets: Array, span: Array) -> Array:
            r, z = offsets[..., 0] / span, offsets[..., 1] / span
            rr, rz, zz = r * r, r * z, z * z
            return np.array([np.ones(r.shape), r, z, rr, rz, zz, rr * r, rr * z, r * zz, z * zz])

        # Each patch is filled up to the largest with cells of no weight.
        patches = np.bincount(corners.ravel())
        filled = np.arange(patches.max()) < patches[:, None]
        members = np.zeros(filled.shape, int)
        members[filled] = np.argsort(corners.ravel(), kind="stable") // 3
        offsets = self._places[members].reshape(count, -1, 2) - points[:count, None]
        sampled = powers(offsets, spans[:, None])
        weights = (areas[members] * filled[..., None]).reshape(count, -1) / spans[:, None] ** 2
        weighted = (sampled * weights).transpose(1, 0, 2)
        system = weighted @ sampled.transpose(1, 2, 0)
        # A patch of few cells, at the surface, supports only the lower terms.
        unsupported = np.maximum((patches[:, None] + 2) // 2, 1) < _DEGREES
        system[:, np.arange(10), np.arange(10)] += unsupported + 1e-7 * (_DEGREES > 1)
        fits = np.linalg.solve(system, weighted @ values[members].reshape(*weights.shape, -1))
        sides = self.cells[:, [[3, 5], [4, 3], [5, 4]]]
        terms = powers(points[sides] - points[corners][:, :, None], spans[corners, None])
        at_sides = np.ascontiguousarray(terms.transpose(1, 2, 3, 0)) @ fits[corners]
        nodal = np.empty((len(points), values.shape[-1]))
        nodal[:count] = fits[:, 0]
        nodal[self.cells[:, 3:]] = (at_sides[:, :, 0] + at_sides[:, _NEXT, 1]) / 2
        return nodal


def from_corners(cells: Array, at_corners: Array) -> Array:
    """Extend a field that is linear in each cell from the corners to all nodes."""
    nodal = np.empty((cells.max() + 1, *at_corners.shape[1:]))
    corners = at_corners[cells[:, :3]]
    nodal[cells[:, :3]], nodal[cells[:, 3:]] = corners, (corners + corners[:, _NEXT]) / 2
    return nodal
