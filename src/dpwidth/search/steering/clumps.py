"""Tables that are a few tight clusters, with slabs far wider than any one of them.

Until a cell is tiny, no row of such a cluster can be told from the others, so none is dropped. And
the outermost rows are nearly all from one cluster. A few rows of each serve better.
"""

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats, Ints

# With fewer columns there are too few cells for their rows to matter.
_COLUMNS = 5
# Clusters are at most so many balls around so many probes, which hold this share of the probes.
_BALLS, _PROBES, _HELD = 12, 128, 0.9
# A ball's radius: as a share of the rows' extent, and once the table is round.
_TIGHT, _TIGHT_IF_ROUND = 0.02, 0.5
_SAMPLE = 2**14


def stride(outermost: Rows, rows: int) -> int:
    """Every how manyth row would show the clusters, or 0 if the outermost rows show none.

    Equal rows are merged, and need no help.
    """
    points = outermost.points
    if points.shape[1] < _COLUMNS or len(points) < 4 * _PROBES:
        return 0
    probes = _probes(points)
    if 2 * len(np.unique(probes, axis=0)) < len(probes):
        return 0
    # A few balls also hold a needle, such as one column in much smaller units makes.
    probes /= np.maximum(np.ptp(points.T.copy(), axis=1), 1) * points.shape[1] ** 0.5
    is_needle = np.linalg.svd(probes - probes.mean(axis=0), compute_uv=False)[2] < _TIGHT
    return -(-rows // _SAMPLE) if not is_needle and _centres(probes, _TIGHT) else 0


def ranks(rows: Rows, sample: Rows) -> Ints:
    """For each row, how many of its cluster are farther from the middle; 0 if it is in none."""
    whitener = Spread.of(sample, len(sample.number) // 100).whitener().T
    centres = _centres(_probes(sample.points) @ whitener, _TIGHT_IF_ROUND)
    points, ranked = rows.points @ whitener, np.zeros(len(rows.number), np.int64)
    for centre in centres:
        members = np.flatnonzero(np.linalg.norm(points - centre, axis=1) < 2 * _TIGHT_IF_ROUND)
        if len(members):
            away = np.linalg.norm(points[members] - points[members].mean(axis=0), axis=1)
            ranked[members[np.argsort(-away, kind="stable")]] = np.arange(len(members))
    return ranked


def wanted(depth: int, placing: bool) -> int:
    """How many rows of each cluster serve a question of this depth. A cap is far deeper than the
    slabs that weigh anything, and the rough shape of the rows ignores `depth` of them."""
    return depth // 2 if placing else 2 * depth


def _probes(points: Ints) -> Floats:
    return points[:: max(1, len(points) // _PROBES)].astype(np.float64)


def _centres(probes: Floats, radius: float) -> list[Floats]:
    """The middles of a few balls that hold nearly all the probes, or none."""
    near = np.square(probes[:, None] - probes).sum(axis=2) <= radius**2
    left, centres = np.ones(len(probes), np.bool_), list[Floats]()
    while len(centres) < _BALLS and left.any():
        fullest = (near & left).sum(axis=1).argmax()
        centres.append(probes[fullest])
        left &= ~near[fullest]
    return centres if left.mean() <= 1 - _HELD else []
