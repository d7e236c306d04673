"""Percolation and Reynolds flow through a periodic field of gaps, along its first axis."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

from seal_fem.arrays import Array

NARROWEST = 1e-4  # of the widest gap: the cube of a narrower one would vanish in rounding


def through_paths(gap: Array) -> Array:
    """Return labels from one on for the open regions that lead on for ever along x; else zero."""
    labels, count = ndimage.label(gap > 0)
    links = defaultdict(set)
    for axis in range(gap.ndim):
        last, first = (np.atleast_1d(labels.take(edge, axis)) for edge in (-1, 0))
        both = (last > 0) & (first > 0)
        for a, b in set(zip(last[both].tolist(), first[both].tolist(), strict=True)):
            links[a].add((b, int(axis == 0)))
            links[b].add((a, -int(axis == 0)))
    # A region leads on if a walk in it comes back to one of its parts in another period.
    period: dict[int, int] = {}
    path_of = np.zeros(count + 1, int)
    for start in list(links):
        if start in period:
            continue
        period[start], region, leads_on = 0, [start], False
        for part in region:
            for neighbour, shift in links[part]:
                if neighbour not in period:
                    period[neighbour] = period[part] + shift
                    region.append(neighbour)
                leads_on |= period[neighbour] != period[part] + shift
        path_of[region] = start * leads_on
    return path_of[labels]


def percolates(gap: Array) -> bool:
    """Return whether open gaps connect along x."""
    return bool(through_paths(gap).any())


def percolating_axes(gap: Array) -> dict[str, bool]:
    """Return whether a map's open gaps connect along x, and along y."""
    return {"x": percolates(gap), "y": percolates(gap.T)}


def conductances(gap: Array, spacing: Sequence[float], powers: Sequence[int] = (3,)) -> list[float]:
    """Return the effective gapⁿ of a map for each power n; a uniform gap g gives gⁿ.

    Finite volumes solve div(gⁿ grad p) = 0 for a pressure that falls by one in each period along
    x. The power is 3 for viscous flow and 2 for molecular flow.
    """
    paths = through_paths(gap)
    flowing = paths > 0
    if not flowing.any():
        return [0.0] * len(powers)
    number = np.cumsum(flowing).reshape(gap.shape) - 1
    inlet = np.zeros(gap.shape)
    inlet[-1] = 1.0
    faces = []
    for axis in (0, 1):
        is_face = flowing & np.roll(flowing, -1, axis)
        shape = np.full(gap.shape, spacing[1 - axis] / spacing[axis])
        parts = number, np.roll(number, -1, axis), shape, inlet * (axis == 0)
        faces.append([part[is_face] for part in parts])
    behind, ahead, shape, drop = map(np.concatenate, zip(*faces, strict=True))
    rows = np.arange(len(drop))
    difference = sparse.csc_array(
        (np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), np.concatenate([behind, ahead])))
    )
    # Each region's pressure is held at its widest point, which keeps the matrix well scaled.
    widest_first = np.argsort(-gap[flowing], kind="stable")
    held = widest_first[np.unique(paths[flowing][widest_first], return_index=True)[1]]
    difference = difference[:, np.delete(np.arange(difference.shape[1]), held)]
    aspect = gap.shape[0] * spacing[0] / (gap.shape[1] * spacing[1])
    gaps = np.maximum(gap[flowing], NARROWEST * gap[flowing].max())
    product, mean = gaps[behind] * gaps[ahead], (gaps[behind] + gaps[ahead]) / 2
    results = []
    for power in powers:
        face = shape * product ** (power - 1) / mean ** (power - 2)  # Exact for a linear taper.
        weighted = difference.T @ sparse.diags_array(face)
        factors = splu(
            sparse.csc_array(weighted @ difference),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0.0,
            relax=1,
            panel_size=1,  # Supernodes only slow a five-point stencil down.
            options={"SymmetricMode": True},
        )
        fall = drop - difference @ factors.solve(weighted @ drop)
        results.append(float(face @ fall**2) * aspect)
    return results
