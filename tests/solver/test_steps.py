"""Steps in many orders, judged by balance of forces, symmetry and reversibility."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from solver.support import (
    BORE,
    FACE,
    GROOVE,
    PISTON,
    ROOT,
    counterface,
    lift,
    o_ring,
    plates,
    pressurize,
    rod_seal,
    rubber,
    solved,
    temperature,
)

import seal_fem as sf

ANNULUS = np.pi / 4 * (BORE**2 - GROOVE**2)
# The fluid's force is integrated exactly, but the ring's surface may cut a wall between nodes.
BALANCE = 2e-3
# Two solves of one state may end on different meshes, each of which should be good to 1 %.
SAME_STATE = 0.01
KEYS = ("normal_force_N", "peak_pressure_MPa")


def assert_same_contact(one, other, rel=SAME_STATE):
    assert [one[key] for key in KEYS] == approx([other[key] for key in KEYS], rel=rel)


def test_pressure_up_down_and_reversed():
    loads = [(4, "inside"), (1, "inside"), (3, "outside"), (0, "outside"), (4, "inside")]
    result = solved(o_ring(), PISTON, *(pressurize(p, side=side) for p, side in loads))
    assert result.sealed
    for (pressure, side), state in zip(loads, list(result.states.values())[1:], strict=True):
        figures = state.figures
        assert figures["axial_reaction_N"] == approx(pressure * ANNULUS, rel=BALANCE, abs=0.01)
        assert figures["walls"]["counterface"]["peak_pressure_MPa"] > pressure
        assert figures["walls"][f"{side}_wall"]["normal_force_N"] == 0
        for wall in figures["walls"].values():
            assert wall["friction_force_N"] <= 0.1 * wall["normal_force_N"] * (1 + 1e-4)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(
    section=st.sampled_from([1.78, 2.62, 3.53, 5.33, 6.99]),
    slenderness=st.integers(3, 40),
    squeeze=st.integers(6, 25),
    hardness=st.integers(55, 90),
    friction=st.sampled_from([0.0, 0.05, 0.15, 0.4]),
    pressure=st.sampled_from([0.3, 2.0, 5.0]),
)
def test_any_rod_seal_carries_its_fluid(
    section, slenderness, squeeze, hardness, friction, pressure
):
    rod, height = slenderness * section, section * (1 - squeeze / 100)
    gland = {
        "kind": "rod",
        "rod_diameter": f"{rod} mm",
        "squeeze": f"{squeeze} %",
        "groove_width": f"{1.35 * section} mm",
        "radial_clearance": f"{0.015 * section} mm",
        "friction": friction,
    }
    result = solved(
        o_ring({"hardness": hardness}, 0.99 * rod, section), gland, pressurize(pressure)
    )
    assert result.sealed
    force = pressure * np.pi * height * (rod + height)
    assert result["states.pressurize.axial_reaction_N"] == approx(force, rel=BALANCE)


def test_swapping_the_side_mirrors_the_ring():
    gland = PISTON | {"radial_clearance": "0.25 mm"}
    stroke = {"kind": "reciprocate", "stroke": "0.6 mm", "frequency": "5 Hz"}
    one, other = (
        solved(o_ring(), gland, pressurize(3, side=side), stroke) for side in ("inside", "outside")
    )
    for name, state in one.states.items():
        mirrored = other.states[name]
        walls, mirrored_walls = state.figures["walls"], mirrored.figures["walls"]
        for wall in ("counterface", "groove_bottom"):
            assert_same_contact(walls[wall], mirrored_walls[wall])
        forces = walls["outside_wall"], mirrored_walls["inside_wall"]
        assert forces[0]["normal_force_N"] == approx(forces[1]["normal_force_N"], rel=SAME_STATE)
        ends, mirrored_ends = (np.sort(s.deformed[:, 1])[[0, -1]] for s in (state, mirrored))
        assert ends == approx(-mirrored_ends[::-1], abs=0.002 * 3.5)
    # Friction heat rests on the increments of a stroke as well as on the mesh.
    assert one["thermal.friction_power_W"] == approx(other["thermal.friction_power_W"], rel=0.03)


def test_without_friction_the_order_of_steps_does_not_matter():
    ring, gland = o_ring(rubber(expansion=2e-4)), FACE | {"friction": 0.0}
    steps = [pressurize(2), temperature(100), lift(0.1)]
    # The force counts the fluid up to its front. On default meshes that scatters it by ±1 %, and
    # rounding decides which mesh a ring that has slid free ends on.
    fine = {"refinement": 2}
    forward, backward = (solved(ring, gland, *order, solver=fine) for order in (steps, steps[::-1]))
    assert_same_contact(counterface(forward, "lift"), counterface(backward, "pressurize"))


def test_without_friction_every_step_can_be_undone():
    there = [pressurize(3), temperature(120), lift(0.15), {"kind": "swell", "volume": "5 %"}]
    back = [temperature(23), pressurize(0), {"kind": "swell", "volume": 0}, lift(0, name="back")]
    result = solved(o_ring(rubber(expansion=2e-4)), FACE | {"friction": 0.0}, *there, *back)
    assert result.sealed
    assert_same_contact(counterface(result, "back"), counterface(result))


def test_lifting_a_plate_is_the_same_as_less_squeeze():
    lifted = solved(o_ring(), plates(0.25), lift(0.2 * 3.5))
    assert_same_contact(counterface(lifted, "lift"), counterface(solved(o_ring(), plates(0.05))))


@pytest.mark.parametrize("friction", [1e-4, 0.003, 0.01])
def test_a_nearly_frictionless_ring_installs_like_a_frictionless_one(friction):
    case = sf.load_case(ROOT / "studies/hysteresis_heating/baseline.toml")
    glands = (case.gland.replace(friction=value) for value in (0, friction))
    slippery, nearly = (solved(case.ring, gland, pressurize(0.05)) for gland in glands)
    assert_same_contact(counterface(nearly), counterface(slippery))


def test_a_sliding_rod_feels_coulomb_friction():
    result = rod_seal(default_heat=False)
    for state in ("outstroke", "instroke"):
        wall = counterface(result, state)
        assert wall["friction_force_N"] == approx(0.1 * wall["normal_force_N"], rel=1e-3)


def test_fluid_blows_by_a_flange_that_lifts_off():
    result = solved(o_ring(), FACE, pressurize(0.3), lift(1.2), pressurize(0.1))
    assert result["status"] == "converged" and not result.sealed
    assert result["states.pressurize.sealed"] and not result["states.lift.sealed"]
    assert list(result.states) == ["install", "pressurize", "lift"]
    # The last sealed state is on the brink, with hardly any pressure over the fluid's.
    assert (
        result["states.lift.sealing_margin_MPa"]
        < 0.25 * result["states.pressurize.sealing_margin_MPa"]
    )
    assert any("gets past" in warning for warning in result.warnings)


def test_fluid_blows_by_a_ring_that_it_stretches_thin():
    """Between open plates, the ring thins as it grows, and lets go once it fits the gap."""
    result = solved(o_ring(rubber("neo-hooke"), 200, 3.5), plates(0.05), pressurize(1))
    assert result["status"] == "converged" and not result.sealed
    hoop, radius = 0.95**-2, 203.5 / 2
    tension = 1.8 * (hoop - hoop**-2) * np.pi * 1.75**2
    # This takes the fluid, at 0.3 % of the modulus, not to deform the section: 5 % of the squeeze.
    pressure = tension / (hoop * radius * 0.95 * 3.5)
    assert result["states.pressurize.blow_by_MPa"] == approx(pressure, rel=0.1)


@pytest.mark.parametrize(
    "gland",
    [plates(-0.05), FACE | {"groove_depth": "3.6 mm"}, PISTON | {"bore_diameter": "33 mm"}],
    ids=["plates", "face", "piston"],
)
def test_a_ring_that_does_not_touch_does_not_seal(gland):
    result = solved(o_ring(), gland, pressurize(1))
    assert result["status"] == "converged" and not result.sealed
    assert counterface(result)["normal_force_N"] == 0
    assert result["states.pressurize.blow_by_MPa"] == 0


def test_a_ring_loses_contact_in_the_cold_and_regains_it():
    # It shrinks by 2e-4 a kelvin, so 1 % of squeeze is gone 53 K below the drawing's temperature.
    steps = temperature(-25, name="cool"), temperature(-35, name="cold"), temperature(23)
    result = solved(o_ring(rubber(expansion=2e-4)), plates(0.01), *steps)
    assert [state.figures["sealed"] for state in result.states.values()] == [
        True,
        True,
        False,
        True,
    ]
    assert_same_contact(counterface(result, "temperature"), counterface(result))


def test_a_large_ring_is_in_plane_strain():
    ring = o_ring(inner_diameter=2000)
    gland = PISTON | {"groove_diameter": "2000 mm", "bore_diameter": "2005.8 mm"}
    round_, straight = (
        solved(ring, gland, pressurize(2), solver={"kinematics": kinematics})
        for kinematics in ("axisymmetric", "plane-strain")
    )
    for state in round_.states:
        assert_same_contact(counterface(round_, state), counterface(straight, state))
