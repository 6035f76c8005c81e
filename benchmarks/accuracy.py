"""Width and rows outside, beside two baselines. `python -m benchmarks.accuracy [RUNS]`"""

import sys
from fractions import Fraction

import numpy as np
from matplotlib.figure import Figure

import dpwidth
from benchmarks import baselines
from benchmarks.common import IMAGES, REAL, header, real, row, strip
from dpwidth.algorithms.ladder import Ladder
from dpwidth.readers.containers import take_in
from dpwidth.search.slab import Search
from dpwidth.terms.bounds import Domain


def ours(points, bounds, epsilon, rng):
    slab = dpwidth.slab(points, bounds, epsilon, seed=int(rng.integers(2**32)))
    return slab.direction, slab.low, slab.high


METHODS = {"dpwidth": ours, "OpenDP PCA": baselines.opendp_pca, "whitening": baselines.whitening}
BASE = {"rows": 10_000, "ε": 1.0, "thickness": 0.01, "bounds ±": 1}
SWEEPS = {
    "rows": [1000, 10_000, 100_000],
    "ε": [0.1, 1.0, 10.0],
    "thickness": [0.0001, 0.01, 1.0],
    "bounds ±": [1, 30, 1000],
}


def best_width(points, bounds, outside):
    """The least width that leaves out `outside` rows, to 0.5%, from the exact search."""
    kept = take_in(points, Domain.checked(bounds)).points
    widths, search = Ladder.of(kept.grid, Fraction(201, 200)).widths, Search(kept)
    rung = search.first_fit(widths, [outside] * len(widths))
    return float(widths[rung] * kept.grid.step)


def score(method, points, bounds, epsilon, runs):
    """The median rows outside, and the median width over the best that leaves out as many."""
    rng, widths, outside = np.random.default_rng(0), [], []
    for _ in range(runs):
        direction, low, high = method(points, bounds, epsilon, rng)
        heights = points @ direction
        widths.append(high - low)
        outside.append(int(((heights < low) | (heights > high)).sum()))
    typical = int(np.median(outside))
    # A slab that holds less than half of the rows has no best to be compared with.
    best = best_width(points, bounds, typical) if 2 * typical < len(points) else np.nan
    return typical, float(np.median(widths) / best)


def compare(name, points, bounds, epsilon, runs):
    scores = [score(method, points, bounds, epsilon, runs) for method in METHODS.values()]
    row(name, *(cell for pair in scores for cell in pair))
    return scores


def main(runs=9):
    columns = [f"{name}: {what}" for name in METHODS for what in ("outside", "width / best")]
    header(f"Real data at ε=1, medians of {runs}", "data", *columns)
    for name in REAL:
        compare(name, *real(name), 1.0, runs)

    header(f"Strips; all else as in {BASE}", "varied", *columns)
    figure = Figure(figsize=(11, 5), layout="constrained")
    panels = figure.subplots(2, len(SWEEPS), sharex="col", sharey="row")
    for (key, values), pair in zip(SWEEPS.items(), panels.T, strict=True):
        results = []
        for value in values:
            rows, epsilon, thickness, loose = (BASE | {key: value}).values()
            data = strip(np.random.default_rng(1), rows, thickness, loose)
            results.append(compare(f"{key} {value:g}", *data, epsilon, runs))
        for panel, lines in zip(pair, np.transpose(results), strict=True):
            for name, line in zip(METHODS, lines, strict=True):
                panel.loglog(values, np.maximum(line, 1), "o-", label=name)
        pair[1].set_xlabel(key)
    panels[0, 0].set_ylabel("rows outside (0 shown as 1)")
    panels[1, 0].set_ylabel("width / best")
    panels[1, 0].legend()
    figure.savefig(IMAGES / "accuracy.png", dpi=90)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
