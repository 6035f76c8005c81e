"""The slowest corners: awkward tables, and a few hundred made-up ones, in processor time over H.

`python -m benchmarks.corners [--runs N] [--tables N] [--patience H] [PART]...`

The parts are `corners`, `tables`, `hard` and `widths`.
`--seed S` and `--call NAME`, each as often as wanted, repeat only some runs of the made-up tables.
"""

import argparse
import math
import signal
import sys
import time
from functools import partial

import numpy as np

import dpwidth
from benchmarks import tables
from benchmarks.common import gaussian, header, hull_time, row
from benchmarks.speed import WORK
from dpwidth import nonprivate, paper


def made(kind, *arguments):
    return lambda rng: kind(rng, *arguments)


# Name, call, data, ε, and the most that the median should take.
CORNERS = [
    ("4 one-hot columns, ε=0.3", "slab", made(tables.one_hot, 4), 0.3, 20),
    ("5 one-hot columns", "slab", made(tables.one_hot, 5), 1, 20),
    ("6 one-hot columns", "slab", made(tables.one_hot, 6), 1, 20),
    ("five 0/1 columns", "slab", made(tables.flags, 5), 1, 20),
    ("six correlated ratings", "slab", made(tables.ratings, 6), 1, 100),
    ("five ratings and their total", "slab", made(tables.with_total, 6), 1, 100),
    ("three tight clusters in 6-D", "slab", made(tables.clusters, 6), 1, 200),
    ("a 6-D needle, 20,000 rows", "slab", made(gaussian, 20_000, 1, *[1e-4] * 5), 1, 150),
    ("1,500 rows in 6-D", "box", made(gaussian, 1500, 1, 0.5, 0.3, 0.2, 0.1, 0.01), 1, 40),
    ("3-D, one person with 10⁶ rows", "diameter", made(tables.one_busy_person, 3), 1, 20),
    ("4-D, one person with 10⁶ rows", "diameter", made(tables.one_busy_person, 4), 1, 20),
    ("10⁶ round 6-D points", "diameter", made(gaussian, 10**6, *[1] * 6), 1, 25),
    ("10⁷ 2-D Gaussian", "slab", made(gaussian, 10**7, 1, 1), 1, 0.5),
]
CALLS = ["slab", "width", "diameter", "box", "describe"]
PLANAR_CALLS = ["outline", "heatmap", "region"]


class Stopwatch:
    """Times in H. Work is stopped after `patience` H, and then counts as endless."""

    def __init__(self, patience):
        signal.signal(signal.SIGPROF, self._give_up)
        self.unit, self.patience = hull_time(time.process_time), patience

    def _give_up(self, *_):
        raise TimeoutError

    def of(self, work, *arguments, **keywords):
        start = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_PROF, self.patience * self.unit)
            work(*arguments, **keywords)
        except TimeoutError:
            return np.inf
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return (time.process_time() - start) / self.unit

    def release(self, call, data, seed, epsilon=1, **keywords):
        points, bounds, *person = data(np.random.default_rng(seed))
        keywords |= {"person": person[0]} if person else {}
        return self.of(getattr(dpwidth, call), points, bounds, epsilon, seed=seed, **keywords)

    def shown(self, taken, share):
        value = float(np.quantile(taken, share, method="higher"))
        return value if value < np.inf else f"over {self.patience:,}"


def corners(watch, options):
    runs = options.runs
    title = f"Awkward tables, {runs} runs each (H = {watch.unit:.3f} s)"
    header(title, "work", "call", "median, H", "slowest, H", "aim, H")
    for name, call, data, epsilon, aim in CORNERS:
        taken = [watch.release(call, data, seed, epsilon) for seed in range(runs)]
        row(name, call, watch.shown(taken, 0.5), watch.shown(taken, 1), aim)


def table(seed):
    """A made-up table's name, its maker, and the calls that take it."""
    rng = np.random.default_rng([seed, 1])
    kind, columns = tables.KINDS[seed % len(tables.KINDS)], int(rng.integers(1, 7))
    rows = round(10 ** rng.uniform(2, 6))
    columns = max(columns, 2) if kind in (tables.with_total, tables.with_copy) else columns
    name = f"{kind.__name__}, {rows:,} × {columns}, seed {seed}"
    return name, made(kind, columns, rows), CALLS + PLANAR_CALLS * (columns == 2)


