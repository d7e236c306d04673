"""Extrusion against pressure, and the pressure at which a limit is reached."""

from dataclasses import dataclass, replace

import numpy as np

from seal_fem.errors import SolveError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.model import RingModel
from seal_fem.fem.procedures.trace import Measure, Trace
from seal_fem.fem.stepper import BlowByError, ExtrudedError, Stepper
from seal_fem.fem.stresses import Stresses
from seal_fem.steps import Pressurize

LIMIT_TOLERANCE = 0.01  # of the pressure
MAX_TRIALS = 6


def peak_strain(model: RingModel, state: Equilibrium) -> float:
    """Return the greatest principal stretch, less one."""
    stretch = Stresses.of(model.gauss, model.displacement(state), model.rubber(state.loads)).stretch
    return float(model.gauss.recovered(stretch[..., None]).max() - 1)


@dataclass
class _Limit:
    """A value that a column of the curve may reach, and the last state that was short of it."""

    name: str
    column: str
    value: float
    measure: Measure
    short: tuple[RingModel, Equilibrium]

    def pressure(self, trace: Trace) -> float | None:
        """Return where the limit is first reached, by solving within the increment that did."""
        points = [(row["pressure_MPa"], row[self.column]) for row in trace.rows]
        first = next((n for n, (_, value) in enumerate(points) if value >= self.value), None)
        if first is None:
            return None
        if first == 0 or points[first][0] <= points[0][0]:
            return points[first][0]
        (low, high), short, last = points[first - 1 : first + 1], self.short, np.inf
        for _ in range(MAX_TRIALS):
            pressure = float(np.interp(self.value, (low[1], high[1]), (low[0], high[0])))
            if abs(pressure - last) < LIMIT_TOLERANCE * pressure:
                break
            # Until the ring reaches the gap its extrusion is zero, which gives no slope to follow.
            last, pressure = (pressure, pressure) if low[1] else (np.inf, (low[0] + high[0]) / 2)
            trial = Stepper(*short)
            try:
                trial.ramp_pressure(replace(trial.state.loads, pressure=pressure))
            except (BlowByError, ExtrudedError, SolveError):
                break
            point = pressure, self.measure(trial.model, trial.state)
            if point[1] < self.value:
                low, short = point, (trial.model, trial.state)
            else:
                high = point
        return float(np.interp(self.value, (low[1], high[1]), (low[0], high[0])))


def ramp_traced(analysis: Analysis, step: Pressurize, name: str) -> None:
    """Ramp to a step's pressure; the curve and the limits are kept even if the ring fails."""
    stepper = analysis.stepper
    stepper.state = replace(stepper.state, loads=replace(stepper.state.loads, side=step.side))
    measures: dict[str, Measure] = {
        "pressure_MPa": lambda _, state: state.loads.pressure,
        "extrusion_mm": lambda model, state: model.extrusion(state),
    }
    if step.strain_limit:
        measures["peak_strain"] = peak_strain
    stated = [
        ("extrusion", "extrusion_mm", step.extrusion_limit),
        ("strain", "peak_strain", step.strain_limit),
    ]
    start = stepper.model, stepper.state
    limits = [
        _Limit(kind, key, value, measures[key], start) for kind, key, value in stated if value
    ]
    trace = Trace(stepper, **measures)

    def watch(before: Equilibrium, reached: Equilibrium) -> None:
        trace.add(reached)
        for limit in limits:
            if all(row[limit.column] < limit.value for row in trace.rows):
                limit.short = stepper.model, reached

    try:
        stepper.ramp_pressure(replace(stepper.state.loads, pressure=step.pressure), watch=watch)
    finally:
        analysis.curves[name] = trace.curve
        _record(analysis, name, limits, trace)


def _record(analysis: Analysis, name: str, limits: list[_Limit], trace: Trace) -> None:
    block: dict[str, float | None] = {}
    for limit in limits:
        pressure, unit = limit.pressure(trace), "_mm" * (limit.name == "extrusion")
        block |= {f"{limit.name}_limit{unit}": limit.value, f"{limit.name}_limit_at_MPa": pressure}
        if pressure is not None:
            analysis.warnings.append(
                f"The ring reaches its {limit.name} limit during '{name}', at {pressure:.3g} MPa."
            )
    if block:
        analysis.summary["limits"] = analysis.summary.get("limits", {}) | {name: block}
