"""Oven readings, and the decay curve in the form that is fitted to them.

P = B exp(-(t/τ)^α) with ln τ = c + q x is the card's law. Its parameters (ln B, ln α, c, q) are
far less correlated than B, α, A and E, and log life is nearly linear in them.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from seal_fem.arrays import Array
from seal_fem.materials.ageing import AgedProperty
from seal_fem.materials.arrhenius import GAS_CONSTANT, inverse_kelvin

PIVOT_TEMPERATURE = 100.0  # °C, where x is zero


@dataclass(frozen=True)
class Readings:
    """One row a reading, all at one squeeze.

    Attributes:
        temperature: The oven's, in °C.
        hours: Time in the oven.
        value: The retention, or with `raw` the property in any unit.
        raw: Whether retention counts from the fitted unaged level, and not from one.
        specimen: Labels, where specimens were put back in the oven after a reading.
        lot: Labels, where several mixes of the compound were tested.
        notes: What was left out of the file, and why.
    """

    temperature: Array
    hours: Array
    value: Array
    raw: bool = False
    property: AgedProperty = "other"
    squeeze: float | None = None
    specimen: Array | None = None
    lot: Array | None = None
    source: str = "ageing data"
    notes: tuple[str, ...] = ()

    def where(self, keep: Array) -> Self:
        """Return the rows that a mask selects."""
        columns: dict[str, Any] = {
            name: field[keep] for name, field in vars(self).items() if isinstance(field, np.ndarray)
        }
        return replace(self, **columns)

    def ovens(self) -> Array:
        """Return the temperatures at which something was aged, in rising order."""
        return np.unique(self.temperature[self.hours > 0])

    def batch_numbers(self) -> Array:
        """Number the readings that left one oven together; all unaged ones are one batch."""
        return group_numbers(np.where(self.hours > 0, self.temperature, -np.inf), self.hours)


@dataclass(frozen=True)
class Batches:
    """The mean of each batch, and the variance between the readings within one."""

    temperature: Array
    hours: Array
    mean: Array
    count: Array
    within_variance: float

    @classmethod
    def of(cls, readings: Readings) -> Self:
        """Average the readings batch by batch."""
        batch = readings.batch_numbers()
        _, first, count = np.unique(batch, return_index=True, return_counts=True)
        mean = np.bincount(batch, readings.value) / count
        within = np.sum((readings.value - mean[batch]) ** 2) / max(len(batch) - len(count), 1)
        return cls(readings.temperature[first], readings.hours[first], mean, count, within)


def group_numbers(*columns: Array) -> Array:
    """Number the rows from zero, so that rows equal in every column share a number."""
    numbers = np.zeros(len(columns[0]), dtype=int)
    for column in columns:
        labels, codes = np.unique(column, return_inverse=True)
        numbers = np.unique(numbers * len(labels) + codes, return_inverse=True)[1]
    return numbers


def coldness(temperature: ArrayLike) -> Array:
    """Return x, which is 1/RT from the pivot in mol/kJ, so that q is an energy in kJ/mol."""
    return (inverse_kelvin(temperature) - inverse_kelvin(PIVOT_TEMPERATURE)) / GAS_CONSTANT


def curve(parameters: Array, hours: Array, temperature: Array) -> tuple[Array, Array]:
    """Return P and its derivatives by the parameters, one row a point."""
    log_b, log_alpha, c, q = parameters
    alpha, x = np.exp(log_alpha), coldness(temperature)
    log_decay = np.minimum(alpha * (np.log(np.where(hours > 0, hours, 1.0)) - c - q * x), 50)
    decay = np.where(hours > 0, np.exp(log_decay), 0.0)
    value = np.exp(log_b - decay)
    by_c = value * decay * alpha
    return value, np.column_stack([value, -value * decay * log_decay, by_c, by_c * x])


def log_life(parameters: Array, retention: float, x: float, *, raw: bool) -> tuple[float, Array]:
    """Return ln(life in hours) at coldness `x`, and its derivatives by the parameters."""
    log_b, log_alpha, c, q = parameters
    alpha = np.exp(log_alpha)
    decay = (0.0 if raw else log_b) - np.log(retention)
    shape = np.log(decay) / alpha
    return c + q * x + shape, np.array([0.0 if raw else 1 / (alpha * decay), -shape, 1.0, x])
