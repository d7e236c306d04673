"""`seal-fem surface`: roughness figures and rough contact."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from seal_fem.cli.app import ColumnOption, JsonFlag, answer, app
from seal_fem.errors import InputError


class Mesh(StrEnum):
    """What finite elements solve."""

    CHANNEL = "channel"
    PATCH = "patch"


@app.command()
def surface(
    file: Annotated[str, typer.Argument(help="A scan, a finish's name, or a finish in TOML.")],
    pressure: Annotated[str | None, typer.Option(help='Mean pressure, as in "1 MPa".')] = None,
    contact_modulus: Annotated[str | None, typer.Option(help='E/(1 - ν²), as in "8 MPa".')] = None,
    start: Annotated[str | None, typer.Option("--from", help="Use x from here on.")] = None,
    end: Annotated[str | None, typer.Option("--to", help="Use x up to here.")] = None,
    spacing: Annotated[str | None, typer.Option(help="Between a bare matrix's points.")] = None,
    height_unit: Annotated[str | None, typer.Option(help="Of a bare matrix, as in nm.")] = None,
    column: ColumnOption = None,
    points: Annotated[int, typer.Option(min=16, max=4096, help="Of a generated side.")] = 256,
    patch: Annotated[int, typer.Option(min=2, max=128, help="That side, as leak.patch.")] = 4,
    seed: Annotated[int, typer.Option(min=0, help="Of a generated surface.")] = 0,
    mesh: Annotated[
        Mesh | None,
        typer.Option(help="Use finite elements: on a tool mark until it closes, or on a patch."),
    ] = None,
    material: Annotated[str | None, typer.Option(help="Of the mesh: a card or hardness.")] = None,
    friction: Annotated[str | None, typer.Option(help="Of the mesh; 0.1 by default.")] = None,
    temperature: Annotated[str | None, typer.Option(help='Of the mesh, as in "80 degC".')] = None,
    elements: Annotated[int | None, typer.Option(help="Along a side of the mesh.")] = None,
    window: Annotated[str | None, typer.Option(help='Length of the patch, as in "40 um".')] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the data and pictures.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Report a surface's roughness and spectrum, and its contact with rubber."""
    from seal_fem.files import refuse_foreign
    from seal_fem.leakage.survey import Survey, between, load_finish, load_surface
    from seal_fem.units import LENGTH, Unit

    def given(option: str, text: str | None, unit: Unit) -> float | None:
        return None if text is None else unit.read(f"--{option}", text)

    mean = given("pressure", pressure, Unit("MPa", "1 MPa", 0, 1e6))
    modulus = given("contact-modulus", contact_modulus, Unit("MPa", "8 MPa", 0, 1e7, positive=True))
    names = "material", "friction", "temperature", "elements", "window"
    options = zip(names, (material, friction, temperature, elements, window), strict=True)
    meshing = {name: value for name, value in options if value is not None}
    if mesh:
        _refuse_mismatch(mesh, meshing, pressure, contact_modulus, cut=bool(start or end))
    elif meshing:
        raise InputError(f"--{next(iter(meshing))}: needs --mesh channel or --mesh patch; add one")
    elif (mean is None) != (modulus is None):
        raise InputError("rough contact needs --pressure and --contact-modulus; give both")
    if patch % 2:
        raise InputError(f"--patch: {patch} is odd; give an even number")
    position = Unit("mm", "468 um", 0)
    first, last = given("from", start, position), given("to", end, position)
    if out:
        refuse_foreign(out)
    if mesh is Mesh.CHANNEL:
        if (finish := load_finish(file)) is None:
            raise InputError(f"{file}: a channel needs a turned finish; use --mesh patch on a scan")
        _solve_meshed(mesh, finish, meshing, out, as_json=as_json)
        return
    scan = load_surface(
        file,
        column or (),
        spacing=given("spacing", spacing, LENGTH),
        height_unit=height_unit,
        points=points,
        patch=patch,
        seed=seed,
    )
    if start or end:
        scan = between(scan, first or 0.0, scan.size[0] if last is None else last, file)
    if mesh:
        _solve_meshed(mesh, scan, meshing | {"pressure": pressure}, out, as_json=as_json)
        return
    survey = Survey.of(scan, None if mean is None or modulus is None else (mean, modulus))
    if out:
        survey.save(out)
    answer(survey.summary, survey, as_json=as_json, warnings=survey.summary["warnings"])


def _refuse_mismatch(
    mesh: Mesh, meshing: dict[str, Any], pressure: str | None, modulus: str | None, *, cut: bool
) -> None:
    if modulus or "material" not in meshing:
        raise InputError("--mesh: needs --material, as in nbr-70, in place of --contact-modulus")
    if mesh is Mesh.PATCH and pressure is None:
        raise InputError('--mesh patch: needs --pressure; add it, as in "1 MPa"')
    if mesh is Mesh.CHANNEL and (pressure or cut or "window" in meshing):
        raise InputError(
            "--mesh channel: solves one whole mark at all pressures; "
            "remove --pressure, --window, --from and --to"
        )


def _solve_meshed(
    mesh: Mesh, metal: Any, options: dict[str, Any], out: Path | None, *, as_json: bool
) -> None:
    from seal_fem.cli.progress import progress_line
    from seal_fem.microcontact import meshed_channel, meshed_patch

    solve: Any = meshed_channel if mesh is Mesh.CHANNEL else meshed_patch
    with progress_line() as progress:
        solved = solve(metal, mpi=True, progress=progress, **options)
    if out:
        solved.save(out)
    if solved.leading:
        answer(solved.summary, solved, as_json=as_json, warnings=solved.summary["warnings"])
