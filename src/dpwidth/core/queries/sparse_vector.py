"""The sparse vector technique with discrete Laplace noise, as Hale and Sheffet use it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from dpwidth.core import menu, paper_scores
from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_whole, as_widths
from dpwidth.core.holding import Holding
from dpwidth.search.paper.descent import last_to_pass
from dpwidth.search.slab import Search
from dpwidth.terms.ratios import ratio_for


def descend(
    holding: Holding,
    epsilon: Fraction,
    score: menu.Thinnest | menu.Cover,
    widths: Sequence[Fraction],
    level: int,
) -> int:
    """The least i such that every width from i up passes. See `_allowances` for its privacy."""
    if score != menu.Thinnest() or type(score) is not menu.Thinnest:
        oracles = paper_scores.of_cover(holding, score, widths)
        return last_to_pass(oracles, widths, _allowances(holding, epsilon, level, len(widths)))
    widths = as_widths(widths, holding.points.grid)
    allowed = _allowances(holding, epsilon, level, len(widths))
    search = holding.kept(Search, partial(Search, holding.points))
    # The search collects as many extreme people as its first question needs, so ask for the most.
    search.fits(widths[-1], max(allowed))
    return last_to_pass([search.fits], widths, allowed)


def first_to_pass(
    holding: Holding, epsilon: Fraction, scores: Sequence[menu.Tilt], level: int
) -> int:
    """The first i that passes, or len(scores). See `_allowances` for its privacy."""
    questions = [paper_scores.of_cell(holding, score, once=True) for score in scores]
    allowed = _allowances(holding, epsilon, level, len(questions))
    return next((i for i, fits in enumerate(questions) if fits(allowed[i])), len(questions))


def _allowances(holding: Holding, epsilon: Fraction, level: int, queries: int) -> list[int]:
    """The most people that each query may leave out and still pass.

    Privacy: the place of the first pass, or else of the first failure, is hidden by moving the
    threshold's noise by 1, and one query's by 1 for each person who joins or leaves.
    """
    each, level = as_epsilon(epsilon) / 2, as_whole(level, 0)
    holding.account.debit(Loss(2 * each, 2 * each, 3 * each))
    ratio = ratio_for(each)
    threshold = level + holding.randomness.laplace(ratio)
    return [threshold - holding.randomness.laplace(ratio) for _ in range(queries)]
