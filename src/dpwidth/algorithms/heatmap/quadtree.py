"""An adaptive quadtree: rounds of noisy counts, each in cells that the earlier rounds chose.

ε is cut into PARTS. Every cell knows how many parts its place has left, and a count in it uses
some of them. Crowded places are counted at several sizes, and sparse ones keep most for the last.
"""

from collections.abc import Sequence

import numpy as np

from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.pooling import Measurement
from dpwidth.geometry.tiling import Tiling
from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS, scale_for

PARTS = 100


def noise_scale(parameters: Parameters) -> float:
    """The scale, in people, of the noise on a histogram that uses one part."""
    return scale_for(parameters.per_change / PARTS, UNITS) / UNITS


def frame_of(window: Window, grid: Grid) -> Floats:
    """The frame that takes the grid to the (u, v) of a window, which is given in unit places."""
    stretch = grid.side / np.ptp(grid.box, axis=1) / grid.steps
    return np.vstack([stretch[:, None] * window.inverse, window.inward(np.full(2, 0.5))])


class Quadtree:
    """The counts so far in the squares of some windows, of which the first is the whole box."""

    def __init__(
        self,
        table: PrivateTable,
        windows: Sequence[Window],
        people: Sequence[float],
        parts: int,
        parameters: Parameters,
    ) -> None:
        frames = [frame_of(window, table.grid) for window in windows]
        self._cells = table.partition_cells(parameters.per_change / PARTS, frames)
        self._scale = noise_scale(parameters)
        self.tiling = Tiling.whole(len(windows))
        #: The parts that each cell has left.
        self.left = np.full(len(windows), parts)
        #: A quick guess of each cell's people, to steer by. At first it is the caller's.
        self.people = np.array(people, np.float64)
        #: The share that each cell has of the people of the one that it was cut from.
        self.shares = np.ones(len(windows))
        #: How far quarters differed in the cell that each was cut from: variance over squared mean.
        self.roughness = np.ones(len(windows))
        self.counts: list[Measurement] = []
        # The variance of the last count that each cell was, over 2.
        self._doubt = np.full(len(windows), np.inf)

    def look(self, levels: Ints, parts: Ints) -> None:
        """Quarter each cell `levels` times over, and count its pieces if it is given parts."""
        found = self._cells.histogram(levels, parts)
        self.tiling, sources = self.tiling.cut(levels)
        read = parts[sources] > 0
        cells, pieces = sources[read], 4**levels
        noise = self._scale / parts[cells]
        starts, depths = self.tiling.starts[read], self.tiling.depths[read]
        self.left = (self.left - parts)[sources]
        rest = self._scale / np.maximum(self.left[read], 1)
        self.counts.append(Measurement(starts, depths, found, noise, rest))

        # The pieces' counts are made to agree with their cell's, by least squares and not below 0.
        gaps = (self.people - np.bincount(cells, found, len(levels)))[cells]
        agreed = found + gaps / (pieces[cells] + self._doubt[cells] / noise**2)
        totals, kept = (np.bincount(cells, x, len(levels)) for x in (agreed, agreed.clip(0)))
        self.people, self._doubt = (self.people / pieces)[sources], self._doubt[sources]
        self.shares = self.shares[sources]
        self.shares[read] = agreed.clip(0) / np.where(kept, kept, 1)[cells]
        self.people[read] = self.shares[read] * totals.clip(0)[cells]
        self._doubt[read] = noise**2

        cut = levels[cells] > 0
        quarters, owners = found[cut].reshape(-1, 4), cells[cut][::4]
        # Noise is taken off only as far as there are quarters enough to tell it from roughness.
        noises = 2 * noise[cut][::4] ** 2 * (1 - 2 / np.sqrt(pieces[owners]))
        variance, square = (
            np.bincount(owners, each, len(levels))[sources]
            for each in (quarters.var(axis=1, ddof=1) - noises, quarters.mean(axis=1) ** 2)
        )
        self.roughness = np.divide(variance, square, self.roughness[sources], where=square > 0)
