"""Time `auto` beside each method that it may choose, or with --fit print the planner's weights."""

import argparse
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np
from timing import measure_best_seconds, print_row, print_table

from batchsig import batch_verify, experiments, get_scheme
from batchsig._linear import costs

SCHEMES = (
    "ed25519",
    "ecdsa-p256",
    "ecdsa-p256:encoding=recoverable",
    "ecdsa-p384",
    "ecdsa-secp256k1",
    "ecdsa-secp256k1:encoding=recoverable",
    "bip340",
)
SIZES = (3, 4, 5, 6, 8, 9, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 256, 512, 1024, 4096)
METHODS = ("auto", "individual", "straus", "pippenger", "two-pass")


class Cell(NamedTuple):
    """The measured times of each method, for one count of rows and of keys."""

    rows: int
    keys: int
    selected_method: str
    parsing_seconds: float
    seconds: dict[str, float]

    @property
    def regret(self):
        return self.seconds["auto"] / min(self.seconds.values())


def measure_cells(scheme):
    methods = [method for method in METHODS if method in scheme.methods]
    for rows in SIZES:
        for keys in sorted({max(rows // uses, 1) for uses in (1, 2, 4, 8, 16, 32, 64, rows)}):
            batch = experiments.workload(scheme, rows, keys)[0]
            calls = [partial(batch_verify, batch, name, threads=1) for name in methods]
            steps = [calls[0]().steps[0] for _ in range(4)]
            times = measure_best_seconds(*calls, budget=0.005)
            if times[0] > 1.05 * min(times):  # The difference may be noise, so measure again.
                times = list(
                    map(min, times, measure_best_seconds(*calls, budget=0.03), strict=True)
                )
            parsing_seconds = min(0.8 * min(times), *(step.seconds["prepare"] for step in steps))
            seconds = dict(zip(methods, times, strict=True))
            yield Cell(rows, keys, steps[0].method, parsing_seconds, seconds)


def compute_residuals(cells_by_scheme, lanes, weights):
    """Return log(time / cost), mostly relative to each cell's mean.

    Only differences between the methods of one cell make the planner choose incorrectly.
    """
    costs.WEIGHTS_BY_LANES[lanes] = costs.CostWeights(*weights)
    residuals = []
    for scheme, cells in cells_by_scheme.items():
        model = costs.CurveCosts(scheme.traits, lanes)
        logs = [
            np.log(
                [
                    (time - cell.parsing_seconds)
                    / getattr(model, "estimate_" + name.replace("-", "_"))(*cell[:2])
                    for name, time in cell.seconds.items()
                    if name != "auto"
                ]
            )
            for cell in cells
        ]
        unit = median(row[0] for row in logs)
        residuals += [row - 0.7 * row.mean() - 0.3 * unit for row in logs]
    return np.concatenate(residuals)


def fit_weights(cells_by_scheme, lanes):
    """Fit the logarithms of the weights by the damped Gauss-Newton method."""
    weights = np.array(costs.WEIGHTS_BY_LANES[lanes], float)
    for _ in range(20):
        residuals, identity = (
            compute_residuals(cells_by_scheme, lanes, weights),
            np.eye(len(weights)),
        )
        jacobian = np.array(
            [compute_residuals(cells_by_scheme, lanes, weights * (1 + 0.01 * d)) for d in identity]
        )
        jacobian = (jacobian - residuals) / 0.01
        weights *= np.exp(
            -np.linalg.solve(jacobian @ jacobian.T + 0.3 * identity, jacobian @ residuals)
        )
    return [float(f"{weight:.2g}") for weight in weights]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("schemes", nargs="*", default=SCHEMES)
    arguments = parser.parse_args()
    cells_by_scheme = {
        scheme: list(measure_cells(scheme)) for scheme in map(get_scheme, arguments.schemes)
    }
    if arguments.fit:
        lanes = next(iter(cells_by_scheme)).get_native().lanes
        print(f"{lanes}: {tuple(fit_weights(cells_by_scheme, lanes))},")
        return
    print_table("Scheme", "Cells", "Worst `auto` / best", "Rows/keys over 1.1")
    for scheme, cells in cells_by_scheme.items():
        misses = [
            f"{c.rows}/{c.keys}: {c.selected_method} {c.regret:.2f}"
            for c in cells
            if c.regret > 1.1
        ]
        print_row(f"`{scheme}`", len(cells), max(c.regret for c in cells), "; ".join(misses))


if __name__ == "__main__":
    main()
