"""Branch and bound for a direction that fits any of several queries."""

import numpy as np

from dpwidth.geometry.grid import Direction
from dpwidth.native import THREADS, checkpoint, in_parallel, kernel
from dpwidth.search.slab.advice import halve, steer, tallied
from dpwidth.search.slab.cells import examine, frame_of, narrow
from dpwidth.search.slab.counting import gap_between, may_fit
from dpwidth.search.slab.packing import pack_cell
from dpwidth.search.slab.packs import Packs
from dpwidth.search.slab.problem import Cell, Cells, Problem, stacked
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.sifting import open_queries, sift
from dpwidth.terms.arrays import Floats, Ints

#: Rows that a kernel may look at before it returns to Python, where Ctrl-C is heard.
EFFORT = 4_000_000
# The middle of every so many undecided cells is tried as a witness.
_TRY_EVERY = 8


def branch_and_bound(
    problem: Problem, cells: Cells, widths: Floats, allowed: Ints
) -> tuple[Cells, list[Direction]]:
    """Work on `cells` for a moment. Returns the cells still open, and directions to check exactly.

    Every other direction of `cells` leaves out more than allowed[i] people at widths[i], for all
    i. The widths must fall and the allowances rise.
    """

    def work_on(share: Cells) -> tuple[Cells, list[Direction]]:
        stack, work = stacked(share, problem), Scratch.of(problem)
        size, packs = len(share), Packs.of(problem) if tallied(problem) else None
        # Open cells start over from all the rows, so a large working set needs a long moment.
        for _ in range(1 + (256 + 32 * len(share)) * len(problem.person) // EFFORT):
            checkpoint()
            size, hopeful = _descend(problem, work, packs, stack, size, widths, allowed)
            if hopeful:
                # Large cells next: this dive may have ended in a tip too sharp to hold a witness.
                middle = work.frames["middle"][0, : len(problem.faces)]
                return stack[:size][::-1], [tuple(middle.tolist())]
        return stack[:size], []

    # In the plane the whole search takes less time than starting a thread.
    threads = min(THREADS, len(cells)) if len(problem.slopes) > 2 else 1
    results = in_parallel(work_on, [cells[start::threads] for start in range(threads)])
    return np.concatenate([left for left, _ in results]), [x for _, xs in results for x in xs]


@kernel
def _descend(
    problem: Problem,
    work: Scratch,
    packs: Packs | None,
    stack: Cells,
    size: int,
    widths: Floats,
    allowed: Ints,
) -> tuple[int, bool]:
    """Search depth first. Returns the stack's size, and whether the frame's middle may fit."""
    effort = EFFORT
    while size > 0 and effort > 0:
        size -= 1
        cell, hopeful = stack[size], False
        # For None, Numba compiles no tallies.
        if packs is not None and cell.tallied:
            open_, hopeful, spent = sift(problem, work, packs, cell, widths, allowed)
            effort -= spent
            if not open_:
                continue
        if not cell.tallied:
            effort -= 64 + cell.kept[0] + cell.kept[1]
            if not _open(problem, work, cell, widths, allowed, 1.0):
                continue
            narrow(problem, work, cell, cell.deepest + 1 - cell.settled)
            steer(problem, work, cell)
            if packs is not None:
                pack_cell(problem, work, packs, cell, float(cell.deepest + 1 - cell.settled))
            work.splits[0] += 1
            hopeful = work.splits[0] % _TRY_EVERY == 0
        if not halve(work, stack, size):
            frame_of(problem, work.frames[0], cell, 0.0, 0.0)
            return size, True
        size += 2
        if hopeful and _open(problem, work, stack[size - 1], widths, allowed, 0.0):
            return size, True
    return size, False


@kernel
def _open(
    problem: Problem, work: Scratch, cell: Cell, widths: Floats, allowed: Ints, spread: float
) -> bool:
    """Examine a cell, or its middle, and say whether any query may fit there.

    For the whole cell, the refuted queries at either end are closed.
    """
    first, last = open_queries(cell, widths, allowed)
    if first > last:
        return False
    norm, _ = examine(problem, work, cell, widths[first], allowed[last] + 1 - cell.settled, spread)
    low, high = last + 1, last
    for query in range(first, last + 1 if norm > 0 else first):
        gap = gap_between(widths[first], widths[query], norm)
        if may_fit(work, allowed[query] - cell.settled, gap):
            low, high = min(low, query), query
    if spread and low <= high:
        cell.widest, cell.deepest = widths[low], allowed[high]
    return low <= high
