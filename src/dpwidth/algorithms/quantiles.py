"""Medians, spreads and tails of the rows' heights along a direction, however loose the bounds are.

Every candidate is a bin of heights, so one holds any tie. Bins and priors are set by the bounds
and by earlier answers, and so move with a column's unit. See docs/theory/reference.md.
"""

import math
from fractions import Fraction
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dpwidth.algorithms.allowance import Allowance
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Direction, Grid
from dpwidth.terms.arrays import Floats, Ints

_HALF = Fraction(1, 2)
# A range is cut into this many equal bins.
_EVEN = 2**13
# Loose bounds mostly have the data near their low end or their middle. From those landmarks, and
# between spreads, each mark is this many times as far out as the last.
_LANDMARK_GROWTH, _SPREAD_GROWTH = 1.01, 1.05
# The median's prior: even; by the logarithm of the distance from a landmark; and on the low end,
# the middle and the high end themselves, where counts and flags pile up.
_EVENLY, _NEAR_LANDMARKS, _ON_LANDMARKS = 0.35, 0.4, (0.17, 0.04, 0.04)
# Nearer to a landmark than this part of the bounds, the prior is even again.
_LOOSEST = 2**17
# The median's share of the ε for both. It has more candidates to tell apart than the spread.
_FOR_MEDIAN = Fraction(3, 5)
#: No step takes more of what is left, so that six tied columns leave some ε for what follows.
MOST_OF_REST = Fraction(1, 6)
# A spread is the distance that holds a share of the people. The share is as high as still makes a
# distance that holds everyone e to this power times less likely.
_EVIDENCE = 14
# A spread that is e times smaller than the guess, or larger, is e to these powers less likely.
_SMALLER, _LARGER = 0.25, 2.0
# Beside a tie all small distances hold the same people. So that none of them is taken for the
# spread, 0 has up to these prior odds; but less, by e to this power, than the rows can overturn.
_TIE_ODDS, _TIE_MARGIN = 50, 10
# A spread of at most so many of the median's bins is not resolved.
_UNRESOLVED = 2
# Around a tie, each shell reaches so many times as far as the last. One has people if its noisy
# count is above so many scales of the noise.
_SHELL_GROWTH, _SIGNIFICANT = 4, 6
# Their worth, which shows 3% of the people, and their least and greatest share of the allowance.
_SHELLS = 200, 0, 0.08
# A guess of the median is off by no more than so many spreads.
_STRAY = 2
# Within these multiples of the spread the tails' marks are close, and beyond them far apart.
_NEAR, _CLOSE, _FAR_APART = (1 / 4, 32), 1.001, 1.02
# A tail's prior is a log-logistic law of its distance, with this median in spreads and this shape.
_TAIL_MEDIAN, _TAIL_SHAPE = 2.0, 3.0
# In case the spread is far too large, this much more is even in the logarithm of a nearer distance.
_NEARER = 0.1


class Bulk(NamedTuple):
    """Where most heights are. For a normal law these are its mean and its standard deviation."""

    centre: float
    spread: float
    #: Whether most people seem to have the very same height.
    is_tied: bool = False

    def ends(self, spreads: float, radius: int) -> tuple[int, int]:
        """The heights so many spreads below and above the centre, but no farther than ±radius."""
        low, high = (round(self.centre + side * spreads * self.spread) for side in (-1, 1))
        return min(max(low, -radius), radius), min(max(high, -radius), radius)


def axis(grid: Grid, column: int) -> Direction:
    """The direction along which a height is a column, in steps."""
    return tuple(int(each == column) for each in range(grid.dimension))


