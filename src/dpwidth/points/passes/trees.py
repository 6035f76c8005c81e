"""Which cell of a tree of cuts each row lies in. It is found in floats, from that row alone."""

import numpy as np

from dpwidth.geometry import cuts as trees
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

# So many rows stay in the processor's cache for all the levels.
_PIECE_ROWS = 2**13


def cell(cuts: Floats, block: Block) -> Ints:
    cells = np.zeros(len(block), np.int64)
    for start in range(0, len(block), _PIECE_ROWS):
        piece = slice(start, start + _PIECE_ROWS)
        cells[piece] = trees.cells_of(cuts, block.axes[:, piece].T)
    return cells


def load(points: Points) -> None:
    points.prepare(trees.load)
