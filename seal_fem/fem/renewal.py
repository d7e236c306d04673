"""When a ring has outgrown its mesh, and which sizes the next one should have."""

from typing import TYPE_CHECKING

import numpy as np

from seal_fem.arrays import Array
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.remeshing import Handover
from seal_fem.fem.sizing import MAX_CUT
from seal_fem.fem.surface import overlapped

if TYPE_CHECKING:
    from seal_fem.fem.model import RingModel

SLACK = 1.7  # how much coarser than wanted an element may get before the mesh is renewed
CONTACT_SLACK = 1.45  # likewise, for the contact that seals
MILD_SLACK = 2.6  # likewise, for a state on the way to count as it is
VOLUME_SCATTER = 0.2  # in the logarithm of the volume ratio, that a cell should stay under
LEAST_VOLUME = 0.1  # the volume ratio to which one node of a cell may fall
MAX_DISTORTION = 7  # the ratio of length to width that a cell may reach
ZONING_DISTORTION = 4  # beyond which a new mesh is made on the deformed ring
SHRUNK = 0.8  # of the least size, which elements that the flow has shrunk get back
COARSENING, KEEPING = 1.6, 1.1  # how much larger than the old elements new ones may be


def _surface_coarseness(model: "RingModel", state: Equilibrium) -> tuple[Array, float]:
    """Return how many times too long each edge is along it, and the worst of note."""
    inspector, layout, mesh = model.setting.inspector, model.setting.layout, model.mesh
    on_surface, worst = inspector.surface_coarseness(mesh, state)
    if state.passing:
        return on_surface, worst
    if model.seals:
        in_contact = inspector.contact_coarseness(mesh, state)
        on_surface = np.maximum(on_surface, in_contact[:, None])
        worst = max(worst, in_contact.max() * SLACK / CONTACT_SLACK)
    if layout.mouth is not None:
        cutting = 2.0 * (inspector.cuts(mesh, state) > 0.8 * MAX_CUT * layout.thickness)
        on_surface = np.maximum(on_surface, cutting[:, None])
        worst = max(worst, float(cutting.max()))
    return on_surface, worst


def renewal(model: "RingModel", state: Equilibrium, *, coarsen: bool) -> Handover | None:
    """Return the way to a mesh that resolves one ring's `state`, or None if its own does."""
    setting, mesh, pressure = model.setting, model.mesh, state.loads.pressure
    on_surface, worst = _surface_coarseness(model, state)
    # Rubber keeps its volume, so the scatter of the volume ratio in a cell measures its error.
    ratios, displacement = model.volume_ratios(state), model.displacement(state)
    scatter = np.ptp(np.log(np.maximum(ratios, 0.05)), axis=1)
    centres = (mesh.points + displacement)[mesh.cells].mean(axis=1)
    floor = setting.inspector.least_sizes(
        setting.walls.near(centres, state.loads.offsets), pressure
    )
    in_cells = np.minimum(np.sqrt(scatter / VOLUME_SCATTER), model.cell_sizes / floor)
    distortion = model.gauss.distortion(displacement).max()
    if ratios.min() < LEAST_VOLUME or overlapped(state.positions).any():
        distortion = np.inf
    if max(worst, in_cells.max()) < SLACK and distortion < MAX_DISTORTION:
        return None

    deformed = bool(mesh.zone) or distortion > ZONING_DISTORTION
    # Elements may grow only so much, unless the flow has shrunk them far below any need.
    kept = 1 / (COARSENING if coarsen else KEEPING)
    least = setting.inspector.least_sizes(state.proximity, pressure)[mesh.edges].min(axis=1)
    edges_kept = np.minimum(kept, model.surface.lengths(state.positions) / (SHRUNK * least))
    on_surface = np.maximum(on_surface, edges_kept[:, None])
    # Gmsh's cells come out 13 % under the size asked for.
    in_cells = np.clip(in_cells, np.minimum(0.87 * kept, model.cell_sizes / (SHRUNK * floor)), 2.0)
    mild = deformed and worst < MILD_SLACK
    return Handover(model, state, on_surface, in_cells, deformed=deformed, mild=mild)
