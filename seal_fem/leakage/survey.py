"""The figures of one surface: its roughness, its spectrum and its contact with rubber."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from seal_fem.errors import InputError
from seal_fem.files import result_folder
from seal_fem.inputs import Document
from seal_fem.leak_input import AnyFinish, Finish, MeasuredFinish
from seal_fem.leakage.gap_flow import percolating_axes
from seal_fem.leakage.generation import generate
from seal_fem.leakage.halfspace import STEEP_SLOPE, RoughContact, press
from seal_fem.leakage.scans import filled, missing_fraction, read_finish, read_scan, usable
from seal_fem.leakage.surface import Surface

SCHEMA = 1
MANY_MISSING = 0.05


@dataclass(frozen=True)
class Survey:
    """A surface, levelled and filled, with its figures and perhaps its contact."""

    surface: Surface
    summary: dict[str, Any]
    contact: RoughContact | None = None

    @classmethod
    def of(cls, scan: Surface, load: tuple[float, float] | None = None) -> Self:
        """Describe a scan; `load` is a mean pressure and a contact modulus, in MPa."""
        level = scan.levelled()
        surface, warnings = filled(level), []
        summary = {"schema": SCHEMA, **_roughness(level, surface)}
        if summary["missing_fraction"] > MANY_MISSING:
            warnings.append(
                f"{summary['missing_fraction']:.0%} of the points are missing; slope, spectrum and "
                "contact use heights blended from their neighbours."
            )
        contact = None
        if load:
            # Levelling a surface that is already periodic would put a step into it.
            pressed = filled(scan)
            if not _seam(pressed) < min(_seam(surface), 2.0):
                pressed = surface
            contact = press(pressed, *load)
            summary |= _contact(contact, *load)
            if pressed.rms_slope > STEEP_SLOPE:
                warnings.append(f"The half-space model assumes rms slopes under {STEEP_SLOPE}.")
        return cls(surface, summary | {"warnings": warnings}, contact)

    def __str__(self) -> str:
        s = self.summary
        lengths = [f"{n:.3g}" if n else "none" for n in s["correlation_length_um"]]
        lines = [
            f"{' x '.join(map(str, s['points']))} points over "
            f"{' x '.join(f'{side:.4g}' for side in s['size_um'])} µm, tilt removed",
            f"Ra {s['mean_deviation_um']:.4g} µm, Rq {s['rms_height_um']:.4g} µm, "
            f"peak to valley {s['peak_to_valley_um']:.4g} µm",
            f"Skewness {s['skewness']:.3g}, kurtosis {s['kurtosis']:.3g}, "
            f"rms slope {s['rms_slope']:.3g}, correlation length {' x '.join(lengths)} µm",
        ]
        if self.contact:
            lines.append(
                f"At {s['pressure_MPa']:.3g} MPa, {s['contact_fraction']:.1%} touches; local "
                f"pressure {s['min_pressure_MPa']:.3g} to {s['max_pressure_MPa']:.3g} MPa; "
                f"mean gap {s['mean_gap_um']:.3g} µm"
            )
        if "percolates" in s:
            axes = " and ".join(axis for axis, is_open in s["percolates"].items() if is_open)
            lines.append(f"The gaps connect along {axes}." if axes else "No gap leads through.")
        return "\n".join(lines)

    def save(self, folder: str | Path) -> None:
        """Write the figures, the spectrum, the fields and their pictures."""
        from seal_fem.leakage.pictures import survey_figure

        fields = {"height_um": 1e3 * self.surface.heights}
        if self.contact:
            fields |= {"pressure_MPa": self.contact.pressure, "gap_um": 1e3 * self.contact.gap}
        spectrum = self.summary["spectrum"]
        with result_folder(folder, self.summary) as draft:
            table = np.transpose(list(spectrum.values()))
            np.savetxt(
                draft / "spectrum.csv", table, "%.6g", ",", header=",".join(spectrum), comments=""
            )
            np.savez(draft / "fields.npz", allow_pickle=False, **fields)
            survey_figure(self.surface, self.contact).savefig(draft / "surface.png", dpi=130)


class FinishFile(Document):
    """A TOML file with one `[finish]` table, as a case's `[leak.finish]` would have it."""

    finish: Finish


