"""Back-up rings in their grooves, against closed forms and the walls around them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seal_fem as sf
from seal_fem.geometry.curves import crossing

GLANDS = {
    "face": {"groove_outer_diameter": "64 mm", "groove_depth": "2.9 mm", "flange_gap": "0.1 mm"},
    "piston": {"bore_diameter": "58 mm", "groove_diameter": "52 mm", "radial_clearance": "0.1 mm"},
    "rod": {"rod_diameter": "52 mm", "groove_diameter": "58 mm", "radial_clearance": "0.1 mm"},
}
RING = {"inner_diameter": "51 mm", "cross_section": "3.6 mm", "material": 70}
HEIGHT, HALF = 3.0, 4.5


def case_of(kind="rod", gland=(), steps=(), **backup):
    return sf.Case(
        ring=RING,
        gland={"kind": kind, "groove_width": "9 mm", **GLANDS[kind], **dict(gland)},
        backup={"width": "1.5 mm", **backup},
        steps=[sf.Install(), *steps],
    )


def clearances(points, wall):
    """The distance of each point from a wall; negative in the metal."""
    line = wall.outline.polyline
    starts, chords = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - starts
    share = ((offsets * chords).sum(axis=2) / (chords**2).sum(axis=1)).clip(0, 1)
    away = offsets - share[..., None] * chords
    nearest = np.linalg.norm(away, axis=2).argmin(axis=1)
    away, chords = away[np.arange(len(points)), nearest], chords[nearest]
    return np.hypot(*away.T) * np.sign(away[:, 0] * chords[:, 1] - away[:, 1] * chords[:, 0])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    kind=st.sampled_from(sorted(GLANDS)),
    width=st.floats(0.85, 2),
    fillet=st.floats(0, 0.8),
    draft=st.sampled_from([0, 2, 5, 15]),
    radius=st.none() | st.floats(1.85, 30),
)
def test_a_ring_touches_three_walls_and_enters_none(kind, width, fillet, draft, radius):
    gland = {"bottom_radius": f"{fillet} mm", "wall_angle": f"{-draft} degree"}
    face = radius and f"{radius} mm"
    case = case_of(kind, gland, width=f"{width} mm", side="both", face_radius=face)
    layout = case.layout
    assert [backup.side for backup in layout.backups] == ["inside", "outside"]
    assert sf.Case.from_table(case.to_table()) == case
    for backup, way in zip(layout.backups, (-1, 1), strict=True):
        section = backup.section
        assert section.area > 0
        assert crossing(section, closed=True) is None
        for wall in layout.walls:
            least = clearances(section.polyline, wall).min()
            if wall.name in ("counterface", "groove_bottom", f"{backup.side}_wall"):
                assert least == pytest.approx(0, abs=1e-4)  # the chords of a one-degree polyline
        along = way * layout.frame.local(section.polyline)[:, 0]
        assert HALF - along.min() == pytest.approx(backup.intrusion)
        middle = np.array([section.stations[backup.face : backup.face + 2].mean()])
        assert section.normals_at(middle)[0] == pytest.approx(-way * layout.frame.along)
        at = layout.frame.local(section.points_at(middle))[0]
        assert (along.max() - way * at[0], at[1]) == pytest.approx((width, HEIGHT / 2))


@pytest.mark.parametrize("kind", GLANDS)
def test_area_and_fill_follow_the_closed_forms(kind):
    flat, hollow = (case_of(kind, face_radius=radius).layout for radius in (None, "3 mm"))
    assert flat.backups[0].section.area == pytest.approx(1.5 * HEIGHT - 0.09 * (1 - math.pi / 4))
    assert flat.cavity.area == pytest.approx(7.5 * HEIGHT)
    # A chord as long as the radius spans 60 degrees.
    horns = HEIGHT * 3 * (1 - math.cos(math.pi / 6)) - 4.5 * (math.pi / 3 - math.sin(math.pi / 3))
    assert flat.cavity.area - hollow.cavity.area == pytest.approx(horns)
    radius = 23 + 7.5 / 2 if kind == "face" else 27.5
    assert flat.fill == pytest.approx(math.pi * 1.8**2 * 27.3 / (7.5 * HEIGHT * radius), rel=1e-4)


def test_a_back_up_ring_is_the_wall_that_stretches_or_compresses_a_face_seal():
    pressed = case_of("face", {"groove_outer_diameter": "60 mm"}, face_radius="3 mm")
    stretched = case_of("face", {"groove_outer_diameter": "67 mm"}, side="inside")
    for case, expected in ((pressed, 57 / 58.2 - 1), (stretched, 52 / 51 - 1)):
        assert case.layout.stretch == pytest.approx(expected)
        assert sf.check(case).findings["stretch"].max == pytest.approx(expected)


def from_side(side, pressure="5 MPa"):
    return sf.Pressurize(pressure=pressure, side=side)


@pytest.mark.parametrize(
    ("steps", "sides"),
    [
        ([], ("outside",)),
        ([from_side("inside")], ("outside",)),
        ([from_side("outside"), sf.Pressurize(pressure="0 MPa")], ("inside",)),
        (
            [from_side("outside", "0 MPa"), sf.Pulse(pressure="5 MPa", frequency="1 Hz")],
            ("inside",),
        ),
        ([from_side("inside"), from_side("outside")], ("inside", "outside")),
    ],
)
def test_by_default_a_ring_lies_away_from_each_pressure(steps, sides):
    assert tuple(backup.side for backup in case_of(steps=steps).layout.backups) == sides


def test_material_and_friction_have_defaults():
    case = case_of(gland={"friction": 0.3})
    assert (case.backup.material.name, case.layout.backups[0].friction) == ("ptfe", 0.1)
    assert case_of(gland={"friction": 0.3}, material="nbr-90").layout.backups[0].friction == 0.3
    assert case_of(friction=0).layout.backups[0].friction == 0


DRAWN = {"unit": "mm", "points": [[-4.5, 2.9], [-4.5, 0], [4.5, 0], [4.5, 2.9]]}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"gland": {"wall_angle": "10 degree"}}, "backup: .* straight or drafted sides"),
        ({"gland": {"outline": DRAWN}}, "backup: .* straight or drafted sides"),
        ({"width": "0.3 mm"}, "backup: width 0.3 mm is not over the groove's bottom radius"),
        ({"width": "4.5 mm", "side": "both"}, "backup: .* leaves the seal no room"),
        ({"face_radius": "1.5 mm"}, "backup: face_radius 1.5 mm is too small"),
        ({"side": "left"}, "backup.side: should be 'inside', 'outside' or 'both'"),
        ({"material": "teflon"}, "backup.material: 'teflon' is not a shipped card"),
        ({"material": {"base": "ptfe", "hardness": 90}}, "ptfe is a plastic"),
    ],
)
def test_what_cannot_be_built_is_refused(fields, said):
    with pytest.raises(sf.InputError, match=said):
        case_of(**fields)


def test_plates_a_full_groove_and_a_plastic_seal_are_refused():
    with pytest.raises(sf.InputError, match="plates have no groove"):
        case_of().replace(gland=sf.Plates(squeeze="10 %"))
    with pytest.raises(sf.InputError, match="of the room beside its back-up rings"):
        sf.solve(case_of(width="3 mm", side="both"))
    with pytest.raises(sf.InputError, match=r"ring\.material: the yielding law takes no set"):
        case_of().replace(ring=RING | {"material": "ptfe"})
