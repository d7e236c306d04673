"""The temperature of a cycled ring: hysteresis and friction heat, carried off by metal and fluid.

Heat is averaged over the cycle, on the ring's mean shape. Friction heat enters half on each side
of a contact, and the contact's conductance then shares it out. A back-up ring is a resistance
between the seal and the housing, and the heat of its own friction goes into the metal.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.errors import SolveError
from seal_fem.fem.conduction import Conduction, Conductor, body_matrices
from seal_fem.fem.cycling import Cycle
from seal_fem.fem.elements import GAUSS_POINTS, Sampling
from seal_fem.fem.meshing import SectionMesh, SizeField, graded_mesh
from seal_fem.fem.stresses import lagrangian_strain, strain_amplitude
from seal_fem.fem.surface import Surface, edge_shapes
from seal_fem.fem.walls import PARTS
from seal_fem.geometry.layout import Layout
from seal_fem.geometry.outline import Outline

PER_MM2 = 1e-6


@dataclass(frozen=True)
class Heat:
    """A temperature field and the summary's figures for it.

    Attributes:
        temperature: At the ring's nodes.
        figures: The summary's `thermal` block.
        history: Temperatures against time, for a transient.
    """

    temperature: Array
    figures: dict[str, float]
    history: dict[str, Array] | None


class _MetalPart:
    """The mesh of a rod, bore or housing, and how the ring's surface maps on it."""

    def __init__(
        self, layout: Layout, part: int, contacts: Array, sweep: Array, size: float
    ) -> None:
        self.outline = outline = layout.metal[PARTS[part]]
        if sweep.any():  # A moving part reaches as far beyond the ends of its stroke.
            (left, low), (right, high) = outline.bounds + np.abs(sweep) * [[-1], [1]]
            self.outline = Outline.rounded([(left, low), (right, low), (right, high), (left, high)])
        size = max(size, float(np.hypot(*sweep)) / 25)
        count = int(np.clip(4 * np.hypot(*sweep) / size, 4, 200)) if sweep.any() else 1
        phases = np.pi * (np.arange(count) + 0.5) / count
        self._places = contacts + np.cos(phases)[:, None, None] * sweep
        self.speeds = np.sin(phases) / np.sin(phases).sum()
        sources = self._places.reshape(-1, 2)
        sources = sources[np.unique((sources / size).round(), axis=0, return_index=True)[1]]
        field = SizeField(
            sources, np.full(len(sources), size), 3 * layout.thickness + 4 * size, 0.7
        )
        self.mesh = graded_mesh(self.outline, field)
        self.surface = self.mesh.points[self.mesh.boundary]

    def shapes(self) -> sparse.csr_array:
        """Return the metal's shape functions under each (phase, contact)."""
        mesh, places = self.mesh, self._places.reshape(-1, 1, 2)
        sides = np.roll(self.surface, -1, axis=0) - self.surface
        along = np.clip(((places - self.surface) * sides).sum(-1) / (sides**2).sum(-1), 0, 1)
        side = np.linalg.norm(self.surface + along[..., None] * sides - places, axis=-1).argmin(1)
        rows = np.arange(len(side))
        values = edge_shapes(along[rows, side] + side % 2 - 1)[0]
        entries = values.ravel(), (rows.repeat(3), mesh.boundary[mesh.edges[side // 2]].ravel())
        return sparse.csr_array(entries, shape=(len(rows), len(mesh.points)))

    def far(self, layout: Layout, part: int) -> Array:
        """Return which surface nodes lie where the mesh is cut off from the rest of the metal."""
        along, up = layout.frame.local(self.surface).T
        back = up.max() if part == 0 else up.min()
        cut = np.isclose(up, back) | np.isclose(along, along.min()) | np.isclose(along, along.max())
        return cut & (self.surface[:, 0] > 1e-9)


class Heating:
    """The heat problem of one settled cycle."""

    def __init__(self, case: Case, cycle: Cycle, frequency: float, ambient: float) -> None:
        self._case, self._frequency, self._ambient = case, frequency, ambient
        self._model = model = cycle.outward.model
        self._ends = ends = [cycle.outward.end, cycle.inward.end]
        self._swing, settings = cycle.swing, case.thermal
        displacements = [model.displacement(end) for end in ends]
        strains = [lagrangian_strain(model.gauss, shape) for shape in displacements]
        self.amplitude = strain_amplitude(strains[0], strains[1], settings.strain_amplitude)
        self._volumes = model.gauss.volumes
        to_power = 1e-3 * frequency * settings.friction_heat
        self._friction = to_power * (cycle.outward.friction_work + cycle.inward.friction_work)
        self._backup_friction = to_power * (cycle.outward.backup_work + cycle.inward.backup_work)
        self._backup_friction *= settings.metal_conduction

        points = self._conducting_shape(displacements)
        self._contact_areas, cooling = self._faces(points[model.mesh.boundary])
        thermal = case.ring.material.thermal
        assert thermal is not None
        capacity = thermal.density * thermal.specific_heat
        ring = Conductor(points, model.mesh.cells, thermal.conductivity, capacity)
        self._ring_count = len(points)
        build = self._with_metal if settings.metal_conduction else self._ring_alone
        self._conduction, self._friction_heat = build(ring, cooling)

    def _conducting_shape(self, displacements: list[Array]) -> Array:
        mesh, revolution = self._model.mesh, self._model.setting.revolution
        mean = np.mean(displacements, axis=0) * (self._case.thermal.conduct_on == "deformed")
        # Where the ring rolls or flows far, the mean of its two shapes is no shape.
        for shape in (mean, *displacements):
            sampled = Sampling(mesh.points + shape, mesh.cells, GAUSS_POINTS, revolution)
            if sampled.area_scale.min() > 0 and sampled.volumes.sum() > 0.95 * self._volumes.sum():
                return mesh.points + shape
            if self._case.thermal.conduct_on == "undeformed":
                break
        raise SolveError("the ring has flowed too far for heat to be conducted on that shape")

    def _faces(self, surface: Array) -> tuple[Array, Array]:
        """Return each node's area in contact with each part, and its conductance to the fluids."""
        edges, settings = self._model.mesh.edges, self._case.thermal
        covered, cooled, through = [], [], self._through_backup()
        for end in self._ends:
            # At a corner of the section, only the side that faces the wall is in contact.
            facing = np.einsum(
                "ej,penj->pen", end.areas[edges[:, 1]], end.proximity.normal[:, edges]
            )
            on_metal = (end.pressing > 0)[:, edges] & (-facing > end.node_areas[edges[:, 1:2]] / 2)
            on_rubber = np.zeros(edges.shape, bool)
            if end.mutual is not None:
                on_rubber = end.mutual.any(axis=1)[edges] & ~on_metal.any(axis=0)
            covered.append(on_metal + np.multiply.outer([0.0, through], on_rubber))
            wet = end.wet[edges] & (end.loads.pressure > 0)
            coefficient = np.where(wet, settings.on_wetted_faces, settings.convection)
            cooled.append(PER_MM2 * coefficient * ~(on_metal.any(axis=0) | on_rubber))
        shares = partial(self._model.surface.shares, surface)
        return np.array([*map(shares, np.mean(covered, axis=0))]), shares(np.mean(cooled, axis=0))

    def _through_backup(self) -> float:
        """Return the conductance through a back-up ring's width, over that of one contact."""
        case = self._case
        if case.backup is None:
            return 0.0
        thermal = case.backup.material.thermal or case.ring.material.thermal
        assert thermal is not None
        return 1 / (
            2 + case.thermal.across_contacts * 1e-3 * case.backup.width / thermal.conductivity
        )

    def _backup_contacts(self, part: int) -> tuple[Array, Array]:
        """Return the places where back-up rings rub on a part, and the power at each."""
        places, powers = [np.empty((0, 2))], [np.empty(0)]
        for own, power in zip(self._ends[0].backups, self._backup_friction[:, part], strict=True):
            near = own.proximity.gap[part] < 0.02 * self._model.setting.layout.thickness
            weights = (own.pressing[part] + 1e-9 * own.node_areas)[near]
            places.append(own.positions[near])
            powers.append(power * weights / weights.sum())
        return np.vstack(places), np.concatenate(powers)

    def _on_ring(self, surface_values: Array, count: int) -> Array:
        return np.bincount(self._model.mesh.boundary, surface_values, count)

    def _ring_alone(self, ring: Conductor, cooling: Array) -> tuple[Conduction, Array]:
        count = self._ring_count
        contacts = PER_MM2 * self._case.thermal.across_contacts * self._contact_areas.sum(axis=0)
        conduction = Conduction(
            *body_matrices([ring], self._model.setting.revolution),
            cooling=self._on_ring(cooling + contacts, count),
            held=np.zeros(count, bool),
        )
        return conduction, self._on_ring(self._friction.sum(axis=0), count)

    def _with_metal(self, ring: Conductor, cooling: Array) -> tuple[Conduction, Array]:
        model, case = self._model, self._case
        layout, revolution = model.setting.layout, model.setting.revolution
        nodes = [
            np.flatnonzero(a + np.abs(q))
            for a, q in zip(self._contact_areas, self._friction, strict=True)
        ]
        middle = np.mean([end.positions for end in self._ends], axis=0)
        sweeps = [layout.frame.along * (self._swing @ layout.frame.along), np.zeros(2)]
        size = layout.thickness / 6 / case.solver.refinement
        rubbed, rubbing = zip(*map(self._backup_contacts, range(2)), strict=True)
        parts = [
            _MetalPart(layout, p, np.vstack([middle[nodes[p]], rubbed[p]]), sweeps[p], size)
            for p in range(2)
        ]
        metals = [case.gland.counterface_metal, case.gland.housing_metal]
        bodies = [ring] + [
            Conductor(
                part.mesh.points, part.mesh.cells, m.conductivity, m.density * m.specific_heat
            )
            for part, m in zip(parts, metals, strict=True)
        ]
        starts = np.cumsum([len(body.points) for body in bodies])
        count = starts[-1]
        conductance, capacity = body_matrices(bodies, revolution)
        cooling, heat, held = self._on_ring(cooling, count), np.zeros(count), np.zeros(count, bool)
        for number, part in enumerate(parts):
            phases, start = len(part.speeds), starts[number]
            place = sparse.eye_array(len(part.mesh.points), count, k=start)
            under = part.shapes() @ place
            seals = np.tile(np.arange(under.shape[0] // phases) < len(nodes[number]), phases)
            on_metal = under[seals]
            heat += np.outer(part.speeds, rubbing[number]).ravel() @ under[~seals]
            on_ring = sparse.eye_array(count).tocsr()[
                np.tile(model.mesh.boundary[nodes[number]], phases)
            ]
            areas = np.tile(self._contact_areas[number, nodes[number]], phases) / phases
            jump = on_ring - on_metal
            across = sparse.diags_array(PER_MM2 * case.thermal.across_contacts * areas)
            conductance = conductance + jump.T @ across @ jump
            power = np.outer(part.speeds, self._friction[number, nodes[number]]).ravel()
            heat += power @ (on_ring + on_metal) / 2
            surface = start + part.mesh.boundary
            cooling[surface] = self._metal_cooling(part.mesh, (areas @ on_metal)[surface], middle)
            held[surface] = part.far(layout, number)
        return Conduction(conductance, capacity, cooling=cooling * ~held, held=held), heat

    def _metal_cooling(self, mesh: SectionMesh, covered: Array, ring: Array) -> Array:
        setting, settings, loads = self._model.setting, self._case.thermal, self._ends[0].loads
        points = mesh.points[mesh.boundary]
        areas = Surface(mesh.edges, setting.revolution).shares(points)
        upstream = (points - ring.mean(axis=0)) @ setting.layout.toward_low_pressure(loads.side) < 0
        wet = upstream & (loads.pressure > 0)
        coefficient = np.where(wet, settings.on_wetted_faces, settings.convection)
        return PER_MM2 * coefficient * np.maximum(areas - covered, 0.0)

    def _hysteresis(self, rise: Array) -> Array:
        """Return the heat at each node of the ring."""
        loss, gauss = self._case.ring.material.loss, self._model.gauss
        if loss is None:
            return np.zeros(self._ring_count)
        temperature = self._ambient + gauss.values(rise[: self._ring_count])
        return 1e-9 * self._volumes * loss.heat_rate(self.amplitude, self._frequency, temperature)

    def _source(self, rise: Array) -> tuple[Array, Array]:
        if self._case.ring.material.loss is None:
            return self._friction_heat, np.zeros(len(rise))
        gauss, probe = self._model.gauss, 0.01
        heat, nodes = self._hysteresis(rise), gauss.cells.ravel()
        falling = np.maximum(heat - self._hysteresis(rise + probe), 0.0).sum(axis=1) / probe
        return (
            self._friction_heat + np.bincount(nodes, (heat @ gauss.shapes).ravel(), len(rise)),
            np.bincount(nodes, falling.repeat(6) / 6, len(rise)),
        )

    def solve(self, duration: float | None) -> Heat:
        """Return the steady state, or the state after `duration`."""
        ring, history = slice(self._ring_count), None
        if duration is None:
            rise = self._conduction.steady(self._source)
        else:
            times, rises = self._conduction.transient(self._source, duration)
            rise, surface = rises[-1], self._model.mesh.boundary
            free = self._contact_areas.sum(axis=0) == 0
            free &= self._model.mesh.points[surface, 0] > 1e-9
            history = {
                "time_s": times,
                "max_temperature_degC": self._ambient + rises[:, ring].max(axis=1),
                "free_surface_temperature_degC": self._ambient
                + rises[:, surface[free]].max(axis=1),
            }
        temperature = self._ambient + rise[ring]
        hottest = self._model.mesh.points[temperature.argmax()]
        hottest = hottest + self._model.displacement(self._ends[0])[temperature.argmax()]
        figures = {
            "ambient_degC": self._ambient,
            "max_temperature_degC": float(temperature.max()),
            "hottest_r_mm": float(hottest[0]),
            "hottest_z_mm": float(hottest[1]),
            "hysteresis_power_W": float(self._hysteresis(rise).sum()),
            "friction_power_W": float(self._friction.sum() + self._backup_friction.sum()),
            "heat_out_W": self._conduction.heat_out(rise),
            "max_strain_amplitude": float(self.amplitude.max()),
        }
        if self._case.thermal.metal_conduction:
            figures["max_metal_temperature_degC"] = self._ambient + float(rise[ring.stop :].max())
        return Heat(temperature, figures, history)
