"""The slab: stage 1 chooses a width, and stage 2 places a slab that is one rung wider."""

import math
from fractions import Fraction
from typing import NamedTuple

from dpwidth.mechanisms.base import Mechanism
from dpwidth.mechanisms.ladder import Ladder, additive_error
from dpwidth.mechanisms.position import choose_position, position_ratio, score_cap
from dpwidth.mechanisms.width import choose_rung, handful, most_outside, unless_few
from dpwidth.points.grid import Direction, Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Slab, Terms
from dpwidth.search.loading import SLAB_KERNELS
from dpwidth.search.slab import Search
from dpwidth.terms.parameters import Parameters

# Stage 1's shares; stage 2 has the rest. docs/benchmarks.md compares other splits.
EPSILON_SHARE = Fraction(1, 2)
BETA_SHARE = Fraction(4, 5)


class GridSlab(NamedTuple):
    """The slab offset <= direction·p <= offset + span(direction, width), in grid steps."""

    direction: Direction
    offset: int
    width: Fraction
    max_outside: int


def find_slab(points: Points, parameters: Parameters, randomness: Randomness) -> GridSlab:
    """A thin slab on the grid.

    Privacy: ε-DP, as the composition of two stages whose shares sum to 1.
    Accuracy: with probability 1 - β it leaves out at most `max_outside` people, and is at most
    1 + γ times as wide as the grid's best slab, or one rung above the thinnest.
    """
    first, second = stages(parameters)
    ladder = _ladder(points.grid, parameters.gamma)
    search = Search(points)
    first_fit = unless_few(search.first_fit, points, handful(points.grid.dimension, first))
    width = ladder.widths[choose_rung(first_fit, ladder.widths, first, randomness)]
    wider, cap = width * ladder.ratio, _cap(points.grid, ladder, width, parameters)
    direction, offset = choose_position(search, wider, position_ratio(second), cap, randomness)
    return GridSlab(direction, offset, wider, cap - 1)


def private_slab(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Slab:
    """`find_slab` in the user's units. It is ε-DP and keeps `Slab`'s claim."""
    found = find_slab(points, parameters, randomness)
    direction, low, high = points.grid.hyperplanes(found.direction, found.offset, found.width)
    return Slab(
        direction=direction,
        low=low,
        high=high,
        max_outside=found.max_outside,
        resolution=resolution(points.grid, parameters.gamma),
        method="default",
        **terms,
    )


def stages(parameters: Parameters) -> tuple[Parameters, Parameters]:
    """The parameters of stage 1 and of stage 2."""
    return (
        parameters.share(EPSILON_SHARE, BETA_SHARE),
        parameters.share(1 - EPSILON_SHARE, 1 - BETA_SHARE),
    )


def resolution(grid: Grid, gamma: Fraction) -> float:
    """The additive term in a slab's guarantee, in the user's units."""
    return additive_error(grid, 1 + gamma, _ladder(grid, gamma).ratio)


def worst_outside(grid: Grid, parameters: Parameters) -> int:
    """The largest `max_outside` over all rungs: the thinnest's, which has the fewest good slabs."""
    ladder = _ladder(grid, parameters.gamma)
    return _cap(grid, ladder, ladder.widths[0], parameters) - 1


def _ladder(grid: Grid, gamma: Fraction) -> Ladder:
    """Two rungs make a factor of at most 1 + γ."""
    return Ladder.of(grid, Fraction(math.isqrt(math.floor((1 + gamma) * 4**24)), 2**24))


def _cap(grid: Grid, ladder: Ladder, width: Fraction, parameters: Parameters) -> int:
    first, second = stages(parameters)
    outside = most_outside(len(ladder.widths), first)
    cap = score_cap(grid, width, width * ladder.ratio, outside, second)
    return max(cap, outside + handful(grid.dimension, first) + 1)


SLAB = Mechanism("slab", private_slab, needs=SLAB_KERNELS)
