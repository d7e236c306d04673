"""Graded six-node triangles for a closed outline, from Gmsh."""

from dataclasses import dataclass, replace

import gmsh
import numpy as np
import numpy.ctypeslib  # Gmsh would load it during the first solve.

from seal_fem.arrays import Array
from seal_fem.errors import SolveError
from seal_fem.fem.elements import Zone, as_complex
from seal_fem.geometry.outline import Outline

KINK_COSINE = 0.95
_BATCH = 2**13  # distances at a time, so that memory does not grow as their square
MAX_TURN = np.pi / 6  # of an arc within one element


@dataclass(frozen=True, eq=False)
class SectionMesh:
    """A mesh of a section.

    Attributes:
        points: The nodes; the corners of the cells come first.
        cells: Anticlockwise triangles in VTK's order: corners, then the sides 01, 12 and 20.
        boundary: The surface nodes anticlockwise, corner and mid-side in turn.
        kinks: The positions in `boundary` of the section's sharp corners.
        zone: The deformed shape in which the mesh was made, if not in the free one.
    """

    points: Array
    cells: Array
    boundary: Array
    kinks: Array
    zone: Zone | None = None

    @property
    def corner_count(self) -> int:
        """How many nodes are corners."""
        return int(self.cells[:, :3].max()) + 1

    @property
    def edges(self) -> Array:
        """Each surface edge as (start, middle, end), by position in `boundary`."""
        count = len(self.boundary)
        return (np.arange(0, count, 2)[:, None] + np.arange(3)) % count


@dataclass(frozen=True)
class SizeField:
    """Element sizes that are `sizes` at `points` and grow by `grading` per distance from them."""

    points: Array
    sizes: Array
    largest: float
    grading: float = 0.5

    def at(self, points: Array, grading: float | None = None) -> Array:
        """Return the size at each point."""
        places, sources = as_complex(points), as_complex(self.points)
        sizes, step = np.empty(len(points)), _BATCH // (len(sources) + 1) + 1
        for start in range(0, len(points), step):
            graded = np.abs(places[start : start + step, None] - sources)
            graded *= grading or self.grading
            graded += self.sizes
            sizes[start : start + step] = graded.min(axis=1, initial=self.largest)
        return sizes


def uniform_mesh(outline: Outline, size: float) -> SectionMesh:
    """Mesh an outline with elements of one size, or smaller where it turns tightly."""
    return graded_mesh(outline, SizeField(np.empty((0, 2)), np.empty(0), size))


def graded_mesh(outline: Outline, field: SizeField) -> SectionMesh:
    """Mesh an outline with elements that follow a size field."""
    corners = _corner_stations(outline, field)
    ends = np.append(corners, outline.length)
    stations = np.column_stack([corners, (ends[:-1] + ends[1:]) / 2]).ravel()
    before, after = (
        outline.normals_at((stations + hair) % outline.length) for hair in (-1e-9, 1e-9)
    )
    kinks = np.flatnonzero(np.einsum("ij,ij->i", before, after) < KINK_COSINE)
    return filled(outline.points_at(stations), kinks, field)


def filled(surface: Array, kinks: Array, field: SizeField) -> SectionMesh:
    """Mesh the inside of given surface nodes, which are corners and mid-sides in turn."""
    lengths = np.linalg.norm(np.roll(surface[::2], -1, axis=0) - surface[::2], axis=1)
    inner = replace(
        field,
        points=np.vstack([surface[1::2], field.points]),
        sizes=np.append(lengths, field.sizes),
    )
    vertices, triangles = _mirrored(surface[::2], inner) or _upright(surface[::2], inner)
    return _add_side_nodes(vertices, triangles, surface, kinks)


def divided(along: Array, density: Array) -> Array:
    """Return where elements start, given how many there should be per unit of `along`."""
    passed = np.append(0, np.cumsum((density[1:] + density[:-1]) / 2 * np.diff(along)))
    count = max(int(np.ceil(passed[-1] - 0.2)), 1)
    return np.interp(np.arange(count) * passed[-1] / count, passed, along)


def _corner_stations(outline: Outline, field: SizeField) -> Array:
    """Divide each piece so that its elements follow the field."""
    finest = field.sizes.min(initial=field.largest)
    stations = []
    for start, piece in zip(outline.stations, outline.pieces, strict=False):
        along = start + np.linspace(0, piece.length, min(int(2 * piece.length / finest), 4000) + 8)
        # Along the surface, where contact is resolved, sizes change half as fast.
        density = 1 / field.at(outline.points_at(along), field.grading / 2)
        density = np.maximum(density, abs(piece.curvature) / MAX_TURN)
        stations.append(divided(along, density))
    return np.concatenate(stations)


