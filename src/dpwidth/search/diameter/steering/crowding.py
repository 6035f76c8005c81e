"""Whose rows crowd everybody else's out of the farthest."""

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.terms.arrays import Ints

# Fewer rows than this are cheaper to hold than a person is to lose from the allowance.
_MANY = 128


def busy(rows: Rows, most: int) -> Ints:
    """Up to `most` people with many of these rows, the busiest first."""
    people, counts = np.unique(rows.person, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")[:most]
    return people[busiest[counts[busiest] >= _MANY]]
