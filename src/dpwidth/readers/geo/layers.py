"""GeoPackage and GeoParquet: typed tables with a column of geometries, read through Arrow."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dpwidth.readers.geo.rows import BATCH_ROWS, Rows, field_named
from dpwidth.readers.geometries import lonlat_of
from dpwidth.readers.tables.engine import path_literal
from dpwidth.readers.tables.names import shown
from dpwidth.terms.arrays import Column

_NO_CRS = "its points have no coordinate system: save it with one, such as EPSG:4326"


def read_geopackage(path: Path, person: str | None, layer: str | None) -> Iterator[Rows]:
    """The features of `layer`, which may be None if there is just one."""
    import pyarrow  # noqa: F401
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    # GDAL picks a driver by content, and some of its formats can point to other files or to URLs.
    if not _starts(path, b"SQLite format 3\0"):
        raise ValueError("it is not a GeoPackage: save it again, or give its true --format")
    # pyogrio parses a name as a URI, so a file with an odd one is handed over as bytes.
    source = str(path.resolve()) if _is_plain(path.resolve()) else path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            names = [name for name, kind in pyogrio.list_layers(source) if kind is not None]
            layer = _chosen(names, layer)
            info = pyogrio.read_info(source, layer=layer)
            if info["crs"] is None or "undefined" in info["crs"][:40].lower():
                raise ValueError(_NO_CRS)
            fields = [] if person is None else [field_named(person, list(info["fields"]))]
            meta, table = pyogrio.read_arrow(source, layer=layer, columns=fields)
    except (DataLayerError, DataSourceError, OSError):
        raise ValueError("it is not a GeoPackage, or is damaged: save it again") from None
    for batch in table.to_batches(BATCH_ROWS):
        columns = _from_wkb(batch[meta["geometry_name"] or "wkb_geometry"], info["crs"])
        yield Rows(columns, batch[fields[0]] if fields else [])


def is_geoparquet(path: Path) -> bool:
    """Whether a file is Parquet with GeoParquet's metadata. It needs no extra."""
    if not path.is_file() or not _starts(path, b"PAR1"):
        return False
    query = f"FROM parquet_kv_metadata({path_literal(path)}) WHERE key = 'geo'::BLOB"
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            return bool(connection.execute(query).fetchall())
    except duckdb.Error:
        # The table reader says what is wrong with it.
        return False


def read_geoparquet(path: Path, person: str | None) -> Iterator[Rows]:
    """The primary geometry column, stored as WKB or as GeoArrow points."""
    import pyarrow
    import pyarrow.parquet

    from dpwidth.terms.globe.projections import to_lonlat

    with path.open("rb") as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            name, encoding, crs = _geometry_column(table.metadata.metadata)
            names = table.schema_arrow.names
            fields = [] if person is None else [field_named(person, names)]
            for batch in table.iter_batches(
                BATCH_ROWS, columns=[field_named(name, names), *fields]
            ):
                stored = getattr(batch[name], "storage", batch[name])
                if encoding == "wkb":
                    columns = _from_wkb(stored, crs)
                else:
                    x, y, *_ = (axis.to_numpy(zero_copy_only=False) for axis in stored.flatten())
                    columns = to_lonlat(crs, x, y)
                yield Rows(columns, batch[fields[0]] if fields else [])
        except (pyarrow.ArrowException, OSError):
            raise ValueError("it is not Parquet, or is damaged: save it again") from None


def _geometry_column(metadata: Any) -> tuple[str, str, Any]:
    try:
        geo = json.loads(metadata[b"geo"])
        name = geo["primary_column"]
        encoding = geo["columns"][name]["encoding"].lower()
        crs = geo["columns"][name].get("crs", "OGC:CRS84")
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ValueError("it lacks GeoParquet's metadata: save it again as GeoParquet") from None
    if encoding not in ("wkb", "point"):
        raise ValueError(f"its geometries are {shown(encoding)}: save them as points")
    if crs is None:
        raise ValueError(_NO_CRS)
    return name, encoding, crs


def _from_wkb(stored: Any, crs: Any) -> list[Column]:
    import shapely

    cells = np.fromiter(stored.to_pylist(), object, len(stored))
    with np.errstate(all="ignore"):
        try:
            geometries = shapely.from_wkb(cells, on_invalid="ignore")
        except NotImplementedError:
            # Shapely refuses a whole array for one curve in it.
            geometries = np.fromiter(map(_uncurved, cells), object, len(cells))
    return lonlat_of(geometries, crs)


def _uncurved(cell: bytes | None) -> Any:
    import shapely

    try:
        return shapely.from_wkb(cell, on_invalid="ignore")
    except NotImplementedError:
        return None


def _chosen(names: list[str], layer: str | None) -> str:
    if not names:
        raise ValueError("it has no layer of geometries: save the points as one")
    if layer in names or (layer is None and len(names) == 1):
        return layer or names[0]
    raise ValueError(f"its layers are {', '.join(map(shown, names))}: pick one with --layer")


def _starts(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


def _is_plain(path: Path) -> bool:
    return path.suffix.lower() == ".gpkg" and not {*"!?#;"} & {*str(path)}
