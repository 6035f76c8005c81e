"""Other tables made from this one, person by person. Each debits its parent as it is used."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.core import account
from dpwidth.core.arguments import as_array, as_fraction, require
from dpwidth.core.holding import Holding
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes.homes import at_home
from dpwidth.points.passes.roster import Roster
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats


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


def partition(holding: Holding) -> Iterator[Holding]:
    """Privacy: each person is in one part, by their own rows and a draw of their own."""
    require(holding.groups, "these rows were read without groups")
    assert holding.groups is not None
    parts = at_home(holding.points, holding.groups, holding.randomness.below_each)
    accounts = account.of_parts(holding.account, holding.groups)
    return (Holding(*part, holding.randomness) for part in zip(parts, accounts, strict=True))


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
