"""A table with one column `d` of dates or numbers, in each container and format."""

import json

import dask.dataframe as dd
import geopandas
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import xarray as xr

from dpwidth.readers.containers import take_in
from dpwidth.readers.listing import Grouped
from dpwidth.terms.bounds import Domain
from dpwidth.terms.by import checked_grouping

DOMAIN = Domain.checked({"longitude": (0, 40), "latitude": (0, 60)}, lonlat=True)


def groups_of(points, by):
    """The group of each kept row."""
    grouping, sources = checked_grouping(by, None)
    intake = take_in(Grouped(points, sources, grouping), DOMAIN, "row")
    places = intake.points.fold(lambda block: block.group, np.concatenate)
    return [grouping.names[place] for place in places]


def frame(cells):
    return pd.DataFrame({"longitude": 1.0, "latitude": 2.0, "d": cells})


def geo(table):
    points = geopandas.points_from_xy(table.longitude, table.latitude)
    return geopandas.GeoDataFrame(table[["d"]], geometry=points, crs=4326)


def records(table):
    cells = np.array(table.d.tolist() if table.d.dtype == "str" else table.d)
    return np.rec.fromarrays([table.longitude, table.latitude, cells], names=list(table))


def write_json(table, path):
    cells = [None if pd.isna(cell) else str(cell) for cell in table.d]
    path.write_text(json.dumps([{"longitude": 1, "latitude": 2, "d": cell} for cell in cells]))


CONTAINERS = {
    "pandas": lambda table: table,
    "pandas objects": lambda table: table.astype({"d": object}),
    "pandas categories": lambda table: table.astype({"d": "category"}),
    "pandas on Arrow": lambda table: pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.from_pandas,
    "Arrow": pa.table,
    "Arrow dictionary": lambda table: pa.table(table.astype({"d": "category"})),
    "dicts": lambda table: table.to_dict("records"),
    "xarray": lambda table: xr.Dataset.from_dataframe(table.astype({"d": object})),
    "Dask": lambda table: dd.from_pandas(table, npartitions=2),
}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "json": write_json,
    "geoparquet": lambda table, path: geo(table).to_parquet(path),
    **dict.fromkeys(["gpkg", "geojson", "fgb"], lambda table, path: geo(table).to_file(path)),
}
WITHOUT_ZONES = {
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "npy": lambda table, path: np.save(path, records(table)),
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
    "shp": lambda table, path: geo(table.astype({"d": "str"})).to_file(path),
}


def stored(route, cells, folder):
    if route in CONTAINERS:
        return CONTAINERS[route](frame(cells))
    (WRITERS | WITHOUT_ZONES)[route](frame(cells), path := folder / f"rows.{route}")
    return path
