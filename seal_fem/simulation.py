"""From a case to its result."""

import hashlib
import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict
from importlib import import_module
from typing import TYPE_CHECKING, Any

from seal_fem.accuracy import refined
from seal_fem.assumptions import estimates, extrapolations, versions
from seal_fem.case import Case
from seal_fem.errors import SolveError
from seal_fem.result import SCHEMA, Result
from seal_fem.steps import CyclicStep

if TYPE_CHECKING:
    from seal_fem.fem.analysis import Analysis

# The latest solve, up to its first heat: a sweep of frequency or ambient goes on from there.
_cold_mechanics: dict[str, "Analysis"] = {}


def mechanics_key(case: Case) -> str:
    """Return a key that is equal for cases which differ only in heat, leakage or title."""
    table = case.to_table()
    for step in table["steps"]:
        for timing in ("frequency", "duration") if "frequency" in step else ():
            step.pop(timing, None)
    kept = {
        key: v
        for key, v in table.items()
        if key not in ("title", "thermal", "service", "leak", "life")
    }
    return hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest()


def solve(
    case: Case, *, accuracy: Any = None, progress: Callable[[str], None] | None = None
) -> Result:
    """Solve a case.

    Args:
        case: The ring, gland and steps.
        accuracy: Such as "1 %": refine until force, peak pressure and temperature have settled to
            this, and state the error of each. By default there is one solve.
        progress: Called with a few words whenever the solve moves on.

    Raises:
        InputError: The case cannot be solved as drawn.
        SolveError: The solver stopped; the error's `result` holds the steps before that.
    """
    if accuracy is not None:
        return refined(case, accuracy, lambda finer: solve(finer, progress=progress))
    return result_of(analyse(case, progress))


def analyse(case: Case, progress: Callable[[str], None] | None = None) -> "Analysis":
    """Carry out a case's steps, and return the ring as they leave it; raises as `solve` does."""
    case.refuse_unsolvable()
    if case.leak:
        import_module("seal_fem.leakage").refuse_unusable(case)
    from seal_fem.fem.analysis import Analysis
    from seal_fem.fem.procedures import running

    cyclic = [number for number, step in enumerate(case.steps) if isinstance(step, CyclicStep)]
    if cyclic:  # Loaded before the clock starts, like every other import.
        import_module("seal_fem.fem.heating")
    fresh = Analysis(case, progress or (lambda _: None))
    key, last_cold = mechanics_key(case), cyclic[0] if cyclic else len(case.steps) - 1
    known = _cold_mechanics.get(key) if cyclic or case.leak else None
    analysis = known.branch(case) if known else fresh
    analysis.report, analysis.started = fresh.report, fresh.started
    for number in range(last_cold if known else 0, len(case.steps)):
        try:
            if not (known and number == last_cold):
                running.move(analysis, number)
                if number == last_cold:
                    _cold_mechanics.clear()
                    _cold_mechanics[key] = analysis.branch()
            running.heat(analysis, number)
        except SolveError as error:
            failure = f"step '{case.step_names[number]}' stopped: {error}"
            raise SolveError(failure, result_of(analysis, failure)) from None
    return analysis


def result_of(analysis: "Analysis", failure: str | None = None) -> Result:
    """Return what an analysis has gathered."""
    summary = _summary(analysis, failure)
    summary |= {"timing": {"solve_cpu_s": analysis.cpu_seconds}, "versions": versions()}
    # A copy, since the next solve may go on from the same analysis.
    return Result(analysis.case, *deepcopy((summary, analysis.states, analysis.curves)))


def _summary(analysis: "Analysis", failure: str | None) -> dict[str, Any]:
    case, states = analysis.case, analysis.states
    layout = analysis.layout if states else case.layout
    ratios = {"squeeze": layout.squeeze, "stretch": layout.stretch, "fill": layout.fill}
    summary: dict[str, Any] = {
        "schema": SCHEMA,
        "status": "failed" if failure else "converged",
        **({"failure": failure} if failure else {}),
        "sealed": not failure and all(state.figures["sealed"] for state in states.values()),
        "geometry": {name: value for name, value in ratios.items() if value is not None},
        "states": {name: state.figures for name, state in states.items()},
        **analysis.summary,
    }
    if heating := summary.pop("heating", None):
        summary["thermal"] = max(heating.values(), key=lambda heat: heat["max_temperature_degC"])
        if len(heating) > 1:
            summary["thermal_by_step"] = heating
    summary["warnings"] = [*analysis.warnings, *extrapolations(case, summary)]
    summary["estimates"] = [*estimates(case, summary), *analysis.estimates]
    if case.leak and not failure:
        _add_leak(analysis, summary)
    if states:
        summary["convergence"] = asdict(analysis.stepper.record)
    return summary


def _add_leak(analysis: "Analysis", summary: dict[str, Any]) -> None:
    from seal_fem.ageing.aged_case import stiffened
    from seal_fem.leakage import estimate_leak

    states = list(analysis.states.values())
    pressurised = [state for state in states if state.figures["fluid_pressure_MPa"] > 0]
    aged = stiffened(analysis.case, summary.get("ageing", {}).get("stiffness_ratio", 1.0))
    leak = estimate_leak(aged, (pressurised or states)[-1])
    for notes in ("warnings", "estimates"):
        summary[notes] += leak.pop(notes)
    summary["leak"] = leak
