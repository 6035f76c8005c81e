"""The passes behind a density: counts in a `cells` × `cells` division of the frame's box."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.frame import HALF, OUTSIDE
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints


def rows_by_cell(points: Points, cells: int) -> Ints:
    """How many rows each cell holds, row by row."""
    return points.fold(partial(_block_histogram, cells), _added)


class Visitors:
    """The people with a row in the box, in order of how many rows they have there, then of id."""

    def __init__(self, points: Points, cells: int) -> None:
        self._cells, self._visits = cells, points.hold(partial(_block_visits, cells), _visits)

    def rows_of_each(self) -> Ints:
        """How many rows in the box each has. Only the count of people with each number travels."""
        return np.repeat(*self._visits.ask(_tally))

    def chosen_by_cell(self, chosen: Ints) -> Ints:
        """As `rows_by_cell`, of one row a person: the i-th person's row `chosen[i]`."""
        return self._visits.ask(partial(_chosen_histogram, self._cells, chosen))


class _Visits(NamedTuple):
    """The rows in the box, lined up by person and cell."""

    #: For each visitor, the place of their first row, and how many they have.
    firsts: Ints
    totals: Ints
    #: Runs of rows in one cell: where each ends, and its cell.
    ends: Ints
    cell: Ints


def _visits(found: list[tuple[Ints, Ints, Ints]]) -> _Visits:
    person, cell, rows = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((cell, person))
    starts, rows = np.unique(person[order], return_index=True)[1], rows[order]
    ends, totals = np.cumsum(rows), np.add.reduceat(rows, starts)
    ranked = np.argsort(totals, kind="stable")
    return _Visits((ends - rows)[starts[ranked]], totals[ranked], ends, cell[order])


def _tally(visits: _Visits) -> tuple[Ints, Ints]:
    return np.unique(visits.totals, return_counts=True)


def _chosen_histogram(cells: int, chosen: Ints, visits: _Visits) -> Ints:
    picked = visits.cell[np.searchsorted(visits.ends, visits.firsts + chosen, side="right")]
    return np.bincount(picked, minlength=cells**2)


def _cells(cells: int, block: Block) -> tuple[NDArray[np.bool_], Ints]:
    """Which rows are in the box, and the cell of each that is."""
    inside = block.axes[0] != OUTSIDE
    first, second = ((axis[inside] + HALF) * cells // (2 * HALF + 1) for axis in block.axes)
    return inside, (first * cells + second).astype(np.int64)


def _block_histogram(cells: int, block: Block) -> Ints:
    return np.bincount(_cells(cells, block)[1], minlength=cells**2)


def _block_visits(cells: int, block: Block) -> tuple[Ints, Ints, Ints]:
    assert block.person is not None
    inside, cell = _cells(cells, block)
    people, index = np.unique(block.person[inside], return_inverse=True)
    pairs, rows = np.unique(index * cells**2 + cell, return_counts=True)
    return people[pairs // cells**2], pairs % cells**2, rows


def _added(histograms: list[Ints]) -> Ints:
    return np.asarray(sum(histograms))
