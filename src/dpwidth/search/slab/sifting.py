"""Stage 1's test of a cell's parts by tallies. It refutes nothing that fits."""

from dpwidth.native import kernel
from dpwidth.search.slab.advice import due_for_packing
from dpwidth.search.slab.cells import volume_of
from dpwidth.search.slab.counting import gap_between
from dpwidth.search.slab.packing import repack
from dpwidth.search.slab.packs import Packs
from dpwidth.search.slab.scene import Cell, Scene
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.tallying import least_tallied, mark_sure, tally_over, tally_rest
from dpwidth.terms.arrays import Floats, Ints

# The middle of every so many packed parts is tallied, in case it is a witness.
_TRY_EVERY = 4


@kernel
def sift(
    scene: Scene, work: Scratch, packs: Packs, cell: Cell, widths: Floats, allowed: Ints
) -> tuple[bool, bool, int]:
    """Close the queries that a tally refutes in a part, and pack it anew if that is due.

    Returns whether any is still open, whether the part's middle may fit one, and the effort. If no
    pack can serve any more, the part is no longer `tallied`.
    """
    pack, tally = packs.packs[cell.packs - 1], packs.tallies[0]
    first, last = open_queries(cell, widths, allowed)
    width, settled = widths[first], cell.settled + pack.settled
    norm, _, effort = tally_over(scene, work, packs, cell, width, 1.0)
    low, high, shortfall = last + 1, last, 0
    for query in range(first, last + 1 if norm > 0 else first):
        gap = gap_between(width, widths[query], norm) / pack.unit
        lacking = allowed[query] + 1 - settled - least_tallied(tally, gap)
        if lacking > 0:
            low, high, shortfall = min(low, query), query, max(shortfall, lacking)
    if low > high:
        return False, False, effort
    cell.widest, cell.deepest = widths[low], allowed[high]
    if not due_for_packing(pack, cell, volume_of(cell), float(shortfall)):
        return True, False, effort
    effort += tally_rest(packs, pack)
    for query in range(low, high + 1):
        gap = gap_between(width, widths[query], norm) / pack.unit
        mark_sure(tally, gap, allowed[query] - settled)
    cell.tallied = repack(scene, work, packs, cell, allowed[high] + 1 - settled, float(shortfall))
    work.splits[0] += 1
    tried = cell.tallied and work.splits[0] % _TRY_EVERY == 0
    hopeful = tried and _middle_may_fit(scene, work, packs, cell, widths, allowed)
    return True, hopeful, 4 * effort


@kernel
def _middle_may_fit(
    scene: Scene, work: Scratch, packs: Packs, cell: Cell, widths: Floats, allowed: Ints
) -> bool:
    pack, fits = packs.packs[cell.packs - 1], False
    first, last = open_queries(cell, widths, allowed)
    norm, _, _ = tally_over(scene, work, packs, cell, widths[first], 0.0)
    for query in range(first, last + 1 if norm > 0 else first):
        gap = gap_between(widths[first], widths[query], norm) / pack.unit
        fits |= least_tallied(packs.tallies[0], gap) <= allowed[query] - cell.settled - pack.settled
    return fits


@kernel
def open_queries(cell: Cell, widths: Floats, allowed: Ints) -> tuple[int, int]:
    """The first and the last of the queries that a cell has not refuted."""
    first, last = 0, len(widths) - 1
    while first <= last and widths[first] > cell.widest:
        first += 1
    while first <= last and allowed[last] > cell.deepest:
        last -= 1
    return first, last
