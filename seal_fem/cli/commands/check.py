"""`seal-fem check`."""

from pathlib import Path
from typing import Annotated

import typer

from seal_fem.cli.app import JsonFlag, answer, app
from seal_fem.errors import naming


@app.command()
def check(
    case: Annotated[Path, typer.Argument(help="The case, a TOML file.")],
    rules: Annotated[
        str | None,
        typer.Option(help="static, reciprocating, face or a TOML file, in place of the case's."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also save the answer, as a JSON file.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge squeeze, stretch, fill and extrusion gap at every corner, with no solver."""
    import json

    from seal_fem import design
    from seal_fem.case import load_case
    from seal_fem.files import write_file
    from seal_fem.geometry.rules import load_rules

    drawing = load_case(case)
    if rules is not None:
        drawing = drawing.replace(service=drawing.service.replace(rules=load_rules(rules)))
    with naming(str(case)):
        judged = design.check(drawing)
    if out is not None:
        write_file(out, json.dumps(judged.summary, indent=2) + "\n")
    answer(judged.summary, judged.table(), as_json=as_json, warnings=judged.warnings)
