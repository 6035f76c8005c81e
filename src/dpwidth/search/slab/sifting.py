"""Stage 1's first test of a cell's parts, by tallies. It refutes nothing that fits."""

from dpwidth.native import kernel
from dpwidth.search.slab.advice import halve
from dpwidth.search.slab.counting import gap_between
from dpwidth.search.slab.scene import MOST_SPLITS, Cell, Cells, Scene, Scratch
from dpwidth.search.slab.tallying import tallies_may_fit, tally
from dpwidth.terms.arrays import Floats, Ints


@kernel
def sift(
    scene: Scene, work: Scratch, stack: Cells, top: int, widths: Floats, allowed: Ints, levels: int
) -> tuple[int, int]:
    """Replace the halves `stack[top]` and `stack[top + 1]` of the cell just laid out by their
    parts, `levels` splits deep, that may fit a query. Returns the stack's size, and rows seen."""
    parts, seen = work.parts, 0
    for place in range(2):
        parts[place] = stack[top + place]
        parts[place].credit = levels
    pending, done = 2, top
    while pending:
        pending -= 1
        part = parts[pending]
        first, last = open_queries(part, widths, allowed)
        norm, _, apart = tally(scene, work, part, widths[first])
        if norm == 0:
            continue
        seen += work.sizes[0] + work.sizes[1] + 512
        low, high = last + 1, last
        for query in range(first, last + 1):
            gap = gap_between(widths[first], widths[query], norm)
            if tallies_may_fit(work, apart, gap, allowed[query] - part.settled):
                low, high = min(low, query), query
        if low > high:
            continue
        part.widest, part.deepest = widths[low], allowed[high]
        part.credit -= 1
        room = done + pending + 2 + MOST_SPLITS <= len(stack)
        if part.credit > 0 and room and halve(work, parts, pending):
            pending += 2
        else:
            stack[done] = part
            done += 1
    return done, seen


@kernel
def open_queries(cell: Cell, widths: Floats, allowed: Ints) -> tuple[int, int]:
    """The first and the last of the queries that a cell has not refuted."""
    first, last = 0, len(widths) - 1
    while first <= last and widths[first] > cell.widest:
        first += 1
    while first <= last and allowed[last] > cell.deepest:
        last -= 1
    return first, last
