"""`seal-fem propose`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from seal_fem.cli.app import JsonFlag, answer, app
from seal_fem.errors import InputError, suggest


def _option(meaning: str) -> Any:
    return typer.Option(help=f"{meaning}; give it twice for a range, least first.")


def _one_or_range(name: str, values: list[str] | None) -> str | dict[str, str] | None:
    if values and len(values) > 2:
        raise InputError(f"--{name}: give it once, or twice for its two limits")
    if not values:
        return None
    return values[0] if len(values) == 1 else {"min": values[0], "max": values[1]}


@app.command()
def propose(
    bore: Annotated[list[str] | None, _option('The bore of a piston seal, as "40 mm"')] = None,
    rod: Annotated[list[str] | None, _option("Or the diameter of the rod")] = None,
    material: Annotated[str, typer.Option(help="A card's name or file, or a hardness.")] = "nbr-70",
    pressure: Annotated[str | None, typer.Option(help='Of the fluid, as "5 MPa".')] = None,
    backup: Annotated[
        str | None, typer.Option(help='Add a PTFE back-up ring this wide, as "1.4 mm".')
    ] = None,
    temperature: Annotated[list[str] | None, _option("In service")] = None,
    swell: Annotated[list[str] | None, _option('In the fluid, as "10 %"')] = None,
    rules: Annotated[str, typer.Option(help="static, reciprocating or a TOML file.")] = "static",
    size: Annotated[str | None, typer.Option(help="Choose this of the sizes listed.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the chosen case to this file.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Propose the nearest standard O-rings for a bore or a rod, and a groove for each."""
    from seal_fem import design
    from seal_fem.files import write_file
    from seal_fem.geometry.sizes import standard_size

    ranges = {"temperature": temperature, "swell": swell}
    proposals = design.propose(
        bore=_one_or_range("bore", bore),
        rod=_one_or_range("rod", rod),
        material=material,
        pressure=pressure,
        backup=None if backup is None else {"width": backup},
        rules=rules,
        service={name: _one_or_range(name, given) for name, given in ranges.items() if given},
    )
    by_size = {proposal.table["ring"]["size"]: proposal for proposal in proposals}
    name = next(iter(by_size)) if size is None else standard_size(size).name
    if name not in by_size:
        raise InputError(f"--size: {name} is not among the nearest; {suggest('', by_size)}")
    chosen = by_size[name]
    lines = [*map(str, proposals), "", f"{name}: {chosen.check.table()}"]
    if out is not None:
        write_file(out, chosen.to_toml())
        lines += ["", f"Wrote {out}"]
    summary = {
        "schema": 1,
        "chosen": name,
        "proposals": [{"case": p.table, "check": p.check.summary} for p in proposals],
    }
    answer(summary, "\n".join(lines), as_json=as_json, warnings=chosen.check.warnings)
