"""The greatest of many linear functions of each row, in floats and in two dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Direction
from dpwidth.native import kernel
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints

Line = tuple[float, float, float]

# So many rows stay in the processor's nearest cache.
_TILE = 1024
#: A kernel takes this many faces in each loop over the rows.
AT_ONCE = 4
# A few roundings, each by 2^-53 of its terms, move a height by less than this share of them.
_ROUNDING = 2.0**-49


def gauges(lines: Floats, block: Block) -> Floats:
    """For each row, the greatest a·x + b·y + c over the lines (a, b, c), or +0 if none is more."""
    greatest = np.zeros(len(block))
    _raise(block.axes, np.array(lines, np.float64, order="C"), np.empty((2, _TILE)), greatest)
    return greatest


def maybe_above(limits: Sequence[tuple[Direction, int]], block: Block) -> Ints:
    """The places of all the rows with x·p > c for some (x, c), and of a few that come close."""
    lines = np.array([(*x, -c) for x, c in limits], np.float64).reshape(-1, 3)
    lines[:, 2] += _ROUNDING * (abs(lines) @ [2**31, 2**31, 1])
    return np.flatnonzero(gauges(lines, block) > 0)


@kernel
def _raise(axes: NDArray[np.int32], lines: Floats, tile: Floats, greatest: Floats) -> None:
    x, y = tile[0], tile[1]
    for start in range(0, len(greatest), _TILE):
        own, across, up = greatest[start : start + _TILE], axes[0][start:], axes[1][start:]
        for row in range(len(own)):
            x[row], y[row] = across[row], up[row]
        for first in range(0, len(lines), AT_ONCE):
            one, two = line_of(lines, first), line_of(lines, first + 1)
            three, four = line_of(lines, first + 2), line_of(lines, first + 3)
            for row in range(len(own)):
                u, v = x[row], y[row]
                gauge = raised(raised(own[row], one, u, v), two, u, v)
                own[row] = raised(raised(gauge, three, u, v), four, u, v)


@kernel
def line_of(lines: NDArray[Any], face: int) -> Line:
    """That face, or else the last."""
    face = min(face, len(lines) - 1)
    return lines[face, 0], lines[face, 1], lines[face, 2]


@kernel
def raised(gauge: Any, line: Line, x: Any, y: Any) -> Any:
    height = line[0] * x + line[1] * y + line[2]
    return height if height > gauge else gauge
