"""Score the three fatigue methods on a published table of mounts, and on measured histories."""

import argparse
import sys
from pathlib import Path

import numpy as np

from seal_fem.fatigue import FatigueFit, History, compare_methods, fit_fatigue, read_histories
from seal_fem.fatigue.comparison import Score, score
from seal_fem.fatigue.fit import METHODS
from seal_fem.materials.fatigue import damage_from, exposure_to
from seal_fem.tables import Column, read_table

sys.path.insert(0, str(Path(__file__).parents[1]))
from page_tables import markdown

# Stand-ins: the source gives no geometry, stiffness or exponent.
ENERGY_AT_42_KN = 0.087  # MPa, growing with the square of the load range
STIFFNESS = 10_000.0  # N/mm
P = -2.0
NOISE = 0.01


def mount_histories(suspect_factor: float = 1.0) -> list[History]:
    """Return synthetic histories that fail at the published lives, those of S6 and S7 scaled."""
    loads = [Column("least load", "kN"), Column("greatest load", "kN")]
    columns = [Column("specimen"), *loads, Column("sampling interval", ""), Column("life", "")]
    table = read_table(Path(__file__).with_name("specimens.csv"), columns)
    random, histories = np.random.default_rng(0), []
    for name, least, greatest, interval, life in zip(*table.values(), strict=True):
        life *= suspect_factor if name in ("S6", "S7") else 1
        cycles = np.arange(0, life + 2 * interval, interval)
        intact = 1 - damage_from(exposure_to(0.25, P) * cycles / life, P)
        stiffness = STIFFNESS * random.uniform(0.9, 1.1) * random.normal(intact, NOISE)
        load = ENERGY_AT_42_KN * ((greatest - least) / 42) ** 2
        histories.append(History(str(name), load, cycles, stiffness))
    return histories


def published_split(everything: FatigueFit) -> dict[str, tuple[Score, Score]]:
    """Train on S1 to S5; return each method's scores on them and on S6 and S7."""
    train, test = everything.direct.outcomes[:5], everything.direct.outcomes[5:]
    scores = {}
    for method in METHODS:
        model = fit_fatigue([outcome.specimen.history for outcome in train], method=method).model
        scores[method] = tuple(score([(model, o) for o in part], 0.25) for part in (train, test))
    return scores


def row(title: str, scores: dict[str, Score]) -> list[str]:
    """Return a row of the table: the life error factor and R² of each method."""
    cells = [f"{scores[m].error_factor:.2f}; {scores[m].stiffness_r2:.2f}" for m in METHODS]
    return [title, str(len(scores["law"].life_ratios)), *cells]


def main() -> None:
    """Print the table of scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measured", type=Path, help="folder of HYS_measure_*.csv and tests.csv")
    folder = parser.parse_args().measured
    rows = []
    for title, factor in (("Mounts as printed", 1), ("Mounts, S6 and S7 × 10", 10)):
        fit = fit_fatigue(mount_histories(factor))
        split = published_split(fit)
        for part, label in enumerate(("training on S1–S5", "test on S6–S7")):
            rows.append(
                row(f"{title}: {label}", {method: pair[part] for method, pair in split.items()})
            )
        rows.append(row(f"{title}: one specimen left out", compare_methods(fit)))
    if folder:
        histories = read_histories(
            sorted(folder.glob("HYS_measure_*.csv")),
            loads=folder / "tests.csv",
            modulus="1000 MPa",  # arbitrary: it scales every energy alike, and changes no life
            columns=["stress=maximum stress:MPa"],
        )
        fit = fit_fatigue(histories)
        rows.append(row("Measured joints: one specimen left out", compare_methods(fit)))
        rows.append(
            row("Measured joints: one load left out", compare_methods(fit, leave_out="load"))
        )
    print(markdown(["Life error factor; R²", "Specimens", *METHODS], rows))


if __name__ == "__main__":
    main()
