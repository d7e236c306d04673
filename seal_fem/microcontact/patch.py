"""A window of a map in three dimensions, or of a profile in plane strain, at one pressure."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from seal_fem.arrays import Array
from seal_fem.errors import InputError
from seal_fem.files import result_folder
from seal_fem.leakage.gap_flow import percolating_axes
from seal_fem.leakage.halfspace import RoughContact, press
from seal_fem.leakage.mirroring import Window, mirrored
from seal_fem.leakage.scans import filled
from seal_fem.leakage.surface import Surface
from seal_fem.leakage.survey import load_surface
from seal_fem.materials.hyperelastic import Ogden
from seal_fem.microcontact.interface import Interface, headline
from seal_fem.units import Unit

if TYPE_CHECKING:
    from seal_fem.fem.rough.pressing import Imprint

ELEMENTS = {1: 256, 2: 12}  # along a side, by the number of axes
MOST_ELEMENTS_IN_3D = 40
ELEMENTS_TO_A_WAVE = 4
POINTS_TO_AN_ELEMENT = 16  # of the wall's spline and of the half-space
SLOPE_TO_KEEP = 0.9
LEAST_POINTS = 4


class _Patch(Interface):
    pressure: Annotated[float, Unit("MPa", "1 MPa", 1e-6, 1000)]
    window: Annotated[float, Unit("mm", "40 um", 0, 1000, positive=True)] | None = None


@dataclass(frozen=True)
class MeshedPatch:
    """The contact by finite elements, and by the half-space on the very same heights.

    Attributes:
        window: The heights, as both took them.
        face: The rubber's nodes.
        half_space: On the mirrored window.
        leading: False on all MPI ranks but one. They hold the same result, and save nothing.
    """

    window: Window
    face: "Imprint"
    half_space: RoughContact
    summary: dict[str, Any]
    leading: bool = True

    def __str__(self) -> str:
        s, window = self.summary, self.summary["window"]
        rows = {
            "Contact fraction": "contact_fraction",
            "Mean gap, µm": "mean_gap_um",
            "Greatest pressure, MPa": "max_pressure_MPa",
        }
        lines = [
            f"A window of {' x '.join(f'{side:.4g}' for side in window['size_um'])} µm, with Rq "
            f"{window['rms_height_um']:.3g} µm and rms slope {window['rms_slope']:.3g}",
            headline(s),
            f"{f'At {s["pressure_MPa"]:.3g} MPa':24}{'Meshed':>10}{'Half-space':>12}",
            *(f"{name:24}{s[key]:10.3g}{s['half_space'][key]:12.3g}" for name, key in rows.items()),
            f"{'Greatest friction, MPa':24}{s['max_shear_MPa']:10.3g}{0:12}",
        ]
        if "percolates" in s:
            meshed, linear = (
                ", ".join(axis for axis, is_open in of["percolates"].items() if is_open) or "none"
                for of in (s, s["half_space"])
            )
            lines.append(f"{'Gaps connect along':24}{meshed:>10}{linear:>12}")
        return "\n".join(lines)

    def save(self, folder: str | Path) -> None:
        """Write the summary, the fields at the face's nodes, and their picture."""
        if not self.leading:
            return
        from seal_fem.microcontact.pictures import patch_figure

        with result_folder(folder, self.summary) as draft:
            np.savez(
                draft / "fields.npz",
                allow_pickle=False,
                position_um=1e3 * self.face.positions,
                gap_um=1e3 * self.face.gap,
                pressure_MPa=self.face.pressure,
                shear_MPa=self.face.shear,
            )
            figure = patch_figure(self.window, self.face, self.half_space)
            figure.savefig(draft / "patch.png", dpi=130)


