"""Cuts that a public population makes for free, before the first count and before the last."""

import numpy as np

from dpwidth.algorithms.heatmap.cutting import Cutter, allowed
from dpwidth.algorithms.heatmap.quadtree import Quadtree
from dpwidth.geometry.prior import Prior
from dpwidth.geometry.tiling import MOST_CELLS

# Before any count, a cell with this share of the population is cut, down to this depth. One point
# may stand for a whole town, so it is not followed further.
_CROWD, _DEEPEST = 0.15, 14
# The fewest parts of ε for the first count, which must also find people where none were expected.
_FIRST_PARTS = 8
# The last cuts go one level at a time, so often at most, in cells of so many finished ones. They
# follow the population by this share of the trust that it has earned.
_MOST_CUTS, _MOST_PIECES, _FOLLOWED = 5, 2.5, 0.8


def start(tree: Quadtree, cutter: Cutter, prior: Prior) -> None:
    """Take the first look where the population is, so that none is spent on finding it."""
    tree.shares[:] = 0
    while (
        crowded := (tree.people > _CROWD * cutter.everyone) & (tree.tiling.depths < _DEEPEST)
    ).any():
        tree.divide(crowded.astype(np.int64), prior, 1)
    levels, parts = cutter.look(tree)
    tree.look(levels, np.full(len(parts), max(parts.max(), _FIRST_PARTS)))


def finish(tree: Quadtree, cutter: Cutter, prior: Prior, trust: float) -> None:
    """Take the last count, in cells that are smaller where the population is denser."""
    for _ in range(_MOST_CUTS):
        levels = allowed(
            tree.tiling, (cutter.finished(tree) > _MOST_PIECES).astype(np.int64), MOST_CELLS
        )
        if not levels.any():
            break
        tree.divide(levels, prior, _FOLLOWED * trust)
    tree.look(np.zeros_like(tree.left), tree.left)
