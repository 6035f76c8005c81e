"""Which cells a quadtree cuts next, how finely, and for how many parts of ε.

A small district's error comes from the last count, and a large one's from the coarser counts that
spare it from summing thousands of cells. The more people there are for each scale of noise, the
more cells there are, and the larger is the share of ε that the coarser counts get.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dpwidth.algorithms.heatmap.quadtree import PARTS, Quadtree, noise_scale
from dpwidth.geometry.strip import stand_ins
from dpwidth.geometry.tiling import DEEPEST, MOST_CELLS, Tiling
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

# The people in a finished cell, in scales of its noise, on a map of _USUAL scales of people. The
# more scales there are, the nearer a coarser count is, and it falls by the power _FINER.
_FINISHED, _USUAL, _FINER = 2, 10_000, 0.08
# From this scale of noise up, it outweighs the chance in where people fall, and cells grow faster.
_LOUD = 22
# Few districts' edges cross a cell smaller than this share of the people's extent. Unless it may be
# one spot, it is left fuller, by a power of how much smaller it is, and at most so many times.
_SMALL, _FULLER, _FULLEST = 1 / 32, 0.25, 8
# On ground less rough than this, cells are fuller and looks are fewer, by the root of how
# much less, and at most so many times.
_ROUGH, _SMOOTHEST = 0.6, 6
# The extent leaves out this share of the people at each end.
_STRAYS = 0.03
# However small the noise, a map aims at this many times fewer cells than it may have.
_ROOM = 3
# A cell that would be finished in more pieces than this gets another look first.
_MOST_PIECES = 10
# A look leaves each piece at least four finished cells, and _STEERING scales of people at the most
# parts that steering may use. It would like them _CLEAR scales.
_STEERING, _CLEAR, _STEERING_PARTS = 1.2, 6.5, 8
# The share of a place's parts for its last look, on a map of _USUAL scales; the power of the map's
# scales by which it grows; and its limit.
_SHARE, _RICHER, _MOST_SHARE = 0.2, 0.3, 0.5
# An earlier look gets less, by this power of the finished cells in each piece.
_COARSER = 0.15
# A cell with this share of everyone, or this of the cell that it was cut from, may be loose bounds
# or one spot. A look at it is a search.
_EVERYONE, _ALONE = 0.55, 0.8
# A search gets only so much of a look's share: the first, and a later one.
_FIRST_SEARCH, _SEARCH = 0.68, 0.37
# A look quarters a cell at most this often, and a search or the last count once more.
_LEVELS = 2
# The share of a quadtree's parts that is kept for the last count.
_KEPT = 0.35
#: The most looks before the last count. Searches can reach the greatest depth.
MOST_LOOKS = 10


@dataclass(frozen=True)
class Cutter:
    #: The scale of the noise, in people, if a count used one part.
    noise: float
    #: The noisy number of people, and at least 1.
    everyone: float

    @classmethod
    def of(cls, parameters: Parameters, people: float) -> Self:
        return cls(noise_scale(parameters), max(people, 1))

    def pieces(
        self, people: Floats | float, parts: Ints | int = PARTS, fuller: Floats | float = 1
    ) -> Floats:
        """How many finished cells so many people would fill, if each were so many times fuller."""
        noise = self.noise / parts
        size = fuller * _FINISHED * noise * np.sqrt(1 + noise / _LOUD) / self._wealth**_FINER
        return np.asarray(people / np.maximum(size, max(1, _ROOM * self.everyone / MOST_CELLS)))

    def look(self, tree: Quadtree, wary: bool = False) -> tuple[Ints, Ints]:
        """The levels and parts of the next look. All are 0 if none is worth its cost.

        A `wary` look may be thrown away, so it is a search with no more parts than steering needs.
        """
        tiling, people, left = tree.tiling, tree.people, tree.left
        pieces, spare = self.finished(tree), left - round(_KEPT * tree.parts)
        worth = (pieces > _MOST_PIECES * _smoothness(tree)) & (spare > 0)
        search = (people > _EVERYONE * self.everyone) | (tree.shares > _ALONE) | wary
        seen = np.minimum(people * _STEERING_PARTS / (_STEERING * self.noise), pieces / 4)
        levels = allowed(tiling, worth * _levels(seen).clip(1, _LEVELS + search), MOST_CELLS // 2)
        # A crowd shows through much noise, so to steer takes few parts.
        steering = np.ceil(_CLEAR * self.noise * 4**levels / np.maximum(people, 1))
        shares = (
            _SHARE * self._wealth**_RICHER / np.maximum(pieces / 4 ** (levels + 1), 1) ** _COARSER
        )
        shares[search] *= np.where(tiling.depths[search] == 0, _FIRST_SEARCH, _SEARCH)
        shares *= not wary
        # The spare parts must last for all the looks that the cell's pieces will want.
        looks = 1 + _levels(pieces / 4 ** (levels + 1)) / _LEVELS
        wanted = np.minimum(np.minimum(shares, _MOST_SHARE) * left, spare / looks)
        parts = np.maximum(np.minimum(steering, _STEERING_PARTS), np.rint(wanted))
        return levels, (levels > 0) * np.minimum(parts, spare).astype(np.int64)

    def finish(self, tree: Quadtree) -> Ints:
        """The levels of the last count."""
        levels = np.minimum(_levels(self.finished(tree)), _LEVELS + 1)
        return allowed(tree.tiling, levels, MOST_CELLS)

    @property
    def _wealth(self) -> float:
        """People × ε, as a multiple of the usual."""
        return max(self.everyone * PARTS / self.noise, 1) / _USUAL

    def finished(self, tree: Quadtree) -> Floats:
        """How many finished cells each cell would make."""
        people, tiling, smoothness = tree.people, tree.tiling, _smoothness(tree)
        pieces = self.pieces(people, tree.left, smoothness)
        smallness = _SMALL * _extents(tiling, people) / tiling.sides * np.sqrt(pieces)
        fuller = np.where(tree.shares > _ALONE, 1, (smallness**_FULLER).clip(1, _FULLEST))
        return self.pieces(people, tree.left, smoothness * fuller)


def _smoothness(tree: Quadtree) -> Floats:
    least = _ROUGH / _SMOOTHEST**2
    return np.asarray(np.sqrt(_ROUGH / tree.roughness.clip(least, _ROUGH)))


def _extents(tiling: Tiling, people: Floats) -> Floats:
    """For each cell, the longer side of a box around most of the people in its square."""
    extents, squares = np.ones(len(tiling)), tiling.squares
    for square in np.unique(squares[people > 0]):
        own = squares == square
        places = stand_ins(tiling.lows[own], tiling.sides[own, None], people[own])
        extents[own] = np.ptp(np.quantile(places, [_STRAYS, 1 - _STRAYS], axis=0), axis=0).max()
    return extents


def _levels(pieces: Floats) -> Ints:
    return np.rint(np.log2(np.maximum(pieces, 1)) / 2).astype(np.int64)


def allowed(tiling: Tiling, levels: Ints, most_cells: int) -> Ints:
    """These levels, or fewer if the cells would be too small or too many."""
    levels = np.minimum(levels, DEEPEST - tiling.depths)
    while levels.any() and (4**levels).sum() > most_cells:
        levels = np.maximum(levels - 1, 0)
    return levels
