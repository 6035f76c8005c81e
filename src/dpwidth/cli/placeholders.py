"""Warning the data holder of rows that stand for no place. None of this is part of a release."""

import shlex
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake, to_block
from dpwidth.points.store import Block

# Two people may share any spot.
_SMALLEST_PILE = 3


def pile_at_zero(intake: Intake) -> str | None:
    """A warning if kept rows pile up at (0, 0), which is where failed geocodes are put."""
    domain, points = intake.domain, intake.points
    if domain.dimension != 2:
        return None
    zero, _ = to_block(domain, points.grid, Batch([np.zeros(1), np.zeros(1)], None))
    if not len(zero):
        return None
    both, one = points.fold(partial(_zeros, zero.axes), partial(np.sum, axis=0)).tolist()
    # Counts and amounts are often zero in one column alone, and then (0, 0) is nothing special.
    if both < _SMALLEST_PILE or (not domain.on_earth and both <= one):
        return None
    flag = shlex.quote(f"{(domain.columns or ())[1]}!=0")
    return (
        f"{both:,} rows lie at (0, 0), which often stands for an unknown place, and they will "
        f"stretch the shape: --where {flag} leaves them out"
    )


def _zeros(zero: NDArray[np.int32], block: Block) -> NDArray[np.intp]:
    """How many rows have both coordinates of `zero`, and how many have just one."""
    first, second = block.axes == zero
    return np.array([np.count_nonzero(first & second), np.count_nonzero(first ^ second)])
