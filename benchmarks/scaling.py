"""How time and memory grow when `solver.refinement` gives ten times the unknowns.

    ./with-env python benchmarks/scaling.py [plates] [piston] [rod]

Each solve has a fresh process. An exponent of 1 is growth in step with the unknowns; factorising a
plane mesh costs 1.5 at best. Memory for each unknown leaves out what the libraries take by
themselves, as measured on the coarsest mesh of a lightly squeezed ring.
"""

import math
import sys
from typing import Any

from fresh_process import Run, compile_forms, plates, print_header, print_row, rod_baseline, solve

GROWTH, MAX_RUNS = 10, 5
PISTON = {
    "ring": {"size": "AS568-214", "material": "nbr-70"},
    "gland": {
        "kind": "piston",
        "bore_diameter": "31.775 mm",
        "groove_diameter": "26.086 mm",
        "groove_width": "4.8 mm",
        "radial_clearance": "0.06 mm",
    },
    "steps": [{"kind": "install"}, {"kind": "pressurize", "pressure": "1000 psi"}],
}
CASES = {"plates": plates(0.2, 0.3), "piston": PISTON, "rod": rod_baseline()}


def _unknowns(run: Run) -> int:
    return max(state["convergence"]["unknowns"] for state in run.answer["states"].values())


def _refined(case: dict[str, Any], refinement: float, repeats: int = 1) -> Run:
    return solve(case | {"solver": {"refinement": refinement}}, repeats)


def _runs(case: dict[str, Any]) -> dict[float, Run]:
    """Return runs at refinements of 1 and 2, and then on the way to tenfold unknowns."""
    runs, refinement = {1.0: _refined(case, 1, repeats=3)}, 2.0
    while refinement not in runs and len(runs) < MAX_RUNS:
        runs[refinement] = _refined(case, refinement)
        growth = _unknowns(runs[refinement]) / _unknowns(runs[1])
        if abs(growth / GROWTH - 1) < 0.07:
            break
        # Far from the default, unknowns grow as the square of the refinement.
        refinement = min(round(refinement * math.sqrt(GROWTH / growth), 2), 8)
    return dict(sorted(runs.items()))


def scale(name: str, libraries_mb: float) -> None:
    """Print a case at each refinement that was tried."""
    runs = _runs(CASES[name])
    default = runs[1]
    for refinement, run in runs.items():
        growth, slower = _unknowns(run) / _unknowns(default), run.solve_s / default.solve_s
        print_row(
            name,
            refinement,
            f"{_unknowns(run)} ({growth:.1f}x)",
            run.answer["convergence"]["factorisations"],
            f"{run.solve_s:.2f} ({slower:.1f}x)",
            f"{math.log(slower, growth):.2f}" if growth > 1 else "",
            f"{run.megabytes:.0f}",
            f"{1024 * (run.megabytes - libraries_mb) / _unknowns(run):.1f}",
        )


if __name__ == "__main__":
    compile_forms()
    least = _refined(plates(0.1, 0.0), 0.5).megabytes
    columns = "Unknowns", "Factorisations", "Solve, CPU s", "Exponent", "Peak MB", "kB an unknown"
    print_header("Case", "Refinement", *columns)
    for chosen in sys.argv[1:] or CASES:
        scale(chosen, least)
