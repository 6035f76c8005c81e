"""The working set: the few thousand extreme rows that the search looks at.

Leaving rows out can only lower `out`, so every lower bound found here holds for all the rows.
"""

import numpy as np

from dpwidth.data import passes
from dpwidth.data.grid import Direction
from dpwidth.data.passes import NO_FLOOR, Ints, Rows, highest
from dpwidth.data.points import Points
from dpwidth.search.score import Profile
from dpwidth.search.shape import Shape

_SAMPLE = 2048


class WorkingSet:
    """Rows that start as the farthest from the middle, and grow with every exact pass."""

    def __init__(self, points: Points, depth: int) -> None:
        self.points = points
        sample = passes.sample(points, _SAMPLE)
        self.rows = sample
        if points.rows > _SAMPLE:
            # The share of the rows that is `depth` deep in some direction grows with the dimension.
            size = 512 + depth * 3 * 2 ** (points.grid.dimension - 1)
            rough = Shape.of(sample, depth - 1)
            metric = rough.whitener()
            distances = np.sort(rough.distances(sample.points))
            rank = 4 + 2 * size * len(distances) // points.rows
            floor = float(distances[-rank]) if rank < len(distances) else -1.0
            self.rows = sample.pick(np.arange(0, len(distances), 16))
            self.add(passes.farthest(points, rough.centre, metric, floor, size))
            sample = Rows.join([sample, self.rows])
        self.shape = Shape.of(sample, depth - 1)

    def __len__(self) -> int:
        return len(self.rows.number)

    def add(self, rows: Rows) -> None:
        numbers, first = np.unique(rows.number, return_index=True)
        self.rows = Rows.join([self.rows, rows.pick(first[~np.isin(numbers, self.rows.number)])])

    def profile(self, direction: Direction, depth: int) -> Profile:
        """The profile of the working set alone."""
        heights = self._heights(direction)
        person = self.rows.person if self.points.by_person else None
        tops, bottoms = (
            list(zip(heights[chosen].tolist(), self.rows.person[chosen].tolist(), strict=True))
            for chosen in (highest(heights, person, depth), highest(-heights, person, depth))
        )
        return Profile(direction, tops, bottoms)

    def exact(self, direction: Direction, depth: int) -> Profile:
        """The profile of all the rows. One pass fetches whoever is missing from it."""
        known = self.profile(direction, depth)
        floors = [NO_FLOOR, NO_FLOOR]
        if len(known.tops) == depth:
            floors = [known.tops[-1][0], -known.bottoms[-1][0]]
        # Fetching more as the set grows keeps the passes few when nearly every row is extreme.
        fetched = max(depth, len(self) // 16)
        [sides] = passes.extremes(self.points, np.array([direction]), np.array([floors]), fetched)
        before = len(self)
        self.add(Rows.join(sides))
        return known if len(self) == before else self.profile(direction, depth)

    def _heights(self, direction: Direction) -> Ints:
        return self.rows.points @ np.array(direction, np.int64)
