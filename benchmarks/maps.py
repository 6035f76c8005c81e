"""The figures of docs/benchmarks/maps.md: heat maps and regions beside their peers, at ε = 1."""

import argparse
import statistics
import time
import tracemalloc

import numpy as np
import shapely
from scipy.spatial import ConvexHull

import dpwidth
from benchmarks import map_peers, map_sets
from benchmarks.common import gaussian, header, row, strip, turned
from benchmarks.map_peers import PEERS, Boxes, people_in, range_error, rows_in, squares
from dpwidth.geometry.sketch import PIXEL, PIXELS

#: The peers protect adding or removing a row, so they have half of our ε.
PEERS_EPSILON = 1 / 2
FEW = 2000


def people_in_squares(heatmap, lows, highs):
    """What `count_in` gives. Upright cells take a shortcut to it."""
    if heatmap.window is not None:
        return heatmap.count_in(shapely.box(*lows.T, *highs.T)).people
    sketch, cells = heatmap.sketch, np.arange(heatmap.cells)
    starts, ends = (sketch.placed(cells, PIXELS + side).reshape(-1, 2) for side in (0, PIXEL))
    return people_in(Boxes(starts, ends - starts, sketch.pixels.ravel()), lows, highs)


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


def district_figures(points, bounds, seed):
    asked = tuple(each[:100] for each in squares(points, np.random.default_rng(seed)))
    heatmap, true = dpwidth.heatmap(points, bounds, 1, seed=seed), rows_in(points, *asked)
    people, error, low, high = heatmap.count_in(shapely.box(*asked[0].T, *asked[1].T))
    return 100 * np.mean(abs(people - true) <= error), 100 * np.mean((low <= true) & (true <= high))


def districts(sets, runs):
    header("Counts in squares", "set", "% within `error`", "% from `low` to `high`")
    for name, (points, bounds) in sets.items():
        figures = [district_figures(points, bounds, seed) for seed in range(min(runs, 3))]
        row(name, *np.mean(figures, axis=0).tolist())


def processor_time(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def speed(*_):
    header("Processor time and memory", "rows", "set", "call", "time in H", "peak MB", "input MB")
    rng = np.random.default_rng(0)
    million = rng.normal(size=(10**6, 2))
    dpwidth.region(million[:5000], [(-9, 9)] * 2, 1)
    for rows in (10**6, 10**7):
        for name, make in {
            "Gaussian": lambda n: gaussian(rng, n, 1, 1),
            "towns": lambda n: (map_sets.towns(rng, n), map_sets.SQUARE),
            "even": lambda n: (map_sets.even(rng, n), map_sets.SQUARE),
            "strip": lambda n: strip(rng, n, 0.001),
        }.items():
            points, bounds = make(rows)
            hull = statistics.median(processor_time(ConvexHull, million) for _ in range(3))
            for call in (dpwidth.heatmap, dpwidth.region):
                seconds = processor_time(call, points, bounds, 1)
                tracemalloc.start()
                call(points, bounds, 1)
                sizes = tracemalloc.get_traced_memory()[1] / 1e6, points.nbytes / 1e6
                tracemalloc.stop()
                row(f"{rows:,}", name, call.__name__, seconds / hull, *sizes)


def medians(measure, runs, *arguments):
    return np.median([measure(*arguments, seed) for seed in range(runs)], axis=0).tolist()


def geometric_means(table):
    return np.exp(np.log(np.maximum(table, 1e-3)).mean(axis=0)).tolist()


TABLES = {table.__name__: table for table in (ranges, thin, regions, districts, speed)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="FOLDER", help="more real maps, with an index.json")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--table", action="append", choices=TABLES, help="else all of them")
    asked = parser.parse_args()
    real = map_sets.shipped() | (map_sets.in_folder(asked.data) if asked.data else {})
    for name in asked.table or TABLES:
        for sets in [real] if name in ("thin", "speed") else [real, map_sets.made_up()]:
            TABLES[name](sets, asked.runs)


if __name__ == "__main__":
    main()