def bulk(
    table: PrivateTable, direction: Direction, allowance: Allowance, epsilon: Fraction, share: float
) -> Bulk:
    """A median, and a spread from the distance that holds at most `share` of the people.

    They take `epsilon` from the allowance, and more if most people are tied or very close.
    """
    radius, unit = table.grid.radius(direction), max(map(abs, direction))
    if not radius:
        # These bounds are so much shorter than another column's that they are within one step.
        return Bulk(0.0, 0.0)
    edges = _edges(-radius, radius, _evenly(-radius, radius), _near_landmarks(radius, unit))
    nearest = radius / _LOOSEST
    close = np.diff(np.arcsinh(edges / nearest) / 2 + np.arcsinh((edges + radius) / nearest))
    chances = _EVENLY * np.diff(edges) / (2 * radius + 1) + _NEAR_LANDMARKS * close / close.sum()
    chances[edges.searchsorted([-radius, 0, radius]) - 1] += _ON_LANDMARKS
    take = partial(allowance.take, most=MOST_OF_REST)
    for_median = take(epsilon * _FOR_MEDIAN)
    low, high = _median(table, for_median, direction, edges, chances)
    for_spread = take(epsilon * (1 - _FOR_MEDIAN))
    worth = allowance.worth(for_spread)
    held = Fraction(round(100 * min(max(worth / (worth + 2 * _EVIDENCE), 0.5), share)), 100)
    odds = math.exp(min(worth / 2 - _TIE_MARGIN, math.log(_TIE_ODDS)))
    found = _spread(table, for_spread, direction, low, high, held, radius / 2, odds)
    reach = _UNRESOLVED * (high - low + unit)
    if found <= reach and high - low >= unit:
        # The people may be closer together than the bins were.
        ends = max(low - reach, -radius), min(high + reach, radius)
        low, high = median(table, take(for_median * 2 / 3), direction, *ends)
        found = _spread(table, take(for_spread), direction, low, high, held, reach, odds)
    if is_tied := found <= _UNRESOLVED * (high - low + unit):
        for_shells = max(for_spread, allowance.priced(*_SHELLS))
        found = _around_tie(table, take(for_shells), direction, low, high)
    return Bulk((low + high) / 2, found, is_tied)


def median(
    table: PrivateTable, epsilon: Fraction, direction: Direction, low: int, high: int
) -> tuple[int, int]:
    """The lowest and highest height of the median's bin, among equal bins from `low` to `high`."""
    edges = _edges(low, high, _evenly(low, high))
    return _median(table, epsilon, direction, edges, np.diff(edges).astype(np.float64))


def near(table: PrivateTable, epsilon: Fraction, direction: Direction, guess: Bulk) -> Bulk:
    """The median, which is within a few of the guess's spreads of its centre."""
    radius = table.grid.radius(direction)
    low, high = median(table, epsilon, direction, *guess.ends(_STRAY, radius))
    return guess._replace(centre=(low + high) / 2)


def spread(
    table: PrivateTable,
    epsilon: Fraction,
    direction: Direction,
    guess: Bulk,
    share: Fraction = _HALF,
) -> Bulk:
    """The spread about the guess's centre. It is unlikely to be far above the guess's own."""
    ends = guess.ends(0, table.grid.radius(direction))
    return guess._replace(spread=_spread(table, epsilon, direction, *ends, share, guess.spread, 0))


def tails(
    table: PrivateTable, epsilon: Fraction, direction: Direction, around: Bulk, coverage: Fraction
) -> tuple[int, int]:
    """The lowest and highest height of the central interval that holds `coverage`.

    Accuracy: except with probability β, each tail is within (2/ε)·ln(2/(β·π)) people of its
    share, where π is the prior chance of the bin that holds the true limit. If that limit is on
    the other side of the centre, the centre stands in for it.
    """
    radius, unit = table.grid.radius(direction), max(map(abs, direction))
    centre, size = around.ends(0, radius)[0], max(around.spread, unit)
    first, last = (size * each for each in _NEAR)
    distances = np.append(_ladder(first, last, _CLOSE), _ladder(unit, 2 * radius, _FAR_APART))
    marks = centre + np.append(distances, -distances), _near_landmarks(radius, unit)
    edges = _edges(-radius, radius, *marks)
    # The chance of being farther out, which keeps its precision where it is small.
    away, usual = abs(edges - centre), _TAIL_MEDIAN * size
    beyond = 1 / (1 + (away / usual) ** _TAIL_SHAPE)
    beyond += _NEARER * (1 - np.log1p(away / unit) / math.log1p(usual / unit)).clip(0)
    chances, split = abs(np.diff(beyond)), int(edges.searchsorted(centre)) - 1
    # The chance of all that is past a bound goes to the bound, where values often pile up.
    chances[[0, -1]] += beyond[[0, -1]]
    chances[split] += _NEARER / 4
    family, share = menu.HalfSpaces(direction, edges[1:-1]), (1 - coverage) / 2
    lower, upper = table.quantiles(epsilon, family, share, _prior(chances), split)
    return int(edges[lower]) + 1, int(edges[upper + 1])


