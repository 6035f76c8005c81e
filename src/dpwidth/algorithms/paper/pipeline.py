"""Theorem 1: the four searches under one ε, and their result in the user's units."""

import math
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.base import Forecast
from dpwidth.algorithms.count import Count, too_few
from dpwidth.algorithms.paper.searches import (
    find_direction,
    halve,
    halving_bound,
)
from dpwidth.algorithms.svt import estimate_width
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.cover import Vector, coordinate_bound, cover, guesses, least_width, solution
from dpwidth.geometry.grid import Grid, float_above, root_above
from dpwidth.releases import Slab, Terms
from dpwidth.terms.parameters import Parameters

#: Each of the four searches gets this much of ε and of β.
SHARE = Fraction(1, 4)
# The cover and the guesses each cost a factor 1 + γ/3, and the last cells 1 + γ/8 together.
# For γ <= 1 the product is at most 1 + γ.
GAMMA_SHARE = Fraction(1, 3)
_SLACK_SHARE = Fraction(1, 8)


class CubeSlab(NamedTuple):
    """The slab low <= x·p <= high, in the coordinates of the unit cube."""

    x: Vector
    low: Fraction
    high: Fraction
    max_outside: int


def find_slab(table: PrivateTable, parameters: Parameters) -> CubeSlab:
    """A thin slab for the rows, rounded to the τ-grid in [0, 1]^d.

    Accuracy: with probability 1 - β it leaves out at most `max_outside` points, and is at most
    1 + γ times as wide as the best slab or as `least_width`, whichever is wider.
    """
    each, gamma = parameters.share(SHARE, SHARE), parameters.gamma * GAMMA_SHARE
    dimension, tau = table.grid.dimension, parameters.tau
    directions, widths = cover(dimension, gamma), guesses(dimension, tau, gamma)
    w, outside = estimate_width(table, menu.Cover(tau, directions), widths, each)

    reach, grain = _search_range(dimension, w, parameters)
    region = [(-reach, reach)] * (dimension - 1)
    tilts = [menu.Tilt(tau, w, a, region) for a in directions]
    tilt, outside = find_direction(table, tilts, outside, each)
    cell, outside = halve(table, tilt, _log2(2 * reach / grain), outside, each)

    # The cell's corner is not its best μ, so the points need a slightly longer interval.
    x, length = solution(w, tuple(tilt.a), [low for low, _ in cell]), 1 + dimension * grain
    far = _power_above(sum(map(abs, x), Fraction(0)))
    offset = menu.Offset(tau, x, length, [(-far, far)])
    cell, outside = halve(table, offset, _log2(2 * far / grain), outside, each)
    return CubeSlab(x, cell[0][0], cell[0][1] + length, outside)


def _search_range(dimension: int, w: Fraction, parameters: Parameters) -> tuple[Fraction, Fraction]:
    """How far the binary searches reach, and how fine they get."""
    bound = Fraction(coordinate_bound(dimension, parameters.tau))
    fine = (dimension + 1) / (parameters.gamma * _SLACK_SHARE)
    return _power_above(max(bound, 1 / w)), 1 / _power_above(max(bound, fine))


def paper_forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    """Nearly all of Δ′ comes from the binary searches, of which this counts the one for the offset
    as one more side of the cell."""
    reach, grain = _search_range(grid.dimension, Fraction(1), parameters)
    questions = grid.dimension * _log2(2 * reach / grain)
    lost = 2 * questions * halving_bound(questions, parameters.share(SHARE, SHARE))
    error = resolution(grid, parameters.tau, parameters.gamma)
    return Forecast.of(parameters.outliers + lost, None, error)


def paper_slab(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Slab:
    """`find_slab` in the user's units, one row a person. It keeps `Slab`'s claim."""
    grid, half, tau = table.grid, max(table.grid.halves), parameters.tau
    found = find_slab(table, parameters)

    # Back to grid steps, with x scaled to integers and room for the rounding to τ on each side.
    scale = math.lcm(*(entry.denominator for entry in found.x)) << 64
    x = [int(entry * scale) for entry in found.x]
    norm, room = math.isqrt(sum(entry * entry for entry in x)), _room(grid, tau)
    offset = 2 * half * scale * found.low - half * sum(x) - room * (norm + 1)
    width = (2 * half * scale * (found.high - found.low) + 2 * room * (norm + 1)) / norm
    direction, low, high = grid.hyperplanes(x, offset, width)
    return Slab(
        direction=direction,
        low=low,
        high=high,
        max_outside=found.max_outside,
        too_few=too_few(count.people, found.max_outside, parameters.outliers),
        resolution=resolution(grid, tau, parameters.gamma),
        method="paper",
        **terms,
    )


def resolution(grid: Grid, tau: Fraction, gamma: Fraction) -> float:
    """The additive term: both roundings of the rows, the least width, and the slab's padding."""
    side = 2 * max(grid.halves) * grid.step
    rounding = 2 * (_room(grid, tau) * grid.step + grid.blur)
    thinnest = max(rounding, least_width(grid.dimension, tau) * side)
    # Padding adds 2 spacings. Noise can put a slab far outside the box, where floats are up to 16
    # times as coarse. The last term covers the rounding of ‖x‖.
    floats = 18 * grid.spacing(2 * side + rounding) + side / 2**60
    return float_above((1 + gamma) * thinnest + rounding + floats)


def _room(grid: Grid, tau: Fraction) -> Fraction:
    """The farthest, in steps, that rounding to the τ-grid moves a point."""
    return root_above(grid.dimension) * tau * max(grid.halves)


def _power_above(value: Fraction) -> Fraction:
    """The least of 1, 2, 4, … that is at least `value`."""
    return Fraction(1 << (math.ceil(value) - 1).bit_length())


def _log2(power: Fraction) -> int:
    return int(power).bit_length() - 1
