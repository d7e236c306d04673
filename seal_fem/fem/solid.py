"""The hyperelastic body: its internal forces and their tangent.

DOLFINx evaluates the energy's derivatives at the Gauss points, by variables that are the same
combinations of the unknowns in every cell. So the sums over points are a few large matrix products,
where a compiled form would make many small ones.
"""

from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.assembly import Domain, Field
from seal_fem.fem.elements import Revolution, Zone, basis, quadrature
from seal_fem.fem.forms import solid_forms
from seal_fem.fem.kernels import kernels
from seal_fem.fem.pattern import Pattern
from seal_fem.fem.rubber import Rubber
from seal_fem.fem.threads import one_thread

_BATCH = 256  # cells at a time, whose arrays then stay in the processor's cache


class _Sums:
    """The sums over a cell's Gauss points, from what `solid_forms` gives there.

    Attributes:
        nodes: Of each of the cell's unknowns.
        components: Likewise; the last is the pressure.
        pairs: The row and the column of each number that `stiffness` gives.
    """

    def __init__(self, cell: str) -> None:
        points, weights = quadrature(cell)
        dimension = points.shape[1]
        quadratic, linear = (basis(cell, degree).tabulate(1, points)[..., 0] for degree in (2, 1))
        parts = [(axis, slope) for axis in range(dimension) for slope in quadratic[1:]]
        parts += [(0, quadratic[0]), (dimension, linear[0])]
        counts = [quadratic.shape[2]] * dimension + [linear.shape[2]]
        self.nodes = np.concatenate([np.arange(count) for count in counts])
        self.components = np.repeat(np.arange(dimension + 1), counts)
        table = np.zeros((len(points), len(parts), len(self.nodes)))
        for variable, (component, values) in enumerate(parts):
            table[:, variable, self.components == component] = values
        weighted = weights[:, None, None] * table
        self._forces = weighted.reshape(-1, len(self.nodes))

        # A variable depends on one component alone, so the stiffness falls into small blocks.
        owners = np.array([component for component, _ in parts])
        groups = [
            (np.flatnonzero(owners == each)[:, None], np.flatnonzero(self.components == each))
            for each in range(dimension + 1)
        ]
        moduli = np.arange(len(points) * len(parts) ** 2).reshape(-1, len(parts), len(parts))
        numbers = np.arange(len(self.nodes) ** 2).reshape(len(self.nodes), -1)
        self._blocks, pairs = [], []
        for (left, rows), (right, columns) in product(groups, repeat=2):
            block = np.einsum("qai,qbj->qabij", weighted[:, left, rows], table[:, right, columns])
            picked = moduli[:, left, right.T].ravel()
            self._blocks.append((picked, block.reshape(len(picked), -1)))
            pairs.append(numbers[rows[:, None], columns].ravel())
        self.pairs = np.divmod(np.concatenate(pairs), len(self.nodes))

    def forces(self, stresses: Array) -> Array:
        """Return the force on each unknown of each cell."""
        return stresses.reshape(len(stresses), -1) @ self._forces

    def stiffness(self, moduli: Array) -> Array:
        """Return each cell's stiffness, as (cell, pair)."""
        moduli = moduli.reshape(len(moduli), -1)
        return np.hstack([moduli.take(picked, axis=1) @ block for picked, block in self._blocks])


_sums = cache(_Sums)


class Solid:
    """A mesh of rubber. Its corner nodes must be numbered first.

    Attributes:
        displacement_dofs: The unknowns of each node, as (node, direction).
        pressure_dofs: The unknown of each corner node.
        matrix: The tangent in compressed rows, as `tangent` last left it.
    """

    def __init__(
        self,
        points: Array,
        cells: Array,
        revolution: Revolution,
        rubber: Rubber,
        zone: Zone | None = None,
    ) -> None:
        zone = zone or Zone.free(points)
        self._stiffening = zone.firmness * zone.stiffening
        domain = Domain(zone.points, cells, revolution)
        cell, dimension, held_count = domain.cell, points.shape[1], len(rubber.held)
        constant_count = rubber.constants.shape[1]
        vectors = domain.space(2, dimension)
        self._displacement, self._before, *self._held = (
            Field(vectors) for _ in range(2 + held_count)
        )
        self._pressure = Field(domain.space(1))
        self._material = Field(domain.space(1, constant_count + 4 + held_count))
        zoned = Field(domain.space(2, dimension + 1))
        zoned.values[:] = np.column_stack([points, zone.volume_ratio])
        self.set_rubber(rubber)

        stress, moduli = kernels(solid_forms, cell, rubber.law, constant_count, held_count)
        fields = [self._displacement, self._pressure, self._material, zoned, *self._held]
        self._stress = domain.expression(stress, fields)
        self._moduli = domain.expression(moduli, [*fields, self._before])

        self._sums = _sums(cell)
        self._pattern = pattern = Pattern(domain.cells, self._sums.nodes, self._sums.components)
        self.displacement_dofs = pattern.first[:, None] + np.arange(dimension)
        self.pressure_dofs = pattern.first[: len(self._pressure.values)] + dimension
        self.matrix: Any = pattern.matrix
        self.size = len(self.matrix.indptr) - 1

    @cached_property
    def _cell_entries(self) -> Array:
        return self._pattern.entries(*self._sums.pairs)

    def set_rubber(self, rubber: Rubber) -> None:
        """Take new material fields, of the same law and with as many held shapes."""
        tables = [rubber.table(self._stiffening), *rubber.held]
        for field, nodal in zip([self._material, *self._held], tables, strict=True):
            field.values[:] = nodal[: len(field.values)]

    def _take(self, unknowns: Array) -> None:
        self._displacement.values[:] = unknowns[self.displacement_dofs]
        self._pressure.values[:, 0] = unknowns[self.pressure_dofs]

    @one_thread()
    def internal_forces(self, unknowns: Array) -> Array:
        """Return the residual with no load; it is not finite where an element is inverted."""
        self._take(unknowns)
        with np.errstate(all="ignore"):
            forces = self._sums.forces(self._stress(slice(None)))
        return np.bincount(self._pattern.dofs.ravel(), forces.ravel())

    @one_thread()
    def tangent(self, unknowns: Array, before: Array) -> Array:
        """Assemble the tangent, and return the values of `matrix` for the caller to add to.

        It is the exact derivative where `before`, the iterate of the last step, equals `unknowns`.
        """
        self._take(unknowns)
        self._before.values[:] = before[self.displacement_dofs]
        values = self.matrix.data
        values[:] = 0.0
        with np.errstate(all="ignore"):
            for start in range(0, len(self._pattern.dofs), _BATCH):
                batch = slice(start, start + _BATCH)
                stiffness = self._sums.stiffness(self._moduli(batch))
                np.add.at(values, self._cell_entries[batch].ravel(), stiffness.ravel())
        return values
