"""A case's fields by dotted path: finding them, and making a copy with some changed."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, get_args

from seal_fem.case import Case
from seal_fem.errors import InputError, suggest
from seal_fem.geometry.sizes import standard_size
from seal_fem.inputs import Input
from seal_fem.materials.card import Material, load_card
from seal_fem.units import LENGTH, Range, Unit

# Two ways to state one thing: setting a field removes those named beside it.
_DISPLACES = {
    "gland.squeeze": ("groove_diameter", "gap"),
    "gland.groove_diameter": ("squeeze",),
    "gland.gap": ("squeeze",),
    "ring.size": ("inner_diameter", "cross_section"),
}
_RING_DIMENSIONS = _DISPLACES["ring.size"]


class _MadeOf(Input):
    """Reads a material exactly as a ring does."""

    material: Material


def _members(node: Any, case: Case) -> dict[str, Any]:
    """Return a node's children: steps by name, and the items of other lists by number from 1."""
    if node is case.steps:
        return dict(zip(case.step_names, case.steps, strict=True))
    if isinstance(node, tuple):
        return {str(number): item for number, item in enumerate(node, 1)}
    if isinstance(node, Input | Mapping):
        return {name: child for name, child in dict(node).items() if name != "schema_number"}
    return {}


def _unit_in(annotation: Any) -> Unit | None:
    if isinstance(annotation, Unit):
        return annotation
    return next(filter(None, map(_unit_in, get_args(annotation))), None)


def find_field(case: Case, path: str) -> tuple[Any, Unit | None]:
    """Return a field's value and its unit; raise `InputError` if the case has no such field."""
    node: Any = case
    unit, walked = None, "the case"
    for number, part in enumerate(parts := path.split("."), 1):
        members = _members(node, case)
        if part not in members:
            remedy = suggest(part, members) if members else "give it in the base case first"
            raise InputError(f"{walked} has no '{part}'; {remedy}")
        if isinstance(node, Input):
            field = type(node).model_fields[part]
            unit = next(filter(None, map(_unit_in, [*field.metadata, field.annotation])), None)
        node, walked = members[part], ".".join(parts[:number])
    if node is None and path in _DISPLACES and path.startswith("gland."):
        node = {**case.layout.dimensions, "squeeze": case.layout.squeeze}.get(parts[-1])
    return node, unit


def toleranced_fields(case: Case) -> list[str]:
    """Return the paths of the values that the drawing gives as a range."""

    def walk(node: Any, path: str) -> Iterator[str]:
        if isinstance(node, Range) and node.min < node.max:
            yield path
        for name, child in _members(node, case).items():
            if name not in ("valid", "service"):  # Ranges of use, which no solve reads.
                yield from walk(child, f"{path}.{name}".lstrip("."))

    return list(walk(case, ""))


def as_machined(case: Case) -> Case:
    """Fix the metal of a gland given by its squeeze, so that it stops following the ring."""
    if getattr(case.gland, "squeeze", None) is None:
        return case
    name = "gap" if case.gland.kind == "plates" else "groove_diameter"
    return Variants(case, Path()).build({f"gland.{name}": f"{case.layout.dimensions[name]} mm"})


def refuse_conflicts(paths: list[str]) -> None:
    """Raise `InputError` if two paths state the same thing, so that one would be ignored."""
    for path in paths:
        for other in _DISPLACES.get(path, ()) if path.startswith("gland.") else ():
            if f"gland.{other}" in paths:
                raise InputError(f"{path} and gland.{other} set the same height; keep one")


def _shallow_first(path: str) -> tuple[int, bool]:
    return path.count("."), path != "ring.size"


class Variants:
    """Builds copies of a base case. Cards named by a relative path are read from `folder`."""

    def __init__(self, base: Case, folder: Path) -> None:
        self._table = base.to_table()
        self._step_index = {name: index for index, name in enumerate(base.step_names)}
        self._folder = folder

    def build(self, changes: Mapping[str, Any]) -> Case:
        """Return the base with `changes`, by path; raise `InputError` if that is refused."""
        table = deepcopy(self._table)
        for path in sorted(changes, key=_shallow_first):
            try:
                self._set(table, path, deepcopy(changes[path]))
            except ValueError as error:
                raise InputError(f"{path}: {error}") from None
            except (LookupError, TypeError, AttributeError):
                raise InputError(f"{path}: another change removed this field; drop one") from None
        return Case.from_table(table, folder=self._folder)

    def _set(self, table: dict[str, Any], path: str, value: Any) -> None:
        *parents, name = path.split(".")
        node: Any = table
        for part in parents:
            node = node[self._index(table, node, part)]
        if path.endswith(".material.hardness"):
            node = {"base": node, "hardness": value}
            table[parents[0]]["material"] = load_card(node).to_table()
            return
        if parents == ["ring"] and name in _RING_DIMENSIONS and "size" in node:
            size = standard_size(str(node.pop("size")))
            for key in _RING_DIMENSIONS:
                node.setdefault(key, LENGTH.format(getattr(size, key)))
        if name == "material":  # Resolved now, so that deeper paths find its blocks.
            body = _MadeOf.from_table({"material": value}, folder=self._folder)
            value = body.material.to_table()
        for other in _DISPLACES.get(path, ()):
            node.pop(other, None)
        node[self._index(table, node, name)] = value

    def _index(self, table: dict[str, Any], node: Any, part: str) -> str | int:
        if node is table["steps"]:
            return self._step_index[part]
        return int(part) - 1 if isinstance(node, list) else part
