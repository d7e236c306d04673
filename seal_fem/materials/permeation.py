"""How fast a gas diffuses through the rubber."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from seal_fem.arrays import Array
from seal_fem.inputs import Input
from seal_fem.materials.arrhenius import GAS_CONSTANT, speed_up
from seal_fem.materials.block import Block
from seal_fem.units import DRAWING_TEMPERATURE, ZERO_CELSIUS_K, Temperature, Unit

ATMOSPHERE_PA = 101_325.0
STANDARD_MOL_M3 = ATMOSPHERE_PA / (1e3 * GAS_CONSTANT * ZERO_CELSIUS_K)

_MOLAR = Unit("mol/(m*s*Pa)", "10 barrer", 0, 1e-9, positive=True)
_BARRER = 1e-14 / (ATMOSPHERE_PA / 76)  # m²/(s·Pa)


def _in_moles(given: Any) -> Any:
    """Convert the units of data sheets, which count gas by its volume at 0 °C and 1 atm."""
    if "barrer" in (text := str(given).lower()):
        barrers = Unit("", "10 barrer", positive=True).parse(text.replace("barrer", ""))
        return _MOLAR.format(barrers * _BARRER * STANDARD_MOL_M3)
    with suppress(ValueError):
        return _MOLAR.format(Unit("m^2/(s*Pa)", "").parse(given) * STANDARD_MOL_M3)
    return given


class Permeant(Input):
    """One gas: its `permeability` at `temperature`, and how that follows Arrhenius's law."""

    permeability: Annotated[float, _MOLAR, BeforeValidator(_in_moles)]
    temperature: Temperature = DRAWING_TEMPERATURE
    activation_energy: Annotated[float, Unit("kJ/mol", "30 kJ/mol", -100, 200)] | None = None

    def at(self, temperature: Array) -> Array:
        """Return the permeability in mol/(m·s·Pa) at temperatures in °C."""
        return self.permeability * speed_up(
            self.activation_energy or 0.0, temperature, self.temperature
        )


class Permeation(Block):
    """A card's permeation block: `gases.helium = { permeability = "10 barrer" }`."""

    gases: dict[str, Permeant] = Field(min_length=1)
