"""Coulomb contact at nodes, by a primal-dual active set, in two or three dimensions.

The contact force on each node is an unknown beside the displacement. It decides which nodes are
open, sticking or slipping, and is then eliminated, so that the matrix keeps its pattern. At
convergence a touching node has no gap and a sticking one no slip: there is no penalty to choose.

Under fluid, the force is what the wall adds to the fluid's. Once a node is pressed on firmly the
fluid is gone from under it, and friction acts on the two together.
"""

from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array

# Of the constraints over the rubber. Each iteration leaves this little of a gap; more would
# cost digits in the factorisation.
RIGIDITY = 1e4
SLIPPED = 0.9  # of its limit: the friction on a node that was slipping in a state on the way


@dataclass(frozen=True)
class Pairs:
    """Nodes and the surfaces that they may touch; every array is indexed by pair first.

    Attributes:
        force: On the node, in the present iterate.
        gap: Negative where the node is inside the other surface.
        normal: Out of the other surface.
        bend: The derivative of the normal by the node's position.
        slide: From the point where the node would be if it stuck, to the node.
        stiffness: The rubber's at the node, which turns distances into forces.
        friction: The Coulomb coefficient.
        bonded: Whether the node is glued.
        fluid_force: The fluid pressure times the node's area, where it is wet.
        drying_force: The normal force at which the fluid is gone.
    """

    force: Array
    gap: Array
    normal: Array
    bend: Array
    slide: Array
    stiffness: Array
    friction: Array
    bonded: Array
    fluid_force: Array
    drying_force: Array


@dataclass(frozen=True)
class Response:
    """The law, linearised.

    After a move dy, each pair's force is

        force - push * gap - stiffness @ dy + drag * d(fluid_force) + turning @ dn

    where dn is how the normal turns if the other surface deforms.

    Attributes:
        violation: How far the present force is from obeying the law.
        slipping: Whether the pair slides.
        braking: The direction of sliding friction; zero where there is none.
        slid: How far the node is from its anchor.
    """

    force: Array
    push: Array
    stiffness: Array
    drag: Array
    turning: Array
    violation: Array
    slipping: Array
    braking: Array
    slid: Array


def dryness(normal_force: Array, drying_force: Array) -> tuple[Array, Array]:
    """Return the part of the fluid's load that the wall has taken over, and its slope."""
    left = np.clip(1 - normal_force / drying_force, 0.0, 1.0)
    return 1 - left**2, 2 * left / drying_force


def _dot(one: Array, other: Array) -> Array:
    return np.einsum("ij,ij->i", one, other)


def _outer(one: Array, other: Array) -> Array:
    return one[:, :, None] * other[:, None, :]


def respond(pairs: Pairs, *, as_before: bool = False) -> Response:
    """Choose each pair's state and linearise its force, for pairs that are pressed or bonded.

    With `as_before`, the forces alone choose it, as they stood at the end of the last increment.
    """
    normal, soft, hard = pairs.normal, pairs.stiffness, RIGIDITY * pairs.stiffness
    identity = np.eye(normal.shape[1])
    pressing = _dot(pairs.force, normal)
    shear = pairs.force - pressing[:, None] * normal
    slip = pairs.slide - _dot(pairs.slide, normal)[:, None] * normal

    trial_pressing = np.maximum(pressing - soft * pairs.gap, 0.0)
    trial_shear = shear - soft[:, None] * slip
    trial_size = np.sqrt(_dot(trial_shear, trial_shear)) + 1e-300
    direction = trial_shear / trial_size[:, None]
    dry, drying = dryness(trial_pressing, pairs.drying_force)
    limit = pairs.friction * (trial_pressing + pairs.fluid_force * dry)
    lawful = trial_pressing[:, None] * normal + np.minimum(limit, trial_size)[:, None] * direction
    error = np.where(pairs.bonded[:, None], soft[:, None] * pairs.slide, pairs.force - lawful)

    if as_before:
        trial_size = np.sqrt(_dot(shear, shear)) + 1e-300
        direction, trial_size = shear / trial_size[:, None], trial_size / SLIPPED
    # Friction that flipped from one direction to the other would flip back; it sticks first.
    reverses = (_dot(shear, direction) < -0.5 * limit) & (pairs.friction > 0)
    slipping = (trial_size > limit) & ~reverses & ~pairs.bonded
    slipping |= (pairs.friction == 0) & ~pairs.bonded

    slope = pairs.friction * (1 + pairs.fluid_force * drying)
    friction = limit + slope * (pressing - trial_pressing)
    slip_force = pressing[:, None] * normal + friction[:, None] * direction
    push = hard[:, None] * (normal + (slipping * slope)[:, None] * direction)
    turning = np.maximum(pressing, 0.0)[:, None, None] * identity - _outer(normal, shear)
    slip_stiffness = _outer(push, normal) - turning @ pairs.bend
    if len(identity) == 3:  # Only there can the direction of slip turn within the wall.
        across = identity - _outer(normal, normal) - _outer(direction, direction)
        ratio = np.minimum(limit / trial_size, 1 - 1 / RIGIDITY)
        slip_stiffness += (soft * ratio / (1 - ratio))[:, None, None] * across
        sideways = np.einsum("ijk,ik->ij", across, shear)
        slip_force -= (ratio / (1 - ratio))[:, None] * sideways

    return Response(
        force=np.where(slipping[:, None], slip_force, pairs.force - hard[:, None] * slip),
        push=push,
        stiffness=np.where(slipping[:, None, None], slip_stiffness, hard[:, None, None] * identity),
        drag=(slipping * pairs.friction * dry)[:, None] * direction,
        turning=slipping[:, None, None] * turning,
        violation=np.sqrt(_dot(error, error)),
        slipping=slipping,
        braking=(slipping & (pairs.friction > 0))[:, None] * direction,
        slid=np.sqrt(_dot(slip, slip)),
    )
