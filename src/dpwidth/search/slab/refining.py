"""Splitting cells of an envelope until their parts are light enough.

A cell's mass is its number of directions times the bound on each one's weight. Masses are log2.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dpwidth.native import checkpoint, in_parallel, kernel
from dpwidth.native.bundles import by_reference
from dpwidth.search.slab.advice import due_for_packing, halve, steer, tallied
from dpwidth.search.slab.branching import EFFORT
from dpwidth.search.slab.cells import examine, narrow, volume_of
from dpwidth.search.slab.counting import log_power, log_weight
from dpwidth.search.slab.enclosing import divide, enclose
from dpwidth.search.slab.packing import pack_cell, repack
from dpwidth.search.slab.packs import Packs
from dpwidth.search.slab.probe import Weights, as_many, depth_for
from dpwidth.search.slab.problem import CELL, Cell, Cells, Problem, joined, stacked
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.tallying import mark_sure, tallied_weight, tally_over, tally_rest

# Work is cut into a fixed number of shares, so that a seeded release ignores the number of cores.
_SHARES = 8
_ROWS_A_SHARE = 100_000


@by_reference
class Aims(NamedTuple):
    """How far below a cell's target two other masses lie."""

    #: A cell above this one is split while it has credit.
    bold: float
    #: Below this one, a bound need not be tight.
    negligible: float


