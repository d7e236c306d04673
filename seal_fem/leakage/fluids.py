"""What a fluid's flow through a narrow gap depends on, in SI units."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from seal_fem.arrays import Array
from seal_fem.errors import InputError, suggest
from seal_fem.leak_input import Fluid
from seal_fem.materials.arrhenius import GAS_CONSTANT
from seal_fem.units import ZERO_CELSIUS_K

_TYPE_IT_IN = 'type it in, as in fluid = { name = "oil", viscosity = "40 mPa*s" }'


@dataclass(frozen=True)
class Medium:
    """A fluid at the temperature of the seal.

    Attributes:
        name: CoolProp's, or the user's.
        viscosity: In Pa·s.
        molar_mass: Of a gas, in kg/mol; None for a liquid.
        temperature: In °C.
        gas_flow: `viscous`, `molecular` or `both`.
        warnings: Where the fluid departs from an ideal gas or from one phase.
    """

    name: str
    viscosity: float
    molar_mass: float | None = None
    temperature: float = 20.0
    gas_flow: str = "both"
    warnings: tuple[str, ...] = ()

    @property
    def is_gas(self) -> bool:
        """Whether a leak is counted in Pa·m³/s rather than m³/s."""
        return self.molar_mass is not None

    @property
    def molar_energy(self) -> float:
        """R T, in J/mol: the Pa·m³ of one mole."""
        return 1e3 * GAS_CONSTANT * (self.temperature + ZERO_CELSIUS_K)

    @property
    def mean_speed(self) -> float:
        """Of a gas's molecules, in m/s."""
        assert self.molar_mass is not None
        return math.sqrt(8 * self.molar_energy / (math.pi * self.molar_mass))

    def mean_free_path(self, pressure: float) -> float:
        """Return a gas's mean free path in m, at an absolute pressure in Pa."""
        return math.pi / 4 * self.viscosity * self.mean_speed / pressure

    def mobility(self, pressure: Array, viscous: Array, molecular: Array) -> Array:
        """Return the leak per width and per pressure gradient, for gaps' cubes and squares.

        Poiseuille flow gives g³/12η, times the absolute pressure for a gas. Knudsen diffusion in
        a passage of hydraulic diameter 2g adds 2 v g²/3.
        """
        if not self.is_gas:
            return viscous / (12 * self.viscosity)
        poiseuille = (self.gas_flow != "molecular") * pressure * viscous / (12 * self.viscosity)
        return poiseuille + (self.gas_flow != "viscous") * 2 / 3 * self.mean_speed * molecular


def molecular_conversion(tracer: Medium, service: Medium) -> float:
    """Return the service gas's leak over the tracer's in molecular flow: √(M_tracer/M_service)."""
    return service.mean_speed / tracer.mean_speed


def medium(fluid: Fluid, temperature: float, pressures: tuple[float, float], flow: str) -> Medium:
    """Return a fluid's properties at °C, between absolute inlet and outlet pressures in Pa."""
    if fluid.viscosity is not None:
        return Medium(fluid.name, fluid.viscosity, fluid.molar_mass, temperature, flow)
    name = coolprop_name(fluid.name)
    inlet, outlet = pressures
    library, kelvin = _coolprop(), temperature + ZERO_CELSIUS_K

    def look_up(quantity: str, pressure: float) -> float:
        return float(library.PropsSI(quantity, "T", kelvin, "P", pressure, name))

    warnings = []
    try:
        can_condense = kelvin < library.PropsSI("Tcrit", name)
        boiling = library.PropsSI("P", "T", kelvin, "Q", 0, name) if can_condense else math.inf
        is_liquid = inlet > boiling
        flashes = is_liquid and outlet < boiling
        viscosity = look_up("V", inlet if flashes else (inlet + outlet) / 2)
        if flashes:
            warnings.append(f"{name} boils on its way out; its leak is found as a liquid's.")
        if not is_liquid and abs((compressibility := look_up("Z", inlet)) - 1) > 0.1:
            warnings.append(
                f"{name} is taken as an ideal gas, but its compressibility factor at the inlet is "
                f"{compressibility:.2f}."
            )
    except ValueError as error:
        raise InputError(
            f"leak: fluid: CoolProp has no viscosity of {name} at {temperature:.4g} °C and "
            f"{inlet / 1e6:.4g} MPa ({str(error).split(' : ')[0][:80]}); {_TYPE_IT_IN}"
        ) from None
    molar_mass = None if is_liquid else float(library.PropsSI("M", name))
    return Medium(name, viscosity, molar_mass, temperature, flow, tuple(warnings))


def coolprop_name(name: str) -> str:
    """Return CoolProp's own name for a fluid, from any alias in any letter case."""
    if _spelling(name) not in _aliases():
        hint = suggest(name, _aliases().values())
        hint = f"{hint} Or" if hint.endswith("?") else 'name one such as "helium" or "water", or'
        raise InputError(f"leak: fluid: CoolProp does not know '{name}'; {hint} {_TYPE_IT_IN}")
    return _aliases()[_spelling(name)]


def is_named(fluid: Fluid, name: str) -> bool:
    """Return whether `name` means this fluid; a fluid of CoolProp's has several."""
    aliases = _aliases() if fluid.viscosity is None else {}
    own, other = (aliases.get(key, key) for key in map(_spelling, (fluid.name, name)))
    return own == other


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


@cache
def _aliases() -> dict[str, str]:
    library = _coolprop()
    return {
        _spelling(alias): name
        for name in library.FluidsList()
        for alias in (name, *library.get_aliases(name))
    }


def _coolprop() -> Any:
    try:
        from CoolProp import CoolProp
    except ImportError:
        raise InputError(
            f"leak: fluid: a named fluid needs `pip install CoolProp`; or {_TYPE_IT_IN}"
        ) from None
    return CoolProp
