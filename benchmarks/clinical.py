"""Intervals, bands and ellipsoids beside OpenDP and the non-private fits.

`python -m benchmarks.clinical [--nhanes FILE] [--runs N] [PART ...]`
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import dpwidth
from benchmarks import clinical_peers as peers
from benchmarks.common import REAL, ROOT, header, hull_time, row

NHANES = {"height_cm": (100, 250), "weight_kg": (0, 300), "bmi": (0, 100)}
#: Loose bounds are so many times as long, about the same middle.
LOOSE = 100
#: The spread along a flat axis, where the others' is 1.
FLATNESS = 0.1, 0.01, 1e-3, 1e-5, 0
TERMS = {"epsilon": 1, "adjacency": "add-remove"}


class Tables:
    """Every column that there is, with its bounds. No two tables have a name in common."""

    def __init__(self, nhanes, runs):
        self.runs, self._columns = runs, {}
        for name in ("flights.csv.gz", "randhie.csv"):
            self._add(pd.read_csv(ROOT / "examples" / "data" / name), REAL[name])
        if nhanes:
            self._add(pd.read_csv(nhanes), NHANES)
        made = made_up()
        self._add(made, dict.fromkeys(made, (-1000, 1000)))

    def _add(self, table, bounds):
        self._columns |= {name: (np.asarray(table[name], float), bounds[name]) for name in bounds}

    def each(self, *choices):
        """The name, rows and bounds of each choice of columns that can be had."""
        for choice in choices:
            if all(name in self._columns for name in choice.split()):
                columns, bounds = zip(*map(self._columns.get, choice.split()), strict=True)
                yield ", ".join(choice.split()), np.column_stack(columns), np.array(bounds, float)

    def subsets(self, rows, people):
        for seed in range(self.runs):
            yield seed, rows[np.random.default_rng(seed).choice(len(rows), people, replace=False)]


def made_up():
    """Skewed, tied, heavy-tailed and nearly flat columns, in bounds that are far too wide."""
    rng = np.random.default_rng(0)
    a, b, c, d, e = rng.normal(size=(5, 50_000))
    table = {
        "normal": a,
        "skewed": np.exp(0.5 * a + 0.7 * b),
        "censored": np.maximum(np.exp(c), 0.6),
        "whole": np.rint(10 + 2 * a + d),
        "flag": 1.0 * (rng.random(len(a)) < 0.2),
    }
    heavy = sum(table.values()) + rng.standard_t(3, len(a))
    noisy = 0.7 * table["skewed"] + rng.standard_t(3, len(a))
    return table | {"heavy": heavy, "noisy": noisy, "flat": a + table["whole"] + e / 100}


def loosened(bounds):
    return bounds.mean(axis=1, keepdims=True) + np.diff(bounds) * [-LOOSE / 2, LOOSE / 2]


def tail_error(values, low, high):
    """In points, the mean over the tails of how far a limit is from leaving out 2.5%. A limit is
    exact if it is next to a tie that straddles that share."""

    def error(values, limit):
        next_in = values[values >= limit].min(initial=np.inf)
        return max(0, np.mean(values < limit) - 0.025, 0.025 - np.mean(values <= next_in))

    return 50 * (error(values, low) + error(-values, -high))


def intervals(tables):
    header(
        "Intervals: a tail's error in points",
        *("column", "people", "dpwidth", "OpenDP", "dpwidth, loose", "OpenDP, loose", "held"),
    )
    columns = "height_cm", "bmi", "air_time", "arr_delay", "mdvis", "skewed", "censored"
    for name, rows, bounds in tables.each(*columns):
        for people in (1500, 6000):
            cells, held = [], []
            for given in (bounds, loosened(bounds)):
                peer, errors = peers.opendp_interval(given[0]), []
                for seed, some in tables.subsets(rows[:, 0], people):
                    found = dpwidth.interval(some, given, seed=seed, **TERMS)
                    held.append(found.contains(some).mean())
                    limits = (found.low, found.high), peer(some)
                    errors.append([tail_error(some, *each) for each in limits])
                cells += np.median(errors, axis=0).round(2).tolist()
            row(name, f"{people:,}", *cells, np.quantile(held, 0.1))


def band_width(rows, slopes):
    return np.ptp(np.quantile(rows[:, -1] - rows[:, :-1] @ slopes, [0.025, 0.975]))


def lines(tables):
    header(
        "Bands of one predictor, at 1,500 people: the slope's error, and the width",
        *("columns", "dpwidth", "OpenDP, ε = 0.6", "OpenDP, ε = 1", "Huber", "width ÷ Huber's"),
    )
    pairs = "height_cm weight_kg", "weight_kg bmi", "distance air_time", "dep_delay arr_delay"
    for name, rows, bounds in tables.each(*pairs, "disea mdvis", "skewed noisy"):
        truth, results = peers.huber(rows)[0], []
        others = [peers.opendp_slope(bounds, epsilon) for epsilon in (0.6, 1)]
        for seed, some in tables.subsets(rows, 1500):
            found, plain = dpwidth.band(some, bounds, seed=seed, **TERMS), peers.huber(some)
            slopes = np.array([*found.slopes, *(other(some) for other in others), *plain])
            results.append([*abs(slopes - truth), found.width / band_width(some, plain)])
        row(name, *np.median(results, axis=0).tolist())


def planes(tables):
    header(
        "Bands of several predictors, at 6,000 people: width ÷ that around Huber's fit",
        *("columns", "as they are", "a tenth of responses gross", "a tenth of rows gross"),
    )
    for name, rows, bounds in tables.each(
        "height_cm weight_kg bmi",
        "height_cm bmi weight_kg",
        "distance air_time dep_delay arr_delay",
        "distance dep_delay arr_delay air_time",
        "normal skewed censored whole flag heavy",
        "normal whole skewed flat",
    ):
        results = []
        for seed, some in tables.subsets(rows, 6000):
            release = partial(dpwidth.band, bounds=bounds, seed=seed, **TERMS)
            widths = [release(some).width]
            for first in (-1, 0):
                spoilt, rng = some.copy(), np.random.default_rng(seed)
                spoilt[:600, first:] = rng.uniform(*bounds.T, (600, len(bounds)))[:, first:]
                widths.append(band_width(some, release(spoilt).slopes))
            results.append(np.array(widths) / band_width(some, peers.huber(some)))
        row(name, *np.median(results, axis=0).tolist())


def ellipsoids(tables):
    header("Ellipsoids: mean radius ÷ the non-private one's", "columns", "500", "1,500", "6,000")
    for name, rows, bounds in tables.each(
        "height_cm weight_kg",
        "height_cm weight_kg bmi",
        "distance air_time arr_delay",
        "air_time dep_delay arr_delay",
        "distance air_time dep_delay arr_delay",
        "mdvis disea",
        "normal whole flat",
        "normal skewed censored whole flag heavy",
    ):
        cells = []
        for people in (500, 1500, 6000):
            ratios = []
            for seed, some in tables.subsets(rows, people):
                found = dpwidth.ellipsoid(some, bounds, seed=seed, **TERMS)
                plain = peers.mean_radius(some, found.contains(some).mean())
                ratios.append(stats.gmean(found.radii) / plain)
            cells.append(float(np.median(ratios)))
        row(name, *cells)


def fattenings(tables):
    header(
        "Fattenings: the rows' condition number, and the share in the cube",
        *("columns", "as they are", "500, add-remove", "500", "1,000", "in the cube"),
    )
    choices = "height_cm weight_kg bmi", "distance air_time arr_delay", "normal whole flat"
    for name, rows, bounds in tables.each(*choices, "air_time dep_delay arr_delay"):
        medians = []
        for people, adjacency in ((500, "add-remove"), (500, "replace"), (1000, "replace")):
            results = []
            for seed, some in tables.subsets(rows, people):
                found = dpwidth.fatten(some, bounds, 1, adjacency=adjacency, seed=seed)
                held = found.box.contains(some).mean()
                results.append(
                    (np.inf if found.too_few else condition(found.transform(some)), held)
                )
            medians.append(np.median(results, axis=0).tolist())
        conditions, shares = zip(*medians, strict=True)
        row(name, condition(rows), *conditions, min(shares))


def condition(rows):
    return float(np.linalg.cond(rows - rows.mean(axis=0)))


def flats(tables):
    header(
        "Fattenings of flat tables: the condition number in the median run, and in the worst",
        *("columns", "flat axes", "people", *(f"{each:g}" for each in FLATNESS), "in the cube"),
    )
    for size, flat, people in (
        *((2, 1, 450), (2, 1, 800), (3, 1, 700), (3, 1, 1000), (3, 1, 1800), (3, 2, 1400)),
        *((4, 1, 1500), (4, 1, 3000), (5, 1, 3000), (6, 1, 4000)),
    ):
        cells, held = [], []
        for flatness in FLATNESS:
            results = []
            for seed in range(max(1, tables.runs // 8)):
                rng, spreads = np.random.default_rng(seed), np.ones(size)
                spreads[:flat] = flatness
                turn = stats.ortho_group.rvs(size, random_state=rng)
                rows = rng.normal(size=(people, size)) * spreads @ turn + rng.uniform(-2, 2, size)
                box = dpwidth.fatten(rows, [(-10, 10)] * size, 1, seed=seed).box
                held.append(box.contains(rows).mean())
                # Rows that are exactly flat stay so under any map.
                fat = rows @ box.axes.T / box.widths
                results.append(condition(fat) if flatness else box.widths[flat - 1])
            cells.append(f"{np.median(results):.2g}, {max(results):.2g}")
        row(size, flat, f"{people:,}", *cells, float(np.median(held)))


def flat_marks(tables):
    header(
        "Ellipsoids of 240 to 500 people: the share marked `too_few`",
        *("mean radius ÷ the non-private one's", "ellipsoids", "marked"),
    )
    results = []
    for _, rows, bounds in tables.each(
        "height_cm weight_kg bmi",
        "distance air_time arr_delay",
        "air_time dep_delay arr_delay",
        "normal whole flat",
    ):
        for seed, some in tables.subsets(rows, 500):
            some = some[: 240 + 260 * seed // tables.runs]
            found = dpwidth.ellipsoid(some, bounds, seed=seed, **TERMS)
            plain = peers.mean_radius(some, found.contains(some).mean())
            results.append((stats.gmean(found.radii) / plain, found.too_few))
    marked_by_size(results)


def marks(tables):
    header(
        "With 68% to 93% of the people planned for: the share of bands marked `too_few`",
        *("width ÷ that around Huber's fit", "bands", "marked"),
    )
    results = []
    for _, rows, bounds in tables.each(
        "height_cm weight_kg",
        "distance air_time",
        "height_cm weight_kg bmi",
        "distance air_time dep_delay arr_delay",
        "normal whole skewed",
        "normal whole skewed flat",
    ):
        slopes = peers.huber(rows)
        needed = dpwidth.plan(bounds, kind="band", **TERMS).people_needed
        for seed, some in tables.subsets(rows, needed):
            some = some[: int(needed * (0.68 + 0.25 * seed / tables.runs))]
            found = dpwidth.band(some, loosened(bounds) if seed % 2 else bounds, seed=seed, **TERMS)
            results.append((found.width / band_width(some, slopes), found.too_few))
    marked_by_size(results)


def marked_by_size(results):
    widths, marked = np.transpose(results)
    for place, name in enumerate(("up to 1.5", "1.5 to 3", "over 3")):
        own = marked[np.digitize(widths, [1.5, 3]) == place]
        row(name, len(own), float(own.sum() / max(1, len(own))))


def promises(tables):
    header(
        "At 1,000 people: the share held in nine runs of ten, and the median `min_coverage`",
        *("release", "columns", "add-remove", "certified", "replace", "certified"),
    )
    for call, choices in (
        (dpwidth.interval, ("bmi", "arr_delay")),
        (dpwidth.band, ("height_cm weight_kg", "distance air_time dep_delay arr_delay")),
        (dpwidth.ellipsoid, ("height_cm weight_kg bmi", "distance air_time dep_delay arr_delay")),
    ):
        for name, rows, bounds in tables.each(*choices):
            cells = []
            for adjacency in ("add-remove", "replace"):
                results = []
                for seed, some in tables.subsets(rows, 1000):
                    found = call(some, bounds, 1, adjacency=adjacency, seed=seed)
                    results.append((found.contains(some).mean(), found.min_coverage))
                held, certified = np.transpose(results)
                cells += [np.quantile(held, 0.1), np.median(certified)]
            row(call.__name__, name, *cells)


def speeds(tables, clock):
    header("A million rows, in H", "release", "columns", "time")
    rows, unit = np.random.default_rng(0).normal(size=(10**6, 6)).cumsum(axis=1), hull_time(clock)
    sizes = (dpwidth.interval, [1]), (dpwidth.band, [2, 4, 6]), (dpwidth.ellipsoid, [2, 4, 6])
    for call, columns in sizes:
        for size in columns:
            some, taken = rows[:, :size].copy(), []
            for _ in range(5):
                start = clock()
                call(some, [(-100, 100)] * size, **TERMS)
                taken.append(clock() - start)
            row(call.__name__, size, np.median(taken) / unit)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="such as intervals or speeds; by default all")
    parser.add_argument("--nhanes", help="a CSV file with height_cm, weight_kg and bmi")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    flags = parser.parse_args()
    accuracy = intervals, lines, planes, marks, ellipsoids, flat_marks, fattenings, flats, promises
    parts = {part.__name__: part for part in accuracy}
    clock = time.process_time if flags.processor_time else time.perf_counter
    parts["speeds"] = partial(speeds, clock=clock)
    tables = Tables(flags.nhanes, flags.runs)
    for name in flags.parts or parts:
        parts[name](tables)


if __name__ == "__main__":
    main()
