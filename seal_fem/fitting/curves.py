"""Stress-strain and volumetric tests, read into one form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fitting.groups import Points
from seal_fem.tables import Column, NoHeaderError, Table, read_grid, read_table
from seal_fem.tables.headers import fits, known_unit
from seal_fem.units import convert

# Logarithmic principal strains for a unit strain along the load; the last direction is free.
MODES = {"uniaxial": (1, -0.5, -0.5), "biaxial": (1, 1, -2), "planar": (1, 0, -1)}
MAX_STRETCH = 20.0


_STRAINS = (
    Column.optional("stretch", "", "stretch ratio", "extension ratio", "lambda", "λ"),
    Column.optional(
        "strain", "", "nominal strain", "engineering strain", "eng strain", "tensile strain"
    ),
    Column.optional("true strain", "", "logarithmic strain", "log strain", "hencky strain"),
    Column.optional("compressive strain", ""),
)
_STRESSES = (
    Column.optional(
        "nominal stress", "MPa", "engineering stress", "eng stress", "stress", "tensile stress"
    ),
    Column.optional("true stress", "MPa", "cauchy stress"),
    Column.optional("compressive stress", "MPa"),
)
_CONDITIONS = (
    Column("specimen", None, ("sample", "specimen id", "replicate"), required=False),
    Column("retention", "", required=False),
    Column("compression set", "%", required=False),
    Column("time", "*", ("ageing time", "aging time"), required=False),
    Column("temperature", "degC", ("temp",), required=False),
)
_VOLUMES = (
    Column.optional("volume ratio", "", "J", "V/V0", "relative volume"),
    Column.optional("volumetric strain", "", "volume strain", "volume change", "strain"),
)
_PRESSURES = (Column.optional("pressure", "MPa", "hydrostatic pressure", "stress"),)
CURVE_COLUMNS = (*_STRAINS, *_STRESSES, *_CONDITIONS)
VOLUME_COLUMNS = (*_VOLUMES, *_PRESSURES)


@dataclass(frozen=True)
class Curves(Points):
    """Test points: stretch along the load and nominal stress in MPa.

    A condition that a file does not give is NaN, and such a specimen is empty text.
    """

    mode: Array
    stretch: Array
    stress: Array
    specimen: Array
    retention: Array
    hours: Array
    temperature: Array

    @property
    def modes(self) -> list[str]:
        """The modes that were tested."""
        return [mode for mode in MODES if (self.mode == mode).any()]

    @property
    def strains(self) -> Array:
        """The logarithmic principal strains of each point."""
        directions = sum(np.outer(self.mode == mode, unit) for mode, unit in MODES.items())
        return np.log(self.stretch)[:, None] * directions


def _read(path: str | Path, columns: Sequence[Column], mapping: Mapping[str, str]) -> Table:
    names = {column.name for column in columns}
    return read_table(path, columns, [text for name, text in mapping.items() if name in names])


def _first_of(table: Table, columns: Sequence[Column], mapping: Mapping[str, str]) -> str:
    """Return the column that the user mapped, or else the first that the file has."""
    present = [column.name for column in columns if column.name in table]
    if not present:
        raise InputError(
            f"{table.source}: has no column "
            + " or ".join(f"'{column.label}'" for column in columns[:3])
            + f'; rename one, or map it with --column "{columns[0].name}=HEADER"'
        )
    return min(present, key=lambda name: name not in mapping)


def read_curve(
    path: str | Path, mode: str, mapping: Mapping[str, str], warnings: list[str]
) -> Curves:
    """Read one test file, nominal or true, and add to `warnings` what was assumed or left out."""
    try:
        table = _read(path, CURVE_COLUMNS, mapping)
    except NoHeaderError as error:
        table = _without_header(path, error, warnings)
    strain_name = _first_of(table, _STRAINS, mapping)
    stress_name = _first_of(table, _STRESSES, mapping)
    strain, stress = table[strain_name], table[stress_name]
    given = ~np.isnan(strain + stress)
    with np.errstate(over="ignore"):
        stretch = {
            "stretch": strain,
            "strain": 1 + strain,
            "true strain": np.exp(strain),
            "compressive strain": 1 - abs(strain),
        }[strain_name]
    table.require(
        ~given | ((stretch > 1 / MAX_STRETCH) & (stretch < MAX_STRETCH)),
        f"{strain_name} gives a stretch outside {1 / MAX_STRETCH:g} to {MAX_STRETCH:g}; a stretch "
        "is 1 when unloaded, and a strain in percent needs the header 'strain (%)'",
    )
    table.require(~(abs(stress) > 1e4), f"{stress_name} is above 10 GPa; check its unit")
    if stress_name == "true stress":
        stress = stress / stretch
    elif stress_name == "compressive stress":
        stress = -abs(stress)
    if not given.all():
        warnings.append(f"{table.source}: {(~given).sum()} rows without a value were left out.")
    work = (stress * np.log(stretch))[given]
    if not work.sum() > 0.8 * abs(work).sum():
        raise InputError(
            f"{table.source}: the stress does not follow the sign of the strain; in compression "
            "both are negative (a stretch is below 1), and a stretch is 1, not 0, when unloaded"
        )
    curves = Curves(np.full(len(stress), mode), stretch, stress, *_conditions(table)).where(given)
    return _before_break(curves, table.source, warnings)


def _without_header(path: str | Path, refusal: InputError, warnings: list[str]) -> Table:
    """Read two bare columns, if one starts near one and the other near zero."""
    grid = read_grid(path)
    is_stretch = (abs(grid[0] - 1) < 0.25) & (grid > 0).all(axis=0)
    if grid.shape[1] != 2 or is_stretch.sum() != 1:
        raise refusal
    stretch, stress = (1, 2) if is_stretch[0] else (2, 1)
    table = read_table(path, CURVE_COLUMNS, [f"stretch={stretch}", f"nominal stress={stress}:MPa"])
    # Rubber in psi or kPa would read as a modulus of hundreds.
    if not abs(table["nominal stress"]).sum() < 30 * abs(table["stretch"] - 1).sum():
        raise refusal
    warnings.append(
        f"{path}: has no header; column {stretch} is taken as the stretch and column {stress} as "
        f'nominal stress in MPa. If not, map them, as in --column "nominal stress={stress}:psi".'
    )
    return table


def _conditions(table: Table) -> tuple[Array, Array, Array, Array]:
    absent = np.full(len(table.lines), np.nan)
    retention = table.get("retention", 1 - table.get("compression set", absent) / 100)
    table.require(
        ~((retention <= 0) | (retention > 1.5)),
        "the retention is not between 0 and 1.5; a percentage needs (%) in its header",
    )
    hours = absent
    # Seconds and minutes are the clock of the test machine, not an age.
    if "time" in table and (unit := table.units["time"]) and fits(unit, "h"):
        if convert(1.0, known_unit(unit, "h"), "h") > 0.5:
            hours = convert(table["time"], known_unit(unit, "h"), "h")
    elif "time" in table and 3 * len(np.unique(table["time"])) <= len(absent):
        raise InputError(f"{table.source}: time has no known unit; head it 'time (h)'")
    specimen = table.get("specimen", np.full(len(absent), ""))
    return specimen, retention.round(9), hours, table.get("temperature", absent)


def _before_break(curves: Curves, source: str, warnings: list[str]) -> Curves:
    """Leave out the points past each peak of tension at which most of the load has gone."""
    kept = np.ones(len(curves.stress), bool)
    # Each curve is a run of rows that ends where the stretch falls back.
    ends = np.flatnonzero(np.diff(curves.stretch) < -0.2 * (curves.stretch[:-1] - 1).clip(0.05))
    for rows in np.split(np.arange(len(kept)), ends + 1):
        peak = rows[np.argmax(curves.stress[rows])]
        after = rows[rows > peak]
        same = curves.specimen[after] == curves.specimen[peak]
        further = curves.stretch[after] > max(curves.stretch[peak], 1.1)
        slack = curves.stress[after] < 0.5 * curves.stress[peak]
        if len(after) and (same & further).all() and slack[-1] and curves.stretch[peak] > 1.1:
            kept[after] = False
    if not kept.all():
        warnings.append(f"{source}: {(~kept).sum()} points after the break were left out.")
    return curves.where(kept)


def read_volumetric(path: str | Path, mapping: Mapping[str, str]) -> tuple[Array, Array]:
    """Return the fraction of volume lost and the pressure in MPa, both positive in compression."""
    table = _read(path, VOLUME_COLUMNS, mapping)
    name = _first_of(table, _VOLUMES, mapping)
    lost = abs(table[name] - (name == "volume ratio"))
    pressure = abs(table[_first_of(table, _PRESSURES, mapping)])
    table.require(~(lost > 0.4), f"{name} changes the volume by over 40 %; check its unit")
    given = ~np.isnan(lost + pressure)
    return lost[given], pressure[given]
