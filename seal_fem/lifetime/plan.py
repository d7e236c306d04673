"""What a case asks of a life assessment, checked before anything is solved."""

from dataclasses import dataclass
from typing import Self

from seal_fem.case import Case
from seal_fem.errors import InputError
from seal_fem.steps import Age, Pressurize, Pulse
from seal_fem.steps.ageing import Life
from seal_fem.steps.base import no_thermal_block


@dataclass(frozen=True)
class Plan:
    """A case's criteria.

    Attributes:
        age_steps: The numbers of its age steps, from zero. The time of the last one is varied.
        criteria: Each one in words, by name.
        fluid_pressure: That the contact must exceed, in MPa; zero if there is none.
        pressurised: Whether fluid acts on the aged ring.
    """

    case: Case
    life: Life
    age_steps: tuple[int, ...]
    criteria: dict[str, str]
    fluid_pressure: float
    pressurised: bool

    @property
    def step(self) -> Age:
        """The step whose time is varied."""
        step = self.case.steps[self.age_steps[-1]]
        assert isinstance(step, Age)
        return step

    @classmethod
    def of(cls, case: Case) -> Self:
        """Read a case; raise `InputError` if it has no life to find."""
        ages = tuple(number for number, step in enumerate(case.steps) if isinstance(step, Age))
        if not ages:
            raise InputError(
                'steps: none ages the ring; add one with kind = "age", its temperature, and the '
                "time that the seal must last"
            )
        case.refuse_unsolvable()
        life = case.life or Life()
        held = [s.pressure for s in case.steps[: ages[-1]] if isinstance(s, Pressurize)][-1:]
        later = [s.pressure for s in case.steps[ages[-1] :] if isinstance(s, Pressurize | Pulse)]
        greatest = max(
            (s.pressure for s in case.steps if isinstance(s, Pressurize | Pulse)), default=0
        )
        pressure = float(life.fluid_pressure or greatest)
        plan = cls(case, life, ages, _criteria(case, life, pressure), pressure, any(held + later))
        plan._refuse_unanswerable()
        return plan

    def _refuse_unanswerable(self) -> None:
        case, criteria = self.case, self.criteria
        if not criteria:
            raise InputError(
                'life: names no criterion; add a [life] table with, say, compression_set = "50 %"'
            )
        if "unpressurised_contact" in criteria and not self.fluid_pressure:
            raise InputError(
                'life.unpressurised_contact: no step has a pressure; add fluid_pressure = "1 MPa"'
            )
        if "leak" in criteria and not (case.leak and case.leak.limit):
            raise InputError("life.leak: the case has no leak.limit; add a [leak] table with one")
        for name in ("pressurised_contact", "leak"):
            if name in criteria and not self.pressurised:
                raise InputError(
                    f"life.{name}: no fluid acts on the aged ring; add a step with "
                    'kind = "pressurize" before or after the age step'
                )
        if "cold_step" in criteria and not case.ring.material.thermal:
            raise InputError(f"life.cold_step: {no_thermal_block()}")


def _criteria(case: Case, life: Life, pressure: float) -> dict[str, str]:
    criteria = {}
    if life.compression_set:
        criteria["compression_set"] = f"the set reaches {100 * life.compression_set:.3g} %"
    if life.retained_force:
        criteria["retained_force"] = f"the sealing force falls to {100 * life.retained_force:.3g} %"
    if life.unpressurised_contact:
        criteria["unpressurised_contact"] = f"the peak without fluid falls to {pressure:.3g} MPa"
    if life.pressurised_contact:
        criteria["pressurised_contact"] = "the ring no longer holds the fluid"
    if life.gap_opening:
        criteria["gap_opening"] = f"contact is lost if the gap opens by {life.gap_opening:.3g} mm"
    if life.cold_step is not None:
        criteria["cold_step"] = f"contact is lost at {life.cold_step:.3g} °C"
    if life.leak or (life.leak is None and case.leak and case.leak.limit):
        criteria["leak"] = "the leak reaches its limit"
    return criteria
