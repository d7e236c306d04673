"""The first ageing paper's constants, recomputed, and its network."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from seal_fem.ageing.fit import fit_readings
from seal_fem.ageing.life_network import expand, train_life_network
from seal_fem.errors import InputError
from seal_fem.materials.arrhenius import GAS_CONSTANT
from seal_fem.units import DAY

STUDY = runpy.run_path(str(Path(__file__).parents[2] / "studies/ageing_life/run.py"))
HIGH, LOW = STUDY["PAPER"]["squeezes"]


@pytest.mark.parametrize(
    ("printed", "days"), [(HIGH, [239.5, 551.8, 1038.3]), (LOW, [211.2, 534.8, 1062.1])]
)
def test_lives_at_60_degc(printed, days):
    lives = STUDY["published_law"](printed).life([0.7, 0.5, 0.3], 60) / DAY
    assert lives == pytest.approx(days, abs=0.05)


def test_less_squeeze_lasts_longer_only_below_a_retention_of_0_391():
    high, low = (STUDY["published_law"](p).life([0.392, 0.390], 60) for p in (HIGH, LOW))
    assert (low > high).tolist() == [False, True]


@pytest.mark.parametrize(
    ("printed", "b", "ln_a", "e_over_r", "r2", "margin"),
    [(HIGH, 0.91928, 7.2237, 4596.5, 0.9698, 12), (LOW, 0.90204, 5.8828, 4037.0, 0.9352, 16)],
)
def test_stepwise_constants(printed, b, ln_a, e_over_r, r2, margin):
    fit = fit_readings(STUDY["stand_in_readings"](printed), "stepwise")
    law, steps = fit.law, fit.stepwise
    assert (law.b, law.alpha) == pytest.approx((b, printed["alpha"]), abs=5e-6)
    assert law.activation_energy / GAS_CONSTANT == pytest.approx(e_over_r, abs=0.05)
    assert np.log(law.rate_at(np.inf) * 24**law.alpha) == pytest.approx(ln_a, abs=5e-5)
    assert steps.arrhenius.correlation**2 == pytest.approx(r2, abs=5e-5)
    assert steps.scatter.margin(np.array([0, 0, 0, law.alpha])) == pytest.approx(margin, abs=0.5)


@pytest.mark.parametrize("method", ["joint", "stepwise"])
@pytest.mark.parametrize("printed", [HIGH, LOW])
def test_the_drop_of_b_is_named_and_the_bounds_hold_the_papers_life(printed, method):
    answer = STUDY["fit_ageing"](STUDY["stand_in_readings"](printed), at="60 degC", method=method)
    life = answer.summary["life_h"]
    assert any("do not share one B" in text for text in answer.warnings)
    assert life["lower"] < STUDY["published_law"](printed).life(0.7, 60) / 3600 < life["upper"]
    assert f"{answer.fit.law.alpha:.4f}" in STUDY["degradation"](printed)


def test_network_beats_the_published_scores():
    laws = STUDY["published_laws"]()
    table = expand(laws)
    assert (len(table["life"]), round(table["life"].std())) == (952, 177)
    network = train_life_network(table).surrogate
    assert network.widths == [24, 91, 85, 71]
    assert network.held_out.rows == 286
    assert network.held_out.rmse < 1.83
    assert network.held_out.mape_percent < 1

    off_grid = {"temperature": np.arange(62, 140, 7), "groove depth": 6.9, "retention": 0.55}
    exact = laws[6.9].life(0.55, off_grid["temperature"]) / DAY
    assert network.predict(off_grid) == pytest.approx(exact, 0.02)
    for outside in ({"temperature": 23}, {"groove depth": 6.4}):
        with pytest.raises(InputError, match="cannot extrapolate"):
            network.predict(off_grid | outside)
