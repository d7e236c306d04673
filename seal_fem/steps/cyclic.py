"""Steps that repeat, and so heat and tire the rubber."""

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import model_validator

from seal_fem.geometry.glands import GlandBase, Plates, RadialGland
from seal_fem.geometry.rings import Body, Cylinder
from seal_fem.materials.card import Card
from seal_fem.steps.base import NO_FLUID, StepBase, no_thermal_block
from seal_fem.units import Duration, Frequency, Length, Pressure, Unit

Force = Annotated[float, Unit("N", "36 kN", -1e9, 1e9)]


class CyclicStep(StepBase):
    """A motion that repeats and heats the ring: to the steady state, or for `duration`.

    The energy that drives fatigue is averaged over `material_length`, where the card has none.
    """

    ENDS: ClassVar[tuple[str, str]]
    frequency: Frequency
    duration: Duration | None = None
    material_length: Length | None = None

    def state_names(self, name: str) -> tuple[str, ...]:
        """Return the names of the cycle's two ends, as `outstroke-2` or `own-name-outstroke`."""
        if self.name:
            return tuple(f"{name}-{end}" for end in self.ENDS)
        return tuple(end + name.removeprefix(self.kind) for end in self.ENDS)

    def stated_length(self, card: Card) -> float | None:
        """Return the material length that the step or the card gives."""
        return self.material_length or (card.fatigue.material_length if card.fatigue else None)

    def lack(self, card: Card) -> str | None:
        """Hysteresis heat has to be conducted, and a damage law holds for one material length."""
        fitted = card.fatigue.material_length if card.fatigue else None
        if fitted and not math.isclose(fitted, self.material_length or fitted):
            return f"the card's fatigue block holds for {fitted:g} mm; remove material_length"
        return no_thermal_block() if card.loss and not card.thermal else None


class Reciprocate(CyclicStep):
    """Stroke the counterface until the cycle repeats; `stroke` is peak to peak."""

    ENDS = ("outstroke", "instroke")
    kind: Literal["reciprocate"] = "reciprocate"
    stroke: Length

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """A flange that slid would not be axisymmetric."""
        if isinstance(gland, RadialGland):
            return None
        return 'only a rod or a piston reciprocates; use kind = "oscillate" for a plate or a flange'


class Oscillate(CyclicStep):
    """Move the counterface toward and away from the ring.

    It goes by `amplitude` each way, or between `min_force` and `max_force`. These act on the whole
    part, and are positive in compression.
    """

    ENDS = ("compressed", "released")
    kind: Literal["oscillate"] = "oscillate"
    amplitude: Length | None = None
    min_force: Force | None = None
    max_force: Force | None = None

    @property
    def forces(self) -> tuple[float, float] | None:
        """The force at the compressed end and at the released one, if the cycle is one of force."""
        if self.max_force is None or self.min_force is None:
            return None
        return self.max_force, self.min_force

    @model_validator(mode="after")
    def _one_control(self) -> Self:
        given = [value is not None for value in (self.amplitude, self.min_force, self.max_force)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError(
                'give either amplitude, or min_force and max_force, such as max_force = "36 kN"'
            )
        if self.forces and self.forces[0] <= self.forces[1]:
            raise ValueError("max_force must be above min_force; compression is positive")
        return self

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """A force acts along the axis, and only a bond can pull."""
        if self.forces and isinstance(gland, RadialGland):
            return "a force cycle needs plates or a flange; give an amplitude"
        if self.forces and self.forces[1] <= 0 and not (isinstance(gland, Plates) and gland.bonded):
            return "min_force must be above zero, unless the plates have bonded = true"
        return None


class Pulse(CyclicStep):
    """Cycle the fluid between the pressure that it has and `pressure`, on the same side."""

    ENDS = ("peak", "trough")
    kind: Literal["pulse"] = "pulse"
    pressure: Pressure

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """Only a ring parts two fluids."""
        return NO_FLUID if isinstance(ring, Cylinder) else None
