"""Space cut in two by a hyperplane, each half by another, and so on: a complete binary tree.

The *cuts* are an array of 2^depth - 1 affine forms. A place p goes from node i to node 2i + 2 if
`cuts[i] @ (*p, 1)` is positive, and else to node 2i + 1. The 2^depth leaves are its *cells*.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.terms.arrays import Floats, Ints


def cells_of(cuts: Floats, places: NDArray[Any]) -> Ints:
    """The cell of each row of `places`, which follows from that row alone."""
    cells = np.zeros(len(places), np.int64)
    # A cluster may hand over arrays that cannot be written, and one kernel serves both kinds.
    cuts, places = (np.require(each, np.float64, ["C", "W"]) for each in (cuts, places))
    _descend(cuts, places, cells)
    return cells - len(cuts)


def load() -> None:
    cells_of(np.zeros((1, 2)), np.zeros((1, 1)))


@kernel
def _descend(cuts: Floats, places: Floats, nodes: Ints) -> None:
    """Level by level, so that the processor works on many rows at once."""
    size, passed = places.shape[1], 0
    while passed < len(cuts):
        for row in range(len(nodes)):
            node = np.uint64(nodes[row])
            height = cuts[node, size]
            for column in range(size):
                height += cuts[node, column] * places[row, column]
            nodes[row] = 2 * nodes[row] + 1 + (height > 0)
        passed = 2 * passed + 1
