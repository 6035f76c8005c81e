"""Splitting cells of an envelope until their parts are light enough.

A cell's mass is its number of directions times the bound on each one's weight. Masses are log2.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dpwidth.native import checkpoint, in_parallel, kernel
from dpwidth.search.slab.advice import split
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.cells import examine, narrow
from dpwidth.search.slab.counting import log_power, log_weight
from dpwidth.search.slab.hunt import EFFORT
from dpwidth.search.slab.probe import Weights, depth_for
from dpwidth.search.slab.scene import CELL, Cells, Scene, Scratch, stacked

# Work is cut into a fixed number of shares, so that a seeded release ignores the number of cores.
_SHARES = 8
_ROWS_A_SHARE = 100_000
# A group of cells is divided into this many.
_FAN = 4


class Aims(NamedTuple):
    """How far below a cell's target two other masses lie."""

    #: A cell above this one is split while it has credit.
    bold: float
    #: Below this one, a bound need not be tight.
    negligible: float


def refined(scene: Scene, weights: Weights, cells: Cells, aims: Aims) -> tuple[Cells, int]:
    """The bounded parts of `cells`, and how many rows were looked at.

    A part's first member is its cell's place in `cells`. Cells that are neighbours there share the
    work of narrowing the rows down, so they should be near each other.
    """
    cells["members"] = np.arange(len(cells))[:, None] + [0, 1]
    cells["deepest"] = len(weights.powers) - 1
    faces = np.flatnonzero(np.diff(cells["face"])) + 1

    def work_on(share: tuple[int, int]) -> tuple[Cells, int]:
        ends = np.unique(np.clip([*share, *faces], *share))
        stack, size, work = stacked(cells[ends[:-1]], scene), len(ends) - 1, Scratch.of(scene)
        for place in range(size):
            _enclose(cells, ends[place], ends[place + 1], stack, place)
        done, spent = [], 0
        while size:
            checkpoint()
            leaves = np.empty(1024, CELL)
            size, count, rows = _descend(scene, work, weights, aims, cells, stack, size, leaves)
            done.append(leaves[:count])
            spent += rows
        return np.concatenate(done), spent

    count = min(_SHARES, 1 + len(cells) * len(scene.person) // _ROWS_A_SHARE, len(cells))
    cuts = [len(cells) * share // count for share in range(count + 1)]
    parts, spent = zip(*in_parallel(work_on, list(pairwise(cuts))), strict=True)
    return np.concatenate(parts), sum(spent)


@kernel
def _descend(
    scene: Scene,
    work: Scratch,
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
        cell, volume = stack[size], 0.0
        for j in range(SIDES):
            volume += np.log2(cell.high[j] - cell.low[j] + 1)
        enough = depth_for(weights, cell.target - aims.negligible - volume)
        cell.deepest = min(cell.deepest, max(enough, cell.settled + 1))
        depth = cell.deepest - cell.settled
        spent += 64 + cell.kept[0] + cell.kept[1]
        norm, offsets = examine(scene, work, cell, weights.width, depth, 1.0)
        if norm == 0:
            continue
        cell.bound = log_weight(work, weights.powers, weights.log_ratio, depth, offsets)
        cell.bound += log_power(cell.settled, weights.log_ratio)
        if cell.members[1] - cell.members[0] > 1:
            narrow(scene, work, cell, depth)
            size = _divide(cells, stack, size)
            continue
        if cell.bound + volume > cell.target - (aims.bold if cell.credit > 0 else 0.0):
            narrow(scene, work, cell, depth)
            cell.credit -= 1
            if split(scene, work, stack, size, weights.width):
                size += 2
                continue
        leaves[count] = cell
        count += 1
    return size, count, spent


@kernel
def _divide(cells: Cells, stack: Cells, top: int) -> int:
    """Replace the group `stack[top]` by smaller ones. Returns the stack's size."""
    start, end = stack[top].members[0], stack[top].members[1]
    parts = min(_FAN, end - start)
    for part in range(parts - 1, -1, -1):
        stack[top + part] = stack[top]
        first = start + (end - start) * part // parts
        _enclose(cells, first, start + (end - start) * (part + 1) // parts, stack, top + part)
    return top + parts


@kernel
def _enclose(cells: Cells, start: int, end: int, stack: Cells, place: int) -> None:
    """Make `stack[place]`, which holds these cells of one face, the least box that does."""
    group, middle = stack[place], cells[(start + end) // 2]
    group.members[0], group.members[1] = start, end
    group.target, group.credit = middle.target, middle.credit
    for j in range(SIDES):
        group.low[j], group.high[j], group.drift[j] = middle.low[j], middle.high[j], middle.drift[j]
    for member in range(start, end):
        cell = cells[member]
        group.target = min(group.target, cell.target)
        for j in range(SIDES):
            group.low[j] = min(group.low[j], cell.low[j])
            group.high[j] = max(group.high[j], cell.high[j])
