"""Deep extrusion, the remeshing that it needs, and the error bar on an answer."""

from dataclasses import replace

import numpy as np
import pytest
from solver.support import INSTALL, ROOT, plates, pressurize

import seal_fem as sf
from seal_fem.accuracy import refined
from seal_fem.fem.stepper import Stepper
from seal_fem.fem.surface import overlapped
from seal_fem.fem.tractions import Tractions
from seal_fem.simulation import analyse

RING = {
    "inner_diameter": "25 mm",
    "cross_section": "3.53 mm",
    "material": {"hyperelastic": {"model": "mooney-rivlin", "c10": "0.7 MPa", "c01": "0.175 MPa"}},
}
GLAND = {
    "kind": "rod",
    "rod_diameter": "25 mm",
    "squeeze": "15 %",
    "groove_width": "4.8 mm",
    "radial_clearance": "0.08 mm",
    "edge_radius": "0.15 mm",
    "friction": 0.08,
}


def ring_at(megapascals, refinement=1, **gland):
    steps = [INSTALL, pressurize(megapascals)]
    return sf.Case(ring=RING, gland=GLAND | gland, steps=steps, solver={"refinement": refinement})


def test_extrusion_at_15_mpa_holds_under_refinement():
    coarse, fine = (sf.solve(ring_at(15, r))["states.pressurize"] for r in (1, 2))
    assert fine["extrusion_mm"] > 0.08  # further than the gap is wide
    assert coarse["extrusion_mm"] == pytest.approx(fine["extrusion_mm"], rel=0.05)
    annulus = np.pi * ((12.5 + 0.85 * 3.53) ** 2 - 12.5**2)
    assert coarse["axial_reaction_N"] == pytest.approx(15 * annulus, rel=0.002)


@pytest.mark.parametrize("friction", [0.1, 0.2])
def test_the_rod_seal_strokes_at_8_mpa(friction):
    case = sf.load_case(ROOT / "studies/hysteresis_heating/baseline.toml")
    case = case.replace(
        ring=case.ring.replace(material={"hyperelastic": case.ring.material.hyperelastic}),
        gland=case.gland.replace(friction=friction),
        steps=[INSTALL, pressurize(8), case.steps[2]],
    )
    coarse, fine = (sf.solve(case.replace(solver={"refinement": r})) for r in (1, 1.5))
    assert coarse.sealed
    extrusion = "states.outstroke.extrusion_mm"
    assert coarse[extrusion] == pytest.approx(fine[extrusion], rel=0.05)


def test_forces_and_volume_carry_over_a_remesh(monkeypatch):
    stepper = analyse(ring_at(15)).stepper
    model, state = stepper.model, stepper.state
    with monkeypatch.context() as strict:
        strict.setattr("seal_fem.fem.renewal.MAX_DISTORTION", 0)
        handover = model.renewed(state, coarsen=True)
    renewed = Stepper(handover.model, handover.state(state))
    renewed.polish()
    before, after = Tractions(model, state), Tractions(renewed.model, renewed.state)
    for wall in (0, 1, 3):
        was, now = before.figures(wall), after.figures(wall)
        for force in ("normal_force_N", "friction_force_N"):
            assert now[force] == pytest.approx(was[force], abs=0.01 * was["normal_force_N"])
    assert renewed.model.gauss.volumes.sum() == pytest.approx(model.gauss.volumes.sum(), rel=1e-4)


def test_a_remeshed_ring_comes_back_to_where_it_was():
    """Without friction the rubber has no memory, so what is left is the error of remeshing."""
    case = ring_at(12, friction=0.0)
    result = sf.solve(case.replace(steps=[*case.steps, pressurize(0, name="released")]))
    assert result["convergence.remeshes"] >= 3
    installed, released = (result[f"states.{n}.walls.counterface"] for n in ("install", "released"))
    assert released["normal_force_N"] == pytest.approx(installed["normal_force_N"], rel=0.01)


def test_half_a_section_of_extrusion_is_an_answer():
    wide = {"radial_clearance": "0.6 mm", "friction": 0.05}
    result = sf.solve(ring_at(30, **wide))
    assert result["status"] == "converged"
    assert not result.sealed
    assert result["states.pressurize.extrusion_mm"] > 3.53 / 2
    below = sf.solve(ring_at(0.9 * result["extruded_at_MPa"], **wide))
    assert "extruded_at_MPa" not in below.summary


def test_the_stated_error_covers_another_code():
    case = sf.Case(
        ring={"inner_diameter": "50 mm", "cross_section": "5.33 mm", "material": "polyurethane"},
        gland=plates(0.2),
    )
    accuracy = sf.solve(case, accuracy="1 %")["accuracy"]
    assert accuracy["met"]
    # FElupe, extrapolated from 27,648 cells, and given to four digits.
    references = {"normal_force_N": (884.4, 0.05), "peak_pressure_MPa": (2.498, 5e-4)}
    for key, (reference, rounding) in references.items():
        figure = accuracy["figures"][f"states.install.walls.counterface.{key}"]
        assert abs(figure["value"] - reference) <= figure["error"] + rounding


def test_the_peak_at_a_stuck_sharp_corner_is_reported_as_not_converging():
    ring = sf.RectangularRing(inner_diameter="25 mm", width="4 mm", height="3 mm", material="70")
    result = sf.solve(sf.Case(ring=ring, gland=plates(0.03, friction=3)), accuracy="1 %")
    peak = result["accuracy"]["figures"]["states.install.walls.counterface.peak_pressure_MPa"]
    assert peak["status"] == "not converging"
    assert not result["accuracy.met"]


def test_a_surface_that_passes_through_itself_is_seen():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    for dimple, folded in ((0.9, False), (2.0, True)):  # A limaçon has a loop beyond one.
        radii = 1 + dimple * np.cos(angles)
        points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        assert overlapped(points).any() == folded


def test_meshes_that_agree_leave_a_doubt_where_friction_roughens_the_front():
    case = ring_at(10, friction=0.3)
    same = sf.solve(case)
    accuracy = refined(case, "5 %", lambda finer: replace(same, case=finer))["accuracy"]
    installed, pressed = (
        accuracy["figures"][f"states.{name}.walls.counterface.peak_pressure_MPa"]["relative_error"]
        for name in ("install", "pressurize")
    )
    assert (installed, pressed) == pytest.approx((0.02 / 2**2, 0.05 / 2))
