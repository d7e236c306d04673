"""Heat conduction in several bodies, steady or transient, with a source that depends on heat.

Lengths are in mm and powers in W, so the coefficients here are per mm, mm² and mm³.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.assembly import Domain, Field
from seal_fem.fem.elements import Revolution
from seal_fem.fem.forms import conduction_forms
from seal_fem.fem.kernels import kernels
from seal_fem.fem.linear import SparseLU

TOLERANCE_K = 1e-4
FIRST_TIME_STEP, TIME_GROWTH = 0.05, 1.09  # s, and the ratio between two times

# The heat put into each node at given temperatures, and how fast that falls as the node warms.
type Source = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Conductor:
    """A meshed body, with its conductivity in W/(m K) and its heat capacity in J/(m³ K)."""

    points: Array
    cells: Array
    conductivity: float
    capacity: float


def body_matrices(bodies: Sequence[Conductor], revolution: Revolution) -> list[sparse.csr_array]:
    """Return the conductance and the capacity of bodies whose nodes are numbered in turn."""
    starts = np.cumsum([0, *(len(body.points) for body in bodies)])
    cells = np.vstack([body.cells + start for body, start in zip(bodies, starts, strict=False)])
    domain = Domain(np.vstack([body.points for body in bodies]), cells, revolution)
    space, material = domain.space(2), Field(domain.space(0, 2))
    properties = [(1e-3 * body.conductivity, 1e-9 * body.capacity) for body in bodies]
    matrices = []
    for wanted in np.eye(2):
        material.values[:] = np.repeat(properties * wanted, [len(b.cells) for b in bodies], axis=0)
        matrix = domain.matrix(kernels(conduction_forms)[0], space, [material])
        matrices.append(sparse.csr_array(matrix.to_scipy(), copy=True))
    return matrices


class Conduction:
    """Rises above ambient in a network of nodes, some of which are held at ambient."""

    def __init__(
        self,
        conductance: sparse.csr_array,
        capacity: sparse.csr_array,
        *,
        cooling: Array,
        held: Array,
    ) -> None:
        """Take `cooling` as each node's conductance to the surroundings."""
        if not (held.any() or cooling.any()):
            cooling = cooling + 1e-15
        self._conductance, self._capacity = conductance, capacity
        self._cooling, self._held = cooling, held
        stiff = sparse.diags_array(cooling + held * 1e12 * conductance.diagonal())
        # Complex parts keep the two matrices on one pattern.
        self._both = both = sparse.csr_array(conductance + stiff + 1j * capacity)
        both.sort_indices()
        self._lu = SparseLU(both.indptr, both.indices, both.data.real.copy())
        self._diagonal = self._lu.positions(*np.tile(np.arange(len(held)), (2, 1)))

    def _solve(self, source: Source, rise: Array, rate: float, stored: Array) -> Array:
        """Solve (conductance + rate capacity) rise = source + stored by Newton's method."""
        values = self._both.data.real + rate * self._both.data.imag
        for iteration in range(100):
            heat, falling = source(rise)
            if iteration != 1:
                self._lu.values[:] = values
                self._lu.values[self._diagonal] += falling
                self._lu.factorise()
                slope = falling
            before, rise = rise, self._lu.solve(heat + stored + slope * rise)
            if np.abs(rise - before).max() < TOLERANCE_K * max(1.0, np.abs(rise).max() / 100):
                return rise
        raise SolveError("the temperature did not settle")

    def steady(self, source: Source) -> Array:
        """Return the steady rise."""
        nothing = np.zeros(len(self._held))
        return self._solve(source, nothing, 0.0, nothing)

    def transient(self, source: Source, duration: float) -> tuple[Array, Array]:
        """Return times and the rise at each, from ambient, by second-order backward differences."""
        first = min(duration / 1000, FIRST_TIME_STEP)
        times = np.geomspace(first, duration, int(np.log(duration / first) / np.log(TIME_GROWTH)))
        times = np.append(0.0, times)
        rises = [np.zeros(len(self._held))] * 2
        steps = np.diff(times)
        for step, ratio in zip(steps, np.append(0.0, steps[1:] / steps[:-1]), strict=True):
            past = (1 + ratio) * rises[-1] - ratio**2 / (1 + ratio) * rises[-2]
            rate = (1 + 2 * ratio) / (1 + ratio) / step
            rises.append(self._solve(source, rises[-1], rate, self._capacity @ past / step))
        return times, np.array(rises[1:])

    def heat_out(self, rise: Array) -> float:
        """Return the power that leaves by convection and through the held nodes."""
        return float(self._cooling @ rise - (self._conductance @ rise)[self._held].sum())
