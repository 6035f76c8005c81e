"""The advice that both searches take. Whatever `steering` returns, these contracts hold."""

from functools import partial

from dpwidth.points.passes.extremes import Rows, block_sample
from dpwidth.points.passes.outermost import outermost
from dpwidth.points.store import Points
from dpwidth.search.steering import outskirts


def first_rows(points: Points, depth: int) -> Rows:
    """Some of the rows, each once. The steering says where to look, and a pass fetches them."""
    far, ends = (max(1, int(n)) for n in outskirts.counts(points.grid.dimension, depth))
    rows = Rows.join(outermost(points, partial(outskirts.gauge, depth), far, ends)).distinct()
    if (stride := int(outskirts.stride(rows, points.rows))) > 0:
        rows = Rows.join([rows, points.fold(partial(block_sample, stride), Rows.join)]).distinct()
    return rows
