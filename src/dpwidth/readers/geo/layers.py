"""GeoPackages, shapefiles and FlatGeobuf: typed tables with a column of geometries, by GDAL."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from dpwidth.readers.geo.rows import BATCH_ROWS, Features, Wanted, field_named
from dpwidth.readers.geo.shapefile import refuse_unlike_parts
from dpwidth.readers.geometries import places_of_wkb
from dpwidth.readers.tables.encodings import iconv_name
from dpwidth.readers.tables.names import shown

#: Each format's name in a message, and its first bytes.
KINDS = {
    "gpkg": ("a GeoPackage", b"SQLite format 3\0"),
    "shp": ("a shapefile", b"\0\0\x27\x0a"),
    "fgb": ("FlatGeobuf", b"fgb\x03"),
}


def read(path: Path, format: str, wanted: Wanted) -> Iterator[Features]:
    """The features of the wanted layer, which may be None if there is just one."""
    import pyarrow
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    kind, signature = KINDS[format]
    # GDAL picks a driver by content, and some of its formats can point to other files or to URLs.
    with path.open("rb") as file:
        if file.read(len(signature)) != signature:
            raise ValueError(f"it is not {kind}: save it again, or give its true --format")
    if format == "shp":
        refuse_unlike_parts(
            path, needs_fields=bool(wanted.among(()).keyed), needs_crs=wanted.crs is None
        )
    # A shapefile's .cpg names its encoding, unless the user does.
    encoding = iconv_name(wanted.encoding) if format == "shp" and wanted.encoding else None
    damaged = ValueError(f"it is not {kind}, or is damaged: save it again")
    try:
        with warnings.catch_warnings(action="ignore"):
            names = [name for name, shapes in pyogrio.list_layers(path) if shapes is not None]
            layer = _chosen(names, wanted.layer)
            info = pyogrio.read_info(path, layer=layer, encoding=encoding)
            is_undefined = "undefined" in (info["crs"] or "")[:40].lower()
            crs = wanted.source(None if is_undefined else info["crs"])
            request = wanted.among(stored := list(info["fields"]))
            fields = [field_named(name, stored) for name in request.keyed]
            # As timestamps, GDAL would drop an offset, or take a local time for UTC.
            meta, table = pyogrio.read_arrow(
                path, layer=layer, columns=fields, encoding=encoding, datetime_as_string=True
            )
    except (DataLayerError, DataSourceError, OSError):
        raise damaged from None
    if format == "fgb" and table.num_rows < info["features"]:
        raise damaged
    try:
        table.validate(full=True)
    except pyarrow.ArrowInvalid:
        remedy = "name it, such as --encoding cp1252" if format == "shp" else "save it again"
        raise ValueError(f"its text is not in the encoding that it declares: {remedy}") from None
    yield Features.none(request)
    for batch in table.to_batches(BATCH_ROWS):
        columns = places_of_wkb(batch[meta["geometry_name"] or "wkb_geometry"], crs, wanted.crs)
        yield Features(request, columns, [batch[field] for field in fields])


def _chosen(names: list[str], layer: str | None) -> str:
    if not names:
        raise ValueError("it has no layer of geometries, or is damaged: save the points as one")
    if layer in names or (layer is None and len(names) == 1):
        return layer or names[0]
    raise ValueError(f"its layers are {', '.join(map(shown, names))}: pick one with --layer")
