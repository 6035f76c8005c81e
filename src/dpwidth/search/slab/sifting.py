"""Stage 1's test of a cell's parts by tallies. It refutes nothing that fits."""

from dpwidth.native import kernel
from dpwidth.search.slab.advice import due_for_packing
from dpwidth.search.slab.cells import volume_of
from dpwidth.search.slab.counting import gap_between
from dpwidth.search.slab.packing import repack
from dpwidth.search.slab.packs import Packs
from dpwidth.search.slab.problem import Cell, Problem
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.tallying import least_tallied, mark_sure, tally_over, tally_rest
from dpwidth.terms.arrays import Floats, Ints

# The middle of every so many packed parts is tallied, in case it is a witness.
_TRY_EVERY = 4


@kernel
def sift(
    problem: Problem, work: Scratch, packs: Packs, cell: Cell, widths: Floats, allowed: Ints
) -> tuple[bool, bool, int]:
    """Close the queries that a tally refutes in a part, and pack it anew if that is due.

    Returns whether any is still open, whether the part's middle may fit one, and the effort. If no
    pack can serve any more, the part is no longer `tallied`.
    """
    pack, tally = packs.packs[cell.packs - 1], packs.tallies[0]
    first, last = open_queries(cell, widths, allowed)
    width, settled = widths[first], cell.settled
    norm, _, effort = tally_over(problem, work, packs, cell, width, 1.0)
    low, high, shortfall = _still_open(packs, cell, widths, allowed, first, last, norm)
    due = low <= high and due_for_packing(pack, cell, volume_of(cell), shortfall)
    if due:
        effort += tally_rest(packs, pack)
        low, high, shortfall = _still_open(packs, cell, widths, allowed, first, last, norm)
    if low > high:
        return False, False, effort
    cell.widest, cell.deepest = widths[low], allowed[high]
    if not due:
        return True, False, effort
    for query in range(low, high + 1):
        gap = gap_between(width, widths[query], norm) / pack.unit
        mark_sure(tally, gap, allowed[query] - settled)
    repack(problem, work, packs, cell, allowed[high] + 1 - settled, shortfall)
    work.splits[0] += 1
    tried = cell.tallied and work.splits[0] % _TRY_EVERY == 0
    hopeful = tried and _middle_may_fit(problem, work, packs, cell, widths, allowed)
    return True, hopeful, 4 * effort


@kernel
def _still_open(
    packs: Packs, cell: Cell, widths: Floats, allowed: Ints, first: int, last: int, norm: float
) -> tuple[int, int, float]:
    """Of these queries, the first and the last that may fit in a part tallied at the first. Also
    the most people that the tally lacks to refute one."""
    pack, low, high, shortfall = packs.packs[cell.packs - 1], last + 1, last, 0
    for query in range(first, last + 1 if norm > 0 else first):
        gap = gap_between(widths[first], widths[query], norm) / pack.unit
        out = cell.settled + least_tallied(packs.tallies[0], gap)
        if out <= allowed[query]:
            low, high, shortfall = min(low, query), query, max(shortfall, allowed[query] + 1 - out)
    return low, high, float(shortfall)


@kernel
def _middle_may_fit(
    problem: Problem, work: Scratch, packs: Packs, cell: Cell, widths: Floats, allowed: Ints
) -> bool:
    first, last = open_queries(cell, widths, allowed)
    norm, _, _ = tally_over(problem, work, packs, cell, widths[first], 0.0)
    low, high, _ = _still_open(packs, cell, widths, allowed, first, last, norm)
    return low <= high


@kernel
def open_queries(cell: Cell, widths: Floats, allowed: Ints) -> tuple[int, int]:
    """The first and the last of the queries that a cell has not refuted."""
    first, last = 0, len(widths) - 1
    while first <= last and widths[first] > cell.widest:
        first += 1
    while first <= last and allowed[last] > cell.deepest:
        last -= 1
    return first, last
