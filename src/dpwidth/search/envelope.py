"""An upper bound on the weight of every direction, cell by cell, for sampling by rejection.

A direction's weight is the sum over its offsets of ratio**min(out, cap).
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from dpwidth import progress
from dpwidth.data.grid import Direction
from dpwidth.data.passes import Ints
from dpwidth.native import checkpoint, in_parallel, kernel
from dpwidth.privacy.ratios import log_of
from dpwidth.releases.base import Floats
from dpwidth.search.bases import SIDES, Bases
from dpwidth.search.cells import examine, narrow, split
from dpwidth.search.hunt import EFFORT
from dpwidth.search.probe import weigh
from dpwidth.search.ranking import log_weight
from dpwidth.search.regions import Regions
from dpwidth.search.scene import CELL, Cells, Scene, Scratch, stacked

# The heaviest cell's mass has this many bits. Lighter cells are rounded up, to 1 at the least.
_MASS_BITS = 34
# Work is cut into a fixed number of shares, so that a seeded release ignores the number of cores.
_SHARES = 8
_ROWS_A_SHARE = 50_000


class Envelope:
    """Cells that hold every direction once.

    Cell i has an integer mass `masses[i]` and a box of places with sides `sizes[i]`. Each of its
    directions has one place and weighs at most `bound(i)`, which is the mass over the number of
    places, times a factor common to all cells.
    """

    def __init__(
        self,
        scene: Callable[[], Scene],
        bases: Bases,
        cells: Cells,
        width: Fraction,
        ratio: Fraction,
        depth: int,
    ) -> None:
        self._scene, self._bases, self._width = scene, bases, float(width)
        self._log_ratio = log_of(ratio) / math.log(2)
        self._powers = np.exp2(np.maximum(np.arange(depth + 1) * self._log_ratio, -900))
        cells["target"] = np.inf
        self._settle(self._bounded(cells))

    @property
    def batch(self) -> int:
        """How many trials to make before refining: about as much work as refining takes."""
        return 16 + len(self.cells) // 4

    def bound(self, cell: int) -> Fraction:
        places: int = math.prod(self.sizes[cell].tolist())
        unit: Fraction = Fraction(2) ** self._scale
        return unit * int(self.masses[cell]) / places

    def hopeful(self, cells: Ints, places: Ints, darts: Floats) -> Iterator[tuple[int, Direction]]:
        """In order, the trials that may be accepted, with their directions.

        A trial is skipped only if its place is no direction of its cell, or if its dart, a share
        of the bound, is surely above the direction's weight.
        """
        x, valid = self._regions.directions(
            self.cells, cells, places, self._bases, self._scene().reach
        )
        # The allowance covers the exact sampler's rounding up of each offset's share.
        shares = np.maximum(darts - 2.0**-40, 0)
        with np.errstate(divide="ignore"):
            needed = np.log2(shares * self.masses[cells]) + self._scale - self._volumes[cells]
        trials = np.flatnonzero(valid)
        while len(trials):
            scene = self._scene()
            now = trials[: 1 + EFFORT // (1 + len(scene.person))]
            terms = (self._width, self._powers, self._log_ratio)
            first = weigh(scene, Scratch.of(scene), x[now].astype(np.float64), needed[now], *terms)
            if first < len(now):
                yield int(now[first]), tuple(x[now[first], : len(scene.slopes)].tolist())
            trials = trials[min(first + 1, len(now)) :]

    def refine(self) -> None:
        """Split the heavy cells until each part is light."""
        progress.report(f"placing the slab: {len(self.cells):,} cells of directions")
        masses = self.cells["bound"] + self._volumes
        # Lighter than the heaviest cells by a factor that about doubles the number of cells.
        order = np.sort(masses)[::-1]
        total = np.logaddexp2.reduce(order)
        target = min(order[0] - 1, total - math.log2(2 * len(order) + 8))
        target = max(target, order[min(len(order) // 8 + 16, len(order) - 1)] - 1)
        heavy = masses > target
        cells = self.cells[heavy]
        boxes = np.log2(cells["high"] - cells["low"] + 1).sum(axis=1)
        cells["target"] = target + boxes - self._volumes[heavy]
        self._settle(np.concatenate([self.cells[~heavy], self._bounded(cells)]))

    def _bounded(self, cells: Cells) -> Cells:
        """The leaves of `cells`, each split down to its target."""
        scene = self._scene()
        terms = (self._width, self._powers, self._log_ratio, EFFORT)

        def work_on(share: Cells) -> Cells:
            stack, size, work, done = stacked(share, scene), len(share), Scratch.of(scene), []
            while size:
                checkpoint()
                leaves = np.empty(1024, CELL)
                size, count = _descend(scene, work, stack, size, leaves, *terms)
                done.append(leaves[:count])
            return np.concatenate(done)

        count = min(_SHARES, 1 + len(cells) * len(scene.person) // _ROWS_A_SHARE, len(cells))
        return np.concatenate(in_parallel(work_on, [cells[start::count] for start in range(count)]))

    def _settle(self, cells: Cells) -> None:
        self.cells = cells
        self._regions = Regions.of(cells, self._bases, self._scene().reach)
        self.sizes = self._regions.sizes
        self._volumes = np.log2(self.sizes).sum(axis=1)
        masses = cells["bound"] + self._volumes
        self._scale = math.ceil(masses.max()) - _MASS_BITS
        self.masses = np.exp2(np.maximum(masses - self._scale, -1)).astype(np.int64) + 1


@kernel
def _descend(
    scene: Scene,
    work: Scratch,
    stack: Cells,
    size: int,
    leaves: Cells,
    width: float,
    powers: Floats,
    log_ratio: float,
    effort: int,
) -> tuple[int, int]:
    """Bound cells, and split those above their target. Returns the sizes of stack and leaves."""
    count, depth = 0, len(powers) - 1
    while size > 0 and effort > 0 and count < len(leaves):
        size -= 1
        cell = stack[size]
        effort -= 64 + cell.kept[0] + cell.kept[1]
        norm, offsets = examine(scene, work, cell, width, depth, 1.0)
        if norm == 0:
            continue
        mass = cell.bound = log_weight(work, powers, log_ratio, offsets)
        for j in range(SIDES):
            mass += np.log2(cell.high[j] - cell.low[j] + 1)
        if mass > cell.target:
            narrow(work, cell, depth)
            if split(scene, work, stack, size):
                size += 2
                continue
        leaves[count] = cell
        count += 1
    return size, count
