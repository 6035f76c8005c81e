"""The public ladder of widths that a mechanism chooses from."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from dpwidth.geometry.grid import Grid, float_above, root_above

#: The thinnest rung, in steps. Rounding alone can make flat data √6 steps thick.
THINNEST = 8
# Rungs are rounded down to this many parts of a step, to keep their fractions short.
_PARTS = 2**24


@dataclass(frozen=True)
class Ladder:
    """Widths in steps, from thin to one that holds the whole grid; each <= `ratio` × the last."""

    widths: tuple[Fraction, ...]
    ratio: Fraction

    @staticmethod
    @lru_cache(maxsize=16)
    def of(grid: Grid, ratio: Fraction) -> "Ladder":
        rungs, top = [int(_thinnest(grid) * _PARTS)], int(grid.diagonal * _PARTS)
        while rungs[-1] <= top:
            rungs.append(rungs[-1] * ratio.numerator // ratio.denominator)
        return Ladder(tuple(Fraction(rung, _PARTS) for rung in rungs), ratio)

    def above(self, floor: int) -> tuple[Fraction, ...]:
        """The rungs of at least so many steps, or else the last."""
        return self.widths[min(bisect_left(self.widths, floor), len(self.widths) - 1) :]


def additive_error(
    grid: Grid, factor: Fraction, floor_factor: Fraction = Fraction(1), floor: int = 0
) -> float:
    """The `resolution` of a width on the grid that is at most `factor` times the grid's best, or
    else at most `floor_factor` times the thinnest rung, or `factor` times a `floor` in steps.

    The grid's best exceeds the true best by the rounding of the points and of the direction.
    """
    turn = Fraction(sum(grid.halves) - min(grid.halves), grid.reach)
    turn += grid.diagonal * root_above(grid.dimension - 1) / (2 * grid.reach)
    rounding = turn * grid.step + 2 * grid.blur
    padding = 2 * grid.blur + 2 * grid.spacing(factor * grid.diagonal * grid.step + 2 * grid.blur)
    thinnest = max(floor_factor * _thinnest(grid), factor * floor) * grid.step
    return float_above(max(thinnest, factor * rounding) + padding)


def _thinnest(grid: Grid) -> Fraction:
    """THINNEST, or less on a grid so small that it would leave no choice."""
    return min(Fraction(THINNEST), Fraction(grid.steps, THINNEST))
