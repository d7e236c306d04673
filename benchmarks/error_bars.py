"""Check the error that `--accuracy` states against a much finer solution, on random designs.

Usage: python benchmarks/error_bars.py [--seed N] [--count N] [--jobs N] [--accuracy "5 %"]

A design is covered if every figure's stated error reaches the solution at a refinement of 5.6,
which has about thirty times the unknowns. Designs with strokes are taken without them, and
face seals without the search for their leak lift, which has no error bar.
"""

import argparse
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from envelope import design

import seal_fem as sf

FINEST = 5.6


def shares(seed: int, accuracy: str, number: int) -> list[float]:
    """Return each figure's distance from the finer solution over its stated error."""
    case = design(seed, number)
    case = case.replace(steps=[sf.Install(find_leak_lift=False), case.steps[1]])
    try:
        estimate = sf.solve(case, accuracy=accuracy)["accuracy"]
        finer = sf.solve(case.replace(solver={"refinement": FINEST}))
        found = [
            abs(figure["value"] - finer[path]) / figure["error"]
            for path, figure in estimate["figures"].items()
        ]
    except (sf.SolveError, KeyError) as error:
        print(f"{number:3} FAILED {error}", flush=True)
        return [float("inf")]
    errors = " ".join(f"{figure['relative_error']:.2%}" for figure in estimate["figures"].values())
    print(
        f"{number:3} at {estimate['refinements'][-1]:g}: stated {errors}; used "
        + " ".join(f"{share:.2f}" for share in found),
        flush=True,
    )
    return found


def main() -> None:
    """Print how many designs are covered."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("seed", 1), ("count", 30), ("jobs", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--accuracy", default="5 %")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        rows = list(pool.map(partial(shares, options.seed, options.accuracy), range(options.count)))
    print(
        f"{sum(max(row) <= 1 for row in rows)} of {len(rows)} designs are covered; the median "
        f"figure is off by {statistics.median(share for row in rows for share in row):.2f} of its "
        "stated error"
    )


if __name__ == "__main__":
    main()
