"""Fatigue tests and load spectra, from tables."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fatigue.history import History
from seal_fem.fatigue.law import SAME_LOAD
from seal_fem.tables import Column, Files, Table, listed, read_table
from seal_fem.tables.headers import fits, known_unit, mapping_by_column
from seal_fem.units import Unit, convert

MODULUS = Unit("MPa", "6 MPa", 0, 1e7, positive=True)

_NAMES = ("specimen number", "specimen id", "specimen name", "sample", "test")
_ENERGIES = ("strain energy density", "W")
_SPECIMEN = Column("specimen", aliases=_NAMES, required=False)
_CYCLES = Column("cycles", "", ("cycle", "n cycles", "number of cycles", "cycle count", "N"))
_READINGS = (
    _CYCLES,
    Column.optional("stiffness", "*", "stiffness N/mm", "stiffness N mm", "K"),
    Column.optional("force", "N", "load"),
    Column.optional("displacement", "mm", "travel", "deflection"),
)
_LOADS = (
    Column.optional("energy density", "MPa", *_ENERGIES),
    Column.optional("stress", "MPa", "maximum stress", "peak stress"),
)


def _groups(keys: Array) -> dict[Any, Array]:
    """Return the rows that have each key, in order of first appearance."""
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, np.flatnonzero(keys[order][1:] != keys[order][:-1]) + 1)
    return {keys[rows[0]].item(): rows for rows in sorted(groups, key=lambda rows: rows[0])}


def _energy_density(table: Table, rows: Array, name: str, modulus: float | None) -> float:
    if "energy density" in table:
        loads = table["energy density"][rows]
    elif "stress" not in table:
        raise InputError(
            f"{table.source}: has no column 'energy density (MPa)'; add it, map it with --column "
            '"energy density=HEADER:MPa", or name a table of each specimen\'s load with --loads'
        )
    elif modulus is None:
        raise InputError(
            f"{table.source}: gives a stress and no energy density; add Young's modulus, as in "
            '--modulus "6 MPa", to take stress²/2E'
        )
    else:
        loads = table["stress"][rows] ** 2 / (2 * modulus)
    loads = loads[~np.isnan(loads)]
    where = f"{table.source}: specimen {name}: energy density"
    if not len(loads) or loads.min() <= 0:
        raise InputError(f"{where} is missing or not above zero; correct it")
    if loads.max() > SAME_LOAD**2 * loads.min():
        raise InputError(
            f"{where} runs from {loads.min():.3g} to {loads.max():.3g} MPa, but a specimen has one "
            "load; give its value at the start of the test, and each test its own specimen name"
        )
    return float(np.median(loads))


def _loop_slopes(table: Table, rows: Array, name: str) -> tuple[Array, Array]:
    """Return each recorded cycle, and the least-squares slope of its force on its displacement."""
    force, travel = table["force"], table["displacement"]
    rows = rows[~np.isnan(force[rows] + travel[rows])]
    cycles, loop, counts = np.unique(table["cycles"][rows], return_inverse=True, return_counts=True)
    travel = travel[rows] - (np.bincount(loop, travel[rows]) / counts)[loop]
    spread = np.bincount(loop, travel**2)
    moves = spread > 1e-18
    if not moves.any() or moves.mean() < 0.5:
        raise InputError(
            f"{table.source}: specimen {name}: most cycles have one displacement only; give at "
            "least two points of each cycle's loop, under the same whole cycle number"
        )
    slopes = np.bincount(loop, travel * force[rows])[moves] / spread[moves]
    # Rigs differ in which way they count force and travel.
    return cycles[moves], slopes * np.sign(np.median(slopes))


def _stiffness(table: Table, rows: Array, name: str) -> tuple[Array, Array, str]:
    if "stiffness" in table:
        if "specimen" not in table and len(np.unique(table["cycles"])) < 0.9 * len(rows):
            raise InputError(
                f"{table.source}: cycle counts repeat, as if of several tests; add a column "
                "'specimen', or map it with --column \"specimen=HEADER\""
            )
        stiffness, unit = table["stiffness"][rows], table.units["stiffness"]
        if unit and fits(unit, "N/mm"):  # Any other kind, such as a modulus, serves as it is.
            stiffness, unit = convert(stiffness, known_unit(unit, "N/mm"), "N/mm"), "N/mm"
        return table["cycles"][rows], stiffness, unit
    if "force" in table and "displacement" in table:
        return *_loop_slopes(table, rows, name), "N/mm"
    raise InputError(
        f"{table.source}: has no column 'stiffness (N/mm)', nor both 'force (N)' and "
        "'displacement (mm)'; rename one, or map it with --column \"stiffness=HEADER\""
    )


def _listed(loads: Table, name: str) -> Array:
    """Return a specimen's rows in a table of loads: by name, or else by its closing number."""
    number = re.search(r"(\d{1,9})$", name)
    for key in (name, str(int(number[1])) if number else name):
        if len(rows := np.flatnonzero(loads["specimen"] == key)):
            return rows
    raise InputError(f"{loads.source}: specimen: does not list '{name}'; add a line for it")


def read_histories(
    paths: Files,
    *,
    loads: str | Path | None = None,
    modulus: Any = None,
    columns: Sequence[str] = (),
) -> list[History]:
    """Read stiffness, or force-displacement loops, against cycles.

    Args:
        paths: One or more tables. One without a `specimen` column is a specimen, named after it.
        loads: A table of each specimen's load, where the histories do not hold it.
        modulus: Young's modulus, with its unit, where the load is given as a peak stress.
        columns: `name=Header:unit` for each column under another header.
    """
    paths = listed(paths)
    modulus = None if modulus is None else MODULUS.read("--modulus", modulus)
    wanted = [_SPECIMEN, *_READINGS, *_LOADS]
    mapping = mapping_by_column(columns, wanted)

    def read(path: str | Path, wanted: Sequence[Column]) -> Table:
        return read_table(path, wanted, [mapping[c.name] for c in wanted if c.name in mapping])

    load_table = None
    if loads is not None:
        load_table = read(loads, [Column("specimen", aliases=_NAMES), *_LOADS])
        wanted = [_SPECIMEN, *_READINGS]
        if len(paths) > 1:  # Files of one specimen each have no such column.
            mapping.pop("specimen", None)
    histories: dict[str, History] = {}
    for path in paths:
        table = read(path, wanted)
        table.require(table["cycles"] >= 0, "cycles is negative; correct it")
        names = table.get("specimen", np.full(len(table.lines), Path(path).stem))
        for name, rows in _groups(names).items():
            if name in histories:
                raise InputError(f"{path}: specimen {name} is in an earlier file too; rename one")
            readings = _stiffness(table, rows, name)
            source = (
                (table, rows) if load_table is None else (load_table, _listed(load_table, name))
            )
            load = _energy_density(*source, name, modulus)
            histories[name] = History(name, load, *readings, source=table.source)
    return list(histories.values())


def read_spectrum(path: str | Path) -> tuple[Array, Array]:
    """Read the energy density, in MPa, and the cycles of each block of a load spectrum."""
    table = read_table(path, [Column("energy density", "MPa", _ENERGIES), _CYCLES])
    for name, values in table.items():
        table.require(values >= 0, f"{name} is negative; correct it")
    if not (table["energy density"] * table["cycles"]).any():
        raise InputError(f"{table.source}: no block has both a load and cycles; add one")
    return table["energy density"], table["cycles"]
