"""Which rows lie deep within a cluster that is well apart from the others."""

import numpy as np

from dpwidth.terms.arrays import Floats, Ints

_SAMPLE = 1024
_MOST_CLUSTERS = 80
# Clusters are apart if one more centre brings the farthest row this many times nearer.
_APART = 1.25


def insides(points: Ints, loose: int) -> Ints:
    """Each row's cluster, or -1 if there are none or it is among the `loose` outermost of one."""
    labels = np.full(len(points), -1)
    if len(centres := _centres(points[:: 1 + len(points) // _SAMPLE].astype(np.float64))) > 1:
        nearest = _nearest(points, centres)
        for cluster in np.flatnonzero(np.bincount(nearest) > 2 * loose):
            own = np.flatnonzero(nearest == cluster)
            squares = np.square(points[own] - points[own].mean(axis=0)).sum(axis=1)
            labels[own[np.argpartition(squares, -loose)[:-loose]]] = cluster
    return labels


def _centres(sample: Floats) -> Floats:
    """Take the farthest row again and again, and stop after the one that helped most."""
    squares, chosen, reaches = np.full(len(sample), np.inf), [], []
    for _ in range(_MOST_CLUSTERS):
        chosen.append(squares.argmax())
        squares = np.minimum(squares, np.square(sample - sample[chosen[-1]]).sum(axis=1))
        reaches.append(squares.max() ** 0.5 + 1)
    gains = np.divide(reaches[:-1], reaches[1:])
    return sample[chosen[: gains.argmax() + 2 if gains.max() >= _APART else 1]]


def _nearest(points: Ints, centres: Floats) -> Ints:
    halves = np.square(centres).sum(axis=1) / 2
    parts = np.array_split(points, 1 + len(points) // 2**13)
    return np.concatenate([(part @ centres.T - halves).argmax(axis=1) for part in parts])
