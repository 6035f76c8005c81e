"""The passes behind an outline: how many people polygons hold, at each of many sizes.

A row's *rung* is the first factor at which a polygon holds it. It is found in floats, from that
row and the polygon alone, so rounding can move a row but cannot make one row bear on another.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel, kernel
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

Singles = NDArray[np.float32]
Line = tuple[np.float32, np.float32, np.float32]

# The leading bits of a float that is not negative index a table of rungs. These are dropped.
_DROPPED_BITS = 14
# The greatest float with each value of the leading bits, short of infinity.
_GREATEST = (np.arange(1, 1 + (0x7F800000 >> _DROPPED_BITS), dtype=np.int32) << _DROPPED_BITS) - 1
# So many rows stay in the processor's nearest cache.
_TILE = 2048
# The kernel takes this many faces in each loop over the rows.
_AT_ONCE = 4


def rows_held(
    sample: Points, frame: Floats, centres: Floats, faces: Floats, factors: Floats
) -> Ints:
    """How many rows each candidate holds, shape by shape and then factor by factor."""
    rungs = sample.fold(partial(_block_counts, frame, centres, faces, factors), _added)
    return np.asarray(rungs[:, :-1].cumsum(axis=1).ravel())


def first_factor(frame: Floats, faces: Floats, factors: Floats, block: Block) -> Ints:
    """Each row's rung, for one polygon."""
    x, y = _placed(frame, block)
    gauges = np.zeros(len(block), np.float32)
    for a, b in faces.astype(np.float32):
        np.maximum(gauges, a * x + b * y, out=gauges)
    return factors.searchsorted(gauges)


def load(points: Points) -> None:
    """The kernel runs on a sample, which is held in this process."""
    one = np.zeros((3, 2)), np.zeros((1, 2)), np.ones((1, 1, 2)), np.ones(1)
    _block_counts(*one, Block(np.zeros((2, 2), np.int32), None))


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
        gauges = np.empty(_TILE, np.float32)
        for start in range(0, len(block), _TILE):
            tile = slice(start, start + _TILE)
            _count(
                x[tile], y[tile], lines[part], table, gauges, gauges.view(np.int32), counts[part]
            )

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
        for first in range(0, lines.shape[1], _AT_ONCE):
            own = lines[shape]
            one, two, three = _line(own, first), _line(own, first + 1), _line(own, first + 2)
            four = _line(own, first + 3)
            for row in range(len(x)):
                u, v = x[row], y[row]
                gauge = _raised(_raised(gauges[row], one, u, v), two, u, v)
                gauges[row] = _raised(_raised(gauge, three, u, v), four, u, v)
        for row in range(len(x)):
            counts[shape, table[min(bits[row] >> _DROPPED_BITS, len(table) - 1)]] += 1


@kernel
def _line(lines: Singles, face: int) -> Line:
    face = min(face, len(lines) - 1)
    return lines[face, 0], lines[face, 1], lines[face, 2]


@kernel
def _raised(gauge: np.float32, line: Line, x: np.float32, y: np.float32) -> np.float32:
    height = line[0] * x + line[1] * y + line[2]
    return height if height > gauge else gauge


def _added(counts: list[NDArray[np.int32]]) -> Ints:
    return np.asarray(sum(counts, np.zeros(counts[0].shape, np.int64)))
