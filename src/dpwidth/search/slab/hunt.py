"""Branch and bound for a direction that fits any of several queries."""

import numpy as np

from dpwidth.native import THREADS, checkpoint, in_parallel, kernel
from dpwidth.points.grid import Direction
from dpwidth.search.slab.advice import halve, levels, steer
from dpwidth.search.slab.cells import examine, narrow
from dpwidth.search.slab.counting import gap_between, may_fit
from dpwidth.search.slab.scene import ROOM, Cell, Cells, Scene, Scratch, stacked
from dpwidth.search.slab.sifting import open_queries, sift
from dpwidth.search.slab.tallying import PACKED_ROWS, lay_out
from dpwidth.terms.arrays import Floats, Ints

#: Rows that a kernel may look at before it returns to Python, where Ctrl-C is heard.
EFFORT = 4_000_000
# The middle of every so many undecided cells is tried as a witness.
_TRY_EVERY = 8


def hunt(
    scene: Scene, cells: Cells, widths: Floats, allowed: Ints
) -> tuple[Cells, list[Direction]]:
    """Work on `cells` for a moment. Returns the cells still open, and directions to check exactly.

    Every other direction of `cells` leaves out more than allowed[i] people at widths[i], for all
    i. The widths must fall and the allowances rise.
    """
    deep = levels(scene)

    def work_on(share: Cells) -> tuple[Cells, list[Direction]]:
        stack, work = stacked(share, scene, ROOM if deep else 0), Scratch.of(scene)
        size = len(share)
        # Open cells start over from all the rows, so a large working set needs a long moment.
        for _ in range(1 + (256 + 32 * len(share)) * len(scene.person) // EFFORT):
            checkpoint()
            size, hopeful = _descend(scene, work, stack, size, widths, allowed, deep)
            if hopeful:
                # Large cells next: this dive may have ended in a tip too sharp to hold a witness.
                return stack[:size][::-1], [tuple(work.middle[: len(scene.slopes)].tolist())]
        return stack[:size], []

    # In the plane the whole search takes less time than starting a thread.
    threads = min(THREADS, len(cells)) if len(scene.slopes) > 2 else 1
    results = in_parallel(work_on, [cells[start::threads] for start in range(threads)])
    return np.concatenate([left for left, _ in results]), [x for _, xs in results for x in xs]


@kernel
def _descend(
    scene: Scene,
    work: Scratch,
    stack: Cells,
    size: int,
    widths: Floats,
    allowed: Ints,
    deep: int | None,
) -> tuple[int, bool]:
    """Search depth first. Returns the stack's size, and whether `work.middle` may fit."""
    effort = EFFORT
    while size > 0 and effort > 0:
        size -= 1
        cell = stack[size]
        first, last = open_queries(cell, widths, allowed)
        if first > last:
            continue
        effort -= 64 + cell.kept[0] + cell.kept[1]
        width, depth = widths[first], allowed[last] + 1 - cell.settled
        norm, _ = examine(scene, work, cell, width, depth, 1.0)
        first, last = _open(work, cell, widths, allowed, first, last, norm)
        if first > last:
            continue
        cell.widest, cell.deepest = widths[first], allowed[last]
        narrow(scene, work, cell, allowed[last] + 1 - cell.settled)
        steer(scene, work, cell, width)
        # For None, Numba compiles no sifting.
        laid_out = False if deep is None else lay_out(scene, work, cell)
        if not halve(work, stack, size):
            return size, True
        top, size = size, size + 2
        if deep is not None and laid_out:
            size, seen = sift(scene, work, stack, top, widths, allowed, deep)
            effort -= seen // PACKED_ROWS
        work.splits[0] += 1
        if size > top and work.splits[0] % _TRY_EVERY == 0:
            half = stack[size - 1]
            depth = allowed[last] + 1 - half.settled
            norm, _ = examine(scene, work, half, widths[first], depth, 0.0)
            first, last = _open(work, half, widths, allowed, first, last, norm)
            if first <= last:
                return size, True
    return size, False


@kernel
def _open(
    work: Scratch, cell: Cell, widths: Floats, allowed: Ints, first: int, last: int, norm: float
) -> tuple[int, int]:
    """Of these queries, the first and the last that may fit in a cell examined at the first."""
    low, high = last + 1, last
    for query in range(first, last + 1 if norm > 0 else first):
        gap = gap_between(widths[first], widths[query], norm)
        if may_fit(work, allowed[query] - cell.settled, gap):
            low, high = min(low, query), query
    return low, high
