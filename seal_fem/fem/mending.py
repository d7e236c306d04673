"""Keeping the map back to the free ring true, over any number of meshes.

Each new mesh blurs that map a little. Left alone the errors add up: the surface leaves the drawn
outline, and a cell comes to stand for several times the rubber that it holds. The ring is then
scarred, with a stiff and wrinkled skin. But both are known, the outline and the volume, so each
new mesh takes the least change of strain that restores them.
"""

from dataclasses import replace

import numpy as np

from seal_fem.fem.elements import (
    GAUSS_POINTS,
    GAUSS_WEIGHTS,
    Revolution,
    Sampling,
    adjugate,
    determinant,
)
from seal_fem.fem.linear import SparseLU
from seal_fem.fem.meshing import SectionMesh
from seal_fem.fem.pattern import Pattern
from seal_fem.geometry.outline import Outline

VOLUME_WEIGHT = 10.0  # of an error in volume, against a change of strain
_RIGID = 1e8


def mended(mesh: SectionMesh, outline: Outline, revolution: Revolution) -> SectionMesh:
    """Move the free places of a mesh that was made on the deformed ring: a Gauss-Newton step."""
    assert mesh.zone
    gauss = Sampling(mesh.points, mesh.cells, GAUSS_POINTS, revolution, mesh.zone)
    slopes = gauss.zoned_slopes()
    back = mesh.points[mesh.cells].mT[:, None] @ slopes
    size = np.sqrt((back**2).sum(axis=(-1, -2)))
    # Over the size of the gradient, an error in area is a distance from the true gradients.
    errors = (determinant(back) - gauss.area_scale / gauss.zoned_scale) / size
    by_node = (slopes @ adjugate(back) / size[..., None, None]).reshape(*size.shape, 12)
    areas = GAUSS_WEIGHTS * gauss.zoned_scale
    weighted = VOLUME_WEIGHT * areas[..., None] * by_node
    straining = np.einsum("cq,cqab->cab", areas, slopes @ slopes.mT)
    blocks = weighted.mT @ by_node + np.kron(straining, np.eye(2))

    pattern = Pattern(mesh.cells, np.arange(12) // 2, np.arange(12) % 2)
    matrix, entries = pattern.matrix, pattern.entries(*np.divmod(np.arange(144), 12))
    matrix.data[:] = np.bincount(entries.ravel(), blocks.ravel())
    pulls = np.bincount(pattern.dofs.ravel(), -(errors[:, None] @ weighted).ravel()).reshape(-1, 2)
    lu = SparseLU(matrix.indptr, matrix.indices, matrix.data)

    surface = mesh.points[mesh.boundary]
    stations = outline.stations_of(surface)
    normals = outline.normals_at(stations)
    ties = _RIGID * normals[:, :, None] * normals[:, None]
    ties[mesh.kinks] = _RIGID * np.eye(2)
    dofs = 2 * mesh.boundary[:, None] + np.arange(2)
    lu.values[lu.positions(dofs[:, :, None], dofs[:, None])] += ties
    pulls[mesh.boundary] += np.einsum("ijk,ik->ij", ties, outline.points_at(stations) - surface)
    lu.factorise()
    points = mesh.points + lu.solve(pulls.ravel()).reshape(-1, 2)
    points[mesh.boundary] = outline.points_at(outline.stations_of(points[mesh.boundary]))
    return replace(mesh, points=points)
