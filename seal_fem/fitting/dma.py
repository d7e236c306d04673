"""A master curve, WLF constants and a card's loss block from dynamic mechanical tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fitting.loss import LossConstants, fit_loss
from seal_fem.fitting.output import card_name, on_base, save_fit
from seal_fem.fitting.shifting import (
    Isotherm,
    Superposition,
    entropic_factor,
    fit_wlf,
    isotherms,
    superpose,
)
from seal_fem.fitting.sweeps import Sweeps, read_sweeps
from seal_fem.fitting.text import dma_text
from seal_fem.materials.card import Card, load_card
from seal_fem.materials.loss import MaierGoritz, wlf_log_shift
from seal_fem.tables import Files, listed
from seal_fem.units import TEMPERATURE, limits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WLF_TOLERANCE = 0.15  # decades, rms
LOSS_TOLERANCE = 0.15  # relative, rms
SCATTER_TOLERANCE = 0.03  # decades
# A loss law that follows every point this well also fixes the shift between distant isotherms.
JOINT_TOLERANCE = 0.05


@dataclass(frozen=True)
class DmaFit:
    """Shifted isotherms and the laws through them.

    Attributes:
        sweeps: The points that were kept, as tensile moduli.
        isotherms: The frequency sweeps that were shifted, coldest first.
        superposition: How they were shifted.
        shifts: log10 of each one's shift to the reference temperature.
        c1: The first WLF constant.
        c2: The second, in K.
        reference: The reference temperature in °C.
        law: The card's loss block; None if no rubber has such constants.
        loss_error: The law's rms relative error over its stated range.
        notes: Warnings from reading and fitting.
    """

    sweeps: Sweeps
    isotherms: tuple[Isotherm, ...]
    superposition: Superposition
    shifts: Array
    c1: float
    c2: float
    reference: float
    law: MaierGoritz | None
    loss_error: float
    notes: tuple[str, ...]

    @property
    def temperatures(self) -> Array:
        """The temperature of each isotherm."""
        return np.array([curve.temperature for curve in self.isotherms])

    def wlf(self, temperature: Array) -> Array:
        """Return log10 of the fitted WLF shift."""
        return wlf_log_shift(temperature, c1=self.c1, c2=self.c2, reference=self.reference)

    @property
    def wlf_error(self) -> float:
        """The rms distance in decades of the measured shifts from the WLF equation."""
        return float(np.sqrt(np.mean((self.shifts - self.wlf(self.temperatures)) ** 2)))

    @property
    def master_curve(self) -> list[tuple[Array, Array]]:
        """For each isotherm, the reduced frequency in Hz, and rows of loss and any storage."""
        vertical = entropic_factor(self.temperatures, self.reference) ** self.superposition.entropic
        return [
            (10 ** (curve.frequency + shift), 10**curve.moduli / factor)
            for curve, shift, factor in zip(self.isotherms, self.shifts, vertical, strict=True)
        ]

    @property
    def warnings(self) -> list[str]:
        """What the user should know before trusting the fit."""
        found, temperatures = list(self.notes), self.temperatures
        if self.wlf_error > WLF_TOLERANCE:
            found.append(
                f"WLF does not fit these shifts: the rms error is {self.wlf_error:.2f} decades. "
                "It holds only above the glass transition; fit the isotherms above it alone."
            )
        doubts = {
            "do not superpose": self.superposition.scatter > SCATTER_TOLERANCE,
            "do not overlap": self.superposition.gaps > 0.1,
            "do not stiffen on cooling": np.diff(self.shifts) > -0.01,
        }
        for doubt, pairs in doubts.items():
            if pairs.any():
                spans = [
                    f"{temperatures[i]:.0f} and {temperatures[i + 1]:.0f}"
                    for i in np.flatnonzero(pairs)
                ]
                found.append(
                    f"The isotherms at {', '.join(spans)} °C {doubt}: their shifts are uncertain."
                )
        if not temperatures[0] - 2 <= self.reference <= temperatures[-1] + 2:
            found.append(
                "The reference temperature is outside the data: the shift is extrapolated."
            )
        return found

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The fit as plain data."""
        rows = np.transpose([self.temperatures, self.shifts, self.wlf(self.temperatures)]).tolist()
        return {
            "schema": 1,
            "points": len(self.sweeps.loss),
            "wlf": {
                "c1": self.c1,
                "c2_K": self.c2,
                "reference_temperature_degC": self.reference,
                "rms_decades": self.wlf_error,
                "fits": self.wlf_error <= WLF_TOLERANCE,
            },
            "shifts": [
                dict(zip(("temperature_degC", "log_shift", "wlf"), r, strict=True)) for r in rows
            ],
            "master_curve": {
                "scatter": float(10 ** self.superposition.scatter.mean() - 1),
                "vertical_shift": "density and temperature"
                if self.superposition.entropic
                else "none",
            },
            "loss": self.law and _loss_summary(self.law, self.loss_error),
            "warnings": self.warnings,
        }

    def card(self, name: str = "fitted", base: Any = None) -> Card:
        """Return a card with the loss block, and the other blocks of `base`.

        With no base, the stiffness is estimated from the storage modulus.
        """
        return load_card(self._card_table(name, base))

    def _card_table(self, name: str, base: Any) -> dict[str, Any]:
        if self.law is None:
            raise InputError("these data give no loss law to put on a card; check their units")
        table = {"schema": 1, "name": name, "loss": self.law.to_table()}
        if base is not None:
            return on_base(table, base)
        nearest = self.isotherms[np.argmin(abs(self.temperatures - self.reference))]
        if len(nearest.moduli) == 1:
            return table
        modulus = float(10 ** nearest.moduli[1, 0])
        table["hyperelastic"] = {
            "model": "neo-hooke",
            "c10": f"{modulus / 6} MPa",
            "bulk_modulus": f"{max(2000, 10 * modulus)} MPa",
            "status": "estimated",
            "source": f"A sixth of the storage modulus at {10 ** nearest.frequency[0]:.3g} Hz and "
            f"{nearest.temperature:.0f} °C, which overstates the stiffness at large strain",
        }
        return table

    def plot(self) -> "Figure":
        """Return a figure of the master curve, the shifts and the loss law."""
        from seal_fem.fitting.plots import dma_figure

        return dma_figure(self)

    def save(self, out: str | Path, base: Any = None) -> Path:
        """Write the card and the plot to a folder or a .toml name; return the card's path."""
        table = self._card_table(card_name(out), base)
        if base is None and "hyperelastic" not in table:
            text = '# Before use, add a line such as base = "nbr-70".\n' + tomli_w.dumps(table)
        else:
            text = load_card(table).to_toml()
        return save_fit(out, "dma", text, self.plot(), self.summary)

    def __str__(self) -> str:
        return dma_text(self.summary)


