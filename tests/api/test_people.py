"""`person=` protects whole people, with no cap on their rows and none thrown away.

Each seeded check of the guarantee would fail for at most a share β = 0.001 of seeds.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dpwidth
from dpwidth.readers.frames import read_ids

FLIGHTS = Path(__file__).parents[2] / "examples" / "data" / "flights.csv.gz"
SQUARE = [(0, 1), (0, 1)]
RNG = np.random.default_rng(0)
STRIP = RNG.uniform(size=(3000, 2)) * [1, 0.001] + [0, 0.5]
SCATTER = RNG.uniform(size=(50_000, 2))
OWNERS = RNG.integers(0, 1500, len(STRIP))


def people_outside(slab, points, ids):
    return len(set(np.asarray(ids)[~slab.contains(points)]))


@pytest.mark.parametrize("padding", [0, 300_000], ids=["one block", "several blocks"])
def test_one_person_with_50_000_scattered_points_counts_as_one(padding):
    points = np.vstack([SCATTER[::2], STRIP, np.resize(STRIP, (padding, 2)), SCATTER[1::2]])
    lone = np.full(25_000, -1)
    ids = np.concatenate([lone, OWNERS, np.resize(OWNERS, padding), lone])
    slab = dpwidth.slab(points, SQUARE, 1, outliers=1, person=ids, seed=1)
    assert slab.by_person
    assert slab.width <= 1.05 * 0.001 + slab.resolution
    assert people_outside(slab, points, ids) <= slab.max_outside < 400


def test_the_same_points_from_many_people_widen_the_slab():
    slab = dpwidth.slab(np.vstack([SCATTER, STRIP]), SQUARE, 1, outliers=1, seed=1)
    assert not slab.by_person
    assert slab.width > 0.9


def test_no_row_of_a_person_is_thrown_away():
    # Each of 1,000 people has one row in 100 that shows the true width.
    points = np.full((1000, 100), 0.5)
    points[np.arange(1000), np.arange(1000) % 100] = 0.75
    slab = dpwidth.slab(points.ravel(), [(0, 1)], 1, person=np.arange(1000).repeat(100), seed=1)
    assert slab.contains([0.5, 0.75]).all()


def test_a_person_outside_on_both_sides_counts_once():
    points = [0.5] * 100 + [0.1, 0.9] * 10
    ids = [*range(100), *np.arange(100, 110).repeat(2)]
    # At this ε the noise is nil, so the tenth outlier decides.
    assert dpwidth.width(points, [(0, 1)], 1e6, outliers=10, person=ids, seed=1).width < 1e-6
    assert dpwidth.width(points, [(0, 1)], 1e6, outliers=9, person=ids, seed=1).width >= 0.8


def test_rows_without_an_id_are_as_if_absent():
    ids = [f"p{owner}" for owner in OWNERS]
    absent = [None, "", np.nan, pd.NA, pd.NaT] * 400
    dirty = dpwidth.slab(np.vstack([STRIP, SCATTER[:2000]]), SQUARE, 1, person=ids + absent, seed=1)
    assert dirty == dpwidth.slab(STRIP, SQUARE, 1, person=ids, seed=1)


def test_no_rows_and_no_ids():
    assert dpwidth.slab([], SQUARE, 1, person=[]).by_person


# As floats, the first two would be equal.
LARGE = [2**60, 2**60 + 1, None, 2**60]
TEXT = ["a07", "a7", None, "a07"]


@pytest.mark.parametrize(
    "ids",
    [
        LARGE,
        TEXT,
        (7.0, 8, None, 7),
        [(1, "a"), (1, "b"), None, (1, "a")],
        np.array([1.5, 2.5, np.nan, 1.5]),
        np.array([b"a", b"b", b"", b"a"]),
        np.array(["2020", "2021", "NaT", "2020"], "datetime64[D]"),
        np.ma.array([2**64 - 1, 2**64 - 2, 0, 2**64 - 1], np.uint64, mask=[0, 0, 1, 0]),
        pd.array(LARGE),
        pd.Index(pd.array(LARGE)),
        pd.Series(pd.array(LARGE)),
        pd.Series(LARGE, dtype=object),
        pd.Series(pd.Categorical.from_codes([0, 1, -1, 0], LARGE[:2])),
        pd.Series(TEXT, index=[3, 3, 1, 0]),
        pl.Series(LARGE),
        pl.Series(LARGE, dtype=pl.Int128),
        pl.Series(TEXT, dtype=pl.Categorical),
        pa.array(LARGE),
        pa.chunked_array([LARGE[:1], LARGE[1:]]),
        pa.chunked_array([pa.array(TEXT).dictionary_encode()]),
    ],
)
def test_a_missing_id_does_not_change_who_the_others_are(ids):
    keys, missing = read_ids(None, ids, 4)
    assert missing.tolist() == [False, False, True, False]
    assert keys[0] == keys[3] != keys[1]


def test_few_aircraft_are_outside_the_slab_of_the_flights():
    # False alarm: under 1e-3 if one release in 60 leaves out more than 80.
    flights = pd.read_csv(FLIGHTS)
    delay = (-100, 1500)
    bounds = {"distance": (0, 6000), "air_time": (0, 800), "dep_delay": delay, "arr_delay": delay}
    counts = []
    for seed in range(3):
        slab = dpwidth.slab(flights, bounds, 1, person="unit", seed=seed)
        counts.append(people_outside(slab, flights, flights["unit"]))
        assert counts[-1] <= slab.max_outside
    assert np.median(counts) <= 80
