"""A query's true loss, from the exact law of its answer, against what it debits.

The production code runs on every table of a `World`, with a stand-in for the secret stream that
notes the laws which it is asked for. tests/core/test_randomness.py shows that the real stream has
those laws. They are summed and not sampled, so there is no false alarm.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from dpwidth.core.account import Loss
from dpwidth.core.table import run_privately
from dpwidth.terms.ratios import log_of

# The most by which floats can be off in the logarithm of a ratio of chances.
_ROUNDING = 1e-11


class LeakError(AssertionError):
    """The true loss is more than was debited."""


class Draw(NamedTuple):
    """Noise whose chances fall by a factor e^rate at each step from 0."""

    two_sided: bool
    rate: float


class StandIn:
    """Gives this noise and then zeros, and follows one list of choices. It notes each law."""

    def __init__(self, noise=(), choices=()):
        self._noise, self._turn = iter(noise), 0
        self.draws, self.choices, self.forks, self.chance = [], list(choices), [], 1.0

    def _next(self, count, two_sided, rate):
        self.draws += [Draw(two_sided, rate)] * count
        return np.array([next(self._noise, 0) for _ in range(count)], np.int64)

    def laplace(self, ratio):
        return int(self._next(1, True, -log_of(ratio))[0])

    def geometric(self, ratio):
        return int(self._next(1, False, -log_of(ratio))[0])

    def reaches(self, ratio, least):
        return self.geometric(ratio) >= least

    def laplaces(self, count, scale):
        return self._next(count, True, 1 / scale)

    def geometrics(self, count, scale):
        return self._next(count, False, 1 / scale)

    def choose(self, penalties, scale):
        self.log_weights = -penalties / scale
        return int(penalties.argmin())

    def fork(self, chances):
        """This run's choice. The others are left in `forks`."""
        if self._turn == len(self.choices):
            self.forks += [[*self.choices, other] for other in range(1, len(chances))]
            self.choices.append(0)
        choice = self.choices[self._turn]
        self._turn, self.chance = self._turn + 1, self.chance * float(chances[choice])
        return choice

    def below_each(self, bounds):
        return np.array([self.fork([1 / b] * b) for b in bounds.tolist()], np.int64)

    def heads(self, count, chance):
        return np.flatnonzero([self.fork([1 - chance, chance]) for _ in range(count)])


def run(algorithm, points, source, groups=None, epsilon=Fraction(10**9), adjacency="replace"):
    """The algorithm's result and what it spent, with `source` for the secret stream."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dpwidth.core.table.Randomness", lambda seed: source)
        return run_privately(
            lambda table: (algorithm(table), table.spent), points, epsilon, adjacency, 0, groups
        )


def every_run(make=StandIn):
    """Stand-ins, each to be used before the next is taken, that make all choices between them."""
    forks = [[]]
    while forks:
        yield (source := make(choices=forks.pop()))
        forks += source.forks


def assert_as_debited(world, measure, loss, met=Loss._fields):
    """No change of one person loses more than was debited, and in the accounts that are `met`,
    some change loses nine tenths of it.

    `measure(points)` gives a law and what was spent, and `loss(before, after)` compares two laws.
    """
    measured = cache(lambda table: measure(world.points(table)))
    worst, debited = Counter(), measured(())[1]._asdict()
    for change, *tables in world.changes():
        (before, spent), (after, same) = map(measured, tables)
        assert spent._asdict() == same._asdict() == debited
        worst[change] = max(worst[change], loss(before, after))
        if worst[change] > debited[change] + _ROUNDING:
            raise LeakError(f"{change}: {worst[change]} for {debited[change]}, at {tables}")
    for change in met:
        assert worst[change] >= 0.9 * debited[change], (change, worst, debited)


def of_chances(before, after):
    """The loss between two arrays of chances."""
    return np.log(before / after).max()


def of_shift(before, after):
    """The loss between two laws of `additive`. It is met by any answer beyond both centres."""
    (centres, rates), (others, same) = before, after
    assert rates is same
    return abs(centres - others) @ rates


def additive(ask, unit=1, groups=None):
    """The `measure` of a query that adds discrete Laplace noise, in whole units, to each answer."""
    known, large = {}, math.factorial(12) * 2**6

    def answers(points, noise=()):
        answer, spent = run(ask, points, source := StandIn(noise), groups)
        units = np.ravel(answer).astype(float) * unit
        assert (units == units.round()).all()
        return units, spent, tuple(source.draws)

    def measure(points):
        centres, spent, draws = answers(points)
        if draws not in known:
            steps = np.eye(len(draws), dtype=int) * large
            gains = np.array([answers(points, step)[0] - centres for step in steps]) / large
            known[draws] = gains, _rates(draws, gains)
        gains, rates = known[draws]
        noise = large * np.arange(1, len(draws) + 1)
        assert np.array_equal(answers(points, noise)[0], centres + (noise @ gains).round())
        return (centres, rates), spent

    return measure


def _rates(draws, gains):
    """Each answer has a Laplace draw of its own, or a geometric one less another. A geometric draw
    that is divided by k and rounded down has k times the rate."""
    assert (np.count_nonzero(gains, axis=1) == 1).all()
    rates = []
    for column in gains.T:
        [draw], own = {draws[i] for i in np.flatnonzero(column)}, column[column != 0]
        parts = round(1 / own.max())
        assert sorted(own * parts) == pytest.approx([1] if draw.two_sided else [-1, 1])
        assert parts == 1 or not draw.two_sided
        rates.append(draw.rate * parts)
    return np.array(rates)


def at_least(draw, values):
    """The chance that a draw is at least each of these values."""
    ratio, values = math.exp(-draw.rate), np.asarray(values)
    if not draw.two_sided:
        return ratio ** np.maximum(values, 0)
    tail = ratio ** np.maximum(values, 1 - values) / (1 + ratio)
    return np.where(values > 0, tail, 1 - tail)


def chances_of(draw):
    """A draw's values and their chances. Those that are left out come to under e^-100."""
    far, ratio = math.ceil(100 / draw.rate) + 20, math.exp(-draw.rate)
    values = np.arange(-far * draw.two_sided, far + 1)
    return values, (1 - ratio) / (1 + ratio * draw.two_sided) * ratio ** abs(values)


def first_stop(thresholds, stops, goes):
    """The law of the first query to stop, and last that of none. For each value of the threshold,
    a column of `stops` and `goes` has each query's chances."""
    reached = np.vstack([np.ones(len(thresholds)), np.cumprod(goes, axis=0)])
    law = np.append((reached[:-1] * stops) @ thresholds, reached[-1] @ thresholds)
    assert law.sum() == pytest.approx(1, abs=1e-12)
    return law


def least_level(passes):
    """A score, from whether a query without noise passes at each level."""
    return next(level for level in range(99) if passes(level))


def rung_law(scores, level, threshold, query):
    """The law of the first i with scores[i] <= level - G + H[i], for these draws of G and H."""
    values, chances = chances_of(threshold)
    stops = at_least(query, np.array(scores)[:, None] - level + values)
    return first_stop(chances, stops, 1 - stops)
