"""The equations of one increment: their residual and their tangent."""

from dataclasses import dataclass

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.contact import Pairs, Response, respond
from seal_fem.fem.creasing import Crease
from seal_fem.fem.equilibrium import Equilibrium, Iterate, Loads, stacked
from seal_fem.fem.facing import Facing, Touch, Track
from seal_fem.fem.surface import Surface
from seal_fem.fem.system import System
from seal_fem.fem.walls import Proximity

INNER_DAMPING = 0.05  # Beyond this on the surface, the trouble may lie inside.


@dataclass(frozen=True)
class Linearisation:
    """The residual at one iterate, and the contact pairs that are closed in it.

    Where the seal may `touch` rubber, that counts as one more part, after the walls'. `strained`
    is the part of the error that is not contact's, in shear moduli.
    """

    positions: Array
    areas: Array
    proximity: Proximity
    closed: tuple[Array, Array]
    contact: Response
    fluid: Array
    forces: Array
    residual: Array
    error: float
    strained: float
    touch: Touch | None
    crease: Crease | None

    def relative(self, moves: Array) -> Array:
        """Return moves of the surface's nodes against each part."""
        against = np.repeat(moves[None], len(self.forces), axis=0)
        if self.touch:
            against[-1] -= self.touch.facing(moves)
        return against

    @property
    def mutual(self) -> Array:
        """Which of the closed pairs are between rubber and rubber."""
        return self.closed[0] == (len(self.forces) - 1 if self.touch else -1)

    @property
    def status(self) -> bytes:
        """Which pairs are closed and which slip."""
        return np.concatenate([*self.closed, self.contact.slipping]).tobytes()


def on_nodes(forces: Array, touch: Touch | None) -> Array:
    """Return the sum of the parts' forces on each surface node, with any reactions."""
    return forces.sum(axis=0) + (touch.reactions(forces[-1]) if touch else 0.0)


