"""What a fit writes: a card, a plot and its summary."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seal_fem.errors import InputError
from seal_fem.files import output_folder, write_file
from seal_fem.materials.card import load_card

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save_fit(
    out: str | Path, kind: str, card: str | None, figure: "Figure", summary: Mapping[str, Any]
) -> Path:
    """Write the files of a `kind` of fit, and return the path of its card.

    `out` is a folder for card.toml, fit.png and summary.json, or a card's own name, ending in
    .toml, beside which the plot is put.
    """
    out, picture = Path(out), io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    if out.suffix.lower() == ".toml":
        if card is None:
            raise InputError(f"{out}: this fit gives no law for a card; name a folder")
        plot = out.with_suffix(".png")
        if plot.exists() and not out.exists():
            raise InputError(f"{plot}: already exists; choose another name, or remove it")
        write_file(out, card)
        write_file(plot, picture.getvalue())
        return out
    path = out / "card.toml"
    record = {**summary, "fit": kind, "card_sha256": card and _digest(card.encode())}
    if path.is_file() and not _is_replaceable(out, kind):
        raise InputError(
            f"{path}: was edited, or is another kind of fit; choose another folder, or remove it"
        )
    with output_folder(out) as folder:
        if card:
            write_file(folder / "card.toml", card)
        write_file(folder / "fit.png", picture.getvalue())
        write_file(folder / "summary.json", json.dumps(record, indent=2, allow_nan=False))
    return path


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_replaceable(folder: Path, kind: str) -> bool:
    """Return whether a folder's card is as the same kind of fit left it."""
    try:
        earlier = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError):
        return False
    digest = _digest((folder / "card.toml").read_bytes())
    return (earlier.get("fit"), earlier.get("card_sha256")) == (kind, digest)


def on_base(table: Mapping[str, Any], base: Any) -> dict[str, Any]:
    """Return a card's table that takes its other blocks from `base`, if there is one."""
    if base is None:
        return dict(table)
    return {**table, "base": base, "description": f"Fitted, on the card {load_card(base).name}"}


def card_name(out: str | Path) -> str:
    """Return the name of the card that is saved at `out`."""
    return Path(out).absolute().stem
