"""Sliding a rod or a bore over the seated ring, lead-in chamfer first."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fem.analysis import Analysis
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.model import RingModel, Setting
from seal_fem.fem.procedures.trace import Trace
from seal_fem.fem.sizing import Inspector
from seal_fem.fem.stepper import ExtrudedError, Stepper
from seal_fem.fem.stresses import Stresses
from seal_fem.fem.tractions import part_forces
from seal_fem.fem.walls import RigidWalls
from seal_fem.geometry.layout import Layout, Side
from seal_fem.geometry.outline import Outline
from seal_fem.steps import Install

ESTIMATED_RADIUS = 0.5  # of the section's thickness
TRAVEL_INCREMENT, SQUEEZE_INCREMENT = 0.04, 0.01  # likewise, at most
RUN_OUT = 0.1  # likewise, of flat counterface ahead of the ring at the end


@dataclass(frozen=True)
class Chamfer:
    """A lead-in whose crest is drawn over the middle of the groove; `angle` is in radians."""

    length: float
    angle: float
    radius: float
    side: Side

    @classmethod
    def of(cls, step: Install, layout: Layout) -> Self | None:
        """Read it from a step that has one."""
        if not (step.chamfer_length and step.chamfer_angle):
            return None
        radius = step.chamfer_radius or ESTIMATED_RADIUS * layout.thickness
        angle = math.radians(step.chamfer_angle)
        return cls(step.chamfer_length, angle, radius, step.enters_from or "outside")

    @property
    def blend(self) -> float:
        """How far the radius reaches to each side of the crest."""
        return self.radius * math.tan(self.angle / 2)

    def outline(self, layout: Layout, reach: float) -> Outline:
        """Return the counterface, as far as `reach` to each side of the radius."""
        top, far = layout.height, reach + self.blend
        corners = [(-far, top), (0.0, top), (far, top + far * math.tan(self.angle))]
        outline = Outline.rounded(corners, [0, self.radius, 0], closed=False)
        if self.side == "outside":
            outline = outline.moved((0, 0), np.diag([-1.0, 1.0]))
        return layout.frame.place(outline)

    def cut_into(self, setting: Setting, refinement: float) -> Setting:
        """Return a setting whose counterface has the chamfer, continued beyond the ring's reach."""
        layout = setting.layout
        counterface = replace(layout.walls[0], outline=self.outline(layout, 1e3 * layout.thickness))
        layout = replace(layout, walls=(counterface, *layout.walls[1:]))
        walls = RigidWalls(layout.walls)
        inspector = Inspector(layout, walls, refinement, setting.card.hyperelastic.shear_modulus)
        return replace(setting, layout=layout, walls=walls, inspector=inspector)


def stored_energy(model: RingModel, state: Equilibrium) -> float:
    """Return the energy of distortion and of compression in the whole ring, in mJ."""
    gauss, rubber = model.gauss, model.rubber(state.loads)
    distortion = Stresses.of(gauss, model.displacement(state), rubber).energy
    compression = gauss.values(model.hydrostatic_pressure(state)) ** 2 / gauss.values(
        2 * rubber.bulk
    )
    return float((gauss.volumes * (distortion + compression)).sum())


def _in_setting(stepper: Stepper, setting: Setting, offset: Array) -> None:
    """Exchange the counterface for another, at `offset`, and leave the ring as it is."""
    state, old = stepper.state, stepper.model
    loads = state.loads.moved(0, offset - state.loads.offsets[0])
    stepper.model = old.changed(setting, old.mesh)
    stepper.state = stepper.model.resting(state, loads, state.wet)


def _first_touch(chamfer: Chamfer, layout: Layout, state: Equilibrium) -> float:
    """Return where the crest is, along its travel, when the chamfer meets the ring."""
    onward = (state.positions - layout.frame.origin) @ layout.toward_low_pressure(chamfer.side)
    proud = layout.frame.local(state.positions)[:, 1] - layout.height
    slope = math.tan(chamfer.angle)
    if proud.max() > chamfer.length * slope:
        raise InputError(
            f"steps[1]: the ring stands {proud.max():.3g} mm proud of the counterface, but the "
            f"chamfer leads in only {chamfer.length * slope:.3g} mm, so its end would cut the "
            f"ring; make chamfer_length at least {math.ceil(100 * proud.max() / slope) / 100:g} mm"
        )
    return float((onward - proud / slope)[proud > 0].min(initial=0.0))


