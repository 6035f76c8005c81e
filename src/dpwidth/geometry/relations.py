"""What a cloud of synthetic rows looks like: which columns follow from others, and its clusters.

No column's unit changes any of it.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.terms.arrays import Floats, Ints

#: A relation's `within` holds for this share of the rows.
HELD = 0.9
# A column follows from others if they leave under this part of its spread. Two normal columns
# reach that at a correlation of 0.95.
_THIN = 0.3
# That spread is at most so many times its spread within clusters.
_INNER = 2
# Of the columns that leave at most so many times as much as the best, the last is named.
_AS_GOOD = 1.6
# A predictor is named if without it so many times as much is left.
_NEEDED = 1.15
# A curved relation is a polynomial of this degree.
_DEGREE = 3
# A cluster has at least this share of all rows.
_LEAST_CLUSTER = 0.04
# Between clusters, the density along some line falls to this part of the lower peak.
_VALLEY = 0.15
# That density is in so many bins, and is smoothed over these.
_BINS, _SMOOTHING = 48, np.array([1, 3, 4, 3, 1]) / 12


class Relation(NamedTuple):
    """The `response` column follows from the `predictors`, to `within` so much either way."""

    response: int
    predictors: tuple[int, ...]
    within: float
    curved: bool


class Reading(NamedTuple):
    """Relations, the closest first; and each cluster's share of the rows, the largest first."""

    relations: list[Relation]
    clusters: list[float]
    #: The columns that have no spread.
    constant: list[int]


def read(rows: Floats, finest: Floats, faintest: float) -> Reading:
    """A column whose spread is under its `finest` is constant. No cluster is under the `faintest`
    share of the rows."""
    spreads = np.array([_spread(column) for column in rows.T])
    free = np.flatnonzero(spreads > finest).tolist()
    labels = _clusters(rows[:, free] / spreads[free], max(faintest, _LEAST_CLUSTER) * len(rows))
    # Two clusters lie on a line, which says nothing of the people in either.
    centres = np.array([np.median(rows[labels == k], axis=0) for k in range(labels.max() + 1)])
    inner = np.array([_spread(column) for column in (rows - centres[labels]).T])
    spreads, relations = np.maximum(np.minimum(spreads, _INNER * inner), finest), list[Relation]()
    constant = [column for column in range(len(finest)) if column not in free]
    for curved in (False, True):
        while found := _closest(rows, free, spreads, curved):
            relations.append(found)
            free.remove(found.response)
    shares = np.sort(np.bincount(labels))[::-1] / len(rows)
    return Reading(relations, shares.tolist(), constant)


def residuals(rows: Floats, response: int, predictors: tuple[int, ...], curved: bool) -> Floats:
    """Of least squares on the rows that a first fit leaves nearest."""
    places = rows[:, predictors] - np.median(rows[:, predictors], axis=0)
    places = (places / abs(places).mean(axis=0)).T
    degrees = range(1, 1 + (_DEGREE if curved else 1))
    terms = (t for n in degrees for t in itertools.combinations_with_replacement(places, n))
    design = np.array([np.ones(len(rows)), *(np.prod(term, axis=0) for term in terms)]).T
    left, near = rows[:, response] - np.median(rows[:, response]), np.ones(len(rows), np.bool_)
    for _ in range(3):
        own = design[near]
        left = left - design @ np.linalg.lstsq(own.T @ own, own.T @ left[near])[0]
        near = abs(left) <= np.quantile(abs(left), (1 + HELD) / 2)
    return np.asarray(left)


def _spread(values: Floats) -> float:
    return float(np.ptp(np.quantile(values, [(1 - HELD) / 2, (1 + HELD) / 2]))) / 2


def _closest(rows: Floats, free: list[int], spreads: Floats, curved: bool) -> Relation | None:
    def within(response: int, predictors: list[int]) -> float:
        return float(np.quantile(abs(residuals(rows, response, (*predictors,), curved)), HELD))

    if len(free) < 2:
        return None
    left = {one: within(one, [c for c in free if c != one]) / spreads[one] for one in free}
    if (best := min(left.values())) >= _THIN:
        return None
    response = max(one for one in free if left[one] < _THIN and left[one] <= _AS_GOOD * best)
    predictors = [column for column in free if column != response]
    while len(predictors) > 1:
        fewer = [[c for c in predictors if c != dropped] for dropped in predictors]
        least, kept = min((within(response, each), each) for each in fewer)
        if least > _NEEDED * left[response] * spreads[response]:
            break
        predictors = kept
    return Relation(response, tuple(predictors), within(response, predictors), curved)


def _clusters(rows: Floats, least: float) -> Ints:
    """Each row's cluster. A cluster is cut in two for as long as it has a deep valley."""
    labels, cluster = np.zeros(len(rows), np.int64), 0
    while rows.size and cluster <= labels.max():
        own = np.flatnonzero(labels == cluster)
        heights = (rows[own] @ line for line in _lines(rows[own]))
        valleys = [_valley(each, least) for each in heights]
        depth, beyond = min(valleys, key=lambda valley: valley[0])
        if depth < _VALLEY:
            labels[own[beyond]] = labels.max() + 1
        else:
            cluster += 1
    return labels


def _lines(rows: Floats) -> Floats:
    """The columns, the principal axes, and the lines that 2-means finds from each of those."""
    rows = rows - rows.mean(axis=0)
    lines = [*np.eye(rows.shape[1]), *np.linalg.eigh(rows.T @ rows)[1].T]
    for line in lines.copy():
        middle = 0.0
        for _ in range(4):
            if 0 < (above := rows @ line > middle).sum() < len(rows):
                one, other = rows[above].mean(axis=0), rows[~above].mean(axis=0)
                line, middle = one - other, (one - other) @ (one + other) / 2
        lines.append(line)
    return np.array(lines)


def _valley(heights: Floats, least: float) -> tuple[float, NDArray[np.bool_]]:
    """The deepest with so many rows on each side: its part of the lower peak, and who is above."""
    low, high = np.quantile(heights, [0.005, 0.995])
    bins = np.linspace(low, high, _BINS + 1)[1:-1].searchsorted(heights)
    counts = np.bincount(bins, minlength=_BINS)
    density, below = np.convolve(counts, _SMOOTHING, "same"), np.cumsum(counts)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    # A few rows more in every bin keep chance in a thin tail from making a valley.
    depths = (density + least / _BINS) / (peaks + least / _BINS)
    depths[(below < least) | (len(heights) - below < least)] = 1
    return float(depths.min()), bins > depths.argmin()
