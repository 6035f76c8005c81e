"""Public features in GeoJSON, with every value as the file writes it.

GDAL would renumber ids that repeat, turn mixed values into one type, and drop damaged features
and parts of them without a word.
"""

import json
import re
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.degrees import DEGREES, could_be_degrees
from dpwidth.readers.vectors import Features, Wanted
from dpwidth.terms.fields import Field, free_name

ENDINGS = (".geojson", ".json", ".geojsonl", ".geojsons", ".geojsonseq")
# The most corners that are taken fit in this, written in full.
_MOST_BYTES = 10**9
_BETWEEN = re.compile(r"[\s\x1e]*")
_AREAS = ("Polygon", "MultiPolygon")
_SHAPES = (*_AREAS, "LineString", "MultiLineString", "GeometryCollection")
DAMAGED = (ValueError, TypeError, LookupError, OverflowError, shapely.errors.ShapelyError)


def parsed(path: Path, encoding: str | None) -> dict[str, Any] | None:
    """The file as a FeatureCollection, or None if it is another kind of JSON, such as TopoJSON."""
    check_size(path, path.stat().st_size)
    return as_collection(loaded(path, path.read_bytes(), encoding))


def check_size(path: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise ValueError(f"{path} is over 1 GB: simplify its shapes, or give a GeoPackage")


def loaded(path: PurePath, content: bytes, encoding: str | None) -> Any:
    """A file's JSON, of any kind."""
    try:
        text = content.decode(encoding or json.detect_encoding(content)).removeprefix("\ufeff")
        return _decoded(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"cannot read {path}, whose JSON is damaged or cut short at line "
            f"{error.lineno}, column {error.colno}: mend it there, or get a whole copy"
        ) from None
    except RecursionError:
        raise ValueError(f"cannot read {path}: it is nested too deep") from None


def as_collection(whole: Any) -> dict[str, Any] | None:
    if isinstance(whole, shapely.Geometry) or _type(whole) in _SHAPES:
        return {"features": [{"geometry": whole}]}
    if _type(whole) == "Feature":
        return {"features": [whole], "crs": whole.get("crs")}
    return whole if _type(whole) == "FeatureCollection" else None


def _decoded(text: str) -> Any:
    """One value; or several, such as a feature a line, as a FeatureCollection."""
    decoder, end = json.JSONDecoder(object_hook=_early, strict=False), 0
    values: list[Any] = []
    while (gap := _BETWEEN.match(text, end)) and (gap.end() < len(text) or not values):
        value, end = decoder.raw_decode(text, gap.end())
        values.append(value)
    if len(values) == 1:
        return values[0]
    features = [each if _type(each) == "Feature" else {"geometry": each} for each in values]
    return {"type": "FeatureCollection", "features": features}


def features_in(collection: dict[str, Any], wanted: Wanted) -> Features:
    """The features of what `parsed` gave."""
    if not isinstance(features := collection.get("features"), list):
        raise ValueError("the list of features is missing: give a whole FeatureCollection")
    wanted.check(len(features))
    shapes, rows = [], []
    for number, feature in enumerate(features, 1):
        try:
            shapes.append(_shape(feature["geometry"]) if "geometry" in feature else None)
            rows.append({**(feature.get("properties") or {})})
        except (*DAMAGED, AttributeError):
            raise ValueError(
                f"feature {number} is damaged: its coordinates must all be numbers, and a ring "
                "needs three corners"
            ) from None
    names = dict.fromkeys(name for row in rows for name in row)
    if wanted.fields is not None:
        own = {name: [row.get(name) for row in rows] for name in wanted.among(names)}
        return Features(shapes, crs_of(collection.get("crs"), shapes), own)
    fields = {name: Field.of(row.get(name) for row in rows) for name in names}
    ids, key = Field.of(feature.get("id") for feature in features), None
    if any(value is not None for value in ids.values):
        key = next((name for name in ("id", *list(names)[:1]) if fields.get(name) == ids), None)
        key = key or free_name("id", fields)
        fields = {key: ids} | fields
    return Features(shapes, crs_of(collection.get("crs"), shapes), fields, key)


def _type(value: Any) -> Any:
    return value.get("type") if isinstance(value, dict) else None


def _early(value: dict[str, Any]) -> Any:
    """An area as soon as it is parsed, since lists of its corners take ten times the memory."""
    if value.keys() == {"type", "coordinates"} and value["type"] in _AREAS:
        with suppress(*DAMAGED):
            return _shape(value)
    return value


def _shape(geometry: Any) -> Any:
    if geometry is None or isinstance(geometry, shapely.Geometry):
        return geometry
    if geometry["type"] == "GeometryCollection":
        return shapely.GeometryCollection([_shape(part) for part in geometry["geometries"]])
    if geometry["type"] == "Point":
        return shapely.points(*map(float, geometry["coordinates"][:2]))
    if geometry["type"] not in _AREAS:
        return shapely.from_geojson(json.dumps(geometry))
    if not geometry["coordinates"]:
        return None
    if geometry["type"] == "Polygon":
        return _polygon(geometry["coordinates"])
    return shapely.multipolygons([_polygon(rings) for rings in geometry["coordinates"]])


def _polygon(rings: list[Any]) -> Any:
    """Shapely closes a ring that is open. Heights are kept if every corner has one."""
    closed = []
    for ring in rings:
        size = min(3, *map(len, ring))
        corners = np.array(ring if max(map(len, ring)) == size else [c[:size] for c in ring], float)
        is_closed = ring[0] == ring[-1]
        if corners.ndim != 2 or len(corners) < 3 + is_closed or not np.isfinite(corners).all():
            raise ValueError
        closed.append(shapely.linearrings(corners))
    return shapely.polygons(closed[0], closed[1:] or None)


def crs_of(named: Any, shapes: list[Any]) -> str | None:
    """The standard has degrees only, but tools write any units, and some name their system."""
    own = named.get("properties") if isinstance(named, dict) else None
    if isinstance(own, dict) and "code" in own:
        return f"EPSG:{own['code']}"
    if isinstance(own, dict) and not str(own.get("name", "CRS84")).endswith("CRS84"):
        return str(own["name"])
    return DEGREES if could_be_degrees(np.array(shapes, object)).all() else None
