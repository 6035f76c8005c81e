"""A thin slab on the grid: stage 1 chooses a width, and stage 2 places a slab one rung wider."""

import math
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.ladder import Ladder, additive_error
from dpwidth.algorithms.slab.position import (
    head_start,
    plain_copies,
    position_ratio,
    slabs_of,
)
from dpwidth.algorithms.width import choose_rung, handful, level_tail
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import Direction, Grid, span
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of, steps_of_sum

# Stage 1's share of ε; stage 2 has the rest. docs/benchmarks/slab.md compares other splits.
EPSILON_SHARE = {"replace": Fraction(3, 5), "add-remove": Fraction(3, 4)}
# `placeable` counts on this share of the people: the count is noisy, and a slab leaves some out.
_TRUSTED = 0.6


class GridSlab(NamedTuple):
    """The slab offset <= direction·p <= offset + span(direction, width), in grid steps."""

    direction: Direction
    offset: int
    width: Fraction
    max_outside: int

    def band(self, grid: Grid) -> Band:
        top = self.offset + span(self.direction, self.width)
        return Band(self.direction, self.offset, top).clipped(grid)


def find_slab(table: PrivateTable, parameters: Parameters, floor: int = 0) -> GridSlab:
    """A thin slab on the grid, and no thinner than a public `floor` in steps.

    Accuracy: with probability 1 - β it leaves out at most `max_outside` people, and is at most
    1 + γ times as wide as the grid's best slab, or one rung above the thinnest that it tries.
    """
    grid, (first, second) = table.grid, stages(parameters)
    ladder = _ladder(grid, parameters.gamma)
    widths = ladder.above(floor)
    width = choose_rung(table, menu.Thinnest(handful(grid.dimension, first)), widths, first)
    wider, cap = width * ladder.ratio, _cap(grid, ladder, width, parameters)
    found = table.sample_slab(second.per_change, wider, cap, plain_copies(grid, wider))
    return GridSlab(*found, wider, cap - 1)


def stages(parameters: Parameters) -> tuple[Parameters, Parameters]:
    """The parameters of stage 1 and of stage 2. Stage 1 keeps the account of β for both."""
    share = EPSILON_SHARE[parameters.adjacency]
    return parameters.share(share, Fraction(1)), parameters.share(1 - share, Fraction(0))


def resolution(grid: Grid, gamma: Fraction, floor: int = 0) -> float:
    """The additive term in a slab's guarantee, in the user's units. `floor` is `find_slab`'s."""
    return additive_error(grid, 1 + gamma, _ladder(grid, gamma).ratio, floor)


def placeable(grid: Grid, people: int, parameters: Parameters) -> int:
    """About the thinnest slab, in steps, that stage 2 can find around a released number of people.

    Slabs of a width w number about (diagonal/w)^d, and the right one must outweigh them all.
    """
    held = max(0, people - parameters.outliers)
    evidence = -log_of(position_ratio(stages(parameters)[1])) * held * _TRUSTED
    return int(grid.diagonal * math.exp(-evidence / grid.dimension) / 2)


def worst_outside(grid: Grid, parameters: Parameters) -> int:
    """The largest `max_outside` over all rungs: the thinnest's, which has the fewest good slabs."""
    ladder = _ladder(grid, parameters.gamma)
    return _cap(grid, ladder, ladder.widths[0], parameters) - 1


def slabs_in_all(grid: Grid, gamma: Fraction) -> Fraction:
    """At least the number of slabs that `find_slab` can return."""
    ladder = _ladder(grid, gamma)
    return len(ladder.widths) * slabs_of(grid, ladder.widths[-1] * ladder.ratio)


def _ladder(grid: Grid, gamma: Fraction) -> Ladder:
    """Two rungs make a factor of at most 1 + γ."""
    return Ladder.of(grid, Fraction(math.isqrt(math.floor((1 + gamma) * 4**24)), 2**24))


def _cap(grid: Grid, ladder: Ladder, width: Fraction, parameters: Parameters) -> int:
    first, second = stages(parameters)
    level, ratio, chance = level_tail(len(ladder.widths), first)
    start = head_start(grid, width, width * ladder.ratio, second)
    tails = steps_of_sum(ratio, position_ratio(second), chance)
    return level + max(start, handful(grid.dimension, first) + 1) + tails
