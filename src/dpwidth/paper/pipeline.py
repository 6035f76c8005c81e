"""Theorem 1: the four searches under one ε, and their result in the user's units."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from dpwidth.paper.cover import Vector, coordinate_bound, cover, guesses, least_width
from dpwidth.paper.heights import Heights, dot, solution
from dpwidth.paper.searches import find_direction, find_width, halve, offset_fits, tilt_fits
from dpwidth.points.grid import Grid, float_above, root_above
from dpwidth.points.passes.extremes import every_row
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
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


def find_slab(
    points: Sequence[Vector],
    dimension: int,
    tau: Fraction,
    parameters: Parameters,
    randomness: Randomness,
) -> CubeSlab:
    """A thin slab for points of the τ-grid in [0, 1]^d.

    Privacy: ε-DP, as the composition of four searches that spend ε/4 each.
    Accuracy: with probability 1 - β it leaves out at most `max_outside` points, and is at most
    1 + γ times as wide as the best slab or as `least_width`, whichever is wider.
    """
    each, gamma = parameters.share(SHARE, SHARE), parameters.gamma * GAMMA_SHARE
    directions = cover(dimension, gamma)
    w, outside = find_width(points, directions, guesses(dimension, tau, gamma), each, randomness)

    bound = coordinate_bound(dimension, tau)
    reach = _power_above(max(Fraction(bound), 1 / w))
    grain = 1 / _power_above(
        max(Fraction(bound), (dimension + 1) / (parameters.gamma * _SLACK_SHARE))
    )
    region = [(-reach, reach)] * (dimension - 1)
    a, outside = find_direction(points, w, directions, region, outside, each, randomness)
    fits = tilt_fits(Heights.of(points, w, a))
    cell, outside = halve(fits, region, _log2(2 * reach / grain), outside, each, randomness)

    # The cell's corner is not its best μ, so the points need a slightly longer interval.
    x, length = solution(w, a, [low for low, _ in cell]), 1 + dimension * grain
    far = _power_above(sum(map(abs, x), Fraction(0)))
    fits = offset_fits([dot(x, point) for point in points], length)
    cell, outside = halve(fits, [(-far, far)], _log2(2 * far / grain), outside, each, randomness)
    return CubeSlab(x, cell[0][0], cell[0][1] + length, outside)


def paper_slab(
    tau: Fraction, points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Slab:
    """`find_slab` in the user's units, one row a person. It is ε-DP and keeps `Slab`'s claim."""
    grid = points.grid
    half = max(grid.halves)
    in_cube = [
        tuple(round(Fraction(step + half, 2 * half) / tau) * tau for step in row)
        for row in every_row(points).points.tolist()
    ]
    found = find_slab(in_cube, grid.dimension, tau, parameters, randomness)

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
