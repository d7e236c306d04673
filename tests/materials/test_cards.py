import json

import pytest
from typer.testing import CliRunner

import seal_fem.cli.commands.cards  # noqa: F401
from seal_fem import InputError, load_card
from seal_fem.cli.app import app
from seal_fem.materials.card import shipped_cards

GENERIC = [name for name in shipped_cards() if name not in ("polyurethane", "ptfe")]


@pytest.mark.parametrize("name", GENERIC)
def test_generic_cards_hold_only_labelled_estimates(name):
    card = load_card(name)
    assert (card.name, card.hardness) == (name, float(name.split("-")[1]))
    assert set(card.blocks) == {"hyperelastic", "thermal"}
    assert card.hyperelastic == load_card(card.hardness).hyperelastic
    for block in card.blocks.values():
        assert block.status == "estimated"
        assert block.source != "not stated"
        assert block.valid.to_table()


@pytest.mark.parametrize("given", ["nbr-70", "NBR-70", 70, "70 Shore A"])
def test_seventy_shore_gives_gents_constants(given):
    assert load_card(given).hyperelastic.constants == pytest.approx((0.736, 0.184), abs=5e-4)


@pytest.mark.parametrize("name", ["polyurethane", "fkm-75", "nbr-90"])
def test_a_printed_card_reads_back_equal(name, tmp_path):
    (tmp_path / "copy.toml").write_text(CliRunner().invoke(app, ["cards", name]).stdout)
    assert load_card(tmp_path / "copy.toml") == load_card(name)


def test_a_new_block_replaces_only_that_block_of_the_base():
    card = load_card({"base": "epdm-70", "hyperelastic": {"model": "neo-hooke", "c10": "1 MPa"}})
    assert (card.hyperelastic.constants, card.hardness) == ((1.0,), None)
    assert card.thermal == load_card("epdm-70").thermal


def test_mistakes_are_named(tmp_path):
    (tmp_path / "loop.toml").write_text('base = "loop.toml"')
    for given, complaint in [
        ("nbr70", "did you mean 'nbr-70'"),
        (120, "outside the range"),
        (tmp_path / "loop.toml", "its own base"),
        ({"schema": 2, "hardness": 70}, "schema 2"),
    ]:
        with pytest.raises(InputError, match=complaint):
            load_card(given)


def test_the_list_names_every_card():
    listed = json.loads(CliRunner().invoke(app, ["cards", "--json"]).stdout)["cards"]
    assert {"nbr-70", "nbr-90", "epdm-70", "fkm-75", "hnbr-70", "silicone-70"} < set(listed)
    assert listed["polyurethane"]["blocks"]["loss"] == "fitted"


def test_leaving_the_valid_range_is_flagged():
    law = load_card("nbr-70").hyperelastic
    assert not law.extrapolations("hyperelastic", stretch=(0.7, 1.5))
    assert "reaches 2.5" in law.extrapolations("hyperelastic", stretch=(0.7, 2.5))[0]
