"""The channel that one tool mark leaves under rubber, against the pressure."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError, SolveError
from seal_fem.files import result_folder
from seal_fem.leak_input import Finish, TurnedFinish
from seal_fem.leakage.channels import SOLVED_AT, ChannelLaw, channel_law, channel_section
from seal_fem.leakage.generation import turned_profile
from seal_fem.leakage.mirroring import Window
from seal_fem.microcontact.interface import Interface, headline

if TYPE_CHECKING:
    from seal_fem.fem.rough.pressing import Press

ELEMENTS = 96  # from a crest to the middle of its valley
LAST_LOAD = 10  # times the pressure at which the half-space closes the channel


class _Mark(Interface):
    finish: Finish


@dataclass(frozen=True)
class MeshedChannel:
    """The channel law by finite elements, and by the half-space.

    Attributes:
        leading: False on all MPI ranks but one. They hold the same result, and save nothing.
    """

    law: ChannelLaw
    half_space: ChannelLaw
    summary: dict[str, Any]
    leading: bool = True

    def __str__(self) -> str:
        s, half = self.summary, self.half_space
        lines = [
            f"One mark of {s['feed_um']:.4g} µm, with a crest slope of {s['crest_slope']:.3g}",
            headline(s),
            "Pressure, MPa  Area, µm²  Perimeter, µm  Diameter, µm  Half-space, µm",
        ]
        for pressure, area, perimeter, diameter in _table(self.law)[:-1:3]:
            linear = 1e3 * np.interp(pressure, half.pressure, half.hydraulic_diameter)
            lines.append(
                f"{pressure:13.3g}{area:11.4g}{perimeter:15.4g}{diameter:14.3g}{linear:16.3g}"
            )
        lines.append(
            f"The channel closes at {s['closing_pressure_MPa']:.3g} MPa; the half-space closes it "
            f"at {s['half_space']['closing_pressure_MPa']:.3g} MPa."
        )
        return "\n".join(lines)

    def save(self, folder: str | Path) -> None:
        """Write the summary, a picture, and `channel.csv` for a case's `leak.channel_table`."""
        if not self.leading:
            return
        from seal_fem.microcontact.pictures import channel_figure

        header = "pressure (MPa),area (um^2),perimeter (um),hydraulic diameter (um)"
        with result_folder(folder, self.summary) as draft:
            table = _table(self.law)
            np.savetxt(draft / "channel.csv", table, "%.7e", ",", header=header, comments="")
            channel_figure(self.law, self.half_space).savefig(draft / "channel.png", dpi=130)


def meshed_channel(
    finish: Any,
    material: Any,
    *,
    mpi: bool = False,
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> MeshedChannel:
    """Press rubber into one mark of a turned finish, in plane strain, until its channel closes.

    Args:
        finish: A turned one, as a case's `leak.finish` takes it.
        material: As a ring takes it.
        mpi: Whether all ranks make this call. Each then solves it, and one reports.
        progress: Called with a few words whenever the solve moves on.
        **options: `friction`, `temperature`, and `elements` along half the mark.
    """
    given = _Mark.from_table({"finish": finish, "material": material, **options})
    if not isinstance(given.finish, TurnedFinish):
        raise InputError('finish: a channel needs tool marks; name a turned finish, as in "milled"')
    mark, elements = turned_profile(given.finish), given.elements or ELEMENTS
    half_space = channel_law(mark, given.contact_modulus)
    window = Window(mark.heights[: len(mark.heights) // 2 + 1], (given.finish.feed / 2,))
    press = given.press(window, elements, crest=True, mpi=mpi)
    pressure, area, perimeter = _sections(press, half_space.pressure[-1], progress)
    law = ChannelLaw(pressure, area, perimeter, given.finish.feed)
    summary = {
        **given.summary(press, elements),
        "feed_um": 1e3 * law.pitch,
        "crest_slope": float(4 * np.ptp(mark.heights) / law.pitch),
        **_figures(law),
        "half_space": _figures(half_space),
    }
    return MeshedChannel(law, half_space, summary, press.leading)


def _sections(
    press: "Press", linear_closing: float, progress: Callable[[str], None] | None
) -> Array:
    """Return pressures, areas and perimeters, at the half-space's loads and on until it closes."""
    rows: list[tuple[float, float, float]] = []
    for pressure in (linear_closing * SOLVED_AT[1] * step**2 for step in count()):
        if pressure > LAST_LOAD * linear_closing:
            raise SolveError(
                f"the channel is still open at {rows[-1][0]:.3g} MPa; check the finish"
            )
        face = press.to(pressure, progress)
        if not face.gap.any():
            break
        x, rubber = face.positions.T
        area, perimeter = channel_section(x, rubber - face.gap, face.gap)
        rows.append((pressure, 2 * area, 2 * perimeter))
    # Near closing, the area falls as the square of the pressure that is still lacking.
    (p0, a0, _), (p1, a1, _) = rows[-2:]
    closing = p1 + (p1 - p0) / max(np.sqrt(a0 / a1) - 1, 1e-9)
    return np.transpose([*rows, (np.clip(closing, 1.0001 * p1, pressure), 0.0, 0.0)])


def _table(law: ChannelLaw) -> Array:
    return np.column_stack(
        [law.pressure, 1e6 * law.area, 1e3 * law.perimeter, 1e3 * law.hydraulic_diameter]
    )


def _figures(law: ChannelLaw) -> dict[str, Any]:
    names = "pressure_MPa", "area_um2", "perimeter_um", "hydraulic_diameter_um"
    columns = dict(zip(names, _table(law).T.tolist(), strict=True))
    return {"closing_pressure_MPa": float(law.pressure[-1]), "channel": columns}
