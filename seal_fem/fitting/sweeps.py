"""Dynamic mechanical tests, read into isotherms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fitting.groups import Points, set_points
from seal_fem.tables import Column, read_table

COLUMNS = (
    Column("frequency", "Hz", ("freq", "f", "angular frequency", "ang frequency", "omega")),
    Column("temperature", "degC", ("temp", "T", "Ts", "sample temperature")),
    Column.optional("storage modulus", "MPa", "E'", "E_stor", "E storage", "storage"),
    Column.optional("loss modulus", "MPa", "E''", "E_loss", "loss"),
    Column.optional("shear storage modulus", "MPa", "G'", "G_stor", "storage modulus G'"),
    Column.optional("shear loss modulus", "MPa", "G''", "G_loss", "loss modulus G''"),
    Column.optional("tan delta", "", "tan(delta)", "tan δ", "loss factor"),
    Column.optional(
        "strain amplitude",
        "",
        "amplitude",
        "dynamic strain",
        "strain dyn",
        "oscillation strain",
        "strain",
    ),
)
MAX_DRIFT = 6.0  # K within one isotherm
MAX_ISOTHERMS = 200


@dataclass(frozen=True)
class Sweeps(Points):
    """Test points, as tensile moduli in MPa. What a file does not give is NaN.

    `temperature` is that of the point's isotherm.
    """

    temperature: Array
    frequency: Array
    amplitude: Array
    storage: Array
    loss: Array

    @property
    def in_strain_sweep(self) -> Array:
        """Whether each point has three or more amplitudes at its temperature and frequency."""
        group = np.unique(
            self.temperature + 1j * set_points(np.log(self.frequency), 0.002), return_inverse=True
        )[1]
        known = self.amplitude > 0
        # Amplitudes within a factor of 1.5 count as one.
        levels = np.unique(group[known] + 1j * np.round(np.log(self.amplitude[known]) / 0.4))
        return known & (np.bincount(levels.real.astype(int), minlength=len(group))[group] >= 3)


def read_sweeps(
    paths: Sequence[str | Path], mapping: Sequence[str], *, shear: bool, warnings: list[str]
) -> Sweeps:
    """Read the files of a test, and add to `warnings` what was left out."""
    sweeps = Sweeps.join([_read(path, mapping, shear) for path in paths])
    bad = (sweeps.storage <= 0) | ~(sweeps.loss > 0)
    if bad.all():
        raise InputError(f"{paths[0]}: no row has positive moduli; check the test")
    if bad.any():
        warnings.append(
            f"{bad.sum()} of {len(bad)} rows have a missing or non-positive modulus and were left "
            "out. No real material gives that: check the test."
        )
    sweeps = sweeps.where(~bad)
    return replace(sweeps, temperature=_isotherms(sweeps, str(paths[0])))


def _read(path: str | Path, mapping: Sequence[str], shear: bool) -> Sweeps:
    table = read_table(path, COLUMNS, mapping)
    absent = np.full(len(table.lines), np.nan)
    table.require(table["frequency"] > 0, "frequency must be above zero; correct it")
    table.require(abs(table["temperature"] - 150) < 350, "temperature is outside -200 to 500 °C")
    prefix = "" if {"storage modulus", "loss modulus"} & set(table) else "shear "
    storage = table.get(f"{prefix}storage modulus", absent)
    loss = table.get(f"{prefix}loss modulus", storage * table.get("tan delta", absent))
    if np.isnan(loss).all():
        raise InputError(
            f"{table.source}: has no column 'loss modulus (MPa)'; rename one, "
            'or map it with --column "loss modulus=HEADER:MPa"'
        )
    amplitude = table.get("strain amplitude", absent)
    table.require(
        ~(amplitude > 2), "the amplitude is over 200 %; a percentage needs (%) in its header"
    )
    # In incompressible rubber E = 3 G, and a shear γ does the work of a tensile strain γ/√3.
    ratio = 3.0 if shear or prefix else 1.0
    return Sweeps(
        table["temperature"],
        table["frequency"],
        amplitude / ratio**0.5,
        ratio * storage,
        ratio * loss,
    )


def _isotherms(sweeps: Sweeps, source: str) -> Array:
    """Return the temperature of each point's isotherm."""
    measured = sweeps.temperature
    settings = set_points(measured, 0.9)
    tested = set_points(np.log(sweeps.frequency), 0.002)
    # Readings taken while the oven settled form a group of their own, at other frequencies.
    values, counts = np.unique(settings, return_counts=True)
    for value in values[np.argsort(counts)] if len(values) <= 2 * MAX_ISOTHERMS else ():
        here = settings == value
        near = ~here & (abs(settings - value) < MAX_DRIFT / 2)
        if near.any():
            there = settings == settings[near][np.argmin(abs(settings[near] - value))]
            if not np.isin(tested[here], tested[there]).any():
                settings[here] = settings[there][0]
    values = np.unique(settings)
    for value in values:
        here = settings == value
        if np.ptp(measured[here]) > MAX_DRIFT or len(values) > MAX_ISOTHERMS:
            raise InputError(
                f"{source}: the temperature drifts or ramps near {value:.1f} °C; give frequency "
                f"sweeps at steady temperatures, at most {MAX_ISOTHERMS} of them"
            )
    return settings
