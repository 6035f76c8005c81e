"""A box's sides: a slab, then a slab at right angles to it, and so on down to a line."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dpwidth.algorithms.floors import cluster_floor, least_left, tiny_floor
from dpwidth.algorithms.slab.stages import (
    GridSlab,
    find_slab,
    placeable,
    resolution,
    stages,
)
from dpwidth.algorithms.slab.thinning import Thinning, may_sample, most_outside
from dpwidth.algorithms.width import searchable
from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid, float_above
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

# In steps. Projecting a grid point, and multiplying out an axis, are each off by under 2^-16.
_PROJECTION_ERROR = Fraction(1, 2**10)
# Six sides' shares of ε and β, in fortieths. The first is by far the slowest to search unless it
# is on a small sample, and has the most to find there. Fewer sides have equal shares.
_SIX_SHARES = 10, 7, 6, 6, 6, 5


class Side(NamedTuple):
    """One slab of the box, in the user's units."""

    axis: Floats
    low: float
    high: float
    resolution: float


def find_sides(
    table: PrivateTable, parameters: Parameters, people: int, propose: bool = False
) -> tuple[list[Side], int]:
    """d slabs, each at right angles to those before it, and how many people they may leave out.

    Accuracy: `Box`'s claim, by a union bound over the slabs. `people` is a released count.
    To `propose` is to give up that claim: no slab is then thinner than so many can place.
    """
    grid = table.grid
    least, parameters = cluster_floor(table, people, parameters)
    steps = _steps(grid.dimension, parameters)
    least = max(least, tiny_floor(grid, people, steps[0]))

    def slab_of(rows: PrivateTable, unit: Fraction) -> tuple[GridSlab, float]:
        """The slab and its resolution, on a grid whose step is `unit` steps of the table's."""
        each = steps[-rows.grid.dimension]
        floor = int(least / unit) * (rows.grid.dimension > 1)
        if propose:
            floor = max(floor, placeable(rows.grid, people, each))
        error = resolution(rows.grid, each.gamma, floor)
        if propose:
            return find_slab(rows, each, floor), error
        return Thinning.of(rows.grid, each, people, rows is table).find_slab(rows, floor), error

    found, error = slab_of(table, Fraction(1))
    axis, low, high = grid.hyperplanes(found.direction, found.offset, found.width)
    sides, outside = [Side(axis, low, high, error)], found.max_outside
    frame = _complement(axis)
    while len(frame):
        shadow = _shadow(grid, frame)
        view = table.mapped(frame * (shadow.steps / shadow.side), np.array(shadow.box))
        found, error = slab_of(view, shadow.step)
        unit, side = _lifted(grid, shadow, frame, found, error, parameters.gamma)
        sides.append(side)
        outside += found.max_outside
        frame = _product(_complement(unit), frame)
    return sides, outside


def searchable_sides(grid: Grid, parameters: Parameters, people: int) -> int:
    """The `outliers` for every side: as many as the first can be searched with."""
    return searchable(grid.dimension, people, stages(_steps(grid.dimension, parameters)[0])[0])


def may_tilt(grid: Grid, parameters: Parameters) -> bool:
    """Whether no side is found on a sample, for any number of people."""
    return not any(may_sample(*each) for each in _levels(grid, parameters))


def outside_of_sides(grid: Grid, parameters: Parameters, people: float) -> tuple[int, int]:
    """About how many of so many people `find_sides` leaves out, and the most that it can promise
    for any count."""
    usual = sum(
        Thinning.of(level, each, people, level is grid).usual_outside()
        for level, each in _levels(grid, parameters)
    )
    either = {parameters, least_left(grid.dimension, parameters)}
    return usual, max(sum(most_outside(*each) for each in _levels(grid, one)) for one in either)


def _steps(size: int, parameters: Parameters) -> list[Parameters]:
    """Each side's parameters, in the order in which they are found."""
    shares = _SIX_SHARES if size == 6 else (1,) * size
    return [parameters.share(*[Fraction(share, sum(shares))] * 2) for share in shares]


def _levels(grid: Grid, parameters: Parameters) -> list[tuple[Grid, Parameters]]:
    """For each side, a grid with at least as many slabs as its own, and its parameters."""
    sizes = range(grid.dimension - 1, 0, -1)
    cubes = (Grid(((-1.0, 1.0),) * size, grid.steps, grid.reach) for size in sizes)
    return list(zip((grid, *cubes), _steps(grid.dimension, parameters), strict=True))


def _complement(unit: Floats) -> Floats:
    """Orthonormal rows at right angles to a unit vector, from a Householder reflection."""
    pivot = int(abs(unit).argmax())
    mirror = unit.copy()
    mirror[pivot] += math.copysign(1, unit[pivot])
    reflection: Floats = np.eye(len(unit)) - np.outer(mirror, mirror) / abs(mirror[pivot])
    return np.delete(reflection, pivot, axis=0)


def _product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, rounded alike on every machine, so that a seed gives one box."""
    return np.array([project(list(right), row) for row in left], np.float64)


def _shadow(grid: Grid, frame: Floats) -> Grid:
    """A grid around the projection of all of `grid`. Its unit of length is a step of `grid`."""
    halves = [math.fsum(abs(row) * grid.halves) + float(_PROJECTION_ERROR) for row in frame]
    return Grid(tuple((-half, half) for half in halves), grid.steps, grid.reach)


def _lifted(
    grid: Grid, shadow: Grid, frame: Floats, found: GridSlab, own_error: float, gamma: Fraction
) -> tuple[Floats, Side]:
    """A slab on `shadow`: its unit vector there, and a side that holds every row that it holds."""
    unit, low, high = shadow.hyperplanes(found.direction, found.offset, found.width)
    [axis] = _product(unit[None], frame)
    shift = sum(Fraction(a) * Fraction(c) for a, c in zip(axis.tolist(), grid.centre, strict=True))
    blur = grid.blur + _PROJECTION_ERROR * grid.step
    # The first rounding widens the best slab, and the padding then widens the released one.
    error = Fraction(own_error) * grid.step + (2 + gamma) * 2 * blur
    error += 4 * grid.spacing(8 * grid.diagonal * grid.step)
    return unit, Side(
        axis,
        -float_above(blur - shift - Fraction(low) * grid.step),
        float_above(blur + shift + Fraction(high) * grid.step),
        float_above(error),
    )


def arranged(sides: list[Side]) -> tuple[Floats, Floats, Floats]:
    """The axes, lows and highs: thinnest first, and right-handed."""
    ordered = sorted(sides, key=lambda side: side.high - side.low)
    axes, lows, highs, _ = map(np.array, zip(*ordered, strict=True))
    if np.linalg.det(axes) < 0:
        axes[0], lows[0], highs[0] = -axes[0], -highs[0], -lows[0]
    return axes, lows, highs
