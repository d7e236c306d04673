"""When a cycle counts as settled, on synthetic series of its figures."""

from dataclasses import replace

import numpy as np
import pytest
from solver.test_extrusion import ring_at

import seal_fem as sf
from seal_fem.accuracy import refined
from seal_fem.fem.settling import Marks

ALLOWED = np.ones(4)


def marks(*forces, extrusions=None):
    extrusions = extrusions or [0] * len(forces)
    return Marks(
        tuple(np.array([f, 0, 0, e], float) for f, e in zip(forces, extrusions, strict=True))
    )


def test_a_smooth_cycle_must_repeat():
    assert marks(50, -20, 50.5).stand(ALLOWED, erratic=False)
    assert not marks(50, -20, 60, -20, 52).stand(ALLOWED, erratic=False)


def test_an_erratic_cycle_is_not_taken_on_one_end():
    assert not marks(50, -20, 90, -20).stand(ALLOWED, erratic=True)


def test_an_erratic_cycle_settles_when_it_turns_and_states_the_scatter_of_either_end():
    turned = marks(50, -20, 60, -35, 52)
    assert turned.stand(ALLOWED, erratic=True)
    assert turned.with_scatter(ALLOWED, alike=5).scatter == pytest.approx([15, 0, 0, 0])


def test_a_ring_that_ratchets_into_the_gap_has_not_settled():
    ratcheting = marks(50, -20, 60, -20, 52, extrusions=[10, 0, 12, 0, 14])
    assert not ratcheting.stand(ALLOWED, erratic=True)


def test_what_warming_changes_is_not_scatter():
    warmed = marks(40, -20, 50, -21, 50.2, -30, 51)
    assert not warmed.with_scatter(ALLOWED, alike=2).scatter.any()


def test_a_steady_seal_states_no_scatter_and_an_erratic_one_warns(monkeypatch):
    case = ring_at(2)
    case = case.replace(steps=[*case.steps, sf.Reciprocate(stroke="1 mm", frequency="1 Hz")])
    assert "scatter" not in sf.solve(case).summary
    added = Marks.added
    scatter = np.array([1234.0, 0.0, 0.0, 0.05])
    monkeypatch.setattr(Marks, "added", lambda *given: replace(added(*given), scatter=scatter))
    result = sf.solve(case.replace(gland=case.gland.replace(friction=0.09)))
    assert result["scatter.reciprocate"] == {"force_N": 1234, "extrusion_mm": 0.05}
    assert any("1234 N in force, 0.0500 mm in extrusion." in text for text in result["warnings"])


def test_a_temperature_is_no_surer_than_its_scatter():
    case = ring_at(2)
    result = sf.solve(case)
    heat = {"max_temperature_degC": 60.0, "ambient_degC": 20.0}
    scatter = {"reciprocate": {"temperature_K": 7.0}}
    erratic = replace(result, summary=result.summary | {"thermal": heat, "scatter": scatter})
    accuracy = refined(case, "5 %", lambda _: erratic)["accuracy"]
    assert accuracy["figures"]["thermal.max_temperature_degC"]["error"] == 7.0
    assert not accuracy["met"]
