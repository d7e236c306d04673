"""Judging a drawing against design rules."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from seal_fem.case import Case
from seal_fem.design.envelope import Envelope, envelope
from seal_fem.design.hardness import shore_a
from seal_fem.geometry.glands import RadialGland
from seal_fem.geometry.layout import Side, opposite
from seal_fem.geometry.rings import ORing
from seal_fem.geometry.rules import Rule, Rules, shipped_rules
from seal_fem.steps import Lift, Reciprocate, SetTemperature, Swell
from seal_fem.units import limits

type Verdict = Literal["pass", "review", "fail"]

VERDICTS: tuple[Verdict, ...] = ("pass", "review", "fail")
DEFINITIONS = {
    "squeeze": "1 - gland height / free section, the height running from the groove's bottom to "
    "the counterface",
    "squeeze_stretched": "the same on the section d that stretch has thinned at constant volume, "
    "(seat + d) d² = (ID + d0) d0²",
    "stretch": "seat diameter / inner diameter - 1",
    "fill": "ring volume / gland volume",
}
FACE_STRETCH = "; below zero, the compression of the outside diameter by the groove"
ROUNDING = 1e-9  # a figure that lies on its limit is within it


@dataclass(frozen=True)
class Finding:
    """One figure over all corners, judged by its rule. Ratios are fractions; the gap is in mm.

    Attributes:
        min: The least value.
        max: The greatest value.
        min_at: The corner of the least value.
        max_at: The corner of the greatest value.
        limits: The least and greatest value that pass; None where no rule covers the figure.
        verdict: None where there is nothing to judge.
        governing: "min" or "max", whichever is furthest outside its limit, or else nearest to it.
    """

    min: float
    max: float
    min_at: str
    max_at: str
    limits: tuple[float, float] | None = None
    verdict: Verdict | None = None
    governing: Literal["min", "max"] = "max"

    @property
    def governing_corner(self) -> str:
        """The corner that decides the verdict."""
        return self.min_at if self.governing == "min" else self.max_at


@dataclass(frozen=True)
class Check:
    """A drawing, judged. It prints as a table.

    Attributes:
        rules: The rules that were applied.
        findings: `squeeze`, `squeeze_stretched`, `stretch`, and in a groove `fill` and `gap_mm`.
        corner_count: How many corners were worked out.
        definitions: What each ratio means.
        warnings: What the verdict does not cover.
    """

    rules: Rules
    findings: dict[str, Finding]
    corner_count: int
    definitions: dict[str, str]
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any rule."""
        return _worst(finding.verdict or "pass" for finding in self.findings.values())

    @property
    def summary(self) -> dict[str, Any]:
        """Everything as plain data, as `--json` prints it."""
        corners: dict[str, Any] = {
            name: asdict(finding) | {"governing_corner": finding.governing_corner}
            for name, finding in self.findings.items()
        }
        return {
            "schema": 1,
            "verdict": self.verdict,
            "rules": {"name": self.rules.name, "source": self.rules.source},
            "corner_count": self.corner_count,
            "corners": corners | {"fill": corners.get("fill", {"min": None, "max": None})},
            "definitions": self.definitions,
            "warnings": list(self.warnings),
        }

    def table(self) -> str:
        """Return the verdict, a row for each figure, and the definitions."""
        corners = f"{self.corner_count} corner{'s' * (self.corner_count > 1)}"
        lines = [
            f"{self.verdict.upper()} by the {self.rules.name} rules, over {corners}",
            "",
            f"{'':<19}{'range':<21}{'limits':<21}{'verdict':<9}governing corner",
        ]
        for name, found in self.findings.items():
            lines.append(
                f"{spoken(name):<19}{_span(name, (found.min, found.max)):<21}"
                f"{_span(name, found.limits):<21}{found.verdict or '-':<9}"
                f"{'least' if found.governing == 'min' else 'most'}: {found.governing_corner}"
            )
        meanings = [f"{spoken(name)} = {text}" for name, text in self.definitions.items()]
        return "\n".join([*lines, "", *meanings])

    def __str__(self) -> str:
        return "\n".join([self.table(), *(f"warning: {text}" for text in self.warnings)])

    __repr__ = __str__


def spoken(name: str) -> str:
    """Return a finding's name in words."""
    return {"squeeze_stretched": "squeeze, stretched", "gap_mm": "extrusion gap"}.get(name, name)


def _span(name: str, ends: tuple[float, float] | None) -> str:
    if ends is None:
        return "-"
    if name == "gap_mm":
        return " to ".join(dict.fromkeys(f"{end:.3f}" for end in ends)) + " mm"
    return " to ".join(dict.fromkeys(f"{100 * end:z.1f}" for end in ends)) + " %"


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=VERDICTS.index)


def rules_for(case: Case) -> Rules:
    """Return the case's own rules, or else the shipped set that suits its gland and its steps."""
    if case.service.rules is not None:
        return case.service.rules
    if not isinstance(case.gland, RadialGland):
        return shipped_rules("face")
    moves = any(isinstance(step, Reciprocate) for step in case.steps)
    return shipped_rules("reciprocating" if moves else "static")


def check(case: Case) -> Check:
    """Judge squeeze, stretch, fill and extrusion gap at every corner of a case."""
    corners, rules = envelope(case), rules_for(case)
    applied = {"squeeze": rules.squeeze, "squeeze_stretched": rules.squeeze}
    applied |= {"stretch": rules.stretch, "fill": rules.fill}
    findings = {
        name: _judge_ratio(corners, name, rule)
        for name, rule in applied.items()
        if name in corners.figures
    }
    definitions = {name: DEFINITIONS[name] for name in findings}
    warnings = _uncovered(case, corners)
    if "gap" in corners.figures:
        findings["gap_mm"], remarks = _judge_gap(case, corners, rules)
        warnings += remarks
        if not case.layout.radial:
            definitions["stretch"] += FACE_STRETCH
    if case.backup:
        definitions["fill"] = "ring volume / (gland volume - volume of the back-up rings)"
    return Check(rules, findings, corners.figures["squeeze"].size, definitions, tuple(warnings))


