"""A card's hyperelastic block from uniaxial, equibiaxial, planar and volumetric tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError, naming, suggest
from seal_fem.fitting.aged_states import AgedState, aged_rows
from seal_fem.fitting.curves import (
    CURVE_COLUMNS,
    MODES,
    VOLUME_COLUMNS,
    Curves,
    read_curve,
    read_volumetric,
)
from seal_fem.fitting.energy import (
    LAWS,
    Solution,
    fit_energy,
    mode_strains,
    nominal_stress,
    reach,
    unstable_from,
    weights,
)
from seal_fem.fitting.groups import set_points
from seal_fem.fitting.output import card_name, on_base, save_fit
from seal_fem.fitting.text import hyperelastic_text
from seal_fem.materials.card import Card, load_card
from seal_fem.materials.hyperelastic import HyperelasticLaw, Ogden
from seal_fem.tables import Files, listed
from seal_fem.tables.headers import mapping_by_column
from seal_fem.units import DRAWING_TEMPERATURE, Unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


POOR_FIT = 0.1
_STRAIN = Unit("", "100 %", 0, 19, positive=True)


@dataclass(frozen=True)
class HyperelasticFit:
    """A fitted law and the evidence for it.

    Attributes:
        law: The card's block, for the least aged rubber at the temperature nearest 23 °C.
        solution: Its constants.
        curves: The points that it was fitted to.
        volumetric: The fraction of volume lost and the pressure, if they were tested.
        states: Each state of ageing, the least aged first; one if the data name none.
        warnings: What the user should know before trusting it.
    """

    law: HyperelasticLaw
    solution: Solution
    curves: Curves
    volumetric: tuple[Array, Array] | None
    states: tuple[AgedState, ...]
    warnings: tuple[str, ...]

    def stress(self, mode: str, stretch: Array) -> Array:
        """Return the law's nominal stress in MPa, in any mode, tested or not."""
        return nominal_stress(type(self.law), self.law.constants, mode_strains(mode, stretch))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The fit as plain data."""
        limit = reach(self.curves)
        stretches = np.array([s for s in (0.7, 0.8, 0.9, 1.1, 1.25, 1.5, 2, 3, 5) if s <= limit])
        summary = {
            "schema": 1,
            "model": self.solution.block()["model"],
            "parameters": self.solution.parameters,
            "shear_modulus_MPa": self.law.shear_modulus,
            "bulk_modulus_MPa": self.law.bulk_modulus,
            "bulk_modulus_status": "estimated" if self.volumetric is None else "fitted",
            "stable_to_stretch": limit,
            "held_stable": self.solution.constrained,
            "rms_MPa": _errors(self.solution, self.curves)["rms_MPa"],
            "errors": _errors_by_mode(self.solution, self.curves),
            "predictions": {
                mode: {
                    "stretch": stretches.tolist(),
                    "nominal_stress_MPa": self.stress(mode, stretches).tolist(),
                }
                for mode in MODES
                if mode not in self.curves.modes
            },
            "modulus_factors": [
                {"temperature_degC": row.temperature, "factor": row.factor}
                for row in self.law.modulus_factors
            ],
            "states": [state.summary() for state in self.states],
            "warnings": list(self.warnings),
        }
        if self.volumetric is not None:
            lost, pressure = self.volumetric
            scatter = float(np.std(pressure - self.law.bulk_modulus * lost))
            summary["errors"]["volumetric"] = {
                "points": len(lost),
                "rms_MPa": scatter,
                "relative_rms": scatter / float(pressure.mean()),
            }
        return summary

    def card(self, name: str = "fitted", base: Any = None) -> Card:
        """Return a card that is ready to run, with the other blocks of `base` if one is given.

        Several states of ageing become the `aged` rows of the base's ageing block, if it has one.
        """
        table = {"name": name, "hyperelastic": self.law.to_table()}
        if len(self.states) > 1 and base is not None and (ageing := load_card(base).ageing):
            table["ageing"] = ageing.to_table() | {"aged": aged_rows(self.states, ageing)}
        return load_card(on_base(table, base))

    def plot(self) -> "Figure":
        """Return a figure of the data and the law in each mode."""
        from seal_fem.fitting.plots import hyperelastic_figure

        return hyperelastic_figure(self)

    def save(self, out: str | Path, base: Any = None) -> Path:
        """Write the card and the plot to a folder or a .toml name; return the card's path."""
        card = self.card(card_name(out), base).to_toml()
        return save_fit(out, "hyperelastic", card, self.plot(), self.summary)

    def __str__(self) -> str:
        return hyperelastic_text(self.summary)


