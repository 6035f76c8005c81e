"""Histograms on a quadtree, with parallel composition: each cell has a balance of its own."""

from fractions import Fraction

import numpy as np

from dpwidth.core.account import Bill, Loss
from dpwidth.core.arguments import as_array, as_epsilon, require
from dpwidth.core.families import as_frame
from dpwidth.core.holding import Holding
from dpwidth.geometry.tiling import DEEPEST, MOST_CELLS, Tiling
from dpwidth.points.passes.cells import KeyedRows
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS, scale_for

# Keys must fit in 64 bits, and so must the sum of any number of histograms' parts.
_MOST_SQUARES, _MOST_PARTS = 2**10, 2**16


class Leaves:
    """Privacy: a person's units are spread over keys once, and every cell is a run of keys. So the
    loss is at most that of the key whose cells have used the most parts of ε."""

    def __init__(self, holding: Holding, epsilon: Fraction, frames: tuple[Floats, ...]) -> None:
        require(type(frames) is tuple and 0 < len(frames) <= _MOST_SQUARES, "too many squares")
        checked = np.array([as_frame(frame, holding.points.grid) for frame in frames])
        self._epsilon, self._randomness = as_epsilon(epsilon), holding.randomness
        self._bill, self._rows = (
            Bill(holding.account),
            KeyedRows(holding.points, checked, holding.weights),
        )
        self._tiling = Tiling.whole(len(frames))
        #: The parts that each cell, with the cells that it was cut from, has used.
        self._used = np.zeros(len(frames), np.int64)

    def histogram(self, levels: Ints, parts: Ints) -> Floats:
        levels, parts = (as_array(each, np.int64, len(self._tiling)) for each in (levels, parts))
        require(((levels >= 0) & (levels <= DEEPEST - self._tiling.depths)).all(), "cut too deep")
        require((4**levels).sum() <= MOST_CELLS, "too many cells")
        require(((parts >= 0) & (parts <= _MOST_PARTS)).all(), "parts are out of their range")

        most = self._epsilon * int((self._used + parts).max())
        self._bill.raise_to(Loss(most, most, 2 * most))
        self._tiling, sources = self._tiling.cut(levels)
        self._used, parts = (self._used + parts)[sources], parts[sources]

        units, parts = self._rows.units(self._tiling)[parts > 0], parts[parts > 0]
        # A geometric draw, divided by k and rounded down, is geometric with 1/k of the scale.
        draws = self._randomness.geometrics(2 * len(units), scale_for(self._epsilon, UNITS))
        up, down = draws.reshape(2, -1) // parts
        return np.asarray((units + up - down) / UNITS)
