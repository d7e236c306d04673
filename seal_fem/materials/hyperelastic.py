"""Strain energies, each written once for both NumPy and UFL."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from seal_fem.arrays import Array
from seal_fem.inputs import Input
from seal_fem.materials.block import Block
from seal_fem.units import Modulus, Number, Temperature, Unit, limits

# With no range on the card, a law must be stable this far: 30 % squeeze gets there.
USUAL_STRETCH = 1.5
_STIFFNESSES = ("c10", "c01", "c20", "c30", "youngs_modulus", "yield_stress", "hardening_modulus")


class Distortion(Protocol):
    """The volume-preserving part of a deformation, as numbers or as symbols."""

    @property
    def i1(self) -> Any:
        """The first invariant of the right Cauchy-Green tensor."""

    @property
    def i2(self) -> Any:
        """The second invariant."""

    def power_sum(self, exponent: Any) -> Any:
        """Return the sum of the principal stretches, each raised to `exponent`."""


@dataclass(frozen=True)
class PrincipalDistortion:
    """A `Distortion` from logarithmic principal strains, on the last axis, that sum to zero."""

    strains: Array

    @property
    def i1(self) -> Array:
        """The first invariant."""
        return self.power_sum(2)

    @property
    def i2(self) -> Array:
        """The second invariant."""
        return self.power_sum(-2)

    def power_sum(self, exponent: float) -> Array:
        """Return the sum of the principal stretches, each raised to `exponent`."""
        return np.exp(np.asarray(exponent)[..., None] * self.strains).sum(axis=-1)


class ModulusFactor(Input):
    """The stiffness at one temperature, as a multiple of the card's constants."""

    temperature: Temperature
    factor: Annotated[float, Unit("", "0.8", 0.01, 1000)]


class HyperelasticLaw(Block):
    """An isochoric strain energy in MPa, with a bulk modulus."""

    modulus_factors: tuple[ModulusFactor, ...] = ()

    if TYPE_CHECKING:  # A field of some laws, and derived in others.

        @property
        def bulk_modulus(self) -> float:
            """In MPa."""

    @property
    def constants(self) -> tuple[float, ...]:
        """The constants, in the order that `energy` takes them."""
        raise NotImplementedError

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        raise NotImplementedError

    def scaled(self, factor: float) -> Self:
        """Return the same law, `factor` times as stiff in shear."""
        moduli = [name for name in _STIFFNESSES if hasattr(self, name)]
        return self.model_copy(update={name: factor * getattr(self, name) for name in moduli})

    @classmethod
    def deviatoric_stress(cls, strains: Array, constants: Sequence[float]) -> Array:
        """Return the deviatoric principal Kirchhoff stresses for logarithmic principal strains.

        The complex step differentiates `energy` to machine precision.
        """
        step = 1e-30
        probed = strains[..., None, :] + 1j * step * np.eye(3)
        distortion = PrincipalDistortion(probed - probed.mean(axis=-1, keepdims=True))
        return cls.energy(distortion, constants).imag / step

    @classmethod
    def tangent_moduli(cls, strains: Array, constants: Sequence[float]) -> Array:
        """Return the 2 x 2 matrix of tangent shear moduli at each state."""
        step = 1e-5
        shears = np.array([[1, -1, 0] / np.sqrt(2), [1, 1, -2] / np.sqrt(6)])
        ahead, behind = (
            cls.deviatoric_stress(strains[..., None, :] + sign * step * shears, constants)
            for sign in (1, -1)
        )
        return (ahead - behind) @ shears.T / (4 * step)

    @classmethod
    def least_stiffness(cls, strains: Array, constants: Sequence[float]) -> Array:
        """Return the least tangent shear modulus at each state; Drucker stability needs it > 0."""
        return np.linalg.eigvalsh(cls.tangent_moduli(strains, constants))[..., 0]

    @property
    def shear_modulus(self) -> float:
        """The small-strain shear modulus."""
        return _shear_modulus(type(self), self.constants)

    def modulus_factor(self, temperature: Array) -> Array:
        """Interpolate `modulus_factors`, holding the end values; one where there are none."""
        table = sorted((row.temperature, row.factor) for row in self.modulus_factors)
        return np.interp(temperature, *np.transpose(table or [(0.0, 1.0)]))

    @model_validator(mode="after")
    def _stable(self) -> Self:
        shear = self.shear_modulus
        if not shear > 0:
            raise ValueError(
                f"these constants are unstable: their shear modulus is {shear:.3g} MPa; "
                "check their signs, or fit them with `seal-fem fit hyperelastic`"
            )
        reach = USUAL_STRETCH if self.valid.stretch is None else limits(self.valid.stretch)[1]
        strains = tension_mode_strains(reach)
        unstable = ~(self.least_stiffness(strains, self.constants) > 0)
        if unstable.any():
            onset = np.exp(strains[unstable].max(axis=-1).min())
            raise ValueError(
                f"these constants are unstable from a stretch of {onset:.2f}; "
                "refit them with `seal-fem fit hyperelastic`, which keeps them stable"
            )
        return self


@lru_cache
def _shear_modulus(law: type[HyperelasticLaw], constants: tuple[float, ...]) -> float:
    return float(law.least_stiffness(np.zeros(3), constants))


def tension_mode_strains(greatest_stretch: float) -> Array:
    """Return logarithmic strains in uniaxial, planar and equibiaxial tension up to a stretch."""
    modes = np.array([[1, -0.5, -0.5], [1, 0, -1], [1, 1, -2]])
    return np.linspace(0, np.log(max(greatest_stretch, 1.0)), 25)[:, None, None] * modes


