"""GPX 1.0 and 1.1: every track point, route point and waypoint is a row."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from dpwidth.readers.geo.rows import Rows, field_named

_POINTS = {"trk": "{*}trkseg/{*}trkpt", "rte": "{*}rtept", "wpt": "."}


def read(path: Path, person: str | None) -> Iterator[Rows]:
    """`person` is "file", or "name" for the name of a point's track, route or waypoint."""
    by_file = person is None or field_named(person, ["file", "name"]) == "file"
    try:
        # ElementTree loads no external entity, and Expat limits the growth of internal ones.
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML ({error}): export it again") from None
    if _tag(root) != "gpx":
        raise ValueError("it is XML but not GPX: export it as GPX")
    places, people = [], []
    for part in root:
        if _tag(part) in _POINTS:
            points = part.findall(_POINTS[_tag(part)])
            places += [(_number(point.get("lon")), _number(point.get("lat"))) for point in points]
            people += [str(path) if by_file else part.findtext("{*}name")] * len(points)
    yield Rows(list(np.array(places, np.float64).reshape(-1, 2).T), people)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _number(text: str | None) -> float:
    try:
        return float(text or "")
    except ValueError:
        return math.nan
