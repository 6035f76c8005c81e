"""Splitting cells of an envelope until their parts are light enough.

A cell's mass is its number of directions times the bound on each one's weight. Masses are log2.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dpwidth.native import checkpoint, in_parallel, kernel
from dpwidth.search.slab.advice import halve, levels, levels_within, steer
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.cells import examine, narrow
from dpwidth.search.slab.counting import log_power, log_weight
from dpwidth.search.slab.hunt import EFFORT
from dpwidth.search.slab.probe import Weights, as_many, depth_for
from dpwidth.search.slab.scene import (
    CELL,
    MOST_SPLITS,
    ROOM,
    Cell,
    Cells,
    Scene,
    Scratch,
    joined,
    stacked,
)
from dpwidth.search.slab.tallying import PACKED_ROWS, bucket_for, lay_out, tallied_weight, tally

# Work is cut into a fixed number of shares, so that a seeded release ignores the number of cores.
_SHARES = 8
_ROWS_A_SHARE = 100_000
# A group of cells is divided into this many.
_FAN = 4
# A group of up to this many is sifted, if each of them can be split this often by tallies.
_SIFTED_GROUP, _SIFTED_SPLITS = 64, 2
# So few candidates are ranked as quickly as they are tallied, and then vote on every split.
_SIFTED_ROWS = 24
# In place of a cell's number of candidates: it has its bound, and waits only to be listed.
_DONE = -1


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
    deep = levels(scene)

    def work_on(share: tuple[int, int]) -> tuple[Cells, int]:
        ends = np.unique(np.clip([*share, *faces], *share))
        stack = stacked(cells[ends[:-1]], scene, ROOM if deep else 0)
        size, work = len(ends) - 1, Scratch.of(scene)
        for place in range(size):
            _enclose(cells, ends[place], ends[place + 1], stack, place)
        done, spent = [], 0
        while size:
            checkpoint()
            leaves = np.empty(1024, CELL)
            size, count, rows = _descend(
                scene, work, weights, aims, cells, stack, size, leaves, deep
            )
            done.append(leaves[:count])
            spent += rows
        return joined(done), spent

    count = min(_SHARES, 1 + len(cells) * len(scene.person) // _ROWS_A_SHARE, len(cells))
    cuts = [len(cells) * share // count for share in range(count + 1)]
    parts, spent = zip(*in_parallel(work_on, list(pairwise(cuts))), strict=True)
    return joined(parts), sum(spent)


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
    deep: int | None,
) -> tuple[int, int, int]:
    """Work depth first for a moment. Returns the sizes of stack and leaves, and the rows seen.

    Here a slab matters if it leaves out fewer than `cell.deepest` people. The others count as
    leaving out just that many.
    """
    count = spent = 0
    while size > 0 and spent < EFFORT and count < len(leaves):
        size -= 1
        cell = stack[size]
        if cell.kept[0] == _DONE:
            leaves[count] = cell
            count += 1
            continue
        volume = _volume(cell)
        enough = depth_for(weights, cell.target - aims.negligible - volume)
        cell.deepest = min(cell.deepest, max(enough, cell.settled + 1))
        depth = cell.deepest - cell.settled
        spent += 64 + cell.kept[0] + cell.kept[1]
        norm, offsets = examine(scene, work, cell, weights.width, depth, 1.0)
        if norm == 0:
            continue
        far = as_many(scene, work, weights, offsets, cell.deepest)
        bound = log_weight(work, weights.powers, weights.log_ratio, depth, far)
        cell.bound = _with_settled(scene, work, weights, cell, bound, offsets)
        members = cell.members[1] - cell.members[0]
        if members == 1 and not _heavy(cell, volume, aims):
            leaves[count] = cell
            count += 1
            continue
        narrow(scene, work, cell, depth)
        steer(scene, work, cell, weights.width)
        # For None, Numba compiles no sifting.
        if deep is not None and members <= _SIFTED_GROUP and cell.kept[0] > _SIFTED_ROWS:
            least = max(volume - levels_within(scene, work, bucket_for(work, cell)), 0.0)
            room = size + members + 2 + MOST_SPLITS < len(stack)
            coarse = room and _all_above(cells, cell, least + _SIFTED_SPLITS)
            if coarse and lay_out(scene, work, cell):
                size, seen = _sift(scene, work, weights, aims, cells, stack, size, least)
                spent += seen // PACKED_ROWS
                continue
        if members > 1:
            size = _divide(cells, stack, size)
            continue
        cell.credit -= 1
        if halve(work, stack, size):
            size += 2
        else:
            cell.kept[0] = _DONE
            size += 1
    return size, count, spent


@kernel
def _sift(
    scene: Scene,
    work: Scratch,
    weights: Weights,
    aims: Aims,
    cells: Cells,
    stack: Cells,
    top: int,
    least: float,
) -> tuple[int, int]:
    """Replace `stack[top]`, just laid out, by parts that their tallies show to be light, and by
    others of about 2**least vectors. Returns the stack's size, and rows seen."""
    parts, done, seen = work.parts, top, 0
    parts[0] = stack[top]
    first, last = parts[0].members[0], parts[0].members[1]
    for member in range(first, last):
        parts[1] = parts[0]
        if last - first > 1:
            _enclose(cells, member, member + 1, parts, 1)
            for j in range(SIDES):
                parts[1].drift[j] = parts[0].drift[j]
        pending = 1
        while pending:
            part, volume = parts[pending], _volume(parts[pending])
            norm, offsets, apart = tally(scene, work, part, weights.width)
            seen += work.sizes[0] + work.sizes[1] + 1024
            if norm > 0:
                depth = part.deepest - part.settled
                far = as_many(scene, work, weights, offsets, part.deepest)
                bound = tallied_weight(work, apart, weights.powers, weights.log_ratio, depth, far)
                part.bound = _with_settled(scene, work, weights, part, bound, offsets)
                room = done + pending + last - member + MOST_SPLITS < len(stack)
                if not _heavy(part, volume, aims):
                    part.kept[0] = _DONE
                elif volume > least and room and pending + 1 < len(parts):
                    part.credit -= 1
                    if halve(work, parts, pending):
                        pending += 1
                        continue
                stack[done] = part
                done += 1
            pending -= 1
    return done, seen


@kernel
def _with_settled(
    scene: Scene, work: Scratch, weights: Weights, cell: Cell, bound: float, offsets: float
) -> float:
    """A cell's bound, from the one just found for its candidates or else from their least count."""
    least = cell.settled + work.least[0]
    spread = np.log2(as_many(scene, work, weights, offsets, least)) + 2.0**-10
    by_least = spread + log_power(least, weights.log_ratio)
    return float(min(bound + log_power(cell.settled, weights.log_ratio), by_least))


@kernel
def _volume(cell: Cell) -> float:
    """log2 of the number of vectors in a cell's box."""
    volume = 1.0
    for j in range(SIDES):
        volume *= cell.high[j] - cell.low[j] + 1
    return float(np.log2(volume))


@kernel
def _heavy(cell: Cell, volume: float, aims: Aims) -> bool:
    return bool(cell.bound + volume > cell.target - (aims.bold if cell.credit > 0 else 0.0))


@kernel
def _all_above(cells: Cells, group: Cell, volume: float) -> bool:
    """Whether each of a group's members, or else the cell itself, is larger than that."""
    above = _volume(group) > volume
    for member in range(group.members[0], group.members[1]):
        above &= _volume(cells[member]) > volume
    return above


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
