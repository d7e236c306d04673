"""Which column of a table is which, and in what unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seal_fem.errors import InputError, suggest
from seal_fem.units import convert


@dataclass(frozen=True)
class Column:
    """A column that a fit wants.

    Attributes:
        name: Its header, and its key in the table that is read.
        unit: The unit to convert to; empty for a pure number, None for text, and "*" for a
            number that stays in whatever unit the file has.
        aliases: Other headers that mean the same, the likeliest first.
        required: Whether a file without it is refused.
        gaps: Whether an empty cell is refused, drops its row, or is kept as NaN or empty text.
    """

    name: str
    unit: str | None = None
    aliases: Sequence[str] = ()
    required: bool = True
    gaps: Literal["refuse", "skip", "keep"] = "refuse"

    @classmethod
    def optional(cls, name: str, unit: str | None, *aliases: str) -> "Column":
        """Return a column that a file may lack, and whose cells may be empty."""
        return cls(name, unit, aliases, required=False, gaps="keep")

    @property
    def label(self) -> str:
        """A header that is read as this column."""
        return self.name if self.unit in (None, "", "*") else f"{self.name} ({self.unit})"


@dataclass(frozen=True)
class Choice:
    """The user's choice, by `--column`, of a header or a column number, and perhaps its unit."""

    header: str
    unit: str | None


@dataclass(frozen=True)
class Match:
    """A header that names a column. `rank` is lower for a likelier name."""

    rank: int
    index: int
    unit: str


_USUAL = "MPa kPa GPa Pa psi ksi bar Hz kHz rad rpm N kN lbf kgf mm cm um nm m in s min h kJ J K"
_SPELLINGS = {unit.lower(): unit for unit in _USUAL.split()} | {
    **dict.fromkeys(("c", "°c", "degc", "℃", "oc", "celsius"), "degC"),
    **dict.fromkeys(("f", "°f", "degf", "℉", "fahrenheit"), "degF"),
    **dict.fromkeys(("hr", "hrs"), "h"),
    **dict.fromkeys(("µm", "μm"), "um"),
    "pct": "%",
}
_SYMBOLS = {"\\xb0": "°", "\\xba": "°", "º": "°", "\\xb5": "µ", "\\xb2": "²", "\ufeff": ""}
_PRIMES = {"″": "''", '"': "''", "”": "''", "′": "'", "’": "'"}
_BRACKETED = re.compile(r"(.*?)\s*(?:\((.*)\)|\[(.*)\])")
_WORD_BREAK = re.compile(r"\s+in\s+|\s*[,/]\s*|[\s_-]+|(?<=[a-z])(?=[A-Z%°])", re.ASCII)


def _legible(text: str) -> str:
    for written, meant in (_SYMBOLS | _PRIMES).items():
        text = text.replace(written, meant)
    return text.strip()


def _key(name: str) -> str:
    return re.sub(r"[\s_.:#-]+", "", _legible(name)).casefold()


def bare_unit(text: str) -> str:
    """Return the unit in a cell such as `[MPa]`; empty for `-`."""
    text = _legible(text).lstrip("# ")
    if (match := _BRACKETED.fullmatch(text)) and not match[1]:
        text = (match[2] or match[3] or "").strip()
    return "" if text in ("-", "–", "1", "/") else text


def known_unit(written: str, target: str | None) -> str:
    """Return pint's spelling of a unit in any letter case; raise ValueError if it does not fit."""
    if target is None or target == "*" or written == target:
        return written
    if len(written) > 40:
        raise ValueError(f"'{written[:40]}' is not a known unit")
    joined = re.sub(r"(?i)(°|deg)(?:rees?)?[ ._]*(?=[cf]\b)", r"\1", _legible(written))
    joined = re.sub(r"(?<=[a-zA-Z])([23])\b", r"^\1", joined)
    spelt = re.sub(
        r"[^\s\d/*^()²·]+",
        lambda word: word[0] if word[0] == "mPa" else _SPELLINGS.get(word[0].lower(), word[0]),
        joined,
    )
    for unit in (spelt, joined, joined.lower()):
        try:
            convert(1.0, unit, target)
        except ValueError:
            continue
        return unit
    raise ValueError(f"'{written}' is not a unit that converts to {target or 'a fraction'}")


def fits(written: str, target: str | None) -> bool:
    """Return whether a unit converts to `target`."""
    try:
        known_unit(written, target)
    except ValueError:
        return False
    return True


def parse_mapping(mapping: Sequence[str], columns: Sequence[Column]) -> dict[str, Choice]:
    """Read `name=Header:unit` strings, in order, by the name of the column that each one maps."""
    names = {_key(alias): column.name for column in columns for alias in column.aliases}
    names |= {_key(column.name): column.name for column in columns}
    choices = {}
    for text in mapping:
        name, _, place = text.partition("=")
        header, colon, unit = place.rpartition(":") if ":" in place else (place, "", "")
        if not header.strip():
            raise InputError(f"--column {text}: write it like temperature=TempC:degC")
        if _key(name) not in names:
            remedy = suggest(name, [column.name for column in columns])
            raise InputError(f"--column {text}: '{name}' is not a column of this fit; {remedy}")
        if names[_key(name)] in choices:
            raise InputError(f"--column {text}: '{name}' is mapped twice; keep one")
        choices[names[_key(name)]] = Choice(header.strip(), bare_unit(unit) if colon else None)
    return choices


def mapping_by_column(mapping: Sequence[str], columns: Sequence[Column]) -> dict[str, str]:
    """Return each `--column` string by the name of the column that it maps."""
    return dict(zip(parse_mapping(mapping, columns), mapping, strict=True))


def find_matches(cells: Sequence[str], column: Column, choice: Choice | None) -> list[Match]:
    """Return each cell of a row that names a column, with the unit that the cell gives."""
    names = [choice.header] if choice else [column.name, *column.aliases]
    ranks = {_key(name): rank for rank, name in reversed(list(enumerate(names)))}
    matches = []
    for index, cell in enumerate(cells):
        text = " ".join(_legible(cell[:200]).split())
        bracketed = _BRACKETED.fullmatch(text)
        unit = bare_unit(text[bracketed.end(1) :]) if bracketed else ""
        name = bracketed[1] if bracketed and _key(text) not in ranks else text
        if _key(name) in ranks:
            matches.append(Match(ranks[_key(name)], index, unit))
            continue
        for gap in _WORD_BREAK.finditer(text) if column.unit not in (None, "*") else ():
            name, unit = _key(text[: gap.start()]), text[gap.end() :].replace("_", "/")
            if name in ranks and unit and fits(unit, column.unit):
                matches.append(Match(ranks[name], index, unit))
                break
    return matches


def split_spaced(line: str, width: int, names: Sequence[str]) -> list[str]:
    """Cut a header, whose names may hold spaces, to fit columns that spaces separate."""
    line = line.lstrip("#% ").rstrip()
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
    unit = r"(?: ?(?:\([^)]*\)|\[[^]]*\]))?"
    cuts = (
        [cell.strip() for cell in line.split("\t")],
        re.split(r"\s{2,}", line),
        [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)],
        re.findall(rf"(?:(?:{known})(?![^\s(\[])|[^\s(\[]+){unit}", line, re.IGNORECASE),
    )
    return next((cells for cells in cuts if len(cells) == width), max(cuts, key=len))
