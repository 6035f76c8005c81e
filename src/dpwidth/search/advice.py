"""The advice that both searches take. Whatever `steering` returns, these contracts hold."""

from functools import partial

import numpy as np

from dpwidth.points.passes.extremes import Rows, block_sample
from dpwidth.points.passes.outermost import outermost
from dpwidth.points.store import Points
from dpwidth.search.steering import clumps, outskirts


def first_rows(points: Points, depth: int) -> Rows:
    """Some of the rows, each once. The steering says where to look, and a pass fetches them."""
    far, ends = (max(1, int(n)) for n in outskirts.counts(points.grid.dimension, depth))
    rows = Rows.join(outermost(points, partial(outskirts.gauge, depth), far, ends)).distinct()
    if (stride := int(outskirts.stride(rows, points.rows))) > 0:
        rows = Rows.join([rows, points.fold(partial(block_sample, stride), Rows.join)]).distinct()
    return rows


class Reserve:
    """A search's first `rows`, handed out as questions need them: few of each tight cluster."""

    def __init__(self, points: Points, rows: Rows) -> None:
        self._rows, self._ranks = rows, np.zeros(len(rows.number), np.int64)
        if (stride := int(clumps.stride(rows, points.rows))) > 0:
            sample = points.fold(partial(block_sample, stride), Rows.join)
            both = Rows.join([rows, sample]).distinct()
            ranks = np.resize(clumps.ranks(both, sample), len(both.number)).astype(np.int64)
            if ranks.any():
                self._rows, self._ranks = both, ranks - ranks.min()
        self.holds_back = bool(self._ranks.any())

    def rows(self, depth: int, placing: bool) -> Rows:
        """Some of the rows, each once, for a question of stage 1 or for `placing` a slab."""
        chosen = self._ranks <= max(0, clumps.wanted(depth, placing))
        return self._rows if chosen.all() else self._rows.pick(chosen)
