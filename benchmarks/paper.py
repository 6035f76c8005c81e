"""Compare the paper's algorithms with the default. It prints docs/benchmarks/paper.md.

python -m benchmarks.paper [--plot docs/images/paper.png] [--runs 3]
"""

import argparse
import math
import time
from functools import partial
from statistics import median

import numpy as np
import shapely
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull

import dpwidth

BOUNDS = [(-1, 1), (-1, 1)]
GAMMA, TAU = 0.25, 2**-16
SMALL = [25, 50, 100, 200, 500]
METHODS = {"paper": partial(dpwidth.paper.slab, tau=TAU), "default": dpwidth.slab}
SERIES = [
    ("paper", 1, SMALL),
    ("default", 1, [*SMALL, 10**4, 10**6]),
    ("paper", 10**6, SMALL),
    ("default", 10**6, SMALL),
]
PANELS = ["CPU seconds", "People promised outside", "People really outside"]


def timed(call):
    """Processor time, over all threads, so that other work on the machine matters less."""
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def strip(rows, seed):
    """Uniform points in a turned rectangle of 1.2 by 0.04."""
    turn = [[0.6, 0.8], [-0.8, 0.6]]
    return np.random.default_rng(seed).uniform(-1, 1, (rows, 2)) * [0.6, 0.02] @ turn


def true_width(points):
    return shapely.minimum_width(shapely.multipoints(points[ConvexHull(points).vertices])).length


def measure(method, epsilon, rows, seed):
    points = strip(rows, seed)
    seconds, found = timed(lambda: METHODS[method](points, BOUNDS, epsilon, gamma=GAMMA, seed=seed))
    outside = (~found.contains(points)).sum()
    return seconds, found.max_outside, outside, found.width / true_width(points)


def compare_slabs(runs):
    print("| method | ε | n | CPU seconds | promised outside | really outside | width ÷ true |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    results = []
    for method, epsilon, sizes in SERIES:
        results.append([])
        for rows in sizes:
            found = np.median([measure(method, epsilon, rows, s) for s in range(runs)], axis=0)
            results[-1].append(found)
            print(
                f"| {method} | {epsilon:,} | {rows:,} | {found[0]:.3f} | {found[1]:,.0f} "
                f"| {found[2]:,.0f} | {found[3]:.2f} |",
                flush=True,
            )
    return results


def fewest_outside(rim, width):
    """An upper bound on the rows that a slab of this width must leave out, over 180 directions."""
    counts = []
    for angle in np.linspace(0, math.pi, 180, endpoint=False):
        heights = rim @ [math.cos(angle), math.sin(angle)]
        counts.append((np.abs(heights) > width / 2).sum())
    return min(counts)


def compare_widths(runs=20):
    points = np.random.default_rng(0).normal(size=(10**6, 2))
    hull = median(timed(lambda: ConvexHull(points))[0] for _ in range(5))
    best, radii = true_width(points), np.hypot(*points.T)
    print(f"\nH = {hull:.3f} CPU seconds\n")
    print("| method | time ÷ H | promised outside | really outside | width ÷ true | bounds met |")
    print("|---|--:|--:|--:|--:|--:|")
    for method in ("svt", "default"):
        rows, met = [], 0
        for seed in range(runs):
            call = partial(dpwidth.width, points, [(-10, 10)] * 2, 1, method=method, seed=seed)
            seconds, found = timed(call)
            outside = fewest_outside(points[radii > found.width / 2], found.width)
            met += outside <= found.max_outside and found.width <= 1.05 * best + found.resolution
            rows.append((seconds / hull, found.max_outside, outside, found.width / best))
        ratio, promised, outside, width = np.median(rows, axis=0)
        print(
            f"| {method} | {ratio:.2f} | {promised:.0f} | {outside:.0f} | {width:.2f} "
            f"| {met} of {runs} |"
        )


def plot(results, path):
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 3), PANELS, strict=True)):
        for (method, epsilon, sizes), found in zip(SERIES, results, strict=True):
            axes.plot(
                sizes,
                [row[column] for row in found],
                ("o" if method == "paper" else "x") + ("-" if epsilon == 1 else "--"),
                color="tab:orange" if method == "paper" else "tab:blue",
                label=f"{method}, ε = {epsilon:,}",
            )
        axes.set(title=title, xlabel="n", xscale="log", yscale="symlog" if column else "log")
        if column:
            axes.set_ylim(-0.5, 3 * max(row[column] for found in results for row in found))
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", help="where to save the plot")
    parser.add_argument("--runs", type=int, default=3, help="runs for each row of the first table")
    options = parser.parse_args()
    dpwidth.slab(strip(10**4, 0), BOUNDS, 1, seed=0)  # Loads the compiled kernels.
    slabs = compare_slabs(options.runs)
    compare_widths()
    if options.plot:
        plot(slabs, options.plot)
