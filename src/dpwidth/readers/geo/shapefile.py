"""That a shapefile's parts are there and belong together. GDAL would read as far as they go."""

import struct
from pathlib import Path

_HEADER_BYTES, _INDEX_BYTES = 100, 8


def refuse_unlike_parts(path: Path, *, needs_fields: bool, needs_crs: bool = True) -> None:
    """Raise if a part is missing or cut short, or if shapes could get the fields of others."""
    index = _part(path, ".shx")
    if needs_crs:
        _part(path, ".prj")
    # Both state their length in words of two bytes.
    is_whole = all(2 * _head(part, ">24xI")[0] <= part.stat().st_size for part in (path, index))
    has_fields = any(path.with_suffix(suffix).is_file() for suffix in (".dbf", ".DBF"))
    if is_whole and (needs_fields or has_fields):
        fields = _part(path, ".dbf")
        rows, start, width = _head(fields, "<4xIHH")
        shapes = (2 * _head(index, ">24xI")[0] - _HEADER_BYTES) // _INDEX_BYTES
        is_whole = rows == shapes and start + rows * width <= fields.stat().st_size
    if not is_whole:
        raise ValueError("its parts are damaged, or from different shapefiles: get a whole copy")


def _part(path: Path, suffix: str) -> Path:
    for part in map(path.with_suffix, (suffix, suffix.upper())):
        if part.is_file():
            return part
    raise ValueError(f"its {suffix} file is missing: put it beside the .shp file")


def _head(path: Path, layout: str) -> tuple[int, ...]:
    with path.open("rb") as file:
        return struct.unpack_from(layout, file.read(_HEADER_BYTES).ljust(_HEADER_BYTES, b"\xff"))
