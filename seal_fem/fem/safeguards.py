"""Newton steps, and what keeps them from running away in the soft modes of a ring.

All of it acts on the matrix or on the step, never on the residual, so none is left in an answer.
"""

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.increment import Linearisation, on_nodes
from seal_fem.fem.system import System

MAX_ROLL = 0.1  # radians in one iteration
ROLL_BRAKE = 0.02  # of the shear modulus times the volume
OVERSHOOT = 0.03  # of the body's size: how far one step may go into a wall


class Factors:
    """The factorised tangent at one iterate; it also serves later ones of the same status."""

    def __init__(self, system: System, at: Linearisation) -> None:
        """Factorise the values that the system's matrix now holds."""
        self._lu, mutual = system.lu, at.mutual
        if at.touch and mutual.any():
            nodes, law = at.closed[1][mutual], at.contact
            self._lu = system.linked.summed(
                *at.touch.links(
                    nodes, at.forces[-1, nodes], law.stiffness[mutual], law.turning[mutual]
                )
            )
        self._lu.factorise()
        self.status = at.status
        self._system, self._at = system, at
        self._torque = None
        if system.dofs.shape[1] == 2 and not len(system.fixed):
            shares = np.linalg.norm(at.areas, axis=1)
            shares[system.own :] = 0.0
            arms = at.positions - shares @ at.positions / shares.sum()
            couple = shares[:, None] * arms[:, ::-1] * (-1, 1)
            self._torque = np.zeros(system.solid.size)
            self._torque[system.dofs] = couple / (shares @ arms**2).sum()
            self._twist = self._lu.solve(self._torque)

    @property
    def unstable(self) -> bool:
        """Whether a mode other than rolling has a negative stiffness."""
        # Each pressure unknown turns the determinant's sign once.
        sign = self._lu.determinant_sign() * (-1) ** len(self._system.solid.pressure_dofs)
        return sign * (1.0 if self._torque is None else self._torque @ self._twist) < 0

    def step(self, now: Linearisation) -> tuple[Array, Array]:
        """Return the Newton step, and the contact forces at its end."""
        system, at, gaps = self._system, self._at, now.proximity.gap[now.closed]
        forces = np.zeros_like(now.forces)
        forces[now.closed] = now.contact.force - at.contact.push * gaps[:, None]
        right_side = -now.residual
        right_side[system.dofs] += on_nodes(forces - now.forces, at.touch)
        right_side[system.fixed] = 0.0
        step = self._lu.solve(right_side)
        step[system.fixed] = 0.0
        if self._torque is not None:
            free_roll, compliance = np.array([step, self._twist]) @ self._torque
            step += self._braking(free_roll, compliance, now.error)
        moves = step[system.dofs]
        changes = at.contact.stiffness @ at.relative(moves)[now.closed][..., None]
        if at.touch:
            turns = at.mutual[:, None] * at.touch.turn(moves)[now.closed[1]]
            changes -= at.contact.turning @ turns[..., None]
        forces[now.closed] -= changes[..., 0]
        return step, forces

    def _braking(self, free_roll: float, compliance: float, error: float) -> Array:
        """Hold back rolling, by a brake that fades with the error.

        A round section rolls almost freely, and a linear step that rolls it far tears it.
        """
        scales, torque = self._system.scales, free_roll / compliance
        fading = ROLL_BRAKE * scales.modulus * scales.volumes.sum() * min(error, 1.0)
        roll = torque / (max(1 / compliance, 0.0) + abs(torque) / MAX_ROLL + fading)
        return (roll / compliance - torque) * self._twist


def surface_strain(system: System, now: Linearisation, step: Array) -> float:
    """Return the most that a step stretches or turns the surface between two nodes."""
    edges = system.skin.edges
    changes, chords = (np.diff(v[edges], axis=1) for v in (step[system.dofs], now.positions))
    return float(np.sqrt(((changes**2).sum(axis=-1) / (chords**2).sum(axis=-1)).max()))


def free_reach(system: System, now: Linearisation, step: Array) -> float:
    """Return how much of a step to take, so that a ring sliding free stops at the next wall."""
    length, moves = system.scales.length, now.relative(step[system.dofs])
    longest = np.abs(moves).max()
    approach = -np.einsum("pij,pij->pi", now.proximity.normal, moves)
    room = np.maximum(now.proximity.gap, 0.0) + OVERSHOOT * length
    # Friction cannot drive a node: one that slides back must first stick where it began.
    approach[now.closed] = np.einsum("ij,ij->i", now.contact.braking, moves[now.closed])
    relief = 2 * now.contact.violation / system.stiffness[now.closed[1]] + 1e-5 * length
    room[now.closed] = now.contact.slid + (OVERSHOOT * length if longest < 10 * length else relief)
    return 1 / max(1.0, (approach / room).max(), 2 * longest / length)
