"""Peeling: AboveThreshold in direction after direction, removing the people whom each has counted.

Nobody is counted twice, so any number of directions costs what one does.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_direction, as_epsilon, as_heights, as_whole, require
from dpwidth.core.holding import Holding
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.front import Front
from dpwidth.points.passes.rim import Rim
from dpwidth.progress import report
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import ratio_for

# The pass numbers the steps in 16 bits, and a person's level is drawn in 64.
_MOST_LINES, _MOST_HALVINGS = 2**14, 60


def peel(
    holding: Holding,
    epsilon: Fraction,
    paths: Sequence[tuple[Direction, Ints]],
    margin: int,
    halvings: int,
) -> list[int]:
    """Privacy: one query's noise hides whoever leaves, and one threshold's whoever joins."""
    points, randomness, epsilon = holding.points, holding.randomness, as_epsilon(epsilon)
    margin, halvings = as_whole(margin, 1), as_whole(halvings, 0, _MOST_HALVINGS)
    paths = [(as_direction(x, points.grid), as_heights(lines[::-1])[::-1]) for x, lines in paths]
    require(all(1 < len(lines) <= _MOST_LINES for _, lines in paths), "a path has a wrong length")
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))

    ratio, removed = ratio_for(epsilon), np.empty(0, np.int64)
    offsets: list[int] = []
    # Sides that meet at a corner all remove people from it.
    rim = Rim.of(points, paths, margin * len(paths) // 2)
    for side, (direction, lines) in enumerate(paths):
        report(f"peeling: side {side + 1} of {len(paths)}")
        threshold = margin + randomness.geometric(ratio)
        front = Front(points, direction, lines, removed, threshold, rim and rim.side(side))
        step, admitted = _stop(front.counts, threshold, ratio, halvings, randomness)
        removed = np.concatenate([removed, front.people(step, admitted)])
        offsets.append(int(lines[step]))
    return offsets


def _stop(
    counts: Sequence[int], threshold: int, ratio: Fraction, halvings: int, randomness: Randomness
) -> tuple[int, NDArray[np.intp]]:
    """AboveThreshold: the step that stops, and which of its people were admitted by then.

    `counts` ends where their sum reaches `threshold`, or at the last step: both are stops.
    """
    before, limits, nobody = 0, 1 << np.arange(halvings + 1), np.empty(0, np.int64)
    for step, people in enumerate(counts):
        levels = randomness.below_each(np.full(people, 1 << halvings)) if people else nobody
        for power, admitted in enumerate(np.sort(levels).searchsorted(limits).tolist()):
            if randomness.reaches(ratio, threshold - before - admitted):
                return step, np.flatnonzero(levels < 1 << power)
        before += people
    return len(counts) - 1, np.arange(counts[-1])
