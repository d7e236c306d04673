"""Squeeze, stretch, fill and gap at every corner of a case's tolerances and service."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.errors import InputError
from seal_fem.geometry.backups import BackupRing
from seal_fem.geometry.glands import Gland, GlandBase, Plates
from seal_fem.geometry.layout import Frame
from seal_fem.geometry.rings import Body
from seal_fem.inputs import Input
from seal_fem.materials.card import Card
from seal_fem.units import DRAWING_TEMPERATURE, Range, limits

# Their tolerances change none of the handbook's figures.
_UNVARIED = ("friction", "bottom_radius", "edge_radius", "corner_radius")
_SERVICE = ("temperature", "swell", "eccentricity")

type Corner = tuple[int, ...]


@dataclass(frozen=True)
class Envelope:
    """A case at each combination of the limits of its inputs.

    Attributes:
        gland: The case's gland, with any `squeeze` turned into the dimension that it stands for.
        levels: The values of each input, least first: "ring.NAME", "gland.NAME" and
            "backup.NAME", then "temperature", "swell" and "eccentricity", which is positive on
            the wide side.
        figures: Each with one axis for each input. `gap` and `clearance` are in mm;
            `clearance` is that of the drawing, at 23 °C, on the corner's side of the gland.
    """

    gland: Gland
    levels: dict[str, list[float]]
    figures: dict[str, Array]

    def values(self, corner: Corner) -> dict[str, float]:
        """Return the inputs at a corner."""
        return {name: at[i] for (name, at), i in zip(self.levels.items(), corner, strict=True)}

    def least(self, *figures: Array) -> Corner:
        """Return the corner where the first figure is least; the others break ties in turn."""
        order = np.lexsort([figure.round(10).ravel() for figure in figures[::-1]])
        return tuple(map(int, np.unravel_index(order[0], figures[0].shape)))

    def label(self, corner: Corner, figure: str | None = None) -> str:
        """Name a corner by its inputs: all that vary, or those that change `figure`."""
        words = []
        for axis, (name, value) in enumerate(self.values(corner).items()):
            if len(self.levels[name]) == 1:
                continue
            line: Any = (*corner[:axis], slice(None), *corner[axis + 1 :])
            if figure is None or np.ptp(self.figures[figure][line]) > 1e-10:
                words.append(_in_words(name, value, corner[axis]))
        return ", ".join(words) or "as drawn"


def _in_words(name: str, value: float, level: int) -> str:
    match name:
        case "temperature":
            return f"{value:.4g} °C"
        case "swell":
            return f"{100 * value:.3g} % swell" if value else "no swell"
        case "eccentricity":
            return f"{abs(value):.3g} mm eccentric, {'wide' if value > 0 else 'narrow'} side"
    return f"{'max' if level else 'min'} {name}"


def envelope(case: Case) -> Envelope:
    """Work out the figures at every corner."""
    gland, layout, service = _dimensioned(case), case.layout, case.service
    offset = limits(service.eccentricity)[1] if layout.radial else 0.0
    groove: dict[str, Input] = {"gland": gland} | ({"backup": case.backup} if case.backup else {})
    levels = _limits_of({"ring": case.ring} | groove)
    levels["temperature"] = _spanning(service.temperature, DRAWING_TEMPERATURE)
    levels["swell"] = _spanning(service.swell, 0.0)
    levels["eccentricity"] = sorted({0.0 - offset, offset})
    shape = tuple(len(values) for values in levels.values())
    grids = dict(zip(levels, np.meshgrid(*levels.values(), indexing="ij"), strict=True))
    rise, swell, offsets = (grids[name] for name in _SERVICE)
    rise = rise - DRAWING_TEMPERATURE

    growth = _heated("ring", case.ring.material, rise) * np.cbrt(1 + swell)
    housing, counterface = (
        1 + metal.expansion * rise for metal in (gland.housing_metal, gland.counterface_metal)
    )
    inner, outer, centre, thickness, volume = _tabulate(
        levels, {"ring": case.ring}, partial(_ring_measures, frame=layout.frame)
    )
    inner, outer, centre, thickness = (growth * size for size in (inner, outer, centre, thickness))
    drawn_height, clearance, *of_groove = _tabulate(levels, groove, partial(_gland_measures, case))
    # Beyond the clearance the parts would touch, so any more eccentricity is the groove's run-out.
    clearance = clearance + np.clip(offsets, -clearance, clearance)
    height, seat = drawn_height * housing, inner
    figures = {"stretch": 0 * rise, "clearance": clearance}
    if of_groove:
        seat, wall, width, cavity, taken = of_groove
        cavity, gap = cavity * housing**3, clearance * housing
        if case.backup:
            cavity = cavity - taken * _heated("backup", case.backup.material, rise) ** 3
        outward = layout.frame.up[0]
        if layout.radial:
            face = wall if outward > 0 else seat
            opening = outward * face * (counterface - housing) + offsets
            girth = 2 * math.pi * (face * housing + outward * opening / 2)
            cavity, height = cavity + girth * width * housing * opening, height + opening
            gap = np.maximum(gap + opening - offsets, 0)
        seat = seat * (counterface if outward < 0 else housing)
        figures["stretch"] = layout.stretch_between((seat, wall * housing), (inner, outer))
        # Back-up rings that expand shut leave no room, which is a fill far over one.
        figures |= {"fill": volume * growth**3 / np.maximum(cavity, 0.01 * volume), "gap": gap}
    thinned = thickness * _thinning(np.maximum(seat, inner), inner, centre)
    figures |= {"squeeze": 1 - height / thickness, "squeeze_stretched": 1 - height / thinned}
    return Envelope(gland, levels, {k: np.broadcast_to(v, shape) for k, v in figures.items()})


def pinned[Part: Input](name: str, part: Part, values: Mapping[str, float]) -> Part:
    """Return a part with those of `values` that are its own, such as "ring.cross_section"."""
    own = {key: values[f"{name}.{key}"] for key, _ in part if f"{name}.{key}" in values}
    return part.model_copy(update=own)


def _tabulate(
    levels: dict[str, list[float]], parts: dict[str, Input], measure: Callable[..., list[float]]
) -> list[Array]:
    """Measure parts at each corner of their tolerances, shaped to broadcast over all corners."""
    own, rows = _limits_of(parts), []
    for corner in product(*own.values()):
        values = dict(zip(own, corner, strict=True))
        try:
            rows.append(measure(*(pinned(name, part, values) for name, part in parts.items())))
        except ValueError as error:
            where = ", ".join(f"{path.partition('.')[2]} = {v:g}" for path, v in values.items())
            raise InputError(f"{' and '.join(parts)}: at its limits ({where}), {error}") from None
    sizes = [len(at) if name in own else 1 for name, at in levels.items()]
    return [np.reshape(column, sizes) for column in np.transpose(rows)]


def _ring_measures(ring: Body, frame: Frame) -> list[float]:
    section = ring.section
    low, high = section.bounds
    thickness = abs((high - low) @ frame.up)
    return [low[0], high[0], section.centroid[0], thickness, section.revolved_volume]


def _gland_measures(case: Case, gland: GlandBase, backup: BackupRing | None = None) -> list[float]:
    """Return height and clearance; of a groove also its seats, width, volume and what is taken."""
    bare = gland.layout(case.ring.section)
    if bare.mouth is None:
        return [bare.height, bare.clearance]
    layout = backup.placed(bare, case.backup_sides) if backup else bare
    volume = bare.cavity.revolved_volume
    taken = volume - layout.cavity.revolved_volume if backup else 0.0
    return [bare.height, bare.clearance, *layout.seats, 2 * bare.mouth[1], volume, taken]


def _dimensioned(case: Case) -> Gland:
    """Cut the groove for the nominal section, since it cannot follow the ring's tolerance."""
    gland, section = case.gland, case.ring.section
    if (squeeze := getattr(gland, "squeeze", None)) is None:
        return gland
    name = "gap" if isinstance(gland, Plates) else "groove_diameter"
    low, high = sorted(
        gland.model_copy(update={"squeeze": value}).layout(section).dimensions[name]
        for value in limits(squeeze)
    )
    return gland.model_copy(update={"squeeze": None, name: Range(low, high) if low < high else low})


