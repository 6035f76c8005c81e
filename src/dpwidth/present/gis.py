"""A release's shapes for GeoPandas, and as a GeoPackage."""

import io
from typing import Any

from dpwidth.present.geojson import features
from dpwidth.releases import Release

try:
    import geopandas
    import pyogrio
except ImportError as error:
    raise ImportError("this needs GeoPandas and pyogrio: pip install 'dpwidth[geo]'") from error

# The GeoPackage standard's name for a plane that is no place on Earth.
NO_PLACE = 'LOCAL_CS["Undefined Cartesian SRS",UNIT["unknown",1]]'


def frame(release: Release) -> Any:
    """One row a feature: in WGS 84 degrees with `lonlat`, and else in the columns' coordinates."""
    found = features(release)
    table = geopandas.GeoDataFrame(
        [properties for _, properties in found],
        geometry=[geometry for geometry, _ in found],
        crs=release.domain.crs if release.domain.plane is None else "EPSG:4326",
    )
    # A column has one type, though groups may be named by numbers and by words.
    if len({type(properties.get("group")) for _, properties in found} - {type(None)}) > 1:
        table["group"] = table["group"].map(str, na_action="ignore")
    return table


def geopackage(release: Release) -> bytes:
    """One layer, named for the kind of release."""
    table = frame(release)
    pyogrio.write_dataframe(
        table if table.crs else table.set_crs(NO_PLACE),
        file := io.BytesIO(),
        layer=release.kind,
        driver="GPKG",
        geometry_type="MultiPolygon",
        promote_to_multi=True,
    )
    return file.getvalue()
