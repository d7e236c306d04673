"""Where the seal's nodes lie against rubber: a back-up ring's face, or a fold of the seal itself.

A node does not touch a point, but the mean of the other surface over the node's own share of the
contact. That mean is smooth where the elements are not. And as the shares tile the contact, an even
pressure passes between unlike meshes exactly.
"""

from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.surface import Surface, edge_shapes
from seal_fem.fem.walls import FAR, Proximity

FOLD_ANGLE = 1.3  # radians by which free surface must turn inward before it is searched
CORNER = 0.7  # radians between two edges, beyond which their joint is sharp
# The way round its root under which a fold is left to `creasing`: in elements, or in thicknesses.
CREASE_ELEMENTS, CREASE_LENGTH = 2.5, 0.15
FOLD_REACH = 0.2  # of the section's thickness
# A fold is held open by a hair, so that it can still be meshed: at most so much of the section's
# thickness, and so much of the way round its root.
STAND_OFF, ROOT_STAND_OFF = 0.0015, 0.06


@dataclass(frozen=True)
class Track:
    """A run of surface edges that nodes may touch; beyond its ends, a face goes on straight.

    Attributes:
        wall: Its number among the walls.
        edges: In order, anticlockwise round their body.
        allowed: Whether each of the seal's nodes may touch each half of an edge.
        stand_off: For a fold, the gap at which each node touches; None for a face.
    """

    wall: int
    edges: Array
    allowed: Array
    stand_off: Array | None = None


@dataclass(frozen=True)
class Touch:
    """How each surface node lies to the nearest track; weights are indexed as `nodes` is.

    Attributes:
        proximity: As to one more part.
        nodes: Those of the track under each node.
        shares: In which they take its force.
        follows: The weights that give the point facing it.
        slopes: Those that give the unit tangent there.
        mobility: How far the shares move as the node slides; less than one at the track's ends.
    """

    proximity: Proximity
    nodes: Array
    shares: Array
    follows: Array
    slopes: Array
    mobility: Array

    @property
    def tangent(self) -> Array:
        """Along the track."""
        return self.proximity.normal[0, :, ::-1] * (-1, 1)

    def facing(self, values: Array) -> Array:
        """Return a vector field at the point that faces each node."""
        return np.einsum("ij,ijk->ik", self.follows, values[self.nodes])

    def turn(self, moves: Array) -> Array:
        """Return how the normal changes as the track's nodes move."""
        tilt = np.einsum("ij,ijk,ik->i", self.slopes, moves[self.nodes], self.proximity.normal[0])
        return -tilt[:, None] * self.tangent

    def reactions(self, forces: Array) -> Array:
        """Return the forces on the tracks that answer `forces` on the nodes."""
        loaded = forces.any(axis=1)
        taken = np.zeros_like(forces)
        np.subtract.at(
            taken, self.nodes[loaded], self.shares[loaded, :, None] * forces[loaded, None]
        )
        return taken

    def links(
        self, closed: Array, forces: Array, stiffness: Array, turning: Array
    ) -> tuple[Array, Array]:
        """Return the nodes (pair, k) of closed pairs and their tangent (pair, k, 2, k, 2)."""

        def with_own(own: float, weights: Array) -> Array:
            return np.column_stack([np.full(len(closed), own), weights[closed]])

        def product(rows: Array, blocks: Array, columns: Array) -> Array:
            return np.einsum("pa,pij,pb->paibj", rows, blocks, columns)

        pushed, moved = with_own(1, -self.shares), with_own(1, -self.follows)
        sloped, tangent = with_own(0, self.slopes), self.tangent[closed]
        tilting = turning @ tangent[:, :, None] * self.proximity.normal[0, closed, None]
        shifting = (self.mobility[closed, None] * forces)[:, :, None] * tangent[:, None]
        blocks = product(pushed, stiffness, moved) + product(pushed, tilting, sloped)
        return np.column_stack([closed, self.nodes[closed]]), blocks + product(
            sloped, shifting, moved
        )


def _against(places: Array, edges: Array, count: int) -> tuple[Array, Array]:
    """Return the first nodes in the frame of each half edge, from 0 to 1, and the half's length."""
    starts = places[edges[:, :2].ravel()]
    chords = places[edges[:, 1:].ravel()] - starts
    return (places[:count, None] - starts) / chords, np.abs(chords)


