"""Tables of areas read off a heat map: the user's districts with their people, and contours."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.degrees import in_degrees
from dpwidth.present import geojson, spreadsheet
from dpwidth.present.district_files import Districts
from dpwidth.present.draping import draped
from dpwidth.present.gis import NO_PLACE
from dpwidth.releases import Heatmap
from dpwidth.terms.bounds import Domain

# Importing `district_files` has raised if these are missing, and named the remedy.
import geopandas  # isort: skip
import pyarrow  # isort: skip
import pyogrio  # isort: skip

#: The fields that `counted` adds, in the order of `Counts`.
FIELDS = ("people", "people_error", "people_low", "people_high")
_DEGREES = "EPSG:4326"
# In metres. Districts are written in degrees truly enough for a map of this size: to about 1 m.
_ACROSS = 1e6


def counted(heatmap: Heatmap, districts: Districts, too_few: bool) -> Districts:
    """The districts with FIELDS, which are empty for one with no geometry, and `too_few` if so.

    A field of theirs that has such a name gets "district_" first.
    """
    shapes = districts.shapes
    if heatmap.domain.plane is not None and shapes.crs is None:
        shapes = shapes.set_crs(_DEGREES)
    people, error, low, high = heatmap.count_in(shapes)
    _refuse_elsewhere(shapes, heatmap.domain)
    values = people.round(), np.ceil(error), np.floor(low), np.ceil(high)
    added = {
        name: pyarrow.array(column.astype(np.int64), mask=shapely.is_missing(shapes.to_numpy()))
        for name, column in zip(FIELDS, values, strict=True)
    }
    if too_few:
        added["too_few"] = pyarrow.repeat(True, len(shapes))
    own = {
        spreadsheet.free_name(f"district_{name}", districts.fields)
        if name.lower() in added
        else name: column
        for name, column in districts.fields.items()
    }
    return Districts(own | added, shapes)


def contoured(heatmap: Heatmap, shares: Sequence[float]) -> Districts:
    """One row a share, in the coordinates of the bounds. Its area is that of `Heatmap.area_of`."""
    areas, plane = heatmap.contours(shares), heatmap.domain.plane
    if plane is None:
        placed = [shapely.transform(area, heatmap.domain.unprojected) for area in areas]
    else:
        placed = [None if area.is_empty else draped(area, plane, clip=False) for area in areas]
    sizes = [heatmap.area_of(area) for area in areas]
    fields = {"share": pyarrow.array(shares), "area": pyarrow.array(sizes)}
    for name in ("epsilon", "adjacency", "seeded", "too_few"):
        fields[name] = pyarrow.repeat(getattr(heatmap, name), len(shares))
    return Districts(fields, geopandas.GeoSeries(placed, crs=None if plane is None else _DEGREES))


def content(areas: Districts, suffix: str) -> bytes:
    """A table as the bytes of a .csv, .geojson or .gpkg file."""
    if suffix == ".gpkg":
        return _geopackage(areas)
    columns = [list(map(_plain, column.to_pylist())) for column in areas.fields.values()]
    if suffix == ".csv":
        return spreadsheet.header(areas.fields) + spreadsheet.lines(columns)
    features = [
        (shape, dict(zip(areas.fields, row, strict=True)))
        for shape, *row in zip(in_degrees(areas.shapes, _ACROSS), *columns, strict=True)
    ]
    return geojson.text(features).encode()


def _refuse_elsewhere(shapes: Any, domain: Domain) -> None:
    """A table of zeros would pass for a count."""
    placed = shapes if domain.plane is None else in_degrees(shapes, _ACROSS)
    areas = (ground.joined(shapely.force_2d(each)) for each in placed.dropna())
    if all(ground.on_plane(area, domain).is_empty for area in areas):
        remedy = "check their CRS, and that longitude comes before latitude"
        if domain.plane is None:
            remedy = "give them in the columns' own units and order"
        raise ValueError(f"no district meets the map's bounds: {remedy}")


def _plain(value: Any) -> Any:
    """A field's value in the types of JSON."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value if isinstance(value, int | str | None) else str(value)


def _geopackage(areas: Districts) -> bytes:
    """SQLite ignores the case of names, and GDAL needs two for columns of its own."""
    columns: dict[str, Any] = {}
    for name, column in areas.fields.items():
        columns[spreadsheet.free_name(name, columns)] = column
    key, geometry = (spreadsheet.free_name(name, columns) for name in ("fid", "geom"))
    shapes = areas.shapes if areas.shapes.crs else areas.shapes.set_crs(NO_PLACE)
    kinds = set(shapes.geom_type.dropna())
    kind = kinds.pop() + " Z" * bool(shapes.has_z.any()) if len(kinds) == 1 else "Unknown"
    pyogrio.write_arrow(
        pyarrow.table(columns | {geometry: pyarrow.array(shapes.to_wkb(), pyarrow.binary())}),
        file := io.BytesIO(),
        layer="areas",
        driver="GPKG",
        geometry_name=geometry,
        geometry_type=kind,
        crs=shapes.crs.to_wkt(),
        layer_options={"FID": key, "GEOMETRY_NAME": geometry},
    )
    return file.getvalue()
