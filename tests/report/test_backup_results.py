"""A solved case with a back-up ring: its folder, text, pictures, page, leak and corners."""

from dataclasses import replace
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from report.saved import Reader

import seal_fem as sf
from seal_fem.leakage.diffusion import permeance
from seal_fem.leakage.paths import contact_bands

CASE = sf.Case(
    ring=sf.ORing(inner_diameter="25 mm", cross_section="3.53 mm", material="nbr-70"),
    gland=sf.PistonGland(
        bore_diameter="31.5 mm",
        groove_diameter="25.8 mm",
        groove_width="6.1 mm",
        radial_clearance="0.1 mm",
    ),
    backup=sf.BackupRing(width="1.4 mm"),
    steps=[sf.Install(), sf.Pressurize(pressure="3 MPa")],
)


@pytest.fixture(scope="module")
def result():
    return sf.solve(CASE)


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    result.save(saved := tmp_path_factory.mktemp("backed") / "result")
    return saved


def test_a_saved_result_has_its_back_up_ring(result, folder):
    again = sf.load_result(folder)
    assert (again.case, again.summary) == (CASE, result.summary)
    before, after = (r.states["pressurize"].backups["outside"] for r in (result, again))
    np.testing.assert_equal(after.to_arrays(), before.to_arrays())
    assert after.figures == result["states.pressurize.backups.outside"]


def test_paraview_shows_both_rings_at_each_time(result, folder):
    sets = ElementTree.parse(folder / "paraview/states.pvd").findall(".//DataSet")
    assert [entry.get("timestep") + entry.get("part") for entry in sets] == ["00", "01", "10", "11"]
    mesh = meshio.read(folder / "paraview" / sets[-1].get("file"))
    backup = result.states["pressurize"].backups["outside"]
    assert mesh.points[:, :2] == pytest.approx(backup.deformed)
    assert mesh.point_data["von_mises_MPa"] == pytest.approx(backup.fields["von_mises_MPa"])


def test_each_ring_has_its_own_picture_once_it_is_loaded(result, folder):
    stress = result["states.pressurize.backups.outside.peak_von_mises_MPa"]
    assert f"greatest: {stress:.2f} MPa" in result.plot("outside_backup").svg
    assert [p.name for p in folder.glob("pictures/*backup*")] == ["pressurize.outside-backup.svg"]
    with pytest.raises(sf.InputError, match="did you mean 'outside_backup'"):
        result.plot("inside_backup")


def test_the_text_and_the_page_give_the_back_up_ring(result, folder):
    force = result["states.pressurize.backups.outside.walls.outside_wall.normal_force_N"]
    last = str(result).rpartition("outside back-up ring: von Mises")[2]
    assert f"{force:.0f}" in next(line for line in last.splitlines() if "outside_wall" in line)
    page = Reader(sf.write_report(folder))
    assert f"{force:.0f}" in page.row("pressurize, outside: outside wall")
    assert "back-up 1.400 mm" in page.text
    assert "The back-up ring's card: ptfe" in page.text


def test_a_back_up_ring_holds_no_gas_back(result):
    state = result.states["pressurize"]
    ones = np.ones(len(state.points))
    as_metal = permeance(replace(state, backups={}), ones)
    # Open at its back, the seal is about a slab as high as the gland and of its own area.
    slab = np.pi * 28.65 * 2.85 / (np.pi * 3.53**2 / 4 / 2.85)
    assert as_metal < permeance(state, ones) == pytest.approx(slab, rel=0.25)
    width = contact_bands(CASE, state)["housing"].width.sum()
    assert width == pytest.approx(state.figures["walls"]["groove_bottom"]["contact_width_mm"], 0.3)


def test_a_corner_gives_the_whole_force_on_the_counterface(result):
    state = result["states.pressurize"]
    bodies = state, state["backups"]["outside"]
    whole = sum(body["walls"]["counterface"]["normal_force_N"] for body in bodies)
    governing = sf.solve_corners(CASE).summary["governing"]
    assert governing["normal_force_N"]["value"] == pytest.approx(whole, rel=1e-6)


def test_a_back_up_ring_with_no_expansion_cannot_be_heated():
    hot = [sf.Install(), sf.SetTemperature(temperature="100 degC")]
    with pytest.raises(sf.InputError, match=r"steps\[2\]: backup\.material has no thermal block"):
        sf.solve(CASE.replace(backup=CASE.backup.replace(material="90 Shore A"), steps=hot))


def test_a_result_says_what_the_back_up_ring_rests_on(result):
    assert "takes no set and has no cold flow" in " ".join(result["estimates"])
    assert not result.warnings
    cold = sf.solve(CASE.replace(steps=[sf.Install(), sf.SetTemperature(temperature="-20 degC")]))
    assert any(w.startswith("Back-up ring: The temperature reaches -20") for w in cold.warnings)
