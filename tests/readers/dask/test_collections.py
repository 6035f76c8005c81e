"""A person is one person in every partition."""

import itertools
from decimal import Decimal
from uuid import UUID

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from dpwidth.points.passes.extremes import count_people
from dpwidth.readers.containers import take_in
from dpwidth.readers.dask import collections
from dpwidth.terms.bounds import Domain

BOUNDS = {"x": (-10, 10), "y": (-10, 10)}


@pytest.mark.parametrize(
    "ids",
    [
        ([7, 8], [7.0, np.nan], pd.Series([8, 9], dtype=object)),
        ([None, "a"], [None, "b"], [None, "c"]),
        ([np.nan, 1.0], [np.nan, 2.5], [np.nan, np.inf]),
        ([Decimal("1.5"), Decimal(2)], [Decimal("1.50"), 2], [1.5, Decimal(3)]),
        ([Decimal("1e5000"), 1], [2], pd.Series([10**5000, 2], dtype=object)),
        ([b"a", b"b"], [b"a", None], [b"\xff"]),
        ([UUID(int=1), UUID(int=2)], [UUID(int=1)], [UUID(int=3)]),
        (["a", "b"], [np.nan], ["c"]),
        (["a", "b"], pd.array([None], "Int64"), ["c"]),
        [
            pd.Categorical.from_codes(codes, 2**60 + np.arange(3))
            for codes in ([0, 1], [0, 1, 2, -1], [2])
        ],
        (pd.array([2**60, None, 2**60 + 1], "Int64"), [2**60, 2**60 + 1], [2**60 + 2]),
    ],
    ids=itertools.count(),
)
def test_a_partition_does_not_change_who_is_one_person(ids):
    assert count_people(in_partitions(ids), 10) == 3


@pytest.mark.parametrize(
    ("ids", "error", "cause"),
    [
        ([2**60, None], ValueError, "floats too large"),
        (np.float32([2**24]), ValueError, "floats too large"),
        ([object()], TypeError, "convert the ids to text"),
        ([(1, object())], TypeError, "convert the ids to text"),
    ],
)
def test_ids_that_partitions_could_spell_differently_are_refused(ids, error, cause):
    with pytest.raises(error, match=cause):
        in_partitions([ids] * 3)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (7, "7"),
        (7.0, "007"),
        (b"a", "a"),
        (UUID(int=1), str(UUID(int=1))),
        ((1, 2), [1.0, "2"]),
        (pd.Timestamp(0, tz="Asia/Tokyo"), "1970-01-01"),
        (pd.Timedelta(1), np.timedelta64(1, "ns")),
    ],
)
def test_an_id_of_two_kinds_is_one_person(one, other):
    points = in_partitions([[one], [one], [other]])
    assert (points.rows, count_people(points, 10)) == (3, 1)


def test_a_worker_that_hashes_otherwise_is_refused(monkeypatch):
    monkeypatch.setattr(collections, "edition", lambda: ("another", 0))
    with pytest.raises(ValueError, match="same versions of Python and DuckDB"):
        in_partitions([["a"]] * 3)


def in_partitions(ids):
    parts = [pd.DataFrame({"x": 0.0, "y": 0.0, "who": who}) for who in ids]
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_map(lambda i: parts[i], range(3), meta=parts[2], enforce_metadata=False)
    return take_in(frame, Domain.checked(BOUNDS), "who").points
