"""Forces, pressures and contact widths on the walls, from the nodal contact forces."""

from dataclasses import replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.contact import dryness
from seal_fem.fem.equilibrium import Equilibrium, picked, stacked
from seal_fem.fem.model import RingModel
from seal_fem.fem.surface import edge_shapes, neighbourly
from seal_fem.geometry.layout import Layout
from seal_fem.state import WallContact

END_NODES = 4  # from which the end of a contact is extrapolated
_ALONG_EDGE = edge_shapes((np.arange(40) + 0.5) / 20 - 1)[0]


def wall_forces(state: Equilibrium) -> Array:
    """Return the force of each part on each node, with the fluid's share where it touches."""
    fluid = state.loads.pressure * state.wet * state.contact_areas
    return state.forces + fluid[..., None] * state.proximity.normal


def surface_forces(state: Equilibrium) -> Array:
    """Return the whole force on each node, of walls, fluid and rubber."""
    forces = state.forces.sum(axis=0) - state.loads.pressure * state.wet[:, None] * state.areas
    if state.mutual is not None and state.reactions is not None:
        forces += state.mutual + state.reactions
    return forces


def part_forces(state: Equilibrium) -> Array:
    """Return the whole force of each part, on the seal and its back-up rings together."""
    return np.hstack([wall_forces(state), *(own.forces for own in state.backups)]).sum(axis=1)


def drawn_wall(layout: Layout, state: Equilibrium, wall: int) -> Array:
    """Return the points of a wall near the ring, where it now is."""
    frame = layout.frame
    outline = frame.local(layout.walls[wall].outline.polyline)
    span = np.abs(frame.local(state.positions)[:, 0]).max()
    reach = max(span, *np.abs(layout.mouth or (0,))) + 0.6 * layout.thickness
    outline[:, 0] = np.clip(outline[:, 0], -reach, reach)
    if wall == 1 and len(layout.walls) > 2:  # The flat bottom ends where the sides begin.
        feet = [frame.local(side.outline.polyline) for side in layout.walls[2:]]
        ends = [foot[foot[:, 1].argmin(), 0] for foot in feet]
        outline[:, 0] = np.clip(outline[:, 0], min(ends), max(ends))
    return frame.origin + outline @ [frame.along, frame.up] + state.loads.offsets[wall]


def on_backups(state: Equilibrium) -> Equilibrium:
    """Return a state in which the back-up rings take the housing's place."""
    assert state.mutual is not None and state.facing is not None
    near = stacked([picked(state.proximity, slice(1)), state.facing], axis=0)
    return replace(state, forces=np.array([state.forces[0], state.mutual]), proximity=near)


