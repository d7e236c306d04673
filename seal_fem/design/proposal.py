"""Proposing standard O-rings, and a groove for each, for a given bore or rod."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import tomli_w

from seal_fem.case import Case
from seal_fem.design.hardness import shore_a
from seal_fem.design.review import VERDICTS, Check, allowed_gap, check
from seal_fem.errors import InputError
from seal_fem.geometry.backups import BackupRing
from seal_fem.geometry.rules import Rules, load_rules
from seal_fem.geometry.sizes import Size, standard_sizes
from seal_fem.materials.card import Card, load_card
from seal_fem.units import LENGTH, PRESSURE, Unit, limits

GROOVE_TOLERANCE = 0.025  # mm either way on the groove's diameter
WIDTH_TOLERANCE = 0.05  # mm either way
USUAL_CLEARANCE = 0.06  # mm: the widest radial clearance of an ordinary sliding fit
LEAST_CLEARANCE = 0.02


@dataclass(frozen=True)
class Proposal:
    """A standard ring in a groove cut for it.

    Attributes:
        table: The case as plain data, with its card and rules by name.
        case: The same, ready to solve.
        check: Its design check.
    """

    table: dict[str, Any]
    case: Case
    check: Check

    def to_toml(self) -> str:
        """Return the text of a case file."""
        return tomli_w.dumps(self.table)

    def __str__(self) -> str:
        drawn, found = self.case.layout.dimensions, self.check.findings
        ratios = ", ".join(
            f"{name} {100 * found[name].min:z.1f} to {100 * found[name].max:z.1f} %"
            for name in ("squeeze", "stretch", "fill")
        )
        return (
            f"{self.table['ring']['size']}  {self.check.verdict:<7}groove "
            f"Ø{drawn['groove_diameter']:.2f} x {drawn['groove_width']:.2f} mm; {ratios}"
        )

    __repr__ = __str__


def propose(
    *,
    bore: Any = None,
    rod: Any = None,
    material: Any = "nbr-70",
    pressure: Any = None,
    backup: Mapping[str, Any] | None = None,
    rules: str | Path | Rules = "static",
    service: Mapping[str, Any] | None = None,
) -> list[Proposal]:
    """Return the nearest standard size of each cross-section with a groove for it, best first.

    Args:
        bore: The diameter of the bore that a piston seals on, one value or `{min, max}`.
        rod: Or the diameter of the rod.
        material: As in a case.
        pressure: Of the fluid; it narrows the clearance, and adds a step.
        backup: Back-up rings to leave room for, with the keys of a case's `backup`.
        rules: A shipped set's name, or a file.
        service: The ranges to cover, with the keys of a case's `service`.
    """
    if (bore is None) == (rod is None):
        raise InputError('give either a bore or a rod, such as bore = "40 mm"')
    kind, name, given = ("piston", "bore", bore) if rod is None else ("rod", "rod", rod)
    diameter, card, rule_set = LENGTH.read(name, given), load_card(material), load_rules(rules)
    hard = None if backup is None else BackupRing.from_table(backup, source="backup")
    steps: list[dict[str, Any]] = [{"kind": "install"}]
    clearance = USUAL_CLEARANCE
    if pressure is not None:
        fluid = PRESSURE.read("pressure", pressure)
        steps.append({"kind": "pressurize", "pressure": _as_given(PRESSURE, pressure)})
        if rule_set.extrusion:
            allowed, _ = allowed_gap(
                rule_set, shore_a(hard.material if hard else card), limits(fluid)[1]
            )
            clearance = min(max(math.floor(500 * allowed) / 1000, LEAST_CLEARANCE), clearance)
    start = {
        "schema": 1,
        "ring": {"material": _portable(material, card)},
        "gland": {
            "kind": kind,
            f"{name}_diameter": _as_given(LENGTH, given),
            "radial_clearance": _limits(0.75 * clearance, 0.25 * clearance),
        },
        **({"backup": _backup_table(backup, hard)} if backup and hard else {}),
        "service": {**(service or {}), "rules": _portable(rules, rule_set)},
        "steps": steps,
    }
    outward = 1 if kind == "piston" else -1
    proposals = []
    for _, series in groupby(standard_sizes().values(), key=lambda size: size.cross_section):
        misfits = {size: _misfit(size, diameter, outward, rule_set) for size in series}
        nearest = min(misfits, key=misfits.__getitem__)
        if misfits[nearest] < 0.08:
            proposals.append(_groove_for(nearest, start, diameter, outward, rule_set))
    if not proposals:
        raise InputError(
            f"{name}: no standard size suits {diameter:g} mm; check it, or write a case with the "
            "inner_diameter and cross_section of a ring made to order"
        )
    return sorted(proposals, key=lambda proposal: _rank(proposal, diameter))


def _as_given(unit: Unit, given: Any) -> Any:
    return given if isinstance(given, str) else unit.format(unit.parse(given))


def _portable(given: Any, resolved: Card | Rules) -> Any:
    """Keep a shipped name; spell out a file, which the new case may not be saved beside."""
    named = isinstance(given, str) and Path(given).suffix.lower() != ".toml"
    return given if named else resolved.to_table()


def _backup_table(given: Mapping[str, Any], backup: BackupRing) -> dict[str, Any]:
    return backup.to_table() | {
        "material": _portable(given.get("material", backup.material.name), backup.material)
    }


def _limits(middle: float, tolerance: float) -> dict[str, str]:
    return {"min": f"{middle - tolerance:.3f} mm", "max": f"{middle + tolerance:.3f} mm"}


def _misfit(size: Size, diameter: float, outward: int, rules: Rules) -> float:
    """Return how far a size's stretch is from the middle of its rule."""
    height = size.cross_section * (1 - rules.squeeze.limits)
    seat = diameter - 2 * height if outward > 0 else diameter
    return abs(seat / size.inner_diameter - 1 - rules.stretch.limits)


