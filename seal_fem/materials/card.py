"""Material cards: one compound, as blocks of properties that each carry their evidence."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import BeforeValidator, ValidationInfo, model_validator

from seal_fem.errors import InputError, suggest
from seal_fem.inputs import DATA_FOLDER, Document, folder_of, named_file, read_toml
from seal_fem.materials.ageing import AgeingLaw
from seal_fem.materials.block import Block
from seal_fem.materials.fatigue import DamageLaw
from seal_fem.materials.hardness import estimated_hyperelastic
from seal_fem.materials.hyperelastic import Hyperelastic
from seal_fem.materials.loss import MaierGoritz
from seal_fem.materials.permeation import Permeation
from seal_fem.materials.thermal import ThermalProperties
from seal_fem.units import Unit

CARD_FOLDER = DATA_FOLDER / "material_cards"
SHORE_A = Unit("", "70", 20, 95)
_BARE_HARDNESS = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:shore\s*a|sha|a)?\s*", re.IGNORECASE)


class Card(Document):
    """A compound. With a `hardness` (Shore A) and no hyperelastic block, one is estimated."""

    name: str = "unnamed"
    description: str = ""
    hardness: Annotated[float, SHORE_A] | None = None
    hyperelastic: Hyperelastic
    thermal: ThermalProperties | None = None
    loss: MaierGoritz | None = None
    ageing: AgeingLaw | None = None
    fatigue: DamageLaw | None = None
    permeation: Permeation | None = None

    @model_validator(mode="before")
    @classmethod
    def _estimate_from_hardness(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and "hardness" in given and "hyperelastic" not in given:
            try:
                hardness = SHORE_A.parse(given["hardness"])
            except ValueError as error:
                raise ValueError(f"hardness: {error}") from None
            return {**given, "hyperelastic": estimated_hyperelastic(hardness)}
        return given

    @property
    def blocks(self) -> dict[str, Block]:
        """The blocks that this card has, by name."""
        return {name: value for name, value in self if isinstance(value, Block)}

    def to_toml(self) -> str:
        """Return the text of a card file."""
        return tomli_w.dumps(self.to_table())


def shipped_cards() -> list[str]:
    """Return the names of the cards that come with the package."""
    return sorted(path.stem for path in CARD_FOLDER.glob("*.toml"))


def _card_path(name: str, folder: Path) -> Path:
    if name.lower() in shipped_cards():
        return CARD_FOLDER / f"{name.lower()}.toml"
    if Path(name).suffix.lower() == ".toml":
        return named_file(name, folder)
    raise InputError(
        f"'{name}' is not a shipped card, a .toml file or a hardness such as \"70 Shore A\"; "
        + suggest(name, shipped_cards())
    )


def _with_base(table: Mapping[str, Any], folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    own = {key: value for key, value in table.items() if key != "base"}
    if "base" not in table:
        return own
    base = _load(table["base"], folder, chain).to_table()
    if "hardness" in own:  # A new hardness must not keep the stiffness of the old one.
        if base["hyperelastic"]["model"] == "yielding":
            raise InputError(f"hardness: {base['name']} is a plastic, with no Shore A; remove it")
        del base["hyperelastic"]
    elif "hyperelastic" in own:
        base.pop("hardness", None)
    return {**base, "name": f"{base['name']}, modified", **own}


def _load(material: Any, folder: Path, chain: tuple[Path, ...]) -> Card:
    if isinstance(material, Card):
        return material
    if isinstance(material, Mapping):
        return Card.from_table(_with_base(material, folder, chain))
    if hardness := _BARE_HARDNESS.fullmatch(str(material)):
        return Card.from_table({"name": f"{hardness[1]} Shore A", "hardness": hardness[1]})
    path = _card_path(str(material), folder)
    if path.resolve() in chain:
        raise InputError(f"{path}: base: the card is its own base; name another")
    table = _with_base(
        {"name": path.stem, **read_toml(path)}, path.parent, (*chain, path.resolve())
    )
    return Card.from_table(table, source=str(path))


def load_card(material: str | float | Path | Mapping[str, Any] | Card) -> Card:
    """Return the card for a shipped name, a TOML file, a Shore A hardness or a table of blocks.

    A table or a file may name a `base` card, whose other blocks it keeps.
    """
    return _load(material, Path(), ())


def _resolve(material: Any, info: ValidationInfo) -> Any:
    folder = folder_of(info)
    if isinstance(material, Mapping):  # Left as a table, so that errors give the whole path.
        return _with_base(material, folder, ())
    return _load(material, folder, ())


Material = Annotated[Card, BeforeValidator(_resolve)]
