"""The diameter's search: does an interval of some length suffice in every direction of a cover?

It looks at the rows farthest from a centre, and lets a ball, the core, stand for the others. Ties
and the insides of clusters are held as balls too.
Floats only ever clear a direction, with a margin. Every other direction is scored in integers.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth import progress
from dpwidth.points.passes.extremes import NO_FLOOR, Rows, extremes, highest
from dpwidth.points.passes.outermost import Gauge, outermost
from dpwidth.points.store import Points
from dpwidth.search.diameter import advice
from dpwidth.search.diameter.cones import ROUNDING, Cloud, faces, split
from dpwidth.search.diameter.spots import Spots, tied
from dpwidth.search.score import Profile
from dpwidth.terms.arrays import Ints

_FIRST_ROWS = 4096
# At first, this many rows of each cluster are held one by one, and some more for the depth.
_FIRST_LOOSE = 512
# When the balls leave more directions than this in doubt, it is cheaper to shrink the balls.
_MOST_DOUBTS = 256
_DIRECTIONS_A_PASS = 16
# While fewer rows than this are held, fetching more is cheaper than a second pass over doubts.
_CHEAP_ROWS = 2**15
# After so many false suspects, the people set aside are taken to be inside, and brought back.
_MOST_ALARMS = 16
# A box with no more directions than this has its rows counted along each of them.
_MOST_COUNTED = 8192
_NOBODY: Ints = np.empty(0, np.int64)


class Lengths:
    """Answers questions about out(w): the most, over the cover's directions, of the fewest people
    with a row outside an interval of length w.

    The cover is the integer vectors whose largest coordinate is `reach` in size. Every answer is
    exact, so it depends on the rows and the question alone. Nothing here is random.
    """

    _centre: Ints
    _rows: Rows
    _cloud: Cloud
    _core: Spots
    _spots: Spots
    _loose: int

    def __init__(self, points: Points, reach: int) -> None:
        self._points, self._faces = points, faces(points.grid.dimension, reach)
        self._size, self._depth, self._aside, self._may_set_aside = 0, 0, _NOBODY, True

    def first_fit(self, widths: Sequence[Fraction], allowed: Sequence[int]) -> int:
        """The first i with out(widths[i]) <= allowed[i], or len(widths)."""
        grid, rows = self._points.grid, self._points.rows
        depth = min(max([0, *allowed]), rows) + 1
        witnesses: list[Profile] = []
        for rung, (width, limit) in enumerate(zip(widths, allowed, strict=True)):
            if limit >= rows:
                return rung
            if limit < 0 or not all(known.fits(grid, width, limit) for known in witnesses):
                continue
            if depth > self._depth:
                self._centre = advice.centre(self._points, depth)
                self._depth, self._loose = depth, _FIRST_LOOSE + 4 * depth
                self._fetch(_FIRST_ROWS + 8 * depth, _NOBODY)
            progress.report(f"finding the diameter: round {len(witnesses) + 1:,}")
            suspects = self._suspects(float(width) * (1 - ROUNDING), limit)
            profiles = (each for batch in suspects for each in self._profiles(batch, depth))
            misfit = next((each for each in profiles if not each.fits(grid, width, limit)), None)
            if misfit is None:
                return rung
            witnesses.insert(0, misfit)
        return len(widths)

    def _suspects(self, width: float, allowed: int) -> Iterator[Ints]:
        """Batches of directions, the likeliest misfits first. Every other direction fits."""
        while True:
            if len(self._aside) > allowed:
                self._fetch(self._size, _NOBODY)
            doubts, alarms, left = [], 0, allowed - len(self._aside)
            cheap = self._size < min(_CHEAP_ROWS, self._points.rows)
            most = min(_MOST_DOUBTS, _DIRECTIONS_A_PASS) if cheap else _MOST_DOUBTS
            for direction, alone in self._uncleared(self._faces, self._cloud, width, left):
                if alone > width:
                    yield direction[None]
                    # It fitted after all, or the question would have ended.
                    alarms += len(self._aside) > 0
                else:
                    doubts.append(direction)
                if len(doubts) > most or alarms > _MOST_ALARMS:
                    break
            many = len(doubts) > most
            endless = many and len(self._aside) and self._size > self._points.rows
            if alarms > _MOST_ALARMS or endless:
                self._may_set_aside = False
                self._fetch(self._size, _NOBODY)
            elif doubts and self._may_set_aside and len(busy := advice.busy(self._rows, left)):
                self._fetch(self._size, np.union1d(self._aside, busy))
            elif not many:
                for start in range(0, len(doubts), _DIRECTIONS_A_PASS):
                    yield np.array(doubts[start : start + _DIRECTIONS_A_PASS])
                return
            else:
                # One misfit among these ends the question, and spares fetching more rows.
                yield np.array(doubts[:_DIRECTIONS_A_PASS])
                if len(self._core.radii):
                    self._fetch(4 * self._size, self._aside)
                else:
                    self._loose *= 4
                    self._condense()

    def _uncleared(
        self, boxes: Ints, cloud: Cloud, width: float, allowed: int
    ) -> Iterator[tuple[Ints, float]]:
        """The directions that floats cannot clear, each with its length without the balls."""
        alone, cored = cloud.lengths(boxes, allowed, self._spots).T
        open_ = np.flatnonzero(cored > width)
        for place in open_[np.argsort(-alone[open_], kind="stable")]:
            box = boxes[place]
            if (box[0] == box[1]).all():
                yield box[0], alone[place]
            elif len(parts := self._parts(box, cloud, width, allowed)):
                near = cloud.narrowed(box, allowed + 1)
                yield from self._uncleared(parts, near, width, allowed)

    def _parts(self, box: Ints, cloud: Cloud, width: float, allowed: int) -> Ints:
        """Smaller boxes. Any direction in none of them fits an interval around the centre."""
        size = math.prod((box[1] - box[0] + 1).tolist())
        reach = (self._spots.distances + self._spots.radii).max(initial=0)
        if size <= _MOST_COUNTED and reach <= width / 2:
            crowded = cloud.crowded(box, allowed, width / 2, size // 16)
            if crowded is not None:
                return np.stack([crowded, crowded], axis=1)
        return split(box)

    def _fetch(self, size: int, aside: Ints) -> None:
        """Hold about `size` of the farthest rows, and a core that holds all the others.

        The people set `aside` have no rows in either, and count as outside every interval.
        """
        far, people = outermost(self._points, partial(_ball, self._centre), size, 0, aside)
        self._size, self._aside = size, aside
        self._rows, self._core = Rows.join([far, people]).distinct(), Spots.at(far.points[:0])
        if len(self._rows.number) < self._points.rows:
            radii = np.linalg.norm(far.points - self._centre, axis=1)
            radius = float(radii.min(initial=math.inf)) * (1 + ROUNDING) + ROUNDING
            self._core = Spots.at(np.zeros_like(self._centre)[None], radius)
        self._condense()

    def _condense(self) -> None:
        """Put each row that is held into a spot, or else into the cloud."""
        shared, merged = tied(self._rows, self._depth)
        rows, spots = self._rows.pick(~merged), [self._core, Spots.at(shared - self._centre)]
        loose = np.ones(len(rows.number), np.bool_)
        # The first rows are a thin shell, which can look like clusters, and are few anyway.
        grown = self._size > _FIRST_ROWS + 8 * self._depth
        for inside in advice.insides(rows, self._loose) if grown else []:
            spots.append(Spots.around(rows.points[inside], self._centre))
            loose[inside] = False
        self._cloud, self._spots = Cloud.of(rows.pick(loose), self._centre), Spots.join(spots)

    def _profiles(self, directions: Ints, depth: int) -> Iterator[Profile]:
        """The exact profiles of all the rows, from one pass."""
        floors = np.full((len(directions), 2), NO_FLOOR)
        for floor, direction in zip(floors, directions, strict=True):
            heights = self._rows.points @ direction
            for side, scores in enumerate((heights, -heights)):
                if len(best := highest(scores, self._rows.person, depth)) == depth:
                    floor[side] = scores[best[-1]] - 1
        found = extremes(self._points, np.ascontiguousarray(directions), floors, depth)
        for direction, sides in zip(directions, found, strict=True):
            tops, bottoms = (
                list(zip((rows.points @ direction).tolist(), rows.person.tolist(), strict=True))
                for rows in sides
            )
            yield Profile(tuple(direction.tolist()), tops, bottoms)


def _ball(centre: Ints, _: Rows) -> Gauge:
    """The plain distance from a centre."""
    return Gauge(centre.astype(np.float64), np.eye(len(centre)), centre[None][:0])
