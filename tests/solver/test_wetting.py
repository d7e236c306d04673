"""How far the fluid reaches, past contacts that open and close."""

from dataclasses import replace

import numpy as np
import pytest
from solver.test_extrusion import ring_at

from seal_fem.fem.wetting import wet_zone
from seal_fem.simulation import analyse


@pytest.fixture(scope="module")
def pressed():
    """A ring that touches the rod, the groove's bottom and its far side, with a pocket between."""
    stepper = analyse(ring_at(0.5)).stepper
    return stepper.state, stepper.model.setting.layout


def test_a_contact_is_not_judged_before_the_fluid_has_reached_it(pressed):
    state, layout = pressed
    high = replace(state.loads, pressure=50.0)
    dry = replace(state, loads=high, wet=np.zeros_like(state.wet))
    wet = wet_zone(dry, layout)
    assert (wet == state.wet & ~state.pressing.any(axis=0)).all()
    assert wet_zone(replace(dry, wet=wet), layout) is None


def test_fluid_stays_in_a_pocket_until_that_opens(pressed):
    state, layout = pressed
    beside = (state.pressing[1] > 0) & (state.proximity.wall[1] == 3)
    along, up = layout.frame.local(state.positions).T
    pocket = ~state.pressing.any(axis=0) & (along > 0) & (up < up[beside].min())
    assert pocket.any()
    assert not state.wet[pocket].any()
    flooded = replace(state, wet=state.wet | (up < up[beside].mean()))
    assert wet_zone(flooded, layout)[pocket].all()
    opened = replace(flooded, forces=flooded.forces * ~beside[:, None])
    assert not wet_zone(opened, layout)[pocket].any()
