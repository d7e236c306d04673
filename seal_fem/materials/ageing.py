"""How a property decays with time and temperature."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from seal_fem.arrays import Array
from seal_fem.errors import InputError, suggest
from seal_fem.inputs import Input
from seal_fem.materials.arrhenius import speed_up
from seal_fem.materials.block import Block
from seal_fem.materials.hyperelastic import Hyperelastic, HyperelasticLaw
from seal_fem.units import Duration, Temperature, Unit

GREATEST_B = 1.5
ALPHA_RANGE = (0.05, 5.0)
GREATEST_ACTIVATION_ENERGY = 1000.0  # kJ/mol
RETENTION = Unit("", "70 %", 0, 1, positive=True)

AgedProperty = Literal["compression set", "stress relaxation", "other"]


class AgedState(Input):
    """The hyperelastic law of rubber that has aged to one retention.

    Attributes:
        scatter: The standard deviation of stiffness between specimens, as a share of its mean.
        deviations: The standard deviation of each constant, by name. Constants of one fit are
            correlated, so draw from `scatter`, not from these one by one.
    """

    retention: Annotated[float, RETENTION]
    hyperelastic: Hyperelastic
    scatter: Annotated[float, Unit("", "5 %", 0, 1)] = 0.0
    deviations: dict[str, Annotated[float, Unit("MPa", "0.03 MPa", 0, 1e9)]] | None = None

    @model_validator(mode="after")
    def _known_constants(self) -> Self:
        known = [name for name, value in self.hyperelastic if isinstance(value, float)]
        for name in self.deviations or ():
            if name not in known:
                raise ValueError(f"deviations: unknown constant '{name}'; {suggest(name, known)}")
        return self


class AgeingLaw(Block):
    """Retention P = b exp(-K (t / reference_time)^alpha), with K = A exp(-E / RT).

    Attributes:
        property: What P is: one minus the compression set, the retained force, or neither.
        rate: K at `reference_temperature`. It has no unit, since time counts in `reference_time`.
        activation_energy: E, of K. Lives follow an Arrhenius line of slope E / alpha.
        aged: Hyperelastic laws of one model at several retentions.
    """

    property: AgedProperty
    b: Annotated[float, Unit("", "0.95", 0, GREATEST_B, positive=True)] = 1.0
    alpha: Annotated[float, Unit("", "0.6", *ALPHA_RANGE)]
    rate: Annotated[float, Unit("", "0.008", 0, positive=True)]
    reference_time: Duration
    reference_temperature: Temperature
    activation_energy: Annotated[
        float, Unit("kJ/mol", "60 kJ/mol", 0, GREATEST_ACTIVATION_ENERGY, positive=True)
    ]
    aged: tuple[AgedState, ...] = ()

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        laws = [state.hyperelastic for state in self.aged]
        if len({(law.model, len(law.constants)) for law in laws}) > 1:
            raise ValueError("aged: the rows mix hyperelastic models; fit one model to them all")
        if len({state.retention for state in self.aged}) < len(laws):
            raise ValueError("aged: two rows have the same retention; keep one")
        return self

    def rate_at(self, temperature: ArrayLike) -> Array:
        """Return K at temperatures in °C."""
        return self.rate * speed_up(self.activation_energy, temperature, self.reference_temperature)

    def retention(self, time: ArrayLike, temperature: ArrayLike) -> Array:
        """Return P after times in s at temperatures in °C. It starts from `b`, not from one."""
        periods = np.asarray(time) / self.reference_time
        return self.b * np.exp(-self.rate_at(temperature) * periods**self.alpha)

    def life(self, retention: ArrayLike, temperature: ArrayLike) -> Array:
        """Return the time in s in which P falls to `retention` at temperatures in °C."""
        retention = np.asarray(retention)
        if (unreachable := ~((retention > 0) & (retention < self.b))).any():
            raise InputError(
                f"retention {retention[unreachable].flat[0]:g} has no life: the ageing law starts "
                f"at B = {self.b:.4g} and falls toward 0; choose a criterion between the two"
            )
        decay = np.log(self.b / retention)
        return self.reference_time * (decay / self.rate_at(temperature)) ** (1 / self.alpha)

    def equivalent_time(
        self, durations: ArrayLike, temperatures: ArrayLike, at: ArrayLike | None = None
    ) -> Array:
        """Return the time in s at one temperature that ages as much as a duty profile.

        Each period carries on from the retention that the last one left, so order does not matter.

        Args:
            durations: The length of each period in s, along the last axis.
            temperatures: The temperature of each period in °C, along the last axis.
            at: The one temperature in °C; by default `reference_temperature`.
        """
        speeds = (self.rate_at(temperatures) / self.rate) ** (1 / self.alpha)
        time = np.atleast_1d(np.asarray(durations) * speeds).sum(axis=-1)
        return time if at is None else time * (self.rate / self.rate_at(at)) ** (1 / self.alpha)

    def retention_after(self, durations: ArrayLike, temperatures: ArrayLike) -> Array:
        """Return P after a duty profile, given as to `equivalent_time`."""
        time = self.equivalent_time(durations, temperatures)
        return self.retention(time, self.reference_temperature)

    def constants_at(self, retention: ArrayLike, unaged: HyperelasticLaw) -> Array:
        """Return the hyperelastic constants, on a new last axis, at some retentions.

        They are linear between `unaged`, at one, and the `aged` rows, and stay at the last row's.
        """
        rows = {row.retention: row.hyperelastic.constants for row in self.aged}
        known, constants = zip(*sorted((rows | {1.0: unaged.constants}).items()), strict=True)
        columns = [np.interp(np.asarray(retention), known, c) for c in np.transpose(constants)]
        return np.stack(columns, axis=-1)
