"""The hyperelastic body: its internal forces and their tangent.

DOLFINx evaluates the energy's derivatives at the Gauss points, by variables that are the same
combinations of the unknowns in every cell. So the sums over points are a few large matrix products,
where a compiled form would make many small ones.
"""

from functools import cache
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

_BATCH = 2**15  # numbers in the largest array of a batch of cells, which then stays in the cache


@cache
def _variables(cell: str) -> tuple[Array, Array]:
    """Return the variables of `solid_forms` by a cell's unknowns, and that times the weights.

    The first is indexed (point, variable, unknown), the second (point and variable, unknown).
    """
    points, weights = quadrature(cell)
    dimension = points.shape[1]
    shapes, *slopes = basis(cell, 2).tabulate(1, points)[..., 0]
    linear = basis(cell, 1).tabulate(0, points)[0, :, :, 0]
    parts = [(axis, slope) for axis in range(dimension) for slope in slopes] + [(0, shapes)]
    moves = dimension * shapes.shape[1]
    table = np.zeros((len(points), len(parts) + 1, moves + linear.shape[1]))
    for variable, (axis, values) in enumerate(parts):
        table[:, variable, axis:moves:dimension] = values
    table[:, -1, moves:] = linear
    return table, (weights[:, None, None] * table).reshape(-1, table.shape[2])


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
        domain = Domain(zone.points, cells, revolution)
        self._stiffening = zone.stiffening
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
        self._table, self._weighted = _variables(cell)

        nodes, axes = np.divmod(np.arange(cells.shape[1] * dimension), dimension)
        corners = np.arange(basis(cell, 1).dim)
        self._pattern = pattern = Pattern(
            domain.cells, np.append(nodes, corners), np.append(axes, [dimension] * len(corners))
        )
        self.displacement_dofs = pattern.first[:, None] + np.arange(dimension)
        self.pressure_dofs = pattern.first[: len(self._pressure.values)] + dimension
        self.matrix: Any = pattern.matrix
        self.size = len(self.matrix.indptr) - 1
        step = max(_BATCH // self._table.size, 1)
        self._batches = [slice(start, start + step) for start in range(0, len(cells), step)]
        self._batch_entries = [pattern.entries[:, batch].ravel() for batch in self._batches]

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
        dofs = self._pattern.dofs
        with np.errstate(all="ignore"):
            forces = self._stress(slice(None)).reshape(len(dofs), -1) @ self._weighted
        return np.bincount(dofs.ravel(), forces.ravel())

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
            for batch, entries in zip(self._batches, self._batch_entries, strict=True):
                by_unknown = self._moduli(batch).transpose(1, 2, 0, 3) @ self._table[:, None]
                blocks = self._weighted.T @ by_unknown.reshape(len(self._weighted), -1)
                np.add.at(values, entries, blocks.ravel())
        return values
