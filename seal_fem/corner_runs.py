"""Solving the corners that govern a design, and the table of their worst figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seal_fem.accuracy import TOLERANCE
from seal_fem.case import Case
from seal_fem.design import corner_cases
from seal_fem.display import Display
from seal_fem.errors import InputError, SolveError
from seal_fem.files import result_folder
from seal_fem.requirements import require_solver
from seal_fem.result import SCHEMA, Result, load_result, read_summary, write_case
from seal_fem.simulation import solve
from seal_fem.summary_text import columns, verdict
from seal_fem.units import DRAWING_TEMPERATURE

KIND = "corners"
# Of these the least value governs; of any other figure, the greatest.
_LEAST_GOVERNS = ("sealing_margin_MPa", "fatigue_life_cycles", "leak_lift_mm", "extruded_at_MPa")
_DRAWN = ("squeeze", "fill")
_OF_STATES = ("sealing_margin_MPa", "peak_von_mises_MPa", "extrusion_mm")
_OF_COUNTERFACE = ("peak_pressure_MPa", "normal_force_N", "friction_force_N")
_OF_BLOCKS = {
    "max_temperature_degC": ("thermal", "max_temperature_degC"),
    "leak_rate_m3_s": ("leak", "rate_m3_s"),
    "leak_rate_Pa_m3_s": ("leak", "rate_Pa_m3_s"),
    "fatigue_life_cycles": ("fatigue", "life_cycles"),
    "assembly_force_N": ("assembly", "peak_force_N"),
    "separating_force_N": ("face_seal", "separating_force_N"),
    "leak_lift_mm": ("face_seal", "leak_lift_mm"),
}


@dataclass(frozen=True, repr=False)
class Corners:
    """A design, solved at its corners.

    Attributes:
        case: The toleranced drawing.
        summary: A row for each corner and the governing figures, as saved in summary.json.
        results: By corner. One that failed holds its last good state; one refused is absent.
    """

    case: Case
    summary: dict[str, Any]
    results: dict[str, Result]

    @property
    def sealed(self) -> bool:
        """Whether every corner was solved, and seals."""
        return bool(self.summary["sealed"])

    @property
    def warnings(self) -> list[str]:
        """What a reader of the figures should know."""
        return list(self.summary["warnings"])

    @property
    def verdict(self) -> str:
        """The answer in one sentence."""
        rows = self.summary["corners"]
        unsolved = [name for name, row in rows.items() if row["status"] != "converged"]
        leaking = [name for name, row in rows.items() if row["sealed"] is False]
        over = [name for name, row in rows.items() if row.get("leak_verdict") == "fail"]
        faults = (
            ("The ring DOES NOT SEAL at", leaking),
            ("The ring LEAKS more than its limit at", [n for n in over if n not in leaking]),
            ("There is NO ANSWER at", unsolved),
        )
        found = " ".join(f"{fault} {', '.join(names)}." for fault, names in faults if names)
        return found or "The ring seals at every corner."

    def table(self, display: Display) -> list[list[str]]:
        """Return a header, then each figure at every corner, with the corner that governs it."""
        rows, governing = self.summary["corners"], self.summary["governing"]
        table = [["", *rows, "governing"], ["status", *(r["status"] for r in rows.values()), ""]]
        for key in ("sealed", *_DRAWN, *governing):
            values = [row.get(key) for row in rows.values()]
            if any(value is not None for value in values):
                worst = governing[key]["corner"] if key in governing else ""
                cells = [display.number(key, value) for value in values]
                name = f"{key} at {display.text('_degC', DRAWING_TEMPERATURE)}" * (key in _DRAWN)
                table.append([display.label(key, name), *cells, worst * (len(set(cells)) > 1)])
        return table

    def text(self, *, units: str = "metric") -> str:
        """Return the verdict, the table and what each corner is, in "metric" or "inch" units."""
        lines = [self.verdict, "", *columns(self.table(Display(units))), ""]
        for row in self.summary["corners"].values():
            lines += [row["title"], *([f"  {row['reason']}"] if row["reason"] else [])]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()

    def save(self, folder: str | Path, *, units: str = "metric") -> None:
        """Write summary.json, case.toml and a result folder for each corner, or else nothing."""
        with result_folder(folder, self.summary) as draft:
            write_case(self.case, draft)
            for name, result in self.results.items():
                result.save(draft / name, units=units)


def solve_corners(
    case: Case, *, accuracy: Any = None, progress: Callable[[str], None] | None = None
) -> Corners:
    """Solve each governing corner. One that is refused or fails becomes a row with its reason.

    Args:
        case: A drawing with tolerances, and with a `service` table if conditions vary.
        accuracy: As for `solve`.
        progress: Likewise.
    """
    accuracy = None if accuracy is None else TOLERANCE.read("accuracy", accuracy)
    require_solver()
    rows, results = {}, {}
    for name, corner in corner_cases(case).items():
        rows[name], result = _solved(name, corner, accuracy, progress or (lambda _: None))
        if result is not None:
            results[name] = result
    warned: dict[str, list[str]] = {}
    for name, result in results.items():
        for warning in result.warnings:
            warned.setdefault(warning, []).append(name)
    solved = all(row["status"] == "converged" for row in rows.values())
    summary = {
        "schema": SCHEMA,
        "kind": KIND,
        "status": "converged" if solved else "failed",
        "sealed": all(row["sealed"] for row in rows.values()),
        "corners": rows,
        "governing": _governing(rows),
        "warnings": [f"{', '.join(names)}: {warning}" for warning, names in warned.items()],
        "timing": {"solve_cpu_s": sum(r["timing.solve_cpu_s"] for r in results.values())},
    }
    return Corners(case, summary, results)


def _solved(
    name: str, case: Case, accuracy: float | None, progress: Callable[[str], None]
) -> tuple[dict[str, Any], Result | None]:
    row: dict[str, Any] = {"title": case.title, "status": "converged", "sealed": None, "reason": ""}
    row |= {"squeeze": case.layout.squeeze, "fill": case.layout.fill}
    try:
        result = solve(case, accuracy=accuracy, progress=lambda said: progress(f"{name}: {said}"))
    except InputError as error:
        return row | {"status": "refused", "reason": f"REFUSED: {error}"}, None
    except SolveError as error:
        return row | {"status": "failed", "reason": f"FAILED: {error}"}, error.result
    row |= {"sealed": result.sealed, "reason": "" if result.sealed else verdict(result.summary)}
    if judged := result.summary.get("leak", {}).get("verdict"):
        row["leak_verdict"] = judged
    return row | _worst_figures(result.summary), result


def _worst(key: str) -> Callable[..., Any]:
    return min if key in _LEAST_GOVERNS else max


def _on_counterface(state: Mapping[str, Any]) -> dict[str, float]:
    """Return the seal's figures on the counterface, with the forces of back-up rings added."""
    walls = [body["walls"]["counterface"] for body in (state, *state.get("backups", {}).values())]
    forces = {key: sum(wall[key] for wall in walls) for key in walls[0] if key.endswith("_N")}
    return walls[0] | forces


