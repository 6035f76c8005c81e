"""The passes behind an outline: how many people polygons hold, at each of many sizes.

A row's *rung* is the first factor at which a polygon holds it. It is found in floats, from that
row and the polygon alone, so rounding can move a row but cannot make one row bear on another.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel, kernel
from dpwidth.points.passes.faces import AT_ONCE, gauges, line_of, raised
from dpwidth.points.passes.lookup import ranks
from dpwidth.points.passes.shares import added
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

Singles = NDArray[np.float32]

# The leading bits of a float that is not negative index a table of rungs. These are dropped.
_DROPPED_BITS = 14
# The greatest float with each value of the leading bits, short of infinity.
_GREATEST = (np.arange(1, 1 + (0x7F800000 >> _DROPPED_BITS), dtype=np.int32) << _DROPPED_BITS) - 1
# So many rows stay in the processor's nearest cache.
_TILE = 2048


def rows_held(
    sample: Points, frame: Floats, centres: Floats, faces: Floats, factors: Floats
) -> Ints:
    """How many rows each candidate holds, shape by shape and then factor by factor."""
    rungs = sample.fold(partial(_block_counts, frame, centres, faces, factors), added)
    return np.asarray(rungs[:, :-1].cumsum(axis=1).ravel())


def first_factor(frame: Floats, faces: Floats, factors: Floats, block: Block) -> Ints:
    """Each row's rung, for one polygon."""
    # Not by a matrix product, whose last bits depend on the machine.
    return ranks(factors, gauges(faces[:, :1] * frame[:, 0] + faces[:, 1:] * frame[:, 1], block))


def load(points: Points) -> None:
    points.prepare(_load)
    # This kernel runs on a sample, which is held in this process.
    one = np.zeros((3, 2)), np.zeros((1, 2)), np.ones((1, 1, 2)), np.ones(1)
    _block_counts(*one, Block(np.zeros((2, 2), np.int32), None))


def _load() -> None:
    first_factor(
        np.zeros((3, 2)), np.ones((1, 2)), np.ones(1), Block(np.zeros((2, 2), np.int32), None)
    )


def _placed(frame: Floats, block: Block) -> list[Singles]:
    x, y = block.axes
    return [(x * a + y * b + shift).astype(np.float32) for a, b, shift in frame.T]


def _block_counts(
    frame: Floats, centres: Floats, faces: Floats, factors: Floats, block: Block
) -> NDArray[np.int32]:
    with np.errstate(all="ignore"):
        offsets = -(faces * centres[:, None]).sum(axis=2, keepdims=True)
        lines = np.concatenate([faces, offsets], axis=2).astype(np.float32)
        x, y = _placed(frame, block)
    table = factors.searchsorted(_GREATEST.view(np.float32)).astype(np.int16)
    counts = np.zeros((len(lines), len(factors) + 1), np.int32)

    def fill(part: slice) -> None:
        room = np.empty(_TILE, np.float32)
        for start in range(0, len(block), _TILE):
            tile = slice(start, start + _TILE)
            _count(x[tile], y[tile], lines[part], table, room, room.view(np.int32), counts[part])

    in_parallel(fill, [slice(start, start + 1000) for start in range(0, len(lines), 1000)])
    return counts


@kernel
def _count(
    x: Singles,
    y: Singles,
    lines: Singles,
    table: NDArray[np.int16],
    gauges: Singles,
    bits: NDArray[np.int32],
    counts: NDArray[np.int32],
) -> None:
    """Add each row to its rung of each shape. `bits` is `gauges`, seen as integers."""
    for shape in range(len(lines)):
        for row in range(len(x)):
            gauges[row] = 0
        for first in range(0, lines.shape[1], AT_ONCE):
            own = lines[shape]
            one, two, three = line_of(own, first), line_of(own, first + 1), line_of(own, first + 2)
            four = line_of(own, first + 3)
            for row in range(len(x)):
                u, v = x[row], y[row]
                gauge = raised(raised(gauges[row], one, u, v), two, u, v)
                gauges[row] = raised(raised(gauge, three, u, v), four, u, v)
        for row in range(len(x)):
            counts[shape, table[min(bits[row] >> _DROPPED_BITS, len(table) - 1)]] += 1
