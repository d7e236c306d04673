"""Moving the counterface to and fro until the cycle repeats."""

from dataclasses import dataclass, field, replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.model import RingModel
from seal_fem.fem.ramps import Path
from seal_fem.fem.settling import Marks
from seal_fem.fem.stepper import Stepper
from seal_fem.fem.tractions import part_forces, surface_forces

MAX_STROKES = 60
REPEAT_FORCE = 0.005  # of the change in force over a stroke
REPEAT_POSITION = 0.002  # of the section's thickness
REMESHING_NOISE = 3  # by which both are widened where the mesh has changed within the cycle
FIRST_TRAVEL = 0.025  # likewise, in the first increment after a reversal
LEAST_INCREMENTS = 5
LOOP_IMBALANCE = 0.02
ERRATIC_MESHES = 4  # in a stroke with jumps, from which it is not expected to repeat


@dataclass(frozen=True)
class Stroke:
    """One move of the counterface from end to end.

    Attributes:
        end: The state that it leaves, carried to the latest mesh.
        model: The latest mesh.
        friction_work: What sliding dissipated at each (part, surface node) of that, in N mm.
        backup_work: Likewise for each (back-up ring, part).
        solved: The end on the mesh where it is in equilibrium.
        path: The states on the way; empty if the mesh has changed.
        loop: The counterface's offset and force, the pressure and the extrusion on the way.
        erratic: Whether the surface jumped on the way, and the mesh changed again and again.
    """

    end: Equilibrium
    model: RingModel
    friction_work: Array
    backup_work: Array
    solved: tuple[RingModel, Equilibrium]
    path: Path
    loop: Array
    erratic: bool

    @property
    def place(self) -> Array:
        """The centre of the ring's surface and its extrusion, which compare across meshes."""
        model, state = self.solved
        centre = state.node_areas @ state.positions / state.node_areas.sum()
        return np.append(centre, model.extrusion(state))


