"""An ellipsoid that holds most rows of a block, so that a pass need only look at the others."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.terms.arrays import Floats, Ints

# Each term of the bound, and of a computed square, is rounded under 32 times by 2^-53 of its size.
_ROUNDING = 2.0**-44
# No int64 height on a grid is farther from 0.
_FARTHEST = 2**63 - 1


class Interior(NamedTuple):
    """Each row but the rim's has ‖metric·(p - centre)‖² <= square, as floats compute it."""

    centre: Floats
    metric: Floats
    square: float
    #: Roughly the inverse of the metric. A poor one only makes the bounds loose.
    inverse: Floats
    #: The rising places in the block of the other rows, and their coordinates.
    rim: Ints
    axes: NDArray[np.int32]

    def ends(self, direction: Ints) -> tuple[int, int]:
        """Whole numbers with low <= x·p <= high for every row in the interior.

        With v = p - centre and any y, x·p = x·centre + y·(metric·v) + (x - y·metric)·v. The proof
        is in docs/theory/search.md.
        """
        x, sizes = direction.astype(np.float64), 2.0**31 + abs(self.centre)
        with np.errstate(all="ignore"):
            y = x @ self.inverse
            # The added terms cover squares that are too small for floats.
            reach = np.sqrt(y @ y + 2.0**-100) * math.sqrt(abs(self.square) + 2.0**-100)
            reach += abs(x - y @ self.metric) @ sizes
            reach += _ROUNDING * (reach + (abs(x) + abs(y) @ abs(self.metric)) @ sizes)
            middle = x @ self.centre
        if not abs(middle) + reach < _FARTHEST / 2:
            return -_FARTHEST, _FARTHEST
        return math.floor(middle - reach), math.ceil(middle + reach)