def load_finish(name: str) -> AnyFinish | None:
    """Return a named finish, or that of a finish file; None if the name is a scan's."""
    if Path(name).suffix.lower() == ".toml":
        return FinishFile.from_file(name).finish
    if Path(name).is_file() or not name.replace("-", "").isalpha():
        return None
    return FinishFile.from_table({"finish": name}, source=f"{name}: is not a file").finish


def load_surface(
    name: str,
    mapping: Sequence[str] = (),
    *,
    spacing: float | None = None,
    height_unit: str | None = None,
    points: int = 256,
    patch: int = 4,
    seed: int = 0,
) -> Surface:
    """Return a scan from its file, or a surface drawn for a named finish or a finish file."""
    if (finish := load_finish(name)) is None:
        return read_scan(name, mapping, spacing=spacing, height_unit=height_unit)
    if isinstance(finish, MeasuredFinish):
        return read_finish(finish)
    return generate(finish, points=points, patch=patch, seed=seed)


def between(scan: Surface, start: float, end: float, name: str) -> Surface:
    """Return the part of a scan from `start` to `end` along x, in mm from its first point."""
    x = scan.spacing[0] * np.arange(len(scan.heights))
    heights = scan.heights[(x >= start) & (x <= end)]
    if not len(heights):
        raise InputError(
            f"{name}: no point lies between --from and --to; it is {x[-1]:.4g} mm long"
        )
    part = replace(scan, heights=heights, size=(len(heights) * scan.spacing[0], *scan.size[1:]))
    return usable(part, name)


def _roughness(level: Surface, surface: Surface) -> dict[str, Any]:
    known = 1e3 * level.heights[np.isfinite(level.heights)]
    rms, axes = float(known.std()), surface.heights.ndim
    reduced = known / rms if rms > 1e-9 else np.zeros(1)
    wavenumber, density = surface.seamless().spectrum()
    lengths = [surface.correlation_length(axis) if reduced.any() else None for axis in range(axes)]
    return {
        "points": list(surface.heights.shape),
        "size_um": [1e3 * side for side in surface.size],
        "missing_fraction": missing_fraction(level),
        "rms_height_um": rms,
        "mean_deviation_um": float(np.abs(known).mean()),
        "peak_to_valley_um": float(np.ptp(known)),
        "skewness": float(np.mean(reduced**3)),
        "kurtosis": float(np.mean(reduced**4)),
        "rms_slope": surface.rms_slope,
        "correlation_length_um": [length and 1e3 * length for length in lengths],
        "spectrum": {
            "wavenumber_rad_um": (wavenumber / 1e3).tolist(),
            f"density_um{2 + axes}": (density * 1e3 ** (2 + axes)).tolist(),
        },
    }


def _contact(contact: RoughContact, pressure: float, modulus: float) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "pressure_MPa": pressure,
        "contact_modulus_MPa": modulus,
        "contact_fraction": contact.contact_fraction,
        "min_pressure_MPa": float(contact.pressure.min()),
        "max_pressure_MPa": float(contact.pressure.max()),
        "mean_gap_um": 1e3 * float(contact.gap.mean()),
    }
    if contact.gap.ndim == 2:
        figures["percolates"] = percolating_axes(contact.gap)
    return figures


def _seam(surface: Surface) -> float:
    """Return the rms step between opposite edges, over the greatest between neighbouring lines."""
    ratios = []
    for axis in range(surface.heights.ndim):
        lines = np.moveaxis(surface.heights, axis, 0).reshape(surface.heights.shape[axis], -1)
        steps = np.linalg.norm(np.roll(lines, -1, axis=0) - lines, axis=1)
        ratios.append(steps[-1] / max(steps[:-1].max(), 1e-300))
    return float(max(ratios))
