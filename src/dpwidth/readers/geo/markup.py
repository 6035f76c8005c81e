"""GPX and KML.

Not through GDAL, which reads a coordinate that is no number as 0, and finds the fields of one
placemark by those before it.
"""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from dpwidth.readers.geo.properties import Fields, with_fields
from dpwidth.readers.geo.rows import Features, Wanted, field_named
from dpwidth.readers.tables.further import refuse_further
from dpwidth.readers.tables.names import fold
from dpwidth.readers.value_cells import numbers_in_file
from dpwidth.terms.arrays import Column

_GPX_POINTS = {"trk": "{*}trkseg/{*}trkpt", "rte": "{*}rtept", "wpt": "."}
_KML_SHAPES = {"Point", "LineString", "LinearRing", "Polygon", "Model", "Track"}
_KML_FRAME = {*_KML_SHAPES, "MultiGeometry", "ExtendedData"}


def read_gpx(data: bytes, wanted: Wanted) -> Features:
    """Every track point, route point and waypoint. It has its "time", and its whole's "name"."""
    request = wanted.among(["name"])
    fields = [field_named(name, ["name", "time"]) for name in request.keyed]
    points, names = [], []
    for part in xml_root(data, "gpx"):
        if _tag(part) in _GPX_POINTS:
            found = part.findall(_GPX_POINTS[_tag(part)])
            points += found
            names += [part.findtext("{*}name")] * len(found)
    columns = [
        numbers_in_file([point.get(axis) for point in points], axis) for axis in ("lon", "lat")
    ]
    cells = [names if f == "name" else [p.findtext("{*}time") for p in points] for f in fields]
    return Features(request, _placed(columns, wanted), cells)


def read_kml(data: bytes, wanted: Wanted) -> Features:
    """Every placemark, in any folder. A field is in its extended data, or else is its own."""
    root = xml_root(data, "kml")
    marks = root.findall(".//{*}Placemark")
    # A folder for each person says as much as a field does.
    if len(root.findall(".//{*}Placemark/..")) > 1:
        refuse_further(wanted.request, ["Folder"])
    positions = [_position(mark) for mark in marks]
    columns = [numbers_in_file([p[axis] for p in positions], "coordinates") for axis in (0, 1)]
    return with_fields(_placed(columns, wanted), [*map(_fields, marks)], wanted)


def _placed(degrees: list[Column], wanted: Wanted) -> list[Column]:
    from dpwidth.terms.globe.system import DEGREES, reprojected

    return reprojected(DEGREES, wanted.crs, *degrees)


def xml_root(data: bytes, kind: str) -> Element:
    try:
        # ElementTree loads no external entity, and Expat limits the growth of internal ones.
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ValueError(f"it is not well-formed XML ({error}): export it again") from None
    if _tag(root) != kind:
        raise ValueError(f"it is XML but not {kind.upper()}: export it as {kind.upper()}")
    return root


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _position(mark: Element) -> list[str]:
    shapes = [part for part in mark.iter() if _tag(part) in _KML_SHAPES]
    is_point = len(shapes) == 1 and _tag(shapes[0]) == "Point"
    text = shapes[0].findtext("{*}coordinates", "") if is_point else ""
    # More parts are several positions, or numbers with decimal commas.
    parts = [part.strip() for part in text.split(",")]
    return parts if len(parts) in (2, 3) and not re.search(r"\s", "".join(parts)) else ["", ""]


def _fields(mark: Element) -> Fields:
    plain = mark.iterfind("{*}ExtendedData/{*}Data")
    typed = mark.iterfind("{*}ExtendedData/{*}SchemaData/{*}SimpleData")
    properties = {data.get("name", ""): data.findtext("{*}value") for data in plain}
    properties |= {data.get("name", ""): data.text for data in typed}
    parts = (part for part in mark if _tag(part) not in _KML_FRAME)
    own: dict[str, str | None] = {fold(_tag(part)): "".join(part.itertext()) for part in parts}
    own["id"] = mark.get("id")
    return Fields(properties, {name: text for name, text in own.items() if text is not None})
