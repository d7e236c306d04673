"""A sample of the random designs of `benchmarks/envelope.py`, all synthetic."""

import runpy

import numpy as np
import pytest
from solver.support import ROOT

import seal_fem as sf

design = runpy.run_path(str(ROOT / "benchmarks/envelope.py"))["design"]


def fluid_force(case, pressure):
    frame = case.layout.frame
    radii = frame.origin[0] + np.array([0, frame.up[0] * case.layout.height])
    return pressure * np.pi * np.ptp(radii**2)


@pytest.mark.parametrize("number", range(8))
def test_a_sample_of_random_designs_answers_with_balanced_forces(number):
    """The first designs, up to their pressure."""
    case = design(0, number)
    case = case.replace(steps=case.steps[:2])
    state = sf.solve(case)["states.pressurize"]
    assert state["convergence"]["force_imbalance"] < 1e-4
    if case.layout.radial and "blow_by_MPa" not in state:
        fluid = fluid_force(case, state["fluid_pressure_MPa"])
        assert state["axial_reaction_N"] == pytest.approx(fluid, rel=0.01)


@pytest.mark.parametrize(
    ("seed", "number", "moduli"),
    [(2, 34, 1.5), (2, 40, 1.5), (2, 81, 1.5), (5, 23, 3), (5, 215, 1.4), (8, 80, 2)],
)
def test_strokes_finish_where_friction_passes_the_shear_modulus(seed, number, moduli):
    """Their surfaces stick, jump and crease at the fluid's front, and fluid gets behind one."""
    case = design(seed, number)
    pressure, friction = case.steps[1].pressure, case.gland.friction
    assert friction * pressure > moduli * case.ring.material.hyperelastic.shear_modulus
    result = sf.solve(case)
    for end in ("outstroke", "instroke"):
        state = result[f"states.{end}"]
        assert state["axial_reaction_N"] == pytest.approx(fluid_force(case, pressure), rel=0.01)
        wall = state["walls"]["counterface"]
        assert wall["friction_force_N"] <= friction * wall["normal_force_N"]
    warned = any("no two cycles are alike" in text for text in result["warnings"])
    assert warned == ("scatter" in result.summary)
