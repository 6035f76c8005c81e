"""A file of features that GDAL reads, with every field and id as the file has it."""

import struct
import warnings
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import shapely

from dpwidth.readers.tables.encodings import iconv_name
from dpwidth.readers.vector_sources import FORMATS, sources
from dpwidth.readers.vectors import Features, Opening, Wanted
from dpwidth.terms.fields import Field, free_name

try:
    import pyarrow
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError
except ImportError as error:
    raise ImportError(
        "any vector file but GeoJSON needs pyogrio: pip install 'dpwidth[geo]'"
    ) from error

# What a GeoPackage calls its row numbers, unless its maker has a key of their own.
_ROW_NUMBERS = "fid"
# A point in little-endian well-known binary.
_POINT = np.dtype([("order", "u1"), ("type", "<u4"), ("place", "<f8", 2)])
# Arrow's names for the types that a field's values would not show.
_TYPES = {"int16": "int16", "int32": "int32", "float": "float32"}
_TYPES_IF_EMPTY = {"bool": "bool", "int64": "int64", "double": "float64", "date32[day]": "date"}


def read(path: Path, wanted: Wanted, opening: Opening) -> list[Features]:
    """The features of each chosen layer in a file on this machine."""
    try:
        # GDAL warns of open rings, which are closed here, and of options meant for other formats.
        with warnings.catch_warnings(action="ignore"):
            return [_read(path, wanted, *each, opening) for each in _chosen(path, opening)]
    except pyarrow.ArrowInvalid as error:
        raise UnicodeError(error) from None
    except (
        DataLayerError,
        DataSourceError,
        OSError,
        zipfile.BadZipFile,
        shapely.errors.GEOSException,
    ):
        raise ValueError(f"cannot read {path}: give {FORMATS}") from None


def _chosen(path: Path, opening: Opening) -> list[tuple[str, str]]:
    """For each layer, what GDAL is to open, and its name in that."""
    layers = [
        (source, name)
        for source in sources(path)
        for name, shapes in pyogrio.list_layers(source)
        if shapes is not None
    ]
    if not layers:
        raise ValueError(f"{path} has no geometry: give a file of polygons")
    chosen = [each for each in layers if opening.layer in (None, each[1])]
    if opening.every_layer or len(chosen) == 1:
        return chosen
    remedy = "save the one that you want as a file of its own"
    if opening.flags and (opening.layer is None or not chosen):
        remedy = f"name one with {opening.flag('layer')}"
    names = ", ".join(name for _, name in layers)
    raise ValueError(f"one layer of {path} is needed, and it has {names}: {remedy}")


def _read(path: Path, wanted: Wanted, source: str, layer: str, opening: Opening) -> Features:
    options = {"layer": layer, "DATE_AS_STRING": "YES"}
    encoding = opening.encoding and iconv_name(opening.encoding)
    info = pyogrio.read_info(source, **options)
    wanted.check(info["features"])
    is_shapefile = info["driver"] == "ESRI Shapefile"
    names = wanted.among(info["fields"])
    plain = _points(source, names, options) if names and info["geometry_type"] == "Point" else None
    if plain is not None and len(plain.shapes) == info["features"]:
        return plain._replace(crs=info["crs"])
    # Only this reader turns arcs into chords.
    _, ids, binary, values = pyogrio.raw.read(source, columns=names, return_fids=True, **options)
    if len(ids) < info["features"] or (is_shapefile and _is_cut_short(path, layer)):
        raise ValueError(f"{path} is cut short, and some features are lost: get a whole copy")
    shapes = shapely.from_wkb(binary, on_invalid="fix")
    if (lost := shapely.is_missing(shapes) & binary.astype(bool)).any():
        raise ValueError(f"feature {lost.argmax() + 1} of {path} has too few corners: mend it")
    if wanted.fields is not None:
        return Features(shapes, info["crs"], dict(zip(names, values, strict=True)))
    if encoding is not None and not is_shapefile:
        flag = opening.flag("encoding")
        raise ValueError(f"{flag} is for a shapefile, and {path} is none: leave it out")
    fields = _fields(source, encoding, options) if len(info["fields"]) else {}
    if any(len(column.values) != len(ids) for column in fields.values()):
        raise ValueError(f"{path} lacks the fields of some features: get a whole copy")
    key = _id_name(ids, info, fields)
    own = {} if key is None else {key: Field.of(ids.tolist())}
    return Features(shapes, info["crs"], own | fields, key)


def _points(source: str, names: list[str], options: dict[str, str]) -> Features | None:
    """If every feature is a plain point, their places, which are far quicker than geometries."""
    meta, table = pyogrio.read_arrow(source, columns=names, **options)
    cells = table[meta["geometry_name"] or "wkb_geometry"].to_pylist()
    if not cells or None in cells or set(map(len, cells)) != {_POINT.itemsize}:
        return None
    points = np.frombuffer(b"".join(cells), _POINT)
    if not ((points["order"] == 1) & (points["type"] == 1)).all():
        return None
    return Features(points["place"], None, {name: table[name].to_numpy() for name in names})


def _fields(source: str, encoding: str | None, options: dict[str, str]) -> dict[str, Field]:
    """They are read through Arrow. Pandas would make whole numbers floats if one were missing."""
    _, table = pyogrio.read_arrow(source, read_geometry=False, encoding=encoding, **options)
    table.validate(full=True)
    fields: dict[str, Field] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        types = _TYPES | (_TYPES_IF_EMPTY if column.null_count == len(column) else {})
        kind, values = Field.of(column.to_pylist())
        own = Field(types.get(str(column.type), kind), values)
        fields[free_name(name, fields) if name in fields else name] = own
    return fields


def _is_cut_short(path: Path, layer: str) -> bool:
    """GDAL would give the lost features no geometry. `path` may be an archive or a folder."""
    name = f"{layer}.shp".lower()
    if path.is_file() and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if Path(m.filename).name.lower() == name]
            return any(_lacks_bytes(archive.open(member), member.file_size) for member in members)
    parts = (path if path.is_dir() else path.parent).iterdir()
    return any(
        _lacks_bytes(p.open("rb"), p.stat().st_size) for p in parts if p.name.lower() == name
    )


def _lacks_bytes(shp: IO[bytes], size: int) -> bool:
    """A .shp states its length in 16-bit words."""
    with shp:
        [words] = struct.unpack(">24xI", shp.read(28))
    return bool(2 * words > size)


def _id_name(ids: Any, info: dict[str, Any], fields: dict[str, Field]) -> str | None:
    """A name for the features' own ids, unless they only number the rows or are a field already."""
    key, places = info["fid_column"], np.arange(len(ids))
    is_numbering = key.rstrip("_") == _ROW_NUMBERS and (ids == places + 1).all()
    own = key and key not in fields and not is_numbering
    return free_name(key or "id", fields) if own or not fields else None
