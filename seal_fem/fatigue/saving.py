"""A fit's output."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from seal_fem.arrays import Array
from seal_fem.fatigue.fit import FatigueFit
from seal_fem.fatigue.plots import plot_fit
from seal_fem.fitting.output import save_fit
from seal_fem.materials.card import Card


def save_fatigue_fit(
    out: str | Path,
    fit: FatigueFit,
    summary: Mapping[str, Any],
    *,
    spectrum: tuple[Array, Array] | None = None,
    base: Card | None = None,
    material_length: Any = None,
) -> Path:
    """Write the summary, the plot and, where the fit has a law for it, the card.

    The card is `base` with the fitted block, or without a base the block alone.
    """
    card = None
    if base or material_length or (fit.law and not fit.direct.m_assumed):
        block = fit.block(material_length=material_length).to_table()
        card = tomli_w.dumps({**(base.to_table() if base else {"schema": 1}), "fatigue": block})
    figure = plot_fit(fit, summary["prediction"]["energy_density_MPa"], spectrum)
    return save_fit(out, "fatigue", card, figure, summary)