def _worst_figures(summary: Mapping[str, Any]) -> dict[str, float]:
    states = [state | _on_counterface(state) for state in summary["states"].values()]
    figures = {key: _worst(key)(s[key] for s in states) for key in (*_OF_STATES, *_OF_COUNTERFACE)}
    figures |= {name: summary.get(block, {}).get(key) for name, (block, key) in _OF_BLOCKS.items()}
    figures["extruded_at_MPa"] = summary.get("extruded_at_MPa")
    return {key: value for key, value in figures.items() if value is not None}


def _governing(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    governing = {}
    for key in (*_OF_STATES, *_OF_COUNTERFACE, *_OF_BLOCKS, "extruded_at_MPa"):
        if values := {name: row[key] for name, row in rows.items() if key in row}:
            corner = _worst(key)(values, key=values.get)
            governing[key] = {"value": values[corner], "corner": corner}
    return governing


def load_corners(folder: str | Path) -> Corners:
    """Read what `seal-fem run --corners` wrote; this needs no DOLFINx."""
    folder, summary = Path(folder), read_summary(folder)
    if summary.get("kind") != KIND:
        raise InputError(f"{folder}: holds no corners; name a folder that `run --corners` wrote")
    kept = [
        name
        for name, row in summary["corners"].items()
        if row["status"] == "converged" or (folder / name / "summary.json").exists()
    ]
    results = {name: load_result(folder / name) for name in kept}
    return Corners(Case.from_file(folder / "case.toml"), summary, results)
