"""Algorithm 2: the score of an interval in the plane, with its candidates scored once for all."""

from bisect import bisect_left, bisect_right
from fractions import Fraction

from dpwidth.search.paper.heights import Heights, Region, separating_shift, stays


class IntervalScores:
    """sc(I) for any interval I of one w and a, after O(n² log n) steps (the remark on Claim 6).

    A candidate is a μ that sends one point to the bottom of an interval of length 1 and another
    to its top. It is stored with the number of points in that interval.
    """

    def __init__(self, heights: Heights) -> None:
        self._heights = heights
        (bases, slopes), length = heights
        shift = separating_shift([2 * slope for slope in slopes])
        found = []
        for bottom_base, bottom_slope in set(zip(bases, slopes, strict=True)):
            gaps = [base - bottom_base for base in bases]
            rates = [slope - bottom_slope for slope in slopes]
            always, spans = stays(gaps, rates, length, shift)
            firsts, lasts = sorted(s[0] for s in spans), sorted(s[1] for s in spans)
            for gap, rate in zip(gaps, rates, strict=True):
                if rate:
                    key = (length - gap << shift) // rate
                    inside = always + bisect_right(firsts, key) - bisect_left(lasts, key)
                    found.append((key, length - gap, rate, inside))
        found.sort()
        self._places = [(top, rate) for _, top, rate, _ in found]
        self._counts = [inside for *_, inside in found]

    def score(self, region: Region) -> int:
        """The best of the candidates in the interval and its ends; μ = 0 if it has no end."""
        ((low, high),) = region
        ends = [end for end in (low, high) if end is not None] or [Fraction(0)]
        first = 0 if low is None else bisect_left(self._places, low, key=_value)
        last = None if high is None else bisect_right(self._places, high, key=_value)
        return max([self._heights.score_at([end]) for end in ends] + self._counts[first:last])


def _value(place: tuple[int, int]) -> Fraction:
    return Fraction(*place)
