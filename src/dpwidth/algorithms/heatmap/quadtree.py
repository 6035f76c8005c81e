"""An adaptive quadtree: rounds of noisy counts, each in cells that the earlier rounds chose.

ε is cut into PARTS. Every cell knows how many parts its place has left, and a count in it uses
some of them. Crowded places take several cheap looks, and sparse ones keep all for the last.
"""

from collections.abc import Sequence

import numpy as np

from dpwidth.core import PrivateTable
from dpwidth.geometry.fit import Measurement, fitted
from dpwidth.geometry.grid import Grid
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
        self, table: PrivateTable, windows: Sequence[Window], parts: int, parameters: Parameters
    ) -> None:
        frames = [frame_of(window, table.grid) for window in windows]
        self._cells = table.partition_cells(parameters.per_change / PARTS, frames)
        self._scale = noise_scale(parameters)
        self.tiling = Tiling.whole(len(windows))
        #: The parts that each cell has left.
        self.left = np.full(len(windows), parts)
        #: The scale of the noise on the last count that each cell was in, or 0.
        self.noise = np.zeros(len(windows))
        self.counts: list[Measurement] = []
        self._people: Floats | None = None

    def look(self, levels: Ints, parts: Ints) -> None:
        """Quarter each cell `levels` times over, and count its pieces if it is given parts."""
        people = self._cells.histogram(levels, parts)
        self.tiling, sources = self.tiling.cut(levels)
        self.left, parts = (self.left - parts)[sources], parts[sources]
        read = parts > 0
        self.noise = self.noise[sources]
        self.noise[read] = self._scale / parts[read]
        starts, depths = self.tiling.starts[read], self.tiling.depths[read]
        self.take_in(Measurement(starts, depths, people, self.noise[read]))

    def take_in(self, counts: Measurement) -> None:
        """Go by these noisy counts too, which are paid for already."""
        self.counts.append(counts)
        self._people = None

    def people(self) -> Floats:
        """The best guess so far of the people in each cell."""
        if self._people is None:
            self._people = fitted(self.tiling, self.counts)
        return self._people
