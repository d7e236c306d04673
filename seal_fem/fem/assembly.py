"""A DOLFINx mesh that keeps our own numbers of nodes and cells.

`create_mesh` and `functionspace` would find the edges, reorder and renumber, which costs as much as
several Newton iterations. In one process and up to the second degree, the cells are the dofmap.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from dolfinx import cpp, fem
from mpi4py import MPI

from seal_fem.arrays import Array
from seal_fem.fem.elements import VTK_TO_BASIX, Revolution, basis


@cache
def _element(cell: str, degree: int, components: int) -> tuple[Any, Any]:
    shape = [components] if components > 1 else None
    element = cpp.fem.FiniteElement_float64(basis(cell, degree)._e, shape, False)
    return element, cpp.fem.create_element_dof_layout(element, [])


def _numbered(count: int) -> Any:
    return cpp.common.IndexMap(MPI.COMM_SELF, count)


def dolfinx_mesh(points: Array, cells: Array, cell: str, degree: int) -> Any:
    """Return DOLFINx's C++ mesh of cells whose nodes are in Basix's order."""
    cells = np.ascontiguousarray(cells, np.int32)
    corners = np.ascontiguousarray(cells[:, : basis(cell, 1).dim])
    nodes, vertices = _numbered(len(points)), cpp.graph.AdjacencyList_int32(corners)
    topology = cpp.mesh.Topology(
        cpp.mesh.to_type(cell), nodes, _numbered(len(cells)), vertices, None
    )
    mapping = cpp.fem.CoordinateElement_float64(basis(cell, degree)._e)
    geometry = cpp.mesh.Geometry_float64(
        nodes, cells, mapping, np.ascontiguousarray(points, float), np.arange(len(points))
    )
    return cpp.mesh.Mesh_float64(MPI.COMM_SELF, topology, geometry)


class Domain:
    """Quadratic cells, with fields on them and compiled code to run over them.

    Attributes:
        cells: With their nodes in Basix's order.
    """

    def __init__(self, points: Array, cells: Array, revolution: Revolution) -> None:
        """Take triangles in VTK's order, or hexahedra in Basix's."""
        self.cell = "triangle" if points.shape[1] == 2 else "hexahedron"
        self.cells = cells[:, VTK_TO_BASIX] if self.cell == "triangle" else cells
        self._mesh = dolfinx_mesh(points, self.cells, self.cell, 2)
        self._every_cell = np.arange(len(cells), dtype=np.int32)
        flat_girth = 0.0 if revolution.axisymmetric else 2 * np.pi * revolution.radius
        self._revolution = np.array([float(revolution.axisymmetric), flat_girth])
        self._constants = [cpp.fem.Constant_float64(self._revolution)]

    def space(self, degree: int, components: int = 1) -> Any:
        """Return a Lagrange space that is numbered by node; of degree zero, by cell."""
        element, layout = _element(self.cell, degree, components)
        nodes = self.cells[:, : layout.num_dofs] if degree else self._every_cell[:, None]
        listed = cpp.graph.AdjacencyList_int32(np.ascontiguousarray(nodes, np.int32))
        dofmap = cpp.fem.DofMap(
            layout, _numbered(int(nodes.max()) + 1), components, listed, components
        )
        return cpp.fem.FunctionSpace_float64(self._mesh, element, dofmap)

    def matrix(self, kernel: int, space: Any, fields: Sequence["Field"]) -> Any:
        """Assemble a compiled bilinear form."""
        functions = [field.function for field in fields]
        form = fem.form_cpp_class(np.float64)(
            [kernel], [space, space], functions, self._constants, {}, [], self._mesh
        )
        return fem.assemble_matrix(fem.Form(form))

    def expression(self, kernel: int, fields: Sequence["Field"]) -> Callable[[slice], Array]:
        """Bind a compiled expression, to return its values as (cell, point, ...) in some cells."""
        functions = [field.function for field in fields]
        bound = cpp.fem.create_expression_float64(kernel, functions, self._constants, [], None)
        shape = len(bound.X()), *bound.value_shape

        def evaluate(chosen: slice) -> Array:
            cells = self._every_cell[chosen]
            values = np.empty((len(cells), *shape))
            packed = cpp.fem.pack_coefficients(bound, self._mesh, cells)
            cpp.fem.tabulate_expression(values, bound, self._revolution, packed, self._mesh, cells)
            return values

        return evaluate


class Field:
    """A function in one of a domain's spaces.

    Attributes:
        values: Its own memory, as (node, component).
    """

    def __init__(self, space: Any) -> None:
        self.function = cpp.fem.Function_float64(space)
        self.values = self.function.x.array.reshape(-1, space.dofmap.bs)
