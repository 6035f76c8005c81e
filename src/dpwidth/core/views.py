"""Other tables made from this one, person by person. Each debits its parent as it is used."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from dpwidth.core import account
from dpwidth.core.arguments import as_array, as_fraction, as_whole, require
from dpwidth.core.holding import Holding
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes.homes import at_home, own_group
from dpwidth.points.passes.roster import Roster
from dpwidth.points.passes.weights import Sizes, Weights, people_by_size, sizes_in
from dpwidth.points.store import Block, Held, MemoryPoints
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import MOST_CAP, Countable

# The grid of sizes has a step for each, up to this.
_SIZES = 2 * MOST_CAP
# So many random bytes are drawn at once.
_BYTES = 2**22


def subsample(holding: Holding, chance: Fraction, one_row: bool) -> Holding:
    """Privacy: each person has a coin of their own, and neither the sample nor its size shows."""
    chance, randomness = as_fraction(chance, 0, 1), holding.randomness
    roster = Roster(holding.points)
    drawn = randomness.heads(roster.people, chance)
    if one_row is True:
        points = roster.rows(drawn, randomness.below_each(roster.rows_of(drawn)))
    else:
        points = roster.all_rows(drawn)
    return Holding(points, account.of_sample(holding.account, chance), randomness)


def sizes(holding: Holding, counting: Countable) -> Holding:
    """Privacy: each person becomes one row, which follows from their own rows."""
    people = _sizes(holding, counting).ask(people_by_size)
    axes = np.arange(len(people), dtype=np.int32).repeat(people)[None]
    grid = Grid(((-_SIZES, _SIZES),), steps=2 * _SIZES)
    return Holding(MemoryPoints.of(grid, [Block(axes, None)]), holding.account, holding.randomness)


def weighted(holding: Holding, counting: Countable, cap: int) -> Holding:
    """Privacy: a person's weight follows from their own rows, and is at most `cap` in all."""
    weights = Weights(counting, as_whole(cap, 1, MOST_CAP), _sizes(holding, counting))
    own = account.of_weights(holding.account, weights.cap)
    return Holding(holding.points, own, holding.randomness, holding.groups, weights)


def _sizes(holding: Holding, counting: Countable) -> Held[Sizes]:
    require(holding.points.by_person, "sizes and weights need ids")
    require(counting in get_args(Countable), "count people or rows")
    return holding.kept((Sizes, counting), partial(sizes_in, holding.points, counting))


def partition(holding: Holding) -> Iterator[Holding]:
    """Privacy: each person is in one part, by their own rows and a draw of their own; or in a
    weighted view, their units were divided among the parts beforehand."""
    require(holding.groups, "these rows were read without groups")
    assert holding.groups is not None
    points, randomness, weights = holding.points, holding.randomness, holding.weights
    if weights is None and points.by_person:
        parts = at_home(points, holding.groups, randomness.below_each)
    else:
        parts = points.parted(holding.groups, own_group)
    accounts = account.of_parts(holding.account, holding.groups)
    return (Holding(*part, randomness, None, weights) for part in zip(parts, accounts, strict=True))


def jittered(holding: Holding, sides: Floats, globe: Any, axes: Floats | None = None) -> Holding:
    """Privacy: each row is moved by a draw of its own, and keeps its person and its group."""
    from dpwidth.points.passes import rounding

    points, plane = holding.points, None
    sides = as_array(sides, np.float64, points.grid.dimension)
    require((sides >= 0).all(), "a cell's sides cannot be negative")
    axes = None if axes is None else as_array(axes, np.float64, len(sides), 4)
    if globe is not None:
        from dpwidth.terms.globe.plane import Plane

        require(type(globe) is tuple and len(globe) == 2, "a plane is its bounds and its name")
        require(type(globe[1]) is str, "a plane's name must be text")
        west, east, south, north = as_array(globe[0], np.float64, 4).tolist()
        plane = Plane(west, east, south, north, globe[1])
        require(plane.box == points.grid.box, "that is not the rows' plane")
    offsets = np.empty((points.rows, len(sides)), np.uint8)
    for start in range(0, offsets.size, _BYTES):
        part = offsets.reshape(-1)[start : start + _BYTES]
        part[:] = np.frombuffer(holding.randomness.bits(8 * len(part)).to_bytes(len(part)), "u1")
    move = partial(rounding.jittered, points.grid, plane, sides, offsets, axes=axes)
    return replace(holding, points=points.moved(points.grid, move))


def mapped(holding: Holding, matrix: Floats, box: Floats) -> Holding:
    """Privacy: each row is moved on its own and keeps its person, so neighbours stay neighbours."""
    old = holding.points.grid
    matrix = as_array(matrix, np.float64, None, old.dimension)
    box = as_array(box, np.float64, len(matrix), 2)
    require(len(box) <= old.dimension and (box[:, 0] < box[:, 1]).all(), "the new box is wrong")
    grid = Grid(tuple((low, high) for low, high in box.tolist()), old.steps, old.reach)
    # Floats can round the ends of a box that is far from 0 a few steps outward, and no more.
    require(max(grid.halves) <= old.steps // 2 + 8, "the new box is too far from 0")
    points = holding.points.moved(grid, partial(_moved, matrix, grid.halves))
    return Holding(points, holding.account, holding.randomness)


def _moved(matrix: Floats, halves: tuple[int, ...], block: Block) -> NDArray[np.int32]:
    """Column by column, since BLAS would round a row by its company."""
    moved = np.empty((len(matrix), len(block)), np.int32)
    with np.errstate(all="ignore"):
        for line, factors, half in zip(moved, matrix, halves, strict=True):
            heights = np.zeros(len(block))
            for axis, factor in zip(block.axes, factors, strict=True):
                heights += axis * factor
            # Unlike a clip, these give a number for a NaN too.
            line[:] = np.fmin(np.fmax(np.rint(heights), -half), half)
    return moved
