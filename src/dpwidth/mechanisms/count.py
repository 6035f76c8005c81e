"""The number of people, with discrete Laplace noise."""

from typing import NamedTuple

from dpwidth.points.passes.extremes import count_people
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, steps_until
from dpwidth.terms.parameters import Parameters


class Count(NamedTuple):
    """With probability at least 1 - β, the number of people is within `error` of `people`."""

    people: int
    error: int


def noisy_count(points: Points, parameters: Parameters, randomness: Randomness) -> Count:
    """How many people have a row within the bounds, and never below 0.

    Privacy: ε-DP, since a neighbour moves the count by at most 1.
    The proof is in docs/theory/outline.md.
    Accuracy: see `Count`.
    """
    return Count(rough_count(points, parameters, randomness), count_error(parameters))


def rough_count(points: Points, parameters: Parameters, randomness: Randomness) -> int:
    """`noisy_count`'s number, which is as private, without a promise."""
    people = count_people(points, points.rows) + randomness.laplace(ratio_for(parameters.epsilon))
    return max(0, people)


def too_few(people: int, outside: int, outliers: int) -> bool:
    """Whether to leave out so many is to leave out half of the people. `outliers` count on neither
    side."""
    return people - outliers <= 2 * max(0, outside - outliers)


def count_error(parameters: Parameters) -> int:
    """How far off a count may be, except with probability β."""
    ratio = ratio_for(parameters.epsilon)
    # Pr[|Z| > a] = 2·ratio**(a + 1) / (1 + ratio).
    return steps_until(ratio, parameters.beta * (1 + ratio) / 2) - 1
