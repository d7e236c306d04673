"""A fit's answers, as plain data."""

from typing import Any

from seal_fem.arrays import Array
from seal_fem.fatigue.fit import LOST, FatigueFit
from seal_fem.fatigue.law import CONFIDENCE, Outcome
from seal_fem.materials.fatigue import ENERGY_DENSITY

SCHEMA = 1


def _specimen(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "energy_density_MPa": outcome.energy_density,
        "initial_stiffness": outcome.initial_stiffness,
        "stiffness_unit": outcome.specimen.history.unit,
        "erratic_readings": outcome.specimen.erratic,
        "last_cycle": outcome.specimen.last_cycle,
        "run_out": outcome.observed_life is None,
        "life_cycles": outcome.observed_life or outcome.life,
        "remaining_cycles": outcome.remaining_life,
    }


def _prediction(fit: FatigueFit, load: float, lost: Any) -> dict[str, Any]:
    prediction: dict[str, Any] = {"energy_density_MPa": load, "life_cycles": fit.lives(load).item()}
    if fit.method == "law":
        for key, one_specimen in (("median_bounds", False), ("specimen_bounds", True)):
            bounds = fit.direct.life_bounds(load, one_specimen=one_specimen)
            prediction[key] = dict(zip(("lower", "upper"), bounds, strict=True))
    if lost is not None:
        damage = LOST.read("--lost", lost)
        prediction |= {
            "stiffness_lost": damage,
            "normalised_damage": damage / fit.direct.law.failure_loss,
            "remaining_cycles": fit.lives(load, damage).item(),
        }
    return prediction


def summarise(
    fit: FatigueFit,
    *,
    predict: Any = None,
    lost: Any = None,
    spectrum: tuple[Array, Array] | None = None,
) -> dict[str, Any]:
    """Return the summary that the command prints.

    Args:
        fit: The fitted model.
        predict: The energy density, with its unit, of the prediction; else the highest tested.
        lost: The fraction of stiffness that a part has lost, for its remaining life.
        spectrum: The energy densities in MPa, and the cycles, of blocks that repeat.
    """
    direct, load = fit.direct, fit.tested_loads[1]
    if predict is not None:
        load = ENERGY_DENSITY.read("--predict", predict)
    summary: dict[str, Any] = {
        "schema": SCHEMA,
        "method": fit.method,
        "failure_loss": direct.law.failure_loss,
        "prediction": _prediction(fit, load, lost),
    }
    if fit.law is not None:
        summary["parameters"] = {name: getattr(fit.law, name) for name in ("alpha", "m", "p")}
        summary["parameters"]["reference_energy_density_MPa"] = fit.law.reference_energy_density
    if fit.method == "law":
        summary["confidence"] = CONFIDENCE
        summary["parameter_bounds"] = {
            name: {"lower": lower, "upper": upper}
            for name, (lower, upper) in direct.parameter_bounds.items()
        }
        summary["log_life_scatter"] = direct.scatter if direct.freedom else None
    if spectrum is not None:
        life = fit.spectrum_life(*spectrum)
        summary["spectrum"] = {"life_cycles": life, "passes": life / float(sum(spectrum[1]))}
    return summary | {
        "undetermined": direct.undetermined,
        "specimens": [_specimen(outcome) for outcome in direct.outcomes],
        "warnings": fit.warnings([load, *(() if spectrum is None else spectrum[0])]),
    }
