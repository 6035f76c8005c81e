"""Rows on disk and on a Dask cluster give the releases that rows in memory give."""

import itertools
import json
import os
import subprocess
import sys
from decimal import Decimal
from itertools import product
from uuid import UUID

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from dask.sizeof import sizeof
from distributed import Client, LocalCluster

import dpwidth
from dpwidth import SourceChangedError, progress
from dpwidth.points import disk
from dpwidth.points.batches import Batch
from dpwidth.points.intake import take_in_batches
from dpwidth.points.passes.extremes import Rows, count_people, every_row
from dpwidth.readers.containers import take_in
from dpwidth.readers.frames import read_ids
from dpwidth.terms.bounds import Domain

BOUNDS = {"x": (-10, 10), "y": (-10, 10)}
TERMS = {"bounds": BOUNDS, "epsilon": 1, "seed": 5}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30_000, 2)) @ [[1, 1], [0, 0.05]], columns=["x", "y"])
    table["who"] = [f"p{person}" for person in rng.integers(6000, size=len(table))]
    table.loc[::997, "x"] = np.nan
    table.loc[::991, "who"] = None
    return table


@pytest.fixture(scope="module")
def cluster():
    # Every port is a free one, since test processes may each start a cluster.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard": False}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def killing_a_worker(client, first=lambda: None):
    """Kill the worker that holds the most partitions, once the search has begun."""
    killed = []

    def watch(news):
        if "width" in news and not killed:
            first()
            address = max(held := client.has_what(), key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid, workers=[address])[address])
            os.kill(killed[0], 9)

    return progress.watching(watch), killed


@pytest.mark.parametrize("person", [None, "who"])
@pytest.mark.parametrize("kind", ["slab", "outline"])
def test_spilled_rows_give_the_same_release(table, monkeypatch, kind, person):
    monkeypatch.setattr(disk, "MOST_BYTES", 50_000)
    ids = read_ids(table, "who", len(table))
    batches = (
        Batch(
            [table.x.values[cut], table.y.values[cut]], person and type(ids)(*(a[cut] for a in ids))
        )
        for cut in np.array_split(np.arange(len(table)), 9)
    )
    intake = take_in_batches(batches, Domain.checked(BOUNDS))
    assert isinstance(intake.points, disk.DiskPoints)
    assert intake.dropped == take_in(table, intake.domain, person).dropped
    release = getattr(dpwidth, kind)
    assert release(intake, **TERMS) == release(table, person=person, **TERMS)


@pytest.mark.parametrize(
    ("kind", "person"),
    [
        ("slab", None),
        ("width", "who"),
        ("box", None),
        ("fatten", "who"),
        ("diameter", None),
        ("outline", None),
        ("describe", "who"),
    ],
)
def test_a_cluster_gives_the_same_release(table, client, kind, person):
    release = getattr(dpwidth, kind)
    # Ids as numbers, so that people are in one order in memory and on the cluster.
    table = table.assign(who=table.who.str[1:].astype("Int64"))
    here = release(table, person=person, **TERMS)
    there = release(dd.from_pandas(table, npartitions=3), person=person, **TERMS)
    assert there == here


def leaves(value):
    if isinstance(value, Rows) or not isinstance(value, tuple | list | dict):
        return [value]
    return [
        leaf
        for part in (value.values() if isinstance(value, dict) else value)
        for leaf in leaves(part)
    ]


@pytest.fixture
def received(monkeypatch):
    """Everything that the driver fetches from the workers."""
    fetched, compute = [], dpwidth.points.cluster._compute

    def recording(*tasks):
        results = compute(*tasks)
        fetched.extend(leaves(results))
        return results

    monkeypatch.setattr(dpwidth.points.cluster, "_compute", recording)
    return fetched


@pytest.mark.parametrize("person", [None, "who"])
@pytest.mark.parametrize("kind", ["slab", "diameter", "describe"])
def test_only_extreme_rows_and_counts_reach_the_driver(received, kind, person):
    # In a square, one step of a sweep passes thousands of people.
    rng, size = np.random.default_rng(1), 400_000
    table = pd.DataFrame(rng.uniform(-9, 9, (size, 2)), columns=["x", "y"])
    table["who"] = rng.integers(size, size=size)
    frame = dd.from_pandas(table, npartitions=3)
    getattr(dpwidth, kind)(frame, person=person, **{**TERMS, "epsilon": 4})

    numbers = Rows.join(
        [leaf._replace(points=leaf.number) for leaf in received if isinstance(leaf, Rows)]
    ).number
    assert table[["x", "y"]].iloc[numbers].abs().max(axis=1).min() > 7
    assert len(np.unique(numbers)) < size / 20
    others = [leaf for leaf in received if not isinstance(leaf, Rows | bytes)]
    assert all(np.asarray(leaf).dtype.kind in "bi" for leaf in others)
    # The largest is the density's 64 × 64 counts, and the people removed by a sweep come next.
    assert sorted(map(np.size, others))[-2] < 1000
    assert max(map(np.size, others)) <= 64**2


