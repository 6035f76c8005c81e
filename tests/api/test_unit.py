"""An input with more than the released columns must say what a person is."""

import dask.array as da
import dask.dataframe as dd
import duckdb
import geopandas
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import dpwidth
import dpwidth.paper

X = np.linspace(0.4, 0.5, 12)
PLAIN = pd.DataFrame({"x": X, "y": X[::-1]})
FULL = PLAIN.assign(phone=np.arange(12) // 3)
BOUNDS = {"x": (0, 1), "y": (0, 1)}
PAIRS = list(BOUNDS.values())
STOP = r"""'phone'.*person="COLUMN".*person="row\""""

CONTAINERS = {
    "pandas": lambda table: table,
    "polars": pl.from_pandas,
    "lazy polars": lambda table: pl.from_pandas(table).lazy(),
    "arrow": pa.table,
    "arrow stream": lambda table: pa.table(table).to_reader(),
    "duckdb": duckdb.from_df,
    "dict": lambda table: table.to_dict("list"),
    "records": lambda table: table.to_dict("records"),
    "named tuples": lambda table: list(table.itertuples(index=False)),
    "structured": lambda table: table.to_records(index=False),
    "xarray": lambda table: table.to_xarray(),
    "xarray matrix": xr.DataArray,
    "dask": lambda table: dd.from_pandas(table, 2),
    "dask structured": lambda table: da.from_array(np.array(table.to_records(index=False))),
}


def width(points, bounds=BOUNDS, **keywords):
    return dpwidth.width(points, bounds, 1, seed=1, **keywords)


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_a_further_column_stops_at_no_cost_until_the_person_is_stated(make):
    budget, by_row = dpwidth.Budget(1), width(PLAIN.to_numpy())
    with pytest.raises(ValueError, match=STOP):
        width(make(FULL), budget=budget)
    assert (budget.spent, budget.unit) == (0, None)
    assert width(make(PLAIN)) == width(make(FULL), person="row") == by_row
    assert (by_row.by_person, by_row.person) == (False, None)
    named_row = width(make(FULL.rename(columns={"phone": "row"})), person="row")
    assert (named_row.by_person, named_row.person) == (True, "row")


@pytest.mark.parametrize(
    "name", ["slab", "diameter", "box", "fatten", "outline", "heatmap", "region", "describe"]
)
def test_every_call_stops(name):
    with pytest.raises(ValueError, match=STOP):
        getattr(dpwidth, name)(FULL, BOUNDS, 1)


def test_the_papers_slab_stops_and_takes_rows_only():
    bounds = {"x": (0, 1)}
    with pytest.raises(ValueError, match=STOP):
        dpwidth.paper.slab(FULL, bounds, 100)
    assert not dpwidth.paper.slab(FULL, bounds, 100, gamma=1, tau=0.1, person="row").by_person
    with pytest.raises(ValueError, match="counts rows"):
        dpwidth.paper.slab(FULL.assign(row=0), bounds, 100, person="row")


@pytest.mark.parametrize("bounds", [BOUNDS, PAIRS])
def test_a_column_of_groups_is_a_further_column(bounds):
    def grouped(points, by, call=dpwidth.width, **keywords):
        return dpwidth.by_group(call, points, bounds, 1, by=by, groups=[0], seed=1, **keywords)

    with pytest.raises(ValueError, match=STOP):
        grouped(FULL, "phone")
    assert grouped(FULL, "phone", person="row")[0] == grouped(PLAIN, FULL.phone)[0]


def test_a_release_and_its_groups_record_the_column_of_ids():
    found = dpwidth.by_group(
        dpwidth.width, FULL, BOUNDS, 1, by=[0] * 12, groups=[0], person="phone"
    )
    assert (found.person, found[0].person, found.where) == ("phone", "phone", ())
    assert width(PLAIN, person=FULL.phone).person is None


INDEXED = {
    "index": lambda: FULL.set_index("phone"),
    "levels": lambda: FULL.set_index("phone", append=True),
    "series": lambda: FULL.set_index("phone").to_dict("series"),
    "dask": lambda: dd.from_pandas(FULL.set_index("phone"), 2),
    "dimension": lambda: FULL.set_index("phone").to_xarray(),
    "coordinate": lambda: FULL.to_xarray().set_coords("phone"),
    "matrix": lambda: xr.DataArray(FULL.set_index("phone")),
    "matrix on its side": lambda: xr.DataArray(FULL.set_index("phone")).T,
}


@pytest.mark.parametrize("make", INDEXED.values(), ids=INDEXED)
def test_a_named_index_is_a_further_column(make):
    for bounds in (BOUNDS, PAIRS):
        with pytest.raises(ValueError, match=STOP):
            width(make(), bounds)
    assert width(make(), person="row") == width(PLAIN.to_numpy())


def test_frames_that_were_joined_under_keys_stop_and_a_mere_selection_does_not():
    with pytest.raises(ValueError, match=r"level_0.*reset_index"):
        width(pd.concat({"ann": PLAIN, "bob": PLAIN}))
    assert not width(PLAIN[PLAIN.x > 0.45]).by_person
    assert not width(PLAIN.set_index("x", drop=False)).by_person


def test_the_geometry_is_the_released_column():
    points = geopandas.points_from_xy(X, X, crs=4326)
    frame = geopandas.GeoDataFrame({"place": points, "phone": FULL.phone}, geometry="place")
    for bounds in (PAIRS, {"lon": (0, 1), "lat": (0, 1)}):
        with pytest.raises(ValueError, match=r"\('phone'\)"):
            width(frame, bounds, lonlat=True)
        by_row = width(frame, bounds, lonlat=True, person="row")
        assert width(frame[["place"]], bounds, lonlat=True) == by_row
        assert width(frame.geometry, bounds, lonlat=True) == by_row


def test_a_lazy_table_is_stopped_before_it_is_computed():
    def fail(*_):
        raise AssertionError("it was computed")

    lazy = pl.from_pandas(FULL).lazy().map_batches(fail)
    for table in (lazy, dd.from_map(fail, range(2), meta=FULL[:0])):
        with pytest.raises(ValueError, match=STOP):
            width(table)


def test_one_record_cannot_decide_how_the_others_are_read():
    records = PLAIN.to_dict("records")
    with pytest.raises(ValueError, match=STOP):
        width([*records, {"x": 0, "y": 0, "phone": 1}])
    with pytest.raises(ValueError, match="only some rows"):
        width([*records, {"x": 0, "y": 0, "row": 1}], person="row")


def test_a_misspelt_bound_is_named_first():
    with pytest.raises(ValueError, match="bounds names the column 'Y'"):
        width(PLAIN, {"x": (0, 1), "Y": (0, 1)})


def test_what_releases_nothing_does_not_stop():
    slab = dpwidth.slab(PLAIN, BOUNDS, 1e4, seed=1)
    assert slab.contains(FULL).tolist() == slab.contains(PLAIN).tolist()


def test_a_path_is_stopped_in_the_librarys_words(tmp_path):
    FULL.to_csv(path := tmp_path / "full.csv", index=False)
    with pytest.raises(ValueError, match=STOP):
        width(path)
    assert width(str(path), person="row") == width(PLAIN)
    assert width(path, person="phone").person == "phone"
    for name in ("ann", "bob"):
        PLAIN.to_csv(tmp_path / f"trace-{name}.csv", index=False)
    with pytest.raises(ValueError, match=r'is 2 files.*person="file"'):
        width(tmp_path / "trace-*.csv")
    assert width(tmp_path / "trace-*.csv", person="file").by_person
