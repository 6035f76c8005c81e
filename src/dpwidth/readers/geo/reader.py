"""Choosing the reader for each file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers import id_columns
from dpwidth.readers.geo import geojson, gpx, layers
from dpwidth.readers.geo.rows import Rows
from dpwidth.readers.tables import source_files, steady_files
from dpwidth.terms.globe.names import names_geometry

_FORMATS = ("geojson", "gpkg", "gpx", "geoparquet")


def holds_geometry(source: str, columns: Sequence[str], format: str | None = None) -> bool:
    """Whether `source` is for this reader. GeoParquet is a plain table to other column names."""
    if format in _FORMATS:
        return True
    if format not in (None, "parquet"):
        return False
    paths = source_files(source)
    if format is None and any(_suffix(path) in _FORMATS[:3] for path in paths):
        return True
    return names_geometry(columns) and any(map(layers.is_geoparquet, paths[:1]))


def read_batches(
    source: str,
    columns: Sequence[str],
    person: str | None,
    *,
    lonlat: bool,
    format: str | None = None,
    layer: str | None = None,
) -> Iterator[Batch]:
    """The points of a file or a glob; at least one batch. A ValueError may come at any time."""
    if not (lonlat and names_geometry(columns)):
        raise ValueError(
            f"{source} holds points on the globe: give --lonlat --bound longitude=WEST:EAST "
            "--bound latitude=SOUTH:NORTH"
        )
    id_places = set[str]()
    with steady_files(source) as paths:
        if not paths:
            raise ValueError(f"{format} is not read from standard input: name the file")
        yield Batch([np.empty(0), np.empty(0)], None if person is None else id_columns.read([]))
        for path in paths:
            try:
                for rows in _read(path, format or _suffix(path), person, layer):
                    id_places |= rows.id_places
                    _refuse_two_places(id_places)
                    ids = None if person is None else id_columns.read(rows.people)
                    yield Batch(rows.columns, ids)
            except ValueError as error:
                raise ValueError(f"cannot read {path}: {error}") from None
            except ImportError as error:
                raise ImportError(
                    f"reading {path} needs {error.name}: run pip install 'dpwidth[geo]'"
                ) from None


def _refuse_two_places(id_places: set[str]) -> None:
    """A feature's own id is often a serial number, which would make each of its rows a person."""
    if len(id_places) > 1:
        raise ValueError(
            "some features have a property 'id' and others only an id of their own, which could "
            "split a person: give all of them the property, with null where it is unknown"
        )


def _read(path: Path, format: str, person: str | None, layer: str | None) -> Iterator[Rows]:
    if format == "gpkg":
        return layers.read_geopackage(path, person, layer)
    if layer is not None:
        raise ValueError("only a GeoPackage has layers: leave --layer out")
    if format == "geojson":
        return geojson.read(path, person)
    if format == "gpx":
        return gpx.read(path, person)
    return layers.read_geoparquet(path, person)


def _suffix(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
