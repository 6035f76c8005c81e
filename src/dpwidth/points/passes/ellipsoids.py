"""Where each row lies among nested ellipsoids. It is found in floats, from that row alone."""

import numpy as np

from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints

# So many rows, and all that is worked out for them, stay in the processor's cache.
_PIECE_ROWS = 2**13


def first_radius(centre: Floats, matrix: Floats, radii: Floats, block: Block) -> Ints:
    """For each row p, the first of the rising radii that is at least ‖matrix @ (p - centre)‖."""
    squares = np.zeros(len(block))
    for start in range(0, len(block), _PIECE_ROWS):
        piece = slice(start, start + _PIECE_ROWS)
        offsets = block.axes[:, piece] - centre[:, None]
        for factors in matrix:
            # Column by column, since BLAS would round a row by its company.
            heights = offsets[0] * factors[0]
            for offset, factor in zip(offsets[1:], factors[1:], strict=True):
                heights += offset * factor
            squares[piece] += heights * heights
    # Unlike a clip, this gives a number for a NaN too.
    return radii.searchsorted(np.fmin(np.sqrt(squares), np.inf))
