"""The arrays that the kernels read: cells of directions, their faces, and the working set."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.native.bundles import by_reference
from dpwidth.search.slab.bases import AXES, SIDES, Bases
from dpwidth.search.slab.working import WorkingSet
from dpwidth.terms.arrays import Floats, Ints

Records = NDArray[Any]


def record(**fields: Any) -> np.dtype[Any]:
    """A type with named fields. A kernel knows where each lies, so its loops over them unroll."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


#: A box low <= t <= high of one face's directions, and what the search knows about it.
CELL = record(
    face=np.int64,
    low=(np.int64, SIDES),
    high=(np.int64, SIDES),
    # Slopes common to the extreme rows. Subtracting them moves every slab alike.
    drift=(np.float64, SIDES),
    # Where its candidates start in `Scratch.order`, and where the lists around it all end.
    first=np.int64,
    free=np.int64,
    # How many of them can matter to the top and to the bottom.
    kept=(np.int64, 2),
    # How many people are outside every slab that still matters.
    # None of them is a candidate on the side where they are outside.
    settled=np.int64,
    # How many packs the cells around it have made, and whether the last of them serves for it.
    packs=np.int32,
    tallied=np.bool_,
    # Whether it is one of the cells being refined, or a group of them, and so known to be heavy.
    listed=np.bool_,
    # Whether much of it may lie off the face, by the last frame.
    straying=np.bool_,
    # Slabs that are wider, or leave out more people, no longer matter.
    widest=np.float64,
    deepest=np.int64,
    # log2 of a bound on each direction's weight, and of the mass at which splitting stops.
    bound=np.float64,
    target=np.float64,
    # How many more splits may be made on the way to a bolder target.
    credit=np.int64,
    # The range of the cells being refined that this one encloses, or the one it is part of.
    members=(np.int64, 2),
)
Cells = Records
Cell = Any

#: A face's basis, also as floats; the sizes of its vectors' products; and the grid's half sides.
FACE = record(
    vectors=(np.int64, (SIDES, AXES)),
    floats=(np.float64, (SIDES, AXES)),
    products=(np.float64, (SIDES, SIDES)),
    halves=(np.float64, AXES),
)

#: More than the splits from a whole face down to one direction, and the groups above a cell.
MOST_SPLITS = 64 * SIDES + 128
#: How many packs may lie within each other.
MOST_PACKS = 32
#: Nested lists and packs have room for all the rows so many times.
ROOM = 6
#: In four or more columns few rows come near their upper bounds, and dropping a row is always
#: sound. So each of many is judged by its height this far from the cell's middle toward that bound.
TOWARD_UPPER = 0.3
#: The rank of a person who is not among the extreme ones.
UNRANKED = 2**62


@by_reference
class Problem(NamedTuple):
    """The working set, merged, as floats. `slopes[face, row, j]` is basis vector j times the row.

    In the kernels a person stands for `counts[person]` people, and depths count all of those.
    """

    points: Floats
    slopes: Floats
    person: Ints
    counts: Ints
    faces: Records
    #: How many people they all stand for.
    people: int
    reach: int
    #: At 1, no row that may matter is dropped.
    toward: float = TOWARD_UPPER

    @classmethod
    def of(cls, working: WorkingSet, bases: Bases) -> "Problem":
        grid, merged = working.points.grid, working.merged()
        points, faces = np.zeros((len(merged.person), AXES)), np.zeros(grid.dimension, FACE)
        points[:, : grid.dimension] = merged.points
        faces["halves"][:, : grid.dimension] = grid.halves
        faces["vectors"] = faces["floats"] = bases.vectors
        slopes = np.ascontiguousarray(points @ faces["floats"].transpose(0, 2, 1))
        exact = bases.vectors.astype(object)
        faces["products"] = abs(exact @ exact.transpose(0, 2, 1)).astype(np.float64)
        rows = points, slopes, merged.person, merged.counts
        return cls(*rows, faces, int(merged.counts.sum()), grid.reach)


def whole_faces(grid: Grid, bases: Bases, centre: Floats) -> Cells:
    """One cell a face, holding all of its directions, and drifting with `centre`."""
    cells = np.zeros(grid.dimension, CELL)
    cells["face"] = np.arange(grid.dimension)
    cells["high"] = grid.reach * np.abs(bases.inverses).sum(axis=1)
    cells["low"] = -cells["high"]
    cells["drift"] = bases.vectors[:, :, : grid.dimension] @ centre
    cells["widest"], cells["deepest"], cells["bound"] = np.inf, UNRANKED, np.inf
    return cells


def plain_directions(faces: Cells, bases: Bases, reach: int) -> Cells:
    """A cell for each direction whose entries are 0 or ±reach, the first that is not 0 positive."""
    signs = np.array([x for x in product((1, 0, -1), repeat=len(faces)) if x > (0,) * len(faces)])
    cells: Cells = faces[signs.astype(np.bool_).argmax(axis=1)]
    inverses = bases.inverses[cells["face"], : len(faces)]
    cells["low"] = cells["high"] = np.einsum("ca,caj->cj", reach * signs, inverses)
    return cells


def box_volumes(sizes: Ints) -> Floats:
    """log2 of the number of places in boxes with these sides."""
    volumes = np.ones(len(sizes))
    for side in sizes.T:
        volumes *= side
    return np.log2(volumes)


def largest_last(cells: Cells) -> Cells:
    """The same cells, with the largest moved to the end."""
    volumes = box_volumes(cells["high"] - cells["low"] + 1)
    return cells[np.argsort(np.arange(len(cells)) == volumes.argmax(), kind="stable")]


def joined(lists: Sequence[Cells]) -> Cells:
    """The lists, end to end. They are copied as bytes, since NumPy would go field by field."""
    return np.concatenate([cells.view(np.uint8) for cells in lists]).view(CELL)


def stacked(cells: Cells, problem: Problem) -> Cells:
    """`cells` at the bottom of a stack with room to split, each with every row as a candidate."""
    stack = np.zeros(len(cells) + MOST_SPLITS, CELL)
    given = stack[: len(cells)]
    given[:] = cells
    given["kept"], given["free"] = len(problem.person), len(problem.person)
    given["first"], given["settled"], given["packs"], given["tallied"] = 0, 0, 0, False
    return stack
