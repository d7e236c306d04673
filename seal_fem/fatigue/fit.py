"""Three ways to learn life from stiffness histories, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtri

from seal_fem.arrays import Array
from seal_fem.errors import InputError, SolveError, naming, suggest
from seal_fem.fatigue.history import History, Specimen, prepare
from seal_fem.fatigue.law import ASSUMED_M, SAME_LOAD, LawFit, Outcome, fit_law, load_levels
from seal_fem.fatigue.learned import PhysicsInformedNetwork, train_network, train_pinn
from seal_fem.materials.fatigue import (
    ENERGY_DENSITY,
    FAILURE_LOSS,
    LOAD_EXPONENT,
    DamageLaw,
    repeated_blocks_life,
)
from seal_fem.units import LENGTH, Unit

METHODS = ("law", "pinn", "network")
MAX_SPECIMENS = 2000
ODD_LIFE_RATIO = 5.0
MAX_DOUBT = 100.0  # the most that two standard errors of m may change an extrapolated life
LOST = Unit("", "10 %", 0, 1)


class Model(Protocol):
    """What every method yields. Energy densities are in MPa."""

    def damage(self, cycles: ArrayLike, energy_density: ArrayLike) -> Array:
        """Return the fraction of stiffness lost."""

    def remaining_life(self, energy_density: ArrayLike, damage: ArrayLike) -> Array:
        """Return the cycles from a given damage to failure."""


@dataclass(frozen=True, eq=False)
class FatigueFit:
    """A fitted model.

    Attributes:
        method: One of `METHODS`.
        model: What predicts damage and life, from plain arrays and without checks.
        direct: The direct fit of the law, which gives every method its specimens' initial
            stiffness, and tells what the data can determine.
    """

    method: str
    model: Model
    direct: LawFit

    @property
    def law(self) -> DamageLaw | None:
        """The constants that this method learned; the data-only network has none."""
        if isinstance(self.model, PhysicsInformedNetwork):
            return self.model.law
        return self.model if isinstance(self.model, DamageLaw) else None

    @property
    def tested_loads(self) -> tuple[float, float]:
        """The least and greatest energy density, in MPa, at which a test gave a life."""
        loads = [o.energy_density for o in self.direct.outcomes if o.life is not None]
        return min(loads), max(loads)

    def life(self, energy_density: Any, *, lost: Any = 0) -> float:
        """Return the median cycles to failure at a load such as "0.4 MPa".

        With `lost`, they are those left to a part that has lost that fraction of its stiffness.
        """
        load = ENERGY_DENSITY.read("--predict", energy_density)
        return float(self.lives([load], LOST.read("--lost", lost))[0])

    def spectrum_life(self, energy_densities: ArrayLike, cycles: ArrayLike) -> float:
        """Return the cycles to failure under blocks at loads in MPa, repeated in order."""
        return repeated_blocks_life(cycles, self.lives(energy_densities))

    def lives(self, energy_densities: ArrayLike, damage: float = 0.0) -> Array:
        """Return the cycles left at loads in MPa; refuse a load of which the data say nothing."""
        loads = np.ravel(energy_densities).astype(float)
        loaded, lives = loads > 0, np.full(len(loads), np.inf)
        for load in self._untested(loads):
            reach = abs(np.log(load / np.clip(load, *self.tested_loads)))
            if self.direct.m_assumed or 2 * self.direct.m_error * reach > np.log(MAX_DOUBT):
                tested = " to ".join(dict.fromkeys(f"{w:.3g}" for w in self.tested_loads))
                raise InputError(
                    f"energy density: lives at {tested} MPa cannot determine m well enough for a "
                    f"life at {load:.3g} MPa; test at another load, or give m with --m"
                )
        lives[loaded] = self.model.remaining_life(loads[loaded], damage)
        if not (found := np.isfinite(lives[loaded])).all():
            raise SolveError(
                f"the {self.method} method gives no finite life at "
                f"{loads[loaded][~found][0]:.3g} MPa; stay nearer the tested loads"
            )
        return lives

    def _untested(self, loads: Array) -> Array:
        low, high = self.tested_loads
        return loads[(loads > 0) & ((loads < low / SAME_LOAD) | (loads > high * SAME_LOAD))]

    def block(self, *, material_length: Any = None) -> DamageLaw:
        """Return the fatigue block of a material card."""
        if self.law is None:
            raise InputError("--method: a network has no law for a card; use law or pinn")
        if self.direct.m_assumed:
            raise InputError(
                "energy density: one load level cannot determine m, which a card needs; test at a "
                "second load, or give a known exponent with --m"
            )
        if material_length is not None:
            LENGTH.read("--material-length", material_length)
        outcomes, (low, high) = self.direct.outcomes, self.tested_loads
        files = sorted({Path(o.specimen.history.source).name for o in outcomes} - {""})
        source = f"The {self.method} fit to {len(outcomes)} specimens"
        source += f" in {', '.join(files[:3])}{', ...' * (len(files) > 3)}" if files else ""
        if loose := self.direct.undetermined:
            source += f"; they do not determine {' or '.join(loose)}"
        return self.law.replace(
            material_length=material_length,
            source=source,
            status="estimated" if loose else "fitted",
            valid={"energy_density": {"min": f"{low} MPa", "max": f"{high} MPa"}},
        )

    def warnings(self, energy_densities: ArrayLike = ()) -> list[str]:
        """Return what limits the trust in this fit, and in its predictions at some loads."""
        direct, notes = self.direct, []
        if direct.m_assumed:
            notes.append(
                f"The data cannot determine m, nor so alpha, from one load level: m is fixed at "
                f"{ASSUMED_M:g}, and life is given at that load only. Test at a second load."
            )
        elif "m" in direct.undetermined:
            notes.append("The data cannot determine m: test over a wider range of loads.")
        if "p" in direct.undetermined:
            notes.append("The data cannot determine p: read more often, or test to a greater loss.")
        if direct.freedom < 1:
            notes.append("There are too few specimens to show their scatter, or to give bounds.")
        if not any(outcome.observed_life for outcome in direct.outcomes):
            notes.append("No specimen reached the failure criterion: every life is extrapolated.")
        if len(beyond := self._untested(np.ravel(energy_densities))):
            notes.append(
                "The life at {:.3g} MPa is extrapolated: the tests gave lives from {:.3g} to "
                "{:.3g} MPa.".format(beyond[0], *self.tested_loads)
            )
        levels = load_levels([outcome for outcome in direct.outcomes if outcome.life])
        return notes + _odd_lives(levels) + _lack_of_fit(levels, direct.law)


def _odd_lives(levels: Sequence[Sequence[Outcome]]) -> list[str]:
    notes = []
    for level in levels:
        lives = np.array([outcome.life for outcome in level])
        longest = level[int(lives.argmax())]
        notes += [
            f"Specimen {outcome.name} fails {ratio:.0f} times sooner than "
            f"{longest.name} at the same load. Both are kept; check their records."
            for outcome, ratio in zip(level, lives.max() / lives, strict=True)
            if ratio > ODD_LIFE_RATIO
        ]
    return notes


def _lack_of_fit(levels: Sequence[Sequence[Outcome]], law: DamageLaw) -> list[str]:
    """Say so if the law misses whole load levels by more than their own scatter explains."""
    misses = [np.log([o.life / law.life(o.energy_density) for o in level]) for level in levels]
    spare_levels, repeats = len(levels) - 2, sum(map(len, levels)) - len(levels)
    if spare_levels < 1 or repeats < 1:
        return []
    between = sum(len(miss) * miss.mean() ** 2 for miss in misses) / spare_levels
    within = sum(len(miss) * miss.var() for miss in misses) / repeats
    factors = np.exp([abs(miss.mean()) for miss in misses])
    if factors.max() < 1.2 or between < fdtri(spare_levels, repeats, 0.99) * within:
        return []
    return [
        f"The lives do not follow one power of the load: the law misses those at "
        f"{levels[int(factors.argmax())][0].energy_density:.3g} MPa by a factor of "
        f"{factors.max():.1f}. Fit only the loads near the one in service."
    ]


def fit_specimens(
    specimens: Sequence[Specimen], method: str, failure_loss: float, m: float | None, seed: int
) -> FatigueFit:
    """Fit prepared specimens, with options that are already checked."""
    direct = fit_law(specimens, failure_loss, m)
    model: Model = direct.law
    if method == "pinn":
        m = ASSUMED_M if direct.m_assumed else m
        model = train_pinn(direct.outcomes, failure_loss, m, seed)
    elif method == "network":
        model = train_network(direct.outcomes, failure_loss, seed)
    return FatigueFit(method, model, direct)


def known_method(method: str) -> str:
    """Return a method's name as `METHODS` spells it."""
    if method.lower() not in METHODS:
        raise InputError(f"--method: '{method}' is not a method; {suggest(method, METHODS)}")
    return method.lower()


def fit_fatigue(
    histories: Sequence[History],
    *,
    method: str = "law",
    failure_loss: Any = 0.25,
    m: float | None = None,
    seed: int = 0,
) -> FatigueFit:
    """Fit a model of damage and life to stiffness histories.

    Args:
        histories: One for each specimen.
        method: `law`, `pinn` or `network`.
        failure_loss: The loss of stiffness that counts as failure, such as "25 %".
        m: The exponent of the load, if it is known and is not to be fitted.
        seed: Selects a network's first weights.
    """
    method, loss = known_method(method), FAILURE_LOSS.read("--failure-loss", failure_loss)
    if m is not None and method == "network":
        raise InputError("--m: a network has no exponent; use --method law or pinn")
    m = None if m is None else LOAD_EXPONENT.read("--m", m)
    if not 0 < len(histories) <= MAX_SPECIMENS:
        raise InputError(f"specimen: there are {len(histories):,}; give 1 to {MAX_SPECIMENS:,}")
    specimens = [prepare(history, loss) for history in histories]
    with naming(histories[0].source):
        return fit_specimens(specimens, method, loss, m, seed)
