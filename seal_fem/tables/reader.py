"""Named columns, or a plain matrix, from the rows of a file."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.tables.headers import (
    Choice,
    Column,
    Match,
    bare_unit,
    find_matches,
    fits,
    known_unit,
    parse_mapping,
    split_spaced,
)
from seal_fem.tables.numbers import GAPS, Notation, is_number, starts_with_number
from seal_fem.tables.sheets import Sheet, is_comment, read_sheets
from seal_fem.units import convert

MAX_TITLE_ROWS = 500
# A number with marks around it, or what a spreadsheet shows for a formula that fails.
_SPOILT_NUMBER = re.compile(r"[(<>~≈$ ]+[-+]?\d[\d.,]*\)?|#[A-Z/0]+[!?]|Err:\d+")
_STATISTIC = re.compile(r"(?i)((grand |sub)?totals?|sum|mean|average|avg|median|std|sd)\W*")

type Files = str | Path | Sequence[str | Path]


class NoHeaderError(InputError):
    """The file holds numbers and nothing that names them."""


class Table(dict[str, Array]):
    """Columns by name.

    Attributes:
        source: The file, and the worksheet where there are several.
        lines: The line of the file that each row came from.
        units: The unit in which the file gave each column.
    """

    source: str
    lines: Array
    units: dict[str, str]

    def require(self, good: Array, complaint: str) -> None:
        """Raise `InputError`, naming the first line on which `good` is false."""
        if not np.all(good):
            raise InputError(f"{self.source}: line {self.lines[np.argmin(good)]}: {complaint}")


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    row: int  # -1 where the columns are chosen by number and have no header
    cells: list[str]
    matches: dict[str, list[Match]]


def read_table(path: str | Path, columns: Sequence[Column], mapping: Sequence[str] = ()) -> Table:
    """Read named columns, each converted to its unit; an absent optional one is left out.

    Args:
        path: A CSV, TSV, text or Excel file; `book.xlsx#Sheet` names one worksheet.
        columns: The columns wanted.
        mapping: `name=Header:unit` for each column under another header. The header may be a
            column's number, counted from one, and the unit may be left to the file.
    """
    choices = parse_mapping(mapping, columns)
    headers = [_find_header(sheet, columns, choices) for sheet in read_sheets(path)]
    header, *others = sorted(headers, key=lambda found: -len(found.matches))
    _refuse_missing(header, columns, choices)
    if others and len(others[0].matches) == len(header.matches):
        raise InputError(f"{path}: several sheets hold data; name one, as in '{header.sheet.name}'")
    sheet, present = header.sheet, [column for column in columns if column.name in header.matches]
    rows, unit_row = _data_rows(header, present)
    notation = Notation([sheet.rows[row] for row in rows])
    table, kept = Table(), np.ones(len(rows), bool)
    table.source, table.lines, table.units = sheet.name, np.take(sheet.lines, rows), {}
    for column in present:
        index, unit = _choose(header, column, choices.get(column.name), unit_row, rows)
        cells = _cells(sheet, rows, index)
        if column.unit is None:
            values, gaps = np.array(cells), np.array(cells) == ""
        else:
            values = _numbers(sheet, rows, cells, notation, column, unit, header.cells[index])
            gaps = np.isnan(values)
        if gaps.all() and not column.required:
            continue
        if column.gaps == "refuse":
            table.require(~gaps, f"{column.name} has no value; fill it in or remove the line")
        kept &= ~gaps | (column.gaps == "keep")
        table[column.name], table.units[column.name] = values, unit
    if not (table and kept.any()):
        raise InputError(f"{sheet.name}: no line has a value in every column; check the file")
    table.update({name: values[kept] for name, values in table.items()})
    table.lines = table.lines[kept]
    return table


def read_grid(path: str | Path) -> Array:
    """Read a matrix of numbers, below any titles or comments; a missing point is NaN."""
    sheets = [(sheet, _first_numeric(sheet)) for sheet in read_sheets(path)]
    found = [(sheet, first) for sheet, first in sheets if first is not None]
    if not found:
        raise InputError(f"{path}: has no line of numbers; check that it is a matrix")
    if len(found) > 1:
        raise InputError(f"{path}: several sheets hold data; name one, as in '{found[0][0].name}'")
    sheet, first = found[0]
    rows = [row for row in range(first, len(sheet.rows)) if not is_comment(sheet.rows[row])]
    while not any(is_number(cell) or cell.lower() == "nan" for cell in sheet.rows[rows[-1]]):
        rows.pop()
    width = max(len(sheet.rows[row]) for row in rows)
    for row in rows:
        if (count := len(sheet.rows[row])) < width - (sheet.spaced is None):
            raise sheet.refusal(row, f"has {count} of {width} values; write NaN for a missing one")
    notation, number = Notation([sheet.rows[row] for row in rows]), Column("value", "*")
    grid = np.array(
        [
            _numbers(sheet, [row] * width, cells + [""] * (width - len(cells)), notation, number)
            for row, cells in ((row, sheet.rows[row]) for row in rows)
        ]
    )
    written = [index for index in range(width) if any(_cells(sheet, rows, index))]
    grid = grid[:, written[0] : written[-1] + 1]
    if min(grid.shape) > 3 and np.isnan(grid[0, 0]) and _is_axis(grid[0]) and _is_axis(grid[:, 0]):
        raise sheet.refusal(first, "this line and the first column are coordinates; remove them")
    return grid


def _is_axis(edge: Array) -> bool:
    steps = np.diff(edge[1:])
    return bool(steps[0] and np.allclose(steps, steps[0], rtol=0.01, atol=0))


def _first_numeric(sheet: Sheet) -> int | None:
    for row, cells in enumerate(sheet.rows[:MAX_TITLE_ROWS]):
        values = [cell for cell in cells if cell.lower() not in GAPS]
        mostly_numbers = 2 * sum(map(is_number, values)) > len(values) and not is_comment(cells)
        if mostly_numbers or (not values and "nan" in map(str.lower, cells)):
            return row
    return None


def _find_header(sheet: Sheet, columns: Sequence[Column], choices: Mapping[str, Choice]) -> _Header:
    """Return the row that names most columns, and of equals the last before the numbers."""
    names = [name for column in columns for name in (column.name, *column.aliases)]
    names += [choice.header for choice in choices.values()]
    widths = [len(cells) for cells in sheet.rows[-200:] if any(map(is_number, cells))] or [1]
    width = max(set(widths), key=widths.count)
    best, numbers_since = _Header(sheet, -1, [], {}), False
    for row, cells in enumerate(sheet.rows[:MAX_TITLE_ROWS]):
        if 2 * sum(map(is_number, cells)) > sum(map(bool, cells)):
            numbers_since = True
            continue
        if sheet.spaced:
            cells = split_spaced(sheet.spaced[row][:5000], width, names)
            if "\t" in sheet.spaced[row]:  # Tabs leave no doubt that the surplus names come last.
                cells = cells[:width]
        found = {c.name: find_matches(cells, c, choices.get(c.name)) for c in columns}
        found = {name: matches for name, matches in found.items() if matches}
        if found and len(found) >= len(best.matches) + numbers_since:
            best, numbers_since = _Header(sheet, row, cells, found), False
    cells = best.cells or [f"column {index + 1}" for index in range(width)]
    for name, choice in choices.items():
        if choice.header.isdecimal() and 0 < int(choice.header) <= len(cells):
            best.matches[name] = [Match(0, int(choice.header) - 1, "")]
    # A column that the user has mapped is no longer what its own header says.
    taken = {match.index for name in choices for match in best.matches.get(name, ())}
    matches = {
        name: free
        for name, found in best.matches.items()
        if (free := [match for match in found if name in choices or match.index not in taken])
    }
    return _Header(sheet, best.row, cells, matches)


def _refuse_missing(
    header: _Header, columns: Sequence[Column], choices: Mapping[str, Choice]
) -> None:
    missing = [c for c in columns if c.name in choices and c.name not in header.matches]
    missing += [c for c in columns if c.required and c.name not in header.matches]
    if header.matches and not missing:
        return
    sheet, column = header.sheet, (missing or columns)[0]
    unit = f":{column.unit}" if column.unit not in (None, "", "*") else ""
    first = _first_numeric(sheet)
    above = [cells for cells in sheet.rows[:first] if not is_comment(cells)]
    if header.row < 0 and first is not None and not above and not choices:
        raise NoHeaderError(
            f"{sheet.name}: has no header; add one, such as '{column.label}', "
            f'or give each column\'s number, as in --column "{column.name}=1{unit}"'
        )
    seen = header.cells if header.row >= 0 else (above or sheet.rows)[-1 if first else 0]
    wanted = choices[column.name].header if column.name in choices else column.label
    raise InputError(
        f"{sheet.name}: has no column '{wanted}' among {', '.join(filter(None, seen))[:300]}; "
        f'rename one, or map it with --column "{column.name}=HEADER{unit}"'
    )


def _cells(sheet: Sheet, rows: Sequence[int], index: int) -> list[str]:
    return [cells[index] if index < len(cells) else "" for cells in (sheet.rows[r] for r in rows)]


def _data_rows(header: _Header, columns: Sequence[Column]) -> tuple[list[int], list[str]]:
    """Return the rows that hold data, and the cells of the row of units if there is one."""
    sheet, width = header.sheet, len(header.cells)
    matches = [m for c in columns if c.unit is not None for m in header.matches[c.name]]
    numeric, unitless = [m.index for m in matches], [m.index for m in matches if not m.unit]
    may_be_blank = all(column.gaps != "refuse" for column in columns if column.unit is not None)
    rows: list[int] = []
    notes: list[int] = []
    heading = [header.row] if header.row >= 0 else []
    for row in range(header.row + 1, len(sheet.rows)):
        cells = sheet.rows[row]
        is_data = _is_data(cells, numeric, headed=header.row >= 0)
        if heading and row == header.row + 1 and _is_units(_picked(cells, unitless)):
            is_data = False
        if not is_data and not rows:
            heading.append(row)
        elif is_comment(cells) and not re.fullmatch(r"#\d+", cells[0]):
            continue
        elif is_data and not _STATISTIC.fullmatch(cells[0]):
            for note in notes:
                if not (may_be_blank and _are_gaps(_picked(sheet.rows[note], numeric))):
                    text = " ".join(sheet.rows[note])[:40].strip()
                    raise sheet.refusal(note, f"'{text}' interrupts the data; remove the line")
            if any(cells[width:]) or (sheet.spaced and len(cells) != width):
                raise sheet.refusal(
                    row,
                    f"has {len(cells)} cells under {width} headers; check its separators, "
                    "and that no comma is both a separator and a decimal mark",
                )
            rows += [*notes, row]
            notes.clear()
        elif not is_data and all(cells != sheet.rows[above] for above in heading):
            notes.append(row)
    if not rows:
        raise InputError(f"{sheet.name}: has no numbers below its header; check the file")
    if header.row < 0 or len(heading) < 2:
        return rows, []
    if sheet.spaced:
        return rows, split_spaced(sheet.spaced[heading[1]], width, ["deg C"])
    return rows, sheet.rows[heading[1]]


def _is_data(cells: list[str], numeric: Sequence[int], *, headed: bool) -> bool:
    """Return whether a row is a reading, even a faulty one, and not a note."""
    wanted = _picked(cells, numeric)
    if not numeric or any(map(is_number, wanted)):
        return True
    if not headed or is_comment(cells):
        return False
    numbers = sum(map(is_number, cells))
    blank = len(wanted) == len(numeric) and _are_gaps(wanted)
    spoilt = any(starts_with_number(cell) or _SPOILT_NUMBER.fullmatch(cell) for cell in wanted)
    return spoilt or numbers > (0 if blank else 1)


def _are_gaps(cells: list[str]) -> bool:
    return all(cell.lower() in GAPS for cell in cells)


def _is_units(cells: list[str]) -> bool:
    """Return whether cells are units, of which some may look like numbers: 1 and 1/s."""
    units = [cell for cell in cells if cell != "1" and cell.lower() not in GAPS]
    return len(units) > 0 and not any(starts_with_number(u.removeprefix("1/")) for u in units)


def _picked(cells: list[str], indices: Sequence[int]) -> list[str]:
    return [cells[index] for index in indices if index < len(cells)]


def _choose(
    header: _Header, column: Column, choice: Choice | None, unit_row: list[str], rows: list[int]
) -> tuple[int, str]:
    """Return the position of a column and its unit as written."""

    def unit(match: Match) -> str:
        below = "".join(_picked(unit_row, [match.index]))
        return match.unit or ("" if set(below) <= set("-=:") else bare_unit(below))

    def likelihood(match: Match) -> tuple[bool, int]:
        return not fits(unit(match), column.unit), match.rank

    best, *others = header.matches[column.name]
    if others:
        best, *others = sorted(header.matches[column.name], key=likelihood)
    for other in (match for match in others if likelihood(match) == likelihood(best)):
        if _cells(header.sheet, rows, other.index) != _cells(header.sheet, rows, best.index):
            raise header.sheet.refusal(
                header.row,
                f"columns {best.index + 1} and {other.index + 1} could both be {column.name}; "
                f'choose one, as in --column "{column.name}={best.index + 1}"',
            )
    if choice and choice.unit is not None:
        return best.index, choice.unit
    if not best.unit and (own := re.search(r"[(\[].*[)\]]$", header.cells[best.index])):
        return best.index, bare_unit(own[0])
    return best.index, unit(best)


def _numbers(
    sheet: Sheet,
    rows: Sequence[int],
    cells: list[str],
    notation: Notation,
    column: Column,
    unit: str = "",
    header: str = "",
) -> Array:
    """Return cells as numbers in the column's unit. A unit in a cell overrides the header's."""
    values, units = None, np.array([unit])
    if notation.is_plain and "_" not in "".join(cells):  # float() would take 1_0 for ten.
        with suppress(ValueError):
            values = np.array(cells, dtype=float)
    if values is None or np.isinf(values).any():
        parsed = {}
        for row, cell in zip(rows, cells, strict=True):
            try:
                if cell not in parsed:
                    parsed[cell] = notation.parse(cell)
            except ValueError as error:
                raise sheet.refusal(row, f"{column.name}: {error}") from None
        values = np.array([parsed[cell][0] for cell in cells])
        units = np.array([parsed[cell][1] or unit for cell in cells])
    units, given = np.broadcast_to(units, values.shape), ~np.isnan(values)
    for written in dict.fromkeys(units[given].tolist()):
        here = given & (units == written)
        row = rows[int(np.argmax(here))]
        if column.unit == "*" and written == units[given][0] and (header or not written):
            continue
        try:
            if column.unit and not written and column.unit != "*":
                raise ValueError("it has no unit")
            target = column.unit or ""
            values[here] = convert(values[here], known_unit(written, target), target)
        except ValueError as error:
            if written != unit or column.unit == "*":
                complaint = f"{cells[int(np.argmax(here))]!r} is not a number; correct it"
                raise sheet.refusal(row, f"{column.name}: {complaint}") from None
            raise InputError(
                f"{sheet.name}: column '{header}': {error}; head it '{column.label}', or give its "
                f'unit as in --column "{column.name}={header.removeprefix("column ")}:'
                f'{column.unit or "%"}"'
            ) from None
        if column.unit == "*":
            raise sheet.refusal(row, f"{column.name}: mixes units; give every value in one")
    return values


def listed(files: Files) -> list[str | Path]:
    """Return one file, or several, as a list."""
    return [files] if isinstance(files, str | Path) else list(files)
