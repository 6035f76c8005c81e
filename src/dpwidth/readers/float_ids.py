"""Ids that have been rounded. One missing id makes many writers store all the others as floats.

A person whose id is exact in one file or partition, and rounded in the next, would count as two.
"""

from typing import Any

import numpy as np

ROUNDED = (
    "some ids are floats too large to be exact, which could split a person: store and read them "
    "as integers or text"
)


def exact_below(dtype: Any) -> int:
    """The size from which a float of this type stands for several whole numbers."""
    return 2 << int(np.finfo(dtype).nmant)


def refuse_rounded(floats: Any) -> None:
    """Raise if this float, or any in this array of them, could be a rounded whole number."""
    sizes = np.abs(floats)
    if np.any((sizes >= exact_below(sizes.dtype)) & np.isfinite(sizes)):
        raise ValueError(ROUNDED)
