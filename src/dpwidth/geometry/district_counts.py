"""How many people a heat map puts in the user's own polygons, and how far off that may be.

docs/benchmarks/districts.md gives the model behind `error`, and how often it holds.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dpwidth.geometry import ground
from dpwidth.geometry.noise import reach_of
from dpwidth.geometry.overlay import Pieces, overlay
from dpwidth.geometry.sketch import Sketch
from dpwidth.geometry.tiling import span
from dpwidth.terms.arrays import Floats

# More than a row moves by rounding, as a share of the box's longest side.
_ROUNDING = 2**-24
# A smaller share of a cell than this is the work of rounding.
_SLIVER = 1e-6
# Standard deviations in `error`.
_DEVIATIONS = 2
# How clumped a cell's people are taken to be, where 1 is all on one spot: at least this, and so
# much more for how clumped the whole map is, and for how clumped the cells around it are.
_LEAST_CLUMPING, _BY_MAP, _BY_NEIGHBOURS = 0.06, 0.1, 1.45
# A map whose people fill only k cells cannot show that they are far closer together, so its
# clumping has this much more, over k.
_BY_COARSENESS = 6
# Along a coast all the cut cells lean one way, and too little. So their errors add up, to about
# this many times what the leaning has moved.
_LEAN = 2
# The fit's own bias on a wholly clumped map, as a share of the noise's variance.
_BIAS = 0.4
# If the coarser counts had as much of ε as the last, they are as exact as this many cells' sum.
_COARSER_CELLS = 6
# The coarsest counts get the least of ε, which leaves this share of the variance, over the fourth
# root of the number of cells.
_COARSEST = 0.08


class Counts(NamedTuple):
    """Counts within the bounds: arrays in the polygons' order, or floats for one.

    They are of what the map's `counting` names, so for a map of rows `people` holds rows. It is
    off by more than `error` for at most about one polygon in twenty, which rests on a model of how
    people lie within a cell. `low` and `high` rest on none, and are far wider: for each polygon,
    the truth is between them with probability at least 1 - `beta`.

    With a `cap`, all concern the capped count, but for people `high` allows for what the cap took.
    A person is spread over their rows in whole units, so a share of a cell is exact only to 2^-16.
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
    #: The scale of the noise on a count that had all of ε.
    least_noise: float
    #: Whether the fit had coarser counts that were worth something.
    has_coarser: bool
    #: The most that a cap took from the map.
    lost: float

    def counts(self, areas: Any) -> Counts:
        """The counts in areas as `Districts.on_plane` gives them."""
        # Of the cells within each area, and of those that it touches: see `_limit`.
        inner, outer = np.zeros((2, 3, len(areas)))
        people, noise, spread, worst, emptied, lean = np.zeros((6, len(areas)))
        for pieces in overlay(self.sketch, areas, self._slack):
            own, squares, noisy = (sums[pieces.ends] - sums[pieces.firsts] for sums in self._before)
            cells, cut = pieces.ends - pieces.firsts, pieces.cut
            given = np.array([pieces.shares, pieces.areas]) / self._inside[:, pieces.firsts]
            share, by_area = np.where(cut, np.minimum(given, 1), 1)
            _add(people, pieces, share * own)
            _add(noise, pieces, 2 * squares * np.where(cut, share**2, self._kept(squares, cells)))
            # The fit empties thinly peopled cells, whose last counts still show what it took.
            _add(emptied, pieces, share * (noisy - own) * (own**2 < cells * squares))
            _add(lean, pieces, (share - by_area) * own)
            # The pixels may lean the wrong way.
            most = np.maximum(own, noisy) + self.sketch.noise[pieces.firsts]
            doubt = np.maximum(share * (1 - share), by_area * (1 - by_area))
            _add(spread, pieces, doubt * most**2 * self._clumping[pieces.firsts])
            _add(worst, pieces, (doubt > _SLIVER) * most * np.maximum(share, 1 - share))
            for row, amounts in enumerate((noisy, squares, cells)):
                _add(outer[row], pieces, amounts)
                _add(inner[row], pieces, amounts * ~cut)
        low = np.minimum(self._limit(inner, -1), people)
        high = np.maximum(self._limit(outer, 1), people)
        squared = _DEVIATIONS**2 * noise + np.minimum(_DEVIATIONS**2 * spread, worst**2)
        squared += np.maximum(emptied, 0) ** 2 + self.least_noise**2 + (_LEAN * lean) ** 2
        error = np.minimum(np.sqrt(squared), np.maximum(people - low, high - people))
        return Counts(people, error, low, high + self.lost * (outer[2] > 0))

    def _kept(self, squares: Floats, cells: Any) -> Any:
        """The variance of the fit in runs of whole cells, over that of their last counts."""
        lifted = 1 + _BIAS * self._map_clumping
        if not self.has_coarser:
            return lifted
        coarser = np.maximum(np.sqrt(squares / cells) / self.least_noise - 1, 0)
        return lifted / (1 + cells * coarser**2 / _COARSER_CELLS) + _COARSEST / cells**0.25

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
        """The shares of each cell's people, and of its area, that are within the bounds."""
        inside = np.ones((2, len(self.noisy)))
        for pieces in overlay(self.sketch, ground.whole(self.sketch.domain), self._slack):
            inside[:, pieces.firsts] = np.maximum([pieces.shares, pieces.areas], _SLIVER)
        return inside

    @cached_property
    def _clumping(self) -> Floats:
        around = (self._unevenness(1) + self._unevenness(2)) / 2
        people = self.sketch.people
        coarseness = people @ people / max(people.sum(), 1) ** 2
        of_map = _BY_MAP * self._map_clumping + _BY_COARSENESS * coarseness
        return np.asarray(_LEAST_CLUMPING + of_map + _BY_NEIGHBOURS * around)

    @cached_property
    def _map_clumping(self) -> float:
        people = self.sketch.people
        return float(self._unevenness(1) @ people / max(people.sum(), 1))

    def _unevenness(self, levels: int) -> Floats:
        """Of the node so many levels above each cell: 0 for equal quarters, 1 if one has all."""
        tiling = self.sketch.tiling
        size = span(np.maximum(tiling.depths - levels, 0))[:, None]
        keys = tiling.starts[:, None] // size * size + size // 4 * np.arange(5)
        quarters = np.diff(np.interp(keys, tiling.edges, self._before[0]))
        squares = (quarters**2).sum(axis=1) / np.maximum(quarters.sum(axis=1), _SLIVER) ** 2
        return np.asarray(np.maximum(4 * squares - 1, 0) / 3)


def _add(totals: Floats, pieces: Pieces, amounts: Any) -> None:
    totals += np.bincount(pieces.polygons, amounts, len(totals))
