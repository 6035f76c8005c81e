"""Every way in for rows. A new format or container joins the tests by one entry in `ROUTES`.

A route stores the columns `longitude`, `latitude` and `who` as users' tools do, with types inferred
from all the cells, and returns a function that reads them. Where a table can be in several files or
partitions it is in two, each with its own types.
"""

import csv
import gzip
import json
import zipfile
import zlib
from collections import namedtuple
from datetime import datetime
from functools import partial
from xml.sax.saxutils import escape, quoteattr

import dask
import dask.array as da
import dask.dataframe as dd
import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pyogrio
import pyreadstat
import shapely
import xarray as xr

from dpwidth.points.intake import take_in_batches
from dpwidth.readers.containers import take_in
from dpwidth.readers.files import Reading
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.where import Condition
from dpwidth.terms.bounds import Domain

X, Y, WHO = "longitude", "latitude", "who"
DOMAIN = Domain.checked({X: (0, 40), Y: (0, 60)})
Row = namedtuple("Row", [WHO, Y, X])


class UnwritableError(Exception):
    """The format or the library cannot hold these cells, so dpwidth never meets them."""


def text(cell):
    """A cell of a column that a tool has fallen back to text for."""
    if isinstance(cell, tuple | list | dict):
        raise UnwritableError
    return None if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell)


def inferred(make, cells):
    # Given both, Arrow and Polars would take the numbers for microseconds, which no loader does.
    if {isinstance(cell, datetime) for cell in cells if cell is not None} == {True, False}:
        return make([text(cell) for cell in cells])
    try:
        return make(cells)
    except (ArithmeticError, TypeError, ValueError, pa.ArrowException):
        return make([text(cell) for cell in cells])


def objects(cells):
    return np.fromiter(cells, object, len(cells))


def vector(cells):
    if any(isinstance(cell, tuple | list | dict) for cell in cells):
        return objects(cells)
    return inferred(np.array, cells)


def rows_of(columns):
    return [Row(*cells) for cells in zip(*map(columns.get, Row._fields), strict=True)]


def halves(columns):
    return [{name: cells[start::2] for name, cells in columns.items()} for start in (0, 1)]


def arrow(columns):
    return pa.table({name: inferred(pa.array, cells) for name, cells in columns.items()})


def pandas(columns):
    return pd.DataFrame({name: inferred(pd.Series, cells) for name, cells in columns.items()})


def nullable(columns):
    """Not by convert_dtypes, which would make integers of rounded floats and leave no trace."""
    return pd.DataFrame({name: inferred(pd.array, cells) for name, cells in columns.items()})


def polars(columns):
    return pl.from_arrow(arrow(columns))


def records(columns):
    vectors = [vector(cells) for cells in columns.values()]
    return np.rec.fromarrays(vectors, names=list(columns)).view(np.ndarray)


def viewed(columns):
    table = arrow(columns)
    kinds = [pa.string_view() if kind == pa.string() else kind for kind in table.schema.types]
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))


def labelled(columns):
    cells = np.column_stack([objects(cells) for cells in columns.values()])
    return xr.DataArray(cells, dims=["row", "column"], coords={"column": list(columns)})


def partitioned(columns):
    return dask_of(pandas, halves(columns))


def loaded(load):
    """Two CSV files, each typed by `load` on its own, and then joined as one frame."""

    def route(columns, folder):
        for number, half in enumerate(halves(columns)):
            write_csv(half, folder / f"{number}.csv")
        return partial(take_in, load(sorted(folder.glob("*.csv"))), DOMAIN, WHO)

    return route


def with_dates(path):
    return pd.read_csv(path, parse_dates=[WHO], date_format="%d/%m/%Y")


def by_arrow(path):
    return pa.csv.read_csv(path).to_pandas()


def dask_of(load, sources):
    parts = [load(source) for source in sources]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(lambda i: parts[i], range(2), meta=parts[0], enforce_metadata=False)


