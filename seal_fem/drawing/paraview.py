"""States as VTK XML files. Importing meshio for this would add a sixth of a second to each run."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from seal_fem.arrays import Array
from seal_fem.state import State

QUADRATIC_TRIANGLE = 22
_TYPES = {"Float64": "<f8", "Int32": "<i4", "UInt8": "u1"}


def write_paraview(states: Mapping[str, State], folder: Path) -> None:
    """Write NAME.vtu for each deformed state, and states.pvd, which plays them in order.

    A back-up ring is a further part, in NAME.SIDE-backup.vtu.
    """
    root, collection = _document("Collection")
    for number, (name, state) in enumerate(states.items()):
        bodies = {f"{name}.{side}-backup.vtu": own for side, own in state.backups.items()}
        for part, (file, body) in enumerate(({f"{name}.vtu": state} | bodies).items()):
            _grid(body).write(folder / file, "utf-8")
            SubElement(collection, "DataSet", timestep=str(number), part=str(part), file=file)
    root.write(folder / "states.pvd", "utf-8")


def _document(kind: str) -> tuple[ElementTree, Element]:
    root = Element("VTKFile", type=kind, version="0.1", byte_order="LittleEndian")
    return ElementTree(root), SubElement(root, kind)


def _grid(state: State) -> ElementTree:
    document, grid = _document("UnstructuredGrid")
    count, spatial = len(state.cells), ((0, 0), (0, 1))
    piece = SubElement(grid, "Piece", NumberOfPoints=f"{len(state.points)}")
    piece.set("NumberOfCells", f"{count}")
    _add(SubElement(piece, "Points"), "Points", np.pad(state.deformed, spatial))
    cells = SubElement(piece, "Cells")
    _add(cells, "connectivity", state.cells.ravel(), "Int32")
    _add(cells, "offsets", 6 * np.arange(1, count + 1), "Int32")
    _add(cells, "types", np.full(count, QUADRATIC_TRIANGLE), "UInt8")
    nodal = SubElement(piece, "PointData", Scalars="von_mises_MPa")
    contact = np.zeros(len(state.points))
    for wall in state.walls.values():
        nodes = state.boundary[state.boundary_places(wall)]
        contact[nodes] = np.maximum(contact[nodes], wall.pressure)
    own = {"displacement_mm": np.pad(state.displacement, spatial), "contact_pressure_MPa": contact}
    for name, values in (own | state.fields).items():
        _add(nodal, name, values)
    return document


def _add(parent: Element, name: str, values: Array, kind: str = "Float64") -> None:
    array = SubElement(parent, "DataArray", Name=name, type=kind, format="binary")
    if values.ndim > 1:
        array.set("NumberOfComponents", str(values.shape[1]))
    data = values.astype(_TYPES[kind]).tobytes()
    array.text = b64encode(len(data).to_bytes(4, "little") + data).decode()
