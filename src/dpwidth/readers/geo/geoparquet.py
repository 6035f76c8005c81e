"""Parquet with a column of geometries, declared by GeoParquet's metadata or by its own type."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb

from dpwidth.readers.geo.rows import BATCH_ROWS, Features, Wanted, field_named
from dpwidth.readers.geometries import places_of_wkb
from dpwidth.readers.tables.engine import path_literal
from dpwidth.readers.tables.names import fold, holds, shown
from dpwidth.readers.tables.parquet import stored_columns
from dpwidth.readers.tables.sources import folder_columns

_TYPES = ("geometry", "geography")


def stands_for(path: Path, columns: Sequence[str]) -> bool:
    """Whether a file is Parquet with geometries, and no real columns of these names. No extra."""
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return False
    query = f"FROM parquet_kv_metadata({path_literal(path)}) WHERE key = 'geo'::BLOB"
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.execute("SET enable_geoparquet_conversion = false")
            names, types = stored_columns(path, connection)
            is_typed = any(kind.startswith(_TYPES) for kind in types)
            return not holds(names, columns) and (
                is_typed or bool(connection.execute(query).fetchall())
            )
    except duckdb.Error:
        # The table reader says what is wrong with it.
        return False


def read(path: Path, wanted: Wanted) -> Iterator[Features]:
    """The primary geometry column. A folder like year=2024 above the file adds a field."""
    import pyarrow
    import pyarrow.parquet

    with path.open("rb") as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            geometry, encoding, declared = _geometry_column(table)
            crs = wanted.source(declared)
            stored = table.schema_arrow.names
            added = {n: v for n, v in folder_columns(path).items() if not holds(stored, [n])}
            shapes = {geometry, *_covering(table, geometry)}
            request = wanted.among([name for name in (*stored, *added) if name not in shapes])
            fields = [field_named(name, [*stored, *added]) for name in request.keyed]
            columns = {field_named(geometry, stored), *fields} - {*added}
            yield Features.none(request)
            for batch in table.iter_batches(BATCH_ROWS, columns=sorted(columns)):
                cells = [[added[f]] * len(batch) if f in added else batch[f] for f in fields]
                yield Features(request, _places(batch[geometry], encoding, crs, wanted.crs), cells)
        except (pyarrow.ArrowException, OSError):
            raise ValueError("it is not Parquet, or is damaged: save it again") from None


def _places(column: Any, encoding: str, crs: Any, target: str | None) -> Any:
    import pyarrow
    import pyarrow.compute

    from dpwidth.terms.globe.system import reprojected

    column = getattr(column, "storage", column)
    if encoding == "wkb":
        return places_of_wkb(column, crs, target)
    if encoding == "multipoint":
        is_sole = pyarrow.compute.equal(pyarrow.compute.list_value_length(column), 1)
        column = column.values.take(pyarrow.compute.if_else(is_sole, column.offsets[:-1], None))
    names = (
        [fold(field.name) for field in column.type] if pyarrow.types.is_struct(column.type) else []
    )
    if not {"x", "y"} <= {*names}:
        raise ValueError("its points have no fields x and y: save it again as GeoParquet")
    axes = dict(zip(names, column.flatten(), strict=True))
    return reprojected(
        crs, target, *(axes[a].to_numpy(zero_copy_only=False) for a in "xyz" if a in axes)
    )


def _geometry_column(table: Any) -> tuple[str, str, Any]:
    metadata = table.metadata.metadata or {}
    if b"geo" not in metadata:
        return _typed_column(table.schema, metadata)
    try:
        geo = json.loads(metadata[b"geo"])
        name = geo["primary_column"]
        encoding = geo["columns"][name]["encoding"].lower()
        crs = geo["columns"][name].get("crs", "OGC:CRS84")
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ValueError("its GeoParquet metadata is damaged: save it again") from None
    if encoding not in ("wkb", "point", "multipoint"):
        raise ValueError(f"its geometries are {shown(encoding)}: save them as points")
    return name, encoding, crs


def _covering(table: Any, geometry: str) -> list[str]:
    """The column of bounding boxes, which only repeats the geometries."""
    try:
        about = json.loads(table.metadata.metadata[b"geo"])["columns"][geometry]
        return [str(about["covering"]["bbox"]["xmin"][0])]
    except (LookupError, TypeError):
        return []


def _typed_column(schema: Any, metadata: dict[bytes, bytes]) -> tuple[str, str, Any]:
    types = {c.name: json.loads(c.logical_type.to_json()) for c in schema if c.path == c.name}
    names = [name for name, kind in types.items() if kind["Type"].lower() in _TYPES]
    names = [name for name in names if fold(name) in _TYPES] or names
    if not names:
        raise ValueError(
            "it has no column of geometries that this pyarrow knows: save it as GeoParquet, or "
            "upgrade pyarrow to 21"
        )
    if len(names) > 1:
        listed = " and ".join(map(shown, names))
        raise ValueError(f"{listed} all hold geometries: name the one to read 'geometry'")
    crs = types[names[0]].get("crs") or "OGC:CRS84"
    scheme, _, rest = crs.partition(":")
    if crs == "srid:0":
        return names[0], "wkb", None
    forms = {"srid": f"EPSG:{rest}", "projjson": metadata.get(rest.encode(), b"").decode()}
    return names[0], "wkb", forms.get(scheme, crs)
