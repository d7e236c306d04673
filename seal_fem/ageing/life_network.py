"""The published network: life from temperature, groove depth and retention.

It imitates the closed form, `AgeingLaw.life`, which is exact and remains the default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from seal_fem.arrays import Array
from seal_fem.materials.ageing import AgeingLaw
from seal_fem.networks.regression import Recipe, Rows, Widths, tune
from seal_fem.networks.surrogate import Surrogate
from seal_fem.units import DAY

TEMPERATURES = tuple(range(60, 141, 5))
RETENTIONS = tuple(percent / 100 for percent in range(30, 85, 2))
TEST_SHARE = 0.3
PUBLISHED = Recipe(widths=(24, 91, 85, 71), activation="relu", steps=1200, learning_rate=0.005)
FINAL_STEPS = 4000
UNITS = {"temperature": "degC", "groove depth": "mm", "life": "day"}


@dataclass(frozen=True)
class LifeNetwork:
    """A surrogate whose `held_out` scores are the test rows', and each trial's validation RMSE."""

    surrogate: Surrogate
    trials: dict[Widths, float]


def expand(
    laws: Mapping[float, AgeingLaw],
    temperatures: ArrayLike = TEMPERATURES,
    retentions: ArrayLike = RETENTIONS,
) -> dict[str, Array]:
    """Tabulate life in days on a grid, from the law at each groove depth in mm."""
    depth, temperature, retention = np.meshgrid(list(laws), temperatures, retentions, indexing="ij")
    life = np.array([law.life(retention[0], temperature[0]) for law in laws.values()]) / DAY
    return {
        "temperature": temperature.ravel(),
        "groove depth": depth.ravel(),
        "retention": retention.ravel(),
        "life": life.ravel(),
    }


def train_life_network(
    table: Mapping[str, Array], *, search: bool = False, steps: int = FINAL_STEPS, seed: int = 0
) -> LifeNetwork:
    """Train on 70 % of an expanded table and test on the rest.

    With `search`, depth and widths are first chosen on a validation split of the training rows,
    with the published 1200 steps a trial.
    """
    rows, recipe = Rows.of(table, "life", UNITS), replace(PUBLISHED, seed=seed)
    training, test = rows.split(TEST_SHARE, seed)
    recipe, trials = tune(training, recipe) if search else (recipe, {})
    layers = training.train(replace(recipe, steps=steps))
    return LifeNetwork(rows.surrogate(layers, recipe, test.scores(layers, recipe)), trials)
