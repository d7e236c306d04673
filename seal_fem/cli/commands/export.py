"""`seal-fem export`."""

from pathlib import Path
from typing import Annotated

import typer

from seal_fem.cli.app import JsonFlag, answer, app
from seal_fem.errors import naming


@app.command()
def export(
    case: Annotated[Path, typer.Argument(help="The case, a TOML file.")],
    format: Annotated[str, typer.Option(metavar="abaqus|calculix", help="The code to write for.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The deck's file, or a folder for it. [default: CASE-FORMAT.inp here]"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that differs.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write an input deck for Abaqus or CalculiX, to cross-check an answer."""
    from seal_fem import export as decks
    from seal_fem.case import load_case
    from seal_fem.files import write_file

    drawing = load_case(case)
    with naming(str(case)):
        deck = decks.export(drawing, format)
    path = out or Path()
    if path.is_dir():
        path /= f"{case.stem}-{format.lower()}.inp"
    write_file(path, deck.text, overwrite=force)
    summary = {
        "schema": 1,
        "file": str(path),
        "steps": deck.steps,
        "force_factor": deck.force_factor,
        "warnings": deck.warnings,
    }
    text = f"Wrote {path}, with the steps {', '.join(deck.steps)}"
    if deck.force_factor != 1:
        text += f"\nMultiply its reactions by {deck.force_factor:.6g} for the whole ring."
    answer(summary, text, as_json=as_json, warnings=deck.warnings)
