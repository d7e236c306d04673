"""A dimensioned sketch of the gland, with the free section laid in it."""

from collections.abc import Mapping

import numpy as np

from seal_fem.display import Display
from seal_fem.drawing.gland import PLAIN_BODY, GlandView
from seal_fem.drawing.picture import BLUE, FAINT, INK, Picture
from seal_fem.geometry.layout import Layout
from seal_fem.geometry.outline import Point
from seal_fem.units import limits

WIDTH, SIDE = 860, 210
_LEVEL_WITH_COUNTERFACE = {"rod_diameter": "rod ⌀", "bore_diameter": "bore ⌀"}


def sketch(layout: Layout, toleranced: Mapping[str, float], display: Display) -> Picture:
    """Draw a layout; those of its dimensions that are `toleranced` show their limits.

    With back-up rings, `toleranced` gives their `backup_width`.
    """
    frame = layout.frame
    axes, section = np.array([frame.along, frame.up]), frame.local(layout.section.polyline)
    low, high = section.min(axis=0), section.max(axis=0)
    aside = sum(b.intrusion / (2 if b.side == "inside" else -2) for b in layout.backups)
    ring = frame.origin + (section - ((low[0] + high[0]) / 2 - aside, low[1])) @ axes
    half = layout.mouth[1] if layout.mouth else (high[0] - low[0]) / 2
    reach = half + max(layout.flare, 0) + 0.5 * layout.thickness
    # The sides of a groove join up along its bottom.
    faces = [layout.walls[0], *(layout.walls[2:] or layout.walls[1:])]
    walls = [
        frame.local(wall.outline.polyline).clip((-reach, -np.inf), (reach, np.inf))
        for wall in faces
    ]
    view = GlandView(
        [frame.origin + wall @ axes for wall in walls], ring, SIDE, 12, WIDTH - 2 * SIDE
    )
    picture = Picture("The gland and the free section", WIDTH, view.bottom + 52)
    view.draw_metal(picture, {})
    for backup in layout.backups:
        outline = view.pixels(backup.section.polyline)
        picture.areas([outline], PLAIN_BODY, stroke=INK, stroke_width=0.7)
        x, y = view.pixels(backup.section.centroid)
        label = f"back-up {_length(toleranced['backup_width'], display)}"
        picture.text(x + 4, y, label, "middle", turn=-90, font_size=11)
    picture.areas([view.pixels(ring)], BLUE, fill_opacity=0.22, stroke=BLUE)

    def at(along: float, up: float) -> Point:
        x, y = view.pixels(frame.origin + np.array([along, up]) @ axes)
        return float(x), float(y)

    sizes = {"height": layout.height, "thickness": layout.thickness, "width": 2 * half}
    sizes |= {name: toleranced.get(name, value) for name, value in layout.dimensions.items()}
    sizes["thickness"] = toleranced.get("cross_section", layout.thickness)
    said = {name: _length(value, display) for name, value in sizes.items()}
    (middle, floor), centre = at(0, 0), at(aside, 0)[0]
    top, land, crown = (
        at(0, up)[1] for up in (layout.height, layout.height - layout.clearance, layout.thickness)
    )
    _between(picture, (view.left - 14, top), (view.left - 14, floor))
    picture.lines(
        [[(view.left - 20, y), (middle, y)] for y in (top, floor)], FAINT, stroke_width=0.5
    )
    _caption(picture, view.left - 22, (top + floor) / 2, "gland height", said["height"], "end")
    _between(picture, (centre, crown), (centre, floor))
    picture.lines([[(view.left - 20, crown), (centre, crown)]], BLUE, stroke_width=0.5)
    _caption(picture, view.left - 22, crown + 4, "free section", said["thickness"], "end")

    ends = [(at(way * half, 0)[0], view.bottom + 14) for way in (-1, 1)]
    _between(picture, *ends)
    start = land if layout.mouth else floor
    picture.lines([[(x, start), (x, y + 6)] for x, y in ends], FAINT, stroke_width=0.5)
    width = f"groove width {said['groove_width']}" if layout.mouth else said["width"]
    picture.text(middle, view.bottom + 32, width, "middle")
    if layout.mouth:
        _groove_dimensions(picture, view.right, ends[1], (top, land, floor), said)
    return picture


def _groove_dimensions(
    picture: Picture, right: float, corner: Point, levels: tuple[float, ...], said: dict[str, str]
) -> None:
    top, land, floor = levels
    _between(picture, (right + 14, land), (right + 14, floor))
    picture.lines([[(corner[0], y), (right + 20, y)] for y in levels], FAINT, stroke_width=0.5)
    _caption(picture, right + 24, (land + floor) / 2, "groove depth", said["groove_depth"])
    for name, caption in _LEVEL_WITH_COUNTERFACE.items():
        if name in said:
            picture.text(right + 24, top - 2, f"{caption} {said[name]}")
            picture.text(right + 24, land + 12, f"clearance {said['radial_clearance']}")
            picture.text(right + 24, floor + 4, f"groove ⌀ {said['groove_diameter']}")
    if outer := said.get("groove_outer_diameter"):
        picture.text(corner[0] + 8, corner[1] + 4, f"outer ⌀ {outer}")


def _length(value: float, display: Display) -> str:
    decimals = 4 if display.system == "inch" else 3
    ends = dict.fromkeys(f"{display.value('size_mm', end):.{decimals}f}" for end in limits(value))
    return f"{' to '.join(ends)} {display.unit('size_mm')}"


def _caption(
    picture: Picture, x: float, y: float, name: str, size: str, anchor: str = "start"
) -> None:
    picture.text(x, y - 3, name, anchor, fill=FAINT)
    picture.text(x, y + 11, size, anchor)


def _between(picture: Picture, start: Point, end: Point) -> None:
    """Draw a dimension line, with an arrowhead at each end."""
    picture.lines([[start, end]], INK, stroke_width=0.7)
    for tip, other in ((complex(*start), complex(*end)), (complex(*end), complex(*start))):
        inward = (other - tip) / abs(other - tip)
        head = [tip + inward * corner for corner in (0, 8 + 2.5j, 8 - 2.5j)]
        picture.areas([[(corner.real, corner.imag) for corner in head]], INK)
