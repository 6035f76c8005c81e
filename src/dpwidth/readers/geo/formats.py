"""Which files hold geometries, and in what format."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from dpwidth.readers.geo import geojson, geoparquet
from dpwidth.readers.tables import archives, source_files
from dpwidth.readers.tables.sources import plain_suffix
from dpwidth.readers.tables.text import DAMAGE, open_text
from dpwidth.terms.globe.names import names_geometry, names_projected_geometry

FORMATS = ("geojson", "geoparquet", "gpkg", "gpx", "kml", "shp", "fgb")

_SUFFIXES = {
    **{f".{name}": name for name in FORMATS if name != "geoparquet"},
    **dict.fromkeys([".geojsonl", ".geojsons", ".geojsonseq"], "geojson"),
    ".kmz": "kml",
}
_JSON = (".json", ".jsonl", ".ndjson")
_HEAD_SIGNS = 2**16


def holds_geometry(
    source: str, columns: Sequence[str], format: str | None = None, crs: str | None = None
) -> bool:
    """Whether `source` is for this reader. Each reader refuses a file that is for the other."""
    if format not in (None, "parquet"):
        return format in FORMATS
    paths = source_files(source)
    if format is None and any(named_format(path) for path in paths):
        return True
    return any(format_of(path, columns, format, crs) for path in paths[:1])


def format_of(
    path: Path, columns: Sequence[str], format: str | None, crs: str | None = None
) -> str | None:
    """The format in which a file holds these columns as geometries, if it does."""
    if format in FORMATS:
        return format
    if format is None and (named := named_format(path)):
        return named
    if not path.is_file():
        return None
    # The table reader says what is wrong with a file that cannot be opened.
    with suppress(*DAMAGE, OSError, ValueError):
        if format is None and archives.is_archive(path):
            return next(filter(None, map(named_format, archives.members(path))), None)
        if crs is not None and names_projected_geometry(columns):
            return "geoparquet" if geoparquet.stands_for(path, columns) else None
        if not names_geometry(columns):
            return None
        if format is None and plain_suffix(path) in _JSON:
            with open_text(path, "utf-8") as text:
                return "geojson" if geojson.starts_like(text.read(_HEAD_SIGNS)) else None
        return "geoparquet" if geoparquet.stands_for(path, columns) else None
    return None


def named_format(path: PurePath) -> str | None:
    """The format that a file's name declares."""
    return _SUFFIXES.get(plain_suffix(path))
