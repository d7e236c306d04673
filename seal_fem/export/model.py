"""A case as any finite-element code would see it: a mesh, moving walls and loads."""

from dataclasses import dataclass, replace

import numpy as np

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.errors import InputError
from seal_fem.geometry.layout import Layout, Wall
from seal_fem.geometry.outline import Outline, Piece
from seal_fem.materials.hyperelastic import Yielding
from seal_fem.steps import Install, Lift, Pressurize, Reciprocate

TRIANGLES_ACROSS = 5  # the section's thickness; each becomes three quadrilaterals
TOUCH = 1e-4  # of the thickness: the overlap that closes the contacts from the start
CYCLES = 2  # the second stroke cycle already repeats

# A triangle's quadrilaterals, as barycentric weights of their four corners.
_QUARTER = np.array([[6, 0, 0], [3, 3, 0], [2, 2, 2], [3, 0, 3]]) / 6


@dataclass(frozen=True)
class Stage:
    """One step of a deck, by the state at its end.

    Attributes:
        name: The case's name for that state, if it is `reported`.
        offsets: How far each wall lies from its place on the drawing, as (wall, 2).
        pressure: Of the fluid.
        held: Whether the ring's middle is held from drifting along the groove.
        reported: Whether it is a state of the case, and not just on the way to one.
    """

    name: str
    offsets: Array
    pressure: float = 0.0
    held: bool = False
    reported: bool = True


@dataclass(frozen=True)
class DeckModel:
    """What a deck describes.

    Attributes:
        case: Its origin.
        layout: The case's layout.
        points: The ring's nodes.
        cells: Eight-node quadrilaterals: four corners anticlockwise, then the four sides.
        faces: The surface anticlockwise, as (cell, side).
        walls: Cut short, and placed where they first touch the ring.
        start: The walls' offsets in that position.
        stages: The steps.
        downstream: The direction in which the fluid pushes.
    """

    case: Case
    layout: Layout
    points: Array
    cells: Array
    faces: Array
    walls: tuple[Wall, ...]
    start: Array
    stages: tuple[Stage, ...]
    downstream: Array

    @property
    def face_nodes(self) -> Array:
        """The first, middle and last node of each face."""
        cell, side = self.faces.T
        return self.cells[cell[:, None], np.column_stack([side, side + 4, (side + 1) % 4])]

    def wetted(self) -> tuple[Array, Array]:
        """Return the faces that the fluid may reach, in order from the counterface to the bottom.

        Returns:
            Those faces, and all the others, likewise in order along the surface.
        """
        nodes = self.points[self.face_nodes[:, 0]]
        # Of two lobes that stand equally high, the one nearer the fluid seals.
        up, lean = nodes @ self.layout.frame.up, 1e-3 * nodes @ self.downstream
        top, bottom = int((up - lean).argmax()), int((up + lean).argmin())
        order = np.roll(np.arange(len(nodes)), -top)
        one, other = np.split(order, [(bottom - top) % len(nodes)])
        across, along = self.layout.frame.up, self.downstream
        anticlockwise = along[0] * across[1] - along[1] * across[0] > 0
        return (one, other) if anticlockwise else (other[::-1], one[::-1])


def deck_model(case: Case) -> DeckModel:
    """Mesh a case and plan its steps; raise `InputError` for a step that no deck holds."""
    case.refuse_unsolvable()
    if case.backup:
        raise InputError("backup: a deck holds the seal alone; remove the back-up ring to export")
    if isinstance(case.ring.material.hyperelastic, Yielding):
        raise InputError("ring.material: no deck has the yielding law; export a rubber")
    layout = case.layout
    sides = {step.side for step in case.steps if isinstance(step, Pressurize)}
    if len(sides) > 1:
        raise InputError("steps: a deck holds fluid on one side only; export each side on its own")
    downstream = layout.toward_low_pressure(sides.pop() if sides else "inside")
    start = _clear_of_ring(layout)
    stages = _stages(case, layout, downstream)
    walls = tuple(
        replace(wall, outline=_cut_short(wall.outline, layout, case).moved(offset))
        for wall, offset in zip(layout.walls, start, strict=True)
    )
    size = layout.thickness / (TRIANGLES_ACROSS * case.solver.refinement)
    mesh = _quadrilaterals(layout.section, size)
    return DeckModel(case, layout, *mesh, walls, start, stages, downstream)


