"""How far a sum of noisy counts can be off."""

import math
from typing import Any

import numpy as np

from dpwidth.terms.arrays import Floats


def reach(scales: Floats, chance: float) -> float:
    """A sum of independent Laplace noises of these scales exceeds this with at most `chance`."""
    if len(scales) == 1:
        return float(scales[0] * -math.log(chance))
    return float(reach_of((scales**2).sum(), scales.max(), chance))


def reach_of(squares: Any, largest: Any, chance: float) -> Any:
    """`reach` from the sum of the squared scales and the largest one: Bernstein's bound."""
    surprise = -math.log(chance)
    return 2 * np.sqrt(squares * surprise) + largest * surprise
