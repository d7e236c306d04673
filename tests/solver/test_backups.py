"""Back-up rings in a gland."""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from solver.support import BORE, FACE, GROOVE, PISTON, o_ring, pressurize, rubber, solved

PTFE = {"width": "1.3 mm"}
HARD = PTFE | {"material": {"base": "nbr-70", "hardness": 90}}
WIDE = PISTON | {"groove_width": "6.0 mm", "radial_clearance": "0.15 mm"}
ANNULUS = np.pi * (BORE**2 - GROOVE**2) / 4


@cache
def at_20_mpa(backup, refinement=1):
    backups = {"none": None, "hard": HARD, "ptfe": PTFE}
    return solved(
        o_ring(), WIDE, pressurize(20), backup=backups[backup], solver={"refinement": refinement}
    )["states.pressurize"]


def test_a_back_up_ring_lowers_extrusion():
    none, hard, ptfe = (at_20_mpa(kind)["extrusion_mm"] for kind in ("none", "hard", "ptfe"))
    assert 0 < ptfe < 0.2 * none and ptfe < hard < 0.9 * none


@pytest.mark.parametrize("backup", ["hard", "ptfe"])
def test_the_walls_carry_the_fluid_through_the_back_up_ring(backup):
    state = at_20_mpa(backup)
    assert state["axial_reaction_N"] == approx(20 * ANNULUS, rel=1e-3)
    assert state["walls"]["outside_wall"]["normal_force_N"] == 0
    assert state["backups"]["outside"]["convergence"]["force_imbalance"] < 1e-5


@pytest.mark.parametrize("backup", ["hard", "ptfe"])
def test_its_extrusion_holds_under_refinement(backup):
    coarse, fine = (at_20_mpa(backup, refinement) for refinement in (1, 2))
    assert coarse["extrusion_mm"] == approx(fine["extrusion_mm"], rel=0.05)


def test_a_ring_on_the_fluids_side_changes_nothing():
    both = solved(
        o_ring(), WIDE | {"groove_width": "7.3 mm"}, pressurize(20), backup=PTFE | {"side": "both"}
    )["states.pressurize"]
    one = at_20_mpa("ptfe")
    assert both["extrusion_mm"] == approx(one["extrusion_mm"], rel=0.02)
    assert both["axial_reaction_N"] == approx(20 * ANNULUS, rel=1e-3)
    assert both["backups"]["inside"]["peak_von_mises_MPa"] < 2


def test_a_very_stiff_one_is_a_wall():
    steel = {"hyperelastic": {"model": "neo-hooke", "c10": "500 MPa", "bulk_modulus": "20000 MPa"}}
    backed = solved(o_ring(), WIDE, pressurize(1), backup=PTFE | {"material": steel})
    walled = solved(o_ring(), WIDE | {"groove_width": "4.7 mm"}, pressurize(1))
    walls, expected = (result["states.pressurize.walls"] for result in (backed, walled))
    for key in ("normal_force_N", "peak_pressure_MPa"):
        assert walls["counterface"][key] == approx(expected["counterface"][key], rel=0.015)
        assert walls["outside_backup"][key] == approx(expected["outside_wall"][key], rel=0.015)


def test_the_bolts_carry_the_back_up_rings_force_too():
    gland = FACE | {"groove_outer_diameter": "35.2 mm", "groove_width": "6.0 mm"}
    result = solved(o_ring(), gland, pressurize(10), backup=PTFE)
    block, ring = result["face_seal"], result["states.pressurize.backups.outside"]
    assert block["backup_force_N"] == approx(ring["walls"]["counterface"]["normal_force_N"])
    assert block["separating_force_N"] == approx(
        block["seal_force_N"] + block["backup_force_N"] + block["pressure_end_load_N"]
    )


def test_the_friction_of_both_rings_becomes_heat():
    stroke = {"kind": "reciprocate", "stroke": "2 mm", "frequency": "2 Hz"}
    result = solved(o_ring(rubber()), WIDE, pressurize(4), stroke, backup=HARD)
    loop, heat = result.curves["reciprocate-hot"], result["thermal"]
    work = abs(np.trapezoid(loop["force_N"], loop["travel_mm"]))
    assert heat["friction_power_W"] == approx(2e-3 * work, rel=0.03)
    assert heat["heat_out_W"] == approx(heat["friction_power_W"], rel=0.01)
    sliding = result["states.outstroke.backups.outside.walls.counterface"]
    assert sliding["friction_force_N"] == approx(0.1 * sliding["normal_force_N"], rel=1e-3)
