"""A seal with back-up rings, each of which is a ring of its own with its own mesh."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads
from seal_fem.fem.joint import Joint, Neighbour
from seal_fem.fem.meshing import SectionMesh, SizeField
from seal_fem.fem.model import RingModel, Setting
from seal_fem.fem.remeshing import Handover
from seal_fem.fem.renewal import renewal
from seal_fem.geometry.layout import Backup

ACROSS_WIDTH = 3  # elements, at least
FACING_ANGLE = 1.3  # radians from the face
AT_GAP = 1 / 30  # of the seal's thickness: the elements at the corner that meets the gap


class BackupModel(RingModel):
    """A back-up ring, whose setting's layout has it alone as its section and in its `backups`."""

    seals = False

    @classmethod
    def of(cls, backup: Backup, seal: Setting, case: Case) -> Self:
        """Mesh one of a case's back-up rings."""
        assert case.backup is not None
        layout, refinement = seal.layout, case.solver.refinement
        joints = np.array([piece.start for piece in backup.section.pieces])
        along, up = layout.frame.local(joints).T
        at_gap = joints[(up + along * (1 if backup.side == "outside" else -1)).argmax()]
        largest = min(np.ptp(along) / ACROSS_WIDTH, layout.thickness / 8) / refinement
        finest = np.array([AT_GAP * layout.thickness / refinement])
        sizes = SizeField(at_gap[None], finest, largest, seal.first_sizes.grading)
        layout = replace(layout, section=backup.section, backups=(backup,))
        return cls(replace(seal, layout=layout, card=case.backup.material, first_sizes=sizes))

    @property
    def drawing(self) -> Backup:
        """Its place in the gland."""
        return self.setting.layout.backups[0]

    @cached_property
    def _drawn_face(self) -> tuple[int, int]:
        """The first of the edges that face the seal in the drawing, and their number."""
        piece, mesh = self.drawing.section.pieces[self.drawing.face], self.mesh
        # The face's ends are sharp corners, which every mesh keeps as nodes.
        kinks = mesh.points[mesh.boundary[mesh.kinks]]
        start, end = (
            mesh.kinks[np.linalg.norm(kinks - point, axis=1).argmin()] // 2
            for point in (piece.start, piece.end)
        )
        return start, (end - start) % len(mesh.edges)

    def face(self, state: Equilibrium) -> Array:
        """Return the edges that face the seal, in order, with any that have rolled round to it."""
        start, count = self._drawn_face
        edges = np.roll(self.mesh.edges, -start, axis=0)
        chords = (state.positions[edges[:, 2]] - state.positions[edges[:, 0]]) @ [1, 1j]
        facing = np.abs(np.angle(chords / chords[:count].sum())) < FACING_ANGLE
        after, before = facing[count:].argmin(), facing[::-1].argmin()
        return np.roll(edges, before, axis=0)[: before + count + after]


class BackedModel(RingModel):
    """The seal, whose states carry those of its `backups`."""

    def __init__(
        self, setting: Setting, mesh: SectionMesh, backups: tuple[BackupModel, ...]
    ) -> None:
        super().__init__(setting, mesh)
        self.backups: tuple[BackupModel, ...] = backups
        self._joint: tuple[list[object], Joint] | None = None

    def changed(self, setting: Setting, mesh: SectionMesh) -> Self:
        """Return the model on another mesh, or with other walls."""
        backups = self.backups
        if setting is not self.setting:
            backups = tuple(b.changed(b.setting.with_walls_of(setting), b.mesh) for b in backups)
        return type(self)(setting, mesh, backups)

    def _loads_beside(self, loads: Loads) -> list[Loads]:
        """Return the loads on each back-up ring: the seal's mean warmth, with no swell or age."""
        temperature = self.gauss.values(loads.fields["temperature"])
        mean = float(np.average(temperature, weights=self.gauss.volumes))
        return [replace(loads, fields=backup.even_fields(mean)) for backup in self.backups]

    def resting(self, state: Iterate, loads: Loads, wet: Array) -> Equilibrium:
        """Take a state as one from which to start; back-up rings that it lacks are put in."""
        backups = []
        beside = zip(self.backups, self._loads_beside(loads), strict=True)
        for number, (backup, on_it) in enumerate(beside):
            own = state.backups[number] if state.backups else backup.at_rest(loads.offsets)
            backups.append(backup.resting(own, on_it, np.zeros(len(backup.mesh.boundary), bool)))
        return replace(super().resting(state, loads, wet), backups=tuple(backups))

    def _balanced(
        self, start: Equilibrium, guess: Iterate, loads: Loads, tolerance: float, damping: float
    ) -> Equilibrium | None:
        seal, beside = self.mechanics(loads), self._loads_beside(loads)
        neighbours = [
            Neighbour(backup.mechanics(on_it), backup.drawing.friction)
            for backup, on_it in zip(self.backups, beside, strict=True)
        ]
        bodies: list[object] = [seal, *(neighbour.mechanics for neighbour in neighbours)]
        if self._joint is None or self._joint[0] != bodies:
            self._joint = bodies, Joint(seal, neighbours)
        joint = self._joint[1]
        joint.faces = list(map(BackupModel.face, self.backups, start.backups))
        immersed = tuple(
            replace(own, wet=np.full_like(own.wet, backup.drawing.side == loads.side))
            for own, backup in zip(start.backups, self.backups, strict=True)
        )
        start, joint.factorisations = joint.joined_state(replace(start, backups=immersed)), 0
        whole = joint.solve(start, joint.joined(guess), loads, tolerance=tolerance, damping=damping)
        seal.factorisations += joint.factorisations
        return whole and joint.parted(whole, beside)

    def extrusion(self, state: Equilibrium) -> float:
        """Return how far the seal or a back-up ring passes the groove's low-pressure side."""
        return max(super().extrusion(state), *map(RingModel.extrusion, self.backups, state.backups))

    def renewed(self, state: Equilibrium, *, coarsen: bool) -> "Handovers | None":
        """Return the way to new meshes for those rings that need them, or None if none does."""
        seal = renewal(self, state, coarsen=coarsen)
        others = [
            renewal(backup, own, coarsen=coarsen)
            for backup, own in zip(self.backups, state.backups, strict=True)
        ]
        if not (seal or any(others)):
            return None
        backups = tuple(
            other.model if other else old for other, old in zip(others, self.backups, strict=True)
        )
        model = seal.model if seal else self.changed(self.setting, self.mesh)
        model.backups = backups
        return Handovers(model, seal, others)


@dataclass(frozen=True)
class Handovers:
    """As a `Handover`, for a seal and its back-up rings, of which some keep their meshes."""

    model: RingModel
    seal: Handover | None
    backups: list[Handover | None]

    @property
    def mild(self) -> bool:
        """Whether the old meshes were nearly good enough."""
        return all(handover.mild for handover in (self.seal, *self.backups) if handover)

    def loads(self, loads: Loads) -> Loads:
        """Return the same loads on the new meshes."""
        return self.seal.loads(loads) if self.seal else loads

    def state(self, state: Equilibrium) -> Equilibrium:
        """Return a state on the new meshes."""
        backups = tuple(
            handover.state(own) if handover else own
            for handover, own in zip(self.backups, state.backups, strict=True)
        )
        return replace(self.seal.state(state) if self.seal else state, backups=backups)
