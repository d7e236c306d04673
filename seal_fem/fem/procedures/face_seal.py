"""What a face seal asks of its bolts, and how far its flange may lift."""

from typing import Any

import numpy as np

from seal_fem.case import Case
from seal_fem.errors import SolveError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.stepper import BlowByError, ExtrudedError, Stepper
from seal_fem.fem.tractions import Tractions
from seal_fem.geometry.glands import FaceGland
from seal_fem.steps import Install, Lift, Pressurize, Pulse, SetTemperature, Swell

LIFT_INCREMENTS = (0.05, 0.01)  # of the section's thickness; the second closes in on an unseating
MAX_FACTORISATIONS = 120
SPENT_MARGIN = 0.5  # of the sealing margin before the lift
_BOUNDS = {
    "extrudes": "the ring extrudes by half its section before it leaks",
    "unseats": "the ring leaves the groove's bottom, and only the fluid holds it to the flange",
    "holds": "the ring still seals there",
    "unresolved": "the solver followed it no further",
}


class _SearchEndedError(Exception):
    """The argument is the outcome."""


class _Rationed(Stepper):
    """A stepper that gives up after a fixed amount of work, even in the middle of a snap."""

    def _attempt(self, *arguments: Any) -> Equilibrium | None:
        if self.record.factorisations > MAX_FACTORISATIONS:
            raise SolveError("the search has had its share of the time")
        return super()._attempt(*arguments)


def _assessed_step(case: Case) -> str:
    """Return the name of the last step that leaves fluid on the ring, or else of the last one."""
    pressure, chosen = 0.0, {}
    for step, name in zip(case.steps, case.step_names, strict=True):
        pressure = step.pressure if isinstance(step, Pressurize) else pressure
        if isinstance(step, Install | Pressurize | SetTemperature | Swell | Lift | Pulse):
            chosen[bool(pressure or (isinstance(step, Pulse) and step.pressure))] = name
    return chosen[max(chosen)]


def assess(analysis: Analysis, step_name: str, state_name: str | None = None) -> None:
    """Add to the `face_seal` block after a step, whose state has been kept."""
    case, state_name = analysis.case, state_name or step_name
    if not isinstance(case.gland, FaceGland):
        return
    force = analysis.states[state_name].figures["walls"]["counterface"]["normal_force_N"]
    beside = float(sum(own.pressing[0].sum() for own in analysis.stepper.state.backups))
    block = analysis.summary.get("face_seal", {"closing_force_N": force + beside})
    if step_name == _assessed_step(case):
        block = block | {"state": state_name} | _bolt_loads(analysis, force, beside)
        install = case.steps[0]
        if isinstance(install, Install) and install.find_leak_lift:
            lifting = _Lifting(analysis)
            outcome, lift = lifting.outcome(), lifting.reached
            key = "leak_lift_mm" if outcome == "leaks" else "leak_lift_at_least_mm"
            block |= {"lift_outcome": outcome, key: lift}
            if outcome != "leaks":
                analysis.warnings.append(
                    f"The flange lift of {lift:.3g} mm is a lower bound on the lift that leaks: "
                    f"{_BOUNDS[outcome]}."
                )
    analysis.summary["face_seal"] = block


def _bolt_loads(analysis: Analysis, seal_force: float, backup_force: float) -> dict[str, Any]:
    """Return the forces that push the cover off; fluid outside the ring presses it on."""
    state = analysis.stepper.state
    pressure, pressing = float(state.loads.pressure), state.pressing[0]
    block = {"fluid_pressure_MPa": pressure, "seal_force_N": seal_force, "pressure_end_load_N": 0.0}
    if pressure:
        outward = 1 if state.loads.side == "inside" else -1
        dry = np.flatnonzero((pressing > 0) & ~state.wet)
        front = dry[(outward * state.positions[dry, 0]).argmin()]
        wetted = outward * np.pi * state.positions[front, 0] ** 2 - state.node_areas[front] / 2
        # The wet zone reaches under the contact, where the ring's force already counts the fluid's.
        end_load = float(pressure * wetted - (seal_force - pressing.sum()))
        block["pressure_end_load_N"] = end_load
        block["sealing_diameter_mm"] = 2 * float(np.sqrt(abs(end_load) / pressure / np.pi))
    if state.backups:
        block["backup_force_N"] = backup_force
    return block | {"separating_force_N": seal_force + backup_force + block["pressure_end_load_N"]}


class _Lifting:
    """Lifts the flange at constant pressure, and leaves the analysis as it is.

    Attributes:
        reached: The greatest lift at which the ring was seen at rest and sealing.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._stepper = _Rationed(analysis.stepper.model, analysis.stepper.state)
        self._seated = analysis.stepper.model, analysis.stepper.state
        self._layout, self.reached = analysis.layout, analysis.lift
        self._closed = self._stepper.state.loads.offsets[0] - analysis.lift * self._layout.frame.up

    def outcome(self) -> str:
        """Go on until the ring leaks, or the search ends in one of the ways in `_BOUNDS`."""
        margin = self._margin()
        for increment in LIFT_INCREMENTS:
            if (outcome := self._ramp(increment)) != "unseats":
                break
        if outcome == "blows by":
            # A contact that was still firm has been lost by the solver, and not by the ring.
            return "leaks" if self._margin() < SPENT_MARGIN * margin else "unresolved"
        return outcome

    def _ramp(self, increment: float) -> str:
        stepper, layout, loads = self._stepper, self._layout, self._stepper.state.loads
        # The higher the pressure, the smaller the gap that the ring begins to flow into.
        first = increment / (1 + loads.pressure / (10 * stepper.model.pressure_scale)) ** 2
        try:
            if not stepper.state.sealed:
                self.reached = 0.0
                self._watch(stepper.state, stepper.state)
            target = loads.moved(0, layout.thickness * layout.frame.up)
            stepper.ramp(target, first=first, largest=increment, watch=self._watch)
        except BlowByError:
            return "blows by"
        except ExtrudedError:
            return "extrudes"
        except SolveError:
            return "unresolved"
        except _SearchEndedError as ended:
            return str(ended)
        return "holds"

    def _margin(self) -> float:
        """Return by how much the weaker of the two contacts exceeds the fluid's pressure."""
        state = self._stepper.state
        peaks = Tractions(self._stepper.model, state).pressure.max(axis=1)
        return float(peaks.min() - state.loads.pressure)

    def _watch(self, before: Equilibrium, state: Equilibrium) -> None:
        up, offsets = self._layout.frame.up, state.loads.offsets
        lift = float((offsets[0] - self._closed) @ up)
        if not state.sealed:
            # With no fluid, the ring came loose when the gland was as high as it now is itself.
            slack = (
                self._layout.height + (offsets[0] - offsets[1]) @ up - np.ptp(state.positions @ up)
            )
            self.reached = max(lift - max(float(slack), 0.0), self.reached)
            raise _SearchEndedError("leaks")
        if state.loads.pressure and not state.pressing[1, state.proximity.wall[1] == 1].any():
            self._stepper.model, self._stepper.state = self._seated
            raise _SearchEndedError("unseats")
        self.reached, self._seated = lift, (self._stepper.model, state)
