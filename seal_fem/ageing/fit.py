"""Fitting the ageing law to oven data, and what the fit says about life."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from seal_fem.ageing import joint
from seal_fem.ageing.curve import PIVOT_TEMPERATURE, Batches, Readings, coldness, log_life
from seal_fem.ageing.joint import Scatter
from seal_fem.ageing.stepwise import Stepwise, refuse_too_few
from seal_fem.arrays import Array
from seal_fem.errors import InputError, suggest
from seal_fem.materials.ageing import (
    ALPHA_RANGE,
    GREATEST_ACTIVATION_ENERGY,
    GREATEST_B,
    AgeingLaw,
)
from seal_fem.materials.arrhenius import GAS_CONSTANT, inverse_kelvin
from seal_fem.units import HOUR, ZERO_CELSIUS_K

INDEX_HOURS = 100_000.0
LEAST_BATCHES = 6  # Four constants, and two more to judge the scatter.
MOST_OVENS = 50

type Method = Literal["joint", "stepwise"]


class Bounded(NamedTuple):
    """An estimate with its two-sided 95 % confidence bounds; None where the data set none."""

    estimate: float | None
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class AgeingFit:
    """A fitted law with its uncertainty. Each bound is the widest that any `scatters` gives.

    Attributes:
        parameters: Those of `curve`.
        log_scales: ln τ in each oven, fitted alone.
    """

    readings: Readings
    parameters: Array
    scatters: tuple[Scatter, ...]
    log_scales: Array
    stepwise: Stepwise | None = None

    @property
    def unaged_level(self) -> float:
        """What retention is relative to: B for a raw property, else one."""
        return float(np.exp(self.parameters[0])) if self.readings.raw else 1.0

    @property
    def law(self) -> AgeingLaw:
        """The card's ageing block, with K at the coolest oven and time in hours."""
        readings, ovens = self.readings, self.readings.ovens()
        log_b, log_alpha, c, q = self.parameters
        alpha = float(np.clip(np.exp(log_alpha), *ALPHA_RANGE))
        held = "" if readings.squeeze is None else f" at {100 * readings.squeeze:.3g} % squeeze"
        table = {
            "property": readings.property,
            "b": min(np.exp(log_b) / self.unaged_level, GREATEST_B),
            "alpha": alpha,
            "rate": np.exp(-alpha * (c + q * coldness(ovens[0]))),
            "reference_time": f"{HOUR} s",
            "reference_temperature": f"{ovens[0]} degC",
            "activation_energy": f"{alpha * q} kJ/mol",
            "status": "fitted",
            "source": f"{self.method.capitalize()} fit to {Path(readings.source).name}{held}",
            "valid": {
                "temperature": {"min": f"{ovens[0]} degC", "max": f"{ovens[-1]} degC"},
                "time": {
                    "min": f"{readings.hours[readings.hours > 0].min() * HOUR} s",
                    "max": f"{readings.hours.max() * HOUR} s",
                },
            },
        }
        return AgeingLaw.from_table(table, source=readings.source)

    @property
    def method(self) -> Method:
        """How the law was fitted."""
        return "joint" if self.stepwise is None else "stepwise"

    @property
    def activation_energy(self) -> Bounded:
        """E of the rate K, in kJ/mol."""
        alpha = np.exp(self.parameters[1])
        energy = alpha * self.parameters[3]
        return self._bounded(energy, np.array([0, energy, 0, alpha]))

    @property
    def life_activation_energy(self) -> Bounded:
        """E/α in kJ/mol: the slope of log life, and of time-temperature shift factors."""
        return self._bounded(self.parameters[3], np.array([0, 0, 0, 1.0]))

    def life_hours(self, retention: float, temperature: float) -> Bounded:
        """Return the time in which the mean property falls to `retention` at a °C."""
        logarithms = self._bounded(*self._log_life(retention, float(coldness(temperature))))
        return Bounded(*np.exp(np.clip(np.array(logarithms), -700, 700)).tolist())

    def thermal_index(self, retention: float, hours: float = INDEX_HOURS) -> Bounded:
        """Return the °C at which life is `hours`, and those at which its bounds are."""
        at_pivot, gradient = self._log_life(retention, 0.0)
        excess, q = at_pivot - np.log(hours), self.parameters[3]
        ends = []
        for reach in (scatter.reach for scatter in self.scatters):
            # Fieller: (excess + q x)² equals the squared margin, which is quadratic in x.
            a, b = q**2 - reach[3, 3], excess * q - gradient @ reach[3]
            c = excess**2 - gradient @ reach @ gradient
            root = np.sqrt(max(b**2 - a * c, 0.0))
            ends += [(-b - root) / a, (-b + root) / a] if a > 0 else [-np.inf, np.inf]
        return Bounded(_temperature(-excess / q), _temperature(max(ends)), _temperature(min(ends)))

    def widest_scatter(self, retention: float, temperature: float) -> Scatter:
        """Return the scatter that sets the bounds on a life."""
        gradient = self._log_life(retention, float(coldness(temperature)))[1]
        return max(self.scatters, key=lambda scatter: scatter.margin(gradient))

    def _log_life(self, retention: float, x: float) -> tuple[float, Array]:
        start = np.exp(self.parameters[0]) / self.unaged_level
        if not 0 < retention < min(start, 1):
            raise InputError(
                f"{self.readings.source}: retention {retention:g} has no life: the fitted law "
                f"starts at B = {start:.4g}; choose a criterion between 0 and {min(start, 1):.3g}"
            )
        return log_life(self.parameters, retention, x, raw=self.readings.raw)

    def _bounded(self, estimate: float, gradient: Array) -> Bounded:
        margin = max(scatter.margin(gradient) for scatter in self.scatters)
        return Bounded(float(estimate), float(estimate - margin), float(estimate + margin))


