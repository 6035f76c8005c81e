"""One of Hale and Sheffet's scores against a level, by the discrete Laplace mechanism."""

from fractions import Fraction

from dpwidth.core import menu, paper_scores
from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_whole
from dpwidth.core.holding import Holding
from dpwidth.terms.ratios import ratio_for


def at_most(
    holding: Holding, epsilon: Fraction, score: menu.Tilt | menu.Offset, level: int
) -> bool:
    """Privacy: the answer follows from the score plus noise, and a row adds 0 or 1 to the score."""
    epsilon, level = as_epsilon(epsilon), as_whole(level, 0)
    fits = paper_scores.of_cell(holding, score, once=False)
    holding.account.debit(Loss(epsilon, epsilon, epsilon))
    return fits(level - holding.randomness.laplace(ratio_for(epsilon)))
