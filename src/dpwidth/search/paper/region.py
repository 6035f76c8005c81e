"""Algorithm 4: the score of a rectangle in any dimension.

A candidate μ has one point at the bottom of the interval and d - 1 tight constraints: a point at
the top or at the bottom, a wall of the region, or μ_j = 0. There are O(n^d) of them. Each choice
of all constraints but the last leaves a line, and one sweep scores every candidate on it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dpwidth.search.paper.heights import Heights, Region, separating_shift, stays


class Constraint(NamedTuple):
    """A row of the table is at 0, or at the top of the interval."""

    row: int
    at_top: bool = False


def region_score(heights: Heights, region: Region) -> int:
    """Definition 4: the largest score at any μ in the region."""
    best = 0
    for count in _counts(heights, region):
        if (best := max(best, count)) == heights.size:
            break
    return best


def region_fits(heights: Heights, region: Region, allowed: int) -> bool:
    """Whether n - sc(region) <= allowed. It stops at the first candidate that shows so."""
    needed = heights.size - allowed
    return allowed >= 0 and (needed <= 0 or any(c >= needed for c in _counts(heights, region)))


def score_above(heights: Heights, region: Region, bottom: tuple[int, ...]) -> int:
    """The most points that fit, at any μ in the region, with this one at the interval's bottom."""
    return max(_counts(heights, region, [bottom]))


def _counts(
    heights: Heights, region: Region, bottoms: Sequence[tuple[int, ...]] = ()
) -> Iterator[int]:
    """Numbers of points that fit at some μ in the region. The score is among them.

    With `bottoms`, only those points are tried at the bottom.
    """
    size, free = heights.size, len(region)
    if not free:
        yield heights.score_at([])
        return
    # The table's rows are affine forms in μ: the points' heights above the bottom point, the
    # walls, which are >= 0 inside the region, and the μ_j, which give an endless region corners.
    walls = [
        _form(free, j, sign * end.denominator, -sign * end.numerator)
        for j, ends in enumerate(region)
        for sign, end in zip((1, -1), ends, strict=True)
        if end is not None
    ]
    axes = [_form(free, j, 1, 0) for j, ends in enumerate(region) if tuple(ends) == (None, None)]
    sides = [list(column) for column in zip(*walls, *axes, strict=True)]
    leading = [Constraint(row, at_top=True) for row in range(size)]
    leading += [Constraint(size + row) for row in range(len(walls) + len(axes))]
    constraints = leading + [Constraint(row) for row in range(size)]
    for bottom in bottoms or dict.fromkeys(zip(*heights.columns, strict=True)):
        columns = [
            [entry - origin for entry in column] + side
            for column, origin, side in zip(heights.columns, bottom, sides, strict=True)
        ]
        for line in _lines(Heights(columns, heights.length), constraints, len(leading)):
            yield _sweep(line, size, len(walls))


def _form(free: int, j: int, factor: int, constant: int) -> list[int]:
    """The coefficients of constant + factor·μ_j."""
    return [constant, *(factor * (i == j) for i in range(free))]


def _lines(table: Heights, constraints: Sequence[Constraint], leading: int) -> Iterator[Heights]:
    """The table on each line that independent constraints cut out, one of them a leading one."""
    if len(table.columns) == 2:
        yield table
        return
    for index, constraint in enumerate(constraints[:leading]):
        if (smaller := _tighten(table, constraint)) is not None:
            yield from _lines(smaller, constraints[index + 1 :], len(constraints))


def _tighten(table: Heights, constraint: Constraint) -> Heights | None:
    """Solve a constraint for one variable and substitute it. None if it has no variable left."""
    form = [column[constraint.row] for column in table.columns]
    form[0] -= table.length * constraint.at_top
    pivot = next((j for j in range(1, len(form)) if form[j]), None)
    if pivot is None:
        return None
    if form[pivot] < 0:
        form = [-entry for entry in form]
    scale, solved = form[pivot], table.columns[pivot]
    columns = [
        [scale * entry - factor * other for entry, other in zip(column, solved, strict=True)]
        for j, (column, factor) in enumerate(zip(table.columns, form, strict=True))
        if j != pivot
    ]
    return Heights(columns, table.length * scale)


def _sweep(line: Heights, size: int, walls: int) -> int:
    """The most points in the interval at once, on the part of a line that is in the region."""
    (bases, slopes), length = line
    shift = separating_shift(slopes)
    always, spans = stays(bases[:size], slopes[:size], length, shift)
    entries: list[int] = []
    exits: list[int] = []
    for base, slope in zip(bases[size : size + walls], slopes[size : size + walls], strict=True):
        if slope:
            (entries if slope > 0 else exits).append((-base << shift) // slope)
        elif base < 0:
            return 0
    if entries and exits and max(entries) > min(exits):
        return 0
    # Intervals that meet each other and each meet the region also meet within it.
    if entries:
        entry = max(entries)
        spans = [span for span in spans if span[1] >= entry]
    if exits:
        exit_ = min(exits)
        spans = [span for span in spans if span[0] <= exit_]
    lasts = sorted([last for _, last in spans])
    firsts = enumerate(sorted([first for first, _ in spans]), 1)
    return always + max([begun - bisect_left(lasts, first) for begun, first in firsts], default=0)
