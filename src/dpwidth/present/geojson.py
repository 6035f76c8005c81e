"""Releases on the globe as RFC 7946 GeoJSON, with the guarantee in each feature's properties."""

import json
from typing import Any

import numpy as np

from dpwidth.releases import Box, Fattening, Release, Slab
from dpwidth.releases.description import Description
from dpwidth.releases.outline import Density, Outline
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# They are in metres on the plane, or say what format the release's own JSON has.
_LEFT_OUT = ("low", "high", "format", "format_version", "lonlat")


def check_mappable(kind: str, domain: Domain) -> None:
    """Raise unless a release of this kind, with these bounds, has a shape on the globe."""
    if kind in ("width", "diameter"):
        raise ValueError(
            f"a {kind} is a number with no place on a map: save it as .json, or release a slab"
        )
    if domain.plane is None:
        raise ValueError(
            "GeoJSON needs a release in longitude and latitude: make it with --lonlat "
            "(lonlat=True in Python)"
        )


def to_geojson(release: Release) -> dict[str, Any]:
    """A Feature; for a description or a density, a FeatureCollection of its shapes or cells."""
    check_mappable(release.kind, release.domain)
    match release:
        case Slab():
            return _feature(release, _strip(release), _properties(release))
        case Box():
            sides = dict(zip(("width", "length"), release.widths.tolist(), strict=True))
            return _feature(release, release.corners, _properties(release) | sides)
        case Fattening():
            return to_geojson(release.box)
        case Outline():
            return _feature(release, release.vertices, _properties(release))
        case Density():
            return _collection(_cells(release))
        case Description():
            parts = [to_geojson(part) for part in (release.box, release.outline) if part]
            for part in parts:
                part["properties"] |= {
                    "count": release.count,
                    "count_error": release.count_error,
                    "diameter": release.diameter.diameter,
                    "total_epsilon": release.epsilon,
                }
            return _collection(parts)
    raise ValueError(f"a {release.kind} has no place on a map: save it as .json")


def dumps(release: Release) -> str:
    """The text of a .geojson file. It is always a FeatureCollection, which every map tool opens."""
    shape = to_geojson(release)
    whole = _collection([shape]) if shape["type"] == "Feature" else shape
    return json.dumps(whole, allow_nan=False) + "\n"


def _collection(features: list[dict[str, Any]]) -> dict[str, Any]:
    return {"type": "FeatureCollection", "features": features}


def _feature(release: Release, corners: Floats, properties: dict[str, Any]) -> dict[str, Any]:
    from dpwidth.present.draping import draped

    assert release.domain.plane is not None
    return {
        "type": "Feature",
        "geometry": draped(corners, release.domain.plane, clip=isinstance(release, Slab)),
        "properties": properties,
    }


def _scalars(release: Release) -> dict[str, Any]:
    """The release's single numbers and words. Map tools have no columns for lists."""
    return {
        name: value
        for name, value in release.to_dict().items()
        if name not in _LEFT_OUT and isinstance(value, int | float | str)
    } | {"units": "metres"}


def _properties(release: Slab | Box | Outline) -> dict[str, Any]:
    (west, east), (south, north) = release.bounds
    who = "people have a row" if release.by_person else "rows are"
    return _scalars(release) | {
        "guarantee": f"Except with probability {release.beta:.15g}, at most "
        f"{release.max_outside:,} {who} outside this {release.kind} but within longitude "
        f"{west:.15g} to {east:.15g} and latitude {south:.15g} to {north:.15g}."
    }


def _strip(slab: Slab) -> Floats:
    """The corners of a piece of the slab that is long enough to cross the bounds."""
    along = np.array([-slab.direction[1], slab.direction[0]])
    (left, right), (bottom, top) = slab.domain.box
    corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]])
    start, end = (corners @ along).min(), (corners @ along).max()
    frame = [[slab.low, start], [slab.high, start], [slab.high, end], [slab.low, end]]
    return np.asarray(np.array(frame) @ np.array([slab.direction, along]))


def _cells(density: Density) -> list[dict[str, Any]]:
    box = density.box
    size = box.widths / density.counts.shape
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    shared = _scalars(density)
    return [
        _feature(
            density, (box.low + (square + cell) * size) @ box.axes, shared | {"count": int(count)}
        )
        for cell, count in np.ndenumerate(density.counts)
    ]
