"""Quantities with units, converted once where they enter.

Inside the package lengths are in mm, forces in N, stresses in MPa, times in s and temperatures in
°C. Every other field holds a float in the unit that its annotation names.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Self

from pydantic_core import core_schema

from seal_fem.errors import InputError

ZERO_CELSIUS_K = 273.15
HOUR, DAY = 3600.0, 86_400.0  # s
YEAR_HOURS = 8766.0
DRAWING_TEMPERATURE = 23.0  # °C: dimensions hold, and the ring is installed, at this temperature

_NUMBER_AND_UNIT = re.compile(r"\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Pint evaluates powers, so a tower of them would never return.
_POWER_TOWER = re.compile(r"(\^|\*\*)[-+\d.()\s]*(\^|\*\*)")

_PSI = 0.45359237 * 9.80665 / 25.4**2
# The units of an ordinary drawing, as (scale, offset) by target, so that most runs never load pint.
EVERYDAY_UNITS: dict[str, dict[str, tuple[float, float]]] = {
    "": {"%": (0.01, 0), "percent": (0.01, 0)},
    "mm": {"m": (1e3, 0), "cm": (10, 0), "um": (1e-3, 0), "µm": (1e-3, 0)}
    | {"in": (25.4, 0), "inch": (25.4, 0), "thou": (0.0254, 0)},
    "MPa": {"Pa": (1e-6, 0), "kPa": (1e-3, 0), "GPa": (1e3, 0), "bar": (0.1, 0)}
    | {"psi": (_PSI, 0), "ksi": (1e3 * _PSI, 0)},
    "degC": {"°C": (1, 0), "K": (1, -ZERO_CELSIUS_K)}
    | {"degF": (5 / 9, -160 / 9), "°F": (5 / 9, -160 / 9)},
    "degree": {"deg": (1, 0), "°": (1, 0)},
    "s": {"min": (60, 0), "h": (HOUR, 0), "d": (DAY, 0), "day": (DAY, 0)},
}
# What drawings mean by these; to pint, a mil is an angle and C a coulomb.
_SHOP_NAMES = {
    "mm": {'"': "in", "mil": "thou", "mils": "thou", "MM": "mm", "IN": "in"},
    "MPa": {"Mpa": "MPa", "MPA": "MPa", "mpa": "MPa", "Bar": "bar", "BAR": "bar"},
    "degC": {"C": "degC", "ºC": "degC", "℃": "degC", "F": "degF", "ºF": "degF"},
}


@cache
def registry() -> Any:
    """Return the pint registry, built on first use because that takes 0.3 s."""
    import pint

    units: Any = pint.UnitRegistry()
    units.define("@alias psi = psig = PSI")
    units.define("@alias bar = barg")
    return units


@cache
def _scale_and_offset(unit: str, target: str) -> tuple[float, float]:
    unit = _SHOP_NAMES.get(target, {}).get(unit, unit)
    if unit == target:
        return 1.0, 0.0
    if known := EVERYDAY_UNITS.get(target, {}).get(unit):
        return float(known[0]), float(known[1])
    if _POWER_TOWER.search(unit):
        raise ValueError(f"'{unit}' is not a known unit")
    try:
        zero, one = (registry().Quantity(number, unit) for number in (0.0, 1.0))
    except Exception as error:  # pint's parser raises many unrelated types
        raise ValueError(f"'{unit}' is not a known unit") from error
    # Pint takes an angle for a plain number, so "20 mil" would pass for a squeeze.
    angular, wanted = (
        "radian" in str(registry().get_root_units(name)[1]) for name in (one.units, target)
    )
    if not one.is_compatible_with(target) or (angular != wanted and target in ("", "degree")):
        raise ValueError(f"'{unit}' does not convert to {target or 'a fraction'}")
    offset = float(zero.m_as(target))
    scale = float(one.m_as(target)) - offset
    # Pint takes 1 rad/s for 1 Hz, which would make rpm and rad/s 2π too fast.
    if target == "Hz" and angular:
        scale /= 2 * math.pi
    return scale, offset


def convert(values: Any, unit: str, target: str) -> Any:
    """Convert a number or an array between units; raise ValueError where they do not fit."""
    scale, offset = _scale_and_offset(unit, target)
    return values * scale + offset


class Range(float):
    """A toleranced value, which counts as its middle in arithmetic."""

    min: float
    max: float

    def __new__(cls, low: float, high: float) -> Self:
        """Build the range from its two limits."""
        middle = super().__new__(cls, (low + high) / 2)
        middle.min, middle.max = low, high
        return middle

    def __reduce__(self) -> tuple[Any, ...]:
        return Range, (self.min, self.max)


def limits(value: float) -> tuple[float, float]:
    """Return the least and greatest value of a field, whether or not it has a tolerance."""
    return (value.min, value.max) if isinstance(value, Range) else (value, value)


@dataclass(frozen=True)
class Unit:
    """Annotates a float field that is given with a unit and held in `name`.

    Attributes:
        name: The unit in which the value is held; empty for a fraction.
        example: A well-formed value, shown when one is refused.
        low: The least value allowed.
        high: The greatest value allowed.
        positive: Whether zero is refused.
    """

    name: str
    example: str
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False

    def parse(self, given: Any) -> float:
        """Read text, a pint quantity or a table of `min` and `max`; raise ValueError if wrong."""
        if not isinstance(given, Mapping):
            return self._parse_one(given)
        if set(given) != {"min", "max"}:
            raise ValueError(f'write a range as {{ min = "{self.example}", max = ... }}')
        low, high = self._parse_one(given["min"]), self._parse_one(given["max"])
        if low > high:
            raise ValueError(f"min {given['min']} is above max {given['max']}; swap them")
        return Range(low, high)

    def read(self, name: str, given: Any) -> float:
        """As `parse`, for an option or an argument; raise an `InputError` that names it."""
        try:
            return self.parse(given)
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None

    def format(self, value: float) -> Any:
        """Write a value in the form that `parse` reads back exactly."""
        if isinstance(value, Range):
            return {"min": self.format(value.min), "max": self.format(value.max)}
        return f"{float(value)!r} {self.name}" if self.name else float(value)

    def _parse_one(self, given: Any) -> float:
        remedy = f'write it like "{self.example}"'
        text = f"{given.magnitude} {given.units:D}" if hasattr(given, "magnitude") else str(given)
        text = text.replace("−", "-")  # the minus sign of a data sheet
        match = _NUMBER_AND_UNIT.fullmatch(text) if len(text) < 200 else None
        if match is None:
            raise ValueError(f"{text[:60]!r} is not a number with a unit; {remedy}")
        number, unit = match.groups()
        if _THOUSANDS_OR_DECIMAL.fullmatch(number):
            raise ValueError(f"the comma in '{text}' may mark thousands or decimals; {remedy}")
        if self.name and not unit:
            raise ValueError(f"{text} has no unit; {remedy}")
        try:
            value = convert(float(number.replace(",", ".")), unit, self.name)
        except ValueError as error:
            raise ValueError(f"{error}; {remedy}") from None
        if self.positive and value <= 0:
            raise ValueError(f"{text} must be above zero; {remedy}")
        if not (math.isfinite(value) and self.low <= value <= self.high):
            span = f"{self.low:g} to {self.high:g} {self.name}".strip()
            raise ValueError(f"{text} is outside the range {span}; {remedy}")
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self.parse, serialization=core_schema.plain_serializer_function_ser_schema(self.format)
        )


LENGTH = Unit("mm", "5.33 mm", 0, 20_000, positive=True)
PRESSURE = Unit("MPa", "5 MPa", 0, 1000)
TEMPERATURE = Unit("degC", "80 degC", -200, 500)
DURATION = Unit("s", "30 min", 0, 1e11, positive=True)

Length = Annotated[float, LENGTH]
LengthOrZero = Annotated[float, Unit("mm", "0.2 mm", 0, 20_000)]
Pressure = Annotated[float, PRESSURE]
Modulus = Annotated[float, Unit("MPa", "0.7 MPa", -1e9, 1e9)]
Temperature = Annotated[float, TEMPERATURE]
Duration = Annotated[float, DURATION]
Frequency = Annotated[float, Unit("Hz", "50 Hz", 0, 1e6, positive=True)]
Fraction = Annotated[float, Unit("", "15 %")]
Number = Annotated[float, Unit("", "0.5")]
Conductivity = Annotated[float, Unit("W/(m*K)", "0.25 W/(m*K)", 0, 5000, positive=True)]
HeatTransfer = Annotated[float, Unit("W/(m^2*K)", "15 W/(m^2*K)", 0, 1e12)]
Density = Annotated[float, Unit("kg/m^3", "1200 kg/m^3", 10, 25_000)]
SpecificHeat = Annotated[float, Unit("J/(kg*K)", "1900 J/(kg*K)", 10, 20_000)]
Expansion = Annotated[float, Unit("1/K", "1.6e-4 1/K", 0, 1e-3)]