def _groove_for(
    size: Size, start: dict[str, Any], diameter: float, outward: int, rules: Rules
) -> Proposal:
    """Size the groove so that squeeze and fill spread evenly about the middle of their rules."""
    cord = size.cross_section
    height, width = cord * (1 - rules.squeeze.limits), 1.35 * cord
    backup = start.get("backup")
    taken = LENGTH.parse(backup["width"]) * (1 + (backup.get("side") == "both")) if backup else 0.0
    for _ in range(3):
        gland = {
            "groove_diameter": _limits(round(diameter - 2 * outward * height, 2), GROOVE_TOLERANCE),
            "groove_width": _limits(round(width + taken, 2), WIDTH_TOLERANCE),
            "bottom_radius": f"{0.1 * cord:.1f} mm",
        }
        table = {"schema": 1, "title": f"{size.name} in a {start['gland']['kind']} gland"} | start
        table |= {"ring": {"size": size.name, **start["ring"]}, "gland": start["gland"] | gland}
        case = Case.from_table(table)
        judged = check(case)
        found = judged.findings
        squeeze = (found["squeeze_stretched"].min + found["squeeze"].max) / 2
        change = cord * (squeeze - rules.squeeze.limits)
        # Too full is worse than too empty, so the fullest corner has the last word.
        crowding = max(
            (found["fill"].min + found["fill"].max) / (2 * rules.fill.limits),
            found["fill"].max / (limits(rules.fill.limits)[1] - 0.01),
        )
        height, width = height + change, width * crowding * height / (height + change)
    return Proposal(table, case, judged)


def _rank(proposal: Proposal, diameter: float) -> tuple[Any, ...]:
    """Order by verdicts, then by nearness to the section usual for the diameter."""
    verdicts = [VERDICTS.index(f.verdict or "pass") for f in proposal.check.findings.values()]
    usual = 0.6 * math.sqrt(diameter)  # an estimate: 1.9 mm at 10 mm, 3.8 at 40, 6 at 100
    return max(verdicts), sum(verdicts), abs(math.log(proposal.case.layout.thickness / usual))