def table(make):
    """The ids are a column of the container."""
    return lambda columns, folder: partial(take_in, make(columns), DOMAIN, WHO)


def beside(make_ids, make_points=list):
    """The ids are passed apart from the points."""

    def route(columns, folder):
        points = make_points([[row.longitude, row.latitude] for row in rows_of(columns)])
        return partial(take_in, points, DOMAIN, make_ids(columns[WHO]))

    return route


def files(suffix, write, person=WHO, where=(), **options):
    def route(columns, folder):
        for number, half in enumerate(halves(columns)):
            write(half, folder / f"{number}.{suffix}")
        return partial(read_files, str(folder / f"*.{suffix}"), person, where, options)

    return route


def read_files(source, person, where, options):
    reading = Reading(source, [X, Y], person, ReadOptions(globe=DOMAIN.bounds, **options), where)
    return take_in_batches(reading.batches(), DOMAIN)


def file_each(columns, folder):
    """No file has the ids, so the folder is emptied of the people of earlier tables."""
    for path in folder.glob("*.csv"):
        path.unlink()
    for row in rows_of(columns):
        path = folder / f"{zlib.crc32(repr(row.who).encode())}.csv"
        with path.open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([[Y, X]] * (not file.tell()) + [map(text, row[1:])])
    return partial(read_files, str(folder / "*.csv"), "file", (), {})


def write_csv(columns, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Row._fields, *(map(text, row) for row in rows_of(columns))])


def lines(form, header=None):
    """Text whose cells are not escaped, as GBIF's and many a script's are not."""

    def write(columns, path):
        rows = [[text(cell) or "" for cell in row] for row in rows_of(columns)]
        if any("\n" in row[0] for row in rows):
            raise UnwritableError
        top = header or form.format(*Row._fields)
        path.write_text("\n".join([top, *(form.format(*row) for row in rows)]), "utf-8")

    return write


