"""Newton steps, and what keeps them from running away in the soft modes of a ring.

All of it acts on the matrix or on the step, never on the residual, so none is left in an answer.
A hold is the exception, and marks its state as one on the way.
"""

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.increment import Linearisation, on_nodes
from seal_fem.fem.system import System

MAX_ROLL = 0.1  # radians in one iteration
ROLL_BRAKE = 0.02  # of the shear modulus times the volume
OVERSHOOT = 0.03  # of the body's size: how far one step may go into a wall
PROMPT_HOLD, LATE_HOLD = 3, 9  # steps that have not halved the error
FIRST_HOLD = 1.0  # of a node's stiffness
RIPPLE, FAR_OFF = 0.3, 5.0  # errors


class Progress:
    """Watches the iterations of one increment, and says what to do when they go round in circles.

    Where friction makes part of the surface jump, no equilibrium lies near. Those nodes are then
    held where they are, so that the rest can settle, and the next increments let them go on.

    Attributes:
        steps: How many there have been.
        held: Whether any node has been held.
    """

    def __init__(self, *, passing: bool) -> None:
        self.steps, self.held, self._passing = 0, False, passing
        self._best = self._error = self._last = np.inf
        self._strength = FIRST_HOLD
        self._idle: list[Array] = []

    def hold_for(self, error: float) -> Array | None:
        """Take the next error; return how firmly to hold each node, if it is time for that."""
        self._last, self._error = self._error, error
        if error < self._best / 2:
            self._best, self._idle = error, []
        prompt = self.held or (self._passing and self._best > RIPPLE)
        if min(len(self._idle), self.steps - 1) < (PROMPT_HOLD if prompt else LATE_HOLD):
            return None
        restless = np.sum(self._idle, axis=0)
        hold = self._strength * restless / restless.max()
        self._best, self._idle, self._strength, self.held = error, [], 3 * self._strength, True
        return hold

    def record(self, strains: Array, *, cut_short: bool, in_flight: bool) -> None:
        """Take a step's strains; one that is under way, and only cut short, is not idle."""
        self.steps += 1
        under_way = cut_short and FAR_OFF < self._error < 0.8 * self._last
        if not (under_way or in_flight):
            self._idle.append(strains + 1e-300)

    @property
    def rippling(self) -> bool:
        """Whether a small error has stopped falling."""
        stalled = self.steps > PROMPT_HOLD and self._error != self._best
        return stalled and self._error < 3 * RIPPLE and not self.held

    @property
    def caution(self) -> float:
        """The part of the next step to take; half breaks a cycle of the active set."""
        return 0.5 if len(self._idle) > PROMPT_HOLD and self._error > self._best else 1.0


class Factors:
    """The factorised tangent at one iterate; it also serves later ones of the same status."""

    def __init__(self, system: System, at: Linearisation) -> None:
        """Factorise the values that the system's matrix now holds."""
        links, mutual = [(at.crease.nodes, at.crease.blocks)] if at.crease else [], at.mutual
        if at.touch and mutual.any():
            nodes, law = at.closed[1][mutual], at.contact
            links.append(
                at.touch.links(
                    nodes, at.forces[-1, nodes], law.stiffness[mutual], law.turning[mutual]
                )
            )
        self._lu = system.linked.summed(links) if links else system.lu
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


def surface_strains(system: System, now: Linearisation, step: Array) -> Array:
    """Return how much a step stretches or turns the surface beside each node."""
    edges = system.skin.edges
    changes, chords = (np.diff(v[edges], axis=1) for v in (step[system.dofs], now.positions))
    strains = np.zeros(len(now.positions))
    np.maximum.at(
        strains, edges, ((changes**2).sum(axis=-1) / (chords**2).sum(axis=-1)).max(axis=1)[:, None]
    )
    return np.sqrt(strains)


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
