"""Hale and Sheffet's Algorithm 1: choose a width by the sparse vector technique, wide to thin.

The proofs are in docs/theory/paper.md.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import cycle
from typing import NamedTuple

from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.ladder import Ladder, additive_error
from dpwidth.points.grid import Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, steps_until
from dpwidth.releases import Terms, Width
from dpwidth.search.loading import WIDTH_KERNELS
from dpwidth.search.slab import Search
from dpwidth.terms.parameters import Parameters

#: Whether some slab of this width leaves out at most this many. Monotone in both arguments.
Fits = Callable[[Fraction, int], bool]


def laplace_bound(ratio: Fraction, chance: Fraction) -> int:
    """An a >= 0 with Pr[|Z| > a] <= chance, for discrete Laplace noise Z with this ratio.

    >>> laplace_bound(Fraction(1, 2), Fraction(1, 10))
    3
    """
    # That probability is 2·ratio**(a + 1) / (1 + ratio).
    return max(0, steps_until(ratio, chance * (1 + ratio) / 2) - 1)


class SparseVector(NamedTuple):
    """The noise of Fact 2: Lap(3/ε) on the threshold and on each query."""

    queries: int
    ratio: Fraction
    #: With probability 1 - β no noise is larger. It is (3/ε)·ln((queries + 1)/β), near enough.
    bound: int

    @classmethod
    def of(cls, queries: int, parameters: Parameters) -> "SparseVector":
        # The proof shifts the threshold's noise by 1 and one query's by `changes`.
        ratio = ratio_for(parameters.epsilon / (1 + parameters.changes))
        return cls(queries, ratio, laplace_bound(ratio, parameters.beta / (queries + 1)))

    def allowances(self, target: int, randomness: Randomness) -> list[int]:
        """The most people that each query may leave out and still pass.

        Privacy: the place of the first pass, or else of the first failure, is ε-DP.
        Accuracy: with probability 1 - β all lie between `target` and `target + self.loss`.
        """
        threshold = target + 2 * self.bound + randomness.laplace(self.ratio)
        return [threshold - randomness.laplace(self.ratio) for _ in range(self.queries)]

    @property
    def loss(self) -> int:
        """Theorem 5's Δ."""
        return 4 * self.bound


def estimate_width(
    oracles: Sequence[Fits],
    widths: Sequence[Fraction],
    parameters: Parameters,
    randomness: Randomness,
) -> tuple[Fraction, int]:
    """Algorithm 1: one of `widths`, which rise to a last that holds everyone, and its Δ.

    A width passes if any oracle says that it fits. From the widest down, the search halts at the
    first that fails and returns the one before. If that leaves none, it returns the nearer end.

    Privacy: ε-DP whenever the count behind each oracle has sensitivity 1.
    Accuracy: with probability 1 - β, this width leaves out at most Δ people, and the next thinner
    one, if there is one, leaves out more than `outliers`.
    """
    noise = SparseVector.of(len(widths), parameters)
    allowed = noise.allowances(parameters.outliers, randomness)
    rung = min(last_to_pass(oracles, widths, allowed), len(widths) - 1)
    return widths[rung], parameters.outliers + noise.loss


def last_to_pass(
    oracles: Sequence[Fits], widths: Sequence[Fraction], allowed: Sequence[int]
) -> int:
    """The least i such that every rung from i up passes: what asking one rung at a time finds."""
    rung, stuck, turns = len(widths), 0, cycle(oracles)
    while stuck < len(oracles):
        reached = _descend(next(turns), widths, allowed, rung)
        rung, stuck = reached, 1 if reached < rung else stuck + 1
    return rung


def _descend(fits: Fits, widths: Sequence[Fraction], allowed: Sequence[int], rung: int) -> int:
    """Go down from `rung` while one oracle passes every rung, taking many in one question.

    A stretch of rungs all pass if its thinnest width fits with its smallest allowance.
    """
    stride = 1
    while rung:
        below = max(0, rung - stride)
        if fits(widths[below], min(allowed[below:rung])):
            rung, stride = below, 2 * stride
        elif below == rung - 1:
            break
        else:
            stride = max(1, (rung - below) // 4)
    return rung


def svt_width(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Width:
    """Algorithm 1 on the default's ladder and search. It is ε-DP and keeps `Width`'s claim."""
    ladder = Ladder.of(points.grid, 1 + parameters.gamma)
    search = Search(points)
    # The search collects as many extreme people as its first question needs, so ask for plenty.
    usual = parameters.outliers + SparseVector.of(len(ladder.widths), parameters).loss
    search.fits(ladder.widths[-1], usual)
    width, outside = estimate_width([search.fits], ladder.widths, parameters, randomness)
    return Width(
        width=float(points.grid.padded(width)),
        max_outside=outside,
        resolution=additive_error(points.grid, ladder.ratio),
        method="svt",
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    ladder = Ladder.of(grid, 1 + parameters.gamma)
    most = parameters.outliers + SparseVector.of(len(ladder.widths), parameters).loss
    return Forecast.of(most, most, additive_error(grid, ladder.ratio))


SVT_WIDTH = Mechanism("width", svt_width, forecast=_forecast, needs=WIDTH_KERNELS)