def test_the_diameter_of_a_ring_leaves_most_rows_on_the_workers(received):
    turns = np.random.default_rng(2).uniform(0, 2 * np.pi, 200_000)
    ring = da.from_array(5 * np.column_stack([np.cos(turns), np.sin(turns)]) + 1, chunks=70_000)
    assert 10 <= dpwidth.diameter(ring, **TERMS).diameter <= 10.5
    assert sum(len(leaf.number) for leaf in received if isinstance(leaf, Rows)) < len(turns) / 10


def test_partitions_and_row_order_do_not_change_the_width(table, client):
    expected = dpwidth.slab(table, person="who", **TERMS).width
    shuffled = table.sample(frac=1, random_state=1, ignore_index=True)
    for parts in (1, 7):
        frame = dd.from_pandas(shuffled, npartitions=parts)
        assert dpwidth.slab(frame, person="who", **TERMS).width == expected
    array = da.from_array(shuffled[["x", "y"]].to_numpy(), chunks=(7000, 1))
    assert dpwidth.slab(array, person=shuffled.who, **TERMS).width == expected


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
        ([(1, 2)], TypeError, "convert the ids to text"),
        ([pd.Timestamp(0, tz="UTC")], TypeError, "convert the ids to text"),
        ([pd.Timedelta(1)], TypeError, "convert the ids to text"),
    ],
)
def test_ids_that_partitions_could_spell_differently_are_refused(ids, error, cause):
    with pytest.raises(error, match=cause):
        in_partitions([ids] * 3)


@pytest.mark.parametrize(
    ("one", "other", "mix"),
    [
        (7, "7", "numbers and text"),
        (7.0, "7", "numbers and text"),
        (b"a", "a", "bytes and text"),
        (UUID(int=1), str(UUID(int=1)), "UUIDs and text"),
    ],
)
def test_ids_of_two_kinds_are_refused(one, other, mix):
    with pytest.raises(ValueError, match=f"a mix of {mix}"):
        in_partitions([[one], [one], [other]])


def in_partitions(ids):
    parts = [pd.DataFrame({"x": 0.0, "y": 0.0, "who": who}) for who in ids]
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_map(lambda i: parts[i], range(3), meta=parts[2], enforce_metadata=False)
    return take_in(frame, Domain.checked(BOUNDS), "who").points


def test_ids_that_dask_could_pair_with_other_rows_are_refused(table):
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
    fused = dask.optimize(points + 1)[0]
    for pair in [(points, ids), (fused, rows.who), (da.zeros((24, 2)), ids)]:
        with pytest.raises(ValueError, match="made from a Dask data frame"):
            take_in(pair[0], Domain.checked(BOUNDS), pair[1])
    assert count_people(take_in(frame, Domain.checked(BOUNDS), "who").points, 10) == 3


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


def test_dask_knows_the_size_of_a_partition(table):
    points = take_in(dd.from_pandas(table, npartitions=1), Domain.checked(BOUNDS), "who").points
    assert 16 * points.rows < sizeof(points.parts[0].compute()) < 17 * points.rows


def test_a_lazy_table_is_computed_once(table):
    calls = []
    lazy = pl.from_pandas(table).lazy().map_batches(lambda rows: calls.append(1) or rows)
    assert dpwidth.slab(lazy, person="who", **TERMS) == dpwidth.slab(table, person="who", **TERMS)
    assert len(calls) == 1


def test_a_killed_worker_does_not_change_the_release(table, client):
    watching, killed = killing_a_worker(client)
    with watching:
        there = dpwidth.slab(dd.from_pandas(table, npartitions=4), person="who", **TERMS)
    assert killed
    assert there == dpwidth.slab(table, person="who", **TERMS)


def test_a_source_that_changes_stops_the_run(table, client, tmp_path):
    paths = [tmp_path / f"{part}.parquet" for part in range(4)]

    def write(shift):
        for part, path in enumerate(paths):
            table[part::4].assign(x=lambda rows: rows.x + shift).to_parquet(path)

    write(0)
    watching, _ = killing_a_worker(client, first=lambda: write(0.5))
    with watching, pytest.raises(SourceChangedError):
        dpwidth.slab(dd.from_map(pd.read_parquet, paths), **TERMS)


def test_the_command_reads_parquet_on_a_cluster(table, cluster, tmp_path):
    for part, rows in enumerate(np.array_split(np.arange(len(table)), 3)):
        table.iloc[rows].to_parquet(tmp_path / f"{part}.parquet")
    command = [sys.executable, "-m", "dpwidth", "slab", tmp_path, "--person", "who", "--json"]
    command += ["--bound", "x=-10:10", "--bound", "y=-10:10", "--epsilon", "1", "--seed", "5"]
    command += ["--scheduler", cluster.scheduler_address]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == dpwidth.slab(table, person="who", **TERMS).to_dict()
