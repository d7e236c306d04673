"""A new mesh in mid-run, and the way there for loads and states.

Rubber remembers only its free shape, so each new node takes its place in the free ring, its
displacement and its fields from the old mesh. Under small strains the new mesh is made on the free
ring. Once the rubber flows, it is made on the deformed one, where its cells are then well shaped.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.elements import GAUSS_POINTS, Sampling, Zone, from_corners
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.mending import mended
from seal_fem.fem.meshing import SectionMesh, divided, filled
from seal_fem.fem.sizing import ALONG_EDGE
from seal_fem.fem.surface import edge_shapes, overlapped
from seal_fem.fem.transfer import locate

if TYPE_CHECKING:
    from seal_fem.fem.model import RingModel

CREASE = 0.2  # how far an edge's middle may lie off its chord, over half the chord
FLOWING_FIRMNESS = 5.0  # With less, the cells of a sheared tongue buckle.
SPIKE = 2.6  # radians by which the surface may turn at one corner
MAX_CELLS = 60_000
UNSTIFFENED = (
    5.0  # the sum of squared stretches in the plane up to which rubber counts as unstrained
)


def _trimmed(stations: Array, surface: Array, kinks: Array) -> tuple[Array, Array, Array, Array]:
    """Leave out the corners of any tiny loop in a new surface; say which edges span one."""
    if not np.isfinite(surface).all():
        raise SolveError("the surface has folded onto itself")
    kept = np.ones(len(surface) // 2, bool)
    while True:
        corners = surface[::2][kept]
        chords = (np.roll(corners, -1, axis=0) - corners) @ [1, 1j]
        looped = overlapped(corners) | (np.abs(np.angle(chords / np.roll(chords, 1))) > SPIKE)
        looped &= ~np.isin(np.flatnonzero(kept), kinks // 2)
        if not looped.any():
            break
        kept[np.flatnonzero(kept)[looped]] = False
    if kept.mean() < 0.5 or overlapped(corners).any():
        raise SolveError("the surface has folded onto itself")
    nodes = kept.repeat(2)
    return stations[nodes], surface[nodes], np.cumsum(nodes)[kinks] - 1, ~np.roll(kept, -1)[kept]


class Succession(Protocol):
    """A model's successor, and the way there."""

    @property
    def model(self) -> "RingModel":
        """The successor."""

    @property
    def mild(self) -> bool:
        """Whether a state on the way may be carried over without being solved again."""

    def loads(self, loads: Loads) -> Loads:
        """Return the same loads on it."""

    def state(self, state: Equilibrium) -> Equilibrium:
        """Return a state on it."""


