"""Print how far finite strain and friction take rough contact from the half-space."""

import sys
from pathlib import Path

import numpy as np

from seal_fem.leakage.survey import load_surface
from seal_fem.microcontact import meshed_channel, meshed_patch

sys.path.insert(0, str(Path(__file__).parents[1]))
from page_tables import markdown

MATERIAL, FRICTIONS = "nbr-70", (0, 0.5)
MARKS_RA_UM = (0.1, 1.6, 3.2, 6.3, 12.5)
# A factor on the heights of the blasted finish. The pressure grows with it, so that the half-space
# has the same contact every time.
PATCH_FACTORS, PATCH_MPA = (0.03, 1, 1.5), 0.6


def channels() -> str:
    """Compare the channel of one tool mark, at half the half-space's closing pressure."""
    names = "Ra, µm", "Crest slope", "Friction", "Area", "Perimeter", "Diameter", "Closing"
    rows = []
    for ra in MARKS_RA_UM:
        for friction in FRICTIONS:
            finish = {"base": "turned", "ra": f"{ra} um"}
            solved = meshed_channel(finish, MATERIAL, friction=friction)
            half = solved.half_space.pressure[-1] / 2
            meshed, linear = (
                [np.interp(half, law.pressure, v) for v in (law.area, law.perimeter)]
                + [np.interp(half, law.pressure, law.hydraulic_diameter), law.pressure[-1]]
                for law in (solved.law, solved.half_space)
            )
            ratios = (f"{ratio:.3f}" for ratio in np.divide(meshed, linear))
            rows.append([f"{ra}", f"{solved.summary['crest_slope']:.2f}", f"{friction}", *ratios])
    return markdown(names, rows)


def patches() -> str:
    """Compare one window of a random surface, in partial contact."""
    names = "Rms slope", "Friction", "Contact fraction", "Mean gap", "Greatest pressure"
    rows = []
    surface = load_surface("blasted")
    for factor in PATCH_FACTORS:
        for friction in FRICTIONS:
            pressure = f"{factor * PATCH_MPA} MPa"
            solved = meshed_patch(
                surface.scaled(factor), MATERIAL, pressure=pressure, friction=friction, elements=10
            )
            figures = solved.summary
            keys = "contact_fraction", "mean_gap_um", "max_pressure_MPa"
            ratios = (f"{figures[key] / figures['half_space'][key]:.3f}" for key in keys)
            rows.append([f"{figures['window']['rms_slope']:.2f}", f"{friction}", *ratios])
    return markdown(names, rows)


if __name__ == "__main__":
    print(channels(), flush=True)
    print(patches())
