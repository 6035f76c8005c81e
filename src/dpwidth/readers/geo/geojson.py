"""GeoJSON, as one document or a feature a line.

Not through GDAL, which infers a property's type from other features, and follows a link to a CRS.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from dpwidth.readers.geo.properties import Fields, with_fields
from dpwidth.readers.geo.rows import Features, Wanted
from dpwidth.readers.tables.names import fold
from dpwidth.readers.tables.not_text import undecodable
from dpwidth.readers.value_cells import numbers_in_file
from dpwidth.terms.arrays import Column

# RFC 8142 puts a record separator before each feature.
_BETWEEN = re.compile(r"[\s\x1e\ufeff]*")
_FEATURE = re.compile(r'"type"\s*:\s*"Feature(Collection)?"')
_FRAME = ("type", "geometry", "properties", "bbox", "crs")
_GEOMETRIES = re.compile("(Multi)?(Point|LineString|Polygon)|GeometryCollection")


def read(data: bytes, wanted: Wanted) -> Features:
    """One row a feature. A field is a property, or else a member of the feature, such as "id"."""
    encoding = wanted.encoding or "utf-8"
    try:
        documents = list(_documents(data.decode(encoding)))
    except UnicodeError:
        raise undecodable(encoding) from None
    except (ValueError, RecursionError) as error:
        near = f" near line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ValueError(f"it is not valid JSON{near}: save it again as GeoJSON") from None
    # The first record tells GeoJSON from plain records, which may have a "type" of their own.
    if len(set(map(_is_declared, documents))) > 1:
        raise ValueError(
            "some of its records are features and some are not: make them all features, or give "
            "--format jsonl if they are plain records"
        )
    features = [found for document in documents or [None] for found in _features(document)]
    places = _places(features, wanted.crs)
    return with_fields(places, [_fields(feature) for feature, _ in features], wanted)


def starts_like(head: str) -> bool:
    """Whether JSON that starts so is GeoJSON. A first record that is there whole says it."""
    try:
        first = next(_documents(head.lstrip("\ufeff \t\r\n[")), None)
    except (ValueError, RecursionError):
        return bool(_FEATURE.search(head))
    return _is_declared(first)


def _is_declared(document: Any) -> bool:
    return _member(document, "type") in ("Feature", "FeatureCollection")


def _documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        yield from document if isinstance(document, list) else [document]


def _member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _features(document: Any) -> list[tuple[Any, Any]]:
    """Each feature, with the crs of its collection."""
    kind, features = _member(document, "type"), _member(document, "features")
    if kind == "Feature":
        return [(document, None)]
    if isinstance(features, list):
        return [(feature, document.get("crs")) for feature in features]
    if isinstance(kind, str) and _GEOMETRIES.fullmatch(kind):
        return [({"geometry": document}, None)]
    raise ValueError(
        "it is not a GeoJSON FeatureCollection, nor one Feature a line: save it so, or give "
        "--format jsonl if it holds plain records"
    )


def _fields(feature: Any) -> Fields:
    properties = _member(feature, "properties")
    members = feature.items() if isinstance(feature, dict) else ()
    own = {fold(name): cell for name, cell in members if name not in _FRAME and cell is not None}
    return Fields(properties if isinstance(properties, dict) else {}, own)


def _places(features: list[tuple[Any, Any]], target: str | None) -> list[Column]:
    from dpwidth.terms.globe.system import reprojected

    positions, rows_in = [], defaultdict(list)
    for row, (feature, crs) in enumerate(features):
        position, crs = _point(_member(feature, "geometry"), _member(feature, "crs") or crs)
        positions.append([None if isinstance(v, bool) else v for v in [*position[:3], *[None] * 3]])
        rows_in[_crs_name(crs)].append(row)
    x, y, z = (numbers_in_file([p[axis] for p in positions], "coordinates") for axis in range(3))
    places = np.empty((2, len(features)))
    for name, rows in rows_in.items():
        places[:, rows] = reprojected(name, target, x[rows], y[rows], z[rows])
    return list(places)


def _point(geometry: Any, crs: Any) -> tuple[list[Any], Any]:
    """The position of a geometry that is one point, and the innermost crs."""
    kind, position = _member(geometry, "type"), _member(geometry, "coordinates")
    crs = _member(geometry, "crs") or crs
    if kind == "GeometryCollection":
        return _point(_sole(_member(geometry, "geometries")), crs)
    position = position if kind == "Point" else _sole(position) if kind == "MultiPoint" else None
    return position if isinstance(position, list) else [], crs


def _sole(parts: Any) -> Any:
    return parts[0] if isinstance(parts, list) and len(parts) == 1 else None


def _crs_name(crs: Any) -> str:
    """WGS 84, unless another is named in the ways of GeoJSON before RFC 7946."""
    if crs is None:
        return "OGC:CRS84"
    about = _member(crs, "properties")
    if _member(crs, "type") == "EPSG":
        return f"EPSG:{_member(about, 'code')}"
    name = crs if isinstance(crs, str) else _member(about, "name")
    if not isinstance(name, str):
        raise ValueError("its crs has no name, and links are never followed: save it in WGS 84")
    return name
