"""At how many different places the people are, by linear counting and the Laplace mechanism."""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_whole
from dpwidth.core.holding import Holding
from dpwidth.points.passes.shares import units_by_bin
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import UNITS, scale_for

_MOST_SLOTS = 2**24
# Odd numbers whose bits look random. Privacy needs nothing of the hash.
_MIXERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def occupied(holding: Holding, epsilon: Fraction, slots: int) -> float:
    """Privacy: a person who joins adds from 0 to UNITS, so to replace one moves it no more."""
    epsilon, slots = as_epsilon(epsilon), as_whole(slots, 1, _MOST_SLOTS)
    holding.account.debit(Loss(epsilon, epsilon, epsilon))
    units = units_by_bin(holding.points, partial(_slot, slots), slots)
    [noise] = holding.randomness.laplaces(1, scale_for(epsilon, UNITS))
    return (int(np.minimum(units, UNITS).sum()) + int(noise)) / UNITS


def _slot(slots: int, block: Block) -> Ints:
    """A hash of each row's own grid point."""
    keys = np.zeros(len(block), np.uint64)
    for axis in block.axes:
        keys += axis.astype(np.uint64)
        for mixer in _MIXERS:
            keys *= mixer
            keys ^= keys >> np.uint64(31)
    return (keys % np.uint64(slots)).astype(np.int64)
