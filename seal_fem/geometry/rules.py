"""Design rules: named sets of limits on squeeze, stretch, fill and extrusion gap."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from seal_fem.errors import InputError, suggest
from seal_fem.inputs import DATA_FOLDER, Document, Input, folder_of, named_file, read_toml
from seal_fem.units import Length, Pressure, Unit, limits

RULES_FOLDER = DATA_FOLDER / "geometries"

Ratio = Annotated[float, Unit("", "30 %", -1, 2)]


class Rule(Input):
    """A figure passes inside `limits`, needs review inside `review`, and fails outside both."""

    limits: Ratio
    review: Ratio | None = None

    @model_validator(mode="after")
    def _nested(self) -> Self:
        low, high = limits(self.limits)
        if low == high:
            raise ValueError('limits: write a range, such as { min = "10 %", max = "30 %" }')
        if self.review is not None and (
            limits(self.review)[0] > low or limits(self.review)[1] < high
        ):
            raise ValueError("review must enclose limits; widen it")
        return self


class ExtrusionLimit(Input):
    """The widest `gap` that a ring of one hardness bridges, up to each `pressure`."""

    hardness: Annotated[float, Unit("", "70", 20, 100)]
    pressure: tuple[Pressure, ...] = Field(min_length=1)
    gap: tuple[Length, ...]

    @model_validator(mode="after")
    def _table(self) -> Self:
        if len(self.gap) != len(self.pressure) or any(a >= b for a, b in pairwise(self.pressure)):
            raise ValueError("list rising pressures, and one gap for each")
        return self


class Rules(Document):
    """A set of design rules. A file or a table may name a shipped set as its `base`."""

    name: str = "custom"
    source: str = "not stated"
    squeeze: Rule
    stretch: Rule
    fill: Rule
    extrusion: tuple[ExtrusionLimit, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_base(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "base" not in given:
            return given
        base = shipped_rules(str(given["base"]))
        own = {key: value for key, value in given.items() if key != "base"}
        return {**base.to_table(), "name": f"{base.name}, modified", **own}


def shipped_rules(name: str) -> Rules:
    """Return a rule set that comes with the package."""
    paths = {path.stem.removeprefix("rules-"): path for path in RULES_FOLDER.glob("rules-*.toml")}
    if name.lower() not in paths:
        raise InputError(f"'{name}' is not a shipped rule set; {suggest(name, sorted(paths))}")
    return Rules.from_file(paths[name.lower()])


def load_rules(rules: str | Path | Rules, folder: Path = Path()) -> Rules:
    """Return the rules for a shipped name or a TOML file."""
    if isinstance(rules, Rules):
        return rules
    if Path(rules).suffix.lower() != ".toml":
        return shipped_rules(str(rules))
    path = named_file(rules, folder)
    return Rules.from_table({"name": path.stem, **read_toml(path)}, source=str(path))


def _resolve(rules: Any, info: ValidationInfo) -> Any:
    if not isinstance(rules, str | Path):
        return rules
    return load_rules(rules, folder_of(info))


RuleSet = Annotated[Rules, BeforeValidator(_resolve)]
