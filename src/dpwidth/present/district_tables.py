"""Areas with their fields, as CSV, GeoJSON or a GeoPackage."""

import datetime
import io
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry.degrees import DEGREES, cut_at_antimeridian, in_degrees
from dpwidth.geometry.districts import Districts
from dpwidth.present import spreadsheet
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
    #: The field that GeoJSON gives as each feature's id too.
    id_field: str | None = None


def table(
    districts: Districts,
    domain: Domain,
    added: Mapping[str, Any],
    groups: Mapping[str, Sequence[Any]] | None = None,
) -> Table:
    """The districts' own fields, then the columns that name a group, then those `added`.

    With groups there is a row for each district in the first, then in the second, and so on. The
    user's fields keep their names, and ours give way: see `added_names`. Districts with no fields
    are numbered from 0.

    Args:
        districts: The areas and their fields.
        domain: The bounds, whose coordinates districts with no CRS are in.
        added: Columns by name. Each is an array of shape (groups, districts), or anything that
            broadcasts to it. NaN and None are written as empty cells.
        groups: For each column that names a group, its value in each group.
    """
    groups = groups or {}
    shape = len(next(iter(groups.values()), [None])), len(districts)
    own = districts.fields or {"id": Field.of(range(len(districts)))}
    fields = {name: Field(kind, values * shape[0]) for name, (kind, values) in own.items()}
    names = added_names(list(added), districts)
    fields |= group_fields(groups, len(districts), [*fields, *names])
    for name, column in zip(names, added.values(), strict=True):
        fields[name] = Field.of(np.broadcast_to(column, shape).ravel().tolist())
    shapes, crs = np.tile(districts.shapes, shape[0]), districts.crs or crs_of(domain)
    return Table(fields, shapes, crs, districts.id_field if shape[0] == 1 else None)


def group_fields(
    groups: Mapping[str, Sequence[Any]], rows: int, taken: Iterable[str]
) -> dict[str, Field]:
    """The columns that name the groups, with so many rows a group, and names that are not taken."""
    fields: dict[str, Field] = {}
    for name, labels in groups.items():
        kind, values = Field.of(labels)
        repeated = tuple(value for value in values for _ in range(rows))
        fields[free_name(name, [*taken, *fields])] = Field(kind, repeated)
    return fields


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
    return _geojson(areas)


def _geojson(areas: Table) -> bytes:
    """RFC 7946 has degrees, cut at the antimeridian, with outer rings counter-clockwise."""
    if areas.crs is None:
        raise ValueError("GeoJSON needs a place on Earth: release with --lonlat or --crs")
    shapes = cut_at_antimeridian(in_degrees(areas.shapes, areas.crs, _ACROSS))
    if not (real := abs(shapely.get_coordinates(shapes)) <= 180).all():
        corners = np.cumsum(shapely.get_num_coordinates(shapes))
        number = corners.searchsorted(real.all(axis=1).argmin(), "right") + 1
        raise ValueError(f"district {number} has no place in degrees: write .gpkg or .csv")
    columns = [_decoded(own, nested=True) for own in areas.fields.values()]
    lines = []
    for text, *row in zip(
        shapely.to_geojson(shapely.orient_polygons(shapes)), *columns, strict=True
    ):
        own = dict(zip(areas.fields, row, strict=True))
        key = None if areas.id_field is None else own[areas.id_field]
        feature = {"type": "Feature"} | ({} if key is None else {"id": key}) | {"properties": own}
        lines.append(f'{json.dumps(feature)[:-1]}, "geometry": {text or "null"}}}')
    features = ",\n".join(lines)
    return f'{{"type": "FeatureCollection", "features": [\n{features}\n]}}\n'.encode()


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
