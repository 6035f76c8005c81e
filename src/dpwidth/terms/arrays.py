"""Names for the kinds of array, and the limit on what they hold."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
#: One coordinate of many rows.
Column = NDArray[np.float64]
#: One (low, high) pair a column.
Ranges = tuple[tuple[float, float], ...]

# A slab's ends may lie a dozen box sizes from 0, and must still be floats.
LARGEST_BOUND = 1e306
