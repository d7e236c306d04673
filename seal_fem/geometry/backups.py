"""Back-up rings: hard rings that bridge the gap beside a seal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from seal_fem.errors import InputError
from seal_fem.geometry.glands import Friction
from seal_fem.geometry.layout import Backup, Layout, Side
from seal_fem.geometry.outline import Outline, Piece
from seal_fem.inputs import Input
from seal_fem.materials.card import Material
from seal_fem.materials.hyperelastic import Yielding
from seal_fem.units import Length

LEAST_FACE_RADIUS = 0.6  # of the gland's height; at half of it the face would end in two cusps

PLASTIC_FRICTION = 0.1  # An estimate for PTFE, which slides as easily dry as rubber does oiled.


class BackupRing(Input):
    """A back-up ring. It fills the gland's height exactly, and is free of stress at 23 °C.

    Attributes:
        width: Along the groove; at the middle of a concave face, where the ring is thinnest.
        material: A card, as for the seal.
        side: Where it lies; by default away from the pressure of the case's steps.
        friction: Against the metal and the seal; by default the gland's, but for a plastic no more
            than 0.1.
        face_radius: Of a concave face toward the seal; by default the face is flat.
    """

    width: Length
    material: Material = Field(default="ptfe", validate_default=True)
    side: Literal["inside", "outside", "both"] | None = None
    friction: Friction | None = None
    face_radius: Length | None = None

    def placed(self, layout: Layout, sides: Sequence[Side]) -> Layout:
        """Return the layout with a ring on each of `sides`; raise `InputError` if they misfit."""
        if layout.mouth is None:
            raise InputError("plates have no groove to hold a back-up ring; remove [backup]")
        if layout.drawn_cavity is not None or layout.flare > 0:
            raise InputError(
                "a back-up ring needs a groove with straight or drafted sides; remove the "
                "gland's outline or its positive wall_angle"
            )
        backups = tuple(self._on_side(layout, side) for side in sides)
        reach: dict[str, float] = {backup.side: backup.intrusion for backup in backups}
        inside, outside = (reach.get(side, -layout.flare) for side in ("inside", "outside"))
        if inside + outside >= 2 * layout.mouth[1]:
            raise InputError(
                f"{inside + outside:.4g} mm of a groove {2 * layout.mouth[1]:.4g} mm wide is "
                "taken, which leaves the seal no room; groove_width is that of the whole groove, "
                "so widen it"
            )
        # In a face groove, the seal's own diameter says where it lies.
        shift = (inside - outside) / 2 if layout.radial else 0.0
        section = layout.section.moved(shift * layout.frame.along)
        return replace(layout, section=section, backups=backups)

    def _on_side(self, layout: Layout, side: Side) -> Backup:
        assert layout.mouth is not None
        wall = next(wall for wall in layout.walls if wall.name == "outside_wall")
        corner = layout.frame.unplace(wall.outline).reversed().pieces[0]
        back, top = corner.end[0], layout.height
        if self.width <= 1.001 * (back - corner.start[0]):
            raise InputError(
                f"width {self.width:g} mm is not over the groove's bottom radius of "
                f"{1 / corner.curvature:.4g} mm; widen the ring or reduce bottom_radius"
            )
        sweep = hollow = 0.0
        if self.face_radius is not None:
            if self.face_radius < LEAST_FACE_RADIUS * top:
                raise InputError(
                    f"face_radius {self.face_radius:g} mm is too small for a gland {top:.4g} mm "
                    f"high; give at least {1.001 * LEAST_FACE_RADIUS * top:.4g} mm"
                )
            sweep = 2 * math.asin(top / 2 / self.face_radius)
            hollow = self.face_radius * (1 - math.cos(sweep / 2))
        tips = back - self.width - hollow
        section = Outline(
            (
                Piece((tips, top), (tips, 0.0), -sweep),
                Piece((tips, 0.0), corner.start),
                corner,
                Piece(corner.end, (back, top)),
                Piece((back, top), (tips, top)),
            )
        )
        mirror = np.diag([1.0 if side == "outside" else -1.0, 1.0])
        section = layout.frame.place(section.moved((0, 0), mirror))
        # Mirroring reverses the order of the pieces, so the face is the first or the last.
        first = layout.frame.local(np.array([section.pieces[0].start, section.pieces[0].end]))
        face = 0 if np.ptp(first[:, 1]) > top / 2 else len(section.pieces) - 1
        usual = PLASTIC_FRICTION if isinstance(self.material.hyperelastic, Yielding) else np.inf
        friction = min(wall.friction, usual) if self.friction is None else self.friction
        return Backup(side, section, face, layout.mouth[1] - tips, friction)
