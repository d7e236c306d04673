"""A tangent with entries beyond its mesh's pattern, where rubber touches rubber or creases."""

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.linear import SparseLU

SPARE = 2  # nodes along the surface that a contact may slide before the pattern is renewed


class LinkedLU:
    """Adds blocks between surface nodes to a matrix, on a pattern that is kept while it serves."""

    def __init__(self, own: SparseLU, dofs: Array) -> None:
        """Take the mesh's own matrix, and the unknowns (node, direction) of the surface."""
        self._own, self._dofs = own, dofs
        self._linked = np.zeros((len(dofs), len(dofs)), bool)

    def summed(self, links: list[tuple[Array, Array]]) -> SparseLU:
        """Return the matrix plus, for each link, blocks (pair, k, 2, k, 2) at nodes (pair, k)."""
        if not all(self._linked[nodes[:, :, None], nodes[:, None]].all() for nodes, _ in links):
            self._widen([nodes for nodes, _ in links])
        lu = self._lu
        lu.values[:] = 0.0
        lu.values[self._own_entries] = self._own.values
        for nodes, blocks in links:
            dofs = self._dofs[nodes]
            entries = lu.positions(dofs[:, :, :, None, None], dofs[:, None, None])
            np.add.at(lu.values, entries.ravel(), blocks.ravel())
        return lu

    def _widen(self, groups: list[Array]) -> None:
        count, size = len(self._dofs), self._own.size
        self._linked = np.abs(np.subtract.outer(range(count), range(count))) <= SPARE
        for nodes in groups:
            near = (nodes[..., None] + np.arange(-SPARE, SPARE + 1)).reshape(len(nodes), -1)
            near = near.clip(0, count - 1)
            self._linked[near[:, :, None], near[:, None]] = True
        rows, columns = self._dofs[np.array(np.nonzero(self._linked))]
        keys = np.sort(np.append(self._own.keys, rows[:, :, None] * size + columns[:, None]))
        keys = keys[np.diff(keys, prepend=-1) > 0]  # NumPy's `unique` hashes, ten times slower.
        row_starts = np.searchsorted(keys, np.arange(size + 1) * size)
        self._lu = SparseLU(row_starts, keys % size, np.zeros(len(keys)))
        self._own_entries = self._lu.positions(*np.divmod(self._own.keys, size))