def meshed_patch(
    surface: Surface | str | Path,
    material: Any,
    *,
    pressure: Any,
    mpi: bool = False,
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> MeshedPatch:
    """Press rubber on the middle of a surface, between planes of symmetry.

    Args:
        surface: Heights, or what `load_surface` takes: a scan's file or a finish.
        material: As a ring takes it.
        pressure: The mean one, with its unit.
        mpi: Whether all ranks share this one solve. They must then all make the call.
        progress: Called with a few words whenever the solve moves on.
        **options: `friction`, `temperature`, `elements` along a side, and the `window`'s length
            along x, which by default is the longest whose slope those elements resolve.
    """
    given = _Patch.from_table({"material": material, "pressure": pressure, **options})
    scan = surface if isinstance(surface, Surface) else load_surface(str(surface))
    elements = given.elements or ELEMENTS[scan.heights.ndim]
    if scan.heights.ndim == 2:
        _refuse_in_3d(given, elements)
    window, slope_kept = _resolved(filled(scan.levelled()), elements, given.window)
    block = given.press(window, elements, crest=False, mpi=mpi)
    face = block.to(given.pressure, progress)
    periodic = window.mirrored()
    linear = press(periodic, given.pressure, given.contact_modulus)
    summary = {
        **given.summary(block, elements),
        "window": {
            "size_um": [1e3 * side for side in window.sides],
            "rms_height_um": 1e3 * periodic.rq,
            "rms_slope": periodic.rms_slope,
            "slope_kept": slope_kept,
        },
        "pressure_MPa": given.pressure,
        **_figures(face, face.mean_gap, mirrored(face.gap)),
        "max_shear_MPa": float(face.shear.max()),
        "half_space": _figures(linear, float(linear.gap.mean()), linear.gap),
    }
    if slope_kept < SLOPE_TO_KEEP:
        summary["warnings"].append(
            f"The mesh resolves only {slope_kept:.0%} of the window's rms slope, and the smoother "
            "surface that is left closes sooner; raise elements, or shorten the window."
        )
    if face.edge_share > 2 * min(face.contact_fraction, 1 - face.contact_fraction):
        summary["warnings"].append(
            "The contacts or the gaps are about one element wide, so their area and the greatest "
            "pressure are rough; raise elements and keep this window."
        )
    return MeshedPatch(window, face, linear, summary, block.leading)


def _refuse_in_3d(given: _Patch, elements: int) -> None:
    if elements > MOST_ELEMENTS_IN_3D:
        raise InputError(
            f"elements: {elements} along each side of a map are over the limit; "
            f"give {MOST_ELEMENTS_IN_3D} or fewer"
        )
    if isinstance(given.material.hyperelastic, Ogden):
        raise InputError(
            "material: Ogden's law is not available in three dimensions; fit another, such as "
            "yeoh, with `seal-fem fit hyperelastic`"
        )


def _resolved(surface: Surface, elements: int, length: float | None) -> tuple[Window, float]:
    """Return a window less the waves too short for the mesh, and the share of its slope kept."""
    shape, step = surface.heights.shape, surface.spacing[0]
    points = min(shape) if length is None else round(length / step) + 1
    if not LEAST_POINTS <= points <= shape[0] + 1:
        raise InputError(
            f"window: needs {LEAST_POINTS} points or more, all within the surface; give from "
            f"{1e3 * step * (LEAST_POINTS - 1):.4g} to {1e3 * surface.size[0]:.4g} um"
        )
    while True:
        whole = Window.middle_of(surface, tuple(min(points, n) for n in shape))
        if (slope := whole.mirrored().rms_slope) < 1e-7:
            raise InputError("the middle of the surface is flat; give a rough one, or more window")
        smooth = whole.smoothed(elements / ELEMENTS_TO_A_WAVE)
        kept = smooth.mirrored().rms_slope / slope
        if length or kept >= SLOPE_TO_KEEP or points == LEAST_POINTS:
            return smooth.resampled(POINTS_TO_AN_ELEMENT * elements + 1), kept
        points = max(int(0.93 * points), LEAST_POINTS)


def _figures(contact: "Imprint | RoughContact", mean_gap: float, gap: Array) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "contact_fraction": contact.contact_fraction,
        "mean_gap_um": 1e3 * mean_gap,
        "max_pressure_MPa": float(contact.pressure.max()),
    }
    if gap.ndim == 2:
        figures["percolates"] = percolating_axes(gap)
    return figures
