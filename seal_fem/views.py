"""A result for the eye: which pictures it has, and the files that hold them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from seal_fem.arrays import Array
from seal_fem.display import METRIC, Display, without_noise, words
from seal_fem.drawing.charts import contact_picture, curve_pictures
from seal_fem.drawing.paraview import write_paraview
from seal_fem.drawing.picture import Picture, tiled
from seal_fem.drawing.sections import section_picture
from seal_fem.errors import InputError, suggest
from seal_fem.state import State

STRESS, CONTACT_PRESSURE = "von_mises_MPa", "contact_pressure"
# These say little beside the stress, so they are drawn only on request.
SECONDARY_FIELDS = ("pressure_MPa", "stretch", "energy_density_MPa")


def leading_state(states: Mapping[str, State]) -> str:
    """Return the state that stands for a result: leaking, hot, pressurised, then most stressed."""

    def interest(name: str) -> tuple[float, ...]:
        figures = states[name].figures
        loads = figures["fluid_pressure_MPa"], figures["peak_von_mises_MPa"]
        return not figures["sealed"], name.endswith("-hot"), *loads

    return max(states, key=interest)


def state_pictures(name: str, state: State, display: Display) -> dict[str, Picture]:
    """Return the stress, other fields that vary, each loaded back-up ring, and the contact."""
    varying = [
        field
        for field, values in state.fields.items()
        if field not in SECONDARY_FIELDS and not np.allclose(values, values[0], atol=0)
    ]
    pictures = {
        field: section_picture(name, state, field, display)
        for field in dict.fromkeys([STRESS, *varying])
    }
    for side in (side for side, own in state.backups.items() if _is_stressed(own)):
        pictures[f"{side}_backup"] = section_picture(name, state, STRESS, display, backup=side)
    contact = contact_picture(name, state, display)
    return pictures | ({CONTACT_PRESSURE: contact} if contact else {})


def _is_stressed(state: State) -> bool:
    return bool(without_noise(STRESS, state.figures["peak_von_mises_MPa"]))


def history_pictures(curves: Mapping[str, Mapping[str, Array]], display: Display) -> list[Picture]:
    """Return the charts of every curve."""
    return [p for name in curves for p in curve_pictures(name, curves[name], display).values()]


def overview_pictures(
    name: str, state: State, curves: Mapping[str, Mapping[str, Array]], display: Display
) -> list[Picture]:
    """Return a state's main pictures, with the last history where that fills a row."""
    drawn = state_pictures(name, state, display)
    pictures = [picture for key, picture in drawn.items() if key != "driving_energy_MPa"]
    if len(pictures) % 2 and curves:
        pictures += history_pictures(dict([*curves.items()][-1:]), display)[:1]
    return pictures


def chosen_picture(
    states: Mapping[str, State],
    curves: Mapping[str, Mapping[str, Array]],
    what: str | None,
    name: str | None,
    display: Display,
) -> Picture:
    """Return the picture that `Result.plot` is asked for."""
    if not states:
        raise InputError("plot: the solve stopped before its first state, so nothing can be drawn")
    if what and what in curves:
        return tiled(what, history_pictures({what: curves[what]}, display))
    having = {name: state for name, state in states.items() if what in state.fields}
    name = name or leading_state(having or states)
    if name not in states:
        raise InputError(f"plot: no state is '{name}'; {suggest(name, states)}")
    state = states[name]
    if what is None:
        return tiled(name, overview_pictures(name, state, curves, display))
    if what in (*state.fields, "mesh"):
        field = STRESS if what == "mesh" else what
        return section_picture(name, state, field, display, mesh=what == "mesh")
    backups = {f"{side}_backup": side for side in state.backups}
    if what in backups:
        return section_picture(name, state, STRESS, display, backup=backups[what])
    if what != CONTACT_PRESSURE:
        choices = [*state.fields, *backups, CONTACT_PRESSURE, "mesh", *curves]
        raise InputError(f"plot: '{name}' has no '{what}'; {suggest(what, choices)}")
    if picture := contact_picture(name, state, display):
        return picture
    raise InputError(f"plot: the ring touches no wall in '{name}'; choose another state")


def write_views(
    states: Mapping[str, State],
    curves: Mapping[str, Mapping[str, Array]],
    folder: Path,
    display: Display = METRIC,
) -> None:
    """Write overview.svg, pictures/ and paraview/ in a folder."""
    if not states:
        return
    drawn = [(name, state_pictures(name, state, display)) for name, state in states.items()]
    drawn += [(f"{name}.curve", curve_pictures(name, curves[name], display)) for name in curves]
    for part in ("pictures", "paraview"):
        (folder / part).mkdir()
    for name, pictures in drawn:
        for key, picture in pictures.items():
            quantity = words(key).lower().replace(" ", "-")
            picture.save(folder / "pictures" / f"{name}.{quantity}.svg")
    chosen_picture(states, curves, None, None, display).save(folder / "overview.svg")
    write_paraview(states, folder / "paraview")