def many_tables(watch, options):
    seeds, runs = options.seed or range(options.tables), {call: [] for call in CALLS + PLANAR_CALLS}
    for seed in seeds:
        name, data, calls = table(seed)
        for call in (call for call in calls if call in (options.call or calls)):
            runs[call].append((spent := watch.release(call, data, seed), name))
            if spent > 100 or options.seed:
                print(f"{call} of {name}: {watch.shown([spent], 1)} H", file=sys.stderr)
    columns = "runs of", "runs", "median", "99th percentile", "slowest", "over 200", "slowest table"
    header(f"{len(seeds)} made-up tables, in H", *columns)
    every = [run for each in runs.values() for run in each]
    for label, counts in (("1 to 4 columns", "1234"), ("5 columns", "5"), ("6 columns", "6")):
        runs[label] = [run for run in every if run[1].partition("× ")[2][0] in counts]
    runs["all"] = every
    for call, each in runs.items():
        if taken := [spent for spent, _ in each]:
            shown = (watch.shown(taken, share) for share in (0.5, 0.99, 1))
            row(call, len(taken), *shown, sum(spent > 200 for spent in taken), max(each)[1])


def _round(rng, columns, rows):
    return gaussian(rng, rows, *[1] * columns)


def _needle(rng, columns, rows):
    return gaussian(rng, rows, 1, *[1e-3] * (columns - 1))


SLOW_KINDS = [
    tables.rounded,
    tables.mixed_units,
    tables.some_clusters,
    tables.clusters,
    _round,
    _needle,
]
ALL_KINDS = [*tables.KINDS, tables.clusters, _round, _needle]
SHARES = [0.05, 0.2, 0.35, 0.5, 0.7, 0.9, 1]
# Name, runs, and what each is drawn from: kinds, columns, the range of rows, ε, shares left out.
HARD = [
    ("slow kinds in six columns", 100, SLOW_KINDS, [6], (100, 10**6), [1], [0]),
    (
        "tiny, ε ≥ 10, `outliers`",
        400,
        ALL_KINDS,
        range(2, 7),
        (2, 200),
        [10, 30, 100, 1000],
        SHARES,
    ),
    ("many `outliers`", 100, ALL_KINDS, range(2, 7), (200, 10**5), [0.1, 1, 1, 10], SHARES),
]


def hard(watch, _):
    columns = "tables", "runs", "median", "95th percentile", "slowest", "over 200"
    header("Hard tables and settings, in H", *columns)
    for number, (name, runs, kinds, columns, sizes, epsilons, shares) in enumerate(HARD):
        taken = []
        for seed in range(runs):
            rng = np.random.default_rng([seed, 4, number])
            kind, size, epsilon, share, call = (
                each[rng.integers(len(each))]
                for each in (kinds, columns, epsilons, shares, ["slab", "box", "width"])
            )
            rows = round(math.exp(rng.uniform(*np.log(sizes))))
            data, outliers = made(kind, size, rows), int(share * rows)
            taken.append(watch.release(call, data, seed, epsilon, outliers=outliers))
            if taken[-1] > 200:
                table = f"{kind.__name__}, {rows:,} × {size}, seed {seed}"
                print(f"{call} of {table}, ε={epsilon}, {outliers=}", file=sys.stderr)
        shown = (watch.shown(taken, share) for share in (0.5, 0.95, 1))
        row(name, runs, *shown, sum(spent > 200 for spent in taken))


def widths(watch, _):
    header("Without noise, in H", "work", "points", "H")
    robust = partial(nonprivate.width, outliers=100)
    for name, data, _, keywords in WORK:
        points, _ = data(np.random.default_rng(0))
        row("`nonprivate.width`, 100 outliers", name, watch.of(robust, points, **keywords))
    points, bounds = gaussian(np.random.default_rng(0), 2000, 1, 0.1)
    found = dpwidth.slab(points, bounds, 1, seed=0)
    taken = watch.of(paper.score, points, found.width, found.direction)
    row("`paper.score` at a release", "2,000 in 2-D", taken)


PARTS = {"corners": corners, "tables": many_tables, "hard": hard, "widths": widths}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=5, help="of each awkward table")
    parser.add_argument("--tables", type=int, default=300, help="how many to make up")
    parser.add_argument("--seed", type=int, action="append", help="of a table to make up")
    parser.add_argument("--call", choices=CALLS + PLANAR_CALLS, action="append", help="to time")
    parser.add_argument("--patience", type=int, default=500, help="H after which a run is stopped")
    options = parser.parse_args()
    for columns, calls in ((2, CALLS + PLANAR_CALLS), (4, ["slab"])):
        for call in calls:
            getattr(dpwidth, call)(*tables.rounded(np.random.default_rng(0), columns), 1)
    watch = Stopwatch(options.patience)
    for part in options.parts:
        PARTS[part](watch, options)


if __name__ == "__main__":
    main()
