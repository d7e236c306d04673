"""Each example runs, and its answer is checked against arithmetic or against a second solve."""

import json
import math
import runpy
import shutil
from pathlib import Path

import pytest
from study.support import on_slurm, read_csv

import seal_fem as sf
from seal_fem.cli.main import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_a_piston_hot_and_cold(example):
    found = example("piston_hot_and_cold")
    rubber, steel = (1 + expansion * (-20 - 23) for expansion in (1.6e-4, 11.7e-6))
    least = 1 - (31.54 - 25.77) / 2 * steel / (3.43 * rubber)
    assert found["judged"].findings["squeeze"].min == pytest.approx(least, abs=5e-4)
    margins = found["margins"]
    assert 0 < margins["least-squeeze"] == min(margins.values()) < margins["most-squeeze"]


def test_a_back_up_ring_holds_20_mpa_with_the_force_of_the_soft_compound(example):
    results = example("harder_or_backed_up")["results"].values()
    soft, hard, backed = (result["states.pressurize.extrusion_mm"] for result in results)
    assert soft > 0.1 > 2 * max(hard, backed)  # the gap is 0.1 mm
    forces = [result["states.install.walls.counterface.normal_force_N"] for result in results]
    # At one squeeze the force follows the modulus, which by Gent's relation goes as this does.
    moduli = [(56 + 7.62336 * shore) / (254 - 2.54 * shore) for shore in (70, 90, 70)]
    assert [f / forces[0] for f in forces] == pytest.approx([m / moduli[0] for m in moduli], 0.02)


def test_a_fitted_card_has_the_constants_behind_the_synthetic_test(example):
    forces = example("fit_a_card")["forces"]
    card = sf.load_card("my-compound/card.toml")
    assert card.hyperelastic.constants == pytest.approx((0.8, 0.2), rel=0.03)
    assert card.thermal == sf.load_card("nbr-70").thermal
    stiffer = 2 * (0.8 + 0.2) / sf.load_card("nbr-70").hyperelastic.shear_modulus
    assert forces["my-compound/card.toml"] / forces["nbr-70"] == pytest.approx(stiffer, rel=0.01)


def test_the_highest_frequency_is_where_the_seal_passes_80_degrees(example):
    found = example("highest_frequency")
    slower, faster = (
        found["stroked"](factor * found["highest"])["thermal.max_temperature_degC"]
        for factor in (0.97, 1.03)
    )
    assert 78 < slower < 80 < faster < 82


def test_the_helium_leak_after_ten_years(example):
    pytest.importorskip("CoolProp")
    found = example("helium_leak")
    rate = 0.05 * math.exp(-60e3 / 8.31446 * (1 / 333.15 - 1 / 373.15))
    retention = math.exp(-rate * 3652.5**0.6)
    assert found["aged"]["ageing.compression_set"] == pytest.approx(1 - retention, abs=0.005)
    # 10 barrer through a square section of the same girth; the squeezed one is a little flatter.
    square = 3.348e-15 * math.pi * 0.0412 * 1e5 * 8.31446 * 296.15
    for ring in ("new", "aged"):
        assert 0.6 * square < found[ring]["leak.permeation_Pa_m3_s"] < square
        assert found[ring]["leak.verdict"] == "pass"


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as end:
        main([*map(str, arguments), "--json"])
    assert end.value.code == 0
    return json.loads(capsys.readouterr().out)


def test_the_sweep_is_200_designs_in_8_tasks(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("seal_fem.study.slurm.which", lambda program: None)
    planned = command(capsys, "study", EXAMPLES / "sweep.toml", "--out", tmp_path, "--dry-run")
    assert planned["pending"] == 200
    assert "#SBATCH --array=0-7" in (tmp_path / "slurm/job-1.sh").read_text()


@on_slurm
def test_a_short_sweep_on_slurm_agrees_with_single_solves(tmp_path, capsys):
    shutil.copy(EXAMPLES / "piston.toml", tmp_path)
    short = (EXAMPLES / "sweep.toml").read_text().replace("= 200", "= 8").replace("= 25\n", "= 4\n")
    (tmp_path / "sweep.toml").write_text(short)
    out = tmp_path / "sweep"
    summary = command(capsys, "study", tmp_path / "sweep.toml", "--out", out, "--slurm")
    assert summary["converged"] == 8
    row, figure = read_csv(out)[-1], "states.pressurize.sealing_margin_MPa"
    alone = sf.solve(sf.load_case(out / row["case_file"]))
    assert float(row[figure]) == pytest.approx(alone[figure], rel=1e-6)