def _mirrored(polygon: Array, field: SizeField) -> tuple[Array, Array] | None:
    """Fill the upper half of a polygon and mirror it; None unless it is symmetric about a chord.

    A round section rolls so freely that even the bias of an uneven mesh would turn it.
    """
    count, middle = len(polygon), (polygon[:, 1].min() + polygon[:, 1].max()) / 2
    ends = np.flatnonzero(np.abs(polygon[:, 1] - middle) < 1e-9)
    if len(ends) != 2:
        return None
    start = ends[polygon[ends, 0].argmax()]
    ring = (start + np.arange(count)) % count
    upper, lower = ring[: count // 2 + 1], ring[-np.arange(count // 2 + 1)]
    if not np.allclose(polygon[upper], polygon[lower] * (1, -1) + (0, 2 * middle), 0, 1e-9):
        return None
    chord = Outline.rounded([polygon[upper[-1]], polygon[start]], closed=False)
    spine = chord.points_at(_corner_stations(chord, replace(field, grading=2 * field.grading))[1:])
    half, triangles = _triangulate(np.vstack([polygon[upper], spine]), field)
    shared = count + np.arange(len(half) - len(upper))
    copies = np.where(shared < count + len(spine), shared, shared + len(shared) - len(spine))
    inner = half[len(upper) :]
    vertices = np.vstack([polygon, inner, inner[len(spine) :] * (1, -1) + (0, 2 * middle)])
    numbers = np.append(upper, shared), np.append(lower, copies)
    return vertices, np.vstack([numbers[0][triangles], numbers[1][triangles[:, ::-1]]])


def _upright(polygon: Array, field: SizeField) -> tuple[Array, Array]:
    """Fill a polygon so that its mirror image gets the mirror mesh, and so the same answer."""
    if polygon[:, 1].mean() >= 0:
        return _triangulate(polygon, field)
    backward, flip = -np.arange(len(polygon)) % len(polygon), np.array([1, -1])
    vertices, triangles = _triangulate(
        polygon[backward] * flip, replace(field, points=field.points * flip)
    )
    numbers = np.append(backward, np.arange(len(polygon), len(vertices)))
    return vertices[numbers] * flip, numbers[triangles[:, ::-1]]


_OPTIONS = {
    "General.Terminal": 0,
    "General.NumThreads": 1,
    "Mesh.Algorithm": 6,
    "Mesh.ElementOrder": 1,
    "Mesh.RecombineAll": 0,
    "Mesh.MeshSizeFactor": 1,
    "Mesh.MeshSizeMin": 0,
    "Mesh.MeshSizeMax": 1e22,
    "Mesh.MeshSizeExtendFromBoundary": 0,
    "Mesh.MeshSizeFromPoints": 0,
    "Mesh.Smoothing": 2,
    "Mesh.LcIntegrationPrecision": 1e3,  # Each side of the polygon is one element already.
}


def _triangulate(polygon: Array, field: SizeField) -> tuple[Array, Array]:
    """Fill a polygon with triangles; its vertices stay the first nodes, in their order."""
    if not gmsh.isInitialized():
        gmsh.initialize(readConfigFiles=False, interruptible=False)
    # A script that uses Gmsh itself gets its own options back.
    theirs = {name: gmsh.option.getNumber(name) for name in _OPTIONS}
    for name, value in _OPTIONS.items():
        gmsh.option.setNumber(name, value)
    origin, count = polygon.mean(axis=0).round(3), len(polygon)
    sources = as_complex(field.points - origin)

    def size(_dim: int, _tag: int, r: float, z: float, _third: float, _default: float) -> float:
        graded = field.sizes + field.grading * np.abs(sources - complex(r, z))
        return min(float(graded.min()), field.largest)

    gmsh.model.add("seal_fem")
    try:
        geo, mesh = gmsh.model.geo, gmsh.model.mesh
        for tag, (r, z) in enumerate((polygon - origin).round(7).tolist(), 1):
            geo.addPoint(r, z, 0, tag=tag)
        sides = [geo.addLine(tag, tag % count + 1) for tag in range(1, count + 1)]
        for side in sides:
            geo.mesh.setTransfiniteCurve(side, 2)
        geo.addPlaneSurface([geo.addCurveLoop(sides)])
        geo.synchronize()
        mesh.generate(1)
        mesh.setSizeCallback(size)
        mesh.generate(2)
        node_tags, coordinates, _ = mesh.getNodes()
        corner_tags = mesh.getElementsByType(2)[1]
        if not len(corner_tags):
            raise SolveError("Gmsh could not mesh the section")
    finally:
        gmsh.model.remove()
        for name, value in theirs.items():
            gmsh.option.setNumber(name, value)
    order = np.argsort(node_tags)
    vertices = coordinates.reshape(-1, 3)[order, :2] + origin
    vertices[:count] = polygon
    return vertices, np.searchsorted(node_tags[order], corner_tags).reshape(-1, 3)


def _add_side_nodes(vertices: Array, triangles: Array, surface: Array, kinks: Array) -> SectionMesh:
    count, rim = len(vertices), np.arange(len(surface) // 2)

    def side_key(one: Array, other: Array) -> Array:
        return np.minimum(one, other) * count + np.maximum(one, other)

    keys = side_key(triangles, np.roll(triangles, -1, axis=1))
    sides, side_of = np.unique(keys, return_inverse=True)
    points = np.vstack([vertices, (vertices[sides // count] + vertices[sides % count]) / 2])
    middles = count + np.searchsorted(sides, side_key(rim, np.roll(rim, -1)))
    points[middles] = surface[1::2]
    cells = np.hstack([triangles, count + side_of])
    return SectionMesh(points, cells, np.column_stack([rim, middles]).ravel(), kinks)