def write_zipped_csv(columns, path):
    write_csv(columns, path.with_name("rows"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(path.with_name("rows"), "rows.csv")


def write_pandas_csv(columns, path):
    """Read with inferred types and saved again, which turns 007 into 7 or 7.0."""
    write_csv(columns, path)
    pd.read_csv(path).to_csv(path, index=False)


def write_arrows_reading(columns, path):
    """Arrow makes numbers of hexadecimal, in the files that hold nothing else."""
    write_csv(columns, path.with_name("rows.csv"))
    pq.write_table(pa.csv.read_csv(path.with_name("rows.csv")), path)


def write_json(columns, path):
    path.write_text("\n".join(json.dumps(row._asdict(), default=text) for row in rows_of(columns)))


def write_xlsx(columns, path):
    book = openpyxl.Workbook()
    for row in [Row._fields, *rows_of(columns)]:
        book.active.append([cell if type(cell) in (int, float) else text(cell) for cell in row])
    book.save(path)


def write_npy(columns, path):
    texts = {name: [str(text(cell)) for cell in cells] for name, cells in columns.items()}
    plain = {name: cells for name, cells in columns.items() if vector(cells).dtype != object}
    np.save(path, records(texts | plain), allow_pickle=False)


def write_wrapped_json(columns, path):
    rows = [row._asdict() for row in rows_of(columns)]
    path.write_text(json.dumps({"n": len(rows), "result": {"rows": rows}}, default=text))


def write_nested_json(columns, path):
    rows = [{X: x, Y: y, "user": {"id": who}} for who, y, x in rows_of(columns)]
    path.write_text(json.dumps(rows, default=text))


def statistical(write, **options):
    """A column is of numbers if all its cells are finite ones, and else of text."""

    def column(cells):
        if all(cell is None or (type(cell) in (int, float) and cell < np.inf) for cell in cells):
            return pd.Series(cells, dtype=float)
        return pd.Series([text(cell) or "" for cell in cells], dtype=object)

    return lambda columns, path: write(
        pd.DataFrame({name: column(cells) for name, cells in columns.items()}), path, **options
    )


def features(columns):
    return [
        {
            "type": "Feature",
            "properties": {WHO: who},
            "geometry": {"type": "Point", "coordinates": [x, y]},
        }
        for who, y, x in rows_of(columns)
    ]


def write_geojson(columns, path):
    path.write_text(
        json.dumps({"features": features(columns), "type": "FeatureCollection"}, default=text)
    )


def write_geojson_lines(columns, path):
    path.write_text("".join(json.dumps(one, default=text) + "\n" for one in features(columns)))


def write_kml(columns, path):
    marks = (
        f'<Placemark><ExtendedData><Data name="{WHO}"><value>{escape(text(who) or "")}</value>'
        f"</Data></ExtendedData><Point><coordinates>{escape(f'{x},{y}')}</coordinates></Point>"
        "</Placemark>"
        for who, y, x in rows_of(columns)
    )
    path.write_text(f"<kml><Document>{''.join(marks)}</Document></kml>", "utf-8")


def gzipped(write):
    def packed(columns, path):
        write(columns, path)
        path.write_bytes(gzip.compress(path.read_bytes()))

    return packed


def write_gpx(columns, path):
    points = (
        f"<wpt lon={quoteattr(str(x))} lat={quoteattr(str(y))}>"
        f"<name>{escape(text(who) or '')}</name></wpt>"
        for who, y, x in rows_of(columns)
    )
    path.write_text(f"<gpx>{''.join(points)}</gpx>", "utf-8")


def with_geometry(columns):
    shapes = [
        shapely.Point(x, y).wkb if type(x) is type(y) is float else None
        for _, y, x in rows_of(columns)
    ]
    return arrow({WHO: columns[WHO]}).append_column("g", pa.array(shapes, pa.binary()))


def write_geoparquet(columns, path):
    about = {
        "version": "1.0.0",
        "primary_column": "g",
        "columns": {"g": {"encoding": "WKB", "geometry_types": []}},
    }
    pq.write_table(with_geometry(columns).replace_schema_metadata({"geo": json.dumps(about)}), path)


def write_native_parquet(columns, path):
    with duckdb.connect() as database:
        rows = database.from_arrow(with_geometry(columns))
        query = f"SELECT {WHO}, ST_GeomFromWKB(g) AS g FROM rows"
        rows.query("rows", f"COPY ({query}) TO '{path}' (GEOPARQUET_VERSION 'NONE')")


def write_layer(columns, path):
    rows = with_geometry(columns)
    if rows[WHO].type not in (pa.int64(), pa.float64()):
        rows = rows.set_column(0, WHO, pa.array(map(text, columns[WHO]), pa.string()))
    path.unlink(missing_ok=True)
    options = {"SPATIAL_INDEX": "NO"}
    shapes = {"geometry_name": "g", "geometry_type": "Point", "crs": "EPSG:4326"}
    pyogrio.write_arrow(rows, path, layer_options=options, **shapes)


def write_zipped_shapefile(columns, path):
    write_layer(columns, path.with_name("rows.shp"))
    with zipfile.ZipFile(path, "w") as archive:
        for part in path.parent.glob("rows.*"):
            archive.write(part, f"export/{part.name}")


IN_MEMORY = {
    "lists": beside(list),
    "arrays": beside(vector, partial(inferred, np.array)),
    "pandas index": beside(lambda ids: inferred(pd.Index, ids)),
    "pandas categories": beside(lambda ids: inferred(pd.Categorical, ids)),
    "Arrow dictionary": beside(lambda ids: inferred(pa.array, ids).dictionary_encode()),
    "dict of columns": table(dict),
    "list of dicts": table(lambda columns: [row._asdict() for row in rows_of(columns)]),
    "named tuples": table(rows_of),
    "structured array": table(records),
    "pandas": table(pandas),
    "pandas, nullable": table(nullable),
    "pandas, objects": table(lambda columns: pd.DataFrame(columns, dtype=object)),
    "pandas on Arrow": table(lambda columns: arrow(columns).to_pandas(types_mapper=pd.ArrowDtype)),
    "Polars": table(polars),
    "Polars, lazy": table(lambda columns: polars(columns).lazy()),
    "Polars struct": table(lambda columns: polars(columns).to_struct()),
    "Arrow table": table(arrow),
    "Arrow views": table(viewed),
    "Arrow batch": table(lambda columns: arrow(columns).to_batches()[0]),
    "Arrow stream": table(lambda columns: arrow(columns).to_reader()),
    "Arrow struct": table(lambda columns: arrow(columns).to_struct_array()),
    "xarray Dataset": table(lambda c: xr.Dataset({k: ("row", vector(v)) for k, v in c.items()})),
    "xarray DataArray": table(labelled),
    "pandas, joined": loaded(lambda paths: pd.concat(map(pd.read_csv, paths))),
    "pandas, dates": loaded(lambda paths: pd.concat(map(with_dates, paths))),
    "Arrow's CSV, joined": loaded(lambda paths: pd.concat(map(by_arrow, paths))),
}
TYPED = IN_MEMORY | {
    "Dask frame": table(partitioned),
    "Dask of Arrow's CSV": loaded(partial(dask_of, by_arrow)),
    "Dask array": beside(list, lambda rows: da.from_array(np.array(rows, object), chunks=(5, 2))),
}
ROUTES = TYPED | {
    "CSV": files("csv", write_csv),
    "CSV by pandas": files("csv", write_pandas_csv),
    "CSV by Arrow": files("parquet", write_arrows_reading),
    "CSV, zipped": files("zip", write_zipped_csv),
    "CSV, wide": files("csv", lines("{},{},{}" + ",n" * 600)),
    "CSV, sifted": files("csv", write_csv, where=[Condition(WHO, False, "x")]),
    "CSV for each person": file_each,
    "TSV without quotes": files("tsv", lines("{}\t{}\t{}")),
    "aligned text": files("txt", lines("{:40}{:40}{}")),
    "R's table": files("txt", lines('"r" "{}" {} {}', f'"{WHO}" "{Y}" "{X}"')),
    "hemispheres": files("tsv", lines("{}\t{}N\t{}E", f"{WHO}\t{Y}\t{X}")),
    "WKT": files("tsv", lines("{0}\tPOINT ({2} {1})", f"{WHO}\tat"), point="at"),
    "Parquet": files("parquet", lambda columns, path: pq.write_table(arrow(columns), path)),
    "Parquet by pandas": files("parquet", lambda columns, path: pandas(columns).to_parquet(path)),
    "JSON": files("jsonl", write_json),
    "xlsx": files("xlsx", write_xlsx),
    "npy": files("npy", write_npy),
    "GeoJSON": files("geojson", write_geojson),
    "GPX": files("gpx", write_gpx, person="name"),
    "GeoParquet": files("parquet", write_geoparquet),
    "GeoPackage": files("gpkg", write_layer),
    "JSON under a key": files("json", write_wrapped_json),
    "JSON, nested": files("json", write_nested_json, person="user.id"),
    "SAS transport": files("xpt", statistical(pyreadstat.write_xport)),
    "Stata": files("dta", statistical(pyreadstat.write_dta)),
    "SPSS": files("sav", statistical(pyreadstat.write_sav, row_compress=True)),
    "GeoJSON named .json": files("json", write_geojson),
    "GeoJSON lines": files("geojsonl", write_geojson_lines),
    "GPX, compressed": files("gpx.gz", gzipped(write_gpx), person="name"),
    "KML": files("kml", write_kml),
    "Parquet's own geometry": files("parquet", write_native_parquet),
    "shapefile": files("shp", write_layer),
    "shapefile, zipped": files("zip", write_zipped_shapefile),
    "FlatGeobuf": files("fgb", write_layer),
}
