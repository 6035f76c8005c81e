"""The binary searches' questions, each answered from a table that is made once."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from dpwidth.search.paper.heights import Heights
from dpwidth.search.paper.interval import IntervalScores
from dpwidth.search.paper.region import region_fits

Cell = Sequence[tuple[Fraction, Fraction]]
#: Whether something in this cell leaves out at most this many points.
CellFits = Callable[[Cell, int], bool]


def tilt_fits(heights: Heights) -> CellFits:
    """The question about a cell of μ: by Algorithm 2's table in the plane, else Algorithm 4."""
    if len(heights.columns) != 2:
        return partial(region_fits, heights)
    scores = IntervalScores(heights)
    return lambda cell, allowed: heights.size - scores.score(cell) <= allowed


def offset_fits(products: Sequence[Fraction], length: Fraction) -> CellFits:
    """The question about a cell of offsets c, each standing for the interval [c, c + length]."""
    ordered = sorted(products)
    ends = [bisect_right(ordered, start + length) for start in ordered]

    def fits(cell: Cell, allowed: int) -> bool:
        # Raising c loses nothing until it meets a point or the cell's end.
        ((low, high),) = cell
        first, last = bisect_left(ordered, low), bisect_left(ordered, high)
        counts = [ends[i] - i for i in range(first, last)]
        counts.append(bisect_right(ordered, high + length) - last)
        return len(ordered) - max(counts) <= allowed

    return fits
