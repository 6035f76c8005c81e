"""Releases on the globe as RFC 7946 GeoJSON, with the guarantee in each feature's properties."""

import json
from typing import Any

from dpwidth.present.presenter import Mesh, Shape, presenter, presenter_type
from dpwidth.present.properties import scalars
from dpwidth.releases import Release
from dpwidth.terms.bounds import Domain

#: A Shapely geometry or None, and its properties.
Feature = tuple[Any, dict[str, Any]]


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
    if globe and not domain.on_earth:
        raise ValueError(
            "GeoJSON needs a release in longitude and latitude: make it with --lonlat "
            "(lonlat=True in Python), or with --crs if the columns are eastings and northings"
        )


def to_geojson(release: Release) -> dict[str, Any]:
    """A Feature, or for a release of several shapes or cells a FeatureCollection."""
    check_mappable(release.kind, release.domain)
    whole = _collection(features(release, degrees=True))
    return dict(whole["features"][0]) if presenter(release).single_feature else whole


def dumps(release: Release) -> str:
    """The text of a .geojson file. It is always a FeatureCollection, which every tool opens."""
    check_mappable(release.kind, release.domain)
    return json.dumps(_collection(features(release, degrees=True)), allow_nan=False) + "\n"


def features(release: Release, *, degrees: bool = False) -> list[Feature]:
    """The features in the user's coordinates, or with `degrees` in those of GeoJSON.

    A shape of too few people has no geometry, since a map would show it like any other.
    """
    check_mappable(release.kind, release.domain, globe=False)
    shown = presenter(release)
    if shown.parts():
        found = [
            (shape, part.tagged(own))
            for part in shown.parts()
            for shape, own in features(part.release, degrees=degrees)
        ]
    else:
        found = [(None, scalars(release))] if release.too_few else _own_features(release, degrees)
    # A part's own ε is no share of the whole's, and beside it would only mislead.
    privacy = {"epsilon": release.epsilon, "adjacency": release.adjacency}
    return [(None if own.get("too_few") else geometry, own | privacy) for geometry, own in found]


def _own_features(release: Release, degrees: bool) -> list[Feature]:
    shown, found = presenter(release), []
    if (cells := shown.cells()) is not None and cells.properties is not None:
        columns = {name: values.tolist() for name, values in cells.columns.items()}
        found += [
            (geometry, cells.properties | {name: values[i] for name, values in columns.items()})
            for i, geometry in enumerate(_cells(cells, release.domain, degrees))
        ]
    found += [
        (_shape(shape, release.domain, degrees), shape.properties)
        for shape in shown.shapes()
        if shape.properties is not None
    ]
    return found


def _shape(shape: Shape, domain: Domain, degrees: bool) -> Any:
    import shapely

    from dpwidth.geometry.ground import in_units
    from dpwidth.present.draping import draped, projected_to_degrees, visible

    if domain.plane is not None:
        return draped(shape.geometry, domain.plane, clip=shape.clip)
    geometry = in_units([visible(shape, domain)], domain)[0]
    if shapely.get_dimensions(geometry) < 2 or geometry.is_empty:
        return None
    return projected_to_degrees(geometry, domain) if degrees else geometry


def _cells(cells: Mesh, domain: Domain, degrees: bool) -> Any:
    import shapely

    from dpwidth.geometry.ground import in_units
    from dpwidth.present.draping import draped_cells, projected_cells_to_degrees

    if domain.plane is not None:
        return draped_cells(cells.corners, domain.plane)
    if degrees:
        return projected_cells_to_degrees(cells.corners, domain)
    return in_units(shapely.polygons(cells.corners), domain)


def _collection(found: list[Feature]) -> dict[str, Any]:
    """RFC 7946 has shapes cut at the antimeridian, with outer rings counter-clockwise."""
    import shapely

    from dpwidth.geometry.degrees import cut_at_antimeridian

    geometries = shapely.orient_polygons(cut_at_antimeridian([each for each, _ in found]))
    return {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "geometry": json.loads(geometry or "null"), "properties": own}
            for geometry, (_, own) in zip(shapely.to_geojson(geometries), found, strict=True)
        ],
    }