@dataclass(frozen=True)
class Cycle:
    """The strokes made so far about a middle position; the first goes by `swing`.

    Attributes:
        swing: From the middle to the end of an outward stroke.
        pressures: At the ends of an outward and an inward stroke, if the fluid pulses.
        position: Where the counterface is, in swings from the middle.
        strokes: The last three.
        marks: What all strokes have left.
    """

    swing: Array
    pressures: tuple[float, float] | None = None
    position: float = 0.0
    strokes: tuple[Stroke, ...] = ()
    marks: Marks = field(default_factory=Marks)

    @property
    def outward(self) -> Stroke:
        """The last stroke in the direction of `swing`."""
        return self.strokes[-1 if self.position > 0 else -2]

    @property
    def inward(self) -> Stroke:
        """The last stroke against it."""
        return self.strokes[-2 if self.position > 0 else -1]

    @property
    def erratic(self) -> bool:
        """Whether either stroke of the last cycle was."""
        return any(stroke.erratic for stroke in self.strokes[-2:])

    def stroked(self, stepper: Stepper[RingModel], **fields: Array) -> "Cycle":
        """Make one stroke, over which the nodal `fields` take new values."""
        position = -1.0 if self.position > 0 else 1.0
        move = (position - self.position) * self.swing
        loads = stepper.state.loads.moved(0, move)
        loads = loads.with_fields(**fields) if fields else loads
        alike = self.strokes[-2] if len(self.strokes) == 3 else None
        guide = alike.path if alike and alike.model is stepper.model else None
        rows, jumps = [_loop_row(stepper.model, stepper.state)], []
        remeshes = stepper.record.remeshes

        def watch(_: Equilibrium, state: Equilibrium) -> None:
            jumps.append(state.held)
            if not state.held or _nearly_balanced(state):
                rows.append(_loop_row(stepper.model, state))

        model, earlier = stepper.model, self.strokes[-2:]
        # The start of the last stroke comes along too, as its friction work is a difference.
        stepper.luggage = (
            stepper.state,
            *(replace(stroke.end, dissipated=stroke.friction_work) for stroke in earlier[-1:]),
        )
        try:
            if self.pressures:
                loads = replace(loads, pressure=self.pressures[position < 0])
                path = stepper.ramp_pressure(loads, guide=guide, watch=watch)
            else:
                largest = abs(2 / (position - self.position)) / LEAST_INCREMENTS
                first = FIRST_TRAVEL * model.setting.layout.thickness / float(np.hypot(*move))
                path = stepper.ramp(loads, first=first, largest=largest, guide=guide, watch=watch)
            start, *carried = stepper.luggage
        finally:
            stepper.luggage = ()
        if carried and stepper.model is not model:
            work = carried[0].dissipated
            back = replace(
                earlier[-1], end=carried[0], model=stepper.model, friction_work=work, path=[]
            )
            earlier = (*earlier[:-1], back)
        model, end = stepper.model, stepper.state
        work = end.dissipated - start.dissipated
        beside = _backups_dissipated(end) - _backups_dissipated(start)
        erratic = any(jumps) and stepper.record.remeshes - remeshes >= ERRATIC_MESHES
        stroke = Stroke(end, model, work, beside, (model, end), path, np.array(rows), erratic)
        # Pulses have no stroke along which to compare forces; the ring's place tells instead.
        force = stroke.loop[-1, 2:4] @ self.swing / (np.hypot(*self.swing) or 1.0)
        marks = self.marks.added(np.append(force, stroke.place))
        return replace(self, position=position, strokes=(*earlier, stroke), marks=marks)

    def settled(self, stepper: Stepper[RingModel], **fields: Array) -> "Cycle":
        """Stroke until a whole cycle ends as it began, or differs from it only by chance."""
        stepper.coarsen = False
        cycle = self.stroked(stepper, **fields)
        for made in range(2, MAX_STROKES):
            cycle = cycle.stroked(stepper)
            if len(cycle.strokes) < 3:
                continue
            marks, allowed = cycle.marks, cycle._allowed()
            if marks.stand(allowed, erratic=cycle.erratic):
                stepper.coarsen = True
                return replace(
                    cycle, marks=marks.with_scatter(allowed, made) if cycle.erratic else marks
                )
        raise SolveError(f"the cycle did not repeat within {MAX_STROKES // 2} cycles")

    def _allowed(self) -> Array:
        """Return by how much the marks may differ from those of a cycle before."""
        first, _, last = self.strokes
        noise = 1 if first.solved[0] is last.model else REMESHING_NOISE
        in_force = noise * REPEAT_FORCE * abs(self.marks.values[-1][0] - self.marks.values[-2][0])
        in_force += 1e-3 * float(np.hypot(*last.loop[-1, 2:4]))
        in_place = noise * REPEAT_POSITION * last.model.setting.layout.thickness
        return np.array([in_force, *[in_place] * 3])

    def loop(self) -> dict[str, Array]:
        """Return the last cycle's force against travel, or its extrusion against pressure."""
        rows = np.vstack([self.inward.loop, self.outward.loop])
        if self.pressures:
            return {"pressure_MPa": rows[:, 4], "extrusion_mm": rows[:, 5]}
        along = self.swing / np.hypot(*self.swing)
        travel = rows[:, :2] @ along
        return {
            "travel_mm": travel - (travel.min() + travel.max()) / 2,
            "force_N": rows[:, 2:4] @ along,
        }


def _backups_dissipated(state: Equilibrium) -> Array:
    return np.array([own.dissipated.sum(axis=1) for own in state.backups]).reshape(-1, 2)


def _nearly_balanced(state: Equilibrium) -> bool:
    """Whether the axial force on the counterface is worth plotting, though some nodes are held."""
    net = sum(surface_forces(own)[:, 1].sum() for own in (state, *state.backups))
    return bool(abs(net) < LOOP_IMBALANCE * abs(part_forces(state)[0, 1]))


def _loop_row(model: RingModel, state: Equilibrium) -> list[float]:
    force = part_forces(state)[0]
    return [*state.loads.offsets[0], *force, state.loads.pressure, model.extrusion(state)]
