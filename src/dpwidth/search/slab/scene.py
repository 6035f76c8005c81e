"""The arrays that the kernels work on: cells of directions, the working set, and scratch space."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.grid import Grid
from dpwidth.search.slab.bases import AXES, SIDES, Bases
from dpwidth.search.slab.working import WorkingSet
from dpwidth.terms.arrays import Floats, Ints

#: A box low <= t <= high of one face's directions, and what the search knows about it.
CELL = np.dtype(
    [
        ("face", np.int64),
        ("low", np.int64, (SIDES,)),
        ("high", np.int64, (SIDES,)),
        # Slopes common to the extreme rows. Subtracting them moves every slab alike.
        ("drift", np.float64, (SIDES,)),
        # How many rows at the front of `Scratch.order` can matter to the top and to the bottom.
        ("kept", np.int64, (2,)),
        # How many people are outside every slab that still matters. None of them is a candidate.
        ("settled", np.int64),
        # Slabs that are wider, or leave out more people, no longer matter.
        ("widest", np.float64),
        ("deepest", np.int64),
        # log2 of a bound on each direction's weight, and of the mass at which splitting stops.
        ("bound", np.float64),
        ("target", np.float64),
        # How many more splits may be made on the way to a bolder target.
        ("credit", np.int64),
        # The range of the cells being refined that this one encloses, or the one it is part of.
        ("members", np.int64, (2,)),
    ]
)
Cells = NDArray[Any]
Cell = Any

#: More than the splits from a whole face down to one direction, and the groups above a cell.
MOST_SPLITS = 64 * SIDES + 128
#: A tally's buckets, its spare ones, and the most splits that sifting goes down.
BUCKETS, SPARES, MOST_LEVELS = 128, 8, 16
#: The buckets of a folded tally.
FOLD = 1024
#: Tallies work on a multiple of this many rows.
LANES = 32
#: A stack's room for the parts that tallies leave. When it is used up, they go less deep.
ROOM = 4096
#: The rank of a person who is not among the extreme ones.
UNRANKED = 2**62


class Scene(NamedTuple):
    """The working set, merged, as floats. `slopes[face, row, j]` is basis vector j times the row.

    In the kernels a person stands for `counts[person]` people, and depths count all of those.
    """

    points: Floats
    slopes: Floats
    person: Ints
    counts: Ints
    vectors: Ints
    #: The sizes of the basis vectors' products with each other.
    products: Floats
    halves: Floats
    #: How many people they all stand for.
    people: int
    reach: int

    @classmethod
    def of(cls, working: WorkingSet, bases: Bases) -> "Scene":
        grid, merged = working.points.grid, working.merged()
        points, halves = np.zeros((len(merged.person), AXES)), np.zeros(AXES)
        points[:, : grid.dimension], halves[: grid.dimension] = merged.points, grid.halves
        slopes = np.ascontiguousarray(points @ bases.vectors.transpose(0, 2, 1).astype(np.float64))
        exact = bases.vectors.astype(object)
        products = abs(exact @ exact.transpose(0, 2, 1)).astype(np.float64)
        rows = points, slopes, merged.person, merged.counts
        return cls(*rows, bases.vectors, products, halves, int(merged.counts.sum()), grid.reach)


class Scratch(NamedTuple):
    """One thread's workspace. A leading axis of 2 is the side: 0 the top, 1 the bottom."""

    #: Row numbers; a cell's candidates are a prefix, which its descendants only permute.
    order: Ints
    #: Each candidate's lower bound over the cell, how high it is likely to get, and its person.
    keys: Floats
    uppers: Floats
    owners: Ints
    #: The most extreme people: how many, their bounds in falling order, who they are, and each
    #: person's place in that list.
    found: Ints
    best: Floats
    who: Ints
    rank: Ints
    #: How many people each person stands for, and how many all those before each place do.
    counts: Ints
    before: Ints
    #: How many at the head of each list are outside every slab that still matters.
    sure: Ints
    #: Stretches of offsets, how many people are surely out in each, and how many on each side.
    lengths: Floats
    levels: Ints
    beyond: Ints
    #: The sort's pending partitions; its buckets' counts, each key's bucket and owner; the keys.
    ends: Ints
    deal: Ints
    spare: Floats
    #: The cell's middle direction, its half sides, and each side's slopes.
    middle: Ints
    half: Floats
    tilt: Floats
    #: The width that it was framed for, what that takes from every bound, how much of that is for
    #: floats, and at most how many offsets of one direction hold any one row.
    terms: Floats
    #: The fewest ranked people out at any offset, by the last bound on a weight.
    least: Ints
    #: After narrowing, the bound that a side's candidates had to reach.
    floors: Floats
    #: For tallies: columns of slopes and a height, how many people each is, and how many columns.
    packed: NDArray[np.float32]
    weights: Ints
    sizes: Ints
    #: Of the cell that was packed: its middle's t; both bases, a bucket's length, width and lift.
    origin: Ints
    window: Floats
    #: What a part's bounds are made of, each column's bucket, the tallies, and the waiting parts.
    factors: NDArray[np.float32]
    buckets: NDArray[np.int32]
    tallies: Ints
    parts: Cells
    #: One direction's folded tally.
    folded: Ints
    #: The steering's own. Nothing that decides reads it unchecked.
    votes: Floats
    #: How many cells this thread has split.
    splits: Ints

    @classmethod
    def of(cls, scene: Scene) -> "Scratch":
        size = len(scene.person) + 1
        return cls(
            np.tile(np.arange(size), (2, 1)),
            np.empty(size),
            np.empty((2, size)),
            np.empty(size, np.int64),
            np.zeros(2, np.int64),
            np.empty((2, size)),
            np.empty((2, size), np.int64),
            np.full((2, size), UNRANKED),
            scene.counts,
            np.zeros((2, size), np.int64),
            np.zeros(2, np.int64),
            np.empty(2 * size),
            np.empty(2 * size, np.int64),
            np.empty((2, 2 * size), np.int64),
            np.empty(size + 1, np.int64),
            np.empty((3, size), np.int64),
            np.empty(size),
            np.zeros(AXES, np.int64),
            np.zeros(SIDES),
            np.zeros((2, SIDES)),
            np.zeros(4),
            np.zeros(1, np.int64),
            np.zeros(2),
            np.zeros((2, SIDES + 1, size + LANES), np.float32),
            np.empty((2, size), np.int64),
            np.zeros(2, np.int64),
            np.zeros(SIDES, np.int64),
            np.zeros(5),
            np.zeros((4, SIDES), np.float32),
            np.empty(size + LANES, np.int32),
            np.zeros((2, BUCKETS + 1 + SPARES), np.int64),
            np.zeros(MOST_LEVELS + 2, CELL),
            np.zeros(FOLD, np.int64),
            np.zeros((4, SIDES)),
            np.zeros(1, np.int64),
        )


def whole_faces(grid: Grid, bases: Bases, centre: Floats) -> Cells:
    """One cell a face, holding all of its directions, and drifting with `centre`."""
    cells = np.zeros(grid.dimension, CELL)
    cells["face"] = np.arange(grid.dimension)
    cells["high"] = grid.reach * np.abs(bases.inverses).sum(axis=1)
    cells["low"] = -cells["high"]
    cells["drift"] = bases.vectors[:, :, : grid.dimension] @ centre
    cells["widest"], cells["deepest"] = np.inf, UNRANKED
    return cells


def joined(lists: Sequence[Cells]) -> Cells:
    """The lists, end to end. They are copied as bytes, since NumPy would go field by field."""
    return np.concatenate([cells.view(np.uint8) for cells in lists]).view(CELL)


def stacked(cells: Cells, scene: Scene, room: int = 0) -> Cells:
    """`cells` at the bottom of a stack with room to split, each with every row as a candidate."""
    stack = np.zeros(len(cells) + MOST_SPLITS + room, CELL)
    given = stack[: len(cells)]
    given[:] = cells
    given["kept"], given["settled"] = len(scene.person), 0
    return stack
