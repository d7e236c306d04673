"""The answer of `fit ageing`: a life at one temperature and criterion, with what weakens it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np
import tomli_w

from seal_fem.ageing.curve import Batches, Readings, coldness, log_life
from seal_fem.ageing.fit import INDEX_HOURS, AgeingFit, Bounded, fit_readings
from seal_fem.ageing.joint import OVENS, SHAPES
from seal_fem.ageing.oven_data import SAME_SQUEEZE, read_oven_data
from seal_fem.arrays import Array
from seal_fem.errors import InputError, suggest
from seal_fem.fitting.output import save_fit
from seal_fem.materials.ageing import RETENTION, AgedProperty
from seal_fem.materials.card import load_card
from seal_fem.units import TEMPERATURE, YEAR_HOURS, Unit

SHORT_REACH = 25.0  # K beyond the ovens
SHORT_WAIT = 10.0  # times the longest test
NOTABLE_BEND = 0.05  # in ln(life)
WIDE_BOUNDS = 10.0  # upper over lower
SQUEEZE = Unit("", "25 %", 0, 1)


@dataclass(frozen=True)
class Assessment:
    """The fit at each squeeze, and the life to `retention` at `temperature` in °C."""

    fits: tuple[AgeingFit, ...]
    retention: float
    temperature: float

    @cached_property
    def fit(self) -> AgeingFit:
        """The fit at the squeeze with the shortest life."""
        return min(self.fits, key=lambda fit: self._life(fit).estimate or 0.0)

    def _life(self, fit: AgeingFit) -> Bounded:
        return fit.life_hours(self.retention, self.temperature)

    @cached_property
    def warnings(self) -> list[str]:
        """Each reason to distrust the life."""
        warnings = list(self.fit.readings.notes)
        for fit in self.fits:
            where = f"At {_percent(fit.readings.squeeze)} squeeze: " if len(self.fits) > 1 else ""
            warnings += [where + text for text in (*self._bends(fit), *self._gaps(fit))]
        return warnings

    def _bends(self, fit: AgeingFit) -> list[str]:
        ovens, scales = fit.readings.ovens(), fit.log_scales
        if len(ovens) == 2:
            return ["Two temperatures cannot show whether the Arrhenius line is bent; add a third."]
        x = coldness(ovens)
        departure = abs(scales - fit.parameters[2] - fit.parameters[3] * x).max()
        slopes = np.exp(fit.parameters[1]) * np.diff(scales) / np.diff(x)
        found, warnings = [scatter.between for scatter in fit.scatters], []
        if (OVENS in found or SHAPES in found) and departure > NOTABLE_BEND:
            warnings.append(
                "The Arrhenius line is bent, or the ovens disagree: the activation energy is "
                f"{slopes[0]:.0f} kJ/mol from {ovens[0]:g} to {ovens[1]:g} °C and {slopes[-1]:.0f} "
                f"from {ovens[-2]:g} to {ovens[-1]:g} °C. The bounds are widened, but a change of "
                "mechanism can lie outside them; fit again without the hottest oven."
            )
        if SHAPES in found:
            warnings.append(
                "The curves do not share one B and α, so heat does more than speed one process "
                "and no Arrhenius line describes them all. The bounds are widened; look at the "
                "plot, and compare with the stepwise method."
            )
        return warnings

    def _gaps(self, fit: AgeingFit) -> list[str]:
        readings, warnings = fit.readings, []
        life, lower, upper = np.array(self._life(fit), dtype=float)
        beyond, longer = _beyond(readings, self.temperature), life / readings.hours.max()
        if beyond > SHORT_REACH or longer > SHORT_WAIT:
            warnings.append(
                f"This is a long extrapolation: {self.temperature:g} °C is {beyond:.0f} K outside "
                f"the tested temperatures, and the life is {_figure(longer)} times the longest "
                "test. The bounds assume that the same mechanism holds there."
            )
        lowest = Batches.of(readings).mean.min() / fit.unaged_level
        if lowest > self.retention:
            warnings.append(
                f"The data never reach the criterion: retention falls to {lowest:.3g}, not to "
                f"{self.retention:g}, so the life rests on the law's shape; age for longer."
            )
        if np.log(upper) - np.log(lower) > np.log(WIDE_BOUNDS):
            between = fit.widest_scatter(self.retention, self.temperature).between
            warnings.append(
                f"Scatter between {between} leaves the life uncertain by more than a factor of "
                f"{WIDE_BOUNDS:g}; design to the lower bound."
            )
        return warnings

    def oven_lives(self, fit: AgeingFit) -> Array:
        """Return the hours to the criterion in each oven, at that oven's own rate."""
        at_pivot = log_life(fit.parameters, self.retention, 0.0, raw=fit.readings.raw)[0]
        return np.exp(fit.log_scales + at_pivot - fit.parameters[2])

    def _figures(self, fit: AgeingFit) -> dict[str, Any]:
        energy, index = fit.activation_energy, fit.thermal_index(self.retention)
        law, readings = fit.law, fit.readings
        ovens = zip(readings.ovens().tolist(), self.oven_lives(fit).tolist(), strict=True)
        return {
            "squeeze": readings.squeeze,
            "activation_energy_kJ_mol": energy.estimate,
            "activation_energy_bounds_kJ_mol": {"lower": energy.lower, "upper": energy.upper},
            "life_activation_energy_kJ_mol": fit.life_activation_energy.estimate,
            "life_h": self._life(fit)._asdict(),
            "thermal_index_degC": index.estimate,
            "thermal_index_bounds_degC": {"lower": index.lower, "upper": index.upper},
            "bounds_from": fit.widest_scatter(self.retention, self.temperature).between,
            "b": law.b,
            "alpha": law.alpha,
            "unaged_level": fit.unaged_level if readings.raw else None,
            "readings": len(readings.value),
            "ovens": [{"temperature_degC": oven, "life_h": life} for oven, life in ovens],
            "stepwise": fit.stepwise and fit.stepwise.summary(),
            "ageing": law.to_table(),
        }

    @property
    def summary(self) -> dict[str, Any]:
        """The figures as plain data; those at the top are of the shortest-lived squeeze."""
        return {
            "schema": 1,
            "method": self.fit.method,
            "property": self.fit.readings.property,
            "retention": self.retention,
            "temperature_degC": self.temperature,
            **self._figures(self.fit),
            "squeezes": [self._figures(fit) for fit in self.fits if len(self.fits) > 1],
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        return "\n\n".join(self._describe(fit) for fit in self.fits)

    def _describe(self, fit: AgeingFit) -> str:
        law, readings = fit.law, fit.readings
        life, index = self._life(fit), fit.thermal_index(self.retention)
        title = f"{law.source}: {len(readings.value)} readings"
        if len(self.fits) > 1 and fit is self.fit:
            title += " (the shortest life)"
        start = f"{fit.unaged_level:.4g} (unaged)" if readings.raw else f"{law.b:.4g}"
        years = _figure((life.estimate or 0) / YEAR_HOURS)
        index_note = f"for {INDEX_HOURS:,.0f} h"
        if index.estimate is not None and (beyond := _beyond(readings, index.estimate)):
            index_note += f", {beyond:.0f} K outside the tested temperatures"
        rows = {
            "Law": f"{start} exp(-{law.rate:.4g} t^{law.alpha:.4g}) at "
            f"{law.reference_temperature:g} °C, t in hours",
            "Criterion": f"retention {self.retention:g} at {self.temperature:g} °C",
            "Life": f"{_interval(life, 'h')}, or {years} years",
            "Thermal index": f"{_interval(index, '°C')} {index_note}",
            "Activation energy": f"{_interval(fit.activation_energy, 'kJ/mol')} of the rate; "
            f"{_figure(fit.life_activation_energy.estimate)} of life",
        }
        return "\n".join([title, *(f"  {name:<19}{text}" for name, text in rows.items())])

    def card(self, base: Any = None) -> str:
        """Return the TOML of the ageing block, or with `base` of that whole card with the block."""
        law = self.fit.law
        if base is None:
            hint = '# To use this as a card, add a line such as base = "nbr-70".\n'
            return hint + tomli_w.dumps({"schema": 1, "ageing": law.to_table()})
        card = load_card(base)
        if card.ageing is not None:
            law = law.model_copy(update={"aged": card.ageing.aged})
        return card.replace(ageing=law.to_table()).to_toml()

    def save(self, out: str | Path, base: Any = None) -> Path:
        """Write the card and the plot to a folder or a .toml name; return the card's path."""
        from seal_fem.ageing.plots import plot_assessment

        return save_fit(out, "ageing", self.card(base), plot_assessment(self), self.summary)


def _beyond(readings: Readings, temperature: float) -> float:
    ovens = readings.ovens()
    return max(ovens[0] - temperature, temperature - ovens[-1], 0.0)


def _percent(squeeze: float | None) -> str:
    return "unstated" if squeeze is None else f"{100 * squeeze:.3g} %"


def _figure(value: float | None) -> str:
    if value is None:
        return "unbounded"
    return f"{float(f'{value:.3g}'):,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def _interval(bounded: Bounded, unit: str) -> str:
    estimate, lower, upper = map(_figure, bounded)
    return f"{estimate} {unit} (95 %: {lower} to {upper})"


def fit_ageing(
    data: str | Path | Readings,
    *,
    retention: Any = 0.7,
    at: Any = "23 degC",
    method: str = "joint",
    squeeze: Any = None,
    property: str | None = None,
    columns: Sequence[str] = (),
) -> Assessment:
    """Fit the ageing law to oven data, and give the life to a retention at a temperature.

    Args:
        data: A table's path, or readings at one squeeze.
        retention: The end of life; 0.7 is 30 % compression set.
        at: The service temperature, with its unit.
        method: "joint", or the published "stepwise".
        squeeze: The one squeeze to fit, of several in the table.
        property: What the data measure, where their header does not say.
        columns: `name=Header:unit` for each column under another header.
    """
    criterion, temperature = (
        float(RETENTION.read("retention", retention)),
        float(TEMPERATURE.read("at", at)),
    )
    groups = [data] if isinstance(data, Readings) else read_oven_data(data, columns)
    if property is not None:
        named: Any = property.replace("-", " ").lower()
        if named not in get_args(AgedProperty):
            remedy = suggest(named, get_args(AgedProperty))
            raise InputError(f"property cannot be '{property}'; {remedy}")
        groups = [replace(group, property=named) for group in groups]
    if squeeze is not None:
        groups = [_at_squeeze(groups, float(SQUEEZE.read("squeeze", squeeze)))]
    fits = []
    for group in groups:
        try:
            fits.append(fit_readings(group, method))
            fits[-1].life_hours(criterion, temperature)
        except InputError as error:
            if len(groups) == 1:
                raise
            raise InputError(
                f"{error} (at {_percent(group.squeeze)} squeeze; --squeeze fits another alone)"
            ) from None
    return Assessment(tuple(fits), criterion, temperature)


def _at_squeeze(groups: list[Readings], squeeze: float) -> Readings:
    if groups[0].squeeze is None:
        return replace(groups[0], squeeze=squeeze)
    nearest = min(groups, key=lambda group: abs((group.squeeze or 0) - squeeze))
    if abs((nearest.squeeze or 0) - squeeze) > SAME_SQUEEZE:
        tested = ", ".join(_percent(group.squeeze) for group in groups)
        raise InputError(
            f"{nearest.source}: has no data at {_percent(squeeze)} squeeze; choose from {tested}"
        )
    return nearest
