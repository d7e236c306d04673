"""An error bar on a result, from solving it again on finer meshes with shorter increments."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from seal_fem.case import Case
from seal_fem.errors import InputError, SolveError
from seal_fem.result import Result
from seal_fem.units import Unit

TOLERANCE = Unit("", "1 %", 1e-4, 0.2)
REFINEMENTS = (1.0, 1.4, 2.0, 2.8, 4.0)
# Contact moves from node to node, so errors fall unevenly: at first order, a step of 1.4 leaves
# 2.5 times the last change, and one change alone may be small by chance.
SAFETY = 2.5
# Three meshes may even agree by chance; this much, over the refinement squared, is always in doubt.
LEAST_ERROR = 0.02
# Friction makes the fluid's front rough, so its peaks creep up; this much is over the refinement.
ROUGH_ERROR = 0.05


def _figures(summary: Mapping[str, Any]) -> Iterator[tuple[str, float, float]]:
    """Yield the path and value of each figure that must settle, and what its error is against."""
    for name, state in summary["states"].items():
        wall = state["walls"]["counterface"]
        for key in ("normal_force_N", "peak_pressure_MPa"):
            yield f"states.{name}.walls.counterface.{key}", wall[key], wall[key]
    if heat := summary.get("thermal"):
        hottest = heat["max_temperature_degC"]
        yield "thermal.max_temperature_degC", hottest, max(hottest - heat["ambient_degC"], 10.0)
    if "extruded_at_MPa" in summary:
        yield "extruded_at_MPa", summary["extruded_at_MPa"], summary["extruded_at_MPa"]


def _least_error(result: Result, path: str) -> float:
    """Return the relative error of which no agreement between meshes clears a figure."""
    case, roughness = result.case, 0.0
    if path.startswith("states."):
        pressure = result[path.partition(".walls.")[0]]["fluid_pressure_MPa"]
        friction = max(wall.friction for wall in case.layout.walls)
        roughness = min(friction * pressure / case.ring.material.hyperelastic.shear_modulus, 1)
    refinement = case.solver.refinement
    return max(LEAST_ERROR / refinement, ROUGH_ERROR * roughness) / refinement


def _errors(results: list[Result], tolerance: float) -> dict[str, dict[str, Any]]:
    """Estimate the error of the last result's figures from how they have changed."""
    levels = [{path: value for path, value, _ in _figures(r.summary)} for r in results]
    errors = {}
    for path, value, scale in _figures(results[-1].summary):
        values = [level[path] for level in levels if path in level][-3:]
        changes = [after - before for before, after in pairwise(values)]
        error = max(SAFETY * abs(changes[-1]), abs(value - values[0])) if changes else abs(scale)
        error = max(error, _least_error(results[-1], path) * abs(scale))
        if path.startswith("thermal"):
            scatters = results[-1].summary.get("scatter", {}).values()
            error = max([error, *(scatter.get("temperature_K", 0) for scatter in scatters)])
        settled = error <= tolerance * abs(scale)
        # Toward a sharp corner, each refinement adds as much as the last one did.
        growing = len(changes) == 2 and 0 < 0.9 * changes[0] < changes[1] and not settled
        errors[path] = {
            "value": value,
            "error": error,
            "relative_error": error / abs(scale) if scale else 0.0,
            "status": "settled" if settled else "not converging" if growing else "not settled",
        }
    return errors


def refined(case: Case, accuracy: Any, solve: Callable[[Case], Result]) -> Result:
    """Return the result of the first refinement, of three or more, that meets `accuracy`."""
    try:
        tolerance = TOLERANCE.parse(accuracy)
    except ValueError as error:
        raise InputError(f"accuracy: {error}") from None
    results: list[Result] = []
    warnings = []
    for refinement in (r * case.solver.refinement for r in REFINEMENTS):
        if refinement > 8:
            break
        try:
            results.append(solve(case.replace(solver=case.solver.replace(refinement=refinement))))
        except SolveError as error:
            if not results:
                raise
            warnings.append(f"At refinement {refinement:g}, {error}.")
            continue
        errors = _errors(results, tolerance)
        if len(results) >= 3 and all(entry["status"] == "settled" for entry in errors.values()):
            break
    for path, entry in errors.items():
        if entry["status"] == "not converging":
            warnings.append(f"{path} grows with every refinement, as at a sharp corner.")
        elif entry["status"] == "not settled":
            warnings.append(f"{path} has settled only to {entry['relative_error']:.1%}.")
    finest = results[-1]
    summary = finest.summary | {
        "accuracy": {
            "tolerance": tolerance,
            "met": all(entry["status"] == "settled" for entry in errors.values()),
            "refinements": [result.case.solver.refinement for result in results],
            "figures": errors,
        },
        "warnings": [*finest.warnings, *warnings],
        "timing": {"solve_cpu_s": sum(result["timing.solve_cpu_s"] for result in results)},
    }
    return replace(finest, summary=summary)
