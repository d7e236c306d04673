"""`seal-fem fit fatigue`: a damage law and life from stiffness histories."""

from pathlib import Path
from typing import Annotated, Any

import typer

from seal_fem.cli.app import ColumnOption, JsonFlag, answer, fit
from seal_fem.errors import InputError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@fit.command("fatigue")
def fatigue(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Tables of specimen, cycles, energy density (MPa), and stiffness (N/mm) or "
            "force (N) and displacement (mm).",
        ),
    ],
    method: Annotated[str, _option("law|pinn|network", "How to fit.")] = "law",
    predict: Annotated[
        str | None, _option("W", 'Energy density, as in "0.4 MPa"; else the highest tested.')
    ] = None,
    failure_loss: Annotated[str, _option("LOSS", 'Loss at failure, as in "25 %".')] = "0.25",
    lost: Annotated[
        str | None, _option("LOSS", 'Give the life that remains after this loss, as in "10 %".')
    ] = None,
    spectrum: Annotated[
        Path | None, _option("FILE", "Blocks of energy density (MPa) and cycles, which repeat.")
    ] = None,
    m: Annotated[float | None, typer.Option("--m", help="Fix the exponent of the load.")] = None,
    loads: Annotated[
        Path | None, _option("FILE", "Each specimen's energy density or peak stress.")
    ] = None,
    modulus: Annotated[
        str | None, _option("E", "Young's modulus, to turn a peak stress into energy density.")
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Score each method, leaving out each specimen.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Selects a network's first weights.")] = 0,
    out: Annotated[
        Path | None, _option("DIR", "A folder, or a .toml name, for the card and the plot.")
    ] = None,
    base: Annotated[str | None, _option("CARD", "The card to add the fatigue block to.")] = None,
    material_length: Annotated[
        str | None, _option("LENGTH", "For the card: the length over which to average energy.")
    ] = None,
    column: ColumnOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit a damage law to stiffness against cycles, and predict fatigue life."""
    from seal_fem.fatigue import compare_methods, fit_fatigue, read_histories, read_spectrum
    from seal_fem.fatigue.summary import summarise
    from seal_fem.fatigue.text import summary_text
    from seal_fem.files import refuse_foreign

    card = None
    if out:
        from seal_fem.fatigue.saving import save_fatigue_fit
        from seal_fem.materials.card import load_card

        if out.suffix.lower() != ".toml":
            refuse_foreign(out)
        card = load_card(base) if base else None
    elif base or material_length:
        raise InputError("--base and --material-length describe the card to write; add --out DIR")
    histories = read_histories(files, loads=loads, modulus=modulus, columns=column or ())
    blocks = read_spectrum(spectrum) if spectrum else None
    fitted = fit_fatigue(histories, method=method, failure_loss=failure_loss, m=m, seed=seed)
    summary = summarise(fitted, predict=predict, lost=lost, spectrum=blocks)
    if compare:
        scores = compare_methods(fitted, seed=seed)
        summary["comparison"] = {name: score.summary() for name, score in scores.items()}
    if out:
        save_fatigue_fit(
            out, fitted, summary, spectrum=blocks, base=card, material_length=material_length
        )
    answer(summary, summary_text(summary), as_json=as_json, warnings=summary["warnings"])
