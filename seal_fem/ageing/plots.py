"""The decay curves and the Arrhenius line of a fit."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seal_fem.ageing.fit import AgeingFit
from seal_fem.materials.arrhenius import inverse_kelvin
from seal_fem.units import HOUR

if TYPE_CHECKING:
    from seal_fem.ageing.assessment import Assessment


def plot_assessment(assessment: "Assessment") -> Figure:
    """Return a figure with a row for each squeeze."""
    figure = Figure(figsize=(11, 4.2 * len(assessment.fits)), layout="constrained")
    rows = figure.subplots(len(assessment.fits), 2, squeeze=False)
    for (left, right), fit in zip(rows, assessment.fits, strict=True):
        _curves(left, fit, assessment.retention)
        _arrhenius(right, fit, assessment)
    return figure


def _curves(axes: Axes, fit: AgeingFit, criterion: float) -> None:
    readings, law, ovens = fit.readings, fit.law, fit.readings.ovens()
    hours = readings.hours.max() * np.linspace(0, 1, 200) ** 2
    retention, unaged = readings.value / fit.unaged_level, readings.hours == 0
    colours = colormaps["plasma"](np.linspace(0, 0.85, len(ovens)))
    for oven, colour in zip(ovens, colours, strict=True):
        rows = (readings.temperature == oven) & ~unaged
        axes.plot(readings.hours[rows], retention[rows], ".", color=colour, alpha=0.6)
        axes.plot(hours, law.retention(hours * HOUR, oven), color=colour, label=f"{oven:g} °C")
    axes.plot(readings.hours[unaged], retention[unaged], ".", color="grey")
    axes.axhline(criterion, color="grey", linestyle=":", label="criterion")
    axes.set(xlabel="Time (h)", ylabel="Retention")
    axes.set_title(law.source, parse_math=False)
    axes.legend()


def _arrhenius(axes: Axes, fit: AgeingFit, assessment: "Assessment") -> None:
    ovens, service, retention = fit.readings.ovens(), assessment.temperature, assessment.retention
    temperatures = np.linspace(min(ovens[0], service) - 3, max(ovens[-1], service) + 3, 60)
    life, lower, upper = np.array([fit.life_hours(retention, t) for t in temperatures], float).T
    x = 1000 * inverse_kelvin(temperatures)
    # Bounds that span hundreds of decades would flatten the line, and overflow the axis.
    span = life.min() / 100, life.max() * 100
    axes.fill_between(x, lower.clip(*span), upper.clip(*span), alpha=0.2, label="95 % bounds")
    axes.semilogy(x, life, label="fitted law")
    axes.plot(1000 * inverse_kelvin(ovens), assessment.oven_lives(fit), "ko", label="each oven")
    at_service = np.array(fit.life_hours(retention, service), float)[0]
    axes.plot(1000 * inverse_kelvin(service), at_service, "r*", ms=12, label=f"{service:g} °C")
    axes.set(xlabel="1000 / T (1/K)", ylabel=f"Time to retention {retention:g} (h)")
    top = axes.secondary_xaxis("top")
    top.set_xticks(1000 * inverse_kelvin(ovens), [f"{oven:g}" for oven in ovens])
    top.set_xlabel("Oven (°C)")
    axes.legend()
