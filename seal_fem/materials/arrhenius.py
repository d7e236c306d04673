"""Arrhenius's law, by which ageing and permeation quicken with heat."""

import numpy as np
from numpy.typing import ArrayLike

from seal_fem.arrays import Array
from seal_fem.units import ZERO_CELSIUS_K

GAS_CONSTANT = 8.314462618e-3  # kJ/(mol·K)


def inverse_kelvin(temperature: ArrayLike) -> Array:
    """Return 1/T for temperatures in °C."""
    return 1 / (np.asarray(temperature, float) + ZERO_CELSIUS_K)


def speed_up(energy: float, temperature: ArrayLike, reference: float) -> Array:
    """Return the rate over that at a reference, for an energy in kJ/mol and temperatures in °C."""
    cooling = inverse_kelvin(temperature) - inverse_kelvin(reference)
    return np.exp(-energy / GAS_CONSTANT * cooling)
