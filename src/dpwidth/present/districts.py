"""Tables of areas read off a heat map: the user's districts with their people, and contours."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from dpwidth.maps.degrees import in_degrees
from dpwidth.present.draping import draped
from dpwidth.present.gis import NO_PLACE
from dpwidth.releases import Heatmap

# Importing `gis` has raised if these are missing, and named the remedy.
import geopandas  # isort: skip
import pyogrio  # isort: skip

#: The fields that `counted` adds, in the order of `Counts`.
FIELDS = ("people", "people_error", "people_low", "people_high")
_DEGREES = "EPSG:4326"
# In metres. Districts are written in degrees truly enough for a map of this size: to about 1 m.
_ACROSS = 1e6


def read(path: Path, layer: str | None) -> Any:
    """The districts in a file on this machine."""
    try:
        layers = list(geopandas.list_layers(path.resolve()).dropna()["name"])
        if not layers:
            raise ValueError(f"{path} has no geometry: give a file of polygons")
        if layer not in layers and (layer is not None or len(layers) > 1):
            raise ValueError(f"name a layer of {path} with --layer: it has {', '.join(layers)}")
        return geopandas.read_file(path.resolve(), layer=layer or layers[0])
    except (pyogrio.errors.DataLayerError, pyogrio.errors.DataSourceError, shapely.GEOSException):
        raise ValueError(
            f"cannot read the districts in {path}: give GeoJSON, a GeoPackage or a whole shapefile"
        ) from None


def counted(heatmap: Heatmap, districts: Any) -> Any:
    """The districts with FIELDS. A field of theirs that has such a name gets "district_" first."""
    people, error, low, high = heatmap.count_in(districts)
    values = people.round(), np.ceil(error), np.floor(low), np.ceil(high)
    names = {name: f"district_{name}" for name in districts.columns if name.lower() in FIELDS}
    return districts.rename(columns=names).assign(
        **{name: column.astype(np.int64) for name, column in zip(FIELDS, values, strict=True)}
    )


def contoured(heatmap: Heatmap, shares: Sequence[float]) -> Any:
    """One row a share, in the coordinates of the bounds. Its area is in the plane's units."""
    areas, plane = heatmap.contours(shares), heatmap.domain.plane
    if plane is None:
        placed = [shapely.transform(area, heatmap.domain.unprojected) for area in areas]
    else:
        placed = [None if area.is_empty else draped(area, plane, clip=False) for area in areas]
    fields = {"share": shares, "area": shapely.area(areas), "epsilon": heatmap.epsilon}
    fields |= {name: getattr(heatmap, name) for name in ("adjacency", "seeded", "too_few")}
    return geopandas.GeoDataFrame(fields, geometry=placed, crs=None if plane is None else _DEGREES)


def content(table: Any, suffix: str) -> bytes:
    """A table as the bytes of a .csv, .geojson or .gpkg file."""
    if suffix == ".csv":
        text: str = table.drop(columns=table.geometry.name).to_csv(index=False, lineterminator="\n")
        return text.encode()
    if suffix == ".geojson":
        areas = (
            in_degrees(table.geometry, _ACROSS) if table.crs else table.geometry.set_crs(_DEGREES)
        )
        table, driver = table.set_geometry(areas, crs=_DEGREES), "GeoJSON"
    else:
        table, driver = table if table.crs else table.set_crs(NO_PLACE), "GPKG"
    pyogrio.write_dataframe(table, file := io.BytesIO(), layer="areas", driver=driver)
    return file.getvalue()
