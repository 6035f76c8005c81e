"""Releases on the globe as RFC 7946 GeoJSON, with the guarantee in each feature's properties."""

import json
from typing import Any

from dpwidth.present.presenter import presenter, presenter_type
from dpwidth.releases import Release
from dpwidth.terms.bounds import Domain


def check_mappable(kind: str, domain: Domain) -> None:
    """Raise unless a release of this kind, with these bounds, has a shape on the globe."""
    if not presenter_type(kind).mappable:
        raise ValueError(
            f"a {kind} is a number with no place on a map: save it as .json, or release a slab"
        )
    if domain.plane is None:
        raise ValueError(
            "GeoJSON needs a release in longitude and latitude: make it with --lonlat "
            "(lonlat=True in Python)"
        )


def to_geojson(release: Release) -> dict[str, Any]:
    """A Feature, or for a release of several shapes or cells a FeatureCollection."""
    whole = _collection(release)
    return dict(whole["features"][0]) if presenter(release).single_feature else whole


def dumps(release: Release) -> str:
    """The text of a .geojson file. It is always a FeatureCollection, which every map tool opens."""
    return json.dumps(_collection(release), allow_nan=False) + "\n"


def features(release: Release) -> list[tuple[Any, dict[str, Any]]]:
    """Each feature's Shapely geometry in degrees, or None, and its properties."""
    from dpwidth.present.draping import draped, draped_cells

    check_mappable(release.kind, release.domain)
    shown, plane = presenter(release), release.domain.plane
    assert plane is not None
    found = []
    if (cells := shown.cells()) is not None and cells.properties is not None:
        columns = {name: values.tolist() for name, values in cells.columns.items()}
        found = [
            (geometry, cells.properties | {name: values[i] for name, values in columns.items()})
            for i, geometry in enumerate(draped_cells(cells.corners, plane))
        ]
    found += [
        (draped(shape.geometry, plane, clip=shape.clip), shape.properties)
        for shape in shown.shapes()
        if shape.properties is not None
    ]
    # A part's own ε is no share of the whole's, and beside it would only mislead.
    privacy = {"epsilon": release.epsilon, "adjacency": release.adjacency}
    return [(geometry, properties | privacy) for geometry, properties in found]


def _collection(release: Release) -> dict[str, Any]:
    import shapely

    return {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "geometry": json.loads(shapely.to_geojson(geometry) or "null"),
                "properties": properties,
            }
            for geometry, properties in features(release)
        ],
    }
