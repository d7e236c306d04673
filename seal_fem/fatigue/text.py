"""A fit's summary in words and columns, for a terminal."""

from collections.abc import Mapping
from typing import Any

from seal_fem.fatigue.law import CONFIDENCE


def _cycles(count: float) -> str:
    return f"{float(f'{count:.4g}'):,.0f}" if 10 <= count < 1e12 else f"{count:.3g}"


def _specimen_line(row: Mapping[str, Any], width: int) -> str:
    life = f"over {_cycles(row['last_cycle'])} (run-out)"
    if row["life_cycles"] is not None:
        life = _cycles(row["life_cycles"])
        life += f" (run-out, {_cycles(row['remaining_cycles'])} to go)" if row["run_out"] else ""
    stiffness = f"{row['initial_stiffness']:.5g} {row['stiffness_unit']}".strip()
    return (
        f"{row['name']:<{width}}  {row['energy_density_MPa']:>8.4g}  {stiffness:>14}  "
        f"{row['erratic_readings']:>7}  {life}"
    )


def _life_lines(summary: Mapping[str, Any]) -> list[str]:
    prediction = summary["prediction"]
    lines = [
        f"Life to {100 * summary['failure_loss']:g} % stiffness loss at "
        f"{prediction['energy_density_MPa']:.4g} MPa: {_cycles(prediction['life_cycles'])} cycles"
    ]
    for key, subject in (("median_bounds", "the median"), ("specimen_bounds", "one specimen")):
        if (bounds := prediction.get(key)) and bounds["lower"] is not None:
            span = f"{_cycles(bounds['lower'])} to {_cycles(bounds['upper'])}"
            lines.append(f"  {100 * CONFIDENCE:g} % bounds on {subject}: {span}")
    if "remaining_cycles" in prediction:
        lines.append(
            f"Remaining after {100 * prediction['stiffness_lost']:g} % loss: "
            f"{_cycles(prediction['remaining_cycles'])} cycles"
        )
    if spectrum := summary.get("spectrum"):
        life, passes = _cycles(spectrum["life_cycles"]), _cycles(spectrum["passes"])
        lines.append(f"Life under the spectrum: {life} cycles, or {passes} passes")
    return lines


def summary_text(summary: Mapping[str, Any]) -> str:
    """Return the lives, the constants, a table of specimens and any comparison."""
    lines = [*_life_lines(summary), "", f"Method: {summary['method']}"]
    if "parameters" in summary:
        lines[-1] += ", dD/dN = alpha (W / 1 MPa)^m (1 - D)^p"
        for name in ("alpha", "m", "p"):
            bounds = summary.get("parameter_bounds", {}).get(name, {})
            line = f"  {name:<5} = {summary['parameters'][name]:.4g}"
            if bounds.get("lower") is not None:
                line += f"  ({bounds['lower']:.4g} to {bounds['upper']:.4g})"
            lines.append(line + "  not determined" * (name in summary["undetermined"]))
    width = max(len("Specimen"), *(len(row["name"]) for row in summary["specimens"]))
    lines += ["", f"{'Specimen':<{width}}   W (MPa)  {'K0':>14}  Erratic  Life (cycles)"]
    lines += [_specimen_line(row, width) for row in summary["specimens"]]
    if "comparison" in summary:
        lines += ["", "Leaving out one specimen at a time, best first:"]
        for method, score in summary["comparison"].items():
            factor = score["life_error_factor"]
            miss = f"life missed by a factor of {factor:.2f}" if factor else "some lives not found"
            lines.append(f"  {method:<8} {miss}; stiffness R2 {score['stiffness_r2']:.3f}")
    return "\n".join(lines)
