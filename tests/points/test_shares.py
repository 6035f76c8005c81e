"""The passes that count people, against sums in Python, however the rows are cut into blocks."""

from collections import Counter

import numpy as np
import pytest

from dpwidth.points.passes.extremes import every_row
from dpwidth.points.passes.roster import Roster
from dpwidth.points.passes.shares import UNITS, people_outside, units_by_bin

from support.twins import on_grid, small_grid

pytestmark = [
    pytest.mark.parametrize("blocks", [1, 5]),
    pytest.mark.parametrize("people", [None, 1, 30]),
    pytest.mark.parametrize("count", [0, 200]),
]


@pytest.fixture(autouse=True)
def _small_slices(monkeypatch):
    monkeypatch.setattr("dpwidth.points.passes.visits._SLICE", 16)
    monkeypatch.setattr("dpwidth.points.passes.visits._STRIDE", 4)


def table(count, people, blocks):
    rng = np.random.default_rng(count)
    rows = rng.integers(0, 9, count)
    person = None if people is None else rng.integers(0, people, count) * -(2**55)
    own = {}
    for row, who in zip(rows.tolist(), range(count) if person is None else person, strict=True):
        own.setdefault(who, []).append(row)
    return on_grid(small_grid(1, 32, 1), rows, person, blocks), list(own.values())


def bin_of(block):
    return block.heights([1])


def test_each_person_spreads_their_units_over_their_own_rows(count, people, blocks):
    points, own = table(count, people, blocks)
    expected = Counter()
    for rows in own:
        for rank, row in enumerate(sorted(rows)):
            expected[row] += UNITS * (rank + 1) // len(rows) - UNITS * rank // len(rows)
    assert expected.total() == UNITS * len(own)
    assert units_by_bin(points, bin_of, 10).tolist() == [expected[row] for row in range(10)]


def test_a_person_with_any_row_outside_counts_once(count, people, blocks):
    points, own = table(count, people, blocks)
    found = people_outside(points, lambda block: bin_of(block) > 7)
    assert found == sum(max(rows) > 7 for rows in own)


def test_the_roster_gives_the_chosen_row_of_each_chosen_person(count, people, blocks):
    points, own = table(count, people, blocks)
    roster, places = Roster(points), np.arange(0, len(own), 2)
    assert roster.people == len(own)
    sizes = roster.rows_of(places)
    assert sizes.tolist() == [len(rows) for rows in own[::2]]
    found = every_row(roster.rows(places, sizes // 2)).points.ravel()
    assert sorted(found) == sorted(rows[len(rows) // 2] for rows in own[::2])
