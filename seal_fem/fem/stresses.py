"""Strain, stress and energy from a solved displacement."""

from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.elements import Sampling, inverse, product
from seal_fem.fem.rubber import Rubber
from seal_fem.materials.hyperelastic import PrincipalDistortion


@dataclass(frozen=True)
class Principal:
    """Logarithmic strains without their mean: two in the section's plane, then the hoop.

    Attributes:
        strains: The greater in the plane first.
        axis: Of the greater, as the complex number of twice its angle to r.
    """

    strains: Array
    axis: Array

    @classmethod
    def of(cls, squared: Array, hoop: Array) -> "Principal":
        """Decompose a Cauchy-Green tensor in the plane, with a hoop stretch."""
        mean = (squared[..., 0, 0] + squared[..., 1, 1]) / 2
        deviation = (squared[..., 0, 0] - squared[..., 1, 1]) / 2 + 1j * squared[..., 0, 1]
        radius = np.abs(deviation)
        lesser = np.maximum(mean - radius, 1e-12)
        strains = np.log(np.stack([mean + radius, lesser, hoop**2], axis=-1)) / 2
        return cls(strains - strains.mean(axis=-1, keepdims=True), deviation / (radius + 1e-300))

    def tensor(self, values: Array) -> Array:
        """Return the components rr, zz, hoop and rz of a tensor with these axes."""
        mean, half = (values[..., 0] + values[..., 1]) / 2, (values[..., 0] - values[..., 1]) / 2
        along, shear = half * self.axis.real, half * self.axis.imag
        return np.stack([mean + along, mean - along, values[..., 2], shear], axis=-1)


def _magnitude(tensor: Array) -> Array:
    return np.sqrt(tensor**2 @ [1.0, 1.0, 1.0, 2.0])


def lagrangian_strain(sampling: Sampling, displacement: Array) -> Principal:
    """Return the strain on the undeformed axes, which a rotation of the ring leaves alone."""
    gradient, hoop = sampling.deformation(displacement)
    return Principal.of(product(gradient.mT, gradient), hoop)


def strain_amplitude(one: Principal, other: Principal, measure: str) -> Array:
    """Return half the change between the ends of a cycle.

    The `tensor` measure is the equivalent strain of the change, so it sees shear that reverses.
    """
    if measure == "max-principal":
        return np.abs(one.strains[..., 0] - other.strains[..., 0]) / 2
    change = one.tensor(one.strains) - other.tensor(other.strains)
    return np.sqrt(2 / 3) * _magnitude(change) / 2


@dataclass(frozen=True)
class Stresses:
    """The rubber's response at the points of a sampling.

    Attributes:
        deviator: The Cauchy stress without its mean, as rr, zz, hoop and rz.
        energy: Of distortion, per undeformed volume.
        stretch: The greatest principal stretch.
    """

    deviator: Array
    energy: Array
    stretch: Array

    @classmethod
    def of(cls, sampling: Sampling, displacement: Array, rubber: Rubber) -> "Stresses":
        """Sum the stresses of the rubber's networks."""
        gradient, hoop = sampling.deformation(displacement)
        networks = [(gradient, hoop)] + [
            (product(gradient, inverse(held)), hoop / held_hoop)
            for held, held_hoop in map(sampling.deformation, rubber.held)
        ]
        constants = list(sampling.values(rubber.constants).transpose(2, 0, 1))
        weights = sampling.values(rubber.weights).transpose(2, 0, 1)
        principals = [Principal.of(product(f, f.mT), h) for f, h in networks]
        kirchhoff: Array = np.zeros((*hoop.shape, 4))
        energy: Array = np.zeros(hoop.shape)
        for weight, principal in zip(weights, principals, strict=True):
            values = rubber.law.deviatoric_stress(
                principal.strains, [c[..., None] for c in constants]
            )
            kirchhoff += weight[..., None] * principal.tensor(values)
            energy += weight * rubber.law.energy(PrincipalDistortion(principal.strains), constants)
        # The pressure field holds the true volume; the pointwise one only scatters about it.
        volume = sampling.values(rubber.growth)[..., None]
        return cls(kirchhoff / volume, energy, np.exp(principals[0].strains.max(axis=-1)))


def von_mises(deviator: Array) -> Array:
    """Return the equivalent stress of deviators given as rr, zz, hoop and rz."""
    return np.sqrt(1.5) * _magnitude(deviator)
