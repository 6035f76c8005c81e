"""Districts as the user gives them: a file, GeoPandas data or Shapely polygons."""

import codecs
import os
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.districts import Districts
from dpwidth.readers import district_geojson
from dpwidth.readers.libraries import is_from
from dpwidth.terms.fields import Field, free_name


def districts_from(value: Any, layer: str | None = None, encoding: str | None = None) -> Districts:
    """Checked districts. Only a file that is not GeoJSON needs the extra `geo`.

    Args:
        value: A path, a GeoPandas frame or series, a Shapely polygon or several, or `Districts`.
        layer: The layer to read, in a file that has several.
        encoding: That of a shapefile or of GeoJSON, if it does not say and is not UTF-8.
    """
    if isinstance(value, str | os.PathLike):
        return _of_file(Path(value).expanduser(), layer, encoding)
    if layer is not None or encoding is not None:
        raise ValueError("layer and encoding are for a file of districts: leave them out")
    if isinstance(value, Districts):
        return value
    if is_from(value, "geopandas", "GeoDataFrame", "GeoSeries"):
        return _of_geopandas(value)
    if isinstance(value, shapely.Geometry):
        return Districts([value])
    if isinstance(value, bytes | dict | set) or not np.iterable(value):
        raise TypeError(
            "districts must be a Shapely polygon, a list of them, a GeoPandas series or frame, "
            f"or the path of a file, not {type(value).__name__}"
        )
    return Districts(list(value))


def _of_file(path: Path, layer: str | None, encoding: str | None) -> Districts:
    if not path.exists():
        raise FileNotFoundError(f"there is no file of districts at {path}")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(
            f"--encoding {encoding!r} is unknown: give a name such as cp1252"
        ) from None
    try:
        is_json = path.suffix.lower() in district_geojson.ENDINGS
        if not is_json or (collection := district_geojson.parsed(path, encoding)) is None:
            from dpwidth.readers.district_files import read

            found = read(path, layer, encoding)
        else:
            if layer not in (None, collection.get("name", path.stem)):
                raise ValueError(f"{path} is GeoJSON, which has one layer: leave --layer out")
            found = district_geojson.districts_in(collection)
    except UnicodeError:
        raise ValueError(
            f"the text in {path} is not {encoding or 'UTF-8'}: name its encoding, such as "
            "--encoding cp1252"
        ) from None
    if not found:
        raise ValueError(f"{path} has no districts: give a file of polygons")
    return found


def _of_geopandas(table: Any) -> Districts:
    """As in GeoPandas' own files, the index is kept unless it is of whole numbers with no name."""
    try:
        shapes, index = table.geometry, table.index
    except AttributeError:
        raise ValueError("the districts have no geometry: name it with set_geometry") from None
    own = [(str(n), c) for n, c in table.items() if n != shapes.name] if table.ndim == 2 else []
    fields: dict[str, Field] = {}
    if index.names != [None] or index.dtype.kind not in "iu":
        for level, name in enumerate(index.names):
            name = free_name("id" if name is None else str(name), [*fields, *dict(own)])
            fields[name] = _field(index.get_level_values(level))
    for name, column in own:
        fields[free_name(name, fields) if name in fields else name] = _field(column)
    return Districts(shapes.to_numpy(), None if shapes.crs is None else shapes.crs.srs, fields)


def _field(column: Any) -> Field:
    return Field.of(np.where(column.isna(), None, column.astype(object)))
