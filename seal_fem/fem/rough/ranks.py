"""Sharing assembly and factorisation among MPI ranks, each of which holds the whole state."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from mpi4py import MPI

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.fem.elements import Revolution
from seal_fem.fem.linear import METIS, PETSc, SparseLU, frontal_factors
from seal_fem.fem.rubber import Rubber
from seal_fem.fem.solid import Solid

# How many processes a launcher says that it started. SLURM_NTASKS is no such sign: a batch script
# has it too.
_LAUNCHERS = ("SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE")


def communicator(*, mpi: bool) -> Any:
    """Return all ranks, or this process alone; refuse copies that MPI has not joined."""
    if not mpi:
        return MPI.COMM_SELF
    for name in _LAUNCHERS:
        started = os.environ.get(name, "")
        if MPI.COMM_WORLD.size == 1 and started.isdecimal() and int(started) > 1:
            raise InputError(
                f"{name} is {started}, but MPI has not joined those processes, so each would solve "
                "it all alone; start them with this environment's mpiexec, or with srun --mpi=pmi2"
            )
    return MPI.COMM_WORLD


def _own_range(count: int, comm: Any) -> tuple[int, int]:
    return count * comm.rank // comm.size, count * (comm.rank + 1) // comm.size


def _add_up(values: Array, comm: Any) -> Array:
    """Sum over ranks in place. One rank's sum serves all, as they must agree to the last bit."""
    comm.Reduce(values if comm.rank else MPI.IN_PLACE, None if comm.rank else values)
    comm.Bcast(values)
    return values


class SharedSolid(Solid):
    """A solid of unchanging rubber, of whose cells each rank assembles an equal part."""

    def __init__(
        self, points: Array, cells: Array, revolution: Revolution, rubber: Rubber, comm: Any
    ) -> None:
        super().__init__(points, cells, revolution, rubber)
        if len(cells) < comm.size:
            raise InputError(f"{comm.size} ranks are too many for {len(cells)} cells; start fewer")
        nodes, own_cells = np.unique(
            cells[slice(*_own_range(len(cells), comm))], return_inverse=True
        )
        fields = {name: v[nodes] for name, v in vars(rubber).items() if isinstance(v, np.ndarray)}
        self._part = part = Solid(points[nodes], own_cells, revolution, replace(rubber, **fields))
        self._comm, self._dofs = comm, np.empty(part.size, np.int64)
        self._dofs[part.displacement_dofs] = self.displacement_dofs[nodes]
        self._dofs[part.pressure_dofs] = self.pressure_dofs[nodes[: len(part.pressure_dofs)]]

        def keys(solid: Solid, dofs: Array) -> Array:
            rows = np.repeat(dofs, np.diff(solid.matrix.indptr))
            return rows * self.size + dofs[solid.matrix.indices]

        self._entries = np.searchsorted(keys(self, np.arange(self.size)), keys(part, self._dofs))

    def internal_forces(self, unknowns: Array) -> Array:
        """Return the residual of all cells, on every rank."""
        forces = np.zeros(self.size)
        forces[self._dofs] = self._part.internal_forces(unknowns[self._dofs])
        return _add_up(forces, self._comm)

    def tangent(self, unknowns: Array, before: Array) -> Array:
        """Assemble the tangent of all cells, on every rank."""
        values = self.matrix.data
        values[:] = 0.0
        values[self._entries] = self._part.tangent(unknowns[self._dofs], before[self._dofs])
        return _add_up(values, self._comm)


class SharedLU(SparseLU):
    """Factors by MUMPS, spread over the ranks. Its dense fronts also suit one rank in 3-D."""

    def __init__(self, row_starts: Array, columns: Array, values: Array, comm: Any) -> None:
        super().__init__(row_starts, columns, values)
        size = len(row_starts) - 1
        first, last = _own_range(size, comm)
        self._rows, self._entries = slice(first, last), slice(row_starts[first], row_starts[last])
        starts = row_starts[first : last + 1] - row_starts[first]
        self._pattern = starts.astype(PETSc.IntType), columns[self._entries].astype(PETSc.IntType)
        sizes = (last - first, size)
        self._comm = comm
        self._shared = PETSc.Mat().createAIJ((sizes, sizes), csr=self._pattern, comm=comm)
        self._own_right, self._own_left = self._shared.createVecs()
        self._mumps = frontal_factors(self._shared, METIS)

    def factorise(self) -> None:
        """Factorise the present values."""
        self._shared.setValuesCSR(*self._pattern, self.values[self._entries])
        self._shared.assemble()
        self._mumps.setUp()

    def solve(self, right_side: Array) -> Array:
        """Return the whole solution on every rank."""
        self._own_right.array[:] = right_side[self._rows]
        self._mumps.apply(self._own_right, self._own_left)
        return np.concatenate(self._comm.allgather(self._own_left.array))
