"""An adaptive quadtree: rounds of noisy counts, each in cells that the earlier rounds chose.

ε is cut into PARTS. Every cell knows how many parts its place has left, and a count in it uses
some of them. Crowded places are counted at several sizes, and sparse ones keep most for the last.
"""

from collections.abc import Sequence

import numpy as np

from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.pooling import Measurement
from dpwidth.geometry.prior import Prior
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
        #: The parts that every place had at first.
        self.parts = parts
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
        found, whole = self._cells.histogram(levels, parts), self.people
        sources = self._cut(levels)
        read = parts[sources] > 0
        cells = sources[read]
        self.left -= parts[sources]
        noise, rest = self._scale / parts[cells], self._scale / np.maximum(self.left[read], 1)
        starts, depths = self.tiling.starts[read], self.tiling.depths[read]
        self.counts.append(Measurement(starts, depths, found, noise, rest))

        def by_cell(values: Floats, owners: Ints = cells) -> Floats:
            return np.asarray(np.bincount(owners, values, len(levels))[cells], np.float64)

        # The pieces' counts are made to agree with their cell's, by least squares and not below 0.
        pieces, cut = 4 ** levels[cells], levels[cells] > 0
        agreed = found + (whole[cells] - by_cell(found)) / (pieces + self._doubt[read] / noise**2)
        kept = by_cell(agreed.clip(0))
        shares = agreed.clip(0) / np.where(kept, kept, 1)
        self.people[read], self._doubt[read] = shares * by_cell(agreed).clip(0), noise**2
        self.shares[read] = np.where(cut, shares, self.shares[read])

        # Noise is taken off only as far as there are quarters enough to tell it from roughness.
        noises = (2 * noise**2 * (1 - 2 / np.sqrt(pieces)))[cut][::4]
        quarters, owners = found[cut].reshape(-1, 4), cells[cut][::4]
        variance = by_cell(quarters.var(axis=1, ddof=1) - noises, owners)
        square = by_cell(quarters.mean(axis=1) ** 2, owners)
        self.roughness[read] = np.divide(variance, square, self.roughness[read], where=square > 0)

    def divide(self, levels: Ints, prior: Prior, trust: float) -> None:
        """Cut without counting. The guess of the pieces' people follows a population so far."""
        self._cells.histogram(levels, np.zeros_like(levels))
        sources = self._cut(levels)
        population = prior.people(self.tiling.edges)
        mean = (np.bincount(sources, population) / 4**levels)[sources]
        crowding = np.divide(population, mean, np.ones(len(mean)), where=mean > 0)
        self.people *= 1 + trust * (crowding - 1)

    def _cut(self, levels: Ints) -> Ints:
        """Hand on what is known of each cell to its pieces. For each piece, its cell."""
        self.tiling, sources = self.tiling.cut(levels)
        self.people = (self.people / 4**levels)[sources]
        self.left, self.shares = self.left[sources], self.shares[sources]
        self.roughness, self._doubt = self.roughness[sources], self._doubt[sources]
        return sources
