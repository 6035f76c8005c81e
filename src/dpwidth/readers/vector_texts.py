"""A basemap's lines and polygons in GeoJSON, TopoJSON or KML, each of which may be zipped.

Not through GDAL, which follows links in these formats to other files and URLs.
"""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from dpwidth.geometry.degrees import DEGREES
from dpwidth.readers import vector_geojson
from dpwidth.readers.vector_sources import FORMATS, GDAL_ENDINGS
from dpwidth.readers.vectors import Features, Wanted
from dpwidth.terms.arrays import Floats

_ENDINGS, _ARCHIVES = (*vector_geojson.ENDINGS, ".topojson", ".kml"), (".zip", ".kmz")
# An arc may be used any number of times, so a small file could fill the memory.
_MOST_CORNERS = 5 * 10**7
# Parsed, a long line takes 25 times its text.
_MOST_KML_BYTES = 10**8


class _TooLongError(Exception):
    pass


def text_layers(path: Path, wanted: Wanted) -> list[Features] | None:
    """A layer for the file or for each in an archive; or None if it is of another format."""
    if not path.is_file() or path.suffix.lower() not in (*_ENDINGS, *_ARCHIVES):
        return None
    try:
        found = [_layer(name, content, wanted) for name, content in _contents(path)]
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError):
        raise ValueError(f"cannot read {path}: unpack it, or get a whole copy") from None
    except UnicodeError:
        raise ValueError(f"the text in {path} is not UTF-8: save it as UTF-8") from None
    if found and all(layer is None for layer in found):
        raise ValueError(f"cannot read {path}: give KML, TopoJSON, {FORMATS}")
    return [layer for layer in found if layer is not None] or None


def _contents(path: Path) -> Iterator[tuple[PurePath, bytes]]:
    """An archive that has a data set for GDAL gives none, since its JSON is only about that."""
    if path.suffix.lower() not in _ARCHIVES:
        vector_geojson.check_size(path, path.stat().st_size)
        yield path, path.read_bytes()
        return
    with zipfile.ZipFile(path) as archive:
        named = {PurePosixPath(member.filename): member for member in archive.infolist()}
        if any(name.suffix.lower() in GDAL_ENDINGS for name in named):
            return
        own = [n for n in named if n.suffix.lower() in _ENDINGS and not n.name.startswith("._")]
        vector_geojson.check_size(path, sum(named[name].file_size for name in own))
        yield from ((name, archive.read(named[name])) for name in own)


def _layer(name: PurePath, content: bytes, wanted: Wanted) -> Features | None:
    if name.suffix.lower() == ".kml":
        from dpwidth.readers.geo.markup import xml_root

        if len(content) > _MOST_KML_BYTES:
            raise ValueError(f"{name} is over {_MOST_KML_BYTES // 10**6} MB: simplify it")
        # Some GIS programs use this prefix without declaring it.
        if b"xmlns:xsi" not in content:
            content = content.replace(b"<kml ", b'<kml xmlns:xsi="xsi" ', 1)
        return Features(_whole(name, _of_kml, xml_root(content, "kml")), DEGREES)
    whole = vector_geojson.loaded(name, content, None)
    if isinstance(whole, dict) and whole.get("type") == "Topology":
        shapes = _whole(name, _of_topology, whole)
        return Features(shapes, vector_geojson.crs_of(whole.get("crs"), shapes))
    collection = vector_geojson.as_collection(whole)
    return None if collection is None else vector_geojson.features_in(collection, wanted)


def _whole(name: PurePath, read: Callable[[Any], Iterator[Any]], parsed: Any) -> list[Any]:
    try:
        return list(read(parsed))
    except (*vector_geojson.DAMAGED, AttributeError):
        raise ValueError(f"a line or polygon in {name} is damaged: export it again") from None
    except _TooLongError:
        raise ValueError(f"{name} has over {_MOST_CORNERS:,} corners: simplify it") from None


def _of_kml(root: Element) -> Iterator[Any]:
    for line in root.iterfind(".//{*}LineString"):
        yield _line(_places(line))
    # A ring that is no polygon's is a line.
    for parent in ("Placemark", "MultiGeometry"):
        for ring in root.iterfind(f".//{{*}}{parent}/{{*}}LinearRing"):
            yield _line(_places(ring))
    for area in root.iterfind(".//{*}Polygon"):
        sides = (f"{{*}}{side}BoundaryIs/{{*}}LinearRing" for side in ("outer", "inner"))
        yield _area([_places(ring) for side in sides for ring in area.iterfind(side)])


def _places(shape: Element) -> Floats:
    """Spaces part the places, but some writers put them after commas too."""
    text = ",".join(map(str.strip, shape.findtext("{*}coordinates", "").split(",")))
    places = [part.split(",") for part in text.split()]
    if any(len(place) not in (2, 3) for place in places):
        raise ValueError
    return np.array([place[:2] for place in places], float).reshape(-1, 2)


def _of_topology(whole: dict[str, Any]) -> Iterator[Any]:
    arcs = [np.array([place[:2] for place in arc], float).reshape(-1, 2) for arc in whole["arcs"]]
    if moved := whole.get("transform"):
        arcs = [arc.cumsum(axis=0) * moved["scale"] + moved["translate"] for arc in arcs]
    corners = 0

    def joined(numbers: list[int]) -> Floats:
        """Each arc starts where the last ended. Arc ~k is arc k reversed."""
        nonlocal corners
        own = [arcs[k] if k >= 0 else arcs[~k][::-1] for k in numbers]
        if (corners := corners + sum(map(len, own))) > _MOST_CORNERS:
            raise _TooLongError
        return np.vstack([np.empty((0, 2)), *own[:1], *(arc[1:] for arc in own[1:])])

    waiting = list(whole["objects"].values())
    while waiting:
        kind, parts = (each := waiting.pop()).get("type"), each.get("arcs") or []
        if kind == "GeometryCollection":
            waiting += each["geometries"]
        elif kind in ("LineString", "MultiLineString"):
            yield from (_line(joined(own)) for own in ([parts] if kind == "LineString" else parts))
        elif kind in ("Polygon", "MultiPolygon"):
            for rings in [parts] if kind == "Polygon" else parts:
                yield _area([*map(joined, rings)])


def _line(places: Floats) -> Any:
    if not np.isfinite(places).all():
        raise ValueError
    return shapely.linestrings(places) if len(places) > 1 else None


def _area(rings: list[Floats]) -> Any:
    """Simplifying leaves some islands and lakes too few corners. Those are not drawn."""
    kept = [ring for ring in rings if _line(ring) is not None and len(ring) > 2]
    return shapely.Polygon(kept[0], kept[1:]) if kept and kept[0] is rings[0] else None
