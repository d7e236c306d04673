"""What the solver sees of a drawing: a free section and the rigid walls that close on it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from seal_fem.arrays import Array
from seal_fem.geometry.outline import Outline, Piece

type Part = Literal["counterface", "housing"]
type Side = Literal["inside", "outside"]


def opposite(side: Side) -> Side:
    """Return the other side."""
    return "outside" if side == "inside" else "inside"


@dataclass(frozen=True)
class Frame:
    """The groove's own axes: `along` runs from inside to outside, `up` to the counterface.

    The origin is the middle of the groove's bottom.
    """

    origin: Array
    along: Array
    up: Array

    def place(self, outline: Outline) -> Outline:
        """Map an outline drawn in (along, up) to (r, z)."""
        return outline.moved(self.origin, np.column_stack([self.along, self.up]))

    def unplace(self, outline: Outline) -> Outline:
        """Map an outline in (r, z) to (along, up)."""
        return outline.moved(-self.origin).moved((0, 0), np.array([self.along, self.up]))

    def local(self, points: Array) -> Array:
        """Map points in (r, z) to (along, up)."""
        return (points - self.origin) @ np.column_stack([self.along, self.up])


@dataclass(frozen=True)
class Wall:
    """A rigid face in its installed position, with the metal to the left of its outline.

    Attributes:
        name: Its name in results.
        part: The piece of metal that it belongs to.
        outline: Its shape.
        retreat: The direction in which it backs away from the ring before assembly.
        friction: The Coulomb coefficient.
        bonded: Whether rubber that lies on it in the free state is glued to it.
    """

    name: str
    part: Part
    outline: Outline
    retreat: Array
    friction: float
    bonded: bool = False


@dataclass(frozen=True)
class Backup:
    """A back-up ring in its installed place, where it is free of stress.

    Attributes:
        side: The side of the groove that it lies against.
        section: In (r, z), anticlockwise.
        face: The index of the piece of `section` that faces the seal.
        intrusion: How far it reaches toward the seal from the plane of that side of the mouth.
        friction: The Coulomb coefficient against the metal and the seal.
    """

    side: Side
    section: Outline
    face: int
    intrusion: float
    friction: float


@dataclass(frozen=True)
class Layout:
    """A ring in its gland.

    Attributes:
        section: The free section, at its own diameter.
        thickness: The free section's extent toward the counterface; the scale of the problem.
        walls: The counterface first, then the groove's bottom, then any others.
        frame: The groove's axes.
        height: The distance from the groove's bottom to the counterface.
        mouth: Where the two sides of the groove lie along the frame; None for open plates.
        clearance: The gap between the land and the counterface.
        metal: The closed outline of each part, as far as heat is conducted in it.
        flare: How much further out each side of the groove lies at its bottom than at its mouth.
        dimensions: Those dimensions that a sketch should show, in mm by name.
        drawn_cavity: The space in a groove that has an outline of its own, in (r, z).
        backups: The back-up rings, the inside one first.
    """

    section: Outline
    thickness: float
    walls: tuple[Wall, ...]
    frame: Frame
    height: float
    mouth: tuple[float, float] | None
    clearance: float
    metal: dict[Part, Outline]
    flare: float = 0.0
    dimensions: dict[str, float] = field(default_factory=dict)
    drawn_cavity: Outline | None = None
    backups: tuple[Backup, ...] = ()

    @property
    def radial(self) -> bool:
        """Whether the ring is squeezed along its radius, as on a rod or in a bore."""
        return bool(abs(self.frame.up[0]) > 0.5)

    @property
    def squeeze(self) -> float:
        """The fraction by which the gland is lower than the free section."""
        return 1 - self.height / self.thickness

    @property
    def seats(self) -> tuple[float, float]:
        """The radii that bound the ring: of the seat within it, and of the face around it."""
        assert self.mouth is not None
        origin = float(self.frame.origin[0])
        if self.radial:
            other = origin + float(self.frame.up[0]) * self.height
            return min(origin, other), max(origin, other)
        radii = {"inside": origin + self.mouth[0], "outside": origin + self.mouth[1]}
        for backup in self.backups:  # The ring nestles in the middle of a concave face.
            face = Outline((backup.section.pieces[backup.face],))
            radii[backup.side] = float(face.points_at(np.array([face.length / 2]))[0, 0])
        return radii["inside"], radii["outside"]

    @property
    def stretch(self) -> float | None:
        """How far a groove stretches the ring; see `stretch_between`."""
        if self.mouth is None:
            return None
        low, high = self.section.bounds
        return float(self.stretch_between(self.seats, (low[0], high[0])))

    def stretch_between(self, seats: tuple[Any, Any], ring: tuple[Any, Any]) -> Array:
        """Return the stretch of a ring's inner diameter, given its two radii and its `seats`.

        In a face groove it is zero while the ring is loose, and below zero it is the compression
        of the outer diameter.
        """
        inner, outer = (seat / radius - 1 for seat, radius in zip(seats, ring, strict=True))
        return np.where(self.radial or inner > 0, inner, np.minimum(outer, 0))

    @property
    def fill(self) -> float | None:
        """The ring's volume over that of the room which the gland leaves it."""
        if self.mouth is None:
            return None
        return self.section.revolved_volume / self.cavity.revolved_volume

    @property
    def cavity(self) -> Outline:
        """The room for the seal: up to any back-up rings, and without the groove's radii.

        Handbooks take it so. A groove whose outline is drawn keeps its radii.
        """
        if self.drawn_cavity is not None:
            return self.drawn_cavity
        assert self.mouth is not None
        (left, right), top, flare = self.mouth, self.height, self.flare
        ends = {
            "inside": Piece((left, top), (left - flare, 0.0)),
            "outside": Piece((right + flare, 0.0), (right, top)),
        }
        for backup in self.backups:
            face = Outline((backup.section.pieces[backup.face],))
            ends[backup.side] = self.frame.unplace(face).reversed().pieces[0]
        down, up = ends.values()
        return self.frame.place(
            Outline((Piece(down.end, up.start), up, Piece(up.end, down.start), down))
        )

    def toward_low_pressure(self, side: Side) -> Array:
        """Return the direction in which fluid from `side` pushes the ring."""
        return self.frame.along * (1.0 if side == "inside" else -1.0)


def unit(r: float, z: float) -> Array:
    """Return a direction in the (r, z) plane."""
    return np.array([r, z], float)
