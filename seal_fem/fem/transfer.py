"""Finding points in a mesh, to interpolate its fields there."""

import numpy as np
from dolfinx import geometry, mesh

from seal_fem.arrays import Array
from seal_fem.fem.assembly import dolfinx_mesh
from seal_fem.fem.elements import NODES, inverse, shape_functions
from seal_fem.state import QUARTERS


def locate(places: Array, points: Array, cells: Array) -> tuple[Array, Array]:
    """Return the nodes and shape functions that interpolate at each place, in curved cells."""
    triangles = cells[:, QUARTERS].reshape(-1, 3)
    straight = mesh.Mesh(dolfinx_mesh(points, triangles, "triangle", 1), None)
    corners = points[triangles]
    sides = np.swapaxes(corners[:, 1:] - corners[:, :1], 1, 2)
    # A place beside a curved side lies a little outside every straight triangle; one that lies
    # further out, as over a crease, takes the nearest.
    tree = geometry.bb_tree(straight, 2, padding=0.1 * float(np.median(np.abs(sides))))
    found = geometry.compute_collisions_points(tree, np.pad(places, ((0, 0), (0, 1))))
    counts, strays = np.diff(found.offsets), np.flatnonzero(np.diff(found.offsets) == 0)
    nearest = np.linalg.norm(corners.mean(axis=1) - places[strays, None], axis=-1).argmin(axis=1)
    triangle = np.insert(found.array, found.offsets[strays], nearest)
    counts[strays] = 1
    place = np.repeat(np.arange(len(places)), counts)
    within = np.einsum("ijk,ik->ij", inverse(sides)[triangle], places[place] - corners[triangle, 0])
    within = np.column_stack([1 - within.sum(axis=1), within])
    best = np.lexsort((-within.min(axis=1), place))[np.cumsum(counts) - counts]
    cell, quarter = np.divmod(triangle[best], 4)
    weights = np.maximum(within[best], 0.0)
    local = np.einsum(
        "ij,ijk->ik", weights / weights.sum(axis=1)[:, None], NODES[QUARTERS[quarter]]
    )
    nodes = points[cells[cell]]
    for _ in range(5):  # Newton's method, kept near the cell.
        shapes, slopes = shape_functions(local)
        miss = places - np.einsum("ij,ijk->ik", shapes, nodes)
        step = np.einsum("ijk,ik->ij", inverse(np.swapaxes(nodes, 1, 2) @ slopes), miss)
        local = np.clip(local + np.clip(step, -0.2, 0.2), -0.2, 1.2)
    return cells[cell], shape_functions(local)[0]
