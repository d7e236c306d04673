import json

import numpy as np
import pytest

from seal_fem.cli.main import main
from seal_fem.fatigue import read_histories, synthetic_histories
from seal_fem.materials.card import load_card
from seal_fem.materials.fatigue import DamageLaw

LAW = DamageLaw(alpha=2e-6, m=2.2, p=-2)
HISTORIES = synthetic_histories(LAW, [0.2, 0.3, 0.4, 0.6])
HEADER = "specimen,cycles,stiffness (N/mm),energy density (MPa)"
READINGS = [(h, n, k) for h in HISTORIES for n, k in zip(h.cycles, h.stiffness, strict=True)]
ROWS = [f"{h.name},{n},{k},{h.energy_density}" for h, n, k in READINGS]


def write(path, *lines):
    path.write_text("\n".join(lines))
    return path


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["fit", "fatigue", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_lives_plot_and_card(tmp_path, capsys):
    data, out = write(tmp_path / "tests.csv", HEADER, *ROWS), tmp_path / "out"
    blocks = write(tmp_path / "blocks.csv", "energy density (kPa),cycles", "300,900", "600,100")
    options = ["--predict", "800 kPa", "--lost", "10 %", "--spectrum", blocks]
    card = ["--out", out, "--base", "70 Shore A", "--material-length", "0.1 mm"]
    code, printed, warned = run(capsys, data, *options, *card, "--json")
    summary = json.loads(printed)
    prediction = summary["prediction"]
    assert (code, summary["method"]) == (0, "law")
    assert prediction["life_cycles"] == pytest.approx(LAW.life(0.8), rel=0.03)
    assert prediction["remaining_cycles"] == pytest.approx(LAW.remaining_life(0.8, 0.1), rel=0.05)
    expected = 1 / (0.9 / LAW.life(0.3) + 0.1 / LAW.life(0.6))
    assert summary["spectrum"]["life_cycles"] == pytest.approx(expected, rel=0.03)
    assert "extrapolated" in warned
    block = load_card(out / "card.toml").fatigue
    assert block.life(0.8) == pytest.approx(prediction["life_cycles"])
    assert (block.status, block.material_length) == ("fitted", 0.1)
    assert (out / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert "Life under the spectrum" in run(capsys, data, *options)[1]


def test_a_second_fit_replaces_its_own_card_but_not_an_edited_one(tmp_path, capsys):
    data, card = write(tmp_path / "tests.csv", HEADER, *ROWS), tmp_path / "out/card.toml"
    for options in ([], ["--lost", "10 %"]):
        assert run(capsys, data, "--out", card.parent, *options)[0] == 0
    card.write_text(edited := 'base = "nbr-70"\n' + card.read_text())
    code, _, said = run(capsys, data, "--out", card.parent)
    assert (code, card.read_text()) == (2, edited)
    assert "was edited" in said


def test_stiffness_is_the_slope_of_each_hysteresis_loop(tmp_path):
    phases = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    rows = [
        f"{h.name},{n},{h.energy_density},{2 + np.sin(t)},"
        f"{(500 + k * (np.sin(t) + 0.2 * np.cos(t))) / 1000}"
        for h, n, k in READINGS
        for t in phases
    ]
    header = "specimen,cycles,energy density (MPa),displacement (mm),force (kN)"
    histories = read_histories(write(tmp_path / "loops.csv", header, *rows))
    for read, written in zip(histories, HISTORIES, strict=True):
        assert read.stiffness == pytest.approx(written.stiffness)


def test_a_file_for_each_specimen_and_a_table_of_stresses(tmp_path):
    paths = [write(tmp_path / f"run_0{i}.csv", "N,K", "0,10", "5,9", "9,7") for i in (1, 2)]
    loads = write(tmp_path / "loads.csv", "specimen,stress (MPa)", "2,4", "1,2")
    histories = read_histories(paths, loads=loads, modulus="4 MPa")
    assert [(h.name, h.energy_density) for h in histories] == [("run_01", 0.5), ("run_02", 2)]


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([HEADER, *ROWS], ["--predict", "0.4"], "--predict: 0.4 has no unit"),
        ([HEADER, *ROWS], ["--method", "pin"], "did you mean 'pinn'"),
        ([HEADER, *ROWS], ["--failure-loss", "25"], "--failure-loss"),
        ([HEADER, *ROWS], ["--base", "70"], "add --out"),
        ([HEADER, *ROWS[:50]], ["--compare"], "test more specimens"),
        ([HEADER, *ROWS, "S1,5,900,0.9"], [], "specimen S1: energy density runs from"),
        ([HEADER, *ROWS, "S9,5,900,0.9"], [], "bad.csv: specimen S9: has a stiffness at 1"),
        ([HEADER, "S1,-5,900,0.2", *ROWS], [], "line 2: cycles is negative"),
        ([HEADER.replace("energy density", "stress"), *ROWS], [], "--modulus"),
        ([HEADER.replace("energy density", "other"), *ROWS], [], "no column 'energy density"),
        ([HEADER.replace("stiffness", "other"), *ROWS], [], "no column 'stiffness"),
    ],
)
def test_bad_input_is_refused_in_one_line(tmp_path, capsys, lines, options, message):
    code, printed, error = run(capsys, write(tmp_path / "bad.csv", *lines), *options)
    assert (code, printed, error.count("\n")) == (2, "", 1)
    assert message in error
