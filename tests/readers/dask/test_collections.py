"""A person is one person in every partition."""

import itertools
from decimal import Decimal
from uuid import UUID

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from dpwidth.points.passes.shares import count_people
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
        ([2**60, 2**61], [2**60, 2**62 + 1], [2**61]),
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
        ([(1, object())], TypeError, "convert it to text"),
        ([True], TypeError, "is Boolean"),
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
        (UUID(int=2**99).bytes, str(UUID(int=2**99))),
        (31, "0x1F"),
        (pd.Timestamp("2020-01-13"), "13/01/2020"),
        (7.1, "x"),
    ],
)
def test_ids_of_two_types_are_refused(one, other):
    with pytest.raises(TypeError, match="across its partitions, holds both"):
        in_partitions([[one], [one], [other]])


def test_parquet_files_that_store_ids_in_two_types_are_refused(tmp_path):
    for name, who in {"0": UUID(int=2**127).bytes, "1": str(UUID(int=2**127))}.items():
        pd.DataFrame({"x": [0.0], "y": 0.0, "who": who}).to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(TypeError, match="both bytes and text"):
        take_in(dd.read_parquet(tmp_path), Domain.checked(BOUNDS), "who")


@pytest.mark.parametrize(
    "ids", [np.int64([2**60 + 1, -(2**61) - 3]), np.uint64([2**63 + 2**62 + 1000])]
)
def test_ids_that_were_rounded_and_cast_back_are_refused(ids):
    with pytest.raises(ValueError, match="long ids rounded"):
        in_partitions([ids, ids.astype(float).astype(ids.dtype), ids])


def test_dates_that_dask_parsed_and_cast_back_to_text_are_refused(tmp_path):
    (tmp_path / "0.csv").write_text("x,y,who\n0,0,01/13/2020\n0,0,unknown\n")
    (tmp_path / "1.csv").write_text("x,y,who\n0,0,01/13/2020\n")
    with pytest.raises(TypeError, match="ISO dates or times and other text"):
        take_in(dd.read_csv(tmp_path / "*.csv", parse_dates=["who"]), Domain.checked(BOUNDS), "who")


def test_a_worker_that_hashes_otherwise_is_refused(monkeypatch):
    monkeypatch.setattr(collections, "edition", lambda: ("another", 0))
    with pytest.raises(ValueError, match="same versions of Python and DuckDB"):
        in_partitions([["a"]] * 3)


def in_partitions(ids):
    parts = [pd.DataFrame({"x": 0.0, "y": 0.0, "who": who}) for who in ids]
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_map(lambda i: parts[i], range(3), meta=parts[2], enforce_metadata=False)
    return take_in(frame, Domain.checked(BOUNDS), "who").points