def _finding(corners: Envelope, name: str, **judgement: Any) -> Finding:
    figure = corners.figures[name]
    least, most = (corners.label(corners.least(sign * figure), name) for sign in (1, -1))
    return Finding(float(figure.min()), float(figure.max()), least, most, **judgement)


def _judge_ratio(corners: Envelope, name: str, rule: Rule) -> Finding:
    figure = corners.figures[name]
    bands = [limits(rule.limits), limits(rule.limits if rule.review is None else rule.review)]
    excess = {
        "min": [low - figure.min() for low, _ in bands],
        "max": [figure.max() - high for _, high in bands],
    }
    broken = {end: sum(int(by > ROUNDING) for by in excess[end]) for end in excess}
    governing = max(excess, key=lambda end: (broken[end], excess[end][0]))
    verdict = VERDICTS[broken[governing]]
    return _finding(corners, name, limits=bands[0], verdict=verdict, governing=governing)


def allowed_gap(rules: Rules, hardness: float, pressure: float) -> tuple[float, bool]:
    """Return the widest gap allowed, and whether the table covers the case.

    Where it does not, the gap is that of the table's edge, which is already too generous.
    """
    rows = sorted(rules.extrusion, key=lambda row: row.hardness)
    columns = [int(np.searchsorted(row.pressure, pressure - ROUNDING)) for row in rows]
    gaps = [row.gap[min(at, len(row.gap) - 1)] for row, at in zip(rows, columns, strict=True)]
    within = all(at < len(row.gap) for row, at in zip(rows, columns, strict=True))
    gap = float(np.interp(hardness, [row.hardness for row in rows], gaps))
    return gap, within and round(hardness) >= rows[0].hardness


def _judge_gap(case: Case, corners: Envelope, rules: Rules) -> tuple[Finding, list[str]]:
    """Judge the gap against the pressure from each side, and return the worse."""
    if not case.pressures or not rules.extrusion:
        return _finding(corners, "gap"), []
    judged = [_judge_gap_from(side, case, corners, rules) for side in case.pressures]
    worst = max(
        (finding for finding, _ in judged),
        key=lambda found: (VERDICTS.index(found.verdict or "pass"), -(found.limits or (0, 1))[1]),
    )
    return worst, list(dict.fromkeys(text for _, warnings in judged for text in warnings))


def _judge_gap_from(
    side: Side, case: Case, corners: Envelope, rules: Rules
) -> tuple[Finding, list[str]]:
    pressure, widest = case.pressures[side], corners.figures["gap"].max()
    backup = case.backup if opposite(side) in case.backup_sides else None
    hardness = shore_a((backup or case.ring).material)
    allowed, covered = allowed_gap(rules, hardness, pressure)
    too_wide = widest > allowed + ROUNDING
    verdict: Verdict = "pass" if (covered or widest == 0) and not too_wide else "review"
    warnings = []
    if case.backup and not backup:
        warnings.append(f"No back-up ring guards the gap against pressure from the {side}.")
    if backup and verdict == "review":
        warnings.append(
            f"The extrusion table is for rubber with no back-up ring, and does not vouch for this "
            f"gap at {pressure:.3g} MPa; solve the case."
        )
    elif too_wide:
        verdict = "fail"
    elif verdict == "review":
        warnings.append(
            f"The extrusion table does not reach {pressure:.3g} MPa at {hardness:.0f} Shore A; "
            "solve the case, or use a back-up ring."
        )
    elif case.layout.radial and not limits(case.service.eccentricity)[1] and 2 * widest > allowed:
        warnings.append(
            f"The gap passes only while the parts stay concentric: pushed to one side, it is "
            f"{2 * widest:.3f} mm. State service.eccentricity."
        )
    shown = (0.0, allowed) if covered or verdict == "fail" else None
    return _finding(corners, "gap", limits=shown, verdict=verdict), warnings


def _uncovered(case: Case, corners: Envelope) -> list[str]:
    """Return a warning for each thing that a reader might wrongly take as checked."""
    warnings = []
    if not isinstance(case.ring, ORing):
        warnings.append("Handbook limits are for O-rings; for this section, they are only a guide.")
    if "fill" in corners.figures and corners.figures["fill"].max() >= 1:
        warnings.append("The ring overfills the gland, and rubber does not compress.")
    if limits(case.service.eccentricity)[1] and not case.layout.radial:
        warnings.append("service.eccentricity is ignored: it does not change an axial squeeze.")
    thermal = case.ring.material.thermal
    if len(corners.levels["temperature"]) > 1 and thermal and thermal.status == "estimated":
        warnings.append(f"The ring's expansion, {thermal.expansion:.3g} per K, is an estimate.")
    for name, step in zip(case.step_names, case.steps, strict=True):
        if isinstance(step, SetTemperature | Swell):
            reached = step.volume if isinstance(step, Swell) else step.temperature
            if not min(corners.levels[step.kind]) <= reached <= max(corners.levels[step.kind]):
                warnings.append(f"Step '{name}' is not covered; add it to service.{step.kind}.")
        elif isinstance(step, Lift):
            warnings.append(f"Step '{name}' is not covered; the gland is checked as drawn.")
    return warnings
