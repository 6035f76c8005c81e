"""The noisy count of people with which every release starts."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from dpwidth.core import PrivateTable
from dpwidth.geometry.noise import reach
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS, laplace_bound, ratio_for, scale_for

# The least shares of ε and β for a count that is published, as a group's is.
_PUBLISHED = Fraction(15, 100), Fraction(1, 5)
# More people than any table has.
_UNKNOWN = 2**53


class Counting(NamedTuple):
    """A count's shares of a release's ε and β."""

    #: Where replacing is protected. To replace a person leaves the count as it is, and the other
    #: steps cost less for adding or removing one, by at least this share. So the count is free.
    free: Fraction
    #: Where only adding and removing are protected. With 0, no count is taken there.
    paid: Fraction
    #: It is 0 if no promise rests on the count.
    beta: Fraction = Fraction(0)

    def published(self) -> Self:
        return self._replace(paid=max(self.paid, _PUBLISHED[0]), beta=max(self.beta, _PUBLISHED[1]))

    def steps(self, parameters: Parameters) -> tuple[Parameters, Parameters]:
        """The parameters of the count, and of all the rest."""
        free = parameters.adjacency == "replace"
        own = parameters.share(self.free if free else self.paid, self.beta)
        rest = parameters.share(Fraction(1) if free else 1 - self.paid, 1 - self.beta)
        return replace(own, beta=own.beta or parameters.beta), rest


class Count(NamedTuple):
    """Except with probability `beta`, the number of people is within `error` of `people`."""

    people: int
    error: int
    epsilon: Fraction
    beta: Fraction


def noisy_count(table: PrivateTable, parameters: Parameters) -> Count:
    """How many people have a row within the bounds, or what they weigh; never below 0."""
    epsilon, beta = parameters.epsilon, parameters.beta
    if not epsilon:
        return Count(0, _UNKNOWN, epsilon, beta)
    # A weight's noise comes in fractions, and the sum is rounded.
    error = laplace_bound(ratio_for(epsilon), beta) + 2 * table.is_weighted
    return Count(max(0, table.count(epsilon)), error, epsilon, beta)


def histogram_noise(parameters: Parameters) -> float:
    """The scale of the noise on a histogram that has all of ε."""
    return scale_for(parameters.per_change, UNITS) / UNITS


def better_count(count: Count, noisy: Floats, noise: float, beta: Fraction) -> tuple[int, int]:
    """The first count or the sum of a histogram, whichever has the smaller error; and that error.

    Accuracy: it holds except with probability β, or if `count` is wrong.
    """
    error = math.ceil(reach(np.full(noisy.size, noise), float(beta) / 2) + 0.5)
    return count[:2] if count.error < error else (max(0, round(noisy.sum())), error)


def too_few(people: int, outside: int, outliers: int) -> bool:
    """Whether to leave out so many is to leave out half of the people. `outliers` count on neither
    side."""
    return people - outliers <= 2 * max(0, outside - outliers)