def fit_hyperelastic(
    model: str,
    *,
    uniaxial: Files = (),
    biaxial: Files = (),
    planar: Files = (),
    volumetric: Files = (),
    residual: str = "relative",
    terms: int = 3,
    max_strain: float | str | None = None,
    columns: Sequence[str] = (),
) -> HyperelasticFit:
    """Fit a strain energy that is stable in every mode over the range of the data.

    Args:
        model: "neo-hooke", "mooney-rivlin", "yeoh" or "ogden".
        uniaxial: Files of uniaxial tension or compression.
        biaxial: Files of equibiaxial tension.
        planar: Files of planar tension (pure shear).
        volumetric: Files of confined or hydrostatic compression.
        residual: Whether "relative" or "absolute" errors in stress are minimised.
        terms: The most terms of an Ogden law.
        max_strain: Points beyond this nominal strain are left out.
        columns: `name=Header:unit` for each column under another header.
    """
    spelt = model.lower().replace("_", "-").replace("hookean", "hooke")
    if spelt not in LAWS:
        raise InputError(f"--model: '{model}' is not a model; {suggest(model, LAWS)}")
    if residual not in ("relative", "absolute"):
        raise InputError(f"--residual: cannot be '{residual}'; choose relative or absolute")
    if not 1 <= terms <= 6:
        raise InputError(f"--terms: cannot be {terms}; choose 1 to 6")
    files = {"uniaxial": uniaxial, "biaxial": biaxial, "planar": planar, "volumetric": volumetric}
    paths = {mode: listed(given) for mode, given in files.items()}
    mapping = mapping_by_column(columns, (*VOLUME_COLUMNS, *CURVE_COLUMNS))
    warnings: list[str] = []
    curves = _read_curves(paths, mapping, max_strain, warnings)
    volumes = [read_volumetric(path, mapping) for path in paths["volumetric"]]
    lost_and_pressure = tuple(map(np.concatenate, zip(*volumes, strict=True))) or None
    names = ", ".join(f"{mode} {Path(p).name}" for mode, group in paths.items() for p in group)
    with naming(names):
        fitter = _Fitter(LAWS[spelt], residual, terms, names, lost_and_pressure)
        return fitter.fit(curves, warnings)


def _read_curves(
    paths: Mapping[str, Sequence[str | Path]],
    mapping: Mapping[str, str],
    max_strain: float | str | None,
    warnings: list[str],
) -> Curves:
    tests = [read_curve(path, mode, mapping, warnings) for mode in MODES for path in paths[mode]]
    if not tests:
        raise InputError("a fit needs at least one of --uniaxial, --biaxial and --planar; add one")
    curves = Curves.join(tests)
    limit = np.inf if max_strain is None else _STRAIN.read("--max-strain", max_strain)
    if not (kept := abs(curves.stretch - 1) <= limit + 1e-12).any():
        raise InputError(f"--max-strain: {max_strain} leaves no points; raise it")
    return curves.where(kept)


@dataclass(frozen=True)
class _Fitter:
    law: type[HyperelasticLaw]
    residual: str
    terms: int
    names: str
    volumetric: Any

    def fit(self, curves: Curves, warnings: list[str]) -> HyperelasticFit:
        least_aged, *others = _ageing_states(curves)
        state, solution, points = self._state(*least_aged)
        # Constants are interpolated between states, which needs the same exponents in all.
        held = solution.constants[1::2] if self.law is Ogden else ()
        fitted = [(state, solution, points), *(self._state(*other, held) for other in others)]
        for aged, its_solution, its_points in fitted:
            found = _doubts(aged.law, its_solution, its_points)
            warnings += [f"At {aged.label}: {doubt}" if aged.label else doubt for doubt in found]
        if curves.strains[:, 1].max() < 0.02:
            warnings.append(
                "A seal works in compression, which these tests do not reach; "
                "add a compression or equibiaxial test to confirm the prediction."
            )
        states = tuple(state for state, _, _ in fitted)
        return HyperelasticFit(
            state.law, solution, points, self.volumetric, states, tuple(warnings)
        )

    def _state(
        self, condition: dict[str, float], curves: Curves, exponents: Sequence[float] = ()
    ) -> tuple[AgedState, Solution, Curves]:
        # Beside an age, a temperature is the oven's and not the test's.
        tested_at = {} if condition else _by_temperature(curves)
        if tested_at:
            curves = tested_at[min(tested_at, key=lambda at: abs(at - DRAWING_TEMPERATURE))]
        solution = fit_energy(
            self.law, curves, residual=self.residual, terms=self.terms, exponents=exponents
        )
        held = solution.constants[1::2] if self.law is Ogden else ()
        specimens = {}
        for name in filter(None, dict.fromkeys(curves.specimen.tolist())):
            try:
                points = curves.where(curves.specimen == name)
                specimens[name] = fit_energy(
                    self.law, points, residual=self.residual, exponents=held
                )
            except InputError as error:
                if condition:
                    raise InputError(f"specimen {name}: {error}") from None
        state = AgedState(
            condition,
            self._block(solution, curves, tested_at),
            solution.parameters,
            {name: alone.parameters for name, alone in specimens.items()},
            tuple(
                float(self.law.least_stiffness(np.zeros(3), s.constants))
                for s in specimens.values()
            ),
        )
        return state, solution, curves

    def _block(
        self, solution: Solution, curves: Curves, tested_at: Mapping[float, Curves]
    ) -> HyperelasticLaw:
        stretches = np.exp(curves.strains).round(9)
        valid: dict[str, Any] = {"stretch": {"min": stretches.min(), "max": stretches.max()}}
        source = f"Least squares on {self.residual} errors: {self.names}"
        table = {**solution.block(), "status": "fitted", "valid": valid, "source": source}
        if self.volumetric is None:
            table["source"] += ". The bulk modulus is an estimate."
        else:
            table["bulk_modulus"] = f"{_bulk_modulus(*self.volumetric)} MPa"
        if len(tested_at) > 1:
            valid["temperature"] = {
                "min": f"{min(tested_at)} degC",
                "max": f"{max(tested_at)} degC",
            }
            own = self._scale(solution, curves)
            table["modulus_factors"] = [
                {"temperature": f"{at} degC", "factor": self._scale(solution, points) / own}
                for at, points in tested_at.items()
            ]
        return self.law.from_table(table)

    def _scale(self, solution: Solution, curves: Curves) -> float:
        """Return the factor on the law that follows these points best."""
        factors = weights(curves, self.residual)
        model = factors * nominal_stress(self.law, solution.constants, curves.strains)
        return float(model @ (factors * curves.stress) / (model @ model))


