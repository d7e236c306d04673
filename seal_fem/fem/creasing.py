"""Stiffness against creases that are finer than the mesh.

Rubber whose surface is compressed by a third creases, at every scale at once, so no mesh resolves
it and its elements would turn inside out. This resists only what a mesh that resolves the surface
never shows: a sharp inward turn at one node, or a sudden change in the spacing of the nodes.
"""

from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array

# Radians at one node; a mid-side node that turns outward too far turns its element inside out.
MAX_INWARD, MAX_OUTWARD_AT_CORNER, MAX_OUTWARD_AT_MIDDLE = 0.4, 2.0, 0.8
MAX_SPACING = 0.5  # the change in the logarithm of the ratio of the chords beside a node
FIRMNESS = 2.0  # in moduli of the rubber under the node
HARDENING = 4.0  # of that, by the square of the excess


@dataclass(frozen=True)
class Crease:
    """The nodes (triple, 3) that are held, the forces that hold them, and their tangent."""

    nodes: Array
    forces: Array
    blocks: Array


class Creasing:
    """Watches each surface node of a closed surface between its two neighbours."""

    def __init__(self, meshed: Array, kinks: Array, couples: Array) -> None:
        """Take the nodes as meshed, the sharp corners, and modulus times volume under each node."""
        count = len(meshed)
        self._triples = (np.arange(count)[:, None] + [-1, 0, 1]) % count
        self._couples = FIRMNESS * couples
        spacing = self._chords(meshed)[2].real
        outward = np.where(np.arange(count) % 2, MAX_OUTWARD_AT_MIDDLE, MAX_OUTWARD_AT_CORNER)
        self._low = np.column_stack([spacing - MAX_SPACING, np.full(count, -MAX_INWARD)])
        self._high = np.column_stack([spacing + MAX_SPACING, outward])
        self._low[kinks], self._high[kinks] = -np.inf, np.inf

    def _chords(self, positions: Array) -> tuple[Array, Array, Array]:
        before, at, after = (positions @ [1, 1j])[self._triples].T
        return at - before, after - at, np.log((after - at) / (at - before))

    def resist(self, positions: Array) -> Crease | None:
        """Return what holds the surface where it would crease; None if it does not."""
        behind, ahead, change = self._chords(positions)
        measures = change[:, None].view(float)
        excess = measures - np.clip(measures, self._low, self._high)
        held = excess.any(axis=1)
        if not held.any():
            return None
        excess, couples = excess[held], self._couples[held, None, None]
        hardening, excess = 1 + 3 * HARDENING * excess**2, excess + HARDENING * excess**3
        behind, ahead = 1 / behind[held], 1 / ahead[held]
        # Of the complex logarithm by each node; its real part is the spacing, the other the turn.
        slopes = np.column_stack([behind, -behind - ahead, ahead])
        gradients = np.stack([slopes.conj(), 1j * slopes.conj()], axis=1)[..., None].view(float)
        gradients = gradients * (excess != 0)[:, :, None, None]
        pair = np.array([[1.0, -1.0, 0.0], [0.0, 1.0, -1.0]])
        bends = np.einsum(
            "ck,ka,kb->cab", np.column_stack([behind, ahead]) ** 2 * (1, -1), pair, pair
        )
        bends = bends * (excess @ [1, -1j])[:, None, None]
        turning = np.einsum("cab,i,j->caibj", bends, [1, 1j], [1, 1j]).real
        blocks = np.einsum("cm,cmai,cmbj->caibj", hardening, gradients, gradients) + turning
        forces = couples * np.einsum("cm,cmai->cai", excess, gradients)
        return Crease(self._triples[held], forces, couples[..., None, None] * blocks)