def _limits_of(parts: Mapping[str, Input]) -> dict[str, list[float]]:
    return {
        f"{prefix}.{name}": [value.min, value.max]
        for prefix, part in parts.items()
        for name, value in part
        if isinstance(value, Range) and value.min < value.max and name not in _UNVARIED
    }


def _spanning(given: float | None, assembled: float) -> list[float]:
    values = (assembled, *limits(assembled if given is None else given))
    return sorted({min(values), max(values)})


def _heated(name: str, card: Card, rise: Array) -> Array:
    """Return the factor on a part's lengths."""
    if card.thermal is None and rise.any():
        raise InputError(
            f"service.temperature: {name}.material has no thermal block to give its expansion; "
            'add one, or start from a card with base = "nbr-70"'
        )
    return 1 + (card.thermal.expansion if card.thermal else 0.0) * rise


def _thinning(seat: Array, inner: Array, centre: Array) -> Array:
    """Return the factor k on the section that keeps its volume: (seat + k c) k² = inner + c."""
    depth, factor = centre - inner, np.ones_like(seat)
    for _ in range(30):  # Newton's method, which falls monotonically from one
        excess = (seat + factor * depth) * factor**2 - centre
        factor = factor - excess / (2 * seat * factor + 3 * depth * factor**2)
    return factor
