"""The lines of the accuracy audit: many releases of each call, on tables of many shapes."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

import dpwidth
import dpwidth.paper
from benchmarks.audit import FALSE_ALARM, generator, with_gamma
from benchmarks.audit.pairs import Table, stacked
from benchmarks.audit.promises import COUNT, DISTRICT, ESTIMATE, PROMISES, Truth, broken
from benchmarks.audit.shortcuts import SHORT_LISTS
from benchmarks.common import header, row, turned

# Far above the default, so that failures are common enough to count.
BETA = 0.1
# Releases of one table, each with its own settings. The table's true sizes are found once.
_REPEATS = 4
ANY = "any of these"
# How often each may fail. A district's `error` rests on a model, and has no rate to refute.
_RATES = {ANY: BETA, DISTRICT: BETA}

SHAPES = {
    1: [
        lambda rng, n: rng.uniform(-1, 1, (n, 1)),  # an interval
        lambda rng, n: rng.poisson(3, (n, 1)).astype(float),  # counts, with ties
    ],
    2: [
        lambda rng, n: rng.uniform(-1, 1, (n, 2)) * [1, 1e-4],  # a strip
        lambda rng, n: np.column_stack([rng.uniform(-1, 1, n), rng.choice([0, 0.01], n)]),  # rails
        lambda rng, n: rng.normal(size=(n, 2)),  # a cloud
        lambda rng, n: rng.standard_t(2, (n, 2)) * [1, 0.1],  # heavy tails
        lambda rng, n: rng.dirichlet([1, 1, 1], n)[:, :2],  # a triangle
        lambda rng, n: rng.integers(0, [9, 3], (n, 2)).astype(float),  # a lattice
    ],
    3: [
        lambda rng, n: rng.uniform(-1, 1, (n, 3)) * [1, 1, 1e-3],  # a sheet
        lambda rng, n: rng.normal(size=(n, 3)) * [1, 1e-3, 1e-3],  # a needle
    ],
}


class Line(NamedTuple):
    """A call, and the choices from which each of its releases draws a table and its settings."""

    name: str
    call: Callable
    releases: int
    dimensions: tuple = (1, 2, 3)
    coverages: tuple = (None,)
    rows: tuple = (600, 3000)
    epsilons: tuple = (0.5, 1, 4)
    by_person: tuple = (False, True)
    groups: int = 0
    #: For one column, where the best interval that leaves people out is easily found.
    outliers: tuple = (0,)

    def counts(self, seed):
        """For each promise, the releases in which it was checked and those that broke it."""
        rng, results = generator(self.name, seed), []
        while len(results) < self.releases:
            dimension = rng.choice([d for d in self.dimensions for _ in SHAPES[d]])
            by_person = rng.choice(self.by_person)
            truths = [self._truth(rng, dimension, by_person) for _ in range(self.groups or 1)]
            for _ in range(_REPEATS):
                results += self._judged(truths, rng)
        counts = Counter()
        for each in results:
            each[ANY] = any(each.get(promise) for promise in PROMISES)
            counts.update([*each, *(f"broken {promise}" for promise in each if each[promise])])
        return counts

    def faults(self, counts):
        for promise, rate in _RATES.items():
            broke, checked = counts[f"broken {promise}"], counts[promise]
            if binom.sf(broke - 1, checked, rate) < FALSE_ALARM:
                yield f"refuted, as {broke} of {checked} releases break {promise}"

    def _truth(self, rng, dimension, by_person):
        """A shape at a random angle and scale, as rows or as people with about three rows each."""
        rows = rng.choice(self.rows)
        points = rng.choice(SHAPES[dimension])(rng, rows)
        points = turned(points, rng) if dimension > 1 else points
        points *= rng.uniform(0.05, 1) / abs(points).max()
        return Truth(Table(points, rng.integers(0, rows // 3, rows) if by_person else None))

    @SHORT_LISTS
    def _judged(self, truths, rng):
        options = {
            "bounds": [(-1, 1)] * truths[0].dimension,
            "epsilon": float(rng.choice(self.epsilons)),
            **with_gamma(self.call, float(rng.choice([0.05, 0.25, 1]))),
            "beta": BETA,
            "adjacency": str(rng.choice(["replace", "add-remove"])),
            "seed": int(rng.integers(2**62)),
        }
        if (coverage := self.coverages[rng.integers(len(self.coverages))]) is not None:
            options["coverage"] = coverage
        if truths[0].dimension == 1 and (outliers := int(rng.choice(self.outliers))):
            options["outliers"] = outliers
        if not self.groups:
            points, person = truths[0].table
            return [broken(self.call(points, person=person, **options), truths[0], rng)]
        points, by, person = stacked([truth.table for truth in truths])
        names = range(self.groups)
        found = dpwidth.by_group(self.call, points, by=by, groups=names, person=person, **options)
        return [
            broken(one.release, truth, rng)
            | {COUNT: abs(one.count - truth.table.people) > one.count_error}
            for one, truth in zip(found.members, truths, strict=True)
        ]


_SHARES, _PLANE, _SOME = (0.5, 0.9, 0.95), (2,), (0, 25)
_PAPER = partial(dpwidth.paper.slab, tau=2**-10)

LINES = [
    Line("width", dpwidth.width, 1600, outliers=_SOME),
    Line("width by svt", partial(dpwidth.width, method="svt"), 800, (1, 2), outliers=_SOME),
    Line("diameter", dpwidth.diameter, 1600, outliers=_SOME),
    Line("slab", dpwidth.slab, 1400, outliers=_SOME),
    Line("box", dpwidth.box, 400, outliers=_SOME),
    Line("fatten", dpwidth.fatten, 200, (1, 2)),
    Line("slab at a coverage", dpwidth.slab, 400, (1, 2), _SHARES),
    Line("box at a coverage", dpwidth.box, 500, (1, 2), _SHARES),
    Line("outline", dpwidth.outline, 120, _PLANE),
    Line("outline at a coverage", dpwidth.outline, 120, _PLANE, _SHARES),
    Line("interval", dpwidth.interval, 200, (1,), _SHARES),
    Line("band", dpwidth.band, 100, (2, 3), _SHARES),
    Line("ellipsoid", dpwidth.ellipsoid, 100, (2, 3), _SHARES),
    Line("distribution", dpwidth.distribution, 60, (3,)),
    Line("heatmap", dpwidth.heatmap, 800, _PLANE),
    Line("region", dpwidth.region, 240, _PLANE, _SHARES),
    Line("describe", dpwidth.describe, 100, (1, 2, 3), (None, 0.9), rows=(1500,)),
    # The paper's margins exceed so few rows unless ε is very large.
    Line("paper.slab", _PAPER, 1000, (1,), rows=(40,), epsilons=(100, 1000), by_person=(False,)),
    Line("slab by group", dpwidth.slab, 600, (1, 2), groups=3),
    Line("box at a coverage by group", dpwidth.box, 300, (1, 2), _SHARES, groups=3),
]


def show(totals):
    columns = (*PROMISES, ANY, DISTRICT, ESTIMATE)
    header(f"Promises broken at β = {BETA}", "Release", *columns)
    everything = sum(totals.values(), Counter())
    for name, counts in [*((x.name, each) for x, each in totals.items()), ("in all", everything)]:
        row(
            name,
            *(f"{counts[f'broken {c}']} / {counts[c]:,}" if counts[c] else "" for c in columns),
        )
    print(f"\n{everything['seconds']} s of CPU time")