def _ageing_states(curves: Curves) -> list[tuple[dict[str, float], Curves]]:
    """Return the points of each state, the least aged first."""
    for name, values in (("retention", curves.retention), ("time_h", curves.hours)):
        if np.isnan(values).all():
            continue
        if np.isnan(values).any():
            raise InputError(f"only some files give the {name}; add that column to the others")
        states = []
        for value in np.unique(values)[:: -1 if name == "retention" else 1].tolist():
            points = curves.where(values == value)
            ovens = _by_temperature(points) if name == "time_h" and value else {}
            states += [({name: value, "temperature_degC": at}, p) for at, p in ovens.items()]
            states += [] if ovens else [({name: value}, points)]
        return states
    return [({}, curves)]


def _by_temperature(curves: Curves) -> dict[float, Curves]:
    if np.isnan(curves.temperature).all():
        return {}
    if np.isnan(curves.temperature).any():
        raise InputError("only some files give the temperature; add that column to the others")
    settings = set_points(curves.temperature, 2.0)
    return {at: curves.where(settings == at) for at in np.unique(settings).tolist()}


def _bulk_modulus(lost: Array, pressure: Array) -> float:
    """Return the slope of the line through the points, which ignores slack in the fixture."""
    if len(np.unique(lost)) < 2:
        lost, pressure = np.append(lost, 0), np.append(pressure, 0)
    if not (np.ptp(lost) > 0 and (slope := np.polyfit(lost, pressure, 1)[0]) > 0):
        raise InputError(
            "the pressure does not rise as the volume falls; check the volumetric test"
        )
    return float(slope)


def _errors(solution: Solution, curves: Curves) -> dict[str, float]:
    miss = nominal_stress(solution.law, solution.constants, curves.strains) - curves.stress
    return {
        "points": len(miss),
        "rms_MPa": float(np.sqrt(np.mean(miss**2))),
        "relative_rms": float(np.linalg.norm(miss * weights(curves, "relative"))),
    }


def _errors_by_mode(solution: Solution, curves: Curves) -> dict[str, dict[str, float]]:
    return {mode: _errors(solution, curves.where(curves.mode == mode)) for mode in curves.modes}


def _doubts(law: HyperelasticLaw, solution: Solution, curves: Curves) -> list[str]:
    doubts = [
        f"The law misses the {mode} data by {errors['relative_rms']:.0%}; try another model, "
        "or --max-strain to fit only the range that the seal sees."
        for mode, errors in _errors_by_mode(solution, curves).items()
        if errors["relative_rms"] > POOR_FIT
    ]
    if solution.constrained:
        doubts.append("Plain least squares is unstable here; these are the best stable constants.")
    if onset := unstable_from(law, max(1.5 * reach(curves), 3)):
        doubts.append(f"Beyond the data, the law is unstable from a stretch of {onset:.2f}.")
    if not 0.01 < law.shear_modulus < 30:
        doubts.append(
            f"A shear modulus of {law.shear_modulus:.3g} MPa is unusual; check the units."
        )
    return doubts
