"""A ring in its gland, on one mesh."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.fem.creasing import Creasing
from seal_fem.fem.elements import (
    GAUSS_POINTS,
    NODES,
    Revolution,
    Sampling,
    Zone,
    determinant,
    from_corners,
)
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.meshing import SectionMesh, SizeField, graded_mesh
from seal_fem.fem.newton import Mechanics, Scales
from seal_fem.fem.remeshing import Succession
from seal_fem.fem.renewal import renewal
from seal_fem.fem.rubber import Rubber
from seal_fem.fem.sizing import ALONG_EDGE, Inspector, first_sizes
from seal_fem.fem.solid import Solid
from seal_fem.fem.surface import Surface, edge_shapes, overlapped
from seal_fem.fem.walls import RigidWalls
from seal_fem.fem.wetting import rewetted, still_balanced, wet_zone
from seal_fem.geometry.layout import Layout, Side
from seal_fem.materials.card import Card
from seal_fem.steps import Pressurize, Pulse
from seal_fem.units import DRAWING_TEMPERATURE

MAX_REWETTINGS = 6
MAX_WAVERING = 6  # nodes by which the end of the wet zone may be in doubt
MAX_TRIMMED = 6  # nodes in a loop that counts as a flaw of the mesh, and not as a fold
MAX_WELDED = 0.5  # of the section's thickness: the way round a fold that may be cut out
_ALONG_EDGES = edge_shapes(ALONG_EDGE)[0]


@dataclass(frozen=True)
class Setting:
    """What stays the same when the mesh changes."""

    layout: Layout
    card: Card
    revolution: Revolution
    walls: RigidWalls
    inspector: Inspector
    first_sizes: SizeField

    @classmethod
    def of(cls, case: Case) -> "Setting":
        """Read it from a case."""
        layout, card, refinement = case.layout, case.ring.material, case.solver.refinement
        seat = layout.section if layout.mouth is None else layout.cavity
        walls = RigidWalls(layout.walls)
        sides = {step.side for step in case.steps if isinstance(step, Pressurize)}
        if not sides and any(isinstance(step, Pulse) for step in case.steps):
            sides = {"inside"}
        return cls(
            layout,
            card,
            Revolution(case.solver.kinematics == "axisymmetric", float(seat.centroid[0])),
            walls,
            Inspector(layout, walls, refinement, card.hyperelastic.shear_modulus),
            first_sizes(
                layout, refinement, [layout.toward_low_pressure(side) for side in sorted(sides)]
            ),
        )

    def with_walls_of(self, other: "Setting") -> "Setting":
        """Return the setting in the same metal as another."""
        layout = replace(self.layout, walls=other.layout.walls)
        return replace(self, layout=layout, walls=other.walls, inspector=other.inspector)


class RingModel:
    """Solves increments, and says when its mesh no longer resolves them.

    Attributes:
        seals: Whether its contact with the counterface must be resolved.
        backups: The rings beside it.
    """

    seals = True
    backups: tuple["RingModel", ...] = ()

    def __init__(self, setting: Setting, mesh: SectionMesh | None = None) -> None:
        self.setting = setting
        self.mesh = mesh or graded_mesh(setting.layout.section, setting.first_sizes)
        self.gauss, self.at_nodes = (
            Sampling(self.mesh.points, self.mesh.cells, local, setting.revolution, self.mesh.zone)
            for local in (GAUSS_POINTS, NODES)
        )
        self.surface = Surface(self.mesh.edges, setting.revolution)
        self._mechanics: Mechanics | None = None
        self._fields: dict[str, Array] | None = None
        self._held_count = 0

    def changed(self, setting: Setting, mesh: SectionMesh) -> Self:
        """Return the model on another mesh, or with other walls."""
        return type(self)(setting, mesh)

    @property
    def pressure_scale(self) -> float:
        """The fluid pressure that begins to deform the ring."""
        return 0.1 * self.setting.card.hyperelastic.shear_modulus

    def rubber(self, loads: Loads) -> Rubber:
        """Return the material under some loads."""
        return Rubber.from_card(self.setting.card, loads.fields)

    def mechanics(self, loads: Loads) -> Mechanics:
        """Return the equations, with the material as it is under `loads`."""
        if self._mechanics is None or loads.fields is not self._fields:
            rubber = self.rubber(loads)
            if self._mechanics is None or len(rubber.held) != self._held_count:
                self._mechanics = self._build(rubber)
            else:
                self._mechanics.solid.set_rubber(rubber)
            self._fields, self._held_count = loads.fields, len(rubber.held)
            self._growth = rubber.growth
        return self._mechanics

    def _build(self, rubber: Rubber) -> Mechanics:
        mesh, setting = self.mesh, self.setting
        nodes = mesh.cells.ravel()
        volumes = np.bincount(nodes, np.repeat(self.gauss.volumes.sum(axis=1) / 6, 6))
        sizes = np.bincount(nodes, np.repeat(self.cell_sizes, 6)) / np.bincount(nodes)
        fixed = np.zeros(mesh.points.shape, bool)
        fixed[:, 0] = mesh.points[:, 0] < 1e-9
        modulus = setting.card.hyperelastic.shear_modulus
        return Mechanics(
            Solid(mesh.points, mesh.cells, setting.revolution, rubber, mesh.zone),
            self.surface,
            setting.walls,
            points=mesh.points,
            surface_nodes=mesh.boundary,
            fixed=fixed,
            zone=mesh.zone,
            scales=Scales(setting.layout.thickness, modulus, volumes, sizes),
            creasing=self.creasing,
            seals=self.seals,
        )

    @cached_property
    def creasing(self) -> Creasing:
        """What keeps the surface from creasing more finely than the mesh."""
        mesh, setting = self.mesh, self.setting
        zone = mesh.zone or Zone.free(mesh.points)
        meshed, firmness = (
            zone.points[mesh.boundary],
            zone.firmness * zone.stiffening[mesh.boundary],
        )
        beneath = self.surface.spans(meshed).sum(axis=1) ** 2 * setting.revolution.girth(
            meshed[:, 0]
        )
        return Creasing(
            meshed, mesh.kinks, setting.card.hyperelastic.shear_modulus * firmness * beneath
        )

    @cached_property
    def cell_sizes(self) -> Array:
        """The side of an equilateral triangle as large as each cell."""
        return np.sqrt(self.gauss.zoned_scale.mean(axis=1) * 2 / np.sqrt(3))

    def even_fields(self, temperature: float) -> dict[str, Array]:
        """Return the nodal fields of a ring at one temperature, with no swell."""
        count = len(self.mesh.points)
        return {"temperature": np.full(count, temperature), "swell": np.zeros(count)}

    def at_rest(self, offsets: Array) -> Equilibrium:
        """Return the free ring, with the walls drawn back by `offsets`."""
        surface_count = len(self.mesh.boundary)
        loads = Loads(offsets, 0.0, "inside", self.even_fields(DRAWING_TEMPERATURE))
        size = self.mechanics(loads).solid.size
        nothing = Iterate(np.zeros(size), np.zeros((2, surface_count, 2)))
        return self.resting(nothing, loads, np.zeros(surface_count, bool))

    def resting(self, state: Iterate, loads: Loads, wet: Array) -> Equilibrium:
        """Take a state as one from which to start, without solving."""
        return self.mechanics(loads).resting(state, loads, wet)

    def displacement(self, state: Iterate) -> Array:
        """Return the displacement of every node."""
        assert self._mechanics is not None
        return state.unknowns[self._mechanics.solid.displacement_dofs]

    def hydrostatic_pressure(self, state: Iterate) -> Array:
        """Return the pressure unknown at every node."""
        assert self._mechanics is not None
        return from_corners(self.mesh.cells, state.unknowns[self._mechanics.solid.pressure_dofs])

    def solve(
        self, start: Equilibrium, guess: Iterate, loads: Loads, *, tolerance: float, damping: float
    ) -> Equilibrium | None:
        """Solve one increment, again as long as the fluid gets further; None if that fails."""
        layout, effort, jumped = self.setting.layout, 0, False
        tried: list[Array] = []
        for _ in range(MAX_REWETTINGS):
            state = self._balanced(start, guess, loads, tolerance, damping)
            if state is None or self._tangled(state, last_resort=bool(damping)):
                return None
            effort, jumped = effort + state.effort, jumped or state.jumped
            state = replace(state, effort=effort, jumped=jumped)
            if not loads.pressure:
                return replace(state, sealed=bool(state.pressing.any(axis=1).all()))
            wet = wet_zone(state, layout)
            if wet is None:
                return replace(state, sealed=False)
            guess = onward = rewetted(state, wet)
            # After a held state, the next increment has a balance to find in any case.
            if state.held or still_balanced(state, onward):
                return onward
            # Between two ends of the wet zone that each call for the other, either will do.
            close = state.passing or (wet != state.wet).sum() <= MAX_WAVERING
            if close and any(np.array_equal(wet, earlier) for earlier in tried):
                return state
            tried.append(start.wet)
            start = replace(start, wet=wet)
        return replace(onward, passing=True, held=True)

    def _tangled(self, state: Equilibrium, *, last_resort: bool) -> bool:
        """Whether the surface passes through itself by more than a new mesh should cut out."""
        looped = overlapped(state.positions)
        if looped.sum() <= MAX_TRIMMED:
            return False
        way_round = self.surface.spans(state.positions)[looped].sum()
        return not last_resort or bool(way_round > MAX_WELDED * self.setting.layout.thickness)

    def _balanced(
        self, start: Equilibrium, guess: Iterate, loads: Loads, tolerance: float, damping: float
    ) -> Equilibrium | None:
        """Solve an increment with the fluid's reach as it is at `start`."""
        mechanics = self.mechanics(loads)
        return mechanics.solve(start, guess, loads, tolerance=tolerance, damping=damping)

    def flooded(self, state: Equilibrium, side: Side) -> Equilibrium:
        """Return an unpressurised state with fluid let in on one side, up to the first contacts."""
        dry = replace(state, loads=replace(state.loads, side=side), wet=np.zeros_like(state.wet))
        wet = wet_zone(dry, self.setting.layout)
        return replace(dry, sealed=False) if wet is None else replace(dry, wet=wet)

    def extrusion(self, state: Equilibrium) -> float:
        """Return how far the ring passes the plane of the groove's low-pressure side."""
        layout, offsets = self.setting.layout, state.loads.offsets
        if layout.mouth is None:
            return 0.0
        downstream = layout.toward_low_pressure(state.loads.side)
        outside = int(state.loads.side == "inside")
        origin = layout.frame.origin + offsets[2 + outside]
        axes = np.column_stack([downstream, layout.frame.up])
        wall = (layout.walls[2 + outside].outline.polyline - layout.frame.origin) @ axes
        # Between nodes that touch the housing, the surface only seems to pass into it.
        free = self.mesh.edges[~state.pressing[1, self.mesh.edges].any(axis=1)]
        between = (_ALONG_EDGES @ state.positions[free]).reshape(-1, 2)
        surface = (np.vstack([state.positions, between]) - origin) @ axes
        # The plane of a dovetail is at its narrowest, and under that the ring is not extruding.
        narrowest = wall[wall[:, 0] < wall[:, 0].min() + 1e-9]
        plane = max(abs(layout.mouth[outside]), narrowest[0, 0])
        beyond = surface[surface[:, 1] > narrowest[:, 1].max(), 0] - plane
        return round(float(beyond.max(initial=0)), 4)  # Under 0.1 µm, it is the solver's residual.

    def has_extruded(self, state: Equilibrium) -> bool:
        """Return whether fluid has driven half the ring's section past the groove."""
        return (
            bool(state.loads.pressure) and self.extrusion(state) > self.setting.layout.thickness / 2
        )

    def volume_ratios(self, state: Equilibrium) -> Array:
        """Return the volume ratio at each cell's nodes, over the one that is free of stress."""
        in_plane, hoop = self.at_nodes.deformation(self.displacement(state))
        self.mechanics(state.loads)
        return determinant(in_plane) * hoop / self._growth[self.mesh.cells]

    def renewed(self, state: Equilibrium, *, coarsen: bool) -> Succession | None:
        """Return the way to a model that resolves `state`, or None if this one does."""
        return renewal(self, state, coarsen=coarsen)
