"""Assembly: the groove takes up the ring, then the counterface closes on it."""

from dataclasses import replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.backups import BackedModel, BackupModel
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.model import RingModel, Setting
from seal_fem.fem.procedures import face_seal
from seal_fem.fem.procedures.bonding import BondedModel
from seal_fem.fem.procedures.chamfer import Chamfer, slide_in
from seal_fem.fem.procedures.force_cycle import closing_force
from seal_fem.fem.stepper import Stepper, Watch
from seal_fem.fem.walls import RigidWalls
from seal_fem.geometry.layout import Layout, Wall
from seal_fem.steps import Install

SEATING_STRAIN = 0.1  # of the ring's diameter, in one increment
# With friction the path matters: rubber sticks where it first touches.
SQUEEZE_WITH_FRICTION, SQUEEZE_WITHOUT = 0.07, 0.2


def install(analysis: Analysis, step: Install, name: str) -> None:
    """Mesh the ring and assemble it, recording the force against travel."""
    setting = Setting.of(analysis.case)
    if setting.walls.bonded.any():
        analysis.stepper = seated(BondedModel.of(setting, analysis.case))
    else:
        analysis.stepper = seated(RingModel(setting))
    if setting.layout.backups:
        _put_backups_in(analysis.stepper, analysis.case)
    analysis.stepper.pace = analysis.case.solver.refinement**0.5
    if chamfer := Chamfer.of(step, setting.layout):
        if not step.chamfer_radius:
            analysis.estimates.append(f"a radius of {chamfer.radius:.2g} mm behind the chamfer")
        slide_in(analysis, chamfer, name)
    else:
        _close_squarely(analysis, name)
        analysis.keep(name)
        face_seal.assess(analysis, name)


def _close_squarely(analysis: Analysis, name: str) -> None:
    passed: list[Equilibrium] = []
    close(analysis.stepper, lambda *both: passed.extend(both[bool(passed) :]))
    layout, start = analysis.layout, passed[0].loads.offsets[0]
    analysis.curves[name] = {
        "travel_mm": np.array(
            [(start - state.loads.offsets[0]) @ layout.frame.up for state in passed]
        ),
        "force_N": np.array([closing_force(layout, state) for state in passed]),
    }


def _retreat(wall: Wall, points: Array, offset: Array, limit: float) -> float:
    """Return how far a side wall must back away for all points to be clear of it."""
    alone = RigidWalls([replace(wall, part="counterface")])

    def clear(distance: float) -> bool:
        return bool(alone.near(points, (offset + distance * wall.retreat)[None]).gap[0].min() >= 0)

    if clear(0.0):
        return 0.0
    low, high = 0.0, limit
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (low, middle) if clear(middle) else (middle, high)
    return high


def _stand_ins(layout: Layout) -> Array:
    """Return the offsets that bring the groove's sides to the faces of its back-up rings."""
    offsets = np.zeros((len(layout.walls), 2))
    for backup in layout.backups:
        side = 2 + (backup.side == "outside")
        offsets[side] = -backup.intrusion * layout.walls[side].retreat
    return offsets


def _put_backups_in(stepper: Stepper, case: Case) -> None:
    """Move the groove's sides back to their places, and put the back-up rings there."""
    setting, state = stepper.model.setting, stepper.state
    backups = tuple(BackupModel.of(backup, setting, case) for backup in setting.layout.backups)
    stand_ins = _stand_ins(setting.layout)
    loads = state.loads.moved(slice(None), -stand_ins)
    mutual = state.forces[1] * stand_ins.any(axis=1)[state.proximity.wall[1], None]
    state = replace(state, forces=state.forces - [0 * mutual, mutual], mutual=mutual)
    stepper.model = BackedModel(setting, stepper.model.mesh, backups)
    stepper.state = stepper.model.resting(state, loads, state.wet)
    stepper.ramp(loads)


def _open_offsets(layout: Layout, points: Array) -> Array:
    """Return where the walls are when they just clear the free ring."""
    along, up = layout.frame.local(points).T
    offsets = np.tile(min(up.min(), 0.0) * layout.frame.up, (len(layout.walls), 1))
    offsets += _stand_ins(layout)
    offsets[0] = (max(up.max() - layout.height, 0.0) + 2 * layout.thickness) * layout.frame.up
    for number, wall in enumerate(layout.walls[2:], 2):
        limit = np.abs(along).max() + 2 * layout.thickness
        offsets[number] += _retreat(wall, points, offsets[number], limit) * wall.retreat
    return offsets


def seated(model: RingModel) -> Stepper:
    """Return a stepper whose ring lies in the groove, with the counterface far off.

    The groove's sides stand in for any back-up rings, at their faces.
    """
    layout = model.setting.layout
    offsets = _open_offsets(layout, model.mesh.points[model.mesh.boundary])
    stepper = Stepper(model, model.at_rest(offsets))
    offsets = offsets - _stand_ins(layout)
    travel = float(np.abs(offsets[1:]).max())
    if travel > 1e-9 * layout.thickness:
        sideways = offsets[2:] - offsets[1]
        pinch = np.abs(sideways).sum() - np.abs(sideways.sum(axis=0)).sum()
        drift = -offsets[1] - sideways.sum(axis=0) / (2 if pinch else 1)
        size = min(
            SEATING_STRAIN * layout.section.centroid[0] / travel,
            SQUEEZE_WITH_FRICTION * layout.thickness / (pinch + 1e-300),
        )
        target = stepper.state.loads.moved(slice(1, None), -offsets[1:])
        stepper.ramp(target, first=size, largest=size, drift=drift)
    return stepper


def close(stepper: Stepper, watch: Watch) -> None:
    """Bring the counterface from where it first touches to where it is drawn."""
    setting = stepper.model.setting
    layout, state = setting.layout, stepper.state
    heights = layout.frame.local(state.positions)[:, 1]
    travel = max(float(heights.max()) - layout.height, 0.0)
    if layout.walls[0].bonded:
        travel = float(heights.max()) - layout.height
    loads = state.loads.moved(0, travel * layout.frame.up - state.loads.offsets[0])
    stepper.state = stepper.model.resting(state, loads, state.wet)
    slack = min(float(heights.min()), travel)
    if slack > 1e-4 * layout.thickness:  # The counterface first carries a loose ring to the bottom.
        size = SEATING_STRAIN * layout.section.centroid[0] / slack
        push = -slack * layout.frame.up
        stepper.ramp(loads.moved(0, push), first=size, largest=size, drift=push, watch=watch)
        travel -= slack
    squeeze = abs(travel) / layout.thickness + 1e-300
    if setting.walls.friction.any():
        size = min(SQUEEZE_WITH_FRICTION / squeeze, 1 / 3)
    else:
        size = SQUEEZE_WITHOUT / squeeze
    loads = stepper.state.loads
    # Starting from half the travel presses both sides alike, so that nothing sets the ring rolling.
    closed, drift = loads.moved(0, -loads.offsets[0]), -travel / 2 * layout.frame.up
    stepper.ramp(closed, first=size, largest=size, drift=drift, watch=watch)
