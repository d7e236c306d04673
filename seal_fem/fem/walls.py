"""The exact gap, normal and curvature of rigid walls made of lines and arcs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.elements import as_complex
from seal_fem.geometry.layout import Part, Wall

PARTS: tuple[Part, Part] = ("counterface", "housing")
FAR = 1e6


@dataclass(frozen=True)
class Proximity:
    """How points lie to the nearest wall of each part; arrays are indexed (part, point, ...).

    Attributes:
        wall: Which wall is nearest.
        gap: The distance to it; negative inside the metal.
        normal: The unit normal, out of the metal.
        bend: The derivative of the normal by the point's position.
    """

    wall: Array
    gap: Array
    normal: Array
    bend: Array


class RigidWalls:
    """Walls that each move by a translation.

    Attributes:
        friction: Of each wall.
        bonded: Of each wall.
    """

    def __init__(self, walls: Sequence[Wall]) -> None:
        self.friction = np.array([wall.friction for wall in walls])
        self.bonded = np.array([wall.bonded for wall in walls])
        # Short walls repeat their last piece, so that all fit one array (wall, piece, 1).
        width = max(len(wall.outline.pieces) for wall in walls)
        rows = [(w.outline.pieces + w.outline.pieces[-1:] * width)[:width] for w in walls]
        start = np.array([[[complex(*piece.start)] for piece in row] for row in rows])
        chord = np.array([[[complex(*piece.end)] for piece in row] for row in rows]) - start
        sweep = np.array([[[piece.sweep] for piece in row] for row in rows])
        self._heading = chord / np.abs(chord)
        self._unturn = self._heading.conj()
        self._middle = start + chord / 2 * (1 - 1j * np.tan(sweep / 4))
        self._curvature = 2 * np.sin(sweep / 2) / np.abs(chord)
        self._half_chord = np.abs(chord) / 2 + 1e-9
        self._ends = start[:, 0], (start + chord)[:, -1]
        members = np.array([[wall.part == part for wall in walls] for part in PARTS])
        self._part_of = members.argmax(axis=0)
        self._least = np.where(members, -np.inf, 2 * FAR)[:, :, None]  # No other part's wall wins.
        self._walls = np.arange(len(walls))[:, None]

    def near(self, points: Array, offsets: Array) -> Proximity:
        """Project points, as (point, 2) or (part, point, 2), on walls moved by `offsets`."""
        places = as_complex(points)
        places = (places[self._part_of] if places.ndim == 2 else places) - as_complex(offsets)[
            :, None
        ]
        local = (places[:, None] - self._middle) * self._unturn
        along, across = local.real, local.imag
        # From an arc's centre, in radii; these forms hold for a line too, as its curvature is zero.
        sine, cosine = self._curvature * along, 1 - self._curvature * across
        radii = np.sqrt(sine * sine + cosine * cosine) + 1e-300
        gaps = (sine * along - across * (cosine + 1)) / (radii + 1)
        gaps[(np.abs(along) > self._half_chord * radii) | (cosine < 0)] = FAR

        # One flat index picks from all these arrays, several times faster than three indices.
        _, width, count = gaps.shape
        columns = np.arange(count)
        pieces = np.abs(gaps).argmin(axis=1) + width * self._walls
        wall_gaps = gaps.take(pieces * count + columns)
        # Under a dovetail's overhang, a point past the side's foot is not inside the land above.
        to_end = np.minimum(np.abs(places - self._ends[0]), np.abs(places - self._ends[1]))
        wall_gaps[to_end < np.abs(wall_gaps) - 1e-9] = FAR
        wall = np.maximum(wall_gaps, self._least).argmin(axis=1)
        on_wall = wall * count + columns
        piece = pieces.take(on_wall)
        chosen = piece * count + columns
        radius = radii.take(chosen)
        tangent = (
            self._heading.take(piece) * (cosine.take(chosen) + 1j * sine.take(chosen)) / radius
        )
        unit = tangent[..., None].view(float)
        # A point may stray near an arc's centre while Newton iterates.
        turning = (self._curvature.take(piece) / np.maximum(radius, 0.5))[..., None] * unit
        normal = (-1j * tangent)[..., None].view(float)
        return Proximity(
            wall, wall_gaps.take(on_wall), normal, turning[..., None] * unit[..., None, :]
        )