class Handover:
    """A model's successor.

    Attributes:
        model: The successor.
    """

    def __init__(
        self,
        old: "RingModel",
        state: Equilibrium,
        on_surface: Array,
        in_cells: Array,
        *,
        deformed: bool,
        mild: bool,
    ) -> None:
        """Make the new mesh.

        Args:
            old: The present model.
            state: The state that it has outgrown.
            on_surface: How many times too long each surface edge is, at `ALONG_EDGE`.
            in_cells: How many times too large each cell is.
            deformed: Whether to mesh the deformed ring.
            mild: Whether the old mesh is nearly good enough for `state`.
        """
        self.mild = mild
        self._old, mesh, first = old, old.mesh, old.setting.first_sizes
        shape = mesh.points + deformed * old.displacement(state)
        self._stations, surface, kinks = self._new_surface(shape, on_surface)
        self._stations, surface, kinks, spanning = _trimmed(self._stations, surface, kinks)
        chords = (np.roll(surface[::2], -1, axis=0) + surface[::2]) / 2
        creased = np.hypot(*(surface[1::2] - chords).T) > CREASE * np.hypot(
            *(chords - surface[::2]).T
        )
        creased |= spanning
        surface[1::2][creased] = chords[creased]
        centres = old.gauss.values(shape).mean(axis=1)
        sizes = np.minimum(old.cell_sizes / in_cells, first.at(old.gauss.positions.mean(axis=1)))
        made = filled(surface, kinks, replace(first, points=centres, sizes=sizes))
        if len(made.cells) > MAX_CELLS:
            raise SolveError("the mesh has grown past its limit")

        inner = np.ones(len(made.points), bool)
        inner[made.boundary] = False
        self._nodes, self._shapes = np.zeros((len(inner), 6), int), np.zeros((len(inner), 6))
        self._nodes[inner], self._shapes[inner] = locate(made.points[inner], shape, mesh.cells)
        edges, shapes = self._on_edges(self._stations)
        self._nodes[made.boundary, :3], self._shapes[made.boundary, :3] = (
            mesh.boundary[edges],
            shapes,
        )
        # A crease within one element is ironed flat: its middle takes the mean of its ends.
        start, middle, end = made.boundary[made.edges[creased]].T
        self._nodes[middle] = np.hstack([self._nodes[start, :3], self._nodes[end, :3]])
        self._shapes[middle] = np.hstack([self._shapes[start, :3], self._shapes[end, :3]]) / 2
        # Where a place was not found exactly, states are shifted so that this one fits its mesh.
        self._miss = deformed * (made.points - self.nodal(shape))
        self.model = old.changed(old.setting, self._zoned(made, state) if deformed else made)
        if self.model.at_nodes.zoned_scale.min() <= 0:
            raise SolveError("the surface has folded too sharply to be meshed")

    def _on_edges(self, stations: Array) -> tuple[Array, Array]:
        """Return the old surface nodes and shape functions at stations, counted in old edges."""
        edges = self._old.mesh.edges
        whole, part = np.divmod(stations, 1)
        return edges[whole.astype(int) % len(edges)], edge_shapes(2 * part - 1)[0]

    def _new_surface(self, shape: Array, coarseness: Array) -> tuple[Array, Array, Array]:
        """Return the stations of the new surface nodes, their places, and which are kinks."""
        mesh, first = self._old.mesh, self._old.setting.first_sizes
        shapes, slopes = edge_shapes(ALONG_EDGE)
        nodes, free = shape[mesh.boundary][mesh.edges], mesh.points[mesh.boundary][mesh.edges]
        spans, free_spans = (2 * np.linalg.norm(slopes @ n, axis=-1) for n in (nodes, free))
        at_first = first.at((shapes @ free).reshape(-1, 2), first.grading / 2).reshape(spans.shape)
        sizes = np.minimum(
            spans / np.maximum(coarseness, free_spans / at_first / 1.2), first.largest
        )
        count, samples = len(spans), len(ALONG_EDGE) - 1
        sizes[:, 0] = np.minimum(sizes[:, 0], np.roll(sizes[:, -1], 1))
        spans, sizes = ((spans[:, :-1] + spans[:, 1:]) / 2).ravel(), sizes[:, :-1].ravel()
        # Three turns of the surface, so that grading and runs may pass its start.
        along = np.arange(3 * len(spans)) / samples - count
        distance = np.append(0, np.cumsum(np.tile(spans, 3))[:-1]) / samples
        slope = first.grading / 2 * distance
        sizes = np.tile(sizes, 3)
        ahead = np.minimum.accumulate(sizes - slope) + slope
        sizes = np.minimum(ahead, np.minimum.accumulate((sizes + slope)[::-1])[::-1] - slope)
        breaks = mesh.kinks // 2 if len(mesh.kinks) else np.array([0])
        runs = []
        for start, end in zip(breaks, np.append(breaks[1:], breaks[0] + count), strict=True):
            run = (along >= start) & (along <= end)
            runs.append(divided(distance[run], 1 / sizes[run]))
        corners = np.concatenate(runs)
        ends = np.append(corners[1:], np.interp(breaks[0] + count, along, distance))
        stations = np.interp(
            np.column_stack([corners, (corners + ends) / 2]).ravel(), distance, along
        )
        edges, weights = self._on_edges(stations)
        kinks = 2 * np.cumsum([0, *map(len, runs)])[: len(mesh.kinks)]
        return stations, np.einsum("ij,ijk->ik", weights, shape[mesh.boundary][edges]), kinks

    def _zoned(self, made: SectionMesh, state: Equilibrium) -> SectionMesh:
        """Give a mesh of the deformed ring its free shape, and the free ring's exact volume."""
        old, rubber = self._old, self._old.rubber(state.loads)
        ratio = self.nodal(rubber.growth * (1 - old.hydrostatic_pressure(state) / rubber.bulk))
        gradient, _ = old.gauss.deformation(old.displacement(state))
        squares = np.log((gradient**2).sum(axis=(-1, -2)))[..., None]
        stiffening = np.clip(
            np.exp(self.nodal(old.gauss.recovered(squares)[:, 0])) / UNSTIFFENED, 1, 50
        )
        gauss = Sampling(made.points, made.cells, GAUSS_POINTS, old.setting.revolution)
        ratio = from_corners(made.cells, ratio)
        ratio *= (gauss.volumes / gauss.values(ratio)).sum() / old.gauss.volumes.sum()
        zone = Zone(made.points, ratio, stiffening, FLOWING_FIRMNESS)
        blurred = replace(made, points=self.nodal(old.mesh.points), zone=zone)
        return mended(blurred, old.setting.layout.section, old.setting.revolution)

    def nodal(self, values: Array) -> Array:
        """Interpolate a field given at all nodes."""
        return np.einsum("ij,ij...->i...", self._shapes, values[self._nodes])

    def _along_surface(self, values: Array) -> Array:
        count = len(values)
        return np.interp(self._stations, np.arange(count) / 2, values, period=count / 2)

    def loads(self, loads: Loads) -> Loads:
        """Return the same loads on the new mesh."""
        fields = {name: self.nodal(values) for name, values in loads.fields.items()}
        if "held_shapes" in fields:  # They are displacements, from free places that have moved.
            mending = self.model.mesh.points - self.nodal(self._old.mesh.points)
            fields["held_shapes"] -= mending[:, None]
        return replace(loads, fields=fields)

    def state(self, state: Equilibrium) -> Equilibrium:
        """Return a state on the new mesh, where it is close to equilibrium but not in it."""
        old, new, loads = self._old, self.model, self.loads(state.loads)
        mechanics = new.mechanics(loads)
        unknowns = np.empty(mechanics.solid.size)
        shape = self.nodal(old.mesh.points + old.displacement(state)) + self._miss
        unknowns[mechanics.solid.displacement_dofs] = shape - new.mesh.points
        pressure = self.nodal(old.hydrostatic_pressure(state))
        unknowns[mechanics.solid.pressure_dofs] = pressure[: new.mesh.corner_count]
        wet = self._along_surface(state.wet) > 0.5
        moved = mechanics.resting(Iterate(unknowns, np.zeros((2, len(wet), 2))), loads, wet)

        def carried(per_node: Array) -> Array:
            areas = np.maximum(state.node_areas, 1e-12)[:, None]
            return (
                np.apply_along_axis(self._along_surface, 1, per_node / areas)
                * moved.node_areas[:, None]
            )

        # The fluid's share is added and taken off again, as it steps at the end of the wet zone.
        def fluid(of: Equilibrium) -> Array:
            return loads.pressure * (of.wet * of.node_areas)[:, None] * of.proximity.normal

        touching = state.pressing[..., None] > 0
        forces = carried(state.forces + touching * fluid(state)) - fluid(moved)
        closed = np.apply_along_axis(self._along_surface, 1, touching) > 0.5
        closed &= np.einsum("pij,pij->pi", forces, moved.proximity.normal)[..., None] > 0
        moved = replace(
            moved, forces=closed * forces, dissipated=self._shared_out(state.dissipated)
        )
        if state.mutual is None:
            return moved
        closed = self._along_surface(state.mutual.any(axis=1)) > 0.5
        return replace(moved, mutual=closed[:, None] * carried(state.mutual[None])[0])

    def _shared_out(self, amounts: Array) -> Array:
        """Hand amounts (part, old surface node) to the new nodes, keeping their sums."""
        count, stations = amounts.shape[1], self._stations
        old_limits = np.arange(3 * count) // 2 + np.tile([1 / 6, 5 / 6], 3 * count // 2) - count / 2
        corners = np.append(stations[::2], stations[0] + count / 2)
        limits = (corners[:-1, None] + np.diff(corners)[:, None] * [1 / 6, 5 / 6]).ravel()
        limits = np.append(limits[-1] - count / 2, limits)
        passed = np.cumsum(np.tile(amounts, 3), axis=1)
        return np.array([np.diff(np.interp(limits, old_limits, part)) for part in passed])
