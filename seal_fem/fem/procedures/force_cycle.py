"""A cycle between two forces: the counterface's travel is corrected until it gives them."""

from dataclasses import dataclass, field, replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.cycling import Cycle
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.settling import Marks
from seal_fem.fem.stepper import Stepper
from seal_fem.fem.tractions import part_forces
from seal_fem.geometry.layout import Layout

SEEK_TOLERANCE = 5e-4  # of the range of force
SETTLED_TOLERANCE = 5e-3  # likewise, once the cycle repeats
MAX_SEARCHES = 10
PROBE = 0.002  # of the section's thickness: the first move, which measures the stiffness
LONGEST_MOVE = 0.05  # likewise
MAX_MOVES = 60


def closing_force(layout: Layout, state: Equilibrium) -> float:
    """Return the force with which the counterface presses on the ring; negative if it pulls."""
    return float(-part_forces(state)[0] @ layout.frame.up)


def _seek(stepper: Stepper, force: float, tolerance: float) -> Array:
    """Move the counterface by secants until it presses with `force`; return the whole move."""
    layout, start = stepper.model.setting.layout, stepper.state.loads.offsets[0]
    longest, now = LONGEST_MOVE * layout.thickness, closing_force(layout, stepper.state)
    move, stiffness = PROBE * layout.thickness / 2, 0.0
    for _ in range(MAX_MOVES):
        if abs(force - now) <= tolerance:
            return stepper.state.loads.offsets[0] - start
        # With no stiffness to go by, as before the counterface touches, each move doubles.
        move = (force - now) / stiffness if stiffness else np.copysign(2 * move, force - now)
        move = float(np.clip(move, -longest, longest))
        try:
            stepper.ramp(stepper.state.loads.moved(0, -move * layout.frame.up))
        except SolveError:
            break
        before, now = now, closing_force(layout, stepper.state)
        stiffness = max((now - before) / move, 0.0)
    raise SolveError(f"the force got no nearer to {force:.4g} N than {now:.4g} N")


@dataclass(frozen=True)
class ForceCycle(Cycle):
    """Strokes whose ends follow the rubber as it beds in and warms; they start with no swing.

    Attributes:
        forces: At the ends of an outward and an inward stroke.
        middle: From where the counterface was before the cycle, to the middle of its travel.
    """

    forces: tuple[float, float] = (0.0, 0.0)
    middle: Array = field(default_factory=lambda: np.zeros(2))

    def settled(self, stepper: Stepper, **fields: Array) -> "ForceCycle":
        """Stroke until the cycle repeats, and find its ends again until their forces are right."""
        cycle = self if self.swing.any() else self._with_ends(stepper)
        layout, tolerance = stepper.model.setting.layout, SETTLED_TOLERANCE * np.ptp(self.forces)
        for _ in range(MAX_SEARCHES):
            repeating = Cycle.settled(cycle, stepper, **fields)
            assert isinstance(repeating, ForceCycle)
            ends = repeating.outward, repeating.inward
            reached = [closing_force(layout, stroke.solved[1]) for stroke in ends]
            if np.allclose(reached, self.forces, rtol=0, atol=tolerance):
                return repeating
            cycle, fields = repeating._with_ends(stepper), {}
        raise SolveError("the cycle did not settle between its two forces")

    def _with_ends(self, stepper: Stepper) -> "ForceCycle":
        """Find the two ends, and stop at the one with the greater force."""
        tolerance = SEEK_TOLERANCE * float(np.ptp(self.forces))
        released = self.displaced + _seek(stepper, self.forces[1], tolerance)
        swing = _seek(stepper, self.forces[0], tolerance) / 2
        middle = released + swing
        return replace(self, swing=swing, position=1.0, strokes=(), marks=Marks(), middle=middle)

    @property
    def displaced(self) -> Array:
        """How far the counterface is from where it was before the cycle."""
        return self.middle + self.position * self.swing
