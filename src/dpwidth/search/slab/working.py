"""The working set: the few thousand extreme rows that the search looks at.

Leaving rows out can only lower `out`, so every lower bound found here holds for all the rows.
"""

import numpy as np

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import NO_FLOOR, Rows, extremes, highest
from dpwidth.points.store import Points
from dpwidth.search.advice import Reserve, first_rows
from dpwidth.search.merging import Merged
from dpwidth.search.score import Profile
from dpwidth.terms.arrays import Ints


class WorkingSet:
    """Rows that start as the outermost, and grow with every exact pass."""

    def __init__(self, points: Points, depth: int) -> None:
        self._reserve = Reserve(points, first_rows(points, depth))
        self.points, self.rows = points, self._reserve.rows(depth, placing=False)
        self._merged: Merged | None = None

    def __len__(self) -> int:
        return len(self.rows.number)

    def add(self, rows: Rows) -> None:
        new = rows.pick(~np.isin(rows.number, self.rows.number))
        if len(new.number):
            self.rows, self._merged = Rows.join([self.rows, new.distinct()]), None

    def deepen(self, cap: int) -> None:
        """Take the rows that were held back, as far as placing a slab may need them."""
        if self._reserve.holds_back:
            self.add(self._reserve.rows(cap, placing=True))

    def merged(self) -> Merged:
        if self._merged is None:
            size, first = len(self), np.sort(self.rows.points[:, 0])
            # Merging is optional, and gains little unless some rows agree in the first column.
            if self.points.by_person or 16 * np.count_nonzero(first[1:] == first[:-1]) > size:
                self._merged = Merged.of(self.rows)
            else:
                self._merged = Merged(self.rows.points, np.arange(size), np.ones(size, np.int64))
        return self._merged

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
        if len(self) == self.points.rows:
            return known
        floors = [NO_FLOOR, NO_FLOOR]
        if len(known.tops) == depth:
            floors = [known.tops[-1][0], -known.bottoms[-1][0]]
        # Fetching more as the set grows keeps the passes few when nearly every row is extreme.
        fetched = max(depth, len(self) // 16)
        [sides] = extremes(self.points, np.array([direction]), np.array([floors]), fetched)
        before = len(self)
        self.add(Rows.join(sides))
        return known if len(self) == before else self.profile(direction, depth)

    def _heights(self, direction: Direction) -> Ints:
        return self.rows.points @ np.array(direction, np.int64)
