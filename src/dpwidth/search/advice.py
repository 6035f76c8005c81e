"""The advice that both searches take. Whatever `steering` returns, these contracts hold."""

from functools import partial

from dpwidth.points.passes.extremes import Rows
from dpwidth.points.passes.outermost import outermost
from dpwidth.points.store import Points
from dpwidth.search.steering import outskirts


def first_rows(points: Points, depth: int) -> Rows:
    """Some of the rows, each once. The steering says where to look, and a pass fetches them."""
    far, ends = (max(1, int(n)) for n in outskirts.counts(points.grid.dimension, depth))
    return Rows.join(outermost(points, partial(outskirts.gauge, depth), far, ends)).distinct()
