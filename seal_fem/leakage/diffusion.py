"""Steady permeation through the deformed section of a ring."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from seal_fem.arrays import Array
from seal_fem.state import FLUID, VENTED, State

_SIDES = np.array([[0, 1, 3], [1, 2, 4], [2, 0, 5]])  # two corners, then the node between them
# The six-point rule of degree four, in area coordinates.
_POINTS = np.vstack([a + (1 - 3 * a) * np.eye(3) for a in (0.445948490915965, 0.091576213509771)])
_WEIGHTS = np.repeat([0.223381589678011, 0.109951743655322], 3) / 2


def _shapes(area: Array) -> Array:
    return np.hstack([area * (2 * area - 1), 4 * area * np.roll(area, -1, axis=1)])


def _with_pockets_filled(state: State) -> Array:
    """Return the exposure once gas has crept into dry pockets ahead of the tightest contacts.

    A back-up ring holds no gas back: it is often split, and gas passes round it.
    """
    others = [wall for name, wall in state.metal_walls.items() if name != "counterface"]
    tightest = state.walls["counterface"], max(others, key=lambda w: w.pressure.max(initial=0))
    peaks = [state.boundary_places(wall)[np.argmax(wall.pressure)] for wall in tightest]
    exposure = state.exposure.copy()
    for wall in (state.walls[f"{side}_backup"] for side in state.backups):
        exposure[state.boundary_places(wall)[wall.pressure > 0]] = VENTED
    place = np.arange(len(state.boundary))
    between = (min(peaks) < place) & (place < max(peaks))
    ahead = between == (between[exposure == FLUID].sum() > np.sum(exposure == FLUID) / 2)
    return np.where(ahead & (exposure == VENTED), FLUID, exposure)


def permeance(state: State, permeability: Array) -> float:
    """Return the flow per difference of pressure: `permeability` times a length in mm.

    Quadratic elements solve div(P grad p) = 0 about the axis, between the faces that the fluid
    wets and those that are vented. Metal lets nothing through.

    Args:
        state: The solved ring.
        permeability: At each node.
    """
    cells, count = state.cells, len(state.points)
    shapes = _shapes(_POINTS)
    # Central differences are exact for quadratics.
    axes = np.array([[-1.0, 1.0, 0.0], [-1.0, 0.0, 1.0]])
    slopes = np.stack([(_shapes(_POINTS + a) - _shapes(_POINTS - a)) / 2 for a in axes], axis=1)
    nodes = state.deformed[cells]
    jacobians = np.einsum("qan,cnx->cqax", slopes, nodes)
    gradients = np.linalg.solve(jacobians, slopes)
    volumes = 2 * np.pi * (nodes[..., 0] @ shapes.T) * np.abs(np.linalg.det(jacobians)) * _WEIGHTS
    weights = volumes * (permeability[cells] @ shapes.T)
    blocks = np.einsum("cq,cqxm,cqxn->cmn", weights, gradients, gradients, optimize=True)
    places = np.repeat(cells, 6, axis=1).ravel(), np.tile(cells, 6).ravel()
    matrix = sparse.csr_array((blocks.ravel(), places), shape=(count, count))

    pressure, sides = np.full(count, np.nan), cells[:, _SIDES].reshape(-1, 3)
    exposures = _with_pockets_filled(state)
    for exposure, level in ((VENTED, 0.0), (FLUID, 1.0)):
        # A side is open from corner to corner, even where a corner touches the metal.
        pressure[sides[np.isin(sides[:, 2], state.boundary[exposures == exposure])]] = level
    if not (np.any(pressure == 0) and np.any(pressure == 1)):
        return 0.0
    free = np.isnan(pressure)
    pressure[free] = 0.0
    pressure[free] = spsolve(matrix[free][:, free].tocsc(), -(matrix @ pressure)[free])
    return float(pressure @ matrix @ pressure)
