"""A groove and its counterface on the page: inside to the left, and the counterface on top."""

from collections.abc import Mapping, Sequence

import numpy as np

from seal_fem.arrays import Array
from seal_fem.drawing.picture import BLUE, FAINT, INK, Picture

METAL = "#d9dde3"
PLAIN_BODY = "#efe6cf"  # a ring that is not coloured by a field
METAL_SHOWN = 24  # pixels beyond the walls
TALLEST = 290


class GlandView:
    """Maps (r, z) to pixels, at one scale both ways.

    Attributes:
        left: The first pixel of the drawing; likewise `right`, `top` and `bottom`.
        scale: Pixels to a millimetre.
    """

    def __init__(
        self, walls: Sequence[Array], ring: Array, left: float, top: float, width: float
    ) -> None:
        """Fit a ring and its walls, the counterface first, into a box of `width` pixels."""
        chords = np.diff(walls[0], axis=0)
        longest = chords[np.hypot(*chords.T).argmax()]
        heading = np.sign(longest) * (np.arange(2) == np.abs(longest).argmax())
        # A wall has its metal to the left, which makes that side up.
        self._axes = np.column_stack([np.abs(heading), (-heading[1], heading[0])])
        self._walls = walls
        local = np.vstack([ring, *walls[1:]]) @ self._axes
        low, high = local.min(axis=0), local.max(axis=0)
        # A stroke carries the counterface's ends away, so only its height counts.
        high[1] = max(high[1], (walls[0] @ self._axes)[:, 1].max())
        on_axis = ring[:, 0].min() < 1e-9  # A solid specimen ends there.
        self._sides = {"inside": "axis" if on_axis else "inside", "outside": "outside"}
        if on_axis:
            low[0] = 0.0
        self.scale = float(min(np.array([width, TALLEST - 2 * METAL_SHOWN]) / (high - low)))
        across, tall = self.scale * (high - low)
        self.left, self.top = left + (width - across) / 2, top
        self.right, self.bottom = self.left + across, top + tall + 2 * METAL_SHOWN
        self._corner = np.array([low[0], high[1]])

    def pixels(self, points: Array) -> Array:
        """Return where points (r, z) lie on the page."""
        offsets = (points @ self._axes - self._corner) * (self.scale, -self.scale)
        return offsets + np.array([self.left, self.top + METAL_SHOWN])

    def draw_metal(self, picture: Picture, fluids: Mapping[str, str]) -> None:
        """Draw the counterface and the housing, and name each side, with any fluid on it."""
        faces = [self.pixels(wall) for wall in self._walls]
        way = 1 if faces[0][0, 0] < faces[0][-1, 0] else -1
        sides = sorted((face[::-way] for face in faces[1:]), key=lambda face: face[:, 0].mean())
        for face, back in ((faces[0][::way], self.top), (np.vstack(sides), self.bottom)):
            face = np.vstack([(self.left, face[0, 1]), face, (self.right, face[-1, 1])])
            face[:, 0] = face[:, 0].clip(self.left, self.right)
            face = face[np.diff(face.round(), axis=0, prepend=np.nan).any(axis=1)]
            picture.areas([[*face, (face[-1, 0], back), (face[0, 0], back)]], METAL)
            picture.lines([face], INK)
        ends = ((self.left + 6, "start"), (self.right - 6, "end"))
        for (side, name), (x, anchor) in zip(self._sides.items(), ends, strict=True):
            label, ink = (f"{name}: {fluids[side]}", BLUE) if side in fluids else (name, FAINT)
            picture.text(x, self.bottom - 8, label, anchor, fill=ink)