def _median(
    table: PrivateTable, epsilon: Fraction, direction: Direction, edges: Ints, chances: Floats
) -> tuple[int, int]:
    # Heights above the last edge have a bin too, which counts as the one below it.
    family, prior = menu.HalfSpaces(direction, edges[1:]), _prior(np.append(chances, chances[-1]))
    [found] = table.quantiles(epsilon, family, _HALF, prior)
    found = min(found, len(chances) - 1)
    return int(edges[found]) + 1, int(edges[found + 1])


def _spread(
    table: PrivateTable,
    epsilon: Fraction,
    direction: Direction,
    low: int,
    high: int,
    share: Fraction,
    guess: float,
    odds_of_tie: float,
) -> float:
    """The deviation of a normal law that has `share` as near to these heights as the rows have."""
    radius, unit = table.grid.radius(direction), max(map(abs, direction))
    margins = _ladder(unit, 2 * radius, _SPREAD_GROWTH)
    sizes = np.log(np.concatenate([margins[:1], margins, margins[-1:]]))
    normal = NormalDist().inv_cdf(float(1 + share) / 2)
    likely = math.log(min(guess * normal, radius / 2))
    chances = np.exp(-np.maximum(_SMALLER * (likely - sizes), _LARGER * (sizes - likely)))
    chances[0] += chances.sum() * odds_of_tie
    family = menu.Slabs([(direction, low, high)], np.append(0, margins.astype(np.int64))[None])
    [found] = table.quantiles(epsilon, family, share, _prior(chances))
    distance = math.exp(sizes[found]) + (high - low) / 2
    return distance / normal


def _around_tie(
    table: PrivateTable, epsilon: Fraction, direction: Direction, low: int, high: int
) -> float:
    """A spread for rows that are mostly at these heights, from the fullest shell around them."""
    radius, unit = table.grid.radius(direction), max(map(abs, direction))
    margins = _ladder(_UNRESOLVED * (high - low + unit), 2 * radius, _SHELL_GROWTH)
    margins = margins.clip(max=2 * radius)
    family = menu.Slabs([(direction, low, high)], margins.astype(np.int64)[None])
    people = table.histogram(epsilon, family)[1:-1]
    # If nothing is known of the other rows, too wide a guess does the least harm.
    is_seen = people.max() > float(_SIGNIFICANT / epsilon)
    return float(margins[people.argmax()]) if is_seen else radius / 2


def _ladder(first: float, last: float, growth: float) -> Floats:
    """Rising lengths, from the first to at most the last, with about this ratio."""
    rungs = 2 + math.ceil(math.log(max(last / first, 1), growth))
    return np.geomspace(first, max(first, last), rungs)


def _evenly(low: int, high: int) -> Floats:
    return np.linspace(low, high, _EVEN + 1)


def _near_landmarks(radius: int, unit: int) -> Floats:
    """Marks that give the ends and the middle a bin each, and close in on the first two."""
    out = np.append(0, _ladder(unit, radius, _LANDMARK_GROWTH))
    return np.concatenate([out - radius, out, -out, [radius - unit]])


def _edges(low: int, high: int, *marks: Floats) -> Ints:
    """Bin j is the heights above edges[j] and up to edges[j + 1]. They cover `low` to `high`."""
    inner = np.concatenate(marks).clip(low, high).astype(np.int64).clip(low, high)
    edges = np.sort(np.append(inner, high))
    return np.append(low - 1, edges[np.diff(edges, prepend=low - 1) > 0])


def _prior(chances: Floats) -> Floats:
    return np.asarray(-np.log(np.maximum(chances, np.finfo(np.float64).tiny)))
