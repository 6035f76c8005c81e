"""An upper bound on the weight of every direction, cell by cell, for sampling by rejection.

A direction's weight is the sum over its offsets of ratio**min(out, cap).
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dpwidth import progress
from dpwidth.geometry.grid import Direction
from dpwidth.search.slab import advice
from dpwidth.search.slab.bases import AXES, Bases
from dpwidth.search.slab.branching import EFFORT
from dpwidth.search.slab.probe import Weights, weigh
from dpwidth.search.slab.problem import Cells, Problem, box_volumes, joined, plain_directions
from dpwidth.search.slab.refining import Aims, refined
from dpwidth.search.slab.regions import Regions
from dpwidth.search.slab.scratch import Scratch
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import log_of

# The heaviest cell's mass has this many bits. Lighter cells are rounded up, to 1 at the least.
_MASS_BITS = 34
# More than any mass, as log2.
_HUGE = 2.0**100


class Envelope:
    """Cells that hold every direction once, and each plain one `copies` more times.

    Cell i has an integer mass `masses[i]` and a box of places with sides `sizes[i]`. Each of its
    directions has one place and weighs at most `bound(i)`, which is the mass over the number of
    places, times a factor common to all cells. A plain direction's copies are one cell, whose one
    place counts as `copies` places.
    """

    def __init__(
        self,
        problem: Callable[[], Problem],
        bases: Bases,
        faces: Cells,
        copies: int,
        width: Fraction,
        ratio: Fraction,
        depth: int,
        good: Direction,
        peak: float,
    ) -> None:
        """`good` is a direction that is likely to be among the heaviest, and about 2**peak are."""
        self._problem, self._bases, self._peak = problem, bases, peak
        log_ratio, reach = log_of(ratio) / math.log(2), problem().reach
        powers = np.exp2(np.maximum(np.arange(depth + 1) * log_ratio, -900))
        offsets = 4 * (reach * float(width) + 1)
        self._weights = Weights(float(width), powers, log_ratio, math.log2(offsets))
        self._directions = math.log2(len(good) * (2 * reach + 1) ** (len(good) - 1))
        #: About log2 of the largest weight of a direction so far.
        self._best = -math.inf
        self._weigh(np.array([good + (0,) * (AXES - len(good))]), np.array([math.inf]))
        cells = joined([faces, plain_directions(faces, bases, reach)]) if copies else faces
        cells["target"], self._copies = _HUGE, max(1, copies)
        parts = self._bounded(cells, Aims(0.0, 2 * _HUGE))
        self._settle(parts, parts["members"][:, 0] >= len(faces))

    @property
    def batch(self) -> int:
        """How many trials to make before refining."""
        most = self._best + self._directions
        return advice.batch(self._total, most, self._spent, self._problem())

    def bound(self, cell: int) -> Fraction:
        places: int = math.prod(self.sizes[cell].tolist())
        unit: Fraction = Fraction(2) ** self._scale
        return unit * int(self.masses[cell]) / (self._copies if self._copied[cell] else places)

    def hopeful(
        self, cells: Ints, places: Ints, uniforms: Floats
    ) -> Iterator[tuple[int, Direction]]:
        """In order, the trials that may be accepted, with their directions.

        A trial is skipped only if its place is no direction of its cell, or if its uniform draw, a
        share of the bound, is surely above the direction's weight.
        """
        x, valid = self._regions.directions(
            self.cells, cells, places, self._bases, self._problem().reach
        )
        # The allowance covers the exact sampler's rounding up of each offset's share.
        shares = np.maximum(uniforms - 2.0**-40, 0)
        with np.errstate(divide="ignore"):
            needed = np.log2(shares * self.masses[cells]) + self._scale - self._volumes[cells]
        trials = np.flatnonzero(valid)
        while len(trials):
            problem = self._problem()
            now = trials[: 1 + EFFORT // (1 + len(problem.person))]
            first = self._weigh(x[now], needed[now])
            if first < len(now):
                yield int(now[first]), tuple(x[now[first], : len(problem.slopes)].tolist())
            trials = trials[min(first + 1, len(now)) :]

    def refine(self) -> None:
        """Split the heavy cells until each part is light."""
        progress.report(f"placing the slab: {len(self.cells):,} cells of directions")
        most, likely = self._best + self._directions, self._best + self._peak
        target, bold, negligible, credit = advice.refinement(
            self._masses, self._total, most, likely, self._weights.log_ratio
        )
        is_heavy = self._masses > bold
        heavy, light = np.flatnonzero(is_heavy), np.flatnonzero(~is_heavy)
        cells = self.cells.take(heavy)
        boxes = box_volumes(cells["high"] - cells["low"] + 1)
        cells["target"], cells["credit"] = target + boxes - self._volumes[heavy], credit
        parts = self._bounded(cells, Aims(target - bold, target - negligible))
        # Parts take their cell's place, so that neighbours in the list stay near each other.
        parents = heavy[parts["members"][:, 0]]
        sources = np.sort(np.concatenate([light, parents]), kind="stable")
        cells = self.cells.take(sources)
        cells.put(np.flatnonzero(is_heavy[sources]), parts)
        self._settle(cells, self._copied[sources])

    def _weigh(self, directions: Ints, needed: Floats) -> int:
        problem, x = self._problem(), directions.astype(np.float64)
        work, folding = Scratch.of(problem), advice.tallied(problem) or None
        first, self._best = weigh(problem, work, self._weights, x, needed, self._best, folding)
        return first

    def _bounded(self, cells: Cells, aims: Aims) -> Cells:
        parts, self._spent = refined(self._problem(), self._weights, cells, aims)
        return parts

    def _settle(self, cells: Cells, copied: NDArray[np.bool_]) -> None:
        self.cells, self._copied = cells, copied
        self._regions = Regions.of(cells, self._bases, self._problem().reach)
        self.sizes = self._regions.sizes
        self._volumes = box_volumes(self.sizes) + copied * math.log2(self._copies)
        self._masses = masses = cells["bound"] + self._volumes
        self._scale = math.ceil(masses.max()) - _MASS_BITS
        self.masses = np.exp2(np.maximum(masses - self._scale, -1)).astype(np.int64) + 1
        self._total = self._scale + math.log2(self.masses.sum())
