"""A tree's noisy counts, and what those of one column show at a glance."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.cuts import cells_of
from dpwidth.geometry.mixture import Tilt
from dpwidth.terms.arrays import Floats

# So many standard errors of people in a bin are a pile.
_PILE = 4.5
# With this share in one cell, a column may have one value.
_NEARLY_ALL = 0.85
# A column's far bin may hold a cluster if it has so many standard errors, and this share.
_IN_A_TAIL = 2.5, 0.01


class Histogram(NamedTuple):
    cuts: Floats
    noisy: Floats
    variance: float
    #: The same tree, if all its cuts are across columns.
    tilt: Tilt | None

    @property
    def is_of_one_column(self) -> bool:
        return self.tilt is not None and len(set(self.tilt.columns.tolist())) == 1

    def shows_one_cell(self, people: float) -> bool:
        """Whether nearly all of these people are in one cell, and nobody is seen in another."""
        second, first = np.sort(self.noisy)[-2:]
        seen = _PILE * math.sqrt(self.variance)
        return bool(second < seen < first and first > _NEARLY_ALL * people)

    def crowded_tails(self, people: float) -> list[int]:
        """Of a column's sides, 0 and 1, those with many of these people in the bin by the bound."""
        least = max(_IN_A_TAIL[0] * math.sqrt(self.variance), _IN_A_TAIL[1] * people)
        return [side for side in range(2) if self.noisy[-2 if side else 1] > least]

    def joined(self, other: "Histogram") -> "Histogram":
        """The best estimate from two counts of the same cells."""
        own = other.variance / (self.variance + other.variance)
        noisy = own * self.noisy + (1 - own) * other.noisy
        return self._replace(noisy=noisy, variance=own * self.variance)

    def piles(self) -> NDArray[np.bool_]:
        """Whether people are piled on a column's low bound, and on its high one."""
        return np.asarray(self.noisy[[0, -1]] > max(_PILE * math.sqrt(self.variance), 0.5))

    def unreached(self, places: Floats) -> Floats:
        """The ends of a column's bins that seem to have people, and have none of these places."""
        assert self.tilt is not None
        edges = np.concatenate([[0], np.sort(self.tilt.thresholds), [1]])
        empty = np.bincount(cells_of(self.cuts, places), None, len(self.noisy)) == 0
        bins = np.flatnonzero(empty & (self.noisy > _IN_A_TAIL[0] * math.sqrt(self.variance)))
        return np.column_stack([edges[bins], edges[bins + 1]])
