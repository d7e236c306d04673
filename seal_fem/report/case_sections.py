"""The sections that a case alone gives: its drawing, the design rules and every input."""

import re
from collections.abc import Mapping
from typing import Any

from seal_fem import design
from seal_fem.case import Case
from seal_fem.design.review import spoken
from seal_fem.display import Display
from seal_fem.drawing.sketch import sketch
from seal_fem.errors import InputError
from seal_fem.materials.card import Card
from seal_fem.report.page import Facts, Gallery, Notes, Part, Section, Table, Tone
from seal_fem.units import LENGTH

LONGEST_LIST = 12
_QUANTITY = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?|-?\de[-+]\d+) (\S+)")
_UNSAID = ("name", "find_leak_lift")
MODEL = (
    "The walls are rigid, and friction follows Coulomb's law.",
    "Spiral failure, explosive decompression, chemical attack and lubricating films are not "
    "modelled.",
)


def _stated(value: Any, display: Display) -> str:
    """Return an input as an engineer would write it, without the tail that converting leaves."""
    if isinstance(value, Mapping):
        if set(value) == {"min", "max"}:
            return f"{_stated(value['min'], display)} to {_stated(value['max'], display)}"
        return "; ".join(f"{name} {text}" for name, text in _inputs(value, display))
    if isinstance(value, list):
        shown = ", ".join(_stated(item, display) for item in value[:LONGEST_LIST])
        return f"({shown}{', and more in case.toml' * (len(value) > LONGEST_LIST)})"
    if isinstance(value, str) and (quantity := _QUANTITY.fullmatch(value)):
        number, unit = float(quantity[1]), quantity[2]
        if unit == "s" and number > 7200:
            number, unit = number / 3600, "h"
        elif unit in ("mm", "MPa", "degC", "N"):
            number, unit = display.value(f"_{unit}", number), display.unit(f"_{unit}")
        symbol = unit.replace("*", "·").replace("^2", "²").replace("^3", "³")
        return f"{float(f'{number:.5g}'):.7g} {symbol}"
    return f"{value:.5g}" if isinstance(value, float) else display.number("", value)


def _inputs(table: Mapping[str, Any], display: Display) -> list[tuple[str, str]]:
    return [
        (key.replace("_", " "), _stated(value, display))
        for key, value in table.items()
        if value not in ({}, [], "") and key != "schema"
    ]


def drawing_section(case: Case, display: Display) -> Section:
    """Return the sketch, the ring, the gland and the steps."""
    table = case.to_table()
    ring = table["ring"] | {"material": case.ring.material.name}
    for key in ("inner_diameter", "cross_section") if "size" in ring else ():
        ring[key] = LENGTH.format(getattr(case.ring, key))
    gland = {key: value for key, value in table["gland"].items() if not key.endswith("_metal")}
    toleranced = {k: v for k, v in (*case.ring, *case.gland) if isinstance(v, float)}
    parts = [Facts(_inputs(ring, display), "Ring"), Facts(_inputs(gland, display), "Gland")]
    if case.backup:
        toleranced["backup_width"] = case.backup.width
        resolved = {"material": case.backup.material.name, "side": " and ".join(case.backup_sides)}
        parts.append(Facts(_inputs(table["backup"] | resolved, display), "Back-up ring"))
    steps = [
        (name, _stated({k: v for k, v in step.items() if k not in _UNSAID and v != name}, display))
        for name, step in zip(case.step_names, table["steps"], strict=True)
    ]
    return Section(
        "Drawing",
        [
            "To scale, at the middle of any tolerances, with the free section laid in the gland.",
            Gallery([sketch(case.layout, toleranced, display)], wide=True),
            *parts,
            Table(("step", "settings"), steps, "Steps", (0, 1)),
        ],
    )


def rules_section(case: Case, display: Display) -> tuple[Section, list[tuple[Tone, str]]]:
    """Return the design check at every corner, and its finding."""
    title = "Corners and design rules"
    if case.layout.mouth is None:  # The rules are for grooves.
        return Section(title, []), []
    try:
        check = design.check(case)
    except InputError as error:
        return Section(title, []), [("review", f"The design rules could not be applied: {error}")]
    rows = [
        [
            spoken(name),
            _span(name, (found.min, found.max), display),
            _span(name, found.limits, display),
            found.verdict or "–",
            f"{'least' if found.governing == 'min' else 'most'}: {found.governing_corner}",
        ]
        for name, found in check.findings.items()
    ]
    corners = f"{check.corner_count} corner{'s' * (check.corner_count > 1)}"
    meanings = [f"{spoken(name)} = {text}" for name, text in check.definitions.items()]
    parts: list[Part] = [
        f"By arithmetic, over {corners}. The {check.rules.name} rules: {check.rules.source}",
        Table(("", "range", "limits", "verdict", "governing corner"), rows, prose=(0, 3, 4)),
        Notes([*check.warnings, *meanings]),
    ]
    broken = [
        f"{row[0]} is {row[1]}, against {row[2]}" for row in rows if row[3] in ("review", "fail")
    ]
    finding = (
        f"The {check.rules.name} design rules, over {corners}: {'; '.join(broken) or 'all met'}"
    )
    return Section(title, parts), [(check.verdict, finding)]


def with_rules(verdict: str, judged: list[tuple[Tone, str]]) -> str:
    """Return a verdict that also tells of a broken design rule."""
    broken = any(tone == "fail" for tone, _ in judged)
    return verdict.rstrip(".") + ". The drawing breaks a design rule." if broken else verdict


def _span(name: str, ends: tuple[float, float] | None, display: Display) -> str:
    if ends is None:
        return "–"
    if name == "gap_mm":
        shown, unit = [display.number(name, end) for end in ends], display.unit(name)
    else:
        shown, unit = [f"{100 * end:z.1f}" for end in ends], "%"
    return f"{' to '.join(dict.fromkeys(shown))} {unit}"


def assumptions_section(case: Case, estimates: list[str], display: Display) -> Section:
    """Return what is estimated, the card with its sources, and the remaining inputs."""
    table = case.to_table()
    parts: list[Part] = [Notes(estimates, "Estimated, not measured")] if estimates else []
    parts.append(Notes([f"The model is {case.solver.kinematics}.", *MODEL], "The model"))
    parts.append(_card_table("The card", case.ring.material, display))
    if case.backup:
        parts.append(_card_table("The back-up ring's card", case.backup.material, display))
    others = {key: v for key, v in table["gland"].items() if key.endswith("_metal")}
    drawn = ("ring", "gland", "backup")
    others |= {k: v for k, v in table.items() if isinstance(v, dict) and k not in drawn}
    parts.append(Table(("table", "settings"), _inputs(others, display), "Other inputs", (0, 1)))
    return Section("Assumptions", parts)


def _card_table(caption: str, card: Card, display: Display) -> Table:
    rows = [
        (name, block.status, block.source, _stated(_constants(block.to_table()), display))
        for name, block in card.blocks.items()
    ]
    header = ("block", "status", "source", "constants")
    return Table(header, rows, f"{caption}: {card.name}", range(4))


def _constants(block: Mapping[str, Any]) -> dict[str, Any]:
    own = {key: value for key, value in block.items() if key not in ("status", "source", "valid")}
    return own | {f"valid {key}": value for key, value in block.get("valid", {}).items()}
