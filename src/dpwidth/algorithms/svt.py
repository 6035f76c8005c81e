"""Hale and Sheffet's Algorithm 1: choose a width by the sparse vector technique, wide to thin.

The proofs are in docs/theory/paper.md.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, too_few
from dpwidth.algorithms.ladder import Ladder, additive_error
from dpwidth.algorithms.width import counting
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Terms, Width
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import laplace_bound, ratio_for


class SparseVector(NamedTuple):
    """The noise of Fact 2: Lap(3/ε) on the threshold and on each query."""

    #: What `descend` or `first_to_pass` is given.
    epsilon: Fraction
    #: With probability 1 - β no noise is larger. It is (3/ε)·ln((queries + 1)/β), near enough.
    bound: int

    @classmethod
    def of(cls, queries: int, parameters: Parameters) -> "SparseVector":
        each = parameters.epsilon / (1 + parameters.changes)
        return cls(2 * each, laplace_bound(ratio_for(each), parameters.beta / (queries + 1)))

    def level(self, target: int) -> int:
        """With probability 1 - β, each query then allows from `target` to `target + loss` out."""
        return target + 2 * self.bound

    @property
    def loss(self) -> int:
        """Theorem 5's Δ."""
        return 4 * self.bound


def estimate_width(
    table: PrivateTable,
    score: menu.Thinnest | menu.Cover,
    widths: Sequence[Fraction],
    parameters: Parameters,
) -> tuple[Fraction, int]:
    """Algorithm 1: one of `widths`, which rise to a last that holds everyone, and its Δ.

    From the widest down, the search halts at the first that fails and returns the one before. If
    that leaves none, it returns the nearer end.

    Accuracy: with probability 1 - β, this width leaves out at most Δ people, and the next thinner
    one, if there is one, leaves out more than `outliers`.
    """
    noise = SparseVector.of(len(widths), parameters)
    rung = table.descend(noise.epsilon, score, widths, noise.level(parameters.outliers))
    return widths[min(rung, len(widths) - 1)], parameters.outliers + noise.loss


def svt_width(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Width:
    """Algorithm 1 on the default's ladder and search. It keeps `Width`'s claim."""
    ladder = Ladder.of(table.grid, 1 + parameters.gamma)
    width, outside = estimate_width(table, menu.Thinnest(), ladder.widths, parameters)
    return Width(
        width=float(table.grid.padded(width)),
        max_outside=outside,
        too_few=too_few(count.people, outside, parameters.outliers),
        resolution=additive_error(table.grid, ladder.ratio),
        method="svt",
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    ladder = Ladder.of(grid, 1 + parameters.gamma)
    most = parameters.outliers + SparseVector.of(len(ladder.widths), parameters).loss
    return Forecast.of(most, most, additive_error(grid, ladder.ratio))


SVT_WIDTH = Algorithm(
    "width", ("gamma", "outliers"), counting, svt_width, _forecast, needs=("thinnest", "paper")
)
