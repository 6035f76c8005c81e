"""Which cells a quadtree cuts next, how finely, and for how many parts of ε."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dpwidth.algorithms.heatmap.quadtree import PARTS, noise_scale
from dpwidth.geometry.tiling import DEEPEST, MOST_CELLS, Tiling
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

# The people in a finished cell, and in a cell that only steers, in scales of their noise.
_FINISHED, _STEERING = 4, 1.4
# A cell that would be finished in more pieces than this gets another look first.
_MOST_PIECES = 8
# A look quarters a cell at most this often, and uses at most so many parts.
_MOST_LEVELS, _MOST_PARTS = 3, 10
# A look uses no more parts than make its cells this many times as clear as steering needs.
_CLEARER = 2.5
# The parts that are kept for the last count.
_KEPT = 45
#: The most looks before the last count. They can reach the greatest depth.
MOST_LOOKS = 8


@dataclass(frozen=True)
class Cutter:
    #: The scale of the noise, in people, if a count used one part.
    noise: float
    #: A finished cell aims at no fewer people than this, however small the noise.
    fewest: float

    @classmethod
    def of(cls, parameters: Parameters, people: float) -> Self:
        """The rules for a noisy number of people."""
        return cls(noise_scale(parameters), max(1, 2 * people / MOST_CELLS))

    def pieces(self, people: Floats | float, parts: Ints | int = PARTS) -> Floats:
        """How many finished cells so many people would fill."""
        return np.asarray(people / np.maximum(_FINISHED * self.noise / parts, self.fewest))

    def look(self, tiling: Tiling, people: Floats, left: Ints) -> tuple[Ints, Ints]:
        """The levels and parts of the next look. All are 0 if none is worth its cost."""
        pieces = self.pieces(people, left)
        most = np.minimum(left - _KEPT, _MOST_PARTS)
        worth = (pieces > _MOST_PIECES) & (most > 0)
        seen = np.minimum(people * most / (_STEERING * self.noise), pieces / 4)
        levels = _allowed(tiling, worth * _levels(seen).clip(1, _MOST_LEVELS), MOST_CELLS // 2)
        # A crowd shows through much noise, so it needs few parts.
        enough = np.ceil(_CLEARER * _STEERING * self.noise * 4**levels / np.maximum(people, 1))
        return levels, (levels > 0) * np.minimum(enough, most).astype(np.int64)

    def finish(self, tiling: Tiling, people: Floats, left: Ints) -> Ints:
        """The levels of the last count."""
        levels = np.minimum(_levels(self.pieces(people, left)), _MOST_LEVELS)
        return _allowed(tiling, levels, MOST_CELLS)


def _levels(pieces: Floats) -> Ints:
    return np.rint(np.log2(np.maximum(pieces, 1)) / 2).astype(np.int64)


def _allowed(tiling: Tiling, levels: Ints, most_cells: int) -> Ints:
    levels = np.minimum(levels, DEEPEST - tiling.depths)
    while levels.any() and (4**levels).sum() > most_cells:
        levels = np.maximum(levels - 1, 0)
    return levels
