"""The figures of docs/benchmarks/counts.md: choropleths beside Laplace noise, at ε = 1."""

import tempfile
import time
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import shapely

import dpwidth
from benchmarks import map_sets
from benchmarks.common import arguments, header, hull_time, row

SCALES = {"replace": 2, "add-remove": 1}
CAPS = np.unique(np.geomspace(1, 128, 29).round())
# The squares are set off from round numbers, so that no row lies on an edge.
ORIGIN = 1e-6 / 3


def squares(points, side):
    """The squares of a lattice that hold a row, and each row's. They stand for a city's beats."""
    lows, square = np.unique(np.floor((points - ORIGIN) / side), axis=0, return_inverse=True)
    return shapely.box(*(lows * side + ORIGIN).T, *((lows + 1) * side + ORIGIN).T), square


def laplace_error(counts, true, scale, rng):
    return abs(np.maximum(rng.laplace(counts, scale, (40, *true.shape)), 0) - true).mean()


def by_row(sets, _, runs):
    columns = "Laplace", "`choropleth`", "ratio", "% of intervals that hold"
    header("By row", "set", "districts", "adjacency", *columns)
    for name, (points, bounds) in sets.items():
        districts, square = squares(points, np.ptp(points, axis=0).max() / 40)
        true = np.bincount(square)
        for adjacency, scale in SCALES.items():
            keywords = {"districts": districts, "adjacency": adjacency}
            made = [dpwidth.choropleth(points, bounds, 1, seed=s, **keywords) for s in range(runs)]
            ours = np.mean([abs(each.counts - true) for each in made])
            held = np.mean([(each.low <= true) & (true <= each.high) for each in made])
            peer = laplace_error(true, true, scale, np.random.default_rng(0))
            row(name, len(true), adjacency, peer, ours, ours / peer, 100 * held)


def made_up_incidents():
    rng = np.random.default_rng(0)
    address = np.arange(20_000).repeat(np.ceil(rng.lognormal(0, 1.3, 20_000)).astype(int))
    homes, shares = map_sets.cloud(rng, 20_000).clip(-1, 1), [0.5, 0.25, 0.15, 0.08, 0.02]
    return homes[address], map_sets.SQUARE, address, rng.choice(5, len(address), p=shares)


def houston(folder):
    table = pd.read_csv(Path(folder, "houston_crime.csv.gz"))
    table = table[table.longitude.between(-97, -94) & table.latitude.between(28, 31)]
    points, bounds = table[["longitude", "latitude"]].to_numpy(), [(-97, -94), (28, 31)]
    return points, bounds, pd.factorize(table.unit)[0], pd.factorize(table.offense)[0]


def by_group(_, incidents, runs):
    columns = "peer", "its cap", "`choropleth`", "our cap", "ratio"
    header("Incidents by kind", "set", "side", "cells", "adjacency", *columns)
    rng = np.random.default_rng(0)
    for name, (points, bounds, address, kind) in incidents.items():
        turn = pd.Series(address).sample(frac=1, random_state=0).pipe(lambda s: s.groupby(s))
        turn, kinds = turn.cumcount().sort_index().to_numpy(), range(kind.max() + 1)
        for side in (0.05, 0.1):
            districts, square = squares(points, side)
            cell, cells = kind * len(districts) + square, len(kinds) * len(districts)
            true, *kept = (np.bincount(cell, turn < cap, cells) for cap in (np.inf, *CAPS))
            for adjacency, scale in SCALES.items():
                tried = zip(kept, CAPS, strict=True)
                peer, best = min((laplace_error(k, true, scale * c, rng), c) for k, c in tried)
                keywords = {"by": kind, "groups": kinds, "person": address, "counting": "rows"}
                keywords |= {"districts": districts, "adjacency": adjacency}
                made = [
                    dpwidth.by_group(dpwidth.choropleth, points, bounds, 1, seed=seed, **keywords)
                    for seed in range(runs)
                ]
                found = np.array([[each.counts for each in run.values()] for run in made])
                ours, cap = abs(found.reshape(runs, -1) - true).mean(), [m[0].cap for m in made]
                row(name, side, cells, adjacency, peer, best, ours, np.median(cap), ours / peer)


def people(_, incidents, runs):
    columns = "% of totals that hold", "median `count_error`", "median error"
    header("Addresses by kind", "set", "call", *columns)
    for name, (points, bounds, address, kind) in incidents.items():
        true = pd.Series(address).groupby(kind).nunique().to_numpy()
        calls = {dpwidth.choropleth: {"districts": squares(points, 0.1)[0]}, dpwidth.heatmap: {}}
        for call, own in calls.items():
            own |= {"by": kind, "groups": range(len(true)), "person": address}
            made = [dpwidth.by_group(call, points, bounds, 1, seed=s, **own) for s in range(runs)]
            off = abs(np.array([list(each.counts.values()) for each in made]) - true)
            errors = np.array([list(each.count_errors.values()) for each in made])
            row(
                name, call.__name__, 100 * np.mean(off <= errors), *np.median([errors, off], (1, 2))
            )


def speed(*_):
    header("10⁷ rows in 3,000 districts, by the clock", "from", "H")
    rng, bounds = np.random.default_rng(0), {"x": (-1, 1), "y": (-1, 1)}
    frame = shapely.box(-1, -1, 1, 1)
    cells = shapely.voronoi_polygons(shapely.multipoints(rng.uniform(-1, 1, (3000, 2))))
    straight = shapely.segmentize(shapely.intersection(shapely.get_parts(cells), frame), 0.002)
    districts = shapely.transform(straight, lambda xy: xy + 0.002 * np.sin(300 * xy[:, ::-1]))
    points, hull = rng.uniform(-1, 1, (10**7, 2)), hull_time()
    dpwidth.choropleth(points[:9], bounds, 1, districts=frame)
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(points.round(6), columns=list(bounds))
        table.to_parquet(parquet := Path(folder, "rows.parquet"))
        dpwidth.choropleth(parquet, bounds, 1, districts=frame)
        table.to_csv(text := Path(folder, "rows.csv"), index=False)
        sources = {"memory": points, "Parquet": parquet, "CSV": text}
        for name, source in (sources | {"Dask": da.from_array(points, (10**6, 2))}).items():
            # In another order each time, so that no run has the last one's index.
            districts, start = np.roll(districts, 1), time.perf_counter()
            dpwidth.choropleth(source, bounds, 1, districts=districts)
            row(name, (time.perf_counter() - start) / hull)


TABLES = {table.__name__: table for table in (by_row, by_group, people, speed)}


def main():
    asked = arguments(__doc__, TABLES)
    sets, incidents = map_sets.shipped(), {"made up": made_up_incidents()}
    if asked.data:
        sets |= map_sets.in_folder(asked.data)
        incidents["Houston"] = houston(asked.data)
    for name in asked.table:
        TABLES[name](sets, incidents, asked.runs)


if __name__ == "__main__":
    main()
