"""Outlines that users draw: typed in a case, or read from a file and then kept as if typed."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    Field,
    StrictFloat,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from seal_fem.errors import InputError, suggest
from seal_fem.geometry import curves
from seal_fem.geometry.outline import Outline, Piece
from seal_fem.inputs import Input, folder_of, named_file
from seal_fem.units import Unit, convert

MAX_POINTS = 2000
SIZES = (0.05, 1000.0)  # mm: an outline of another size has the wrong unit

Coordinate = Annotated[StrictFloat, Field(ge=-1e9, le=1e9)]


class Vertex(Input):
    """A point of an outline, written `[x, y]` if it has nothing else.

    Attributes:
        at: Its coordinates.
        radius: Rounds the corner here, between two lines.
        sweep: Makes the side to the next point an arc that turns this far, anticlockwise.
    """

    at: tuple[Coordinate, Coordinate]
    radius: Annotated[Coordinate, Field(ge=0)] = 0.0
    sweep: Annotated[float, Unit("degree", "90 deg", -359, 359)] = 0.0

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        given = given.tolist() if isinstance(given, np.ndarray) else given
        return {"at": given} if isinstance(given, list | tuple) else given

    @model_serializer(mode="wrap")
    def _briefly(self, serialize: Any) -> Any:
        table = {key: value for key, value in serialize(self).items() if getattr(self, key)}
        return table if len(table) > 1 else table["at"]


class Profile(Input):
    """An outline through `points` in one `unit`, in either winding.

    In place of `points`, give a DXF or mesh `file`, with the DXF's `layer` if it holds more than
    the outline. Arcs are fitted to a file's runs of short lines unless `smooth` is false.
    """

    closed: ClassVar[bool]

    unit: str
    points: tuple[Vertex, ...] = Field(min_length=2, max_length=MAX_POINTS)

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, given: Any, info: ValidationInfo) -> Any:
        given = {"file": given} if isinstance(given, str | Path) else given
        if not isinstance(given, Mapping) or "file" not in given:
            return given
        known = ("file", "unit", "layer", "smooth")
        for key in given.keys() - known:
            raise ValueError(f"'{key}' does not go with file; {suggest(str(key), known)}")
        if not isinstance(smooth := given.get("smooth", True), bool):
            raise ValueError("smooth: should be true or false")
        path = named_file(given["file"], folder_of(info))
        layer = str(given["layer"]) if "layer" in given else None
        try:
            return cls._table_of(path, given.get("unit"), layer, smooth=smooth)
        except InputError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def _table_of(cls, path: Path, unit: Any, layer: str | None, *, smooth: bool) -> dict[str, Any]:
        from seal_fem.geometry.arc_fitting import fit_arcs
        from seal_fem.geometry.outline_files import read_outline

        pieces, own_unit = read_outline(path, layer)
        if not (unit := unit or own_unit):
            raise InputError(
                f'does not state its unit; write outline = {{ file = "{path.name}", unit = "mm" }}'
            )
        start, end = pieces[0].start, pieces[-1].end
        if cls.closed and start != end:
            raise InputError(
                f"the outline is open between ({start[0]:g}, {start[1]:g}) and "
                f"({end[0]:g}, {end[1]:g}); close it"
            )
        if not cls.closed and start == end:
            raise InputError("the outline is closed; draw the groove open, from land to land")
        pieces = [piece for piece in pieces if piece.start != piece.end]
        pieces = fit_arcs(pieces, closed=cls.closed) if smooth else pieces
        if len(pieces) >= MAX_POINTS:
            raise InputError(f"has over {MAX_POINTS} lines and arcs; simplify the outline")
        points = [{"at": p.start, "sweep": f"{math.degrees(p.sweep)!r} deg"} for p in pieces]
        return {"unit": unit, "points": points if cls.closed else [*points, {"at": end}]}

    @field_validator("unit")
    @classmethod
    def _is_length(cls, unit: str) -> str:
        try:
            convert(1.0, unit, "mm")
        except ValueError as error:
            raise ValueError(f'{error}; write it like "mm" or "in"') from None
        return unit

    @model_validator(mode="after")
    def _simple(self) -> Self:
        low, high = self.outline.bounds
        if not SIZES[0] <= (size := max(high - low)) <= SIZES[1]:
            raise ValueError(
                f"in '{self.unit}', the outline is {size:.3g} mm across, which is no seal's "
                'section; state the right unit, as in unit = "mm"'
            )
        if point := curves.crossing(self.outline, closed=self.closed):
            x, y = (value / convert(1.0, self.unit, "mm") for value in point)
            raise ValueError(
                f"the outline crosses or touches itself near ({x:.5g}, {y:.5g}); "
                "check the order of its points and the sense of its arcs"
            )
        return self

    @cached_property
    def outline(self) -> Outline:
        """The outline in mm, in the direction in which it was drawn."""
        scale = convert(1.0, self.unit, "mm")
        vertices = list(self.points)
        if self.closed and vertices[-1].at != vertices[0].at:
            vertices.append(vertices[0])
        at = [(scale * vertex.at[0], scale * vertex.at[1]) for vertex in vertices]
        pieces = []
        for index, vertex in enumerate(vertices[:-1]):
            if math.dist(at[index], at[index + 1]) < 1e-7:
                raise ValueError(f"points[{index + 1}] and the next are the same; remove one")
            sweep = math.radians(vertex.sweep)
            pieces.append(Piece(at[index], at[index + 1], sweep * (abs(sweep) > curves.STRAIGHT)))
        cuts = [scale * self._cut(pieces, index) for index in range(len(pieces))]
        for index, piece in enumerate(pieces):
            if cuts[index] + cuts[(index + 1) % len(cuts)] > piece.length + 1e-9:
                raise ValueError(
                    f"the radii do not fit the side from points[{index + 1}]; reduce them"
                )
        return Outline(tuple(curves.split_at_poles(curves.with_corners_cut(pieces, cuts))))

    def _cut(self, pieces: list[Piece], index: int) -> float:
        """Return how far from a corner its radius starts."""
        if not (radius := self.points[index].radius):
            return 0.0
        before, after = pieces[index - 1], pieces[index]
        if before.sweep or after.sweep or not (index or self.closed):
            raise ValueError(f"points[{index + 1}]: a radius goes between two lines; remove it")
        turn = abs(curves.turn_between(before, after))
        return radius * math.tan(turn / 2) if turn > curves.STRAIGHT else 0.0


class SectionProfile(Profile):
    """A seal's section: the last point joins the first."""

    closed = True