class Tractions:
    """The contact of one state; arrays are indexed (part, surface node).

    Attributes:
        touching: Whether the node presses on the part.
        pressure: The contact pressure, with the fluid's; zero out of contact.
        shear: The friction force along the wall, positive from inside to outside.
    """

    def __init__(self, model: RingModel, state: Equilibrium) -> None:
        self._model, self._state = model, state
        self.touching = state.pressing > 0
        self._areas = state.contact_areas + 1e-300
        self._fluid = state.loads.pressure * state.wet
        smoothed = self._smooth(state.pressing / self._areas + self._fluid)
        self.pressure = self.touching * np.maximum(smoothed, 0.0)
        self._girth = model.setting.revolution.girth(state.positions[:, 0]) + 1e-300
        self._shares = model.surface.spans(state.positions)
        frame, normal = model.setting.layout.frame, state.proximity.normal
        turn = np.sign(frame.along @ (-frame.up[1], frame.up[0]))
        # Anticlockwise round the ring is from inside to outside on one part, and back on the other.
        tangent = turn * np.array([1.0, -1.0])[:, None, None] * normal[..., ::-1] * (1, -1)
        self.shear = np.einsum("pij,pij->pi", state.forces, tangent)

    def _smooth(self, values: Array) -> Array:
        """Remove the zigzag of quadratic elements, in a way that keeps a peak's height."""
        weights = self._state.contact_areas
        total = neighbourly(weights) + 1e-300
        once = neighbourly(weights * values) / total
        return 2 * once - neighbourly(weights * once) / total

    def _on(self, wall: int) -> tuple[int, Array]:
        part = min(wall, 1)
        return part, self._state.proximity.wall[part] == wall

    def _fractions(self, wall: int) -> Array:
        """Return how much of each node lies on a wall; an element may straddle two of them."""
        part, nearest = self._on(wall)
        state, edges = self._state, self._model.mesh.edges
        on_edges = nearest[edges].astype(float)
        straddles = self.touching[part, edges].all(axis=1) & (np.ptp(on_edges, axis=1) > 0)
        if straddles.any():
            points = (_ALONG_EDGE @ state.positions[edges[straddles]]).reshape(-1, 2)
            under = self._model.setting.walls.near(points, state.loads.offsets).wall[part] == wall
            on_edges[straddles] = (
                under.reshape(-1, len(_ALONG_EDGE)) @ _ALONG_EDGE / _ALONG_EDGE.sum(axis=0)
            )
        shares = np.column_stack(
            [self._shares[::2, 1], 2 * self._shares[1::2, 0], self._shares[::2, 1]]
        )
        return np.bincount(edges.ravel(), (on_edges * shares).ravel()) / self._shares.sum(axis=1)

    def figures(self, wall: int) -> dict[str, float]:
        """Return a wall's part of the summary."""
        part, nearest = self._on(wall)
        state, on = self._state, nearest & self.touching[part]
        # The shortest ramp of the friction law places the fluid's front between two nodes.
        drying = self._model.mechanics(state.loads).drying_forces(0.0)
        dry = dryness(state.pressing[part], drying)[0]
        pressing = state.pressing[part] + dry * self._fluid * self._areas[part]
        if self._model.setting.walls.bonded.any():  # A bond pulls as well.
            pressing = (state.forces * state.proximity.normal)[part].sum(axis=1)
        share = self._fractions(wall) * self.touching[part]
        return {
            "peak_pressure_MPa": float(self.pressure[part, on].max(initial=0.0)),
            "contact_width_mm": float(self._widths(part) @ share),
            "normal_force_N": float(abs(pressing @ share)),
            "friction_force_N": float(abs(self.shear[part] @ share)),
        }

    def _widths(self, part: int) -> Array:
        """Return each node's share of the contact, whose free ends lie between two nodes."""
        shares, touching = self._shares.sum(axis=1), self.touching[part] & (self._girth > 1e-6)
        line_loads, widths = self._state.pressing[part] / self._girth, shares * touching
        for side, way in enumerate((1, -1)):
            for end in np.flatnonzero(touching & ~np.roll(touching, way)):
                inward = (end + way * np.arange(END_NODES + 1)) % len(shares)
                beside = (end - way) % len(shares)
                if self._girth[beside] < 1e-6:  # The axis carries no load.
                    widths[end] += self._shares[beside, 1 - side]
                elif end in self._model.mesh.kinks:
                    widths[end] -= self._shares[end, side]
                elif touching[inward].all():
                    # Beside a smooth end, the load passed so far grows as the distance to the 3/2.
                    passed = np.cumsum(line_loads[inward])[[0, -2]] ** (2 / 3)
                    near, far = np.cumsum(shares[inward])[[0, -2]]
                    beyond = passed[0] * (far - near) / (passed[1] - passed[0] + 1e-300) - near
                    widths[end] += np.clip(beyond, -shares[end], shares[beside])
        return widths

    def profile(self, wall: int, outline: Array) -> WallContact:
        """Return the traction along the surface that faces a wall, which is drawn as `outline`."""
        part, nearest = self._on(wall)
        state, layout = self._state, self._model.setting.layout
        gaps = state.proximity.gap
        nodes = np.flatnonzero(nearest & (self.touching[part] | (gaps[part] <= gaps[1 - part])))
        if len(nodes):
            breaks = np.diff(nodes, prepend=nodes[-1] - len(nearest))
            nodes = np.roll(nodes, -breaks.argmax())
        clockwise_outward = layout.frame.along @ (-layout.frame.up[1], layout.frame.up[0]) < 0
        nodes = nodes[:: -1 if clockwise_outward == (part == 0) else 1]
        points = state.positions[nodes]
        distances = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
        return WallContact(
            outline=outline,
            points=points,
            position=np.cumsum(distances),
            pressure=self.pressure[part, nodes],
            shear=(self.touching * self.shear / self._areas)[part, nodes],
        )
