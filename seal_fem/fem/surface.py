"""The deformed surface of a section, on which fluid presses."""

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.elements import Revolution

# Three Gauss points integrate shape x radius x tangent exactly on a quadratic edge.
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(3)
_TURN_RIGHT = np.array([[0.0, 1.0], [-1.0, 0.0]])


def edge_shapes(local: Array) -> tuple[Array, Array]:
    """Return the values and slopes (point, node) on an edge whose nodes lie at -1, 0 and 1."""
    values = [local * (local - 1) / 2, 1 - local**2, local * (local + 1) / 2]
    return np.column_stack(values), np.column_stack([local - 0.5, -2 * local, local + 0.5])


def neighbourly(values: Array) -> Array:
    """Add half of each neighbour, which cancels the zigzag between corner and mid-side nodes."""
    return values + (np.roll(values, 1, axis=-1) + np.roll(values, -1, axis=-1)) / 2


def overlapped(points: Array) -> Array:
    """Return which points of a closed surface lie in a loop where it passes through itself."""
    places, count = points @ [1, 1j], len(points)
    chords, looped = np.roll(places, -1) - places, np.zeros(count, bool)
    # Only a surface that turns back by half a turn can meet itself.
    if np.abs(np.angle(chords / np.roll(chords, 1))).sum() < 2 * np.pi + 5:
        return looped
    sides = ((places - places[:, None]) / chords[:, None]).imag > 0
    straddles = sides != np.roll(sides, -1, axis=1)
    for one, other in np.argwhere(straddles & straddles.T):
        if 1 < (apart := (other - one) % count) <= count // 2:
            looped[(one + 1 + np.arange(apart)) % count] = True
    return looped


_SHAPES, _SLOPES = edge_shapes(_POINTS)
_WEIGHTED = (_WEIGHTS[:, None] * _SHAPES).T


class Surface:
    """Three-node edges, as (start, middle, end) by position among the surface's nodes."""

    def __init__(self, edges: Array, revolution: Revolution) -> None:
        self.edges, self.revolution = edges, revolution

    def _at_gauss_points(self, positions: Array) -> tuple[Array, Array]:
        nodes = positions[self.edges]
        return self.revolution.girth(nodes[..., 0] @ _SHAPES.T), _SLOPES @ nodes @ _TURN_RIGHT.T

    def vector_areas(self, positions: Array) -> Array:
        """Return each node's share of the area, times the outward normal.

        A pressure p puts the force -p times this on the node.
        """
        girth, normal = self._at_gauss_points(positions)
        areas = np.zeros_like(positions)
        np.add.at(areas, self.edges, _WEIGHTED @ (girth[..., None] * normal))
        return areas

    def area_slopes(self, positions: Array) -> Array:
        """Return the derivative of `vector_areas` as (edge, node, direction, node, direction)."""
        girth, normal = self._at_gauss_points(positions)
        turning = (_WEIGHTED * girth[:, None, :]) @ _SLOPES
        slopes = turning[:, :, None, :, None] * _TURN_RIGHT[:, None, :]
        if self.revolution.axisymmetric:
            weighted = _WEIGHTED[None, :, None, :] * np.swapaxes(normal, 1, 2)[:, None]
            slopes[..., 0] += 2 * np.pi * weighted @ _SHAPES
        return slopes

    def shares(self, positions: Array, counted: Array | float = 1.0) -> Array:
        """Return each node's share of the area, or of the parts of it `counted` by (edge, node)."""
        girth, normal = self._at_gauss_points(positions)
        shares = counted * ((girth * np.linalg.norm(normal, axis=-1)) @ _WEIGHTED.T)
        return np.bincount(self.edges.ravel(), shares.ravel())

    def spans(self, positions: Array) -> Array:
        """Return each node's share of the length, as (before it, after it): Simpson's weights."""
        spans, sixths = np.zeros((len(positions), 2)), self.lengths(positions) / 6
        starts, middles, ends = self.edges.T
        spans[starts, 1], spans[middles], spans[ends, 0] = sixths, 2 * sixths[:, None], sixths
        return spans

    def lengths(self, positions: Array) -> Array:
        """Return the length of each edge."""
        return np.linalg.norm(_SLOPES @ positions[self.edges], axis=-1) @ _WEIGHTS
