"""The density: a noisy histogram, in the frame of a box, of one random row a person."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.points.passes.histogram import Visitors, rows_by_cell
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for
from dpwidth.terms.arrays import Ints

_MOST_CELLS = 64
# The mean count of a cell, times ε. It makes that count about three and a half times the noise.
_PEOPLE_A_CELL = 10


def cells_for(people: int, epsilon: Fraction) -> int:
    """How many cells to cut each side into, for a released count of people."""
    return min(max(1, math.isqrt(people * epsilon // _PEOPLE_A_CELL)), _MOST_CELLS)


def noisy_histogram(
    framed: Points, cells: int, epsilon: Fraction, randomness: Randomness
) -> tuple[Ints, float]:
    """The `cells` × `cells` noisy counts, and the standard deviation of their noise.

    Privacy: ε-DP, since replacing a person moves two counts by 1. The proof is in docs/outline.md.
    Accuracy: each count is unbiased for the rows as rounded to the grid. A person with no row in
    the box, or within rounding of it, is in no cell.
    """
    ratio = ratio_for(epsilon / 2)
    if framed.by_person:
        visitors = Visitors(framed, cells)
        counts = visitors.chosen_by_cell(randomness.below_each(visitors.rows_of_each()))
    else:
        counts = rows_by_cell(framed, cells)
    noise = np.array([randomness.laplace(ratio) for _ in counts], np.int64)
    return (counts + noise).reshape(cells, cells), math.sqrt(2 * ratio / (1 - ratio) ** 2)