def fold(wall: int, edges: Array, positions: Array, free: Array, thickness: float) -> Track | None:
    """Return the seal's surface as a track, if some of it may meet the rest within an increment.

    Only the earlier side of a fold touches the later one: both ways round, it would lock.
    """
    places = positions[: len(free)] @ [1, 1j]
    chords = np.roll(places, -1) - places
    turned = np.cumsum(np.tile(np.angle(chords / np.roll(chords, 1)) * free, 2))
    if (np.maximum.accumulate(turned) - turned).max() < FOLD_ANGLE:
        return None
    # The track starts at an outermost point, where no fold can be.
    edges = np.roll(edges, -(np.abs(places - places.mean()).argmax() // 2), axis=0)
    order = edges[:, :2].ravel()
    local, lengths = _against(places, edges, len(places))
    stations = np.empty(len(places))
    stations[order] = np.cumsum(lengths) - lengths
    along = np.clip(local.real, 0, 1)
    distances, apart = np.abs(local - along) * lengths, stations[order] + along * lengths
    apart -= stations[:, None]
    headings = (chords + np.roll(chords, 1))[:, None]
    allowed = ((headings * chords[order].conj()).real < 0) & (local.imag < 0)
    least = np.minimum(CREASE_ELEMENTS * np.abs(headings), CREASE_LENGTH * thickness)
    allowed &= (apart > np.maximum(least, np.abs(headings) / 2)) & (
        distances < FOLD_REACH * thickness
    )
    if not allowed.any():
        return None
    nearest = np.where(allowed, distances, FAR).argmin(axis=1)
    round_the_root = np.maximum(apart[np.arange(len(places)), nearest], 0.0)
    return Track(
        wall, edges, allowed, np.minimum(STAND_OFF * thickness, ROOT_STAND_OFF * round_the_root)
    )


class Facing:
    """Tracks for one increment, measured off as they are at its start."""

    def __init__(self, tracks: list[Track], surface: Surface, positions: Array) -> None:
        self._edges = np.vstack([track.edges for track in tracks])
        self._allowed = np.hstack([track.allowed for track in tracks])
        count, counts = len(self._allowed), [len(track.edges) for track in tracks]
        self._track = np.repeat(np.arange(len(tracks)), counts)
        self._walls = np.array([track.wall for track in tracks])
        self._faces = np.array([track.stand_off is None for track in tracks])
        self._stand_offs = np.array(
            [np.zeros(count) if t.stand_off is None else t.stand_off for t in tracks]
        )
        self._lengths = Surface(self._edges, surface.revolution).lengths(positions)
        self._stations = np.append(0, np.cumsum(self._lengths))
        # A window stops at the end of its track, and does not reach round a sharp corner.
        halves = np.diff(positions[self._edges] @ [1, 1j], axis=1)
        breaks = (np.angle(halves[1:, 0] / halves[:-1, 1]) > CORNER) | (np.diff(self._track) > 0)
        limits = self._stations[np.flatnonzero([True, *breaks, True])]
        run = np.append(0, np.cumsum(breaks))
        self._ends = np.array([limits[run], limits[run + 1]])
        self._spans = surface.spans(positions)[:count]

    def touch(self, positions: Array) -> Touch:
        """Project the seal's nodes, which come first; the others touch nothing."""
        places, count = positions @ [1, 1j], len(self._allowed)
        local, lengths = _against(places, self._edges, count)
        along, rows = np.clip(local.real, 0, 1), np.arange(count)
        half = np.where(self._allowed, np.abs(local - along) * lengths, FAR).argmin(axis=1)
        edge, beyond = half // 2, np.abs(local.real - along)[rows, half]
        track = self._track[edge]
        found = self._allowed[rows, half] & (self._faces[track] | (beyond < 0.5))
        station = self._stations[edge] + self._lengths[edge] * (half % 2 + along[rows, half]) / 2
        ends = self._ends[:, edge]
        for _ in range(2):  # From the straight halves to the mean surface, by Newton's method.
            # The two surfaces run opposite ways.
            wanted = station.clip(*ends)[:, None] + self._spans[:, ::-1] * (-1, 1)
            window = wanted.T.clip(*ends).T
            nodes, shares, slopes, bends = self._means(window)
            point, slope, bend = ((w * places[nodes]).sum(axis=1) for w in (shares, slopes, bends))
            stretch = np.abs(slope)
            tangent, slopes = slope / stretch, slopes / stretch[:, None]
            offset = (places[:count] - point) / tangent
            # Only a node that is about to touch is worth the correction, and safe with it.
            close = np.abs(offset.imag) < self._spans.sum(axis=1)
            station = np.where(close, window.mean(axis=1) + offset.real / stretch, station)
        mobility = (window == wanted).mean(axis=1) * (station == station.clip(*ends))
        curvature = mobility * (bend / tangent).imag / stretch**2
        direction = tangent[:, None].view(float)

        def padded(values: Array, fill: float = 0) -> Array:
            whole = np.full((len(places), *values.shape[1:]), fill, values.dtype)
            whole[:count][found] = values[found]
            return whole

        proximity = Proximity(
            padded(self._walls[track], self._walls[-1])[None],
            padded(-offset.imag - self._stand_offs[track, rows], FAR)[None],
            padded((-1j * tangent)[:, None].view(float))[None],
            padded(curvature[:, None, None] * direction[:, :, None] * direction[:, None])[None],
        )
        follows = shares + offset.real[:, None] * slopes
        return Touch(proximity, *map(padded, (nodes, shares, follows, slopes, mobility)))

    def _means(self, window: Array) -> tuple[Array, Array, Array, Array]:
        """Return nodes, and their weights for the mean over a window and its two derivatives."""
        inner = window + np.diff(window) * [1e-9, -1e-9]
        first, last = (np.searchsorted(self._stations, inner) - 1).clip(0, len(self._edges) - 1).T
        band = first[:, None] + np.arange((last - first).max() + 1)
        within, band = band <= last[:, None], np.minimum(band, last[:, None])
        halves = self._lengths[band] / 2
        ends = np.clip((window.T[:, :, None] - self._stations[band]) / halves - 1, -1, 1)
        shapes, slopes = (a.reshape(*ends.shape, 3) for a in edge_shapes(ends.ravel()))
        cubes, squares = ends**3 / 6, ends**2 / 4
        integrals = np.stack([cubes - squares, ends - 2 * cubes, cubes + squares], axis=-1)
        outermost = np.array([band == first[:, None], band == last[:, None]]) / halves
        weights = (
            (values[1] - values[0]) * (within / np.diff(window))[..., None]
            for values in (integrals * halves[..., None], shapes, slopes * outermost[..., None])
        )
        nodes, shares, tangents, bends = (
            values.reshape(len(band), -1) for values in (self._edges[band], *weights)
        )
        return nodes, shares, tangents, bends
