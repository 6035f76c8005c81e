"""The figures of docs/benchmarks/districts.md: how often `count_in` is within its `error`."""

import argparse
from pathlib import Path

import numpy as np
import shapely

import dpwidth
from benchmarks import map_sets
from benchmarks.audit.accuracy import SHAPES
from benchmarks.common import header, real, row, turned
from dpwidth.readers.districts import districts_from

#: In each run, for each kind of district.
DISTRICTS = 60
COLUMNS = "% within `error`", "% within the limits", "median `error`", "median miss"


def squares(points, rng):
    """Each is near a random row, and from a thirtieth of the data's extent across to all of it."""
    half = np.ptp(points, axis=0).max() * 30 ** rng.uniform(-1, 0, (DISTRICTS, 1)) / 2
    middles = rng.choice(points, DISTRICTS) + half * rng.uniform(-1, 1, (DISTRICTS, 2))
    return shapely.box(*(middles - half).T, *(middles + half).T)


def wards(points, rng):
    """Voronoi cells, half of them around random rows and half around random places."""
    low, high = points.min(axis=0), points.max(axis=0)
    near = rng.choice(points, DISTRICTS // 2) + rng.normal(
        0, max(high - low) / 100, (DISTRICTS // 2, 2)
    )
    seeds = np.vstack([near, rng.uniform(low, high, (DISTRICTS // 2, 2))])
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds)))
    return shapely.intersection(
        cells, shapely.multipoints(seeds).envelope.buffer(max(high - low) / 9)
    )


def thin_and_tied():
    rng = np.random.default_rng(0)
    strip, rails, _, tails, _, lattice = (turned(make(rng, 3000), rng) for make in SHAPES[2])
    found = {"strip": strip, "rails": rails, "heavy tails": tails, "lattice": lattice}
    found = {name: 0.8 * points / abs(points).max() for name, points in found.items()}
    found["rounded"] = (map_sets.cloud(rng, 20_000) * 17).round() / 17
    found["40 spots"] = rng.choice(rng.uniform(-0.8, 0.8, (40, 2)), 10_000)
    sets = {name: map_sets.within(points, map_sets.SQUARE) for name, points in found.items()}
    return sets | {"RAND visits": real("randhie.csv")}


def many():
    rng = np.random.default_rng(0)
    makers = map_sets.cloud, map_sets.towns
    return {
        f"large {make.__name__}": map_sets.within(make(rng, 500_000), map_sets.SQUARE)
        for make in makers
    }


def true_counts(areas, points):
    shapely.prepare(areas)
    x, y = points[points[:, 0].argsort()].T
    spans = x.searchsorted(shapely.bounds(areas)[:, ::2])
    return np.array(
        [
            shapely.contains_xy(area, x[i:j], y[i:j]).sum()
            for area, (i, j) in zip(areas, spans, strict=True)
        ]
    )


def judged(heatmap, areas, true):
    """For each district: whether `error` holds, whether the limits do, `error`, and the miss."""
    people, error, low, high = heatmap.count_in(areas)
    miss = abs(people - true)
    return np.array([miss <= error, (low <= true) & (true <= high), error, miss])


def figures(results):
    held, limited, error, miss = results
    return 100 * held.mean(), 100 * limited.mean(), float(np.median(error)), float(np.median(miss))


def random_districts(sets, runs):
    header("Random districts", "set", "rows", *COLUMNS)
    for name, (points, bounds) in sets.items():
        results = []
        for seed in range(runs):
            rng = np.random.default_rng(seed)
            areas = np.concatenate([squares(points, rng), wards(points, rng)])
            heatmap = dpwidth.heatmap(points, bounds, 1, seed=seed)
            results.append(judged(heatmap, areas, true_counts(areas, points)))
        row(name, f"{len(points):,}", *figures(np.hstack(results)))


def counties(folder, runs):
    points, bounds = map_sets.in_folder(folder)["California"]
    given = districts_from(Path(folder, "california_counties.geojson"))
    true = true_counts(given.shapes.copy(), points)
    maps = (dpwidth.heatmap(points, bounds, 1, lonlat=True, seed=seed) for seed in range(runs))
    results = np.stack([judged(heatmap, given.shapes, true) for heatmap in maps], axis=1)
    header("California's counties", "rows", *COLUMNS, "% for the worst county")
    row(f"{len(points):,}", *figures(results), 100 * results[0].mean(axis=0).min())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="FOLDER", help="more real maps, with an index.json")
    parser.add_argument("--runs", type=int, default=8)
    asked = parser.parse_args()
    real_sets = map_sets.shipped() | (map_sets.in_folder(asked.data) if asked.data else {})
    for sets in (real_sets, map_sets.made_up() | many(), thin_and_tied()):
        random_districts(sets, asked.runs)
    if "California" in real_sets:
        counties(asked.data, 2 * asked.runs)


if __name__ == "__main__":
    main()
