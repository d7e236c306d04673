"""A sample of rings that differ in size and hardness, and the distribution of their lives."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seal_fem.ageing.contact_laws import power_law
from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.errors import InputError
from seal_fem.lifetime.plan import Plan
from seal_fem.materials.card import Card
from seal_fem.materials.hardness import HARDEST, hardness_for, youngs_modulus

SAMPLE_AGES = 6
TIME_TOLERANCE = 0.01
MOST_UNSOLVED = 0.1  # of the sample, beyond which its figures would mislead
_DRAWN = ("squeeze", "cross_section_mm", "inner_diameter_mm")


def hours(seconds: float) -> float | None:
    """Return a time for a summary: None for one that is never reached."""
    return float(seconds) / 3600 if math.isfinite(seconds) else None


@dataclass(frozen=True)
class Reliability:
    """What a sample adds to a result."""

    figures: dict[str, Any]
    curves: dict[str, dict[str, Array]]
    warnings: list[str]


class Sample:
    """A Latin hypercube of rings, as changes to a case; drawing it solves nothing."""

    def __init__(self, plan: Plan) -> None:
        from scipy.stats import norm, qmc

        from seal_fem.study import Study
        from seal_fem.study.fields import toleranced_fields

        case, scatter, card = plan.case, plan.life.scatter, plan.case.ring.material
        assert scatter and card.ageing
        self.plan, count = plan, scatter.samples
        deviation = (
            case.service.hardness_tolerance / 3 if scatter.hardness is None else scatter.hardness
        )
        vary = {path: {"distribution": "normal"} for path in toleranced_fields(case)} | scatter.vary
        if not (vary or deviation or any(row.scatter for row in card.ageing.aged)):
            raise InputError("life.scatter: nothing scatters; add hardness, vary or tolerances")
        self._changes: list[dict[str, Any]] = [{}] * count
        self._machined = False
        if vary:
            table = {
                "vary": vary,
                "design": "latin-hypercube",
                "samples": count,
                "seed": scatter.seed,
            }
            study = Study.from_table({"case": case, **table}, source="life.scatter")
            if any(factor.path == "ring.material.hardness" for factor in study.factors):
                raise InputError(
                    "life.scatter.vary: ring.material.hardness would leave the aged rows behind; "
                    "give its standard deviation as life.scatter.hardness"
                )
            self._changes = list(study.points())
            self._machined = any(factor.is_tolerance for factor in study.factors)
        # A stream of its own, so that these do not rise and fall with the first fields.
        shares = qmc.LatinHypercube(2, rng=np.random.default_rng([scatter.seed, 1])).random(count)
        hardness, self._specimens = norm.ppf(shares).T
        self._nominal_hardness = float(
            card.hardness or hardness_for(card.hyperelastic.shear_modulus)
        )
        self.hardness = np.clip(self._nominal_hardness + deviation * hardness, 1.0, HARDEST)

    def run(
        self,
        case: Case,
        ages: Sequence[float],
        order: Sequence[str],
        guess: float,
        *,
        jobs: int | None,
        shown: bool,
    ) -> Reliability:
        """Solve the rings as a study.

        Args:
            case: The nominal ring's, with its leak calibrated.
            ages: Of its curves, in s.
            order: Its criteria, the governing one first.
            guess: Its life.
            jobs: The number of workers.
            shown: Whether to show progress.
        """
        from seal_fem.study import Study
        from seal_fem.study.fields import as_machined

        stiffness = [
            youngs_modulus(h) / youngs_modulus(self._nominal_hardness) for h in self.hardness
        ]
        cards = (
            _specimen(case.ring.material, *pair)
            for pair in zip(stiffness, self._specimens, strict=True)
        )
        rows = [
            own | {"ring.material": card.to_table()}
            for own, card in zip(self._changes, cards, strict=True)
        ]
        picks = np.unique(np.linspace(0, len(ages) - 1, SAMPLE_AGES).round().astype(int))
        times = [ages[pick] for pick in picks]
        base = case.replace(life=self.plan.life.replace(scatter=None))
        study = Study.from_table(
            {"case": as_machined(base) if self._machined else base, "cases": rows}
        )
        options = {"ages": times, "order": list(order), "guess": min(guess, times[-1])}
        result = study.run(
            jobs=jobs, progress=shown, evaluate=f"{__name__}:evaluate", options=options
        )
        return self._described(
            [row | {"hardness": h} for row, h in zip(result.rows(), self.hardness, strict=True)],
            times,
        )

    def _described(self, rows: list[dict[str, Any]], times: Sequence[float]) -> Reliability:
        solved = [row for row in rows if row["status"] == "converged"]
        figures: dict[str, Any] = {"samples": len(rows), "solved": len(solved)}
        warnings = []
        if reasons := [row["reason"] for row in rows if row["status"] != "converged"]:
            too_many = len(reasons) > MOST_UNSOLVED * len(rows)
            outcome = "so no reliability is given" if too_many else "and are left out"
            warnings.append(
                f"{len(reasons)} of the {len(rows)} sampled rings could not be solved, {outcome}. "
                f"The first: {reasons[0]}"
            )
            if too_many:
                return Reliability(figures, {}, warnings)

        def column(name: str) -> Array:
            return np.array([row[name] for row in solved], float)

        lives = np.sort(np.nan_to_num(column("life_s"), nan=np.inf))
        peaks = np.column_stack([column(f"peak_{number}") for number in range(len(times))])
        required, failures = self.plan.step.seconds, lives[np.isfinite(lives)]
        figures |= {
            "b10_h": _quantile(lives, 0.1),
            "b10_bounds_h": _quantile_bounds(lives, 0.1),
            "median_h": _quantile(lives, 0.5),
            "at_required": float(np.mean(lives > required))
            if required <= times[-1] or len(failures) == len(lives)
            else None,
            "governing": dict(Counter(row["governing"] for row in solved if row["governing"])),
            "power_law": power_law(
                {name: column(name) for name in (*_DRAWN, "hardness")}, peaks[:, 0]
            ),
        }
        if (
            figures["governing"].keys() == {"compression_set"}
            and np.ptp(failures) < 1e-6 * failures[0]
        ):
            warnings.append(
                "The set governs every ring, and it depends on the ageing law alone, so the lives "
                "do not scatter; vary ring.material.ageing.rate or the temperature."
            )
        steps = np.unique([0.0, *failures, *([times[-1]] * (len(failures) < len(lives)))])
        low, high = np.quantile(peaks, [0.05, 0.95], axis=0, method="hazen")
        curves = {
            "life-reliability": {
                "time_h": steps / 3600,
                "reliability": 1 - np.searchsorted(lives, steps, side="right") / len(lives),
            },
            "life-scatter": {
                "time_h": np.array(times) / 3600,
                "mean_peak_pressure_MPa": peaks.mean(axis=0),
                "deviation_MPa": peaks.std(axis=0, ddof=1),
                "percentile_5_MPa": low,
                "percentile_95_MPa": high,
            },
        }
        return Reliability(figures, curves, warnings)


def _specimen(card: Card, stiffness: float, deviations: float) -> Card:
    """Return a card that is stiffer by a factor, and by some `deviations` of each aged row."""
    assert card.ageing
    factors = {
        row.retention: stiffness * math.exp(deviations * row.scatter) for row in card.ageing.aged
    }
    rows = tuple(
        row.model_copy(update={"hyperelastic": row.hyperelastic.scaled(factors[row.retention])})
        for row in card.ageing.aged
    )
    unaged = card.hyperelastic.scaled(factors.get(1.0, stiffness))
    ageing = card.ageing.model_copy(update={"aged": rows})
    return card.model_copy(update={"hyperelastic": unaged, "ageing": ageing})


def _quantile(lives: Array, share: float) -> float | None:
    """Interpolate between sorted lives, each at the middle of its share."""
    place = share * len(lives) - 0.5
    below, above = lives[math.floor(place)], lives[math.ceil(place)]
    return hours(below + place % 1 * (above - below)) if above < math.inf else None


def _quantile_bounds(lives: Array, share: float) -> list[float | None]:
    """Return the two of the sorted lives that hold a quantile with 95 % confidence."""
    from scipy.stats import binom

    low, high = binom.ppf([0.025, 0.975], len(lives), share).astype(int)
    return [hours(lives[low - 1]) if low else None, hours(lives[high])]


def evaluate(case: Case, ages: list[float], order: list[str], guess: float) -> Mapping[str, Any]:
    """Return one sampled ring's peak pressure at some ages, and its shortest life."""
    from seal_fem.lifetime.decline import Decline

    decline, layout = Decline(Plan.of(case), lambda _: None), case.layout
    shortest, governing = math.inf, None
    for name in order:
        # Only a criterion that is met by the shortest life so far needs a search of its own.
        times = [shortest] if governing else [guess, *(age for age in ages if age > guess)]
        if (seconds := decline.life(name, times, TIME_TOLERANCE)) < min(shortest, ages[-1]):
            shortest, governing = seconds, name
    peaks = (decline.unpressurised(age).get("peak_pressure_MPa", 0.0) for age in ages)
    drawn = layout.squeeze, layout.thickness, 2 * layout.section.bounds[0][0]
    return {
        "life_s": shortest if governing else None,
        "governing": governing,
        **dict(zip(_DRAWN, drawn, strict=True)),
        **{f"peak_{number}": peak for number, peak in enumerate(peaks)},
    }
