"""A case's `[leak]` table: the finish of the metal, the fluid, and how the leak is judged."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator
from pydantic_core import core_schema

from seal_fem.errors import suggest
from seal_fem.inputs import DATA_FOLDER, Input, folder_of, named_file, read_toml
from seal_fem.materials.permeation import ATMOSPHERE_PA
from seal_fem.units import ZERO_CELSIUS_K, Unit

STYLUS_CUTOFF = 2.5e-3  # mm: the short-wave filter with which Ra is usually measured
SCCM_PA_M3_S = ATMOSPHERE_PA * 1e-6 / 60  # at 0 °C

Height = Annotated[float, Unit("mm", "0.8 um", 1e-7, 0.1)]
Wavelength = Annotated[float, Unit("mm", "50 um", 1e-6, 10)]


def _beside_the_case(name: str, info: ValidationInfo) -> str:
    return str(named_file(name, folder_of(info)).absolute())


FileName = Annotated[str, BeforeValidator(str), AfterValidator(_beside_the_case)]


class GeneratedFinish(Input):
    """A surface drawn at random, with the mean deviation `ra` or the root mean square `rq`."""

    ra: Height | None = None
    rq: Height | None = None

    @model_validator(mode="after")
    def _one_height(self) -> Self:
        if (self.ra is None) == (self.rq is None):
            raise ValueError('give either ra or rq, such as ra = "0.8 um"')
        return self


class ExponentialFinish(GeneratedFinish):
    """Heights whose autocorrelation is exp(-2.3 distance / length).

    `correlation_length` holds across the seal, and round it too unless `circumferential_length`
    is given. No wave is shorter than `shortest_wavelength` across the seal.
    """

    kind: Literal["exponential"] = "exponential"
    correlation_length: Wavelength
    circumferential_length: Wavelength | None = None
    shortest_wavelength: Wavelength = STYLUS_CUTOFF

    @model_validator(mode="after")
    def _some_waves(self) -> Self:
        if self.shortest_wavelength > self.correlation_length:
            raise ValueError("shortest_wavelength is over correlation_length; shorten it")
        return self


class SelfAffineFinish(GeneratedFinish):
    """A spectrum that is flat down to `rolloff_wavelength`, then falls as q^(-2 - 2 hurst)."""

    kind: Literal["self-affine"] = "self-affine"
    hurst: Annotated[float, Unit("", "0.8", 0, 1)] = 0.8
    rolloff_wavelength: Wavelength
    shortest_wavelength: Wavelength = STYLUS_CUTOFF

    @model_validator(mode="after")
    def _some_waves(self) -> Self:
        if self.shortest_wavelength > self.rolloff_wavelength:
            raise ValueError("shortest_wavelength is over rolloff_wavelength; shorten it")
        return self


class TurnedFinish(GeneratedFinish):
    """The scallops that a round tool nose leaves, one for each `feed`.

    Attributes:
        lay: Whether the marks spiral round with the seal, as a lathe leaves them, or cross it.
        irregularity: The share of Rq that is random.
    """

    kind: Literal["turned"] = "turned"
    feed: Wavelength
    lay: Literal["circular", "crossing"] = "circular"
    irregularity: Annotated[float, Unit("", "20 %", 0, 0.9)] = 0.2


class MeasuredFinish(Input):
    """A scan of the part.

    Attributes:
        file: A table or an instrument's file.
        columns: Other headers, as in `height=Z:nm`.
        spacing: Between the points of a bare matrix of heights.
        height_unit: Of a bare matrix.
        leak_along: The axis of a map that runs from the fluid to the vent.
        lay: For a profile: the same in all directions, or a cut through marks that cross the seal.
    """

    kind: Literal["measured"] = "measured"
    file: FileName
    columns: tuple[str, ...] = ()
    spacing: Wavelength | None = None
    height_unit: str | None = None
    leak_along: Literal["x", "y"] = "x"
    lay: Literal["none", "crossing"] = "none"


@cache
def named_finishes() -> dict[str, dict[str, Any]]:
    """Return the finishes that come with the package, as tables by name."""
    tables = read_toml(DATA_FOLDER / "geometries" / "surface_finishes.toml")
    return {name: table for name, table in tables.items() if name != "schema"}


def _named_finish(given: Any) -> Any:
    """Expand a name, or a table that changes a `base` finish."""
    table = {"base": given} if isinstance(given, str) else given
    if not isinstance(table, Mapping) or "base" not in table:
        return (
            {"kind": "measured", **table}
            if isinstance(table, Mapping) and "file" in table
            else table
        )
    name = str(table["base"])
    if name.lower() not in named_finishes():
        raise ValueError(
            f"'{name}' is not a named finish; {suggest(name, named_finishes())} "
            '(a scan is given as { file = "scan.x3p" })'
        )
    base = {
        k: v for k, v in named_finishes()[name.lower()].items() if k != "ra" or "rq" not in table
    }
    return base | {key: value for key, value in table.items() if key != "base"}


type AnyFinish = ExponentialFinish | SelfAffineFinish | TurnedFinish | MeasuredFinish
Finish = Annotated[
    Annotated[
        ExponentialFinish | SelfAffineFinish | TurnedFinish | MeasuredFinish,
        Field(discriminator="kind"),
    ],
    BeforeValidator(_named_finish),
]


class Fluid(Input):
    """A fluid of CoolProp's by `name`, or one typed in: a gas if it has a `molar_mass`."""

    name: str = Field(default="fluid", max_length=100)
    viscosity: Annotated[float, Unit("Pa*s", "40 mPa*s", 1e-7, 1e6)] | None = None
    molar_mass: Annotated[float, Unit("kg/mol", "4.0026 g/mol", 1e-3, 1)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.viscosity is None and (self.molar_mass or "name" not in self.model_fields_set):
            raise ValueError('viscosity is missing; add it, or name a fluid, as in "helium"')
        return self


NamedFluid = Annotated[
    Fluid, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)
]


