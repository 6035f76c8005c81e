"""Stage 2: the exponential mechanism's prior over slabs, and how near it comes to the best."""

import math
from fractions import Fraction

from dpwidth.algorithms.ladder import THINNEST
from dpwidth.geometry.grid import Grid, root_above
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for, steps_until

# Plain directions are favoured from so many columns up, in slabs up to so many steps wide.
_PLAIN_COLUMNS, _FLAT = 4, 2 * THINNEST
# Noise may choose a wider rung for a flat crowd. So up to this part of the diagonal they are
# favoured less: by the second number, over the directions that hold the same people.
_THIN, _FAVOUR = Fraction(1, 2**10), 2**28


def position_ratio(parameters: Parameters) -> Fraction:
    """ρ such that each person who leaves or joins moves a probability by at most a factor 1/ρ."""
    return ratio_for(parameters.per_change)


def plain_copies(grid: Grid, width: Fraction) -> int:
    """How many more times each plain direction counts: one whose entries are all 0 or ±reach.

    Exactly flat tables nearly always have such a normal, as one-hot columns, totals and copies do.
    Without it their slabs would be slow to find, and would leave out whole rare categories. All
    the copies together are fewer than the lattice's directions.
    """
    if grid.dimension < _PLAIN_COLUMNS or width > max(Fraction(_FLAT), _THIN * grid.diagonal):
        return 0
    free = grid.dimension - 1
    most, alike = (grid.reach // 2) ** free, (grid.reach * width / grid.diagonal) ** free
    return int(most if width <= _FLAT else min(most, _FAVOUR * alike))


def head_start(grid: Grid, width: Fraction, wider: Fraction, parameters: Parameters) -> int:
    """An a such that, if some slab of `width` leaves out k people, the chosen slab of width `wider`
    leaves out k + a + j or more with probability at most `position_ratio`**j."""
    free, reach = grid.dimension - 1, grid.reach
    slack = (wider - width) * reach
    cost = 2 * (sum(grid.halves) - min(grid.halves)) + wider * root_above(free)
    turns = min(reach, math.floor(slack * free / ((free + 1) * cost))) if free else 0
    good = (turns + 1) ** free * (math.floor(slack / (free + 1)) + 1)
    offsets = reach * (2 * sum(grid.halves) + wider * root_above(free + 1)) + 1
    copied = plain_copies(grid, wider) * 3**grid.dimension * offsets
    return steps_until(position_ratio(parameters), good / (slabs_of(grid, wider) + copied))


def slabs_of(grid: Grid, width: Fraction) -> Fraction:
    """At least the number of slabs of this width."""
    free, reach = grid.dimension - 1, grid.reach
    mean_size = Fraction(reach + free * Fraction(reach + 1, 2), free + 1)
    offsets = 2 * mean_size * sum(grid.halves) + reach * width * root_above(free + 1) + 1
    return offsets * (free + 1) * int((2 * reach + 1) ** free)
