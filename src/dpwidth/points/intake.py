"""From the user's rows to grid points. Each row is kept, dropped and rounded on its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel, kernel
from dpwidth.points.batches import Batch, as_floats
from dpwidth.points.disk import gather
from dpwidth.points.grid import Grid
from dpwidth.points.store import Block, MemoryPoints, Points
from dpwidth.terms.arrays import Column
from dpwidth.terms.bounds import Domain
from dpwidth.terms.groups import Grouping

# Large enough to hide Python's overhead, small enough that a pass works in the processor's cache.
BLOCK_ROWS = 2**18


class Reason(NamedTuple):
    """Why a row was dropped: "missing" or "outside" in a column, "no id", or "unlisted"."""

    fault: str
    column: int | None = None


@dataclass(frozen=True)
class Intake:
    """The kept rows, and for the data holder alone the count of the others by their first fault."""

    domain: Domain
    points: Points
    dropped: Counter[Reason]
    #: The groups to release, if each row was read with its own.
    grouping: Grouping | None = None


def take_in_whole(batch: Batch, domain: Domain) -> Intake:
    """Round rows that are all in memory."""
    grid = Grid(domain.box)
    made = in_parallel(partial(to_block, domain, grid), cut_up(batch))
    blocks, dropped = zip(*made, strict=True)
    return Intake(domain, MemoryPoints.of(grid, blocks), sum(dropped, Counter()))


def take_in_batches(batches: Iterable[Batch], domain: Domain) -> Intake:
    """Round rows as a reader yields them. It must yield a batch, if only an empty one."""
    grid, dropped = Grid(domain.box), Counter[Reason]()

    def blocks() -> Iterator[Block]:
        for batch in batches:
            for part in cut_up(batch):
                block, reasons = to_block(domain, grid, part)
                dropped.update(reasons)
                yield block

    return Intake(domain, gather(grid, blocks()), dropped)


def cut_up(batch: Batch) -> list[Batch]:
    """The batch in parts of a block's size; at least one."""
    starts = range(0, max(len(batch.columns[0]), 1), BLOCK_ROWS)
    return [batch.rows(slice(start, start + BLOCK_ROWS)) for start in starts]


def to_block(domain: Domain, grid: Grid, batch: Batch) -> tuple[Block, Counter[Reason]]:
    """The batch's kept rows on the grid, and the count of its dropped rows."""
    rows = len(batch.columns[0])
    axes = np.empty((grid.dimension, rows), np.int32)
    keep = np.ones(rows, np.bool_) if batch.group is None else batch.group >= 0
    listed = int(np.count_nonzero(keep))
    dropped = Counter({Reason("unlisted"): rows - listed})
    if batch.ids is not None:
        keep &= ~batch.ids.missing
        dropped[Reason("no id")] = listed - int(np.count_nonzero(keep))
    for axis, column in enumerate(domain.admitted([as_floats(c) for c in batch.columns])):
        low, high = grid.box[axis]
        # One layout, so that one compiled kernel serves every array.
        values = np.require(column, requirements=["C", "A"]).view()
        values.flags.writeable = False
        dropped[Reason("missing", axis)], dropped[Reason("outside", axis)] = _round(
            values, low, high, grid.centre[axis], grid.side, float(grid.steps), axes[axis], keep
        )
    person = None if batch.ids is None else batch.ids.keys[keep]
    if dropped.total():
        axes = np.ascontiguousarray(axes.compress(keep, axis=1))
    group = None if batch.group is None else batch.group[keep]
    return Block(axes, person, group=group), +dropped


@kernel
def _round(
    values: Column,
    low: float,
    high: float,
    centre: float,
    side: float,
    steps: float,
    rounded: NDArray[np.int32],
    keep: NDArray[np.bool_],
) -> tuple[int, int]:
    """Round one column and clear `keep` for its bad rows. Counts those missing and outside."""
    missing = bad = 0
    for row in range(len(values)):
        value = values[row]
        inside = (low <= value) & (value <= high)
        missing += keep[row] & (not abs(value) < np.inf)
        bad += keep[row] & (not inside)
        keep[row] &= inside
        rounded[row] = np.int32(np.rint(((value if inside else centre) - centre) / side * steps))
    return missing, bad - missing
