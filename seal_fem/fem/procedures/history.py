"""One case at many ages: the steps before its last age step are solved only once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from seal_fem.case import Case
from seal_fem.errors import SolveError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.model import RingModel
from seal_fem.fem.procedures import running
from seal_fem.fem.procedures.age import Exposure
from seal_fem.fem.snapshot import snapshot
from seal_fem.fem.stepper import BlowByError
from seal_fem.fem.walls import RigidWalls
from seal_fem.state import State
from seal_fem.steps import Age


def _carry_out(analysis: Analysis, numbers: Iterable[int]) -> Analysis:
    for number in numbers:
        try:
            running.move(analysis, number)
            running.heat(analysis, number)
        except SolveError as error:
            raise SolveError(
                f"step '{analysis.case.step_names[number]}' stopped: {error}"
            ) from None
    return analysis


def _slippery(model: RingModel) -> RingModel:
    walls = RigidWalls([replace(wall, friction=0.0) for wall in model.setting.layout.walls])
    return model.changed(replace(model.setting, walls=walls), model.mesh)


def timed(case: Case, numbers: Iterable[int], seconds: float) -> Case:
    """Return a case in which some age steps last another time, which may be zero."""
    steps = list(case.steps)
    for number in numbers:
        steps[number] = steps[number].model_copy(update={"time": seconds})
    return case.model_copy(update={"steps": tuple(steps)})


class AgedRing:
    """The ring at one age. Each thing is solved when it is first asked for, as `solve` would."""

    def __init__(self, before: Analysis, number: int) -> None:
        self._before, self._number = before, number

    @cached_property
    def aged(self) -> Analysis:
        """As the age step leaves it."""
        return _carry_out(self._before.branch(), [self._number])

    @cached_property
    def finished(self) -> Analysis:
        """As the last step leaves it."""
        return _carry_out(self.aged.branch(), range(self._number + 1, len(self.aged.case.steps)))

    @cached_property
    def _vented(self) -> Analysis:
        vented = self.aged.branch()
        if (loads := vented.stepper.state.loads).pressure and not vented.stopped:
            try:
                vented.stepper.ramp_pressure(replace(loads, pressure=0.0))
            except BlowByError:  # Only the fluid held it against the metal.
                vented.stopped = True
        return vented

    @cached_property
    def unpressurised(self) -> State | None:
        """Straight after the age step, with any fluid let out; None if the ring has failed."""
        if self._vented.stopped:
            return None
        if not self.aged.stepper.state.loads.pressure:
            return self.aged.states[self.aged.case.step_names[self._number]]
        return snapshot(self._vented.stepper.model, self._vented.stepper.state)

    def grip(self, *, gap: float = 0.0, temperature: float | None = None) -> float:
        """Return how firmly the vented ring touches both parts after a gap opens or it cools.

        It is the lesser force in N or, once contact is lost, minus the play times the ring's
        stiffness, so that it passes smoothly through zero. Friction is left out: it vanishes with
        the contact, and on the way there it only makes a loose ring hard to solve.
        """
        probe = self._vented.branch()
        probe.stepper.model = _slippery(probe.stepper.model)
        if gap:
            probe.ramp_lift(probe.lift + gap)
        if temperature is not None:
            probe.ramp_temperature(temperature)
        state, setting = probe.stepper.state, probe.stepper.model.setting
        girth = state.node_areas.sum() / setting.layout.section.length
        play = state.proximity.gap.min(axis=1).sum()
        stiffness = setting.card.hyperelastic.shear_modulus * girth
        return float(state.pressing.sum(axis=1).min() - stiffness * play)


class History:
    """A case whose age step of a given `number`, counted from zero, can last any time."""

    def __init__(self, case: Case, number: int, report: Callable[[str], None]) -> None:
        self.case, self.number, self._report = case, number, report
        self.before = _carry_out(Analysis(case, report), range(number))
        self.before.report = lambda _: None
        step = case.steps[number]
        assert isinstance(step, Age)
        self.exposure = Exposure.of(self.before, step, case.step_names[number])

    def at(self, seconds: float) -> AgedRing:
        """Return the ring after that time in the step."""
        self._report(f"at {seconds / 3600:.4g} h")
        return AgedRing(self.before.branch(timed(self.case, [self.number], seconds)), self.number)
