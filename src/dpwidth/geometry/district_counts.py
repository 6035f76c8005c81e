"""How many people a heat map puts in the user's own polygons, and how far off that may be."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dpwidth.geometry import ground
from dpwidth.geometry.noise import reach_of
from dpwidth.geometry.overlay import Pieces, overlay
from dpwidth.geometry.sketch import Sketch
from dpwidth.terms.arrays import Floats

# More than a row moves by rounding, as a share of the box's longest side.
_ROUNDING = 2**-24
# A cell that an edge cuts in half may have this share of its people on the unexpected side, as a
# standard deviation. It covers towns and streets; an even crowd has less.
_CLUMPING = 0.2
# Standard deviations in `error`.
_DEVIATIONS = 2
# A smaller share of a cell than this is the work of rounding.
_SLIVER = 1e-6


class Counts(NamedTuple):
    """Numbers of people within the bounds: arrays in the polygons' order, or floats for one.

    `people` is off by more than `error` for about one polygon in twenty. That rests on a model of
    how people lie within a cell, which fails more often if they are on lines or at a few spots.
    `low` and `high` rest on none: for each polygon, the truth is between them with probability at
    least 1 - `beta`. A person is spread over their rows in whole units, so their share of each
    cell is exact only to 2^-16.
    """

    people: Any
    error: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class Counter:
    """A heat map, made ready for counting."""

    sketch: Sketch
    #: Each cell's last count, which was rounded by at most `rounding`.
    noisy: Floats
    rounding: float
    beta: float
    #: The most that a cap took from the map.
    lost: float

    def counts(self, areas: Any) -> Counts:
        """The counts in areas as `Districts.on_plane` gives them."""
        inner, outer = np.zeros((2, 3, len(areas)))
        people, variance = np.zeros((2, len(areas)))
        for pieces in overlay(self.sketch, areas, self._slack):
            own, squares, noisy = (s[pieces.ends] - s[pieces.firsts] for s in self._before)
            shares = np.minimum(pieces.shares / self._inside[0, pieces.firsts], 1)
            shares[~pieces.cut] = 1
            doubtful = own + self.sketch.noise[pieces.firsts]
            within = shares * (1 - shares) * (doubtful + (2 * _CLUMPING * doubtful) ** 2)
            _add(people, pieces, shares * own)
            _add(variance, pieces, 2 * shares**2 * squares + within)
            for row, amounts in enumerate((noisy, squares, pieces.ends - pieces.firsts)):
                _add(outer[row], pieces, amounts)
                _add(inner[row], pieces, amounts * ~pieces.cut)
        low, high = (
            np.minimum(self._limit(inner, -1), people),
            np.maximum(self._limit(outer, 1), people),
        )
        error = np.minimum(_DEVIATIONS * np.sqrt(variance), np.maximum(people - low, high - people))
        return Counts(people, error, low, high + self.lost * (outer[2] > 0))

    def _limit(self, sums: Floats, sign: int) -> Floats:
        """From the sums, over some cells, of their last counts, their squared scales and 1."""
        noisy, squares, cells = sums
        largest, chance = np.minimum(self.sketch.noise.max(), np.sqrt(squares)), self.beta / 2
        reach = np.where(cells > 1, reach_of(squares, largest, chance), -largest * math.log(chance))
        return np.asarray(np.maximum(noisy + sign * (reach + self.rounding * cells), 0))

    @cached_property
    def _slack(self) -> float:
        domain = self.sketch.domain
        share = _ROUNDING if domain.plane is None else ground.STRAY
        return float(share * np.ptp(domain.box, axis=1).max())

    @cached_property
    def _before(self) -> Floats:
        """The people, the squared scales and the last counts, summed over the cells before each."""
        cells = np.array([self.sketch.people, self.sketch.noise**2, self.noisy])
        return np.pad(cells.cumsum(axis=1), ((0, 0), (1, 0)))

    @cached_property
    def _inside(self) -> Floats:
        """The shares of each cell's pixels' people, and of its area, that are within the bounds."""
        inside = np.ones((2, len(self.noisy)))
        for pieces in overlay(self.sketch, ground.whole(self.sketch.domain), self._slack):
            inside[:, pieces.firsts] = np.maximum([pieces.shares, pieces.areas], _SLIVER)
        return inside


def _add(totals: Floats, pieces: Pieces, amounts: Any) -> None:
    totals += np.bincount(pieces.polygons, amounts, len(totals))
