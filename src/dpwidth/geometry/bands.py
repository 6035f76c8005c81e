"""Slabs on the grid, in integers, and their counterparts in the user's units."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.grid import Direction, Grid, float_above
from dpwidth.terms.arrays import Floats, Ints


class Band(NamedTuple):
    """The grid points p with low <= direction·p <= high."""

    direction: Direction
    low: int
    high: int

    @classmethod
    def within(cls, grid: Grid, axis: Floats, low: float, high: float) -> "Band":
        """A band that holds no row outside low <= axis·row <= high, for a unit vector."""
        direction, shift, error = _lattice(grid, axis)
        ends = Fraction(low) - shift + error, Fraction(high) - shift - error
        first, last = (end / grid.step * grid.reach for end in ends)
        return cls(direction, math.ceil(first), math.floor(last)).clipped(grid)

    def around(self, grid: Grid, axis: Floats) -> tuple[float, float]:
        """Ends along `axis` that hold all of its rows, for a band that `within` made from it."""
        _, shift, error = _lattice(grid, axis)
        low, high = (Fraction(end, grid.reach) * grid.step + shift for end in self[1:])
        return -float_above(error - low), float_above(high + error)

    def clipped(self, grid: Grid) -> "Band":
        """The same points, with ends that are at most 1 beyond the grid."""
        limit = grid.radius(self.direction) + 1
        return Band(self.direction, *(max(-limit, min(end, limit)) for end in self[1:]))

    def marks(self, grid: Grid, fine: int, growth: float) -> Ints:
        """Rising heights from below the grid to its top, closest together around this band.

        Within a band's width of its middle there are `fine` to a width. Farther out, each is
        `growth` times as far from the middle as the last.
        """
        radius, width = grid.radius(self.direction), max(1, self.high - self.low)
        far = growth ** np.arange(math.ceil(math.log(2 + 2 * radius / width, growth)) + 1)
        gaps = width * np.concatenate([np.arange(fine) / fine, far])
        marks = np.clip((self.low + self.high) / 2 + np.append(gaps, -gaps), -radius, radius)
        return np.unique([-radius - 1, radius, *np.clip(marks.astype(np.int64), -radius, radius)])


def _lattice(grid: Grid, axis: Floats) -> tuple[Direction, Fraction, Fraction]:
    """(x, shift, error): axis·row is within the error of step·(x·p)/reach + shift."""
    exact = [Fraction(component) for component in axis.tolist()]
    shift = sum((a * Fraction(c) for a, c in zip(exact, grid.centre, strict=True)), Fraction(0))
    turn = Fraction(sum(grid.halves), 2 * grid.reach) * grid.step
    return tuple(round(a * grid.reach) for a in exact), shift, grid.blur + turn
