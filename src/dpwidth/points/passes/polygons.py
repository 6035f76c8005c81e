"""The passes behind an outline: how many people polygons hold, at each of many sizes.

A row's *rung* is the first factor at which a polygon holds it. It is found in floats, from that
row and the polygon alone, so rounding can move a row but cannot make one row bear on another.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.maps.candidates import Candidates
from dpwidth.maps.convex import Convex
from dpwidth.maps.window import WHOLE, Window
from dpwidth.native import in_parallel, kernel
from dpwidth.points.passes.shares import UNITS, units_by_bin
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


def rows_held(sample: Points, candidates: Candidates) -> Ints:
    """How many rows each candidate holds, shape by shape and then factor by factor."""
    rungs = sample.fold(partial(_block_counts, candidates), _added)
    return np.asarray(rungs[:, :-1].cumsum(axis=1).ravel())


def units_held(points: Points, polygon: Convex, factors: Floats, whole: bool) -> Ints:
    """The units that the polygon holds at each factor, and last of all everyone's.

    With `whole`, all of a person's units are at their farthest row.
    """
    rung_of = partial(_block_rungs, polygon, factors)
    if whole and points.by_person:
        task, merge = (
            partial(_block_farthest, rung_of),
            partial(_farthest_by_rung, len(factors) + 1),
        )
        return np.cumsum(points.fold(task, merge)) * UNITS
    return np.cumsum(units_by_bin(points, rung_of, len(factors) + 1))


def load_kernels() -> None:
    one = Candidates(WHOLE, np.zeros((1, 2)), np.ones((1, 1, 2)), np.ones(1), np.ones(1))
    _block_counts(one, Block(np.zeros((2, 2), np.int32), None))


def _placed(frame: Window, block: Block) -> list[Singles]:
    x, y = (axis - origin for axis, origin in zip(block.axes, frame.origin, strict=True))
    return [(x * a + y * b).astype(np.float32) for a, b in frame.inverse.T]


def _block_counts(candidates: Candidates, block: Block) -> NDArray[np.int32]:
    offsets = -(candidates.faces * candidates.centres[:, None]).sum(axis=2, keepdims=True)
    lines = np.concatenate([candidates.faces, offsets], axis=2).astype(np.float32)
    table = candidates.factors.searchsorted(_GREATEST.view(np.float32)).astype(np.int16)
    counts = np.zeros((len(lines), len(candidates.factors) + 1), np.int32)
    x, y = _placed(candidates.frame, block)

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


def _block_rungs(polygon: Convex, factors: Floats, block: Block) -> Ints:
    x, y = _placed(polygon.frame, block)
    gauges = np.zeros(len(block), np.float32)
    for a, b in polygon.faces.astype(np.float32):
        np.maximum(gauges, a * x + b * y, out=gauges)
    return factors.searchsorted(gauges)


def _block_farthest(rung_of: "partial[Ints]", block: Block) -> tuple[Ints, Ints]:
    assert block.person is not None
    return _farthest(block.person, rung_of(block))


def _farthest(person: Ints, rungs: Ints) -> tuple[Ints, Ints]:
    people, owners = np.unique(person, return_inverse=True)
    farthest = np.zeros(len(people), np.int64)
    np.maximum.at(farthest, owners, rungs)
    return people, farthest


def _farthest_by_rung(rungs: int, found: list[tuple[Ints, Ints]]) -> Ints:
    _, farthest = _farthest(*map(np.concatenate, zip(*found, strict=True)))
    return np.bincount(farthest, minlength=rungs)