def refined(problem: Problem, weights: Weights, cells: Cells, aims: Aims) -> tuple[Cells, int]:
    """The bounded parts of `cells`, and how many rows were looked at.

    Parts are in the order of their cells, and a part's first member is its cell's place in `cells`.
    Neighbours there share the work of narrowing the rows down, so they should be near each other.
    """
    cells["members"] = np.arange(len(cells))[:, None] + [0, 1]
    cells["deepest"] = len(weights.powers) - 1
    faces = np.flatnonzero(np.diff(cells["face"])) + 1

    def work_on(share: tuple[int, int]) -> tuple[list[Cells], int]:
        # The first cells go on top of the stack.
        ends = np.unique(np.clip([*share, *faces], *share))[::-1]
        stack = stacked(cells[ends[1:]], problem)
        size, work = len(ends) - 1, Scratch.of(problem)
        packs = Packs.of(problem) if tallied(problem) else None
        for place in range(size):
            enclose(cells, ends[place + 1], ends[place], stack, place)
        done, spent = [], 0
        while size:
            checkpoint()
            leaves = np.empty(1024, CELL)
            size, count, rows = _descend(
                problem, work, packs, weights, aims, cells, stack, size, leaves
            )
            done.append(leaves[:count])
            spent += rows
        return done, spent

    count = min(_SHARES, 1 + len(cells) * len(problem.person) // _ROWS_A_SHARE, len(cells))
    cuts = [len(cells) * share // count for share in range(count + 1)]
    parts, spent = zip(*in_parallel(work_on, list(pairwise(cuts))), strict=True)
    return joined([leaves for done in parts for leaves in done]), sum(spent)


@kernel
def _descend(
    problem: Problem,
    work: Scratch,
    packs: Packs | None,
    weights: Weights,
    aims: Aims,
    cells: Cells,
    stack: Cells,
    size: int,
    leaves: Cells,
) -> tuple[int, int, int]:
    """Work depth first for a moment. Returns the sizes of stack and leaves, and the rows seen.

    Here a slab matters if it leaves out fewer than `cell.deepest` people. The others count as
    leaving out just that many.
    """
    count = spent = 0
    while size > 0 and spent < EFFORT and count < len(leaves):
        size -= 1
        cell, on_face, heavy = stack[size], True, True
        # For None, Numba compiles no tallies.
        if packs is not None and cell.tallied:
            on_face, heavy, effort = _by_tally(problem, work, packs, weights, aims, cell)
            spent += effort
        if not cell.tallied:
            spent += 64 + cell.kept[0] + cell.kept[1]
            on_face, heavy = _by_ranking(problem, work, weights, aims, cell)
            if packs is not None and heavy:
                pack_cell(problem, work, packs, cell, cell.bound + volume_of(cell) - cell.target)
        if heavy and cell.members[1] - cell.members[0] > 1:
            divide(cells, stack, size)
            size += 2
            continue
        cell.credit, cell.listed = cell.credit - 1, False
        if heavy and halve(work, stack, size):
            size += 2
        elif on_face:
            leaves[count] = cell
            count, spent = count + 1, spent + 64
    return size, count, spent


@kernel
def _by_ranking(
    problem: Problem, work: Scratch, weights: Weights, aims: Aims, cell: Cell
) -> tuple[bool, bool]:
    """Bound a cell. Say whether any of it is on the face, and whether it is to be split; if so,
    its candidates are narrowed."""
    volume = volume_of(cell)
    depth = _depth(weights, aims, cell, volume)
    norm, offsets = examine(problem, work, cell, weights.width, depth, 1.0)
    if norm == 0:
        return False, False
    far = as_many(problem, work, weights, offsets, cell.deepest)
    bound = log_weight(work, weights.powers, weights.log_ratio, depth, far)
    bound = _with_settled(problem, work, weights, cell.settled, work.least[0], bound, offsets)
    cell.bound = min(cell.bound, bound)
    heavy = _heavy(cell, volume, aims)
    if heavy:
        narrow(problem, work, cell, depth)
        steer(problem, work, cell)
    return True, heavy


@kernel
def _by_tally(
    problem: Problem, work: Scratch, packs: Packs, weights: Weights, aims: Aims, cell: Cell
) -> tuple[bool, bool, int]:
    """As `_by_ranking`, with the effort. A cell that no pack can serve is no longer `tallied`."""
    pack, tally, volume = packs.packs[cell.packs - 1], packs.tallies[0], volume_of(cell)
    if cell.listed and not due_for_packing(pack, cell, volume, 0.0):
        return True, True, 0
    depth = _depth(weights, aims, cell, volume)
    norm, offsets, effort = tally_over(problem, work, packs, cell, weights.width, 1.0)
    if norm == 0:
        return False, False, effort
    far = as_many(problem, work, weights, offsets, cell.deepest)
    bound, least = tallied_weight(tally, pack.unit, weights.powers, weights.log_ratio, depth, far)
    bound = _with_settled(problem, work, weights, cell.settled, least, bound, offsets)
    cell.bound = min(cell.bound, bound)
    heavy = _heavy(cell, volume, aims)
    shortfall = cell.bound + volume - cell.target
    if heavy and due_for_packing(pack, cell, volume, shortfall):
        effort += tally_rest(packs, pack)
        mark_sure(tally, 0.0, depth - 1)
        repack(problem, work, packs, cell, depth, shortfall)
        effort *= 4
    return True, heavy, effort


@kernel
def _depth(weights: Weights, aims: Aims, cell: Cell, volume: float) -> int:
    """Lower `cell.deepest` to what its target needs. Returns by how many it exceeds the settled."""
    enough = depth_for(weights, cell.target - aims.negligible - volume)
    cell.deepest = min(cell.deepest, max(enough, cell.settled + 1))
    return int(cell.deepest - cell.settled)


@kernel
def _with_settled(
    problem: Problem,
    work: Scratch,
    weights: Weights,
    settled: int,
    least: int,
    bound: float,
    offsets: float,
) -> float:
    """A cell's bound, from the one just found for the others or else from their least count."""
    spread = np.log2(as_many(problem, work, weights, offsets, settled + least)) + 2.0**-10
    by_least = spread + log_power(settled + least, weights.log_ratio)
    return float(min(bound + log_power(settled, weights.log_ratio), by_least))


@kernel
def _heavy(cell: Cell, volume: float, aims: Aims) -> bool:
    """Whether it is a group, or a cell above its target."""
    target = cell.target - (aims.bold if cell.credit > 0 else 0.0)
    return bool(cell.members[1] - cell.members[0] > 1 or cell.bound + volume > target)