def _loss_summary(law: MaierGoritz, error: float) -> dict[str, Any]:
    coldest, warmest = limits(law.valid.temperature or 0.0)
    return {
        "floor_MPa": law.floor,
        "floor_exponent": law.floor_exponent,
        "peak_MPa": law.peak,
        "peak_slope_MPa_Hz": law.peak_slope,
        "peak_amplitude": law.peak_amplitude,
        "relative_rms": error,
        "temperature_degC": {"min": coldest, "max": warmest},
    }


def fit_dma(
    files: Files,
    *,
    reference_temperature: Any,
    shear: bool = False,
    columns: Sequence[str] = (),
) -> DmaFit:
    """Shift frequency sweeps onto a master curve, and fit WLF and the loss law.

    Args:
        files: Frequency sweeps at three or more temperatures, and any strain sweeps.
        reference_temperature: The master curve's temperature, with its unit.
        shear: Whether "storage modulus" and "loss modulus" are in shear, as G' and G'' always are.
        columns: `name=Header:unit` for each column under another header.
    """
    reference = TEMPERATURE.read("--reference-temperature", reference_temperature)
    paths = listed(files)
    if not paths:
        raise InputError("a fit needs at least one file of sweeps; add one")
    notes: list[str] = []
    sweeps = read_sweeps(paths, columns, shear=shear, warnings=notes)
    curves = isotherms(sweeps)
    if len(curves) < 3:
        raise InputError(
            f"{paths[0]}: WLF needs sweeps of three or more frequencies at three or more "
            f"temperatures, and the data have {len(curves)}; give all the files of the test"
        )
    superposition = superpose(curves)
    temperatures = np.array([curve.temperature for curve in curves])
    c1, c2, origin = fit_wlf(temperatures, superposition.shifts, reference)
    if not c1 * np.ptp(temperatures) / c2 > 0.01:
        raise InputError(
            f"{paths[0]}: the moduli do not rise on cooling, so they give no shift; "
            "check the temperature column"
        )
    constants, points = _loss_law(sweeps, c1, c2, reference, notes)
    names = ", ".join(Path(path).name for path in paths)
    try:
        law = _loss_block(constants, points, reference, names)
    except InputError as error:
        law = None
        notes.append(f"No rubber has the loss law that these data give ({error}).")
    shifts, (c1, c2) = superposition.shifts - origin, (constants.c1, constants.c2)
    return DmaFit(
        sweeps,
        tuple(curves),
        superposition,
        shifts,
        c1,
        c2,
        reference,
        law,
        constants.error,
        tuple(notes),
    )


