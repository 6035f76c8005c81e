"""Where a search's first rows should be looked for, and how many."""

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.points.passes.outermost import Gauge
from dpwidth.search.steering.shape import Spread

# So many rows hold hundreds of people at any point that has a fiftieth of them.
_SAMPLE_OF_TIES = 2**15


def gauge(depth: int, sample: Rows) -> Gauge:
    """The rows farthest from the middle, and those at both ends of each principal axis."""
    rough = Spread.of(sample, depth - 1)
    # The same distances, and the pass skips a triangle's zeros.
    metric = np.asarray(np.linalg.qr(rough.whitener(), mode="r"))
    return Gauge(rough.centre, metric, np.rint(rough.axes * 2**30).astype(np.int64))


def counts(dimension: int, depth: int) -> tuple[int, int]:
    """How many of the farthest rows to take, and how many people at each end of an axis."""
    # The share of the rows that is `depth` deep in some direction grows with the dimension.
    return 512 + depth * 3 * 2 ** (dimension - 1), depth + 64


def stride(outermost: Rows, rows: int) -> int:
    """Every how manyth row to take as well, or 0 for none.

    Where many rows are equal, the outermost are copies of a few points and miss the other corners.
    """
    distinct = len(
        np.unique(outermost.points @ np.sqrt([2, 3, 5, 7, 11, 13])[: outermost.points.shape[1]])
    )
    return -(-rows // _SAMPLE_OF_TIES) if 4 * distinct < len(outermost.number) < rows else 0
