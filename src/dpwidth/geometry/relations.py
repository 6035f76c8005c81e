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
# A column is constant if its spread is under so many steps, and this share of the rows is within
# this part of its bounds. A rare flag fails the latter, as does any column on too coarse a grid.
_CONSTANT, _NEARLY_ALL, _SLIGHT = 20, 0.98, 1e-3
# A spread or an error under so many steps is the grid's.
_FINEST = 4
# A column follows from others if they leave under this part of its spread. Two normal columns
# reach that at a correlation of 0.95.
_THIN = 0.3
# That spread is at most so many times what a constant for each cluster would leave. Else a column
# that mostly has one value would follow from anything.
_INNER = 2
# Of the columns that leave at most so many times as much as the best, the last is named.
_AS_GOOD = 1.6
# A predictor is named if without it so many times as much is left.
_NEEDED = 1.15
# A relation is exact if it leaves no more than a constant column has, and this part of the spread.
_EXACT = 0.01
# A curved relation is a polynomial of this degree.
_DEGREE = 3
# A cluster has at least this share of all rows.
_LEAST_CLUSTER = 0.04
# Between clusters, the density along some line falls to this part of the lower peak.
_VALLEY = 0.15
# That density is in so many bins. It is smoothed over one, or this part of a standard deviation,
# which closes the gaps in a column of five or more even values, such as a year or a count.
_BINS, _SMOOTHING = 48, 0.18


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
    #: Those whose spread the grid is too coarse to show.
    blurred: list[int]
    #: Those that are not constant, and do not mostly have one value.
    varied: list[int]


def read(rows: Floats, unrounded: Floats, steps: Floats, faintest: float) -> Reading:
    """Of rows in the unit cube, with each column's step of the grid.

    Clusters are sought in the `unrounded` rows, since a gap between two whole numbers is none. No
    cluster is under the `faintest` share of the rows.
    """
    tightest, nearly_all = (
        [_tightest(one, share) for one in rows.T] for share in (HELD, _NEARLY_ALL)
    )
    spreads = np.array([_spread(column) for column in rows.T])
    is_narrow, is_slight = spreads <= _CONSTANT * steps, np.less_equal(nearly_all, _SLIGHT)
    blurred = np.flatnonzero(is_narrow & ~is_slight & (_CONSTANT * steps > _SLIGHT)).tolist()
    constant = np.flatnonzero(is_narrow & is_slight).tolist()
    # A column that mostly has one value is in no relation and parts no clusters.
    free = np.flatnonzero((tightest > _FINEST * steps) & ~(is_narrow & is_slight)).tolist()
    varied = free.copy()
    least = max(faintest, _LEAST_CLUSTER) * len(rows)
    labels = _clusters(unrounded[:, free] / spreads[free], least)
    # Two clusters lie on a line, which says nothing of the people in either.
    centres = np.array([np.median(rows[labels == k], axis=0) for k in range(labels.max() + 1)])
    inner = np.array([_tightest(column, HELD) for column in (rows - centres[labels]).T])
    # Nor does a tie in each, unless the relation is as exact.
    spreads = np.minimum(spreads, np.maximum(_INNER * inner, _CONSTANT * steps))
    relations = list[Relation]()
    for curved in (False, True):
        while found := _closest(rows, free, spreads, steps, curved):
            relations.append(found)
            free.remove(found.response)
    shares = np.sort(np.bincount(labels))[::-1] / len(rows)
    return Reading(relations, shares.tolist(), constant, blurred, varied)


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


def _tightest(values: Floats, share: float) -> float:
    """Half of the shortest range that holds the share: what the best constant would leave."""
    values, steps = np.sort(values), int(share * len(values))
    return float((values[steps:] - values[: len(values) - steps]).min()) / 2


def _closest(
    rows: Floats, free: list[int], spreads: Floats, steps: Floats, curved: bool
) -> Relation | None:
    def within(response: int, predictors: list[int]) -> float:
        errors = abs(residuals(rows, response, (*predictors,), curved))
        return float(max(np.quantile(errors, HELD), _FINEST * steps[response]))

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
        # What is left of an exact relation is noise, which any column may seem to explain.
        exact = min(_CONSTANT * steps[response], _EXACT * spreads[response])
        if least > max(_NEEDED * left[response] * spreads[response], exact):
            break
        predictors = kept
    return Relation(response, tuple(predictors), within(response, predictors), curved)


def _clusters(rows: Floats, least: float) -> Ints:
    """Each row's cluster. A cluster is cut in two for as long as it has a deep valley."""
    labels, cluster = np.zeros(len(rows), np.int64), 0
    while rows.size and cluster <= labels.max():
        own = np.flatnonzero(labels == cluster)
        valleys = [_valley(rows[own], line, least) for line in _lines(rows[own])]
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


def _valley(rows: Floats, line: Floats, least: float) -> tuple[float, NDArray[np.bool_]]:
    """The deepest with so many rows on each side: its part of the lower peak, and who is above."""
    low, high = np.quantile(heights := rows @ line, [0.005, 0.995])
    bins = np.linspace(low, high, _BINS + 1)[1:-1].searchsorted(heights)
    counts = np.bincount(bins, minlength=_BINS)
    # Gaps that several columns share are no one column's own, and are smoothed less.
    deviation = min(heights.clip(low, high).std(), np.linalg.norm(line * rows.std(axis=0)))
    width = max(1.1, _SMOOTHING * _BINS * float(deviation / ((high - low) or 1)))
    kernel = np.exp(-((np.arange(1 - _BINS // 2, _BINS // 2) / width) ** 2) / 2)
    density, below = np.convolve(counts, kernel / kernel.sum(), "same"), np.cumsum(counts)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    # A few rows more in every bin keep chance in a thin tail from making a valley.
    depths = (density + least / _BINS) / (peaks + least / _BINS)
    depths[(below < least) | (len(heights) - below < least)] = 1
    return float(depths.min()), bins > depths.argmin()
