"""Ids stay with their own rows, or are refused."""

from itertools import product

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client

import dpwidth
from dpwidth.points.passes.extremes import every_row
from dpwidth.points.passes.shares import count_people
from dpwidth.readers.containers import take_in
from dpwidth.terms.bounds import Domain

from support.clusters import local_cluster

BOUNDS = {"x": (-10, 10), "y": (-10, 10)}
TERMS = {"bounds": BOUNDS, "epsilon": 1, "seed": 5}


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(processes=False) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        yield client


def test_ids_that_dask_could_pair_with_other_rows_are_refused():
    table = pd.DataFrame({"x": 0.0, "y": 0.0, "who": np.arange(30) // 2})
    frame = dd.from_pandas(table, npartitions=3)
    with pytest.raises(TypeError, match="name of one of its columns"):
        dpwidth.slab(frame, person=frame.who, **TERMS)
    with pytest.raises(TypeError, match="pass a Dask data frame"):
        dpwidth.slab(da.from_array(table[["x", "y"]].to_numpy()), person=frame.who, **TERMS)
    points = da.zeros((len(table), 2))
    for pair in [(points[points[:, 0] == 0], table.who), (points, points[:, 0][points[:, 0] == 0])]:
        with pytest.raises(ValueError, match="chunks of unknown size"):
            dpwidth.slab(pair[0], person=pair[1], **TERMS)
    with pytest.raises(TypeError, match="keep the ids in the table"):
        dpwidth.slab(table, person=da.arange(len(table)), **TERMS)
    with pytest.raises(TypeError, match="keep the ids in the table"):
        dpwidth.slab(pl.from_pandas(table).lazy(), person=table.who, **TERMS)


@pytest.mark.parametrize(
    ("step", "method"),
    [*product(["merge", "shuffle", "sort_values"], ["disk", "tasks", "p2p"]), ("own", None)],
)
def test_arrays_from_a_frame_take_no_ids(request, step, method):
    if method == "p2p":
        request.getfixturevalue("client")
    rows = pd.DataFrame({"x": np.arange(24) * 7 % 24 / 4, "y": 0.0, "who": np.arange(24) % 3})
    frame = dd.from_pandas(rows, npartitions=3)
    arguments = (frame[["x"]], "inner", "x") if step == "merge" else ("x",)
    if step == "own":
        frame = frame.map_partitions(lambda part: part.sample(frac=1))
    else:
        frame = getattr(frame, step)(*arguments, shuffle_method=method)
    points, ids = (part.to_dask_array(lengths=True) for part in (frame[["x", "y"]], frame.who))
    for pair in [(points, ids), (points + 1, ids), (points, rows.who), (da.zeros((24, 2)), ids)]:
        with pytest.raises(ValueError, match="made from a Dask data frame"):
            take_in(pair[0], Domain.checked(BOUNDS), pair[1])
    assert count_people(take_in(frame, Domain.checked(BOUNDS), "who").points, 10) == 3


def test_arrays_that_were_persisted_apart_from_a_frame_take_no_ids():
    frame = dd.from_pandas(pd.DataFrame({"x": 0.0, "y": 0.0, "who": range(6)}), npartitions=2)
    points, ids = (a.to_dask_array(lengths=True).persist() for a in (frame[["x", "y"]], frame.who))
    for pair in [(points, range(6)), (da.zeros((6, 2)), ids)]:
        with pytest.raises(ValueError, match="made from a Dask data frame"):
            take_in(pair[0], Domain.checked(BOUNDS), pair[1])
    assert take_in(da.zeros((6, 2)).persist(), Domain.checked(BOUNDS), range(6)).points.rows == 6


@pytest.mark.parametrize("filesystem", ["fsspec", "arrow"])
def test_rounded_ids_that_a_cast_would_hide_are_refused(tmp_path, filesystem):
    def people(second, person="who"):
        for day, who in enumerate([2**60 + 1, second]):
            (tmp_path / f"day={day}").mkdir(exist_ok=True)
            rows = pd.DataFrame({"x": [0.0], "y": 0.0, "who": who})
            rows.to_parquet(tmp_path / f"day={day}" / "rows.parquet")
        frame = dd.read_parquet(tmp_path, filesystem=filesystem).rename(columns={"who": person})
        return count_people(take_in(frame, Domain.checked(BOUNDS), person).points, 10)

    assert people(np.uint64(2**60 + 1)) == 1
    for person in ("who", "rider"):
        # Arrow's own reader would cast to floats, and refuses.
        with pytest.raises(ValueError, match=r"could split a person|not in range"):
            people(float(2**60 + 1), person)


def test_an_array_that_is_only_indexed_or_rechunked_takes_ids(client):
    order = np.arange(24)[::-1]
    points = da.zeros((24, 2), chunks=(5, 1))[order].rechunk(7, method="p2p")
    intake = take_in(points, Domain.checked(BOUNDS), da.arange(24, chunks=5)[order] % 3)
    assert count_people(intake.points, 10) == 3


def test_an_array_and_its_ids_come_from_one_run_of_their_source():
    rng = np.random.default_rng(0)
    rows = np.repeat(np.arange(9.0), 3).reshape(9, 3)
    source = da.from_delayed(dask.delayed(lambda: rng.permutation(rows))(), (9, 3), float)
    points = take_in(source[:, :2], Domain.checked(BOUNDS), source[:, 2].astype(int)).points
    found = every_row(points)
    assert np.array_equal(found.person, np.rint(found.points[:, 0] * float(points.grid.step)))


def test_an_array_takes_a_list_of_composite_ids():
    ids = [("a", 1), ("a", 2), ("a", 1.0), ("a", None)]
    intake = take_in(da.zeros((4, 2), chunks=2), Domain.checked(BOUNDS), ids)
    assert (intake.points.rows, count_people(intake.points, 10)) == (3, 2)
