"""The pass behind a region: each row's level on a surface."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints


def first_level(sheets: Sequence[tuple[Floats, ...]], levels: Floats, block: Block) -> Ints:
    """For each row, the first of the falling levels that some sheet is above, or their number."""
    heights = np.zeros(len(block))
    for index, sheet in enumerate(sheets):
        # A cluster hands over arrays that cannot be written, which would need another kernel.
        frame, us, vs, own = (np.array(each, order="C") for each in sheet)
        _lift(block.axes, frame, us, vs, own, index == 0, heights)
    bins = np.empty(len(block), np.int64)
    _count_above(-levels, heights, bins)
    return bins


def load(points: Points) -> None:
    points.prepare(_load)


def _load() -> None:
    sheet = np.zeros((3, 2)), np.arange(2.0), np.arange(2.0), np.zeros((2, 2))
    first_level([sheet], np.ones(1), Block(np.zeros((2, 2), np.int32), None))


@kernel
def _count_above(depths: Floats, heights: Floats, bins: Ints) -> None:
    """How many levels are at or above each height. `depths` are the levels negated, and so rise."""
    for row in range(len(heights)):
        last = _last_up_to(depths, len(depths), -heights[row])
        bins[row] = last + (len(depths) > 0 and depths[last] <= -heights[row])


@kernel
def _lift(
    axes: NDArray[np.int32],
    frame: Floats,
    us: Floats,
    vs: Floats,
    sheet: Floats,
    everywhere: bool,
    heights: Floats,
) -> None:
    """Raise each row's height to the sheet's, if the sheet reaches it."""
    for row in range(len(heights)):
        x, y = axes[0, row], axes[1, row]
        u = x * frame[0, 0] + y * frame[1, 0] + frame[2, 0]
        v = x * frame[0, 1] + y * frame[1, 1] + frame[2, 1]
        if everywhere or (0 <= u <= 1 and 0 <= v <= 1):
            (i, a), (j, b) = _between(us, u), _between(vs, v)
            middle = (sheet[i, j] + sheet[i, j + 1] + sheet[i + 1, j] + sheet[i + 1, j + 1]) / 4
            # The row's triangle has the middle and the nearest side, as the contours' has.
            if abs(a - 0.5) > abs(b - 0.5):
                k = i + (a > 0.5)
                start, end, along, inward = sheet[k, j], sheet[k, j + 1], b, min(a, 1 - a)
            else:
                k = j + (b > 0.5)
                start, end, along, inward = sheet[i, k], sheet[i + 1, k], a, min(b, 1 - b)
            height = start + along * (end - start) + inward * (2 * middle - start - end)
            heights[row] = max(heights[row], height)


@kernel
def _between(lines: Floats, place: float) -> tuple[int, float]:
    """The line before a place, and how far the place is toward the next."""
    first = _last_up_to(lines, len(lines) - 1, place)
    return first, min(max((place - lines[first]) / (lines[first + 1] - lines[first]), 0), 1)


@kernel
def _last_up_to(values: Floats, count: int, limit: float) -> int:
    """The place of the last of `count` rising values that is at most `limit`, or else 0.

    It is a binary search with no branch, which rows in no order would mispredict.
    """
    first = 0
    while count > 1:
        half = count >> 1
        first += half * (values[first + half] <= limit)
        count -= half
    return first
