"""The unknowns of a mesh, and where its cells' entries lie in a sparse matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seal_fem.arrays import Array


@dataclass(frozen=True)
class CompressedRows:
    """A square sparse matrix, under SciPy's names."""

    data: Array
    indices: Array
    indptr: Array

    def to_scipy(self) -> Any:
        """Return it as a SciPy array, on the same memory."""
        from scipy import sparse

        return sparse.csr_array((self.data, self.indices, self.indptr))


def _runs(starts: Array, lengths: Array) -> Array:
    """Return the ranges with these starts and lengths, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1])


class Pattern:
    """Unknowns numbered node by node, so that the factorisation takes a node's rows together.

    Attributes:
        first: Each node's first unknown.
        dofs: The unknowns of each cell, as (cell, unknown).
    """

    def __init__(self, cells: Array, nodes: Array, components: Array) -> None:
        """Take a cell's unknowns as the `components` at its local `nodes`."""
        count = int(cells.max()) + 1
        widths = np.zeros(count, np.int64)
        widths[cells] = np.bincount(nodes)
        self.first = np.cumsum(widths) - widths
        self.dofs = self.first[cells[:, nodes]] + components

        # The graph of the nodes is six times smaller than that of the unknowns.
        keys = cells[:, :, None].astype(np.int64) * count + cells[:, None]
        links, link_of = np.unique(keys, return_inverse=True)
        rows, neighbours = np.divmod(links, count)
        passed = np.append(0, np.cumsum(widths[neighbours]))
        node_starts = passed[np.searchsorted(rows, np.arange(count + 1))]
        lengths = np.repeat(np.diff(node_starts), widths)
        columns = _runs(self.first[neighbours], widths[neighbours]).astype(np.int32)
        indices = columns[_runs(np.repeat(node_starts[:-1], widths), lengths)]
        indptr = np.append(0, np.cumsum(lengths))
        self.matrix = CompressedRows(np.zeros(len(indices)), indices, indptr)
        self._within_row = (passed[:-1] - node_starts[rows])[link_of]
        self._nodes, self._components = nodes, components

    def entries(self, rows: Array, columns: Array) -> Array:
        """Return where pairs of a cell's unknowns lie in `matrix.data`, as (cell, pair)."""
        entries = self.matrix.indptr[self.dofs].take(rows, axis=1)
        entries += self._within_row[:, self._nodes[rows], self._nodes[columns]]
        entries += self._components[columns]
        return entries
