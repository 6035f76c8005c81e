"""AboveThreshold, the sparse vector technique, with one-sided geometric noise."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from dpwidth.core import menu
from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_whole, as_widths, require
from dpwidth.core.holding import Holding
from dpwidth.points.passes.shares import count_people
from dpwidth.search.slab import Search
from dpwidth.terms.ratios import ratio_for

#: The first i whose score at widths[i] is at most allowed[i], or len(widths) if there is none.
FirstFit = Callable[[Sequence[Fraction], Sequence[int]], int]

# The cover of the smallest γ has under a tenth of this reach.
_MOST_REACH = 2**12


def above_threshold(
    holding: Holding,
    for_threshold: Fraction,
    for_queries: Fraction,
    score: menu.Thinnest | menu.Longest,
    widths: Sequence[Fraction],
    level: int,
) -> int:
    """Privacy: a person who joins adds 0 or 1 to each score. Scores that rise are hidden by the
    passing query's noise, and scores that fall by that and the threshold's."""
    tau, nu = as_epsilon(for_threshold), as_epsilon(for_queries)
    widths, level = as_widths(widths, holding.points.grid), as_whole(level, 0)
    first_fit = _first_fit(holding, score)
    holding.account.debit(Loss(join=nu, leave=tau + nu, replace=tau + 2 * nu))
    threshold, ratio = level - holding.randomness.geometric(ratio_for(tau)), ratio_for(nu)
    return first_fit(widths, [threshold + holding.randomness.geometric(ratio) for _ in widths])


def _first_fit(holding: Holding, score: menu.Thinnest | menu.Longest) -> FirstFit:
    if type(score) is menu.Longest:
        from dpwidth.search.diameter.lengths import Lengths

        return Lengths(holding.points, as_whole(score.reach, 1, _MOST_REACH)).first_fit
    require(type(score) is menu.Thinnest, "that is no score of a width")
    return partial(_thinnest, holding, as_whole(score[0], 0))


def _thinnest(
    holding: Holding, few: int, widths: Sequence[Fraction], allowed: Sequence[int]
) -> int:
    """For the score min(out(w), max(0, people - few))."""
    beyond = max(0, count_people(holding.points, max([0, *allowed]) + few + 1) - few)
    end = next((i for i, limit in enumerate(allowed) if beyond <= limit), len(allowed))
    search = holding.kept(Search, partial(Search, holding.points))
    return search.first_fit(widths[:end], allowed[:end])