class RubberLaw(HyperelasticLaw):
    """A law for rubber, which is nearly incompressible."""

    bulk_modulus: Annotated[float, Unit("MPa", "2000 MPa", 0, 1e7, positive=True)] = 2000.0

    @model_validator(mode="after")
    def _nearly_incompressible(self) -> Self:
        if self.bulk_modulus < 10 * self.shear_modulus:
            raise ValueError(
                f"bulk_modulus {self.bulk_modulus:g} MPa is under ten shear moduli "
                f"({self.shear_modulus:.3g} MPa), which is no rubber; check the units "
                "(2000 MPa is usual)"
            )
        return self


class NeoHooke(RubberLaw):
    """W = c10 (I1 - 3)."""

    model: Literal["neo-hooke"] = "neo-hooke"
    c10: Modulus

    @property
    def constants(self) -> tuple[float, ...]:
        """(c10,)."""
        return (self.c10,)

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        return constants[0] * (distortion.i1 - 3)


class MooneyRivlin(RubberLaw):
    """W = c10 (I1 - 3) + c01 (I2 - 3)."""

    model: Literal["mooney-rivlin"] = "mooney-rivlin"
    c10: Modulus
    c01: Modulus

    @property
    def constants(self) -> tuple[float, ...]:
        """(c10, c01)."""
        return self.c10, self.c01

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        return constants[0] * (distortion.i1 - 3) + constants[1] * (distortion.i2 - 3)


class Yeoh(RubberLaw):
    """W = c10 (I1 - 3) + c20 (I1 - 3)² + c30 (I1 - 3)³."""

    model: Literal["yeoh"] = "yeoh"
    c10: Modulus
    c20: Modulus
    c30: Modulus

    @property
    def constants(self) -> tuple[float, ...]:
        """(c10, c20, c30)."""
        return self.c10, self.c20, self.c30

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        excess = distortion.i1 - 3
        return excess * (constants[0] + excess * (constants[1] + excess * constants[2]))


class Ogden(RubberLaw):
    """W = Σ 2 μ/α² (λ1^α + λ2^α + λ3^α - 3), Abaqus's convention: the shear modulus is Σ μ.

    Ogden's own μ, which ANSYS uses, is 2 μ/α.
    """

    model: Literal["ogden"] = "ogden"
    mu: tuple[Modulus, ...] = Field(min_length=1, max_length=6)
    alpha: tuple[Number, ...] = Field(min_length=1, max_length=6)

    @property
    def constants(self) -> tuple[float, ...]:
        """(μ1, α1, μ2, α2, ...)."""
        if len(self.mu) != len(self.alpha) or not all(0 < abs(a) <= 50 for a in self.alpha):
            raise ValueError("give one alpha for each mu, between -50 and 50 and not zero")
        return tuple(value for term in zip(self.mu, self.alpha, strict=True) for value in term)

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        terms = zip(constants[::2], constants[1::2], strict=True)
        return sum(2 * mu / alpha**2 * (distortion.power_sum(alpha) - 3) for mu, alpha in terms)

    def scaled(self, factor: float) -> Self:
        """Return the same law, `factor` times as stiff in shear."""
        return self.model_copy(update={"mu": tuple(factor * mu for mu in self.mu)})


class Yielding(HyperelasticLaw):
    """W = h/2 (I1 - 3) + t (√(a² + I1 - 3) - a) with a = t/(G - h): a plastic under rising load.

    In simple shear the stress rises with the slope G, bends over at t, and goes on with the slope
    h. The constants are given as in a uniaxial test: G = E/(2 (1 + ν)), t = `yield_stress`/√3 and
    h = `hardening_modulus`/3. This is the deformation theory of plasticity: unloading retraces
    the curve and leaves no set, and nothing creeps.
    """

    model: Literal["yielding"] = "yielding"
    youngs_modulus: Annotated[float, Unit("MPa", "500 MPa", 0, 1e5, positive=True)]
    poissons_ratio: Annotated[float, Unit("", "0.46", 0.3, 0.499)]
    yield_stress: Annotated[float, Unit("MPa", "10 MPa", 0, 1e4, positive=True)]
    hardening_modulus: Annotated[float, Unit("MPa", "20 MPa", 0, 1e5, positive=True)]

    @property
    def bulk_modulus(self) -> float:
        """From Young's modulus and Poisson's ratio."""
        return self.youngs_modulus / (3 * (1 - 2 * self.poissons_ratio))

    @property
    def constants(self) -> tuple[float, ...]:
        """(G, t, h)."""
        if not self.youngs_modulus / 1000 <= self.yield_stress < self.youngs_modulus:
            raise ValueError("yield_stress must be 0.1 to 100 % of youngs_modulus; check the units")
        # With under a third of the yield stress, the true stress would fall in tension.
        if not self.yield_stress / 2 <= self.hardening_modulus < self.youngs_modulus:
            raise ValueError(
                "hardening_modulus must lie between half the yield_stress and youngs_modulus"
            )
        shear = self.youngs_modulus / (2 * (1 + self.poissons_ratio))
        return shear, self.yield_stress / 3**0.5, self.hardening_modulus / 3

    @staticmethod
    def energy(distortion: Distortion, constants: Sequence[Any]) -> Any:
        """Return the energy per undeformed volume."""
        shear, strength, hardening = constants
        excess, knee = distortion.i1 - 3, strength / (shear - hardening)
        return hardening / 2 * excess + strength * ((knee**2 + excess) ** 0.5 - knee)


Hyperelastic = Annotated[
    NeoHooke | MooneyRivlin | Yeoh | Ogden | Yielding, Field(discriminator="model")
]
