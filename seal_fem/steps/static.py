"""Steps that take the ring to one new state."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from seal_fem.geometry.glands import GlandBase, Plates, RadialGland
from seal_fem.geometry.layout import Side
from seal_fem.geometry.rings import Body, Cylinder
from seal_fem.materials.card import Card
from seal_fem.steps.base import NO_FLUID, StepBase, no_thermal_block
from seal_fem.units import Length, LengthOrZero, Pressure, Temperature, Unit


class Install(StepBase):
    """Seat the ring in its groove, then close the counterface on it, at 23 °C.

    Attributes:
        chamfer_length: Along the axis. With it, a rod or a bore slides in over its lead-in chamfer.
        chamfer_angle: To the axis.
        chamfer_radius: Between the chamfer and the counterface; by default half the section.
        enters_from: The side from which the chamfer comes; by default the outside.
        find_leak_lift: Whether to lift a face seal's flange, on the side, until it leaks.
    """

    kind: Literal["install"] = "install"
    chamfer_length: Length | None = None
    chamfer_angle: Annotated[float, Unit("degree", "20 degree", 5, 45)] | None = None
    chamfer_radius: Length | None = None
    enters_from: Side | None = None
    find_leak_lift: bool = True

    @model_validator(mode="after")
    def _whole_chamfer(self) -> Self:
        needed = self.chamfer_length, self.chamfer_angle
        if any((*needed, self.chamfer_radius, self.enters_from)) and not all(needed):
            raise ValueError(
                'a chamfer needs both chamfer_length and chamfer_angle, such as "3 mm" and '
                '"20 degree"'
            )
        return self

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """A flange or a plate closes squarely."""
        if self.chamfer_length and not isinstance(gland, RadialGland):
            return "only a rod or a bore has a lead-in chamfer; remove it"
        return None


class Pressurize(StepBase):
    """Bring the fluid on one side to a gauge pressure; the other side is vented.

    The result gives the pressure at which the ring passes the groove by `extrusion_limit`, and the
    one at which its greatest principal stretch exceeds one by `strain_limit`.
    """

    kind: Literal["pressurize"] = "pressurize"
    pressure: Pressure
    side: Side = "inside"
    extrusion_limit: Length | None = None
    strain_limit: Annotated[float, Unit("", "100 %", 0, 10, positive=True)] | None = None

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """Only a ring parts two fluids, and only a groove has a gap."""
        if self.extrusion_limit and isinstance(gland, Plates):
            return "plates have no gap to extrude into; remove extrusion_limit"
        return NO_FLUID if isinstance(ring, Cylinder) else None


class SetTemperature(StepBase):
    """Bring the ring and the metal to one temperature."""

    kind: Literal["temperature"] = "temperature"
    temperature: Temperature

    def lack(self, card: Card) -> str | None:
        """The rubber's expansion is in the thermal block."""
        return None if card.thermal else no_thermal_block()


class Swell(StepBase):
    """Let the ring take up fluid: `volume` is its free change of volume, negative for shrinkage."""

    kind: Literal["swell"] = "swell"
    volume: Annotated[float, Unit("", "10 %", -0.3, 1)]


class Lift(StepBase):
    """Hold the counterface `gap` further from the groove than drawn."""

    kind: Literal["lift"] = "lift"
    gap: LengthOrZero
