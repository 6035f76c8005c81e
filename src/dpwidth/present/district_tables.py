"""Areas with their fields, as CSV, GeoJSON or a GeoPackage."""

import datetime
import io
import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry.degrees import DEGREES, in_degrees
from dpwidth.geometry.districts import Districts
from dpwidth.present import geojson, spreadsheet
from dpwidth.terms.bounds import Domain
from dpwidth.terms.fields import Field, free_name

# In metres. Areas are written in degrees truly enough for a map of this size: to about 1 m.
_ACROSS = 1e6
_PARSERS: dict[str, Any] = {
    "float32": float,
    "float64": float,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "binary": bytes.fromhex,
}


class Table(NamedTuple):
    """One row an area. Unlike in `Districts`, a shape may be None or come more than once."""

    fields: dict[str, Field]
    shapes: Any
    crs: str | None


def table(
    districts: Districts,
    domain: Domain,
    added: Mapping[str, Any],
    groups: Mapping[str, Sequence[Any]] | None = None,
) -> Table:
    """The districts' own fields, then the columns that name a group, then those `added`.

    With groups there is a row for each district in the first, then in the second, and so on. The
    user's fields keep their names, and ours give way: see `added_names`.

    Args:
        districts: The areas and their fields.
        domain: The bounds, whose coordinates districts with no CRS are in.
        added: Columns by name. Each is an array of shape (groups, districts), or anything that
            broadcasts to it. NaN and None are written as empty cells.
        groups: For each column that names a group, its value in each group.
    """
    groups = groups or {}
    shape = len(next(iter(groups.values()), [None])), len(districts)
    fields = {n: Field(own.type, own.values * shape[0]) for n, own in districts.fields.items()}
    names = added_names(list(added), districts)
    for name, labels in groups.items():
        kind, values = Field.of(labels)
        repeated = tuple(value for value in values for _ in range(shape[1]))
        fields[free_name(name, [*fields, *names])] = Field(kind, repeated)
    for name, column in zip(names, added.values(), strict=True):
        fields[name] = Field.of(np.broadcast_to(column, shape).ravel().tolist())
    return Table(fields, np.tile(districts.shapes, shape[0]), districts.crs or crs_of(domain))


def added_names(names: Sequence[str], districts: Districts) -> list[str]:
    """These names, or if the districts have any of them, all with "_2", or else "_3", and so on."""
    taken = {name.lower() for name in districts.fields}
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    free = next(end for end in endings if taken.isdisjoint(n.lower() + end for n in names))
    return [name + free for name in names]


def crs_of(domain: Domain) -> str | None:
    """The system that the bounds are in, if they are a place on Earth."""
    return DEGREES if domain.plane is not None else domain.crs


def content(areas: Table, suffix: str, layer: str = "areas") -> bytes:
    """The bytes of a .csv, .geojson or .gpkg file. Only the last needs the extra `geo`."""
    if suffix == ".gpkg":
        return _geopackage(areas, layer)
    if suffix == ".csv":
        columns = [_decoded(own, nested=False) for own in areas.fields.values()]
        return spreadsheet.header(areas.fields) + spreadsheet.lines(columns)
    if areas.crs is None:
        raise ValueError("GeoJSON needs a place on Earth: release with --lonlat or --crs")
    shapes = in_degrees(areas.shapes, areas.crs, _ACROSS)
    columns = [_decoded(own, nested=True) for own in areas.fields.values()]
    features = [
        (shape, dict(zip(areas.fields, row, strict=True)))
        for shape, *row in zip(shapes, *columns, strict=True)
    ]
    return geojson.text(features).encode()


def _decoded(field: Field, *, nested: bool) -> Sequence[Any]:
    """A field's values. Unless `nested`, a list or an object stays as its JSON text."""
    if field.type != "json":
        return field.values
    return [
        text if text is None or (not nested and text[0] in "[{") else json.loads(text)
        for text in field.values
    ]


def _geopackage(areas: Table, layer: str) -> bytes:
    """SQLite ignores the case of names, and GDAL needs two for columns of its own."""
    # This raises if the extra is missing, and names the remedy.
    from dpwidth.present.gis import NO_PLACE

    import pyarrow  # isort: skip
    import pyogrio  # isort: skip

    columns: dict[str, Any] = {}
    for name, own in areas.fields.items():
        parse = _PARSERS.get(own.type, str if own.type in ("text", "json") else None)
        values = [v if v is None or not parse else parse(v) for v in _decoded(own, nested=False)]
        alias = {"text": "string", "json": "string", "date": "date32"}.get(own.type, own.type)
        arrow = None if own.type == "datetime" else pyarrow.type_for_alias(alias)
        columns[free_name(name, columns)] = pyarrow.array(values, arrow)
    key, geometry = (free_name(name, columns) for name in ("fid", "geom"))
    kinds = {shape.geom_type for shape in areas.shapes if shape is not None}
    raised = " Z" * bool(shapely.has_z(areas.shapes).any())
    binary = pyarrow.array(shapely.to_wkb(areas.shapes), pyarrow.binary())
    pyogrio.write_arrow(
        pyarrow.table(columns | {geometry: binary}),
        file := io.BytesIO(),
        layer=layer,
        driver="GPKG",
        geometry_name=geometry,
        geometry_type=kinds.pop() + raised if len(kinds) == 1 else "Unknown",
        crs=areas.crs or NO_PLACE,
        layer_options={"FID": key, "GEOMETRY_NAME": geometry},
    )
    return file.getvalue()
