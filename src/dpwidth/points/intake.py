"""From the user's rows to grid points. Each row is kept, dropped and rounded on its own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.native import in_parallel, kernel
from dpwidth.points.batches import Batch, as_floats
from dpwidth.points.disk import gather
from dpwidth.points.row_counts import RowCounts
from dpwidth.points.store import Block, MemoryPoints, Points
from dpwidth.terms.arrays import Column
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping
from dpwidth.terms.origin import Origin

if TYPE_CHECKING:
    from dpwidth.terms.globe.plane import Plane

# Large enough to hide Python's overhead, small enough that a pass works in the processor's cache.
BLOCK_ROWS = 2**18
# With so many blocks in memory, larger ones still keep every core busy, and wait less for the GIL.
_MANY_BLOCKS = 32
# Columns are read a piece at a time, so that those of one array share the nearer caches.
_PIECE_ROWS = 2**16
_TILE = 64
# No coordinate on a grid is so low.
_BAD = -(2.0**31)


class Reason(NamedTuple):
    """Why a row was dropped: "missing" or "outside" in a column, "no id", or "unlisted"."""

    fault: str
    column: int | None = None


class Dropped(NamedTuple):
    """The count of some dropped rows by their first fault, and whose rows had a bad coordinate."""

    reasons: Counter[Reason]
    strays: RowCounts

    @classmethod
    def joined(cls, parts: Sequence["Dropped"]) -> "Dropped":
        """Those of all the parts."""
        reasons = sum((part.reasons for part in parts), Counter[Reason]())
        return cls(reasons, RowCounts.joined([part.strays for part in parts]))


@dataclass(frozen=True)
class Intake:
    """The kept rows, and for the data holder alone the count of the others by their first fault."""

    domain: Domain
    points: Points
    dropped: Counter[Reason]
    #: The groups to release, if each row was read with its own.
    grouping: Grouping | None = None
    origin: Origin = field(default_factory=Origin)
    #: Whose rows were dropped for a coordinate, if there are ids.
    strays: RowCounts = field(default_factory=RowCounts.of)

    @classmethod
    def of(cls, domain: Domain, points: Points, parts: Sequence[Dropped]) -> "Intake":
        """With what was dropped from each part of the rows."""
        reasons, strays = Dropped.joined(parts)
        return cls(domain, points, reasons, strays=strays)

    def main_fault(self) -> Reason | None:
        """The commonest fault, if so much was dropped that the table was probably misread.

        That is so if most people lost most of their rows, or most rows are no one's.
        """
        faults = Counter({why: n for why, n in self.dropped.items() if why.column is not None})
        if self.dropped[Reason("no id")] > self.points.rows + faults.total():
            return Reason("no id")
        if self.points.by_person:
            is_misread = self.strays.outnumber(self.points)
        else:
            is_misread = faults.total() > self.points.rows
        return faults.most_common(1)[0][0] if is_misread else None


def take_in_whole(batch: Batch, domain: Domain) -> Intake:
    """Round rows that are all in memory."""
    grid = Grid(domain.box)
    rows = len(batch.columns[0])
    parts = cut_up(batch, BLOCK_ROWS * (4 if rows >= _MANY_BLOCKS * BLOCK_ROWS else 1))
    # The system maps one large array in a fraction of the time that it takes over many small ones.
    ends = grid.dimension * np.cumsum([len(part.columns[0]) for part in parts])
    rooms = np.split(np.empty(ends[-1], np.int32), ends[:-1])
    made = in_parallel(lambda i: to_block(domain, grid, parts[i], rooms[i]), range(len(parts)))
    blocks, dropped = zip(*made, strict=True)
    return Intake.of(domain, MemoryPoints.of(grid, blocks), dropped)


def take_in_batches(batches: Iterable[Batch], domain: Domain) -> Intake:
    """Round rows as a reader yields them. It must yield a batch, if only an empty one."""
    grid, dropped = Grid(domain.box), list[Dropped]()

    def blocks() -> Iterator[Block]:
        for batch in batches:
            for part in cut_up(batch):
                block, lost = to_block(domain, grid, part)
                dropped[:] = [Dropped.joined([*dropped, lost])]
                yield block

    return Intake.of(domain, gather(grid, blocks()), dropped)


def cut_up(batch: Batch, size: int | None = None) -> list[Batch]:
    """The batch in parts of a block's size; at least one."""
    size = size or BLOCK_ROWS
    starts = range(0, max(len(batch.columns[0]), 1), size)
    return [batch.rows(slice(start, start + size)) for start in starts]


