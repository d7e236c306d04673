"""Oven data from a table: any measure of decay, as readings at each squeeze."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from seal_fem.ageing.curve import Readings, group_numbers
from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.materials.ageing import AgedProperty
from seal_fem.tables import Column, Table, read_table
from seal_fem.tables.headers import parse_mapping
from seal_fem.units import TEMPERATURE

SAME_SQUEEZE = 0.02  # Specimens differ in height, so one spacer gives a spread of squeezes.
SAME_OVEN = 1.5  # K


COLUMNS = (
    Column(
        "temperature",
        "degC",
        ("temp", "ageing temperature", "aging temperature", "oven temperature"),
        gaps="keep",
    ),
    Column("time", "h", ("ageing time", "aging time", "exposure time", "duration", "age")),
    Column.optional("compression set", "", "set", "cs", "permanent set"),
    Column.optional("original height", "mm", "h0", "initial height", "original thickness"),
    Column.optional("compressed height", "mm", "h1", "spacer height", "groove depth"),
    Column.optional("recovered height", "mm", "h2", "final height", "recovered thickness"),
    Column.optional("stress relaxation", "", "relaxation"),
    Column.optional("retained force", "", "force retention", "F/F0"),
    Column.optional("retention", "", "retained"),
    Column.optional("force", "*", "sealing force", "counterforce"),
    Column.optional(
        "property", "*", "response", "value", "strength", "tensile strength", "elongation"
    ),
    Column.optional("squeeze", "", "compression", "compression ratio"),
    Column.optional("specimen", None, "sample", "specimen id"),
    Column.optional("lot", None, "batch", "mix"),
)
_MEASURES: dict[str, AgedProperty] = {
    "compression set": "compression set",
    "recovered height": "compression set",
    "stress relaxation": "stress relaxation",
    "retained force": "stress relaxation",
    "retention": "other",
    "force": "stress relaxation",
    "property": "other",
}
_RAW = ("force", "property")


def read_oven_data(path: str | Path, mapping: Sequence[str] = ()) -> list[Readings]:
    """Return the readings at each squeeze in a file; `mapping` is as for `--column`."""
    table = read_table(path, COLUMNS, mapping)
    hours = table["time"]
    table.require(hours >= 0, "time is negative; count it from the start of ageing")
    table.require(hours < 1e7, "time is over a thousand years; check its unit")
    temperature = np.where(hours > 0, table["temperature"], np.nan_to_num(table["temperature"]))
    table.require(
        (temperature >= TEMPERATURE.low) & (temperature <= TEMPERATURE.high),
        f"temperature is missing or not within {TEMPERATURE.low:g} to {TEMPERATURE.high:g} °C; "
        "check it and its unit",
    )
    temperature[hours > 0] = _levels(temperature[hours > 0], SAME_OVEN)
    measure = _chosen_measure(table, mapping)
    value = _values(table, measure)
    missing = np.isnan(value)
    if not np.any((hours > 0) & ~missing):
        raise InputError(f"{table.source}: time is zero in every line with a value; add aged ones")
    lines = ", ".join(map(str, table.lines[missing][:10]))
    note = f"Lines with no {measure} are left out ({missing.sum()}): {lines}."
    readings = Readings(
        temperature,
        hours,
        value,
        raw=measure in _RAW,
        property=_MEASURES[measure],
        specimen=table.get("specimen"),
        lot=table.get("lot"),
        source=table.source,
        notes=(note,) if missing.any() else (),
    )
    squeeze = _squeezes(table, (hours > 0) & ~missing)
    if squeeze is None:
        groups = [readings.where(~missing)]
    else:
        shared = np.isnan(squeeze) | (hours == 0) & (squeeze == 0)
        groups = [
            replace(readings, squeeze=float(level)).where(
                ~missing & (shared | (abs(squeeze - level) < 1e-12))
            )
            for level in np.unique(squeeze[(hours > 0) & ~missing])
        ]
    return [_own_start(group) if measure == "force" else group for group in groups]


def _levels(values: Array, gap: float) -> Array:
    """Replace each tight cluster of values by its mean; a long chain of them is left alone."""
    order = np.argsort(values)
    levels = values.copy()
    for cluster in np.split(order, np.flatnonzero(np.diff(values[order]) > gap) + 1):
        if len(cluster) and 0 < np.ptp(values[cluster]) <= 3 * gap:
            levels[cluster] = values[cluster].mean()
    return levels


def _chosen_measure(table: Table, mapping: Sequence[str]) -> str:
    found = [name for name in _MEASURES if name in table]
    found = [name for name in found if name in parse_mapping(mapping, COLUMNS)] or found
    if not found:
        raise InputError(
            f"{table.source}: has no measure of ageing; head a column 'compression set (%)', "
            "'retention', 'force (N)' or 'property', or map one with --column property=HEADER"
        )
    first, *others = found
    for other in others:
        if other not in _RAW and np.any(abs(_values(table, first) - _values(table, other)) > 0.02):
            raise InputError(
                f"{table.source}: '{first}' and '{other}' give different retentions; "
                f'choose one, as in --column "{first}=HEADER"'
            )
    return first


def _values(table: Table, measure: str) -> Array:
    """Return the retention, or the raw property, with NaN for an empty cell."""
    value = table[measure]
    if measure in _RAW:
        value = -value if measure == "force" and np.nanmax(value) <= 0 else value
        table.require(~(value < 0), f"{measure} is negative; correct it or remove the line")
        return value
    if measure == "recovered height":
        if "original height" not in table or "compressed height" not in table:
            raise InputError(
                f"{table.source}: set needs all three heights; add 'original height (mm)' and "
                "'compressed height (mm)'"
            )
        original, held = table["original height"], table["compressed height"]
        table.require(
            ~((held >= original) | (held <= 0)),
            "compressed height must lie between 0 and the original height; check the columns",
        )
        value = (value - held) / (original - held)
    elif measure in ("compression set", "stress relaxation"):
        value = 1 - value
    table.require(
        ~((value < -0.25) | (value > 1.5)),
        f"{measure} is far outside the possible range; check it, and head a column of "
        "percentages with (%)",
    )
    return value


def _squeezes(table: Table, aged: Array) -> Array | None:
    """Return each row's level of squeeze; NaN for an unaged row that belongs to all levels."""
    if "squeeze" in table:
        squeeze = table["squeeze"].copy()
    elif "original height" in table and "compressed height" in table:
        squeeze = 1 - table["compressed height"] / table["original height"]
    elif "compressed height" in table and np.ptp(table["compressed height"][aged]) > 0:
        raise InputError(
            f"{table.source}: has several compressed heights but no squeeze; "
            "add 'original height (mm)' or 'squeeze (%)'"
        )
    else:
        return None
    table.require(
        ~aged | (squeeze >= 0) & (squeeze < 1),
        "squeeze is missing or not below 100 %; check it, and head percentages with (%)",
    )
    given = ~np.isnan(squeeze)
    squeeze[given] = _levels(squeeze[given], SAME_SQUEEZE)
    return squeeze


def _own_start(readings: Readings) -> Readings:
    """Divide each specimen's force by its own at time zero, where all have one."""
    labels = [] if readings.specimen is None else [readings.specimen]
    specimen = group_numbers(readings.temperature, *labels)
    unaged = readings.hours == 0
    if not np.all(np.bincount(specimen, unaged & (readings.value > 0)) == 1):
        return readings
    start = np.bincount(specimen, unaged * readings.value)
    return replace(readings, value=readings.value / start[specimen], raw=False)
