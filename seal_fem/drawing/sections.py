"""The deformed section in its groove, coloured by a field."""

import numpy as np

from seal_fem.display import Display, digits, without_noise, words
from seal_fem.drawing.contours import Contours
from seal_fem.drawing.gland import PLAIN_BODY, GlandView
from seal_fem.drawing.picture import FAINT, INK, WIDTH, Picture, stretches
from seal_fem.drawing.scales import COOL, WARM, Scale, colours
from seal_fem.state import FLUID, State

FLUID_BLUE = "#6cc3f5"
MARGIN = 20
LIFE_DECADES = 6  # Where rubber is hardly strained, its life has no bound.
_NAMES = {"von_mises_MPa": "von Mises stress", "pressure_MPa": "hydrostatic pressure"}
_NAMES |= {"life_cycles": "fatigue life (cycles)"}


def section_picture(
    name: str, seal: State, field: str, display: Display, *, mesh: bool = False, backup: str = ""
) -> Picture:
    """Draw one of a state's fields, with a ring on its worst point and the wetted surface blue.

    The field is the seal's, or that of the back-up ring on the side that `backup` names. They
    share no picture, since their stresses are of different orders.
    """
    bodies = {"": seal} | seal.backups
    walls = [wall.outline for wall in seal.metal_walls.values()]
    everything = np.vstack([body.deformed for body in bodies.values()])
    view = GlandView(walls, everything, MARGIN, 28, WIDTH - 2 * MARGIN)
    state = bodies.pop(backup)
    name += f", {backup} back-up ring" * bool(backup)
    values = np.asarray(state.fields[field], float)
    if field.startswith("log10_"):
        field, values = field.removeprefix("log10_"), 10**values
    title = f"{name}: {display.label(field, _NAMES.get(field, ''))}"
    picture, nodes = Picture(title, WIDTH, view.bottom + 72), view.pixels(state.deformed)
    picture.heading()
    closed = np.r_[: len(seal.boundary), 0]
    surface = view.pixels(seal.deformed[seal.boundary[closed]])
    wet = stretches(surface, seal.exposure[closed] == FLUID)
    picture.lines(wet, FLUID_BLUE, stroke_width=10, stroke_linejoin="round")
    pressure = seal.figures["fluid_pressure_MPa"]
    fluid = {seal.figures["side"]: f"fluid at {display.text('fluid_MPa', pressure)}"}
    view.draw_metal(picture, fluid if pressure else {})
    for body in bodies.values():
        outline = view.pixels(body.deformed[body.boundary])
        picture.areas([outline], PLAIN_BODY, stroke=INK, stroke_width=0.7)

    values = display.value(field, without_noise(field, values))
    values = np.linalg.norm(values, axis=1) if values.ndim > 1 else values
    is_life = "life" in words(field).split()
    worst = int(np.nan_to_num(-values if is_life else values, nan=-np.inf).argmax())
    shown = np.minimum(values, values[worst] * 10**LIFE_DECADES) if is_life else values
    scale = Scale.covering(shown, 14, logarithmic=is_life)
    fills = colours(WARM if is_life or field.endswith("degC") else COOL, len(scale.ticks) - 1)
    fills = fills[::-1] if is_life else fills
    bands = np.nan_to_num(scale.share(shown).clip(0, 1)) * len(fills)
    contours = Contours(nodes, state.triangles)
    for band, fill in enumerate(fills):
        picture.areas(contours.above(bands, band), fill)
    if mesh:
        edges = nodes[state.cells[:, [0, 3, 1, 4, 2, 5, 0]]]
        picture.lines(edges, "white", stroke_width=0.5, stroke_opacity=0.7)
    picture.areas([nodes[state.boundary]], "none", stroke=INK, stroke_width=0.7)
    for stroke, width in (("white", 2.6), (INK, 1.2)):
        picture.dot(nodes[worst], 9, fill="none", stroke=stroke, stroke_width=width)

    _annotate(picture, view, display)
    _colour_bar(picture, view.bottom + 10, scale, fills)
    extreme = f"○ {'least' if is_life else 'greatest'}: {digits(values[worst])}"
    picture.text(MARGIN, view.bottom + 58, f"{extreme} {display.unit(field)}")
    return picture


def _annotate(picture: Picture, view: GlandView, display: Display) -> None:
    """Name the counterface, and draw a bar of a round length."""
    picture.text((view.left + view.right) / 2, view.top + 16, "counterface", "middle", fill=FAINT)
    pixel = display.value("length_mm", 1 / view.scale)
    length = Scale.covering(np.array([0, 200 * pixel]), 5).ticks[1]
    end, y = WIDTH - MARGIN, view.bottom + 54
    picture.lines([[(end - length / pixel, y), (end, y)]], stroke_width=2)
    picture.text(end - length / pixel - 6, y + 4, f"{length:g} {display.unit('length_mm')}", "end")


def _colour_bar(picture: Picture, top: float, scale: Scale, fills: list[str]) -> None:
    step = (WIDTH - 2 * MARGIN) / len(fills)
    for number, fill in enumerate(fills):
        picture.box(MARGIN + number * step, top, step + 0.3, 12, fill)
    every = 1 + int(7 * max(map(len, scale.labels)) / step)
    for number, label in list(enumerate(scale.labels))[::every]:
        picture.text(MARGIN + number * step, top + 26, label, "middle", font_size=11)
