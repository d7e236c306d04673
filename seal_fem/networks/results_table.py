"""A surrogate of a study's table of results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from seal_fem.errors import InputError, naming
from seal_fem.networks.regression import Recipe, train_surrogate
from seal_fem.networks.surrogate import Axis, Surrogate
from seal_fem.tables import Column, Table, read_table
from seal_fem.tables.numbers import Notation, is_number, starts_with_number
from seal_fem.units import Unit

GOOD_R2 = 0.9
STUDY_UNITS = ("mm", "um", "MPa", "degC", "Hz", "s")


@dataclass(frozen=True)
class SurrogateAnswer:
    """A surrogate, with a prediction if one was asked for."""

    surrogate: Surrogate
    notes: list[str] = field(default_factory=list)
    prediction: float | None = None

    def at(self, settings: Sequence[str], *, extrapolate: bool = False) -> "SurrogateAnswer":
        """Return the answer with a prediction at `name=value` for each input."""
        axes = {axis.name: axis for axis in self.surrogate.inputs}
        point: dict[str, Any] = {}
        for setting in settings:
            name, equals, text = (part.strip() for part in setting.partition("="))
            if not equals or name in point:
                raise InputError(f"--predict {setting}: give each input once, as NAME=VALUE")
            point[name] = _value(axes[name], text) if name in axes else text
        prediction = float(self.surrogate.predict(point, extrapolate=extrapolate))
        if not np.isfinite(prediction):
            raise InputError("--predict: the point is too far from the data; choose a nearer one")
        complaint = self.surrogate.extrapolation(point)
        notes = [f"The prediction is an extrapolation: {complaint}."] if complaint else []
        return SurrogateAnswer(self.surrogate, self.notes + notes, prediction)

    @property
    def warnings(self) -> list[str]:
        """Each reason to distrust the surrogate."""
        if (r2 := self.surrogate.held_out.r2) >= GOOD_R2:
            return self.notes
        poor = f"The held-out R² is only {r2:.2f}; name every input that varies, or run more cases."
        return [*self.notes, poor]

    @property
    def summary(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "schema": 1,
            "inputs": [asdict(axis) for axis in self.surrogate.inputs],
            "output": asdict(self.surrogate.output),
            "widths": self.surrogate.widths,
            "held_out": asdict(self.surrogate.held_out),
            "prediction": self.prediction,
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        surrogate, scores = self.surrogate, self.surrogate.held_out
        mape = "" if scores.mape_percent is None else f"MAPE {scores.mape_percent:.2g} %, "
        lines = [
            f"{surrogate.output.name} from {', '.join(axis.name for axis in surrogate.inputs)}",
            f"  Layers      {', '.join(map(str, surrogate.widths))}",
            f"  Held out    {scores.rows} rows: RMSE {scores.rmse:.3g}, worst {scores.worst:.3g}, "
            f"{mape}R² {scores.r2:.4f}",
        ]
        if self.prediction is not None:
            lines.append(f"  Prediction  {self.prediction:.4g} {surrogate.output.unit}".rstrip())
        return "\n".join(lines)


def _value(axis: Axis, text: str) -> Any:
    if axis.choices:
        return text
    unit, suffix = axis.unit, axis.name.rpartition("_")[2]
    # A study's header ends in its unit, as in pressure_MPa, so a plain number is clear too.
    if not unit and "_" in axis.name and not is_number(text) and suffix in STUDY_UNITS:
        unit = suffix
    return Unit(unit, f"{axis.low:g} {unit}".strip()).read(f"--predict {axis.name}", text)


def _read(path: str | Path, names: Sequence[str], mapping: Sequence[str]) -> Table:
    """Read each column as numbers if it has any, and otherwise as text."""
    status = Column("status", required=False, gaps="keep")
    text = read_table(path, [*(Column(name, gaps="keep") for name in names), status], mapping)
    first = {name: next(filter(starts_with_number, text[name].tolist()), "") for name in names}
    wanted = [Column(name, "*" if first[name] else None, gaps="keep") for name in names]
    table = read_table(path, [*wanted, status], mapping)
    notation = Notation([text[name].tolist() for name in names])
    for name, cell in first.items():  # The cells may carry the unit, as in "5 MPa".
        table.units[name] = notation.parse(cell)[1] or table.units[name]
    return table


def fit_surrogate(
    path: str | Path,
    *,
    inputs: Sequence[str],
    output: str,
    search: bool = False,
    seed: int = 0,
    columns: Sequence[str] = (),
) -> SurrogateAnswer:
    """Train on the rows of a table that converged and have every value.

    Args:
        path: A study's `results.csv`, or any table.
        inputs: The headers of the columns that vary, with or without their units.
        output: The header of the column to predict.
        search: Whether to choose the depth and widths on a validation split.
        seed: Sets the first weights and the rows that are held out.
        columns: `name=Header:unit`, to give a column a short name or a unit.
    """
    if not inputs or len({*inputs, output}) <= len(inputs):
        raise InputError(f"{path}: name each --input once, and a different column as --output")
    table = _read(path, [*inputs, output], columns)
    if table[output].dtype.kind == "U":
        raise InputError(f"{table.source}: '{output}' holds no numbers; choose another --output")
    good = np.ones(len(table.lines), dtype=bool)
    if "status" in table:
        good = np.strings.lower(table.pop("status")) == "converged"
    for values in table.values():
        good &= values != "" if values.dtype.kind == "U" else ~np.isnan(values)
    if not good.any():
        raise InputError(f"{table.source}: no row converged with a value of '{output}'; check it")
    notes = []
    if not good.all():
        notes.append(
            f"{np.sum(~good)} of {len(good)} rows did not converge or lack a value, and are left "
            "out; the network does not know where cases fail."
        )
    kept = {name: values[good] for name, values in table.items()}
    with naming(table.source):
        recipe = Recipe(seed=seed)
        trained = train_surrogate(kept, output, units=table.units, recipe=recipe, search=search)
    return SurrogateAnswer(trained, notes)
