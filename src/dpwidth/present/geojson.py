"""Releases on the globe as RFC 7946 GeoJSON, with the guarantee in each feature's properties."""

import json
from typing import Any

from dpwidth.present.presenter import Cells, Shape, presenter, presenter_type
from dpwidth.releases import Release
from dpwidth.terms.bounds import Domain


def check_mappable(kind: str, domain: Domain, *, globe: bool = True) -> None:
    """Raise unless such a release has shapes, on the globe if asked."""
    if not presenter_type(kind).mappable:
        raise ValueError(
            f"a {kind} is a number with no place on a map: save it as .json, or release a slab"
        )
    if not globe and domain.dimension != 2:
        raise ValueError(
            f"only a release of two columns has shapes for a GIS, not one of {domain.dimension}: "
            "save it as .json"
        )
    if globe and domain.plane is None:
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
    """Each feature's Shapely geometry in the user's coordinates, or None, and its properties."""
    check_mappable(release.kind, release.domain, globe=False)
    shown, found = presenter(release), []
    for part in shown.parts():
        found += [(shape, part.tagged(own)) for shape, own in features(part.release)]
    if (cells := shown.cells()) is not None and cells.properties is not None:
        columns = {name: values.tolist() for name, values in cells.columns.items()}
        found += [
            (geometry, cells.properties | {name: values[i] for name, values in columns.items()})
            for i, geometry in enumerate(_cells(cells, release.domain))
        ]
    found += [
        (_shape(shape, release.domain), shape.properties)
        for shape in shown.shapes()
        if shape.properties is not None
    ]
    # A part's own ε is no share of the whole's, and beside it would only mislead.
    privacy = {"epsilon": release.epsilon, "adjacency": release.adjacency}
    return [(geometry, properties | privacy) for geometry, properties in found]


def _shape(shape: Shape, domain: Domain) -> Any:
    import shapely

    from dpwidth.present.draping import draped, visible

    if domain.plane is not None:
        return draped(shape.geometry, domain.plane, clip=shape.clip)
    geometry = shapely.transform(visible(shape, domain), domain.unprojected)
    return geometry if shapely.get_dimensions(geometry) == 2 and not geometry.is_empty else None


def _cells(cells: Cells, domain: Domain) -> Any:
    import shapely

    from dpwidth.present.draping import draped_cells

    if domain.plane is not None:
        return draped_cells(cells.corners, domain.plane)
    return shapely.polygons(domain.unprojected(cells.corners))


def _collection(release: Release) -> dict[str, Any]:
    import shapely

    check_mappable(release.kind, release.domain)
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
