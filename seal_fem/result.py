"""The answer to a case: portable data that loads again without the solver."""

import html
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w

from seal_fem.arrays import Array
from seal_fem.case import Case
from seal_fem.display import Display
from seal_fem.errors import InputError, suggest
from seal_fem.files import result_folder
from seal_fem.state import State, under
from seal_fem.summary_text import summary_text

if TYPE_CHECKING:
    from seal_fem.drawing.picture import Picture

SCHEMA = 1


@dataclass(frozen=True)
class Result:
    """A solved case.

    Attributes:
        case: What was solved, with its card and sizes resolved.
        summary: The figures, as saved in summary.json.
        states: The fields after each step, by name and in order.
        curves: Histories by name, each a table of equal columns whose names end in their units;
            the first column is the abscissa.
    """

    case: Case
    summary: dict[str, Any]
    states: dict[str, State]
    curves: dict[str, dict[str, Array]] = field(default_factory=dict)

    @property
    def sealed(self) -> bool:
        """Whether the ring seals in every state."""
        return bool(self.summary["sealed"])

    @property
    def is_specimen(self) -> bool:
        """Whether the part is a solid cylinder or is bonded, and so is not there to seal."""
        return self.case.ring.kind == "cylinder" or getattr(self.case.gland, "bonded", False)

    @property
    def warnings(self) -> list[str]:
        """What a reader of the figures should know."""
        return list(self.summary["warnings"])

    def __getitem__(self, path: str) -> Any:
        """Return a figure by its dotted path, such as `thermal.max_temperature_degC`."""
        found = self.summary
        for part in path.split("."):
            if not isinstance(found, dict) or part not in found:
                choices = found if isinstance(found, dict) else ()
                raise KeyError(f"'{path}' has no '{part}'; {suggest(part, choices)}")
            found = found[part]
        return found

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def text(self, *, units: str = "metric") -> str:
        """Return what printing the result shows, in "metric" or "inch" units."""
        return summary_text(self.summary, Display(units), specimen=self.is_specimen)

    def plot(
        self, what: str | None = None, *, state: str | None = None, units: str = "metric"
    ) -> "Picture":
        """Return a picture, which shows itself in a notebook and has `save("name.svg")`.

        Args:
            what: A field such as "temperature_degC", "contact_pressure", "mesh",
                "outside_backup", or the name of a curve. By default, an overview.
            state: By default, the most heavily loaded one.
            units: "metric" or "inch".
        """
        from seal_fem.views import chosen_picture

        return chosen_picture(self.states, self.curves, what, state, Display(units))

    def _repr_html_(self) -> str:
        text = "\n".join([str(self), *(f"warning: {warning}" for warning in self.warnings)])
        return f"{self.plot().svg if self.states else ''}<pre>{html.escape(text)}</pre>"

    def save(self, folder: str | Path, *, views: bool = True, units: str = "metric") -> None:
        """Write the result folder, all at once or not at all.

        Args:
            folder: A new folder, or one that holds an earlier result.
            views: Whether to add the pictures and the ParaView files, which take most of the time.
            units: Of the pictures, "metric" or "inch"; the data are always metric.
        """
        arrays: dict[str, Any] = {}
        for name, state in self.states.items():
            arrays |= {f"states/{name}/{path}": a for path, a in state.to_arrays().items()}
        for name, curve in self.curves.items():
            arrays |= {f"curves/{name}/{column}": a for column, a in curve.items()}
        versions = ", ".join(f"{name} {v}" for name, v in self.summary["versions"].items())
        with result_folder(folder, self.summary) as draft:
            write_case(self.case, draft, f"# Solved with {versions}\n")
            np.savez(draft / "fields.npz", **arrays)
            if views:
                from seal_fem.views import write_views

                write_views(self.states, self.curves, draft, Display(units))


def write_case(case: Case, folder: Path, comment: str = "") -> None:
    """Write case.toml, with the card and the sizes resolved, so that it runs again anywhere."""
    (folder / "case.toml").write_text(comment + tomli_w.dumps(case.to_table()), "utf-8")


def read_summary(folder: str | Path) -> dict[str, Any]:
    """Return a folder's summary.json, if this version can read it."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder}: is not a folder; name one that `seal-fem run` wrote")
    with _whole(folder):
        summary = json.loads((Path(folder) / "summary.json").read_bytes())
        if summary["schema"] != SCHEMA:
            raise InputError(f"{folder}: has schema {summary['schema']}; upgrade seal_fem")
    return dict(summary)


@contextmanager
def _whole(folder: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{folder}: is not a whole result ({error}); name a folder that `seal-fem run` wrote"
        ) from None


def load_result(folder: str | Path) -> Result:
    """Read a result folder; this needs no DOLFINx."""
    folder, summary = Path(folder), read_summary(folder)
    if summary.get("kind") == "corners":
        raise InputError(f"{folder}: holds several corners; name one of the folders in it")
    with _whole(folder):
        with np.load(folder / "fields.npz", allow_pickle=False) as stored:
            arrays = dict(stored)
        states = {
            name: State.from_arrays(figures, under(f"states/{name}", arrays))
            for name, figures in summary["states"].items()
        }
    names = dict.fromkeys(path.split("/")[0] for path in under("curves", arrays))
    curves = {name: under(f"curves/{name}", arrays) for name in names}
    return Result(Case.from_file(folder / "case.toml"), summary, states, curves)
