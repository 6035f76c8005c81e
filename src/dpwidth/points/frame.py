"""Planar rows in the fattened frame of a released box.

A row's place in the frame depends on that row and on the box alone.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.grid import Grid
from dpwidth.points.store import Block, Points
from dpwidth.releases import Box

#: The box is the square [-HALF, HALF]² of the frame.
HALF = 2**14
#: Both coordinates of a row that is outside the box. Every pass ignores such a row.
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


def _block_framed(
    lines: tuple[tuple[float, float, float], ...], limits: tuple[float, ...], block: Block
) -> NDArray[np.int32]:
    first, second = (block.axes[0] * x + block.axes[1] * y + c for x, y, c in lines)
    outside = (abs(first) > limits[0]) | (abs(second) > limits[1])
    axes = np.rint(np.clip([first, second], -HALF, HALF)).astype(np.int32)
    axes[:, outside] = OUTSIDE
    return np.asarray(axes)
