"""Which of its promises a release keeps, judged against the table that it was made from."""

from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from benchmarks.audit.pairs import Table

#: A release keeps all of these at once, except with probability β.
SIZE, OUTSIDE, SHARE, COUNT = PROMISES = (
    "size",
    "`max_outside`",
    "`min_coverage`",
    "`count_error`",
)
#: A district has a β of its own for its limits, and an error that it should mostly be within.
DISTRICT, ESTIMATE = "district's `low`, `high`", "district's `error`"
# Sums of shares are floats.
_ROUNDING = 1e-9


class Truth:
    """A table and its true sizes, which come from SciPy and sorting, not from dpwidth."""

    def __init__(self, table: Table):
        self.table, self.points = table, table.points
        self.dimension = self.points.shape[1]

    @cached_property
    def corners(self):
        if self.dimension == 1:
            return np.array([self.points.min(axis=0), self.points.max(axis=0)])
        return self.points[ConvexHull(self.points).vertices]

    @cached_property
    def width(self):
        """The inradius of the hull of all differences."""
        if self.dimension == 1:
            return self.diameter
        differences = (self.corners[:, None] - self.corners).reshape(-1, self.dimension)
        return -ConvexHull(differences, qhull_options="QJ").equations[:, -1].max()

    @cached_property
    def diameter(self):
        return pdist(self.corners).max()

    def thinnest(self, share, direction):
        """The thinnest slab that holds a share, along `direction` or a principal axis. In one
        column that is exact, and in more it is at least the truth."""
        axes = np.linalg.eigh(np.atleast_2d(np.cov(self.points.T)))[1].T
        best, wanted = np.inf, share * self.table.people - _ROUNDING
        for heights in np.vstack([axes, direction]) @ self.points.T:
            order = heights.argsort()
            heights, below = heights[order], np.append(0, self.table.weights[order].cumsum())
            ends = np.searchsorted(below, below[:-1] + wanted)
            ends = ends[ends < len(below)]
            best = (heights[ends - 1] - heights[: len(ends)]).min(initial=best)
        return best

    def fewest_outside(self, length, column=0):
        """The fewest people that an interval of this length leaves out, along one column."""
        lows, highs = self._spans[column]
        fit = highs - lows <= length
        # A person who fits is held by the intervals that start from `highs - length` to `lows`.
        lasts, firsts = np.sort(lows[fit]), np.sort(highs[fit] - length)
        held = np.searchsorted(firsts, lasts, side="right") - np.searchsorted(lasts, lasts)
        return len(lows) - held.max(initial=0)

    @cached_property
    def _spans(self):
        """For each column, each person's least and greatest value."""
        people = pd.DataFrame(self.points).groupby(self.table.ids)
        return np.stack([people.min().T, people.max().T], axis=1)

    def too_long(self, length, release, best):
        """Whether a length is past its claim. `best` is the truth without outliers."""
        implied = (length - release.resolution) / (1 + release.gamma)
        if release.outliers:
            assert self.dimension == 1
            return implied > 0 and self.fewest_outside(implied) <= release.outliers
        return implied > best


def broken(release, truth, rng):
    """For each promise that can be checked, whether the release or any part of it breaks it."""
    found = {}
    for part in _parts(release):
        for promise, fails in _checks(part, truth, rng):
            found[promise] = found.get(promise, False) or bool(fails)
    return found


def _parts(release):
    names = ("box", "diameter", "outline", "region") if release.kind == "description" else ()
    names = {"fattening": ["box"], "region": ["heatmap"]}.get(release.kind, names)
    inner = (getattr(release, name) for name in names)
    return [release, *(each for part in inner if part is not None for each in _parts(part))]


def _checks(part, truth, rng):
    table, kind = truth.table, part.kind
    if kind in ("width", "diameter"):
        length = getattr(part, kind)
        yield SIZE, truth.too_long(length, part, getattr(truth, kind))
        # A diameter promises this along many directions, the columns among them.
        for column in range(truth.dimension if kind == "diameter" or truth.dimension == 1 else 0):
            yield OUTSIDE, truth.fewest_outside(length, column) > part.max_outside
    if kind == "slab" and part.coverage is None:
        yield SIZE, truth.too_long(part.width, part, truth.width)
    if kind == "slab" and part.coverage is not None and part.coverage + part.slack <= 1:
        best = truth.thinnest(part.coverage + part.slack, part.direction)
        yield SIZE, part.width > part.factor * best + part.resolution
    if kind == "box" and part.coverage is None and not part.from_ellipsoid:
        # Each side competes with the data's extent along its own axis, and the first with all.
        best = np.ptp(truth.corners @ part.axes.T, axis=0)
        best[0] = truth.width
        for width, least in zip(part.widths / part.growth, best, strict=True):
            yield SIZE, truth.too_long(width, part, least)
    if kind == "fattening" and not part.too_few:
        beyond = (abs(part.transform(truth.points)) > 1).any(axis=1)
        yield OUTSIDE, len(np.unique(table.ids[beyond])) > part.max_outside
    if kind in ("slab", "box", "outline", "region", "interval", "band", "ellipsoid"):
        yield OUTSIDE, table.outside(part) > part.max_outside
        if part.coverage is not None:
            yield SHARE, table.held(part) < part.min_coverage * table.people - _ROUNDING
    if kind in ("heatmap", "description", "distribution"):
        yield COUNT, abs(part.count - table.people) > part.count_error
    if kind == "heatmap":
        yield from _district(part, truth, rng)


def _district(heatmap, truth, rng):
    """A square near a random row, from a tenth of the data's diameter across to all of it."""
    half = truth.diameter * 10 ** rng.uniform(-1, 0) / 2
    middle = rng.choice(truth.points) + rng.uniform(-half, half, 2)
    people = truth.table.weights[(abs(truth.points - middle) <= half).all(axis=1)].sum()
    counts = heatmap.count_in(shapely.box(*middle - half, *middle + half))
    yield DISTRICT, not counts.low - _ROUNDING <= people <= counts.high + _ROUNDING
    yield ESTIMATE, abs(counts.people - people) > counts.error
