"""How far the fluid reaches along the ring's surface.

Fluid is applied from the pressurised side up to the peak of the first contact that holds it, on
the counterface and on the housing. Inside a contact the wall then only adds to the fluid's
pressure, so the true front moves within Newton's iterations, and the exact end of the wet zone
does not matter as long as it lies where the contact is closed.
"""

from dataclasses import replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.surface import neighbourly
from seal_fem.geometry.layout import Layout

FLAT = 3e-3  # radians
POCKET = 3  # dry nodes between the fluid and a contact


def wet_zone(state: Equilibrium, layout: Layout) -> Array | None:
    """Return which surface nodes the fluid reaches, or None if it passes the ring."""
    pressing, areas, pressure = state.pressing, state.node_areas, state.loads.pressure
    touching = pressing > 0
    if not touching.any(axis=1).all():
        return None
    # Number the nodes from the counterface's first contact, through the fluid, to the housing.
    downstream, (up_r, up_z) = layout.toward_low_pressure(state.loads.side), layout.frame.up
    first = np.where(touching[0], state.positions @ downstream, np.inf).argmin()
    turn = 1 if downstream @ (-up_z, up_r) < 0 else -1
    loop = (first + turn * np.arange(len(areas))) % len(areas)
    loop = np.roll(loop, -(touching[1, loop].argmax() // 2))

    excess = neighbourly(pressing + pressure * areas * (state.wet - 1.0)) / neighbourly(areas)
    flooded = state.wet & ~touching.any(axis=0)
    wet = np.zeros(len(areas), bool)
    for part, path in enumerate([loop[::-1], loop]):
        front = np.append(state.wet[path], False).argmin()
        holds = (excess[part, path] > 0) & touching[part, path]
        if not holds.any():
            # The fluid presses a contact on, so it cannot be judged until the fluid is there.
            ahead = touching[part, path[front:]].argmax()
            if ahead < POCKET:
                return None
            wet[path[: front + ahead]] = True
            continue
        # Fluid that has reached a pocket stays there, even if a contact closes behind it. It
        # drains only from a pocket that has opened behind the last contact that holds.
        sealed_in = path[: min(front, np.flatnonzero(holds)[-1])]
        holds[: np.flatnonzero(flooded[sealed_in]).max(initial=0)] = False
        start = holds.argmax()
        end = start + np.append(excess[part, path[start:]] <= 0, True).argmax()
        # An element that is partly open must have fluid on all its nodes, to carry its load.
        flat = touching[part, np.roll(path, 1)] & touching[part, np.roll(path, 2)]
        ends = (holds & flat if (holds & flat)[start:end].any() else holds)[start:end]
        peak = start + np.where(ends, excess[part, path[start:end]], 0).argmax()
        wet[path[:peak]] = True
    return wet


def rewetted(state: Equilibrium, wet: Array) -> Equilibrium:
    """Move a state to another wet zone; where it touches, the wall and the fluid trade loads."""
    pressing = state.pressing
    handed_to_fluid = state.loads.pressure * (wet - state.wet.astype(float)) * state.node_areas
    carries = (pressing > 0) & (pressing == pressing.max(axis=0))
    change = np.minimum(carries * handed_to_fluid, pressing)
    return replace(state, forces=state.forces - change[..., None] * state.proximity.normal, wet=wet)


def still_balanced(state: Equilibrium, moved: Equilibrium) -> bool:
    """Return whether that trade has left each node's load as it was, as on a flat contact."""
    fluid = state.loads.pressure * (moved.wet - state.wet.astype(float))[:, None] * state.areas
    left = (moved.forces - state.forces).sum(axis=0) - fluid
    return bool((np.hypot(*left.T) <= FLAT * np.hypot(*fluid.T)).all())
