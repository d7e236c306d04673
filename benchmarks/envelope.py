"""Solve seeded random designs on default settings, and count how many give an answer.

Usage: python benchmarks/envelope.py [--seed N] [--count N] [--jobs N] [--limit S] [--backups]
       [--only N,N]

A design that takes more than `--limit` seconds of CPU counts as failed.
"""

import argparse
import os
import signal
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np

import seal_fem as sf

SECTIONS = (1.78, 2.62, 3.53, 5.33, 6.99)


class TooSlow(BaseException):
    """Passes the solver's own handlers."""


def _give_up(*_: object) -> None:
    raise TooSlow


def design(seed: int, number: int) -> sf.Case:
    """Return one synthetic design; every quantity is uniform over its range."""
    random = np.random.default_rng([seed, number])
    draw = random.uniform
    kind, section = random.choice(["rod", "piston", "face"]), float(random.choice(SECTIONS))
    inner, height = section * draw(5, 30), section * (1 - draw(0.05, 0.30))
    gap, seat = draw(0.02, 0.3), inner * (1 + draw(0, 0.03))
    width = max(np.pi * section**2 / 4 / height / draw(0.6, 0.95), 1.02 * section)
    gland: dict[str, Any] = {"groove_width": width, "edge_radius": draw(0.1, 0.25)}
    gland["bottom_radius"] = min(draw(0.2, 0.8), 0.2 * section)
    if kind == "rod":
        gland |= {"rod_diameter": seat, "groove_diameter": seat + 2 * height}
    elif kind == "piston":
        gland |= {"groove_diameter": seat, "bore_diameter": seat + 2 * height}
    else:
        gland |= {"groove_outer_diameter": inner + 2 * section, "groove_depth": height - gap}
    gland["flange_gap" if kind == "face" else "radial_clearance"] = gap
    steps = [sf.Install(), sf.Pressurize(pressure=f"{draw(0.5, 35):.2f} MPa")]
    if kind != "face" and draw() < 0.5:  # Half of two thirds.
        steps.append(sf.Reciprocate(stroke=f"{section * draw(0.1, 2):.3f} mm", frequency="1 Hz"))
    return sf.Case(
        ring={
            "inner_diameter": f"{inner:.3f} mm",
            "cross_section": f"{section} mm",
            "material": {"base": "nbr-70", "hardness": round(draw(60, 90))},
        },
        gland={name: f"{value:.3f} mm" for name, value in gland.items()}
        | {"kind": str(kind), "friction": round(draw(0, 0.5), 3)},
        steps=steps,
    )


def backed_up(case: sf.Case, number: int) -> sf.Case:
    """Return a design with a back-up ring, of one of four kinds, in a groove widened for it."""
    section, gland = case.ring.cross_section, case.gland
    width = max(0.35 * section, 1.2 * gland.bottom_radius)
    kinds = [{}, {"material": "nbr-90"}, {"side": "both"}]
    kinds.append({"material": "nbr-90", "face_radius": f"{section} mm"})
    backup = kinds[number % 4] | {"width": f"{width:.3f} mm"}
    wider = {"groove_width": gland.groove_width + width * (1 + ("side" in backup))}
    if gland.kind == "face":
        wider["groove_outer_diameter"] = gland.groove_outer_diameter + 2 * width
    gland = gland.replace(**{name: f"{value:.3f} mm" for name, value in wider.items()})
    return case.replace(gland=gland, backup=backup)


def outcome(options: argparse.Namespace, number: int) -> dict[str, Any]:
    """Solve one design, and print a line about it."""
    case, started = design(options.seed, number), time.process_time()
    if options.backups:
        case = backed_up(case, number)
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, options.limit, 1)
    try:
        summary = sf.solve(case).summary
        verdict = "extruded" if "extruded_at_MPa" in summary else "answered"
    except sf.SolveError as error:
        summary, verdict = error.result.summary, f"FAILED {error}"
    except TooSlow:
        summary, verdict = {"states": {}}, "FAILED at the time limit"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    states = list(summary["states"].values())
    seconds = time.process_time() - started
    shear = case.ring.material.hyperelastic.shear_modulus
    print(
        f"{number:3} {case.gland.kind:6} d {case.ring.cross_section:.2f} G {shear:.1f} "
        f"gap {case.layout.clearance:.2f} friction {case.gland.friction:.2f} "
        f"{case.steps[1].pressure:4.1f} MPa {len(case.steps)} steps {seconds:5.1f} s "
        f"{list(summary.get('convergence', {}).values())} "
        f"extrusion {states[-1]['extrusion_mm'] if states else 0:.2f} {verdict}",
        flush=True,
    )
    imbalance = max((state["convergence"]["force_imbalance"] for state in states), default=0.0)
    return {
        "verdict": verdict,
        "seconds": seconds,
        "imbalance": imbalance,
        "steps": len(case.steps),
    }


def main() -> None:
    """Run the envelope and print its figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("seed", 1), ("count", 300), ("jobs", 2), ("limit", 900)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--backups", action="store_true")
    parser.add_argument("--only", type=lambda text: [int(n) for n in text.split(",")])
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        rows = list(pool.map(partial(outcome, options), options.only or range(options.count)))
    for label, steps in (("Static", {2}), ("With strokes", {3}), ("All", {2, 3})):
        if chosen := [row for row in rows if row["steps"] in steps]:
            verdicts = [row["verdict"] for row in chosen]
            print(
                f"{label}: {verdicts.count('answered') + verdicts.count('extruded')} of "
                f"{len(chosen)} answered, {verdicts.count('extruded')} of them as extruded; "
                f"median {statistics.median(row['seconds'] for row in chosen):.2f} s of CPU; "
                f"worst force imbalance {max(row['imbalance'] for row in chosen):.1e}"
            )


if __name__ == "__main__":
    main()
