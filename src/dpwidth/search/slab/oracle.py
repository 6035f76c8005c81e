"""The search's front: exact answers about all the rows, found by looking at few of them."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from dpwidth import progress
from dpwidth.geometry.grid import Direction
from dpwidth.points.store import Points
from dpwidth.search.score import Profile, Run
from dpwidth.search.slab.advice import Guide
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.branching import branch_and_bound
from dpwidth.search.slab.envelope import Envelope
from dpwidth.search.slab.problem import Problem, largest_last, whole_faces
from dpwidth.search.slab.working import WorkingSet
from dpwidth.terms.arrays import Ints

# A basis serves for widths within this factor of the one it was made for.
_BASIS_RANGE = 4
# The largest open cell comes next in every so many rounds, or false hopes could starve it.
_LARGEST_EVERY = 16
# After so many false hopes in a row, cells keep all the rows that may matter.
_PATIENCE = 2


class Search:
    """Answers questions about out(x, c, w), the number of people with a row outside a slab.

    Every answer is exact, so it depends on the rows and the question alone: not on the working
    set, the bases, earlier questions or the number of threads. Nothing here is random.
    """

    _working: WorkingSet
    _guide: Guide
    _bases: Bases

    def __init__(self, points: Points) -> None:
        self._points, self._grid = points, points.grid
        self._prepared, self._basis_width = False, 0.0
        self._built: Problem | None = None
        self._built_from = 0
        #: The best direction so far, checked against all the rows, and to what depth.
        self._witness: tuple[Profile, int] | None = None

    def fits(self, width: Fraction, allowed: int) -> bool:
        """Whether some slab of this width leaves out at most `allowed` people."""
        return self.first_fit([width], [allowed]) == 0

    def first_fit(self, widths: Sequence[Fraction], allowed: Sequence[int]) -> int:
        """The first i with fits(widths[i], allowed[i]), or len(widths). The widths must rise."""
        limits = np.array([max(-1, min(k, self._points.rows)) for k in allowed], np.int64)
        if not (limits >= 0).any():
            return len(widths)
        depth = self._prepare(int(limits.max()) + 1)
        typical = int(np.median(limits[limits >= 0]))
        if self._witness is None or self._witness[1] < depth:
            good = self._guide.direction(self._problem(), None, typical)
            self._witness = self._working.exact(good, depth), depth
        best = self._first_for(self._witness[0], widths, limits, len(widths))
        cells, rounds, misled = None, 0, 0
        while len(open_ := _frontier(limits[:best])):
            floats = np.array([float(widths[i]) for i in open_])
            if self._fit_bases(floats[0]) or cells is None:
                cells = whole_faces(self._grid, self._bases, self._guide.centre)
            if not len(cells):
                break
            rounds += 1
            if rounds % _LARGEST_EVERY == 0:
                cells = largest_last(cells)
            progress.report(f"finding the width: round {rounds:,}, {len(cells)} regions open")
            problem = (
                self._problem() if misled < _PATIENCE else self._problem()._replace(toward=1.0)
            )
            cells, hopeful = branch_and_bound(problem, cells, floats, limits[open_])
            before = best, len(self._working)
            for found in hopeful:
                better = self._guide.direction(self._problem(), found, int(limits[open_[0]]))
                for direction in (better, found):
                    best = self._try(direction, widths, limits, best, depth)
            misled = misled + 1 if hopeful and before == (best, len(self._working)) else 0
        return best

    @property
    def witness(self) -> Direction:
        """A direction that fits the last question to be answered yes.

        Unlike an answer it depends on how the search went, so no mechanism may use it.
        """
        assert self._witness is not None
        return self._witness[0].direction

    def offsets(self, direction: Direction, width: Fraction, cap: int) -> list[Run]:
        """min(out, cap) at every offset of a direction, from a pass over all the rows."""
        depth = self._prepare(cap)
        return list(self._working.exact(direction, depth).runs(self._grid, width, cap))

    def envelope(self, width: Fraction, ratio: Fraction, cap: int, copies: int = 0) -> Envelope:
        """Bounds on each direction's sum over offsets of ratio**min(out, cap).

        Besides, it holds each plain direction `copies` times.
        """
        depth = self._prepare(cap)
        self._working.deepen(depth)
        self._fit_bases(float(width))
        cells = whole_faces(self._grid, self._bases, self._guide.centre)
        good = (
            self._witness[0].direction
            if self._witness
            else self._guide.direction(self._problem(), None, 0)
        )
        peak = self._guide.peak(float(width))
        return Envelope(self._problem, self._bases, cells, copies, width, ratio, depth, good, peak)

    def _prepare(self, depth: int) -> int:
        """Seed the working set for the first question. Returns `depth`, cut to what can matter."""
        depth = min(depth, self._points.rows + 1)
        if not self._prepared:
            progress.report("finding the extreme rows")
            self._working, self._prepared = WorkingSet(self._points, depth), True
            self._guide = Guide(self._grid, self._working.rows, depth)
            self._bases = Bases.plain(self._grid.dimension)
        return depth

    def _fit_bases(self, width: float) -> bool:
        """Make new bases if the present ones are for a very different width; say whether."""
        if self._basis_width / _BASIS_RANGE < width < self._basis_width * _BASIS_RANGE:
            return False
        self._bases = self._guide.bases(width)
        self._basis_width, self._built = width, None
        return True

    def _problem(self) -> Problem:
        if self._built is None or self._built_from != len(self._working):
            self._built, self._built_from = (
                Problem.of(self._working, self._bases),
                len(self._working),
            )
        return self._built

    def _try(
        self, direction: Direction, widths: Sequence[Fraction], limits: Ints, best: int, depth: int
    ) -> int:
        """The first query before `best` that this direction fits on all the rows, or `best`."""
        if self._first_for(self._working.profile(direction, depth), widths, limits, best) == best:
            return best
        profile = self._working.exact(direction, depth)
        first = self._first_for(profile, widths, limits, best)
        if first < best:
            self._witness = profile, depth
        return first

    def _first_for(
        self, profile: Profile, widths: Sequence[Fraction], limits: Ints, best: int
    ) -> int:
        while True:
            queries = _frontier(limits[:best])[::-1].tolist()
            fitting = (i for i in queries if profile.fits(self._grid, widths[i], int(limits[i])))
            if (first := next(fitting, best)) == best:
                return best
            best = first


def _frontier(limits: Ints) -> Ints:
    """The queries that allow more than all wider ones, widest first.

    If any query fits, one of these does.
    """
    backward = np.concatenate([[-1], limits[::-1]])
    return len(limits) - 1 - np.flatnonzero(backward[1:] > np.maximum.accumulate(backward)[:-1])
