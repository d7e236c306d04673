"""Where the mesh must be fine: a first guess from the drawing, then what each state shows."""

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.meshing import KINK_COSINE, SectionMesh, SizeField
from seal_fem.fem.surface import edge_shapes
from seal_fem.fem.walls import Proximity, RigidWalls
from seal_fem.geometry.layout import Layout

LARGEST = 1 / 5  # of the section's thickness
PRESSED = 1 / 10  # likewise, on a surface that fluid will press against the walls
UNDER = 0.17  # of a contact's width, beneath it
ALONG_EDGE = np.linspace(-1, 1, 9)
ELEMENTS_PER_CONTACT = 7
EDGE_ANGLE = 0.3  # radians of a wall's edge that one element may span
SURFACE_ANGLE = 0.45  # radians that the surface may turn within one element
MAX_CUT = 5e-3  # of the section's thickness, between nodes
GRADING = 0.6  # how fast elements grow with the distance from a fine place


def first_sizes(layout: Layout, refinement: float, pressed_sides: list[Array]) -> SizeField:
    """Return sizes that resolve the contacts which the squeeze will make, and any sharp corner.

    Args:
        layout: The drawing.
        refinement: What all sizes are divided by.
        pressed_sides: The directions in which fluid will push the ring.
    """
    section, thickness = layout.section, layout.thickness
    distances = (np.arange(240) + 0.5) * section.length / 240
    points, normals = section.points_at(distances), section.normals_at(distances)
    heights = points @ layout.frame.up
    sizes = np.full(len(points), np.inf)
    squeeze = max(layout.squeeze, 0.002)
    # How deep into each side a circle is flattened: Hertz's estimate, then Lindley's.
    depth = thickness * min(0.1 * squeeze + 0.75 * squeeze**1.5, 0.3)
    under_contacts = []
    for inward, below in ((1, heights - heights.min()), (-1, heights.max() - heights)):
        zone = below <= depth
        width = zone.mean() * section.length
        sizes[zone] = min(width / ELEMENTS_PER_CONTACT, thickness / 8)
        # The greatest shear lies beneath a contact, and sinks as the squeeze grows.
        for fraction in (0.3, 0.55, 0.8):
            beneath = inward * min(fraction * width, thickness / 2) * layout.frame.up
            under_contacts.append([*(points[zone].mean(axis=0) + beneath), width * UNDER])
    for direction in pressed_sides:
        pushed = normals @ direction > -0.6
        sizes[pushed] = np.minimum(sizes[pushed], PRESSED * thickness)
        beneath = points[(points @ direction).argmax()] - 0.2 * thickness * direction
        under_contacts.append([*beneath, thickness / 14])

    joints = section.stations[:-1]
    before, after = (section.normals_at((joints + hair) % section.length) for hair in (-1e-9, 1e-9))
    corners = section.points_at(joints[np.einsum("ij,ij->i", before, after) < KINK_COSINE])
    corners = corners[corners[:, 0] > 0]  # On the axis there is no corner.
    on_surface = np.column_stack([points, sizes])[np.isfinite(sizes)]
    at_corners = np.column_stack([corners, np.full(len(corners), thickness / 20)])
    sources = np.vstack([on_surface, under_contacts, at_corners])
    return SizeField(
        sources[:, :2],
        sources[:, 2] / refinement,
        LARGEST * thickness / refinement,
        GRADING / refinement,
    )


class Inspector:
    """Judges whether a mesh resolves a state, and which sizes would."""

    def __init__(
        self, layout: Layout, walls: RigidWalls, refinement: float, modulus: float
    ) -> None:
        self._modulus = modulus
        self._thickness, self._walls, self._refinement = layout.thickness, walls, refinement
        edges = [
            (number, piece)
            for number, wall in enumerate(layout.walls)
            for piece in wall.outline.pieces
            if piece.sweep > 0
        ]
        self._edge_walls = [number for number, _ in edges]
        self._edge_centres = np.array([piece.centre for _, piece in edges]).reshape(-1, 2)
        self._edge_radii = np.array([1 / piece.curvature for _, piece in edges])

    def least_sizes(self, near: Proximity, pressure: float) -> Array:
        """Return the size below which points are not refined, a part of the gap where they are.

        A crease, a sharp corner and a fluid's front under high friction are rough at any scale.
        The front is the rougher, the nearer its friction comes to the rubber's shear modulus.
        """
        roughness = np.clip(2 * self._walls.friction.max() * pressure / self._modulus, 1, 2)
        gap = np.maximum(near.gap, 0.0).sum(axis=0)
        return (
            roughness
            * np.minimum(0.2 * gap + 1e-3 * self._thickness, self._thickness / 25)
            / self._refinement
        )

    def surface_coarseness(self, mesh: SectionMesh, state: Equilibrium) -> tuple[Array, float]:
        """Return how many times too long each edge is at `ALONG_EDGE`, and the worst of note."""
        shapes, slopes = edge_shapes(ALONG_EDGE)
        deformed = state.positions[mesh.edges]
        points, tangents = shapes @ deformed, slopes @ deformed
        # The length that the element would have, were it all as stretched as at each point.
        spans = 2 * np.linalg.norm(tangents, axis=-1)

        headings = tangents[..., 0] + 1j * tangents[..., 1]
        turns = np.abs(np.angle(headings[:, -1] / headings[:, 0]))[:, None]
        least_span = self.least_sizes(state.proximity, state.loads.pressure)[mesh.edges].min(axis=1)
        coarseness = pressing = np.minimum(
            turns / SURFACE_ANGLE, spans / least_span[:, None] / self._refinement
        )
        if len(self._edge_radii):
            centres = self._edge_centres + state.loads.offsets[self._edge_walls]
            offsets = points[:, :, None] - centres
            gaps = np.linalg.norm(offsets, axis=-1) - self._edge_radii
            allowed = EDGE_ANGLE * self._edge_radii + 0.25 * np.maximum(gaps, 0.0)
            at_edge = spans[..., None] / allowed
            close = gaps < 0.1 * self._edge_radii
            # Surface that is still on its way to an edge is refined with the part that is there.
            coarseness = np.maximum(coarseness, (at_edge * close.any(axis=(0, 1))).max(axis=2))
            pressing = np.maximum(pressing, (at_edge * close).max(axis=2))
        return coarseness * self._refinement, float(pressing.max() * self._refinement)

    def contact_coarseness(self, mesh: SectionMesh, state: Equilibrium) -> Array:
        """Return for each edge how many times too long it is for the contact that seals."""
        touching, edges = state.pressing > 0, mesh.edges
        if not touching.any(axis=1).all():
            return np.zeros(len(edges))
        spans = np.linalg.norm(np.diff(state.positions[edges[:, ::2]], axis=1)[:, 0], axis=1)
        coarseness = 2 * ELEMENTS_PER_CONTACT / touching[0].sum() * self._refinement
        floor = self._thickness / 200 / self._refinement
        return touching[0, edges].any(axis=1) * np.minimum(coarseness, spans / floor)

    def cuts(self, mesh: SectionMesh, state: Equilibrium) -> Array:
        """Return how deep each edge lies in a wall between its nodes."""
        points = edge_shapes(np.array([-0.75, -0.5, -0.25, 0.25, 0.5, 0.75]))[0]
        between = (points @ state.positions[mesh.edges]).reshape(-1, 2)
        gaps = self._walls.near(between, state.loads.offsets).gap.min(axis=0)
        return np.maximum(-gaps.reshape(len(mesh.edges), -1).min(axis=1), 0.0)
