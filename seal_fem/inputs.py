"""The base of every immutable input, and the TOML files that hold them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from seal_fem.errors import InputError, suggest
from seal_fem.units import limits

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

DATA_FOLDER = Path(__file__).parent / "data"
MAX_TOML_BYTES = 2_000_000


def _field_path(location: tuple[int | str, ...], given: Any) -> str:
    """Spell a location as the user wrote it, without the names of pydantic's union members."""
    path = ""
    for part in location:
        if isinstance(part, int):
            path += f"[{part + 1}]"
            given = given[part] if isinstance(given, list | tuple) and part < len(given) else None
        elif not isinstance(given, Mapping):
            path += f".{part}"
        elif part in given or part not in (given.get("kind", "o-ring"), given.get("model")):
            path += f".{part}"
            given = given.get(part)
    return path.lstrip(".")


def _complaint(error: Any) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "missing":
            return "is missing; add it"
        case "value_error":
            return str(context["error"])
        case "union_tag_invalid":
            choices = context["expected_tags"].replace("'", "").split(", ")
            key, tag = context["discriminator"], context["tag"]
            return f"{key} cannot be '{tag}'; {suggest(tag, choices)}"
        case "union_tag_not_found":
            return f"{context['discriminator']} is missing; add it"
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"should be a table of keys, not {str(error['input'])[:60]!r}"
        case "tuple_type" | "list_type":
            return "should be a list; in TOML, repeat a table as [[name]]"
    return f"{error['msg'].replace('Input should', 'should')}, not {str(error['input'])[:60]!r}"


@contextmanager
def _refusing(given: Any, prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as failure:
        error = failure.errors()[0]
        parts = (prefix, _field_path(error["loc"], given), _complaint(error))
        raise InputError(": ".join(part for part in parts if part)) from None


class _RefusingConstructor(ModelMetaclass):
    """Turns pydantic's report into one `InputError`, for calls by users only.

    Overriding `__init__` would also wrap every nested model, and lose the path to the field.
    """

    def __call__(cls, /, **fields: Any) -> Any:
        with _refusing(fields, cls.__name__):
            return super().__call__(**fields)


class Input(BaseModel, metaclass=_RefusingConstructor):
    """An immutable, validated input with the same field names in Python and in TOML."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, serialize_by_alias=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(f"unknown key '{key}'; {suggest(str(key), known)}")
        return given

    def __eq__(self, other: object) -> bool:
        """Compare tolerances too, though a toleranced number equals its middle."""
        return super().__eq__(other) is True and all(
            limits(value) == limits(getattr(other, name))
            for name, value in self
            if isinstance(value, float)
        )

    @classmethod
    def from_table(cls, table: Any, *, source: str = "", folder: Path | None = None) -> Self:
        """Build from plain data.

        Args:
            table: Nested dictionaries, as read from TOML.
            source: The file to name when the data are refused.
            folder: Where relative paths in the data start.
        """
        with _refusing(table, source):
            return cls.model_validate(table, context={"folder": folder})

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        """Build from a TOML file."""
        return cls.from_table(read_toml(path), source=str(path), folder=Path(path).parent)

    def to_table(self) -> dict[str, Any]:
        """Return plain data, with units, from which `from_table` builds an equal object."""
        return self.model_dump(mode="json", exclude_none=True)

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some fields changed; None restores a default."""
        table = {key: v for key, v in {**self.to_table(), **changes}.items() if v is not None}
        return self.from_table(table, source=type(self).__name__)


class Document(Input):
    """An input that is saved as a file of its own, and so carries a format number."""

    schema_number: Literal[1] = Field(default=1, alias="schema")

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and given.get("schema", 1) != 1:
            raise ValueError(
                f"schema {given['schema']!r} is not a format that this version reads; "
                "write schema = 1, or upgrade seal_fem if a later version saved the file"
            )
        return given


def read_toml(path: str | Path) -> dict[str, Any]:
    """Read a TOML file, with or without the byte-order mark that Windows editors add."""
    try:
        if Path(path).stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path}: is larger than the 2 MB limit; check that it is a TOML file")
        text = Path(path).read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it with the UTF-8 encoding") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        number = re.search(r"at line (\d+)", str(error))
        # Quoting the line shows what an editor hides, such as a no-break space.
        line = " in " + repr(text.split("\n")[int(number[1]) - 1][:80]) if number else ""
        raise InputError(
            f"{path}: is not valid TOML: {error}{line}; write key = value, where a value with a "
            'unit needs quotes, as in "5 mm"'
        ) from None


def folder_of(info: ValidationInfo) -> Path:
    """Return where relative paths start in the input that is being read."""
    return (info.context or {}).get("folder") or Path()


def named_file(name: str | Path, folder: Path | None) -> Path:
    """Return the path that a file in `folder` means by `name`, which may be spelt for Windows."""
    return (folder or Path()) / Path(str(name).replace("\\", "/")).expanduser()
