"""The figures of docs/benchmarks/maps.md: heat maps and regions beside their peers."""

import argparse
import itertools
from pathlib import Path

import numpy as np
import scipy.stats
import shapely

import dpwidth
from benchmarks import map_peers, map_sets
from benchmarks.common import header, row, turned
from benchmarks.map_peers import PEERS, people_in, range_error, rows_in, squares

#: The peers protect adding or removing a row, so they have half of our ε.
PEERS_EPSILON = 1 / 2
DPBENCH_EPSILON = 0.1
FEW = 2000


def people_in_squares(heatmap, lows, highs):
    return heatmap.count_in(shapely.box(*lows.T, *highs.T)).people


def range_errors(points, bounds, seed):
    """Each peer's, ours, and ours with looser bounds."""
    rng = np.random.default_rng(seed)
    asked = squares(points, rng)
    found = [people_in(peer(points, bounds, PEERS_EPSILON, rng), *asked) for peer in PEERS.values()]
    for each in (bounds, map_sets.looser(bounds, rng)):
        found.append(people_in_squares(dpwidth.heatmap(points, each, 1, seed=seed), *asked))
    true = rows_in(points, *asked)
    return [range_error(each, true, len(points)) for each in found]


def ranges(sets, runs):
    header("Range error", "set", "rows", *PEERS, "`heatmap`", "÷ best peer", "loose ÷ own bounds")
    ratios = []
    for name, (points, bounds) in sets.items():
        *peers, ours, loose = medians(range_errors, runs, points, bounds)
        ratios.append((ours / min(peers), loose / ours))
        row(name, f"{len(points):,}", *peers, ours, *ratios[-1])
    row("geometric mean", *[""] * (len(PEERS) + 2), *geometric_means(ratios))


def strip_errors(seed):
    """In the strip's own frame it is a unit square, and the squares are drawn there."""
    rng = np.random.default_rng(seed)
    own, frame = rng.uniform(-0.5, 0.5, (5000, 2)), turned(np.diag([1, 0.001]), rng)
    points, asked = own @ frame, squares(own, rng)
    boxes = shapely.box(*asked[0].T, *asked[1].T)
    polygons = shapely.transform(boxes, lambda places: places @ frame)
    found = [
        map_peers.people_in_polygons(peer(points, map_sets.SQUARE, PEERS_EPSILON, rng), polygons)
        for peer in PEERS.values()
    ]
    found.append(dpwidth.heatmap(points, map_sets.SQUARE, 1, seed=seed).count_in(polygons).people)
    return [range_error(each, rows_in(own, *asked), len(own)) for each in found]


def thin(_, runs):
    header("5,000 points in a rotated 1 × 0.001 strip", *PEERS, "`heatmap`", "÷ best peer")
    *peers, ours = medians(strip_errors, runs)
    row(*peers, ours, ours / min(peers))


def region_figures(points, bounds, size, seed):
    rng = np.random.default_rng(seed)
    points = rng.permutation(points)[:size]
    found = dpwidth.region(points, bounds, 1, seed=seed)
    held = found.contains(points).mean()
    tree = map_peers.privtree(points, bounds, PEERS_EPSILON, rng)
    area = map_peers.Smoothed(tree, points, bounds).area(held)
    return 100 * abs(held - 0.95), 100 * found.min_coverage, found.area / area


def regions(sets, runs):
    columns = "points from 95%", "promised %", "area ÷ PrivTree's"
    header("Regions", "set", *columns, *(f"of {FEW:,}: {column}" for column in columns))
    table = []
    for name, (points, bounds) in sets.items():
        sizes = len(points), FEW
        table.append([x for n in sizes for x in medians(region_figures, runs, points, bounds, n)])
        row(name, *table[-1])
    row("geometric mean", *geometric_means(table))


def in_ranges(counts, rectangles):
    sums, (x0, y0, x1, y1) = np.pad(counts.cumsum(0).cumsum(1), (1, 0)), rectangles.T
    return sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0]


def dpbench_figures(counts, rectangles, seed):
    """The errors of plain Laplace noise, of the heat map, and of one in bounds that are up to a
    quarter longer at each end, so that its cells miss the grid. Then how far the total is off."""
    rng, true = np.random.default_rng(seed), in_ranges(counts, rectangles)
    points = np.argwhere(counts).repeat(counts[counts > 0], axis=0) + rng.random((counts.sum(), 2))
    found = [in_ranges(rng.laplace(counts, 1 / DPBENCH_EPSILON), rectangles)]
    own = np.outer(counts.shape, [0, 1])
    maps = [
        dpwidth.heatmap(points, bounds.tolist(), DPBENCH_EPSILON, adjacency="add-remove", seed=seed)
        for bounds in (own, own + np.outer(counts.shape, [-1, 1]) * rng.random((2, 2)) / 4)
    ]
    found += [people_in_squares(each, rectangles[:, :2], rectangles[:, 2:]) for each in maps]
    return *(np.sqrt(np.mean((each - true) ** 2)) for each in found), maps[0].count - len(points)


def dpbench(folder, runs):
    columns = "plain Laplace", "best peer", "`heatmap`", "÷ best peer", "off the grid", "excess"
    header("DPBench", "set", "rows", *columns)
    seeds = itertools.count()
    for power in (4, 5, 6):
        (sets, rectangles), ratios, excess = map_sets.dpbench(folder, power), [], []
        for name, (counts, peer) in sets.items():
            figures = [dpbench_figures(counts, rectangles, next(seeds)) for _ in range(runs)]
            plain, ours, shifted, _ = np.median(figures, axis=0).tolist()
            ratios.append([ours / peer, shifted / peer])
            excess.extend(each[-1] for each in figures)
            row(name[:-2], f"{10**power:,}", plain, peer, ours, *ratios[-1], "")
        total = f"{np.mean(excess):.0f} ± {scipy.stats.sem(excess):.0f}"
        row("all", f"{10**power:,}", "", "", "", *geometric_means(ratios), total)


def medians(measure, runs, *arguments):
    return np.median([measure(*arguments, seed) for seed in range(runs)], axis=0).tolist()


def geometric_means(table):
    return np.exp(np.log(np.maximum(table, 1e-3)).mean(axis=0)).tolist()


TABLES = {table.__name__: table for table in (ranges, thin, regions, dpbench)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="FOLDER", help="more maps: index.json, dpbench.npz")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--table", action="append", choices=TABLES, help="else all of them")
    asked = parser.parse_args()
    real = map_sets.shipped() | (map_sets.in_folder(asked.data) if asked.data else {})
    for name in asked.table or TABLES:
        if name != "dpbench":
            for sets in [real] if name == "thin" else [real, map_sets.made_up()]:
                TABLES[name](sets, asked.runs)
        elif asked.data and Path(asked.data, map_sets.DPBENCH).exists():
            dpbench(asked.data, asked.runs)
        elif asked.table:
            parser.error(f"the table dpbench needs --data, with a {map_sets.DPBENCH}")


if __name__ == "__main__":
    main()
