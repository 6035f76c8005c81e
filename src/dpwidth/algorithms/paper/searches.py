"""Algorithm 3's two halves, of which the second finds the offset too.

Each compares n - score with a margin, so that n stays private. Each takes a `target`, a number of
points that some answer is known to leave out at most, and returns the same for its own answer.
"""

from collections.abc import Sequence
from fractions import Fraction

from dpwidth import progress
from dpwidth.algorithms.svt import SparseVector
from dpwidth.core import PrivateTable, menu
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import laplace_bound, ratio_for

Cell = Sequence[tuple[Fraction, Fraction]]


def find_direction(
    table: PrivateTable, tilts: Sequence[menu.Tilt], target: int, parameters: Parameters
) -> tuple[menu.Tilt, int]:
    """Algorithm 3's first half: the first direction whose region passes, or else the last.

    Accuracy: with probability 1 - β the answer leaves out at most the returned count, which is
    `target` plus about (12/ε)·ln((|V| + 1)/β).
    """
    progress.report("finding the direction")
    noise = SparseVector.of(len(tilts), parameters)
    first = table.first_to_pass(noise.epsilon, tilts, noise.level(target))
    return tilts[min(first, len(tilts) - 1)], target + noise.loss


def halving_bound(questions: int, parameters: Parameters) -> int:
    """With probability 1 - β, no noise of a binary search with so many questions is larger."""
    return laplace_bound(ratio_for(parameters.epsilon / questions), parameters.beta / questions)


def halve(
    table: PrivateTable,
    score: menu.Tilt | menu.Offset,
    halvings: int,
    target: int,
    parameters: Parameters,
) -> tuple[Cell, int]:
    """Algorithm 3's second half: halve each side of the score's cell `halvings` times, keeping a
    half that passes.

    Accuracy: with probability 1 - β the cell's best point leaves out at most the returned count,
    which is `target` plus about (2t²/ε)·ln(t/β) for t questions.
    """
    cell, questions = list(score.cell), halvings * len(score.cell)
    if not questions:
        return cell, target
    each, bound = parameters.epsilon / questions, halving_bound(questions, parameters)
    for asked in range(questions):
        progress.report(f"placing the slab: question {asked + 1:,} of {questions:,}")
        side = asked % len(cell)
        low, high = cell[side]
        cell[side] = low, (low + high) / 2
        if not table.at_most(each, score._replace(cell=cell), target + (2 * asked + 1) * bound):
            cell[side] = (low + high) / 2, high
    return cell, target + 2 * questions * bound
