"""A public population as a guess of where, within any cell of a quadtree, the people are."""

from typing import NamedTuple, Self

import numpy as np

from dpwidth.geometry.tiling import DEPTH, places, span, spread
from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats, Ints

# A point may stand for a whole neighbourhood. So in a cell, so many points say as much about its
# quarters as the other guess does.
_FEW_POINTS = 4


class Prior(NamedTuple):
    """The population's keys in order, and the sums before each of the people and their squares."""

    keys: Ints
    before: Floats
    squares: Floats

    @classmethod
    def of(cls, points: Floats, people: Floats) -> Self:
        """From unit places."""
        return cls._sorted(_keys(points), people)

    def with_window(self, window: Window) -> Self:
        """With a second square, which takes the people within it as it does the rows."""
        inward = window.inward((places(self.keys)[1] + 0.5) / 2**DEPTH)
        held = ((inward >= 0) & (inward < 1)).all(axis=1)
        keys = np.where(held, span(0) + _keys(inward.clip(0, 1)), self.keys)
        return self._sorted(keys, np.diff(self.before))

    @classmethod
    def _sorted(cls, keys: Ints, people: Floats) -> Self:
        order = np.argsort(keys)
        ordered = np.append(0, people[order])
        return cls(keys[order], ordered.cumsum(), (ordered**2).cumsum())

    def people(self, edges: Ints) -> Floats:
        """The population between each pair of keys."""
        return np.diff(self.before[self.keys.searchsorted(edges)])

    def shares(self, starts: Ints, depths: Ints | int, others: Floats) -> Floats:
        """The shares of each cell's quarters. Where its points are few, they lean to `others`."""
        steps = np.reshape(span(depths + 1), (-1, 1)) * np.arange(5)
        ends = self.keys.searchsorted(starts[:, None] + steps)
        people = np.diff(self.before[ends])
        totals = people.sum(axis=1, keepdims=True)
        # How many people a point has, as a person of the cell would say.
        typical = np.diff(self.squares[ends[:, ::4]]) / np.where(totals, totals, 1)
        doubt = _FEW_POINTS * np.where(typical > 0, typical, 1)
        return np.asarray((people + doubt * others) / (totals + doubt))


def _keys(points: Floats) -> Ints:
    x, y = (points.T * 2**DEPTH).astype(np.int64).clip(0, 2**DEPTH - 1)
    return np.asarray(spread(x) << 1 | spread(y))
