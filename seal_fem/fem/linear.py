"""Sparse LU by PETSc, on arrays that stay ours."""

import numpy as np
from petsc4py import PETSc

from seal_fem.arrays import Array
from seal_fem.fem.threads import one_thread

# From here on, about 3,000 unknowns of a solid, MUMPS's dense fronts repay its overhead.
FRONTAL_ENTRIES = 90_000
AMD, METIS = 0, 5  # MUMPS's numbers for its orderings
_MATCHING, _ORDERING, _SCALING, _DETERMINANT = 6, 7, 8, 33  # and for its controls


def frontal_factors(matrix: PETSc.Mat, ordering: int) -> PETSc.PC:
    """Return factors by MUMPS, which neither pivot nor scale."""
    factors = _factors_of(matrix)
    factors.setFactorSolverType("mumps")
    factors.setFactorSetUpSolverType()
    mumps = factors.getFactorMatrix()
    mumps.setMumpsCntl(1, 0.0)
    for control, value in {_MATCHING: 0, _ORDERING: ordering, _SCALING: 0, _DETERMINANT: 1}.items():
        mumps.setMumpsIcntl(control, value)
    return factors


def _factors_of(matrix: PETSc.Mat) -> PETSc.PC:
    factors = PETSc.PC().create(matrix.comm)
    factors.setType("lu")
    factors.setOperators(matrix)
    return factors


class SparseLU:
    """The factors of matrices that share one pattern of compressed rows.

    There is no pivoting. The mixed tangent is quasi-definite, which needs none, and Newton's
    residual shows it if that ever fails.

    Attributes:
        keys: For each of `values`, its row times `size` plus its column.
    """

    def __init__(self, row_starts: Array, columns: Array, values: Array) -> None:
        """Wrap `values` without a copy: `factorise` reads whatever they then hold."""
        self.size = size = len(row_starts) - 1
        self.values = values
        self.keys = np.repeat(np.arange(size) * size, np.diff(row_starts))
        self.keys += columns
        pattern = (*(np.asarray(a, PETSc.IntType) for a in (row_starts, columns)), values)
        self._matrix = PETSc.Mat().createAIJWithArrays(size, pattern, comm=PETSc.COMM_SELF)
        self._right, self._left = self._matrix.createVecs()
        self._frontal = len(values) >= FRONTAL_ENTRIES
        self._factors = self._new_factors()

    def _new_factors(self) -> PETSc.PC:
        if self._frontal:
            return frontal_factors(self._matrix, AMD)
        factors = _factors_of(self._matrix)
        factors.setFactorOrdering("amd")
        factors.setFactorPivot(zeropivot=1e-300)
        return factors

    def positions(self, rows: Array, columns: Array) -> Array:
        """Return where entries of the pattern lie in `values`."""
        return np.searchsorted(self.keys, rows * self.size + columns)

    @one_thread()
    def factorise(self) -> None:
        """Factorise the present values."""
        if self._factors.getFailedReason():  # MUMPS does not get over a singular matrix.
            self._factors = self._new_factors()
        self._matrix.stateIncrease()
        self._factors.setUp()

    def determinant_sign(self) -> int:
        """Return the sign of the factorised matrix's determinant."""
        factors = self._factors.getFactorMatrix()
        if self._frontal:
            return -1 if factors.getMumpsRinfog(12) < 0 else 1
        return -1 if (factors.getDiagonal().array < 0).sum() % 2 else 1

    @one_thread()
    def solve(self, right_side: Array) -> Array:
        """Return the solution, which is not finite if the matrix was singular."""
        self._right.array[:] = right_side
        self._factors.apply(self._right, self._left)
        return self._left.array.copy()
