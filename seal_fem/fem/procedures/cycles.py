"""A cycle: first without heat, then at the temperature that it makes."""

from dataclasses import replace

import numpy as np

from seal_fem.display import METRIC, words
from seal_fem.errors import SolveError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.cycling import Cycle
from seal_fem.fem.procedures import face_seal, fatigue
from seal_fem.fem.procedures.cycle_fields import add_fields
from seal_fem.fem.procedures.force_cycle import ForceCycle
from seal_fem.fem.settling import has_turned
from seal_fem.fem.snapshot import snapshot
from seal_fem.steps import CyclicStep, Oscillate, Pulse, Reciprocate

MAX_HEAT_ROUNDS = 12
HEAT_TOLERANCE = 0.02  # of the greatest rise, between one round and the next
LEAST_HEATING = 0.5  # K, which expands rubber by 0.01 %
AMBIENT_STEP = 5.0  # K; a greater change of ambient gets a ramp of its own


def cycle_cold(analysis: Analysis, step: Reciprocate | Oscillate | Pulse, name: str) -> None:
    """Settle the cycle at the temperature that the steps have set."""
    stepper, layout = analysis.stepper, analysis.layout
    if (stepper.state.loads.fields["temperature"] != analysis.temperature).any():
        analysis.ramp_temperature(analysis.temperature)
    loads = stepper.state.loads
    cycle: Cycle
    match step:
        case Reciprocate():
            cycle = Cycle(step.stroke / 2 * layout.toward_low_pressure(loads.side))
        case Oscillate(amplitude=float(amplitude)):
            cycle = Cycle(-amplitude * layout.frame.up)
        case Oscillate():
            assert step.forces
            cycle = ForceCycle(np.zeros(2), forces=step.forces)
        case Pulse():
            low, high = sorted([float(loads.pressure), step.pressure])
            cycle = Cycle(np.zeros(2), (high, low), 1.0 if loads.pressure == high else -1.0)
    analysis.cycle = cycle.settled(stepper)
    _keep(analysis, step, name, "")


def cycle_hot(analysis: Analysis, step: CyclicStep, name: str, *, last: bool) -> None:
    """Let the settled cycle heat the ring; unless the step is the `last`, come to rest after it."""
    heated = analysis.case.ring.material.thermal is not None
    temperature_scatter = _couple(analysis, step, name) if heated else 0.0
    _report_scatter(analysis, name, temperature_scatter)
    ends = [end + "-hot" * heated for end in step.state_names(name)]
    fatigue.assess(analysis, step, name, ends)
    cycle, stepper = analysis.cycle, analysis.stepper
    if isinstance(step, Pulse):
        at_peak = analysis.branch()
        at_peak.stepper.model, at_peak.stepper.state = cycle.outward.solved
        face_seal.assess(at_peak, name, ends[0])
        analysis.summary, analysis.warnings = at_peak.summary, at_peak.warnings
    if isinstance(step, Oscillate) and not last:
        away = cycle.displaced if isinstance(cycle, ForceCycle) else cycle.position * cycle.swing
        stepper.ramp(stepper.state.loads.moved(0, -away), largest=0.25)
    if isinstance(step, Pulse) and not last and stepper.state.loads.pressure == step.pressure:
        cycle.stroked(stepper)


def _keep(analysis: Analysis, step: CyclicStep, name: str, suffix: str) -> None:
    strokes = (analysis.cycle.outward, analysis.cycle.inward)
    for end, stroke in zip(step.state_names(name), strokes, strict=True):
        analysis.states[end + suffix] = snapshot(*stroke.solved)
    analysis.curves[name + suffix] = analysis.cycle.loop()


def _report_scatter(analysis: Analysis, name: str, temperature: float) -> None:
    force, *_, extrusion = analysis.cycle.marks.scatter.tolist()
    sizes = {"force_N": force, "extrusion_mm": extrusion, "temperature_K": temperature}
    scatter = {key: size for key, size in sizes.items() if size}
    if not scatter:
        return
    analysis.summary["scatter"] = analysis.summary.get("scatter", {}) | {name: scatter}
    listed = ", ".join(f"{METRIC.text(key, size)} in {words(key)}" for key, size in scatter.items())
    analysis.warnings.append(
        f"In '{name}' the rubber sticks and jumps, and no two cycles are alike: they differed by "
        f"{listed}. The states are those of the last one. Lower friction steadies it."
    )


def _couple(analysis: Analysis, step: CyclicStep, name: str) -> float:
    """Alternate between heat and contact until the temperature stands; return its scatter."""
    from seal_fem.fem.heating import Heating  # It imports SciPy, which a static case does without.

    case, stepper = analysis.case, analysis.stepper
    ambient = analysis.temperature if case.thermal.ambient is None else case.thermal.ambient
    if abs(ambient - analysis.metal_temperature) > AMBIENT_STEP:
        analysis.ramp_temperature(ambient)
        analysis.cycle = analysis.cycle.settled(stepper)
    peaks, scatter = [], 0.0
    for number in range(1, MAX_HEAT_ROUNDS):
        analysis.report(f"{name}: heat, round {number}")
        heat = Heating(case, analysis.cycle, step.frequency, ambient).solve(step.duration)
        held = stepper.state.loads.fields["temperature"]
        change = max(
            abs(heat.temperature.max() - held.max()), np.abs(heat.temperature - held).mean()
        )
        if change < max(HEAT_TOLERANCE * (heat.temperature.max() - ambient), LEAST_HEATING):
            break
        peaks.append(float(heat.temperature.max()))
        if analysis.cycle.erratic and has_turned(peaks):
            scatter = float(change)
            break
        analysis.cycle = analysis.cycle.settled(stepper, temperature=heat.temperature)
    else:
        raise SolveError("the temperature and the contact did not settle on each other")
    _keep(analysis, step, name, "-hot")
    ends = [f"{end}-hot" for end in step.state_names(name)]
    add_fields(analysis, ends, {"temperature_degC": heat.temperature})
    hottest = {"max_temperature_degC": float(heat.temperature.max())}
    for end in ends:
        state = analysis.states[end]
        analysis.states[end] = replace(state, figures=state.figures | hottest)
    if heat.history:
        analysis.curves[f"{name}-heating"] = heat.history
    analysis.summary["heating"] = analysis.summary.get("heating", {}) | {name: heat.figures}
    return scatter