def _temperature(x: float) -> float | None:
    inverse = x * GAS_CONSTANT + inverse_kelvin(PIVOT_TEMPERATURE)
    return float(1 / inverse - ZERO_CELSIUS_K) if 0 < inverse < np.inf else None


def fit_readings(readings: Readings, method: str = "joint") -> AgeingFit:
    """Fit the law to readings at one squeeze; raise `InputError` if they cannot determine it."""
    if method not in ("joint", "stepwise"):
        raise InputError(f"method cannot be '{method}'; {suggest(method, ['joint', 'stepwise'])}")
    unaged = readings.hours == 0
    if not readings.raw and np.allclose(readings.value[unaged], 1, rtol=1e-12):
        readings = readings.where(~unaged)  # One by definition, so no measurement of B.
    _refuse_sparse(readings)
    parameters = joint.fit_jointly(readings)
    scatters = joint.batch_and_oven_scatter(readings, parameters)
    _refuse_undetermined(readings, parameters, scatters[0])
    scatters += joint.labelled_scatter(readings, partial(joint.fit_jointly, start=parameters))
    if method == "joint":
        scales = joint.oven_log_scales(readings, parameters)
        return AgeingFit(readings, parameters, tuple(scatters), scales)
    refuse_too_few(readings)
    steps = Stepwise.of(readings)
    steps.refuse_weak_lines(readings.source)
    batches = joint.jackknife(
        "batches", readings, readings.batch_numbers(), lambda rest: Stepwise.of(rest).parameters
    )
    stepwise_scatters = (batches, steps.scatter, *scatters[1:])
    return AgeingFit(readings, steps.parameters, stepwise_scatters, steps.log_scales, steps)


def _refuse_sparse(readings: Readings) -> None:
    source, ovens = readings.source, readings.ovens()
    if len(ovens) < 2 or np.ptp(ovens) < 5:
        raise InputError(
            f"{source}: temperature: one temperature cannot give an activation energy; "
            "age at three or more, 10 K or more apart"
        )
    if len(ovens) > MOST_OVENS:
        raise InputError(
            f"{source}: temperature: has {len(ovens)} different values, above the limit of "
            f"{MOST_OVENS}; give each oven's set point, not its logged temperature"
        )
    if len(np.unique(readings.hours[readings.hours > 0])) < 2:
        raise InputError(
            f"{source}: time: one ageing time cannot give the shape of the decay; "
            "measure at three or more"
        )
    batches = Batches.of(readings)
    if len(batches.mean) < LEAST_BATCHES:
        raise InputError(
            f"{source}: {len(batches.mean)} pairs of time and temperature cannot give four "
            f"constants and their bounds; measure at {LEAST_BATCHES} or more"
        )
    aged = batches.hours > 0
    level = batches.mean[~aged].mean() if not aged.all() else batches.mean.max()
    if batches.mean.min() > 0.99 * level or level <= 0:
        raise InputError(
            f"{source}: the property does not fall with time; give one that does, such as "
            "retained force or elongation, or age for longer"
        )


def _refuse_undetermined(readings: Readings, parameters: Array, scatter: Scatter) -> None:
    alpha, q = np.exp(parameters[1]), parameters[3]
    margins = np.sqrt(np.diag(scatter.reach))
    energy_margin = scatter.margin(np.array([0, alpha * q, 0, alpha]))
    if not ALPHA_RANGE[0] * 1.01 < alpha < ALPHA_RANGE[1] * 0.99:
        cause = f"the exponent α runs to its limit of {alpha:.2g}, so they do not fall like it"
        remedy = "check that the property falls with time, and add earlier and later readings"
    elif not (margins[3] < q or energy_margin < alpha * q) or q <= 0:
        cause = (
            "they do not show that heat speeds the decay (activation energy "
            f"{alpha * q:.3g} ± {energy_margin:.3g} kJ/mol)"
        )
        remedy = "check the temperatures, or age for longer over a wider range of them"
    elif alpha * q > GREATEST_ACTIVATION_ENERGY:
        cause, remedy = "only the hottest oven shows decay", "age for longer in the cooler ones"
    elif readings.raw and not margins[0] < np.log(2):
        cause, remedy = "they do not fix the unaged level", "add readings at time 0"
    else:
        return
    raise InputError(f"{readings.source}: the data cannot determine the law: {cause}; {remedy}")
