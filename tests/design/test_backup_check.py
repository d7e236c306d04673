"""The design check, the corners, proposals, studies and decks of a case with back-up rings."""

import math
from pathlib import Path

import pytest

import seal_fem as sf
from seal_fem.design import corner_cases
from seal_fem.export import export
from seal_fem.study.fields import Variants, find_field, toleranced_fields

GLAND = {"kind": "piston", "bore_diameter": "31.6 mm", "groove_diameter": "26 mm"}
WIDTHS = {"min": "1.3 mm", "max": "1.5 mm"}


def case_of(pressure="20 MPa", gap="0.1 mm", service=(), **backup):
    return sf.Case(
        ring={"inner_diameter": "25 mm", "cross_section": "3.5 mm", "material": "nbr-70"},
        gland=GLAND | {"groove_width": "6.4 mm", "radial_clearance": gap},
        backup={"width": "1.4 mm", **backup},
        service=dict(service),
        steps=[sf.Install(), sf.Pressurize(pressure=pressure)],
    )


def test_fill_allows_for_the_tolerance_and_the_expansion_of_the_back_up_ring():
    case = case_of(width=WIDTHS, service={"temperature": {"min": "-27 degC", "max": "123 degC"}})

    def fill(width, rise):
        rubber, ptfe, steel = ((1 + a * rise) ** 3 for a in (1.6e-4, 1.25e-4, 11.7e-6))
        return math.pi * 1.75**2 * 14.25 * rubber / (2.8 * 14.4 * (6.4 * steel - width * ptfe))

    found = sf.check(case).findings["fill"]
    assert (found.min, found.max) == pytest.approx((fill(1.3, -50), fill(1.5, 100)), rel=1e-4)
    assert found.max_at == "max backup.width, 123 °C"
    fullest = next(c for c in corner_cases(case).values() if "most fill" in c.title)
    assert fullest.layout.backups[0].intrusion == pytest.approx(1.5)


def test_a_back_up_ring_with_no_expansion_cannot_be_checked_hot():
    with pytest.raises(sf.InputError, match=r"backup\.material has no thermal block"):
        sf.check(case_of(material="90 Shore A", service={"temperature": "80 degC"}))


@pytest.mark.parametrize(
    ("fields", "verdict", "warning"),
    [
        ({}, "pass", None),
        ({"material": "nbr-90"}, "pass", None),
        ({"gap": "0.3 mm"}, "review", "does not vouch"),
        ({"pressure": "35 MPa"}, "review", "does not vouch"),
        ({"side": "inside"}, "fail", "No back-up ring guards"),
    ],
)
def test_the_gap_is_judged_by_what_bridges_it(fields, verdict, warning):
    judged = sf.check(case_of(**fields))
    assert judged.findings["gap_mm"].verdict == verdict
    assert warning in " ".join(judged.warnings) if warning else not judged.warnings


def test_the_worse_side_and_the_peak_of_a_pulse_govern_the_gap():
    case = case_of("1 MPa", side="outside")
    later = [sf.Pressurize(pressure="1 MPa", side="outside")]
    assert sf.check(case.replace(steps=[*case.steps, *later])).findings["gap_mm"].verdict == "pass"
    later.append(sf.Pulse(pressure="20 MPa", frequency="1 Hz"))
    assert sf.check(case.replace(steps=[*case.steps, *later])).findings["gap_mm"].verdict == "fail"


def test_a_proposed_groove_is_wider_by_its_back_up_rings():
    plain, guarded = (
        sf.propose(bore="40 mm", backup=backup)[0]
        for backup in (None, {"width": "1.4 mm", "side": "both"})
    )
    widths = [proposal.case.gland.groove_width for proposal in (plain, guarded)]
    assert widths[1] - widths[0] == pytest.approx(2.8, abs=0.011)
    assert guarded.table["backup"]["material"] == "ptfe"
    assert guarded.check.verdict == "pass"


def test_a_study_reaches_the_back_up_ring():
    case = case_of(width=WIDTHS)
    assert toleranced_fields(case) == ["backup.width"]
    assert find_field(case, "backup.face_radius")[1].name == "mm"
    changes = {"backup.width": "1 mm", "backup.material": "nbr-70", "backup.material.hardness": 90}
    backup = Variants(case, Path()).build(changes).backup
    assert backup.width == 1
    assert backup.material.hyperelastic == sf.load_card("nbr-90").hyperelastic


def test_no_deck_leaves_out_a_back_up_ring_or_a_yield_stress():
    with pytest.raises(sf.InputError, match="backup: a deck holds the seal alone"):
        export(case_of(), "abaqus")
    disc = sf.Cylinder(diameter="10 mm", height="5 mm", material="ptfe")
    with pytest.raises(sf.InputError, match="no deck has the yielding law"):
        export(sf.Case(ring=disc, gland=sf.Plates(squeeze="5 %")), "calculix")
