"""Stage 1: choose a width, by AboveThreshold from thin to wide."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.ladder import Ladder, additive_error
from dpwidth.points.grid import Grid
from dpwidth.points.passes.extremes import count_people
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, steps_until
from dpwidth.releases import Terms, Width
from dpwidth.search.loading import WIDTH_KERNELS
from dpwidth.search.slab import Search
from dpwidth.terms.parameters import Parameters

#: The first i with out(widths[i]) <= allowed[i], or len(widths) if there is none.
FirstFit = Callable[[Sequence[Fraction], Sequence[int]], int]

# The share of β for a width that is too wide. The rest is for one that leaves out too many.
_TOO_WIDE = Fraction(3, 4)
# The share of ε for the threshold's noise. It sets the margin, and so most of who is left out.
_THRESHOLD_SHARE = {"replace": Fraction(1, 2), "add-remove": Fraction(2, 3)}


class Noise(NamedTuple):
    """The ratios of the two geometric noises, and the margin that offsets the threshold's."""

    threshold: Fraction
    query: Fraction
    margin: int

    @classmethod
    def of(cls, parameters: Parameters) -> "Noise":
        # The proof shifts the threshold's noise by 1, and one query's by `changes`.
        share = _THRESHOLD_SHARE[parameters.adjacency]
        threshold = ratio_for(parameters.epsilon * share)
        query = ratio_for(parameters.epsilon * (1 - share) / parameters.changes)
        return cls(threshold, query, _excess(threshold, query, parameters.beta * _TOO_WIDE))


def choose_rung(
    first_fit: FirstFit, widths: Sequence[Fraction], parameters: Parameters, randomness: Randomness
) -> int:
    """The index of one of `widths`, which rise to a last that leaves nobody out.

    Privacy: ε-DP whenever each out(w) behind `first_fit` has sensitivity 1, and does not fall
    when a person is added.
    Accuracy: with probability 1 - β, no thinner rung has out(w) <= outliers, and this one has
    out(w) <= `most_outside(len(widths), parameters)`.
    """
    noise = Noise.of(parameters)
    threshold = parameters.outliers + noise.margin - randomness.geometric(noise.threshold)
    allowed = [threshold + randomness.geometric(noise.query) for _ in widths[:-1]]
    return first_fit(widths[:-1], allowed)


def most_outside(rungs: int, parameters: Parameters) -> int:
    """How many people the best slab of the chosen width may leave out."""
    noise = Noise.of(parameters)
    chance = parameters.beta * (1 - _TOO_WIDE) / rungs
    return parameters.outliers + noise.margin + _excess(noise.query, noise.threshold, chance)


def level_tail(rungs: int, parameters: Parameters) -> tuple[int, Fraction, Fraction]:
    """(k, ρ, chance): the chosen rung allows k + j or more people out with probability at most
    ρ**j, and `chance` is what is left of β for leaving out too many."""
    noise = Noise.of(parameters)
    start = _excess(noise.query, noise.threshold, Fraction(1, rungs)) + 1
    chance = parameters.beta * (1 - _TOO_WIDE)
    return parameters.outliers + noise.margin + start, noise.query, chance


def usual_level(parameters: Parameters) -> int:
    """About how many people the chosen rung allows out, on data with tails. It is no promise."""
    noise = Noise.of(parameters)
    return parameters.outliers + noise.margin + steps_until(noise.query, Fraction(1, 3))


def handful(dimension: int, parameters: Parameters) -> int:
    """So few people that a slab which holds no more is not worth looking for."""
    return Noise.of(parameters).margin * (dimension - 1) // 2


def unless_few(first_fit: FirstFit, points: Points, few: int) -> FirstFit:
    """`first_fit` for the score min(out(w), max(0, people - few)), which has sensitivity 1 too.

    With barely more people than may be left out, the true score would ask for the thinnest slab
    through any few of them. That takes hours in six dimensions, and means nothing.
    """

    def first_fit_or_few(widths: Sequence[Fraction], allowed: Sequence[int]) -> int:
        score = max(0, count_people(points, max([0, *allowed]) + few + 1) - few)
        end = next((i for i, limit in enumerate(allowed) if score <= limit), len(allowed))
        return first_fit(widths[:end], allowed[:end])

    return first_fit_or_few


def private_width(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Width:
    """The width alone: `choose_rung` with all of ε. It is ε-DP and keeps `Width`'s claim."""
    ladder = Ladder.of(points.grid, 1 + parameters.gamma)
    few = handful(points.grid.dimension, parameters)
    first_fit = unless_few(Search(points).first_fit, points, few)
    rung = choose_rung(first_fit, ladder.widths, parameters, randomness)
    return Width(
        width=float(points.grid.padded(ladder.widths[rung])),
        max_outside=most_outside(len(ladder.widths), parameters) + few,
        resolution=additive_error(points.grid, ladder.ratio),
        method="default",
        **terms,
    )


def _excess(first: Fraction, second: Fraction, chance: Fraction) -> int:
    """An a >= 0 with Pr[G - H > a] <= chance, for independent geometrics with these ratios."""
    # That probability is first**(a + 1) · E[first**H].
    mean = (1 - second) / (1 - first * second)
    return max(0, steps_until(first, chance / mean) - 1)


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    ladder = Ladder.of(grid, 1 + parameters.gamma)
    most = most_outside(len(ladder.widths), parameters) + handful(grid.dimension, parameters)
    return Forecast.of(most, most, additive_error(grid, ladder.ratio))


WIDTH = Mechanism("width", private_width, forecast=_forecast, needs=WIDTH_KERNELS)