def _quadrilaterals(section: Outline, size: float) -> tuple[Array, Array, Array]:
    """Split each curved triangle in three, as both codes have better quadrilaterals for rubber."""
    from seal_fem.fem.meshing import uniform_mesh

    mesh = uniform_mesh(section, size)
    eight = np.vstack([_QUARTER, (_QUARTER + np.roll(_QUARTER, -1, axis=0)) / 2])
    weights = np.vstack([np.roll(eight, turn, axis=1) for turn in range(3)])
    shape = np.hstack([weights * (2 * weights - 1), 4 * weights * np.roll(weights, -1, axis=1)])
    places = (shape @ mesh.points[mesh.cells]).reshape(-1, 2)
    # A node is known by its weights on the triangles' corners, which is exact where places are not.
    owners = np.where(weights > 0, 16 * mesh.cells[:, None, :3] + np.rint(12 * weights), -1)
    keys = np.sort(owners, axis=-1).reshape(-1, 3)
    _, first, cells = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    cells = cells.reshape(-1, 8)
    outer = np.argwhere(np.bincount(cells[:, 4:].ravel())[cells[:, 4:]] == 1)
    starting_at = {cells[cell, side]: (cell, side) for cell, side in outer}
    faces = [tuple(outer[0])]
    while len(faces) < len(outer):
        faces.append(starting_at[cells[faces[-1][0], (faces[-1][1] + 1) % 4]])
    return places[first], cells, np.array(faces)


def _clear_of_ring(layout: Layout) -> Array:
    """Return offsets that rest both flats on the free ring, and keep the sides out of it."""
    frame = layout.frame
    local = frame.local(layout.section.polyline)
    (left, low), (right, high) = local.min(axis=0), local.max(axis=0)
    touch = 0.0 if layout.walls[0].bonded else TOUCH * layout.thickness
    offsets = np.array([(low + touch) * frame.up] * len(layout.walls))
    offsets[0] = (high - touch - layout.height) * frame.up
    if layout.mouth is not None:
        narrowing = min(layout.flare, 0.0)
        offsets[2] += min(left - layout.mouth[0] + narrowing, 0.0) * frame.along
        offsets[3] += max(right - layout.mouth[1] - narrowing, 0.0) * frame.along
    return offsets


def _cut_short(outline: Outline, layout: Layout, case: Case) -> Outline:
    """Shorten the lands and flats that run far out, and stop them at the axis."""
    strokes = [step.stroke for step in case.steps if isinstance(step, Reciprocate)]
    width = np.abs(layout.frame.local(layout.section.polyline)[:, 0]).max()
    width = max(width, layout.mouth[1] + abs(layout.flare)) if layout.mouth else 1.5 * width
    reach = width + 2 * layout.thickness + max(strokes, default=0.0)

    def pulled_in(point: tuple[float, float]) -> tuple[float, float]:
        along = layout.frame.local(np.array(point))[0]
        r, z = point + (np.clip(along, -reach, reach) - along) * layout.frame.along
        return max(float(r), 0.0), float(z)

    return Outline(
        tuple(Piece(pulled_in(p.start), pulled_in(p.end), p.sweep) for p in outline.pieces)
    )


def _stages(case: Case, layout: Layout, downstream: Array) -> tuple[Stage, ...]:
    drifts = layout.radial or case.solver.kinematics == "plane-strain"
    stages: list[Stage] = []

    def add(name: str, counterface: Array | None = None, pressure: float | None = None) -> None:
        last = stages[-1]
        offsets = last.offsets.copy()
        offsets[0] = last.offsets[0] if counterface is None else counterface
        stages.append(Stage(name, offsets, last.pressure if pressure is None else pressure))

    for number, (name, step) in enumerate(zip(case.step_names, case.steps, strict=True), 1):
        if isinstance(step, Install):
            drawn = np.zeros((len(layout.walls), 2))
            stages.append(Stage(name, drawn, held=drifts and not layout.walls[0].bonded))
        elif isinstance(step, Pressurize):
            unpressed = not any(stage.pressure for stage in stages)
            if drifts and step.pressure and unpressed:
                stages += _approach(name, stages[-1], case, downstream)
            add(name, pressure=float(step.pressure))
        elif isinstance(step, Lift):
            add(name, step.gap * layout.frame.up)
        elif isinstance(step, Reciprocate):
            home = stages[-1].offsets[0]
            for cycle in range(1, CYCLES + 1):
                suffix = f"-cycle-{cycle}" if cycle < CYCLES else ""
                prefix = "" if name == step.kind else f"{name}-"
                add(f"{prefix}outstroke{suffix}", home + step.stroke * downstream)
                add(f"{prefix}instroke{suffix}", home)
                stages[-2:] = [replace(stage, reported=not suffix) for stage in stages[-2:]]
        else:
            raise InputError(
                f"steps[{number}]: a deck holds no heat and no swell, so no {step.kind} step; "
                "remove it to export the rest"
            )
    return tuple(stages)


def _approach(name: str, before: Stage, case: Case, downstream: Array) -> list[Stage]:
    """Slide the groove along until its low-pressure wall meets the ring.

    The fluid would slide the ring to that wall instead, which a static solver cannot follow.
    """
    layout = case.layout
    if layout.mouth is None:
        return []
    # The squeezed ring is wider than the free one, so the wall ends up pressing on it.
    travel = layout.mouth[1] - ((layout.section.polyline - layout.frame.origin) @ downstream).max()
    if travel <= 0:
        return []
    offsets = before.offsets.copy()
    offsets[2:] = -travel * downstream
    held = before.held and not case.gland.friction
    return [Stage(f"{name}-approach", offsets, held=held, reported=False)]
