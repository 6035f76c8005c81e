"""Promises, coverage and adjacency, for docs/benchmarks/coverage.md.

`python -m benchmarks.coverage [--sets FOLDER] [--runs N] [PART ...]`. FOLDER has further tables,
and an index.json with entries such as "name": {"file": "name.csv", "bounds": {"x": [0, 9]}}.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import dpwidth
from benchmarks import baselines
from benchmarks.common import REAL, gaussian, header, hull_time, real, row, seconds


def tables(folder):
    """Each set's rows within its bounds, and those bounds."""
    found = {name.split(".")[0]: real(name) for name in REAL}
    index = {} if folder is None else json.loads((folder / "index.json").read_text())
    for name, entry in index.items():
        points = pd.read_csv(folder / entry["file"])[list(entry["bounds"])].to_numpy(float)
        bounds = list(entry["bounds"].values())
        low, high = np.transpose(bounds)
        found[name] = points[((low <= points) & (points <= high)).all(axis=1)], bounds
    return found


def six_columns(rows):
    return gaussian(np.random.default_rng(6), rows, 2, 1, 0.7, 0.5, 0.3, 0.1)


def subset(points, people, seed):
    return np.random.default_rng(seed).permutation(points)[:people] if people else points


def outside_and_promise(call, points, bounds, runs, **keywords):
    """The medians of the rows outside, of `max_outside`, and of their difference."""
    found = [call(points, bounds, 1, seed=run, **keywords) for run in range(runs)]
    outside = np.array([(~shape.contains(points)).sum() for shape in found])
    promised = np.array([shape.max_outside for shape in found])
    return [round(np.median(each)) for each in (outside, promised, promised - outside)]


def promises(sets, runs):
    parts = ("outside", "promised", "excess")
    columns = (f"{shape}: {part}" for shape in ("slab", "box") for part in parts)
    header(f"Promises, medians of {runs}", "data", *columns, "add-remove slab: outside")
    totals = np.zeros(2)
    for name, data in sets.items():
        slab, box = (outside_and_promise(c, *data, runs) for c in (dpwidth.slab, dpwidth.box))
        fewer = outside_and_promise(dpwidth.slab, *data, runs, adjacency="add-remove")[0]
        totals += slab[0], fewer
        row(name, *slab, *box, fewer)
    print(f"\nA slab leaves out {totals[0] / len(sets):.1f} on average;", end=" ")
    print(f"with add-remove {totals[1] / totals[0]:.2f} times as many.")


def shortest(heights, held):
    heights = np.sort(heights)
    return (heights[held - 1 :] - heights[: len(heights) - held + 1]).min()


def thinnest(points, share, starts):
    """The least width found to hold this share, by local search from each start and in the plane
    from 720 directions. A sample of 20,000 rows steers the search."""
    few = subset(points, 20_000, 0)

    def width(direction, rows=few):
        return shortest(rows @ direction / np.linalg.norm(direction), round(share * len(rows)))

    starts = [*starts, np.linalg.eigh(np.cov(few.T))[1][:, 0]]
    if points.shape[1] == 2:
        angles = np.linspace(0, np.pi, 720, endpoint=False)
        starts.append(min(np.column_stack([np.cos(angles), np.sin(angles)]), key=width))
    options = {"method": "Nelder-Mead", "options": {"maxfev": 150}}
    ends = [minimize(width, start, **options).x for start in starts]
    return min(width(direction, points) for direction in (*starts, *ends))


def side_ratio(points, widths, held):
    """The geometric mean of the sides, over that of the principal-axes box that holds as many:
    the one with sides in proportion to the standard deviations, about the mean."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    reach = np.quantile(abs(centred @ axes / np.sqrt(variances)).max(axis=1), held)
    return np.exp(
        np.log(np.maximum(widths, 1e-12) / (2 * reach * np.sqrt(np.sort(variances)))).mean()
    )


def boxes(points, bounds, people, coverage, runs):
    """For each run: the share held, `min_coverage`, and the ratio of the sides."""
    figures = []
    for run in range(runs):
        rows = subset(points, people, run)
        box = dpwidth.box(rows, bounds, 1, coverage=coverage, seed=run)
        held = box.contains(rows).mean()
        figures.append((held, box.min_coverage, side_ratio(rows, box.widths, held)))
    return np.array(figures)


def slabs(points, bounds, people, coverage, runs):
    """The medians of the share held and of `min_coverage`, and the width over the best found."""
    rows = subset(points, people, 0)
    found = [dpwidth.slab(rows, bounds, 1, coverage=coverage, seed=run) for run in range(runs)]
    held = [slab.contains(rows).mean() for slab in found]
    middle = np.argsort(held)[runs // 2]
    ratios = [
        slab.width / thinnest(rows, share, [slab.direction, found[middle].direction])
        for slab, share in list(zip(found, held, strict=True))[:5]
    ]
    return held[middle], np.median([slab.min_coverage for slab in found]), np.median(ratios)


def shares(sets, runs):
    columns = ("held", "promised", "width ÷ best found", "held", "promised", "sides ÷ principal")
    header(f"Slab, then box; medians of {runs}", "data", "people", "asked", *columns)
    for name, (points, bounds) in sets.items():
        for people, coverage in ((0, 0.95), (0, 0.5), (3000, 0.95)):
            if len(points) < max(3000, 2 * people):
                continue
            terms = points, bounds, people, coverage, runs
            cells = [*slabs(*terms), *np.median(boxes(*terms), axis=0)]
            texts = (f"{x:.2f}" if i % 3 == 2 else f"{x:.1%}" for i, x in enumerate(cells))
            row(name, f"{people or len(points):,}", f"{coverage:.0%}", *texts)


def few(sets, runs):
    columns = ("held in nine of ten", "sides ÷ principal")
    names = (f"{name}: {column}" for name in ("box", "quantiles") for column in columns)
    header(f"Few people, asked for 95%, {4 * runs} runs", "data", "people", *names)
    for name, (points, bounds) in (sets | {"six columns": six_columns(10_000)}).items():
        for people in (500, 1500):
            ours, theirs = boxes(points, bounds, people, 0.95, 4 * runs)[:, ::2], []
            for run in range(4 * runs):
                rows = subset(points, people, run)
                low, high = baselines.quantile_box(
                    rows, bounds, 1, 0.95, np.random.default_rng(run)
                )
                held = ((low <= rows) & (rows <= high)).all(axis=1).mean()
                theirs.append((held, side_ratio(rows, np.sort(high - low), held)))
            cells = [
                cell
                for held, ratios in (ours.T, np.transpose(theirs))
                for cell in (f"{np.quantile(held, 0.1):.1%}", f"{np.median(ratios):.2f}")
            ]
            row(name, f"{people:,}", *cells)


def speed(sets, runs):
    header(f"A slab of the flights, in H; median of {runs}", "asked", "time")
    unit = hull_time()
    for coverage in (0.95, 0.5):
        terms = {"epsilon": 1, "coverage": coverage}
        times = [seconds(dpwidth.slab, *sets["flights"], **terms, seed=s) for s in range(runs + 1)]
        row(f"{coverage:.0%}", np.median(times[1:]) / unit)


PARTS = {part.__name__: part for part in (promises, shares, few, speed)}


def main(arguments=()):
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--sets", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    asked = parser.parse_args(arguments)
    sets = tables(asked.sets)
    for part in asked.parts:
        PARTS[part](sets, asked.runs)


if __name__ == "__main__":
    main(None)