class Increment:
    """From a state to new loads, with `damping` on the surface's movement."""

    def __init__(self, system: System, start: Equilibrium, loads: Loads, damping: float) -> None:
        self._of, self._start, self._loads, self._damping = system, start, loads, damping
        self._wall_moves = np.zeros((len(system.friction), loads.offsets.shape[1]))
        self._wall_moves[: len(loads.offsets)] = loads.offsets - start.loads.offsets
        self._pressures = loads.pressure * start.wet
        self._drying_forces = np.tile(system.drying_forces(loads.pressure), (len(start.forces), 1))
        self._anchors = start.positions + self._wall_moves[start.proximity.wall]
        on_wall = np.abs(start.proximity.gap) < 1e-6 * system.scales.length
        self._bonded = system.walls.bonded[start.proximity.wall] & on_wall
        self._arriving = (start.pressing == 0) & ~self._bonded
        self._inner_damping = (damping - INNER_DAMPING) * system.inner_stiffness
        self._hold, self._held_at = np.zeros(len(start.positions)), np.zeros_like(start.positions)
        self._facing: Facing | None = None
        if tracks := system.tracks(start):
            self._face(tracks)

    def _face(self, tracks: list[Track]) -> None:
        """Add rubber as a part. Its anchors are offsets from points that move with it."""
        start, count = self._start, len(self._start.positions)
        assert isinstance(self._of.skin, Surface)
        self._facing = Facing(tracks, self._of.skin, start.positions)
        touch = self._facing.touch(start.positions)
        self._carriers = np.zeros((count, count))
        self._carry(np.arange(count), touch)
        offsets = start.positions - touch.facing(start.positions)
        self._anchors = np.vstack([self._anchors, offsets[None]])
        self._arriving = np.vstack([self._arriving, ~self.opened(start).forces[-1].any(axis=1)])
        self._bonded = np.vstack([self._bonded, np.zeros(count, bool)])
        # Fluid stays between two surfaces of rubber, and takes its part of the load.
        self._drying_forces = np.vstack([self._drying_forces, np.full(count, np.inf)])

    def _carry(self, nodes: Array, touch: Touch) -> None:
        self._carriers[nodes] = 0.0
        np.add.at(self._carriers, (nodes[:, None], touch.nodes[nodes]), touch.follows[nodes])

    def hold(self, strengths: Array, positions: Array) -> None:
        """Tie surface nodes to `positions`, by further fractions of their stiffness."""
        self._hold += strengths
        self._held_at += strengths[:, None] * positions

    def opened(self, iterate: Iterate) -> Iterate:
        """Return an iterate with a force for each of this increment's parts."""
        if self._facing is None:
            return iterate
        mutual = np.zeros_like(iterate.forces[0]) if iterate.mutual is None else iterate.mutual
        return Iterate(iterate.unknowns, np.vstack([iterate.forces, mutual[None]]))

    def linearise(
        self, iterate: Iterate, previous: Linearisation | None = None, *, as_before: bool = False
    ) -> Linearisation | None:
        """Evaluate an `opened` iterate; return None if it inverts an element.

        With `as_before`, those pairs slip whose forces say that they have been slipping.
        """
        of = self._of
        residual = of.solid.internal_forces(iterate.unknowns)
        if not np.isfinite(residual.sum()):
            return None
        if self._damping > INNER_DAMPING:
            residual += self._inner_damping * (iterate.unknowns - self._start.unknowns)
        positions = of.reference + iterate.unknowns[of.dofs]
        areas = of.skin.vector_areas(positions)
        near = of.walls.near(positions, self._loads.offsets)
        touch = self._facing.touch(positions) if self._facing else None
        near = stacked([near, touch.proximity], axis=0) if touch else near
        fluid = self._pressures * np.linalg.norm(areas, axis=1)
        forces = iterate.forces.copy()
        if previous is not None:
            change = (fluid - previous.fluid)[previous.closed[1]]
            forces[previous.closed] += previous.contact.drag * change[:, None]

        pressing = np.einsum("pij,pij->pi", forces, near.normal)
        # A node that exactly touches counts as closed, so that it holds a ring at rest.
        touching = pressing - of.stiffness * near.gap > -1e-12 * of.stiffness
        parts, nodes = closed = np.nonzero(touching | self._bonded)
        self._land(closed, positions, near, previous, touch)
        slides = positions - self._anchors
        if touch:
            slides[-1] -= self._carriers @ positions
        contact = respond(
            Pairs(
                force=forces[closed],
                gap=near.gap[closed],
                normal=near.normal[closed],
                bend=near.bend[closed],
                slide=slides[closed],
                stiffness=of.stiffness[nodes],
                friction=of.friction[near.wall[closed], nodes],
                bonded=self._bonded[closed],
                fluid_force=fluid[nodes],
                drying_force=self._drying_forces[closed],
            ),
            as_before=as_before,
        )
        drift = self._damping * (positions - self._start.positions)
        drift = of.stiffness[:, None] * (drift + self._hold[:, None] * positions - self._held_at)
        residual[of.dofs] += self._pressures[:, None] * areas + drift - on_nodes(forces, touch)
        if crease := of.creasing.resist(positions) if of.creasing else None:
            np.add.at(residual, of.dofs[crease.nodes], crease.forces)

        violation = np.abs(forces).max(axis=2)
        violation[closed] = contact.violation
        strained = (np.abs(residual) * of.weights).max()
        unbalanced = max(strained, (violation / of.sections).max())
        at_work = (np.abs(pressing) / of.sections).max() + self._loads.pressure
        stress = np.clip(at_work, 1e-3 * of.scales.modulus, of.scales.modulus)
        return Linearisation(
            positions,
            areas,
            near,
            (parts, nodes),
            contact,
            fluid,
            forces,
            residual,
            unbalanced / stress,
            strained / of.scales.modulus,
            touch,
            crease,
        )

    def _land(
        self,
        closed: tuple[Array, Array],
        positions: Array,
        near: Proximity,
        previous: Linearisation | None,
        touch: Touch | None,
    ) -> None:
        """Anchor each node that has just touched at the point where its path met the wall."""
        landing = np.zeros_like(self._arriving)
        landing[closed] = self._arriving[closed]
        if previous is not None:
            landing[previous.closed] = False
        if landing.any():
            moves = positions - self._start.positions
            paths = moves - self._wall_moves[near.wall]
            places = np.repeat(positions[None], len(paths), axis=0)
            if touch:
                self._carry(np.flatnonzero(landing[-1]), touch)
                paths[-1] -= touch.facing(moves)
                places[-1] -= touch.facing(positions)
            path = paths[landing]
            descent = -np.einsum("ij,ij->i", path, near.normal[landing])
            beyond = np.clip(-near.gap[landing] / np.maximum(descent, 1e-300), 0.0, 1.0)
            self._anchors[landing] = places[landing] - (beyond * (descent > 0))[:, None] * path

    def tangent(self, iterate: Iterate, before: Iterate, now: Linearisation) -> Array:
        """Assemble the tangent, with the walls' forces eliminated; return the matrix's values."""
        of, nodes, walls = self._of, now.closed[1], ~now.mutual
        identity = np.eye(of.dofs.shape[1])
        values = of.solid.tangent(iterate.unknowns, before.unknowns)
        blocks = ((self._damping + self._hold + of.tether) * of.stiffness)[:, None, None] * identity
        np.add.at(blocks, nodes[walls], now.contact.stiffness[walls])
        values[of.node_entries] += blocks
        if self._damping > INNER_DAMPING:
            values[of.lu.positions(*np.tile(np.arange(of.solid.size), (2, 1)))] += (
                self._inner_damping
            )
        values[of.fixed_entries] *= 1e12
        if self._loads.pressure:
            outward = now.areas[nodes] / np.linalg.norm(now.areas[nodes], axis=1)[:, None]
            by_area = np.tile(identity, (len(of.dofs), 1, 1))
            np.subtract.at(by_area, nodes, now.contact.drag[:, :, None] * outward[:, None, :])
            by_area *= self._pressures[:, None, None]
            slopes = of.skin.area_slopes(now.positions)
            flat = slopes.reshape(*slopes.shape[:3], -1)
            np.add.at(values, of.facet_entries.ravel(), (by_area[of.skin.edges] @ flat).ravel())
        return values
