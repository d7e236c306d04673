"""Carrying out a case's steps, and the two ways in which a ring ends them early."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from seal_fem.errors import SolveError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.procedures import age, cycles, extrusion, install, static
from seal_fem.fem.stepper import BlowByError, ExtrudedError
from seal_fem.steps import CyclicStep

FIRM_MARGIN = 0.5  # shear moduli; a contact that really gives way fades to nothing first
TEARING_STRETCH = 6.0  # beyond the elongation at break of seal compounds
PROCEDURES: dict[str, Callable[[Analysis, Any, str], None]] = {
    "install": install.install,
    "pressurize": static.pressurize,
    "temperature": static.set_temperature,
    "swell": static.swell,
    "lift": static.lift,
    "reciprocate": cycles.cycle_cold,
    "oscillate": cycles.cycle_cold,
    "pulse": cycles.cycle_cold,
    "age": age.age,
}


def move(analysis: Analysis, number: int) -> None:
    """Carry out a step, but for the heat that it makes."""
    step, name = analysis.case.steps[number], analysis.case.step_names[number]
    if not analysis.stopped:
        analysis.report(name)
        with _until_the_ring_fails(analysis, name):
            PROCEDURES[step.kind](analysis, step, name)


def heat(analysis: Analysis, number: int) -> None:
    """Finish a step that `move` has made."""
    step, name = analysis.case.steps[number], analysis.case.step_names[number]
    if isinstance(step, CyclicStep) and not analysis.stopped:
        with _until_the_ring_fails(analysis, f"{name}-hot"):
            cycles.cycle_hot(analysis, step, name, last=number + 1 == len(analysis.case.steps))


@contextmanager
def _until_the_ring_fails(analysis: Analysis, name: str) -> Iterator[None]:
    try:
        yield
    except SolveError as error:
        stepper = getattr(analysis, "stepper", None)
        stretch = stepper and 1 + extrusion.peak_strain(stepper.model, stepper.state)
        if stretch and stretch > TEARING_STRETCH:
            raise SolveError(
                f"{error}. By then the rubber was stretched {stretch:.0f}-fold, and would have "
                "torn; lower the friction, narrow the gap, or add a back-up ring"
            ) from None
        raise
    except BlowByError:
        analysis.stepper.polish()
        pressure = float(analysis.stepper.state.loads.pressure)
        analysis.keep(name, sealed=False, blow_by_MPa=pressure)
        margin = analysis.states[name].figures["sealing_margin_MPa"]
        if margin > FIRM_MARGIN * analysis.case.ring.material.hyperelastic.shear_modulus:
            del analysis.states[name]
            raise SolveError(
                f"at {pressure:.3g} MPa the solver lost a contact that was still firm, by "
                f"{margin:.2g} MPa; the ring may jump out of its seat there"
            ) from None
        analysis.warnings.append(
            f"The fluid gets past the ring during '{name}', at {pressure:.3g} MPa. That state is "
            "the last one before it did, and no later step was solved."
        )
        analysis.stopped = True
    except ExtrudedError:
        pressure = float(analysis.stepper.state.loads.pressure)
        analysis.keep(name, sealed=False)
        analysis.summary["extruded_at_MPa"] = pressure
        analysis.warnings.append(
            f"The ring extrudes by half its section during '{name}', at {pressure:.3g} MPa, and no "
            "later step was solved. Narrow the gap, or take a harder compound."
        )
        analysis.stopped = True