def to_block(
    domain: Domain, grid: Grid, batch: Batch, room: NDArray[np.int32] | None = None
) -> tuple[Block, Dropped]:
    """The batch's kept rows on the grid, and what was dropped.

    The coordinates are written to `room` if it is given, which has a place for each cell.
    """
    rows = len(batch.columns[0])
    shape = grid.dimension, rows
    axes = np.empty(shape, np.int32) if room is None else room.reshape(shape)
    keep = np.ones(rows, np.bool_) if batch.group is None else batch.group >= 0
    listed = rows if batch.group is None else int(np.count_nonzero(keep))
    dropped = Counter({Reason("unlisted"): rows - listed})
    if batch.ids is not None:
        keep &= ~batch.ids.missing
        dropped[Reason("no id")] = listed - int(np.count_nonzero(keep))
    # Even a sum warns of a signalling NaN.
    with np.errstate(all="ignore"):
        read = [as_floats(column) for column in batch.columns]
        columns = domain.admitted(read) if domain.plane is None else on_plane(domain.plane, *read)
    spans, tile = [_spanned(column) for column in columns], np.empty(_TILE)
    strays = [np.empty(0, np.intp)]
    # Once even with no rows, so that the kernel is loaded whatever the rows are.
    for start in range(0, max(rows, 1), _PIECE_ROWS):
        piece = slice(start, start + _PIECE_ROWS)
        for axis, (values, stride) in enumerate(spans):
            scale = *grid.box[axis], grid.centre[axis], grid.side, float(grid.steps)
            if _round(values[start * stride :], stride, *scale, tile, axes[axis, piece]):
                bad = start + np.flatnonzero((axes[axis, piece] == int(_BAD)) & keep[piece])
                keep[bad] = False
                strays.append(bad)
                outside = int(np.count_nonzero(np.isfinite(columns[axis][bad])))
                dropped[Reason("missing", axis)] += len(bad) - outside
                dropped[Reason("outside", axis)] += outside
    person = None if batch.ids is None else batch.ids.keys[keep]
    if dropped.total():
        axes = np.ascontiguousarray(axes.compress(keep, axis=1))
        if room is not None:
            room[: axes.size] = axes.ravel()
            axes = room[: axes.size].reshape(axes.shape)
    group = None if batch.group is None else batch.group[keep]
    owners = RowCounts.of(None if batch.ids is None else batch.ids.keys[np.concatenate(strays)])
    return Block(axes, person, group=group), Dropped(+dropped, owners)


def on_plane(plane: "Plane", lon: Column, lat: Column) -> list[Column]:
    """As `plane.admitted`, and quicker where that can be."""
    from dpwidth.points import stereographic

    if stereographic.serves(plane):
        return stereographic.admitted(plane, lon, lat)
    return plane.admitted(lon, lat)


def _spanned(column: Column) -> tuple[Column, int]:
    """(values, stride) with `values[::stride]` the column, in the one layout that is compiled."""
    stride, rest = divmod(column.strides[0], column.itemsize)
    if stride < 1 or rest or not (len(column) and column.flags.aligned):
        column, stride = column.copy(), 1
    size = (len(column) - 1) * stride + 1
    return as_strided(column, (size,), (column.itemsize,), writeable=False), stride


@kernel
def _round(
    values: Column,
    stride: int,
    low: float,
    high: float,
    centre: float,
    side: float,
    steps: float,
    tile: Column,
    rounded: NDArray[np.int32],
) -> int:
    """Fill `rounded` from `values[::stride]`. Counts those missing or outside, which get `_BAD`."""
    bad = 0
    for start in range(0, len(rounded), len(tile)):
        part = rounded[start : start + len(tile)]
        # Adjacent values are rounded by vector instructions.
        for row in range(len(part)):
            tile[row] = values[np.uint64((start + row) * stride)]
        for row in range(len(part)):
            value = tile[row]
            inside = (low <= value) & (value <= high)
            bad += not inside
            part[row] = np.int32(np.rint((value - centre) / side * steps) if inside else _BAD)
    return bad
