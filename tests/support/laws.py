"""Exact output distributions, in fractions, and the checks that compare against them."""

import math
from collections import Counter
from fractions import Fraction

from scipy.stats import chi2

from dpwidth.core.randomness import Randomness

#: The chance that one comparison of frequencies fails on correct code, over the choice of seed.
#: It uses the chi-square approximation, with at least 10 expected in each class.
FALSE_ALARM = 1e-6


def exp_below(x):
    """A fraction below e**x for 0 <= x <= 8, and within 1e-20 of it."""
    return sum(Fraction(x) ** k / math.factorial(k) for k in range(64))


def assert_follows(draws, law):
    """Pearson's test. Outcomes are pooled in order of probability until 1/40 of the mass."""
    counts = Counter(draws)
    assert set(counts) <= set(law)
    size, least = counts.total(), max(10, counts.total() / 40)
    classes = [[0, 0.0]]
    for outcome in sorted(law, key=law.get):
        if classes[-1][1] >= least:
            classes.append([0, 0.0])
        classes[-1][0] += counts[outcome]
        classes[-1][1] += float(law[outcome]) * size
    assert len(classes) > 1
    assert classes[-1][1] >= 10
    statistic = sum((seen - expected) ** 2 / expected for seen, expected in classes)
    assert chi2.sf(statistic, len(classes) - 1) > FALSE_ALARM


class _Fork(Exception):
    """The sampler asked for a draw that the script does not hold yet."""


class _Replay(Randomness):
    def __init__(self, script, level):
        self.script = iter(script)
        if level == "coin":
            self.coin = lambda a, b: self._next({True: Fraction(a, b), False: 1 - Fraction(a, b)})

    def bits(self, count):
        return self._next(dict.fromkeys(range(2**count), Fraction(1, 2**count)))

    def _next(self, branches):
        for value in self.script:
            return value
        raise _Fork(branches)


def enumerate_law(sampler, level, depth):
    """The chance of each result, over every run of at most `depth` draws of "bits" or "coin"."""
    law, pending = Counter(), [((), Fraction(1))]
    while pending:
        script, chance = pending.pop()
        try:
            result = sampler(_Replay(script, level))
        except _Fork as fork:
            if len(script) < depth:
                pending += [((*script, v), chance * p) for v, p in fork.args[0].items() if p]
        else:
            law[result] += chance
    return law


class Scripted(Randomness):
    """Gives these geometric draws and then zeros, and records the ratios asked for."""

    def __init__(self, *values):
        self.values, self.ratios = iter(values), []

    def geometric(self, ratio):
        self.ratios.append(ratio)
        return next(self.values, 0)
