"""The score of one interval in the plane, by sweeps. Floats prune them, and integers decide.

Some best position of the interval has a point at its bottom. With that point fixed, each other
point is inside for a range of μ, and one sweep finds the most ranges that meet.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dpwidth.search.paper.heights import Heights, Region
from dpwidth.search.paper.region import score_above
from dpwidth.terms.arrays import Floats, Ints

# This share of its terms covers the rounding of a difference, or of a quotient, four times over.
_ROUNDING = 2.0**-50
# With no larger height, and no rate below the second, every μ here is far from overflowing.
_LARGEST, _SMALLEST = 2**300, 2.0**-400


def planar_score(heights: Heights, region: Region) -> int:
    """Definition 4 for d = 2, in O(n² log n) steps, of which nearly all are in floats."""
    bottoms = list(dict.fromkeys(zip(*heights.columns, strict=True)))
    bounds, best = _bounds(heights, region, bottoms), 0
    for bound, bottom in sorted(zip(bounds, bottoms, strict=True), reverse=True):
        if bound <= best:
            break
        best = max(best, score_above(heights, region, bottom))
    return best


def _bounds(heights: Heights, region: Region, bottoms: list[tuple[int, ...]]) -> list[int]:
    """For each of these points, at least the most points that fit with it at the bottom."""
    columns, length = heights
    if any(abs(entry) > _LARGEST * length for column in columns for entry in column):
        return [heights.size] * len(bottoms)
    bases, slopes = (np.array([entry / length for entry in column]) for column in columns)
    labels = {slope: label for label, slope in enumerate(set(columns[1]))}
    kinds: Ints = np.array([labels[slope] for slope in columns[1]])
    ((low, high),) = region
    first, last = -np.inf if low is None else _near(low), np.inf if high is None else _near(high)
    ends = np.nextafter(first, -np.inf), np.nextafter(last, np.inf)
    return [
        _most(bases, slopes, base / length, slope / length, kinds == labels[slope], *ends)
        for base, slope in bottoms
    ]


def _near(end: Fraction) -> float:
    farthest = Fraction(_LARGEST) ** 3
    return float(min(max(end, -farthest), farthest))


def _most(
    bases: Floats,
    slopes: Floats,
    base: float,
    slope: float,
    level: NDArray[np.bool_],
    low: float,
    high: float,
) -> int:
    """The most ranges that meet, each widened by its rounding. `level` points have this slope."""
    gaps, slack = bases - base, _ROUNDING * (abs(bases) + abs(base) + 1)
    rates, doubt = slopes - slope, _ROUNDING * (abs(slopes) + abs(slope)) + _SMALLEST
    moving = abs(rates) > 4 * doubt
    always = np.where(level, (-slack <= gaps) & (gaps <= 1 + slack), ~moving).sum()
    gaps, slack, rates, doubt = gaps[moving], slack[moving], rates[moving], doubt[moving]
    one, other = (-slack - gaps) / rates, (1 + slack - gaps) / rates
    firsts, lasts, stretch = np.minimum(one, other), np.maximum(one, other), 2 * doubt / abs(rates)
    firsts, lasts = firsts - stretch * abs(firsts), lasts + stretch * abs(lasts)
    meeting = (firsts <= high) & (lasts >= low)
    firsts, lasts = np.sort(firsts[meeting]), np.sort(lasts[meeting])
    begun = np.arange(1, len(firsts) + 1)
    return int(always + (begun - np.searchsorted(lasts, firsts)).max(initial=0))
