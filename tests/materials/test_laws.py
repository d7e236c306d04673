import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from material_samples import THINNING, invariant_stress, ogden_stress, polyurethane_loss

from seal_fem import InputError, load_card
from seal_fem.fitting.energy import mode_strains, nominal_stress
from seal_fem.materials.hyperelastic import (
    MooneyRivlin,
    NeoHooke,
    Ogden,
    PrincipalDistortion,
    Yeoh,
    Yielding,
)

STRETCH = np.array([0.5, 0.8, 1.0, 1.001, 1.5, 3.0])
OGDEN = Ogden(mu=["0.4 MPa", "0.003 MPa", "0.01 MPa"], alpha=[1.3, 5, -2])


def stress(law, mode):
    return nominal_stress(type(law), law.constants, mode_strains(mode, STRETCH))


@pytest.mark.parametrize("mode", THINNING)
@pytest.mark.parametrize(
    ("law", "constants"),
    [
        (NeoHooke, {"c10": 0.5}),
        (MooneyRivlin, {"c10": 0.371, "c01": 0.864}),
        (Yeoh, {"c10": 0.6, "c20": -0.02, "c30": 0.004}),
    ],
)
def test_invariant_laws_give_rivlins_stresses(law, constants, mode):
    built = law(**{name: f"{value} MPa" for name, value in constants.items()})
    expected = invariant_stress(mode, STRETCH, **constants)
    assert stress(built, mode) == pytest.approx(expected, rel=1e-10, abs=1e-13)
    assert built.shear_modulus == pytest.approx(2 * (constants["c10"] + constants.get("c01", 0)))


@pytest.mark.parametrize("mode", THINNING)
def test_ogden_is_right_where_two_or_three_stretches_are_equal(mode):
    expected = ogden_stress(mode, STRETCH, OGDEN.mu, OGDEN.alpha)
    assert stress(OGDEN, mode) == pytest.approx(expected, rel=1e-10, abs=1e-13)


def test_ogden_tangent_at_rest_is_the_sum_of_mu_in_every_direction():
    moduli = Ogden.tangent_moduli(np.zeros(3), OGDEN.constants)
    assert moduli == pytest.approx(0.413 * np.eye(2), abs=1e-8)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0.01, 3), st.floats(0.01, 3))
def test_ogden_with_exponents_two_is_mooney_rivlin(first, second, c10, c01):
    strains = np.array([first, second, -first - second])
    ogden, rivlin = (2 * c10, 2, 2 * c01, -2), (c10, c01)
    for name in ("deviatoric_stress", "least_stiffness"):
        expected = getattr(MooneyRivlin, name)(strains, rivlin)
        assert getattr(Ogden, name)(strains, ogden) == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_yeoh_energy_of_the_published_mount():
    distortion = PrincipalDistortion(mode_strains("uniaxial", np.array(1.1)))
    assert Yeoh.energy(distortion, (2.96, 4.37, 3.19)) == pytest.approx(0.08696, abs=5e-6)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ({"model": "mooney-rivlin", "c10": "0.41 MPa", "c01": "-0.75 MPa"}, "shear modulus is -"),
        ({"model": "mooney-rivlin", "c10": "1 MPa", "c01": "-0.5 MPa"}, "unstable from"),
        ({"model": "yeoh", "c10": "1 MPa", "c20": "-1 MPa", "c30": "0 MPa"}, "unstable from"),
        ({"model": "neo-hooke", "c10": "1 MPa", "bulk_modulus": "2 MPa"}, "bulk_modulus"),
        ({"model": "neo-hooke", "c10": 1}, "no unit"),
        ({"model": "ogden", "mu": ["1 MPa"], "alpha": [0]}, "not zero"),
        ({"model": "ogden", "mu": ["1 MPa"], "alpha": [2, 3]}, "one alpha for each"),
    ],
)
def test_bad_constants_are_refused(block, complaint):
    with pytest.raises(InputError, match=complaint):
        load_card({"hyperelastic": block})


def test_modulus_factors_interpolate_and_hold_their_ends():
    rows = [{"temperature": "100 degC", "factor": 0.6}, {"temperature": "20 degC", "factor": 1}]
    law = NeoHooke(c10="1 MPa", modulus_factors=rows)
    assert law.modulus_factor(np.array([0, 60, 200])) == pytest.approx([1, 0.8, 0.6])
    assert OGDEN.scaled(2).shear_modulus == pytest.approx(2 * OGDEN.shear_modulus)


def test_polyurethane_loss_matches_the_printed_law():
    loss = load_card("polyurethane").loss
    assert loss.loss_modulus(np.array([0.01, 0.2]), 50, 20) == pytest.approx(
        [5.994, 4.164], abs=1e-3
    )
    assert loss.heat_rate(0.05, 50, 24) == pytest.approx(1.647e6, rel=1e-3)
    assert loss.loss_modulus(0.003, 7, -10) == pytest.approx(polyurethane_loss(0.003, 7, -10))
    recentred = loss.replace(fitted_at="27 degC")
    assert recentred.loss_modulus(0.05, 50, 24) == pytest.approx(5.131, abs=1e-3)


def plastic(yield_stress=10, hardening=20):
    return Yielding(
        youngs_modulus="500 MPa",
        poissons_ratio=0.46,
        yield_stress=f"{yield_stress} MPa",
        hardening_modulus=f"{hardening} MPa",
    )


def test_a_yielding_law_starts_elastic_and_levels_off_at_its_yield_stress():
    law = plastic(yield_stress=1, hardening=0.5)
    assert (law.shear_modulus, law.bulk_modulus) == pytest.approx((500 / 2.92, 500 / 0.24), 1e-4)
    # At 3 % either way the knee is long past, and the strain still small.
    stresses = Yielding.deviatoric_stress(np.outer([0.03, -0.03], [1, -0.5, -0.5]), law.constants)
    assert stresses[:, 0] - stresses[:, 1] == pytest.approx([1.015, -1.015], rel=0.02)


def test_the_ptfe_card_gives_the_strength_that_its_source_states():
    law = load_card("ptfe").hyperelastic
    assert (
        29 < nominal_stress(Yielding, law.constants, mode_strains("uniaxial", np.array(4.0))) < 39
    )
    assert law.scaled(0.5).constants == pytest.approx(np.multiply(law.constants, 0.5))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0.5, 100), st.floats(0.5, 4))
def test_a_yielding_law_is_stable_in_every_state(first, second, yield_stress, hardening):
    strains = np.array([first, second, -first - second])
    law = plastic(yield_stress, hardening * yield_stress)
    assert Yielding.least_stiffness(strains, law.constants) > 0


@pytest.mark.parametrize(
    ("constants", "said"), [((0.01, 20), "yield_stress must be"), ((10, 4), "hardening_modulus")]
)
def test_a_yielding_law_out_of_proportion_is_refused(constants, said):
    with pytest.raises(InputError, match=said):
        plastic(*constants)
