"""Stage 1: choose a width, by AboveThreshold from thin to wide."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, Counting, too_few
from dpwidth.algorithms.floors import cluster_floor, least_left, tiny_floor
from dpwidth.algorithms.ladder import Ladder, additive_error
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Terms, Width
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for, steps_until

# The share of β for a width that is too wide. The rest is for one that leaves out too many.
_TOO_WIDE = Fraction(3, 4)
# The share of ε for the threshold's noise. It sets the margin, and so most of who is left out.
_THRESHOLD_SHARE = {"replace": Fraction(1, 2), "add-remove": Fraction(2, 3)}
# By the number of columns: if more than the first share of the people may be left out, the search
# is asked to leave out only the second.
_MOST_OUT = {2: (0.99, 0.9), 3: (0.95, 0.8), 4: (0.75, 0.6), 5: (0.5, 0.35), 6: (0.3, 0.15)}


class Noise(NamedTuple):
    """The ε of the two geometric noises, and the margin that offsets the threshold's."""

    for_threshold: Fraction
    for_queries: Fraction
    margin: int

    @classmethod
    def of(cls, parameters: Parameters) -> "Noise":
        # Joining costs a third of what leaving does, so a tilt allows up to half as much again.
        epsilon = parameters.epsilon * (1 + parameters.tilt / 2)
        threshold = epsilon * _THRESHOLD_SHARE[parameters.adjacency]
        query = (epsilon - threshold) / parameters.changes
        margin = _excess(ratio_for(threshold), ratio_for(query), parameters.beta * _TOO_WIDE)
        return cls(threshold, query, margin)

    @property
    def threshold(self) -> Fraction:
        return ratio_for(self.for_threshold)

    @property
    def query(self) -> Fraction:
        return ratio_for(self.for_queries)


def choose_rung(
    table: PrivateTable,
    score: menu.Thinnest | menu.Longest,
    widths: Sequence[Fraction],
    parameters: Parameters,
) -> Fraction:
    """One of `widths`, which rise to a last that leaves nobody out.

    Accuracy: with probability 1 - β, no thinner rung has a score of `outliers` or less, and this
    one's is at most `most_outside(len(widths), parameters)`.
    """
    noise = Noise.of(parameters)
    level = parameters.outliers + noise.margin
    rung = table.above_threshold(noise.for_threshold, noise.for_queries, score, widths[:-1], level)
    return widths[rung]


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
    """So few people that a slab which holds no more is not worth looking for.

    With barely more people than may be left out, the search would otherwise be asked for the
    thinnest slab through any few of them. That takes hours in six dimensions, and means nothing.
    """
    return Noise.of(parameters).margin * (dimension - 1) // 2


def searchable(dimension: int, people: int, first: Parameters) -> int:
    """The `outliers` for stage 1: those asked for, unless they are too many of a released count.

    The thinnest slab through a small share of the people could be through any of them, and the
    search would have to try them all. A release says how many it was compared with.
    """
    margin = Noise.of(first).margin
    most, kept = _MOST_OUT.get(dimension, (math.inf, 0))
    if first.outliers > margin and first.outliers + margin > most * max(1, people):
        # Never 0, since a tiny table's floor goes by whether it has any.
        return max(1, math.floor(kept * people) - margin)
    return first.outliers


def private_width(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Width:
    """The width alone: `choose_rung` with all of ε. It keeps `Width`'s claim."""
    grid, asked = table.grid, parameters.outliers
    parameters = replace(parameters, outliers=searchable(grid.dimension, count.people, parameters))
    terms = terms | {"outliers": parameters.outliers}
    floor, parameters = cluster_floor(table, count.people, parameters)
    if asked:
        floor = max(floor, tiny_floor(grid, count.people, parameters))
    ladder, few = Ladder.of(grid, 1 + parameters.gamma), handful(grid.dimension, parameters)
    width = choose_rung(table, menu.Thinnest(few), ladder.above(floor), parameters)
    most = most_outside(len(ladder.widths), parameters) + few
    return Width(
        width=float(grid.padded(width)),
        max_outside=most,
        too_few=too_few(count.people, most, asked),
        resolution=additive_error(grid, ladder.ratio, floor=floor),
        method="default",
        **terms,
    )


def counting(_: Parameters) -> Counting:
    """For a release that is one AboveThreshold. Its count only sets `too_few`."""
    return Counting(free=Fraction(1, 4), paid=Fraction(3, 100))


def _excess(first: Fraction, second: Fraction, chance: Fraction) -> int:
    """An a >= 0 with Pr[G - H > a] <= chance, for independent geometrics with these ratios."""
    # That probability is first**(a + 1) · E[first**H].
    mean = (1 - second) / (1 - first * second)
    return max(0, steps_until(first, chance / mean) - 1)


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    ladder = Ladder.of(grid, 1 + parameters.gamma)
    most, worst = (
        most_outside(len(ladder.widths), each) + handful(grid.dimension, each)
        for each in (parameters, least_left(grid.dimension, parameters))
    )
    return Forecast.of(most, worst, additive_error(grid, ladder.ratio))


WIDTH = Algorithm(
    "width",
    ("gamma", "outliers"),
    counting,
    private_width,
    _forecast,
    needs=("thinnest", "slabs"),
    tilts=True,
)
