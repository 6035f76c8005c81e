"""What GDAL may be given of a user's file, folder or zip archive.

GDAL picks a driver by content, and some of its formats, such as VRT and GML, can point to other
files or to URLs. So it only gets a file whose name and first bytes are of a format that cannot.
"""

import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

FORMATS = "GeoJSON, a GeoPackage, a whole shapefile, FlatGeobuf or a file geodatabase"

# Each has an early zero byte, at which the drivers of text stop looking for their own marks.
_STARTS = {
    ".gpkg": rb"SQLite format 3\x00.{52}GP",
    ".shp": rb"\x00\x00\x27\x0a",
    ".fgb": rb"fgb\x03fgb.{4}\x00",
    ".gdbtable": rb"[\x03\x04]\x00\x00\x00",
}
GDAL_ENDINGS = tuple(_STARTS)
_CATALOGUE = "a00000001.gdbtable"
# These parts of a shapefile stand for it too.
_BESIDE_SHP = (".dbf", ".shx")


def sources(path: Path) -> list[str]:
    """GDAL's names for the data sets in `path`. There is at least one."""
    whole, found = path.resolve(), []
    if whole.suffix.lower() in _BESIDE_SHP:
        whole = whole.with_suffix(".SHP" if whole.suffix.isupper() else ".shp")
    if whole.is_file() and whole.suffix.lower() == ".zip":
        with zipfile.ZipFile(whole) as archive:
            for member in archive.infolist():
                if name := _checked(PurePosixPath(member.filename), partial(archive.open, member)):
                    found.append(f"/vsizip/{{{whole}}}/{name}")
    else:
        # pyogrio parses a name as a URI, and would open another file than the one that is checked.
        for file in sorted(whole.iterdir()) if whole.is_dir() else [whole]:
            if file.is_file() and (name := _checked(file, partial(io.FileIO, file))):
                if "!" in name or ";" in file.name or not name.isprintable():
                    raise ValueError(f"cannot read {path}: take any ! or ; out of its path")
                found.append(name)
    if not found:
        raise ValueError(f"cannot read {path}: give {FORMATS}")
    return found


def _checked(name: PurePath, opened: Callable[[], IO[bytes]]) -> str | None:
    """The data set that a file stands for, if any. A geodatabase is its catalogue's folder."""
    suffix, is_catalogue = name.suffix.lower(), name.name == _CATALOGUE
    if suffix not in _STARTS or name.name.startswith("._") or ".." in name.parts:
        return None
    if suffix == ".gdbtable" and not (is_catalogue and name.parent.suffix.lower() == ".gdb"):
        return None
    with opened() as file:
        if not re.match(_STARTS[suffix], file.read(100), re.DOTALL):
            raise ValueError(f"cannot read {name}, which is not what it is named: give {FORMATS}")
    return str(name.parent if is_catalogue else name)
