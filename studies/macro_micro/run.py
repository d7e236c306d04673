"""Print the macro contact, the micro contact and the leak at the five published squeezes."""

import sys
from pathlib import Path

import seal_fem as sf
from seal_fem.leak_input import ExponentialFinish
from seal_fem.leakage.gap_flow import percolates
from seal_fem.leakage.generation import generate
from seal_fem.leakage.halfspace import press

sys.path.insert(0, str(Path(__file__).parents[1]))
from page_tables import markdown

BASE = sf.load_case(Path(__file__).with_name("base.toml"))
DEPTHS = (8.0, 7.6, 6.9, 6.4, 5.9)  # mm


def main() -> None:
    """Solve the five cases and print three tables."""
    assert BASE.leak and isinstance(BASE.leak.finish, ExponentialFinish)
    patch = generate(BASE.leak.finish, points=256)
    macro, micro, leaks = [], [], []
    for depth in DEPTHS:
        result = sf.solve(BASE.replace(gland=BASE.gland.replace(groove_depth=f"{depth} mm")))
        squeeze, leak = f"{100 * result['geometry.squeeze']:.2f}", result["leak"]
        dry, peak = (
            result[f"states.{name}.walls.counterface.peak_pressure_MPa"]
            for name in ("install", "pressurize")
        )
        figures = dry, peak, result["states.pressurize.peak_von_mises_MPa"]
        macro.append([squeeze, f"{depth}", *(f"{value:.2f}" for value in figures)])
        contact = press(patch, peak, leak["contact_modulus_MPa"])
        local = contact.pressure
        figures = local.min(), local.max(), local.std() / local.mean(), contact.contact_fraction
        gaps = "connect" if percolates(contact.gap) else "closed"
        micro.append([squeeze, *(f"{value:.2f}" for value in figures), gaps])
        rates = (
            leak["interface_Pa_m3_s"],
            leak["permeation_Pa_m3_s"],
            leak["scatter"]["min_Pa_m3_s"],
            leak["scatter"]["max_Pa_m3_s"],
            leak["resolution"]["coarse_Pa_m3_s"],
        )
        carried = f"{leak['paths']['counterface']['effective_pressure_MPa']:.2f}"
        leaks.append([squeeze, carried, *(f"{rate:.2g}" for rate in rates)])
    print(markdown(["Squeeze, %", "Depth, mm", "Peak, dry", "Peak, with air", "Von Mises"], macro))
    print(
        markdown(["Squeeze, %", "Least", "Greatest", "Deviation/mean", "In contact", "Gaps"], micro)
    )
    columns = ["Peak less air, MPa", "Interface", "Permeation", "Least", "Greatest", "Half grid"]
    print(markdown(["Squeeze, %", *columns], leaks))


if __name__ == "__main__":
    main()
