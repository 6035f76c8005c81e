"""Rows on disk and on a Dask cluster give the releases that rows in memory give."""

import json
import os
import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from dask.sizeof import sizeof
from distributed import Client

import dpwidth
from dpwidth import SourceChangedError, progress
from dpwidth.points import cluster as on_workers
from dpwidth.points import disk
from dpwidth.points.batches import Batch
from dpwidth.points.intake import take_in_batches
from dpwidth.points.passes.extremes import Rows
from dpwidth.readers.containers import take_in
from dpwidth.readers.frames import read_ids
from dpwidth.terms.bounds import Domain

from support.clusters import local_cluster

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
    with local_cluster() as cluster:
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


@pytest.mark.parametrize("person", ["row", "who"])
@pytest.mark.parametrize("kind", ["slab", "outline"])
def test_spilled_rows_give_the_same_release(table, monkeypatch, kind, person):
    monkeypatch.setattr(disk, "MOST_BYTES", 50_000)
    ids = read_ids(table, "who", len(table))
    batches = (
        Batch(
            [table.x.values[cut], table.y.values[cut]], None if person == "row" else ids.rows(cut)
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
        ("slab", "row"),
        ("width", "who"),
        ("box", "row"),
        ("fatten", "who"),
        ("diameter", "row"),
        ("outline", "row"),
        ("describe", "who"),
    ],
)
def test_a_cluster_gives_the_same_release(table, client, kind, person):
    release = getattr(dpwidth, kind)
    here = release(table, person=person, **TERMS)
    there = release(dd.from_pandas(table, npartitions=3), person=person, **TERMS)
    assert there == here


@pytest.mark.parametrize(("kind", "person"), [("slab", "who"), ("box", "row")])
def test_a_cluster_gives_the_same_release_at_a_coverage(table, client, kind, person):
    release, terms = getattr(dpwidth, kind), TERMS | {"coverage": 0.9, "person": person}
    assert release(dd.from_pandas(table, npartitions=3), **terms) == release(table, **terms)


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
    fetched, compute = [], on_workers._compute

    def recording(*tasks):
        results = compute(*tasks)
        fetched.extend(leaves(results))
        return results

    monkeypatch.setattr(on_workers, "_compute", recording)
    return fetched


@pytest.mark.parametrize("person", ["row", "who"])
@pytest.mark.parametrize("kind", ["slab", "diameter", "describe"])
def test_only_extreme_rows_and_counts_reach_the_driver(received, kind, person):
    # In a square, one step of peeling passes thousands of people.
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
    others = [leaf for leaf in received if not isinstance(leaf, Rows | bytes | set)]
    assert all(leaf <= {((), "numbers")} for leaf in received if isinstance(leaf, set))
    assert all(np.asarray(leaf).dtype.kind in "biu" for leaf in others if np.size(leaf))
    # A description also fetches its heat map's counts, and its outline's sample.
    assert max(map(np.size, others)) < (size / 4 if kind == "describe" else 1000)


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
        dpwidth.slab(dd.from_map(pd.read_parquet, paths), person="row", **TERMS)


def test_the_command_reads_parquet_on_a_cluster(table, cluster, tmp_path):
    for part, rows in enumerate(np.array_split(np.arange(len(table)), 3)):
        table.iloc[rows].to_parquet(tmp_path / f"{part}.parquet")
    command = [sys.executable, "-m", "dpwidth", "slab", tmp_path, "--person", "who", "--json"]
    command += ["--bound", "x=-10:10", "--bound", "y=-10:10", "--epsilon", "1", "--seed", "5"]
    command += ["--scheduler", cluster.scheduler_address]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == dpwidth.slab(table, person="who", **TERMS).to_dict()
