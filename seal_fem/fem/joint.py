"""Several bodies as one system of equations: a seal first, then those whose faces it may touch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads, picked, stacked
from seal_fem.fem.facing import Track
from seal_fem.fem.linear import SparseLU
from seal_fem.fem.newton import Mechanics
from seal_fem.fem.pattern import CompressedRows
from seal_fem.fem.solid import Solid
from seal_fem.fem.surface import Surface

# A back-up ring on the fluid's side floats, and the least slip of its friction would throw it.
IDLE_TETHER = 1e-5


@dataclass(frozen=True)
class Neighbour:
    """A body beside the seal.

    Attributes:
        mechanics: Its own equations.
        friction: Against the seal and the walls.
    """

    mechanics: Mechanics
    friction: float


def _numbered_in_turn(arrays: Sequence[Array], counts: Sequence[int]) -> Array:
    starts = np.cumsum([0, *counts])
    return np.concatenate([array + start for array, start in zip(arrays, starts, strict=False)])


class _Solids(Solid):
    """Solids that share no node; each may have a law of its own."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._solids, sizes = solids, [solid.size for solid in solids]
        self.size, self._splits = sum(sizes), np.cumsum(sizes)[:-1]
        self.displacement_dofs = _numbered_in_turn([s.displacement_dofs for s in solids], sizes)
        self.pressure_dofs = _numbered_in_turn([s.pressure_dofs for s in solids], sizes)
        columns = _numbered_in_turn([s.matrix.indices for s in solids], sizes)
        row_starts = np.cumsum(np.concatenate([[0], *(np.diff(s.matrix.indptr) for s in solids)]))
        self.matrix = CompressedRows(np.zeros(len(columns)), columns, row_starts)

    def internal_forces(self, unknowns: Array) -> Array:
        return np.concatenate(
            [*map(Solid.internal_forces, self._solids, np.split(unknowns, self._splits))]
        )

    def tangent(self, unknowns: Array, before: Array) -> Array:
        parts = (np.split(values, self._splits) for values in (unknowns, before))
        return np.concatenate([*map(Solid.tangent, self._solids, *parts)], out=self.matrix.data)


class Joint(Mechanics):
    """Takes and gives the seal's states, with its neighbours' as their `backups`.

    Attributes:
        faces: For each neighbour, the edges of its surface that the seal may touch, in order.
    """

    def __init__(self, seal: Mechanics, neighbours: Sequence[Neighbour]) -> None:
        assert isinstance(seal.skin, Surface)
        self._bodies = bodies = [seal, *(neighbour.mechanics for neighbour in neighbours)]
        counts, sizes = [len(body.dofs) for body in bodies], [body.solid.size for body in bodies]
        self._nodes, self._unknowns = (np.cumsum([0, *each]) for each in (counts, sizes))
        self.solid = _Solids([body.solid for body in bodies])
        edges = _numbered_in_turn([body.skin.edges for body in bodies], counts)
        self.skin = Surface(edges, seal.skin.revolution)
        self.walls, self.scales, self.own = seal.walls, seal.scales, seal.own
        self.dofs = _numbered_in_turn([body.dofs for body in bodies], sizes)
        self.fixed = _numbered_in_turn([body.fixed for body in bodies], sizes)
        for name in ("reference", "sections", "stiffness", "inner_stiffness", "weights"):
            setattr(self, name, np.concatenate([getattr(body, name) for body in bodies]))
        self.tether = np.append(seal.tether, np.full(len(self.dofs) - self.own, IDLE_TETHER))
        self.creasing = seal.creasing
        self._index(SparseLU)

        frictions, walls = [neighbour.friction for neighbour in neighbours], seal.walls.friction
        self.friction = np.tile(np.repeat([0.0, *frictions], counts), (len(walls) + len(bodies), 1))
        self.friction[:, : self.own] = np.array([*walls, *frictions, seal.friction[-1, 0]])[:, None]
        self.faces: list[Array] = []

    def tracks(self, start: Equilibrium) -> list[Track]:
        """Return the neighbours' faces, and any fold of the seal."""
        faces = [
            Track(wall, first + face, np.ones((self.own, 2 * len(face)), bool))
            for wall, first, face in zip(
                count(len(self.walls.friction)), self._nodes[1:], self.faces
            )
        ]
        return [*super().tracks(start), *faces]

    def drying_forces(self, pressure: float) -> Array:
        """Return those of all bodies."""
        return np.concatenate([body.drying_forces(pressure) for body in self._bodies])

    def joined(self, iterate: Iterate) -> Iterate:
        """Return the seal's iterate and its neighbours' as one."""
        parts: list[Iterate] = [iterate, *iterate.backups]
        mutual = np.zeros_like(self.reference)
        if iterate.mutual is not None:
            mutual[: self.own] = iterate.mutual
        unknowns = np.concatenate([part.unknowns for part in parts])
        return Iterate(unknowns, np.hstack([part.forces for part in parts]), mutual=mutual)

    def joined_state(self, state: Equilibrium) -> Equilibrium:
        """Return the seal's state and its neighbours' as one."""
        parts, whole = [state, *state.backups], self.joined(state)
        return Equilibrium(
            whole.unknowns,
            whole.forces,
            mutual=whole.mutual,
            loads=state.loads,
            wet=np.hstack([part.wet for part in parts]),
            positions=np.vstack([part.positions for part in parts]),
            areas=np.vstack([part.areas for part in parts]),
            proximity=stacked([part.proximity for part in parts], axis=1),
            dissipated=np.hstack([part.dissipated for part in parts]),
        )

    def parted(self, whole: Equilibrium, loads: Sequence[Loads]) -> Equilibrium:
        """Return a joined state as the seal's, given the loads on each neighbour."""
        assert whole.mutual is not None and whole.reactions is not None and whole.facing
        parts = []
        for body, on_body in enumerate([whole.loads, *loads]):
            nodes = slice(*self._nodes[body : body + 2])
            parts.append(
                replace(
                    whole,
                    unknowns=whole.unknowns[slice(*self._unknowns[body : body + 2])],
                    loads=on_body,
                    forces=whole.forces[:, nodes],
                    dissipated=whole.dissipated[:, nodes],
                    proximity=picked(whole.proximity, slice(None), nodes),
                    facing=picked(whole.facing, slice(None), nodes),
                    **{
                        name: getattr(whole, name)[nodes]
                        for name in ("wet", "positions", "areas", "mutual", "reactions")
                    },
                )
            )
        return replace(parts[0], backups=tuple(parts[1:]))