def _push_past(stepper: Stepper, chamfer: Chamfer, trace: Trace, refinement: float) -> None:
    """Advance until the ring lies on the flat; raise `ExtrudedError` if it is pinched instead."""
    layout = stepper.model.setting.layout
    assert layout.mouth is not None
    forward, thickness = layout.toward_low_pressure(chamfer.side), layout.thickness
    increment = thickness * min(TRAVEL_INCREMENT, SQUEEZE_INCREMENT / math.tan(chamfer.angle))

    def watch(before: Equilibrium, reached: Equilibrium) -> None:
        trace.add(reached)
        if trace.rows[-1]["extrusion_mm"] > thickness / 2:
            stepper.state = reached
            stepper.polish()
            raise ExtrudedError

    while True:
        loads, front = stepper.state.loads, layout.mouth[1] + trace.rows[-1]["extrusion_mm"]
        short = front + chamfer.blend - loads.offsets[0] @ forward
        if short <= 0:
            return
        travel = short + RUN_OUT * thickness
        size = increment / travel / refinement
        stepper.ramp(loads.moved(0, travel * forward), first=size, largest=size, watch=watch)


def _keep_pinched(analysis: Analysis, chamfer: Chamfer, name: str) -> None:
    analysis.keep(name, sealed=False)
    state, layout = analysis.states[name], analysis.layout
    assert layout.mouth is not None
    drawn = chamfer.outline(layout, 2 * layout.mouth[1] + layout.thickness).polyline
    drawn = drawn + analysis.stepper.state.loads.offsets[0]
    counterface = replace(state.walls["counterface"], outline=drawn)
    analysis.states[name] = replace(state, walls=state.walls | {"counterface": counterface})
    analysis.warnings.append(
        "The chamfer drags half the ring's section into the gap, where it would be cut, and no "
        "later step was solved. Lubricate the ring, or take a smaller angle or less squeeze."
    )
    analysis.stopped = True


def slide_in(analysis: Analysis, chamfer: Chamfer, name: str) -> None:
    """Push the chamfer past the ring, and keep the state on the flat counterface behind it."""
    stepper, layout, flat = analysis.stepper, analysis.layout, analysis.stepper.model.setting
    forward, refinement = layout.toward_low_pressure(chamfer.side), analysis.case.solver.refinement
    start = _first_touch(chamfer, layout, stepper.state)
    seated_energy = stored_energy(stepper.model, stepper.state)
    stepper.state = replace(stepper.state, loads=replace(stepper.state.loads, side=chamfer.side))
    _in_setting(stepper, chamfer.cut_into(flat, refinement), start * forward)
    trace = Trace(
        stepper,
        travel_mm=lambda _, state: state.loads.offsets[0] @ forward - start,
        force_N=lambda _, state: part_forces(state)[0] @ forward,
        extrusion_mm=lambda model, state: model.extrusion(state),
    )
    try:
        _push_past(stepper, chamfer, trace, refinement)
    except ExtrudedError:
        _keep_pinched(analysis, chamfer, name)
    else:
        # Until a step says otherwise, the fluid's side is the inside.
        stepper.state = replace(stepper.state, loads=replace(stepper.state.loads, side="inside"))
        _in_setting(stepper, flat, np.zeros(2))
        stepper.polish()
        analysis.keep(name)
    finally:
        analysis.curves[name] = curve = trace.curve
    peak = curve["force_N"].argmax()
    analysis.summary["assembly"] = {
        "pinched": analysis.stopped,
        "peak_force_N": float(curve["force_N"][peak]),
        "travel_at_peak_mm": float(curve["travel_mm"][peak]),
        "sliding_force_N": float(curve["force_N"][-1]),
        "work_mJ": float(np.trapezoid(curve["force_N"], curve["travel_mm"])),
        "stored_energy_mJ": stored_energy(stepper.model, stepper.state) - seated_energy,
        "peak_extrusion_mm": float(curve["extrusion_mm"].max()),
    }
