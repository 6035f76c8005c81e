"""GeoJSON. GDAL would infer an id's type from other rows, and follow a link to a CRS."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dpwidth.readers.geo.rows import Rows
from dpwidth.readers.tables.names import fold, unknown_column
from dpwidth.readers.values import numbers_in


def read(path: Path, person: str | None) -> Iterator[Rows]:
    """One row a feature. `person` names a property, or else "id" is the feature's own."""
    from dpwidth.terms.globe.projections import to_lonlat

    try:
        whole = json.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError):
        raise ValueError("it is not one JSON document in UTF-8: save it again as GeoJSON") from None
    features = [whole] if _member(whole, "type") == "Feature" else _member(whole, "features")
    if not isinstance(features, list):
        raise ValueError("it is not a GeoJSON FeatureCollection: save it with one Feature a point")
    places = [_place(feature) for feature in features]
    x, y = (numbers_in([place[axis] for place in places], "coordinates") for axis in (0, 1))
    people, id_places = ([], frozenset[str]()) if person is None else _people(features, person)
    yield Rows(to_lonlat(_crs(whole), x, y), people, id_places)


def _member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _place(feature: Any) -> list[Any]:
    geometry = _member(feature, "geometry")
    position = _member(geometry, "coordinates")
    if _member(geometry, "type") == "Point" and isinstance(position, list) and len(position) >= 2:
        return [None if isinstance(value, bool) else value for value in position]
    return [None, None]


def _people(features: list[Any], person: str) -> tuple[list[Any], frozenset[str]]:
    people, places, seen, wanted = [], set(), dict[str, str](), fold(person)
    for feature in features:
        properties = _member(feature, "properties")
        fields = properties if isinstance(properties, dict) else {}
        seen |= {name: fold(name) for name in fields if name not in seen}
        alike = [person] if person in fields else sorted(n for n in fields if seen[n] == wanted)
        own = _member(feature, "id") if wanted == "id" else None
        people.append(fields[alike[0]] if alike else own)
        if alike or own is not None:
            places.add("property" if alike else "feature")
    if features and not places:
        raise unknown_column(list(seen), person)
    return people, frozenset(places if wanted == "id" else ())


def _crs(whole: dict[str, Any]) -> str:
    """WGS 84, unless the file names another in the way of GeoJSON before RFC 7946."""
    if whole.get("crs") is None:
        return "OGC:CRS84"
    name = _member(_member(whole["crs"], "properties"), "name")
    if not isinstance(name, str):
        raise ValueError("its crs has no name, and links are never followed: save it in WGS 84")
    return name
