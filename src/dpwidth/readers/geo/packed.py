"""A file of geometries that may be compressed, or in a zip archive."""

import glob
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from dpwidth.readers.geo.formats import named_format
from dpwidth.readers.tables import archives, steady_files
from dpwidth.readers.tables.names import shown
from dpwidth.readers.tables.text import LONGEST_LINE, open_bytes, too_long

#: The formats in which each layer is a member of the archive.
LAYERED = ("shp", "kml")
_PARTS = {"shp": (".shx", ".dbf", ".prj", ".cpg")}
_ANY_PART = ".[sSdDpPcC][hHbBrRpP][pPxXfFjJgG]"
# JSON and XML may be all on one line, so the end of an object or a tag counts as a line's.
_UNBROKEN_START = re.compile(rb"[^\n}>]*")
_BLOCK = 2**20


def member_of(path: Path, format: str, layer: str | None, *, stated: bool) -> PurePosixPath | None:
    """The archive's one file in `format`, or None if it is none. `layer` picks among them."""
    if not path.is_file() or not archives.is_archive(path):
        return None
    every = archives.members(path)
    found = [name for name in every if named_format(name) == format] or every
    if format == "kml" and len(found) > 1:
        # GDAL's doc.kml only links to a file for each layer.
        found = [n for n in found if n.name != "doc.kml" or b"Placemark" in text_bytes(path, n)]
    if format in LAYERED and (layer is not None or len(found) > 1):
        stems = [name.stem for name in found]
        if stems.count(layer or "") != 1:
            raise ValueError(
                f"its layers are {', '.join(map(shown, stems))}: pick one with --layer"
            )
        return found[stems.index(layer or "")]
    if not stated and path.suffix.lower() != ".kmz":
        found = [name for name in every if named_format(name) or archives.may_be_table(name)]
    if len(found) != 1:
        listed = " and ".join(shown(str(name)) for name in found[:2]) or "nothing"
        pick = "" if stated else f", or give --format {format} for its geometries"
        raise ValueError(f"the archive holds {listed}: unpack it and name one file{pick}")
    return found[0]


def text_bytes(path: Path, member: PurePosixPath | None) -> bytes:
    """The whole of a file of text. What unpacks to a line past the limit is refused at once."""
    if not path.is_file():
        return path.read_bytes()
    blocks, unbroken, stored = [], 0, path.stat().st_size
    with open_bytes(path, member) as file:
        while block := file.read(_BLOCK):
            blocks.append(block)
            first = _UNBROKEN_START.match(block)
            if first and unbroken + first.end() > max(LONGEST_LINE, stored):
                raise too_long("a line, object or tag")
            last = max(map(block.rfind, (b"\n", b"}", b">")))
            unbroken = unbroken + len(block) if last < 0 else len(block) - last - 1
    return b"".join(blocks)


@contextmanager
def on_disk(path: Path, member: PurePosixPath | None, format: str) -> Iterator[Path]:
    """The file and its companions under names that GDAL takes for nothing but files."""
    suffixes = _PARTS.get(format, ())
    with ExitStack() as stack:
        if member is None and suffixes:
            stack.enter_context(steady_files(glob.escape(str(path.with_suffix(""))) + _ANY_PART))
        whole = path.absolute()
        if member is None and path.suffix.lower() == f".{format}" and _is_plain(str(whole)):
            yield whole
            return
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dpwidth-")))
        sources = {f".{format}": (path, member)}
        if member is None:
            sources |= {s: (p, None) for s, p in _beside(path, path.parent.iterdir(), suffixes)}
        else:
            sources |= {s: (path, m) for s, m in _beside(member, archives.members(path), suffixes)}
        for suffix, source in sources.items():
            with open_bytes(*source) as file, (folder / f"rows{suffix}").open("wb") as copy:
                shutil.copyfileobj(file, copy)
        yield folder / f"rows.{format}"


def _beside(
    main: PurePath, others: Iterable[Any], suffixes: Sequence[str]
) -> list[tuple[str, Any]]:
    alike = (other for other in others if other == main.with_suffix(other.suffix))
    return [(other.suffix.lower(), other) for other in alike if other.suffix.lower() in suffixes]


def _is_plain(name: str) -> bool:
    """pyogrio parses a name as a URI."""
    return name.isprintable() and not {*"!?#;"} & {*name}
