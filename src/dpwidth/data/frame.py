"""Planar rows in the fattened frame of a released box, and the passes over them.

A row's place in the frame depends on that row and on the box alone.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.data.grid import Grid
from dpwidth.data.passes import Ints, highest
from dpwidth.data.points import Block, Points
from dpwidth.releases import Box

#: The box is the square [-HALF, HALF]² of the frame.
HALF = 2**14
#: Both coordinates of a row that is outside the box. Every pass here ignores such a row.
OUTSIDE = 2 * HALF
FRAME_GRID = Grid(((-2.0, 2.0), (-2.0, 2.0)), steps=4 * HALF)

Pair = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Frame:
    """The exact affine map p -> matrix·p + shift that takes a box to the frame's square."""

    grid: Grid
    matrix: tuple[Pair, Pair]
    shift: Pair
    #: On each axis, more than a row can move by rounding: to the grid, to the frame, and in floats.
    slack: Pair

    @classmethod
    def of(cls, grid: Grid, box: Box) -> Self:
        matrix, shift, slack = [], [], []
        for (x, y), low, high in zip(box.axes, box.low, box.high, strict=True):
            scale = 2 * HALF / (Fraction(high) - Fraction(low))
            matrix.append((Fraction(x) * scale, Fraction(y) * scale))
            shift.append(-HALF - Fraction(low) * scale)
            slack.append(1 + 2 * grid.blur * scale)
        return cls(grid, (matrix[0], matrix[1]), (shift[0], shift[1]), (slack[0], slack[1]))

    def framed(self, points: Points) -> Points:
        """The rows in the frame. None that the box contains becomes OUTSIDE."""
        east, north = map(Fraction, self.grid.centre)
        lines = tuple(
            (float(x * self.grid.step), float(y * self.grid.step), float(x * east + y * north + c))
            for (x, y), c in zip(self.matrix, self.shift, strict=True)
        )
        limits = tuple(float(HALF + slack) for slack in self.slack)
        return points.moved(FRAME_GRID, partial(_block_framed, lines, limits))

    def half_plane(self, direction: tuple[int, int], offset: int) -> tuple[Pair, Fraction]:
        """(normal, limit), such that a row of the box that has direction·f <= offset in the frame
        has normal·p <= limit in the user's coordinates."""
        u, v = direction
        (a, b), (c, d) = self.matrix
        limit = offset + abs(u) * self.slack[0] + abs(v) * self.slack[1]
        return (u * a + v * c, u * b + v * d), limit - u * self.shift[0] - v * self.shift[1]


def front(
    points: Points, direction: tuple[int, int], lines: Ints, removed: Ints, depth: int
) -> list[Ints]:
    """The people, other than `removed`, whom each step from one of the falling `lines` to the next
    passes first. The first step takes in everyone above it as well.

    The list ends with the step at which there are `depth` people in all, or with the last line.
    """
    found = points.map(partial(_block_front, direction, lines, depth + len(removed)))
    person, step = map(np.concatenate, zip(*found, strict=True))
    remaining = ~np.isin(person, removed)
    person, step = _earliest(person[remaining], step[remaining], points.by_person)
    ends = np.searchsorted(step, np.arange(len(lines) - 1), side="right")
    return np.split(person, ends)[: min(int(np.searchsorted(ends, depth)) + 1, len(ends))]


def rows_by_cell(points: Points, cells: int) -> Ints:
    """How many rows each cell of a `cells` × `cells` division of the box holds, row by row."""
    return np.asarray(sum(points.map(partial(_block_histogram, cells))))


def rows_of_each(points: Points, cells: int) -> Ints:
    """How many rows in the box each person has, if any, in order of person."""
    return points.fold(partial(_block_visits, cells), _totals)


def chosen_by_cell(points: Points, cells: int, chosen: Ints) -> Ints:
    """As `rows_by_cell`, of one row a person: of the i-th in `rows_of_each`, row `chosen[i]`."""
    return points.fold(partial(_block_visits, cells), partial(_chosen_histogram, cells, chosen))


def _visits(found: list[tuple[Ints, Ints, Ints]]) -> tuple[NDArray[np.intp], Ints, Ints]:
    """(where each person starts, cell, how many of their rows are in it), by person and cell."""
    person, cell, rows = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((cell, person))
    return np.unique(person[order], return_index=True)[1], cell[order], rows[order]


def _totals(found: list[tuple[Ints, Ints, Ints]]) -> Ints:
    starts, _, rows = _visits(found)
    return np.add.reduceat(rows, starts)


def _chosen_histogram(cells: int, chosen: Ints, found: list[tuple[Ints, Ints, Ints]]) -> Ints:
    starts, cell, rows = _visits(found)
    ends = np.cumsum(rows)
    picked = cell[np.searchsorted(ends, (ends - rows)[starts] + chosen, side="right")]
    return np.bincount(picked, minlength=cells**2)


def _block_framed(
    lines: tuple[tuple[float, float, float], ...], limits: tuple[float, ...], block: Block
) -> NDArray[np.int32]:
    first, second = (block.axes[0] * x + block.axes[1] * y + c for x, y, c in lines)
    outside = (abs(first) > limits[0]) | (abs(second) > limits[1])
    axes = np.rint(np.clip([first, second], -HALF, HALF)).astype(np.int32)
    axes[:, outside] = OUTSIDE
    return np.asarray(axes)


def _block_front(
    direction: tuple[int, int], lines: Ints, depth: int, block: Block
) -> tuple[Ints, Ints]:
    """The block's people up to the end of the step that passes its `depth`-th, with their steps."""
    heights = block.axes[0] * direction[0] + block.axes[1] * direction[1]
    floor = int(lines[-1])
    heights[block.axes[0] == OUTSIDE] = floor
    # People among a few of the rows give a floor sooner, and it is never too high.
    for stride in (8, 1):
        some = None if block.person is None else block.person[::stride]
        top = heights[::stride][highest(heights[::stride], some, depth)]
        if len(top) == depth and top[-1] > floor:
            floor = int(lines[1:][lines[1:] < top[-1]][0])
            break
    hits = np.flatnonzero(heights > floor)
    person = block.first + hits if block.person is None else block.person[hits]
    step = np.searchsorted(-lines[1:], -heights[hits], side="right")
    return _earliest(person, step, block.person is not None)


def _earliest(person: Ints, step: Ints, by_person: bool) -> tuple[Ints, Ints]:
    """Each person once, at their earliest step, in order of step."""
    order = np.argsort(step.astype(np.int16), kind="stable")
    if by_person:
        order = order[np.sort(np.unique(person[order], return_index=True)[1])]
    return person[order], step[order]


def _cells(cells: int, block: Block) -> tuple[NDArray[np.bool_], Ints]:
    """Which rows are in the box, and the cell of each that is."""
    inside = block.axes[0] != OUTSIDE
    first, second = ((axis[inside] + HALF) * cells // (2 * HALF + 1) for axis in block.axes)
    return inside, (first * cells + second).astype(np.int64)


def _block_histogram(cells: int, block: Block) -> Ints:
    return np.bincount(_cells(cells, block)[1], minlength=cells**2)


def _block_visits(cells: int, block: Block) -> tuple[Ints, Ints, Ints]:
    assert block.person is not None
    inside, cell = _cells(cells, block)
    people, index = np.unique(block.person[inside], return_inverse=True)
    pairs, rows = np.unique(index * cells**2 + cell, return_counts=True)
    return people[pairs // cells**2], pairs % cells**2, rows
