"""The advice that the diameter's search takes. Whatever `steering` returns, the contract holds."""

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.points.store import Points
from dpwidth.search.advice import first_rows
from dpwidth.search.diameter.steering import clusters, crowding, middle
from dpwidth.terms.arrays import Ints

# Well past any grid, and near enough that a row's offset from the centre is an exact float.
_FARTHEST = 2.0**40


def centre(points: Points, depth: int) -> Ints:
    """An integer point within `_FARTHEST` of 0 on each axis."""
    advised = np.nan_to_num(middle.middle(first_rows(points, depth), depth))
    return np.asarray(np.rint(advised.clip(-_FARTHEST, _FARTHEST)), np.int64)


def insides(rows: Rows, loose: int) -> list[Ints]:
    """Sets of places among these rows, each to be held as one ball. None if the rows are few."""
    if len(rows.number) <= 4 * loose:
        return []
    labels = np.resize(np.asarray(clusters.insides(rows.points, loose), np.int64), len(rows.number))
    return [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]


def busy(rows: Rows, most: int) -> Ints:
    """Up to `most` of the people who have some of these rows."""
    return np.asarray(np.intersect1d(crowding.busy(rows, most), rows.person)[:most], np.int64)
