"""A table counts as misread by its people, wherever its rows are kept."""

import numpy as np
import pytest

from dpwidth.points import disk, row_counts
from dpwidth.points.batches import Batch, Ids
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Reason, take_in_batches, take_in_whole
from dpwidth.points.row_counts import RowCounts
from dpwidth.terms.bounds import Domain

DOMAIN = Domain.checked([(0, 1)])
OUTSIDE = Reason("outside", 0)


@pytest.fixture(params=["memory", "disk", "cluster"])
def fault(request, monkeypatch):
    """The main fault of a table with a good row, or a stray one, for each of these ids."""
    monkeypatch.setattr(disk, "MOST_BYTES", 0)

    def found(good, stray):
        keys = np.array([*good, *stray], np.int64)
        batch = Batch([np.repeat([0.5, 9], [len(good), len(stray)])], Ids(keys, keys < 0))
        parts = [batch.rows(slice(start, None, 3)) for start in range(3)]
        if request.param == "memory":
            return take_in_whole(batch, DOMAIN).main_fault()
        if request.param == "disk":
            return take_in_batches(parts, DOMAIN).main_fault()
        return take_in_parts(DOMAIN, lambda i: ([parts[i]], None), [(0,), (1,), (2,)], True)[
            0
        ].main_fault()

    return found


def test_one_persons_rows_count_once(fault):
    assert fault(range(1000), [5000] * 1001) is None
    assert fault([5000] * 1001, range(2)) == OUTSIDE


def test_most_people_must_lose_most_of_their_rows(fault):
    assert fault(range(50), range(50, 100)) is None
    assert fault(range(50), range(50, 101)) == OUTSIDE
    assert fault(range(50), range(50)) is None
    assert fault(range(50), [*range(50)] * 2) == OUTSIDE
    assert fault([], []) is None


def test_rows_without_an_id_count_against_rows(fault):
    assert fault([1, 2] * 50 + [-1] * 100, []) is None
    assert fault([1, 2] * 50 + [-1] * 101, []) == Reason("no id")


def test_many_people_are_judged_by_a_sample(fault):
    # The keys are fixed. Either share is six standard errors from a half.
    assert fault(range(11_000), range(11_000, 20_000)) is None
    assert fault(range(9000), range(9000, 20_000)) == OUTSIDE


def test_a_sample_is_bounded_and_the_same_however_the_rows_are_split(monkeypatch):
    monkeypatch.setattr(row_counts, "MOST_PEOPLE", 20)
    keys = np.random.default_rng(0).integers(-100, 100, 3000)
    whole = RowCounts.of(keys)
    assert len(whole.people) == 20
    joined = RowCounts.joined([RowCounts.of(part) for part in np.split(keys, [5, 90, 90, 2000])])
    np.testing.assert_array_equal(joined, whole)
