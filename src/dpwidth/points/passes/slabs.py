"""Where each row lies among slabs and half-spaces, in integers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import block_beyond
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Ints

Bands = Sequence[tuple[Direction, int, int]]

#: From this many sides up, it pays to set aside first the rows that are within them all.
MANY_SIDES = 8


def outside_any(bands: Bands, block: Block) -> NDArray[np.bool_]:
    """Which rows are outside one of the bands."""
    outside, suspects = np.zeros(len(block), np.bool_), None
    if len(block.axes) == 2 and len(bands) >= MANY_SIDES:
        from dpwidth.points.passes.faces import maybe_above

        limits = [(x, high) for x, _, high in bands] + [
            ((-x, -y), -low) for (x, y), low, _ in bands
        ]
        suspects = maybe_above(limits, block)
        block = Block(block.axes.take(suspects, axis=1), None)
    for band in bands:
        beyond = block_beyond(*band, block)
        outside[beyond if suspects is None else suspects[beyond]] = True
    return outside


def first_to_hold(bands: Bands, margins: Ints, block: Block) -> Ints:
    """For each row, the first of each band's rising margins at which all the bands hold it."""
    bins = np.zeros(len(block), np.int64)
    for (direction, low, high), own in zip(bands, margins, strict=True):
        # Where a band has no margin at first, most rows are within it, and need no search.
        rows = slice(None) if own[0] else block_beyond(direction, low, high, block)
        heights = Block(block.axes[:, rows], None).heights(direction)
        first = own.searchsorted(np.maximum(low - heights, heights - high))
        bins[rows] = np.maximum(bins[rows], first)
    return bins


def first_above(direction: Direction, offsets: Ints, block: Block) -> Ints:
    """For each row, the first of the rising offsets that is at or above it."""
    return offsets.searchsorted(block.heights(direction))
