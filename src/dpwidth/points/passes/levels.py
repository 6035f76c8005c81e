"""The pass behind a region: each row's level on a surface."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.points.passes.lookup import BUCKETS, Guide, last_up_to, ranks, read_only
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

# So many rows stay in the processor's nearest cache.
_TILE = 512


def first_level(sheets: Sequence[tuple[Floats, ...]], levels: Floats, block: Block) -> Ints:
    """For each row, the first of the falling levels that some sheet is above, or their number."""
    heights = np.zeros(len(block))
    cells, parts = np.empty((2, _TILE), np.int64), np.empty((6, _TILE))
    for index, sheet in enumerate(sheets):
        frame, us, vs = map(read_only, sheet[:3])
        # Rows in no order wait for the sheet more than for anything else, so it is kept small.
        own = sheet[3].astype(np.float32).ravel()
        along, up = (Guide.of(_buckets(lines[:-1])) for lines in (us, vs))
        _lift(block.axes, frame, us, vs, along, up, own, index == 0, cells, parts, heights)
    below = ranks(levels, heights)
    return np.subtract(len(levels), below, out=below)


def load(points: Points) -> None:
    points.prepare(_load)


def _load() -> None:
    sheet = np.zeros((3, 2)), np.arange(2.0), np.arange(2.0), np.zeros((2, 2))
    first_level([sheet], np.ones(1), Block(np.zeros((2, 2), np.int32), None))


def _buckets(lines: Floats) -> Ints:
    return (lines * BUCKETS).clip(0, BUCKETS - 1).astype(np.int64)


@kernel
def _lift(
    axes: NDArray[np.int32],
    frame: Floats,
    us: Floats,
    vs: Floats,
    u_guide: Guide,
    v_guide: Guide,
    sheet: NDArray[np.float32],
    everywhere: bool,
    cells: Ints,
    parts: Floats,
    heights: Floats,
) -> None:
    """Raise each row's height to the sheet's, if the sheet reaches it.

    The loops are short and have no branch, so that the processor works on many rows at once.
    """
    for start in range(0, len(heights), _TILE):
        own = heights[start : start + _TILE]
        x, y = axes[0][start : start + _TILE], axes[1][start : start + _TILE]
        _between(x, y, frame[:, 0], us, u_guide, cells[0], parts[0])
        _between(x, y, frame[:, 1], vs, v_guide, cells[1], parts[1])
        low, up, right, high = parts[2], parts[3], parts[4], parts[5]
        for row in range(len(own)):
            at = np.uint64(cells[0, row] * len(vs) + cells[1, row])
            low[row], up[row] = sheet[at], sheet[at + np.uint64(1)]
            at += np.uint64(len(vs))
            right[row], high[row] = sheet[at], sheet[at + np.uint64(1)]
        for row in range(len(own)):
            a, b = parts[0, row], parts[1, row]
            reaches = everywhere | (abs(a - 0.5) <= 0.5) & (abs(b - 0.5) <= 0.5)
            height = _height(low[row], up[row], right[row], high[row], a, b)
            own[row] = height if reaches & (height > own[row]) else own[row]


@kernel
def _between(
    x: NDArray[np.int32],
    y: NDArray[np.int32],
    form: Floats,
    lines: Floats,
    guide: Guide,
    cells: Ints,
    parts: Floats,
) -> None:
    """The line before each row, and how far the row is toward the next. Only outside the lines is
    that below 0 or above 1."""
    along, up, shift = form[0], form[1], form[2]
    for row in range(len(x)):
        parts[row] = place = x[row] * along + y[row] * up + shift
        # Written so that a NaN gets a bucket too.
        cells[row] = np.int32(min(place * BUCKETS, BUCKETS - 1) if place > 0 else 0)
    for row in range(len(x)):
        first = guide.firsts[np.uint64(cells[row])]
        cells[row] = last_up_to(lines, first, guide.width, parts[row])
    for row in range(len(x)):
        before, after = lines[np.uint64(cells[row])], lines[np.uint64(cells[row] + 1)]
        parts[row] = (parts[row] - before) / (after - before)


@kernel
def _height(low: float, up: float, right: float, high: float, a: float, b: float) -> float:
    """On the triangle that has the cell's middle and its nearest side, as the contours' has."""
    a, b = min(max(a, 0.0), 1.0) - 0.5, min(max(b, 0.0), 1.0) - 0.5
    # The two diagonals part the triangles, and the height is linear along each half of one.
    middle, rising, falling = (low + right + up + high) / 4, a + b, a - b
    return (
        middle
        + max(rising, 0.0) * (high - middle)
        - min(rising, 0.0) * (low - middle)
        + max(falling, 0.0) * (right - middle)
        - min(falling, 0.0) * (up - middle)
    )
