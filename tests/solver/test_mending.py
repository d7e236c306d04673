"""The map back to the free ring stays true, however often the mesh is renewed."""

from dataclasses import replace

import numpy as np
import pytest
from solver.test_extrusion import ring_at

import seal_fem as sf
from seal_fem.fem.elements import GAUSS_POINTS, Revolution, Sampling, Zone
from seal_fem.fem.mending import mended
from seal_fem.fem.meshing import uniform_mesh
from seal_fem.geometry.outline import Outline
from seal_fem.simulation import analyse

PLANE = Revolution(axisymmetric=False, radius=10.0)
SECTIONS = {
    "round": Outline.circle((10, 0), 2),
    "square": Outline.rounded([(9, -1), (11, -1), (11, 1), (9, 1)], [0, 0, 0.5, 0]),
}


def sheared(section):
    """A mesh in simple shear, which keeps every area."""
    mesh = uniform_mesh(section, 0.25)
    ones = np.ones(len(mesh.points))
    return replace(mesh, zone=Zone(mesh.points @ [[1, 0.7], [0, 1]], ones, ones))


def volume_errors(mesh, revolution=PLANE):
    """Each cell's volume by its free places, against that by its shape in the mesh."""
    free, zoned = (
        Sampling(mesh.points, mesh.cells, GAUSS_POINTS, revolution, zone).volumes.sum(axis=1)
        for zone in (None, mesh.zone)
    )
    return np.abs(free / zoned - 1)


@pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)
def test_a_true_map_is_left_alone(section):
    mesh = sheared(section)
    assert mended(mesh, section, PLANE).points == pytest.approx(mesh.points, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)
def test_a_blurred_map_gets_its_volumes_and_its_outline_back(section, seed):
    mesh, random = sheared(section), np.random.default_rng(seed)
    waves = np.sin(mesh.points @ random.normal(0, 2, (2, 2)) + random.uniform(0, 6, 2))
    for corner in mesh.points[mesh.boundary[mesh.kinks]]:  # Every mesh keeps those exactly.
        waves *= np.tanh(np.linalg.norm(mesh.points - corner, axis=1))[:, None]
    blurred = replace(mesh, points=mesh.points + 0.03 * waves)
    repaired = mended(blurred, section, PLANE)
    assert volume_errors(repaired).mean() < volume_errors(blurred).mean() / 2
    surface = repaired.points[mesh.boundary]
    assert surface == pytest.approx(section.points_at(section.stations_of(surface)), abs=1e-9)
    assert surface[mesh.kinks] == pytest.approx(mesh.points[mesh.boundary[mesh.kinks]], abs=1e-6)


@pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)
def test_the_nearest_station_is_as_near_as_any_of_many(section):
    points = np.random.default_rng(0).uniform((8, -2), (12, 2), (200, 2))
    found = np.linalg.norm(section.points_at(section.stations_of(points)) - points, axis=1)
    many = section.points_at(np.linspace(0, section.length, 20_000))
    assert found == pytest.approx(
        np.linalg.norm(many - points[:, None], axis=-1).min(axis=1), abs=3e-4
    )


def test_strokes_through_many_meshes_leave_no_scar():
    case = ring_at(12, friction=0.25)
    strokes = sf.Reciprocate(stroke="4 mm", frequency="1 Hz")
    stepper = analyse(case.replace(steps=[*case.steps, strokes])).stepper
    assert stepper.record.remeshes > 30
    assert (
        np.quantile(volume_errors(stepper.model.mesh, stepper.model.setting.revolution), 0.95)
        < 0.05
    )