@dataclass(frozen=True)
class LeakRate:
    """A leak as a test states it: of a liquid in m³/s, or of a gas in Pa·m³/s or sccm."""

    value: float
    unit: str

    @property
    def of_gas(self) -> bool:
        """Whether the unit counts an amount of gas rather than a volume of liquid."""
        return self.unit != "m^3/s"

    def in_si(self, temperature: float) -> float:
        """Return m³/s, or Pa·m³/s of gas at a temperature in °C."""
        return self.value * (sccm(temperature) if self.unit == "sccm" else 1.0)

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Read text or a pint quantity; raise ValueError if it is no leak rate."""
        if isinstance(given, cls):
            return given
        text, standard = (
            re.subn("sccm", "sccm", given, flags=re.I) if isinstance(given, str) else (given, 0)
        )
        for unit in ("sccm",) if standard else ("Pa*m^3/s", "m^3/s"):
            with suppress(ValueError):
                return cls(Unit(unit, "", 0, math.inf, positive=True).parse(text), unit)
        raise ValueError(
            f'{str(given)[:60]!r} is not a leak rate above zero; write it like "1e-6 mbar*L/s", '
            '"1e-7 Pa*m^3/s" or "0.1 sccm" for a gas, or "0.5 mL/h" for a liquid'
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        written = core_schema.plain_serializer_function_ser_schema(
            lambda rate: f"{float(rate.value)!r} {rate.unit}"
        )
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=written)


def sccm(temperature: float) -> float:
    """Return the throughput in Pa·m³/s of one standard cm³ a minute, at a temperature in °C."""
    return SCCM_PA_M3_S * (1 + temperature / ZERO_CELSIUS_K)


class Calibration(Input):
    """One `measured` leak of this very case, or the `roughness_factor` that such a run found."""

    measured: LeakRate | None = None
    roughness_factor: Annotated[float, Unit("", "1.3", 0.01, 100)] | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.measured is None) == (self.roughness_factor is None):
            raise ValueError('give either measured or roughness_factor, as in measured = "1 sccm"')
        return self


class Leak(Input):
    """What a leak rate needs beyond the solved ring.

    Attributes:
        finish: Of the counterface, and of the housing unless `housing_finish` is given.
        fluid: What is sealed, or the tracer of a leak test.
        service_gas: A second gas, for which the leak is also given.
        limit: The greatest leak of `fluid` that passes.
        outlet_pressure: Absolute, on the vented side; zero for a vacuum.
        method: Reynolds flow through the rough gap, or parallel channels in tool marks.
        channel_table: Pressure, area and perimeter of one channel, in place of the computed law.
        gas_flow: Both of a gas's flows, added, or one alone.
        resolution: Points along a side of the rough patch; by default, what its waves need.
        patch: The side of a generated patch, in correlation lengths, roll-off wavelengths or
            half feeds.
        realisations: How many surfaces are drawn, from `seed` on.
    """

    finish: Finish
    housing_finish: Finish | None = None
    fluid: NamedFluid
    service_gas: NamedFluid | None = None
    limit: LeakRate | None = None
    calibration: Calibration | None = None
    outlet_pressure: Annotated[float, Unit("MPa", "1 bar", 0, 1000)] = ATMOSPHERE_PA * 1e-6
    method: Literal["reynolds", "channels"] = "reynolds"
    channel_table: FileName | None = None
    gas_flow: Literal["both", "molecular", "viscous"] = "both"
    resolution: int | None = Field(default=None, ge=64, le=1024, multiple_of=16)
    patch: int = Field(default=4, ge=2, le=128, multiple_of=2)
    realisations: int = Field(default=4, ge=2, le=100)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _channels_need_marks(self) -> Self:
        finishes = (self.finish, self.housing_finish or self.finish)
        if self.method == "channels" and not all(isinstance(f, TurnedFinish) for f in finishes):
            raise ValueError('method "channels" needs tool marks; write finish = "milled"')
        if self.channel_table and self.method != "channels":
            raise ValueError('channel_table needs method = "channels"; add that, or remove it')
        return self
