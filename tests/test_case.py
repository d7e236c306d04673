"""Reading, refusing and saving cases."""

import copy
import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

import seal_fem as sf
from seal_fem.design import check

TEXT = """schema = 1
title = "Kolben Ø 1¼"

[ring]
size = "AS568-214"
material = "polyurethane"

[gland]
kind = "piston"
bore_diameter = { min = "1.250 in", max = "1.252 in" }
groove_diameter = "1.027 in"
groove_width = "0.19 in"
radial_clearance = "0.002 in"

[service]
temperature = { min = "-20 °C", max = "80 °C" }
rules = "static"

[[steps]]
kind = "install"

[[steps]]
kind = "pressurize"
pressure = "1000 psi"
"""
TABLE = tomllib.loads(TEXT)
SHARED = sorted((Path(__file__).parents[2] / "shared" / "cases").glob("*-*.toml"))


def load(tmp_path, content):
    path = tmp_path / "case.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return sf.load_case(path)


def test_python_and_toml_build_the_same_case(tmp_path):
    built = sf.Case(
        title=TABLE["title"],
        ring=sf.ORing(size="AS568-214", material="polyurethane"),
        gland=sf.PistonGland(**TABLE["gland"]),
        service=TABLE["service"],
        steps=[sf.Install(), sf.Pressurize(pressure="1000 psi")],
    )
    assert built.to_table() == load(tmp_path, TEXT).to_table()
    assert built.layout.height == pytest.approx(0.112 * 25.4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_windows_files(tmp_path, encoding):
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards" / "ours.toml").write_bytes("hardness = 80\r\n".encode(encoding))
    text = TEXT.replace('"polyurethane"', r"'cards\ours.toml'").replace("\n", "\r\n")
    case = load(tmp_path, text.encode(encoding))
    assert (case.title, case.ring.material.hardness) == (TABLE["title"], 80)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_name_the_remedy(tmp_path, encoding):
    with pytest.raises(sf.InputError, match="save it with the UTF-8 encoding"):
        load(tmp_path, TEXT.encode(encoding))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"0.19 in"', "0.19", "gland.groove_width: 0.19 has no unit"),
        ('"0.19 in"', "0.19 in", "needs quotes"),
        ("groove_width", "grove_width", "did you mean 'groove_width'"),
        ('groove_width = "0.19 in"', "", "gland.groove_width: is missing"),
        ('"piston"', '"pistn"', "did you mean 'piston'"),
        ('kind = "piston"', "", "kind'? is missing"),
        ('"1000 psi"', '"1000 mm"', r"steps\[2\].pressure: 'mm' does not convert"),
        ('"install"', '"swell"\nvolume = 0.1', 'start with kind = "install"'),
        ('"polyurethane"', '"polyurethan"', "ring.material: .*did you mean 'polyurethane'"),
        ('"polyurethane"', '"absent.toml"', "absent.toml"),
        ("AS568-214", "AS568-999", "not a standard size"),
        ('"1.027 in"', '"1.3 in"', "must be below bore_diameter"),
        ('"1.027 in"', '"1.027 in"\nsqueeze = "15 %"', "either groove_diameter or squeeze"),
        ("schema = 1", "schema = 2", "upgrade seal_fem"),
    ],
)
def test_a_mistake_gets_one_line_naming_the_file(tmp_path, old, new, message):
    with pytest.raises(sf.InputError, match=message) as refusal:
        load(tmp_path, TEXT.replace(old, new))
    assert str(refusal.value).startswith(str(tmp_path / "case.toml"))
    assert "\n" not in str(refusal.value)


def test_missing_and_oversized_files(tmp_path):
    for path in (tmp_path, tmp_path / "absent.toml"):
        with pytest.raises(sf.InputError, match="check the path"):
            sf.load_case(path)
    with pytest.raises(sf.InputError, match="2 MB limit"):
        load(tmp_path, TEXT + "#" * 2_000_000)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"0.19 in"', '"0.12 in"', "widen or deepen"), ("AS568-214", "AS568-222", "fills|not suit")],
)
def test_drawings_that_load_but_cannot_be_solved(tmp_path, old, new, message):
    case = load(tmp_path, TEXT.replace(old, new))
    with pytest.raises(sf.InputError, match=message):
        case.refuse_unsolvable()


@pytest.mark.parametrize("path", [None, *SHARED])
def test_a_saved_case_loads_again_unchanged(tmp_path, path):
    case = sf.load_case(path) if path else load(tmp_path, TEXT)
    again = load(tmp_path, tomli_w.dumps(case.to_table()))
    assert again == case
    assert again.to_table() == case.to_table()


def places(node, path=()):
    keys = range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ()
    for key in keys:
        yield (*path, key)
        yield from places(node[key], (*path, key))


DRAWN = TABLE | {
    "ring": {
        "kind": "outline",
        "material": {"base": "polyurethane"},
        "outline": {"unit": "mm", "points": [[13, 0], {"at": [16.4, 0], "radius": 0.2}, [15, 3]]},
    },
    "gland": TABLE["gland"]
    | {"outline": {"unit": "mm", "points": [[0, 2.8], [0, 0], [4.8, 0], [4.8, 2.8]]}},
}
JUNK = st.recursive(
    st.sampled_from([0, -1, 3, 1e300, float("nan"), True, "", "x", "0 mm", "3 mm", "9 m", "5 %"]),
    lambda inner: st.lists(inner, max_size=2)
    | st.dictionaries(st.sampled_from(["min", "max", "kind", "base", "file"]), inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=250, deadline=None)
@given(st.sampled_from([(t, place) for t in (TABLE, DRAWN) for place in places(t)]), JUNK)
def test_any_value_anywhere_is_refused_or_round_trips(target, junk):
    table, (*parents, key) = copy.deepcopy(target[0]), target[1]
    node = table
    for parent in parents:
        node = node[parent]
    node[key] = junk
    try:
        case = sf.Case.from_table(table, source="case.toml")
    except sf.InputError as error:
        assert str(error).startswith("case.toml: ")
    else:
        assert sf.Case.from_table(case.to_table()) == case
        assert check(case).findings["squeeze"].max < 1


def test_cases_that_differ_only_in_a_tolerance_are_not_equal():
    def ring(section):
        return sf.ORing(inner_diameter="50 mm", cross_section=section, material="nbr-70")

    def case(section):
        return sf.Case(ring=ring(section), gland=sf.Plates(squeeze="10 %"))

    narrow, wide = {"min": "3.5 mm", "max": "4.5 mm"}, {"min": "3 mm", "max": "5 mm"}
    assert case(narrow) == case(narrow)
    assert case(wide) != case(narrow) != case("4 mm")
    assert len({ring(narrow), ring(narrow), ring(wide)}) == 2


def test_the_reference_names_every_key_and_its_example_is_a_case():
    page = (Path(__file__).parents[1] / "docs/case.md").read_text(encoding="utf-8")
    case = sf.Case.from_table(tomllib.loads(page.split("```toml")[1].split("```")[0]))
    tables = [sf.Case, sf.ORing, sf.Thermal, sf.Service, sf.Solver, type(case.gland.housing_metal)]
    tables += [sf.Plates, sf.FaceGland, sf.RodGland, sf.PistonGland, sf.BackupRing]
    keys = {field.alias or name for table in tables for name, field in table.model_fields.items()}
    assert not {key for key in keys if f"`{key}`" not in page and f".{key}`" not in page}
