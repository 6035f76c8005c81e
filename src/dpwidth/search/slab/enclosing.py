"""Boxes that enclose neighbours in a list of cells, and so narrow the rows down for them all."""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.problem import Cells


@kernel
def divide(cells: Cells, stack: Cells, top: int) -> None:
    """Cut the group `stack[top]` into it and the next place, which gets the earlier cells.

    The cut is near the middle, between the two neighbours that lie farthest apart.
    """
    start, end = stack[top].members[0], stack[top].members[1]
    margin, cut, largest = max(1, (end - start) // 4), start + 1, 0.0
    for place in range(start + margin, end - margin + 1):
        one, other, volume = cells[place - 1], cells[place], 1.0
        for j in range(SIDES):
            volume *= max(one.high[j], other.high[j]) - min(one.low[j], other.low[j]) + 1
        if volume > largest:
            cut, largest = place, volume
    stack[top + 1] = stack[top]
    enclose(cells, cut, end, stack, top)
    enclose(cells, start, cut, stack, top + 1)


@kernel
def enclose(cells: Cells, start: int, end: int, stack: Cells, place: int) -> None:
    """Make `stack[place]`, which holds these cells of one face, the least box that does."""
    group, middle = stack[place], cells[(start + end) // 2]
    group.members[0], group.members[1] = start, end
    group.target, group.credit, group.listed = middle.target, middle.credit, True
    group.bound = middle.bound if end - start == 1 else np.inf
    for j in range(SIDES):
        group.low[j], group.high[j], group.drift[j] = middle.low[j], middle.high[j], middle.drift[j]
    for member in range(start, end):
        cell = cells[member]
        group.target = min(group.target, cell.target)
        for j in range(SIDES):
            group.low[j] = min(group.low[j], cell.low[j])
            group.high[j] = max(group.high[j], cell.high[j])