def _loss_law(
    sweeps: Sweeps, c1: float, c2: float, reference: float, notes: list[str]
) -> tuple[LossConstants, Sweeps]:
    """Fit the law over as wide a range of temperature as it can follow; return those points."""
    swept_at = np.unique(sweeps.temperature[sweeps.in_strain_sweep])
    if len(swept_at):
        sweeps = sweeps.where(sweeps.amplitude > 0)
    else:
        notes.append("With no strain sweeps, the loss law cannot depend on the strain amplitude.")
    temperatures = np.unique(sweeps.temperature)
    if len(swept_at) and len(temperatures) >= 3:
        joint = fit_loss(sweeps, c1=c1, c2=c2, reference=reference, free_wlf=True)
        if joint.error < JOINT_TOLERANCE:
            return joint, sweeps
    centre = swept_at[np.argmin(abs(swept_at - reference))] if len(swept_at) else reference
    shifts = wlf_log_shift(np.append(temperatures, centre), c1=c1, c2=c2, reference=reference)
    distance = abs(shifts[:-1] - shifts[-1])
    found = None
    for furthest in np.sort(distance):
        points = sweeps.where(np.isin(sweeps.temperature, temperatures[distance <= furthest]))
        constants = fit_loss(points, c1=c1, c2=c2, reference=reference)
        if found and constants.error > LOSS_TOLERANCE:
            span = " to ".join(
                dict.fromkeys(f"{t:.0f}" for t in np.sort(found[1].temperature)[[0, -1]])
            )
            notes.append(
                f"The loss law cannot follow every isotherm: it is fitted at {span} °C only. "
                "Set the reference to the service temperature."
            )
            break
        found = constants, points
    assert found
    if found[0].error > LOSS_TOLERANCE:
        notes.append(f"The loss law misses the data by {found[0].error:.0%}.")
    return found


def _loss_block(
    constants: LossConstants, points: Sweeps, reference: float, names: str
) -> MaierGoritz:
    ranges = {
        "temperature": (points.temperature, "degC"),
        "frequency": (points.frequency, "Hz"),
        "strain_amplitude": (points.amplitude[points.amplitude > 0], ""),
    }
    return MaierGoritz.from_table(
        {
            "floor": f"{constants.floor} MPa",
            "floor_exponent": constants.floor_exponent,
            "peak": f"{constants.peak} MPa",
            "peak_slope": f"{constants.peak_slope} MPa/Hz",
            "peak_amplitude": constants.peak_amplitude,
            "wlf_c1": constants.c1,
            "wlf_c2": f"{constants.c2} K",
            "reference_temperature": f"{reference} degC",
            "status": "fitted",
            "source": f"Least squares, to {constants.error:.1%} rms: {names}",
            "valid": {
                name: {"min": f"{values.min()} {unit}", "max": f"{values.max()} {unit}"}
                for name, (values, unit) in ranges.items()
                if len(values)
            },
        }
    )
