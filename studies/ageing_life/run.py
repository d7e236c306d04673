"""Print our degradation constants, lives and network scores beside the published ones."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

from seal_fem.ageing.assessment import fit_ageing
from seal_fem.ageing.curve import Readings
from seal_fem.ageing.life_network import FINAL_STEPS, PUBLISHED, expand, train_life_network
from seal_fem.inputs import read_toml
from seal_fem.materials.ageing import AgeingLaw
from seal_fem.materials.arrhenius import GAS_CONSTANT, inverse_kelvin
from seal_fem.units import DAY

sys.path.insert(0, str(Path(__file__).parents[1]))
from page_tables import markdown

PAPER = read_toml(Path(__file__).with_name("published.toml"))
STAND_IN_DAYS = (1, 2, 4, 7, 10, 14, 21, 28, 35, 45)  # The paper's sampling times are unknown.
SERVICE = 60.0  # °C
CRITERIA = (0.7, 0.5, 0.3)


def published_law(printed: dict[str, Any]) -> AgeingLaw:
    """Return the law with the paper's constants for one squeeze."""
    return AgeingLaw(
        property="compression set",
        b=np.mean(printed["b"]),
        alpha=printed["alpha"],
        rate=np.exp(printed["ln_a"] - printed["e_over_r_K"] * inverse_kelvin(SERVICE)),
        reference_time="1 day",
        reference_temperature=f"{SERVICE} degC",
        activation_energy=f"{printed['e_over_r_K'] * GAS_CONSTANT} kJ/mol",
    )


def published_laws() -> dict[float, AgeingLaw]:
    """Return the paper's laws by groove depth."""
    return {printed["groove_depth_mm"]: published_law(printed) for printed in PAPER["squeezes"]}


def stand_in_readings(printed: dict[str, Any]) -> Readings:
    """Return synthetic readings that lie exactly on the paper's curve for each oven."""
    days, oven = (grid.ravel() for grid in np.meshgrid(STAND_IN_DAYS, range(len(printed["k"]))))
    b, k, temperature = np.array([printed["b"], printed["k"], PAPER["temperatures_degC"]])[:, oven]
    retention = b * np.exp(-k * days ** printed["alpha"])
    return Readings(temperature, 24.0 * days, retention, property="compression set")


def _constants(law: AgeingLaw) -> list[str]:
    slope = law.activation_energy / GAS_CONSTANT
    per_day = law.rate * (DAY / law.reference_time) ** law.alpha
    ln_a = np.log(per_day) + slope * inverse_kelvin(law.reference_temperature)
    return [f"{law.alpha:.4f}", f"{law.b:.5f}", f"{ln_a:.4f}", f"{slope:.1f}"]


def degradation(printed: dict[str, Any]) -> str:
    """Return the table for one squeeze: the paper, then both of our methods."""
    law = published_law(printed)
    lives = [f"{days:.1f}" for days in law.life(CRITERIA, SERVICE) / DAY]
    energy = f"{law.activation_energy:.1f}"
    columns = [["Published", *_constants(law), energy, f"{printed['r2']:.4f}", *lives]]
    for method in ("stepwise", "joint"):
        fit = fit_ageing(stand_in_readings(printed), at=f"{SERVICE} degC", method=method).fit
        r2 = f"{fit.stepwise.arrhenius.correlation**2:.4f}" if fit.stepwise else ""
        energy = "{:.1f} ({:.0f} to {:.0f})".format(*fit.activation_energy)
        days = np.array([fit.life_hours(retention, SERVICE) for retention in CRITERIA]) / 24
        lives = ["{:.1f} ({:.0f} to {:.0f})".format(*life) for life in days]
        columns.append([f"Ours, {method}", *_constants(fit.law), energy, r2, *lives])
    names = [f"{printed['squeeze_percent']} % squeeze", "α", "B", "ln A", "E/R, K", "E, kJ/mol"]
    names += ["r²", *(f"Days to P = {retention} at {SERVICE:g} °C" for retention in CRITERIA)]
    header, *rows = zip(names, *columns, strict=True)
    return markdown(header, rows)


def network(*, search: bool) -> str:
    """Return the table of test scores."""
    table, paper = expand(published_laws()), PAPER["network"]
    printed = [str(paper[score]) for score in ("rmse_days", "mape_percent", "r2")]
    rows = [["Published", "24, 91, 85, 71", "1200", *printed]]
    runs = [(False, PUBLISHED.steps), (False, FINAL_STEPS), *[(True, FINAL_STEPS)] * search]
    for searched, steps in runs:
        surrogate = train_life_network(table, search=searched, steps=steps).surrogate
        scores, widths = surrogate.held_out, ", ".join(map(str, surrogate.widths))
        figures = [f"{scores.rmse:.2f}", f"{scores.mape_percent:.2f}", f"{scores.r2:.5f}"]
        rows.append(["Ours, searched" if searched else "Ours", widths, str(steps), *figures])
    return markdown(["Network", "Layers", "Steps", "Test RMSE, days", "MAPE, %", "R²"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true", help="also search depth and widths")
    search = parser.parse_args().search
    print(*map(degradation, PAPER["squeezes"]), network(search=search), sep="\n")
