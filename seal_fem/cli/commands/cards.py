"""`seal-fem cards`: list the shipped material cards, or show one."""

from typing import Annotated

import typer

from seal_fem.cli.app import JsonFlag, answer, app


@app.command()
def cards(
    card: Annotated[
        str | None, typer.Argument(help="A shipped name, a card file or a Shore A hardness.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the material cards, or print one in full as a card file."""
    from seal_fem.materials.card import load_card, shipped_cards

    if card is not None:
        chosen = load_card(card)
        answer(chosen.to_table(), chosen.to_toml().rstrip(), as_json=as_json)
        return
    listed, lines = {}, [f"{'card':<14}{'G MPa':>7}  blocks"]
    for name in shipped_cards():
        shipped = load_card(name)
        shear = shipped.hyperelastic.shear_modulus
        statuses = {key: block.status for key, block in shipped.blocks.items()}
        listed[name] = {
            "description": shipped.description,
            "hardness": shipped.hardness,
            "shear_modulus_MPa": shear,
            "blocks": statuses,
        }
        blocks = ", ".join(f"{key} ({status})" for key, status in statuses.items())
        lines.append(f"{name:<14}{shear:>7.2f}  {blocks}")
    answer({"schema": 1, "cards": listed}, "\n".join(lines), as_json=as_json)
