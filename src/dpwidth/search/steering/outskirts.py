"""Where a search's first rows should be looked for, and how many."""

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.points.passes.outermost import Gauge
from dpwidth.search.steering.shape import Shape


def gauge(depth: int, sample: Rows) -> Gauge:
    """The rows farthest from the middle, and those at both ends of each principal axis."""
    rough = Shape.of(sample, depth - 1)
    return Gauge(rough.centre, rough.whitener(), np.rint(rough.axes * 2**30).astype(np.int64))


def counts(dimension: int, depth: int) -> tuple[int, int]:
    """How many of the farthest rows to take, and how many people at each end of an axis."""
    # The share of the rows that is `depth` deep in some direction grows with the dimension.
    return 512 + depth * 3 * 2 ** (dimension - 1), depth + 64
