"""Outlines of lines and arcs in the (r, z) plane.

The material lies to the left of the direction of travel, so a closed outline runs anticlockwise
and the outward normal points to the right.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from seal_fem.arrays import Array

type Point = tuple[float, float]


@dataclass(frozen=True)
class Piece:
    """A line, or an arc that turns anticlockwise through `sweep` radians, at most half a turn."""

    start: Point
    end: Point
    sweep: float = 0.0

    @cached_property
    def length(self) -> float:
        """The length along the piece."""
        chord, half_turn = math.dist(self.start, self.end), self.sweep / 2
        return chord * half_turn / math.sin(half_turn) if half_turn else chord

    @property
    def curvature(self) -> float:
        """Positive where the material is convex."""
        return self.sweep / self.length

    @property
    def heading(self) -> float:
        """The angle of the tangent at the start."""
        chord = math.atan2(self.end[1] - self.start[1], self.end[0] - self.start[0])
        return chord - self.sweep / 2

    @property
    def centre(self) -> Point:
        """The centre of an arc."""
        radius = 1 / self.curvature
        return (
            self.start[0] - radius * math.sin(self.heading),
            self.start[1] + radius * math.cos(self.heading),
        )


@dataclass(frozen=True)
class Outline:
    """Pieces joined end to start."""

    pieces: tuple[Piece, ...]

    @classmethod
    def circle(cls, centre: Point, diameter: float) -> Self:
        """Return a circle of four arcs."""
        (r, z), radius = centre, diameter / 2
        poles = [(r + radius, z), (r, z + radius), (r - radius, z), (r, z - radius)]
        return cls(tuple(Piece(poles[i], poles[(i + 1) % 4], math.pi / 2) for i in range(4)))

    @classmethod
    def rounded(
        cls, corners: Sequence[Point], radii: Sequence[float] | None = None, *, closed: bool = True
    ) -> Self:
        """Return a polygon, or an open chain, with a radius at each corner.

        Raises:
            ValueError: Two radii overlap on the side between them.
        """
        points, count = np.array(corners, float), len(corners)
        bends = []
        for index, radius in enumerate(radii or [0.0] * count):
            here = points[index]
            into, onward = here - points[index - 1], points[(index + 1) % count] - here
            if not radius or not (closed or 0 < index < count - 1):
                bends.append((here, here, 0.0))
                continue
            turn = math.atan2(into[0] * onward[1] - into[1] * onward[0], into @ onward)
            cut = radius * math.tan(abs(turn) / 2)
            bends.append(
                (here - cut * into / np.hypot(*into), here + cut * onward / np.hypot(*onward), turn)
            )
        pieces = []
        for index, (before, after, turn) in enumerate(bends):
            pieces.append(Piece(_point(before), _point(after), turn))
            if closed or index < count - 1:
                following = (index + 1) % count
                if (bends[following][0] - after) @ (points[following] - points[index]) < -1e-9:
                    raise ValueError("two radii overlap")
                pieces.append(Piece(_point(after), _point(bends[following][0])))
        return cls(tuple(piece for piece in pieces if piece.length > 1e-9))

    @cached_property
    def stations(self) -> Array:
        """The distance along the outline at the start of each piece, and at the end."""
        return np.concatenate([[0.0], np.cumsum([piece.length for piece in self.pieces])])

    @property
    def length(self) -> float:
        """The whole length."""
        return float(self.stations[-1])

    @cached_property
    def _table(self) -> Array:
        return np.array([(*piece.start, piece.heading, piece.curvature) for piece in self.pieces])

    def _locate(self, distances: Array) -> tuple[Array, Array]:
        index = np.searchsorted(self.stations[1:-1], distances, side="right")
        return self._table[index].T, distances - self.stations[index]

    def points_at(self, distances: Array) -> Array:
        """Return the points at distances along the outline."""
        (r, z, heading, curvature), along = self._locate(distances)
        half_turn = curvature * along / 2
        chord, angle = along * np.sinc(half_turn / np.pi), heading + half_turn
        return np.column_stack([r + chord * np.cos(angle), z + chord * np.sin(angle)])

    def normals_at(self, distances: Array) -> Array:
        """Return the outward normals at distances along the outline."""
        (_, _, heading, curvature), along = self._locate(distances)
        angle = heading + curvature * along
        return np.column_stack([np.sin(angle), -np.cos(angle)])

    def stations_of(self, points: Array) -> Array:
        """Return the distance along the outline to its nearest place to each point."""
        halves, curvature = np.diff(self.stations) / 2, self._table[:, 3]
        middles = self.stations[:-1] + halves
        tangents = self.normals_at(middles) @ [1j, -1]
        local = ((points @ [1, 1j])[:, None] - self.points_at(middles) @ [1, 1j]) / tangents
        turn = np.arctan2(curvature * local.real, 1 - curvature * local.imag)
        along = np.divide(turn, curvature, out=local.real.copy(), where=curvature != 0)
        feet = middles + np.clip(along, -halves, halves)
        misses = self.points_at(feet.ravel()).reshape(*feet.shape, 2) - points[:, None]
        return feet[np.arange(len(points)), (misses**2).sum(axis=-1).argmin(axis=1)]

    @cached_property
    def polyline(self) -> Array:
        """Points from start to end, with arcs in steps of a degree at most."""
        distances = [
            np.linspace(start, start + piece.length, 2 + int(abs(math.degrees(piece.sweep))))[:-1]
            for start, piece in zip(self.stations, self.pieces, strict=False)
        ]
        return self.points_at(np.concatenate([*distances, [self.length]]))

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The least and the greatest (r, z)."""
        return self.polyline.min(axis=0), self.polyline.max(axis=0)

    @property
    def area(self) -> float:
        """The enclosed area; negative if the outline runs clockwise."""
        area = 0.0
        for piece in self.pieces:
            area += (piece.start[0] * piece.end[1] - piece.end[0] * piece.start[1]) / 2
            if piece.sweep:
                area += (piece.sweep - math.sin(piece.sweep)) / (2 * piece.curvature**2)
        return area

    @cached_property
    def centroid(self) -> Array:
        """The centre of the enclosed area."""
        here, onward = self.polyline[:-1], self.polyline[1:]
        cross = here[:, 0] * onward[:, 1] - onward[:, 0] * here[:, 1]
        return cross @ (here + onward) / (3 * cross.sum())

    @property
    def revolved_volume(self) -> float:
        """The volume swept about the z axis."""
        return float(2 * math.pi * self.centroid[0] * self.area)

    def reversed(self) -> Self:
        """Return the outline run backwards, so with the material on its other side."""
        return type(self)(tuple(Piece(p.end, p.start, -p.sweep) for p in self.pieces[::-1]))

    def moved(self, shift: Array | Point, matrix: Array | None = None) -> Self:
        """Return the outline rotated, mirrored or scaled by `matrix`, then shifted."""
        linear = np.eye(2) if matrix is None else matrix
        mirrored = np.linalg.det(linear) < 0
        outline = type(self)(
            tuple(
                Piece(
                    _point(linear @ piece.start + shift),
                    _point(linear @ piece.end + shift),
                    -piece.sweep if mirrored else piece.sweep,
                )
                for piece in self.pieces
            )
        )
        return outline.reversed() if mirrored else outline


def _point(pair: Array) -> Point:
    return float(pair[0]), float(pair[1])
