"""A file, perhaps compressed or in an archive, as text whose lines have a limit."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

import numpy as np

from dpwidth.readers.tables.archives import is_archive, open_member, sole_table

LONGEST_LINE = 2_000_000
# At four bytes a character this is under the limit, so only a block's last line can pass it.
_BLOCK = 2**18

#: What a compressed file or an archive raises if it is not whole.
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's lines, without a byte-order mark and each ending in \\n."""
    with (
        open_bytes(path, sole_table(path) if is_archive(path) else None) as file,
        io.TextIOWrapper(file, "utf-8-sig" if _utf8(encoding) else encoding) as text,
    ):
        yield text


def blocks(text: TextIO, skip: int = 0) -> Iterator[tuple[int, str]]:
    """Runs of whole lines after the first `skip`, each with the number of its first line."""
    number = 1
    while block := text.read(_BLOCK):
        block = (block + text.readline(LONGEST_LINE + 1)).removesuffix("\n")
        last = number + int(np.count_nonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n")))
        if len(block[block.rfind("\n") + 1 :].encode()) > LONGEST_LINE:
            raise too_long(f"line {last}")
        if last > skip:
            above = max(skip + 1 - number, 0)
            yield number + above, block.split("\n", above)[-1] + "\n"
        number = last + 1


def copy_rest(text: TextIO, target: Path) -> Path:
    """Write JSON as plain UTF-8. It may be one line, so an object's end counts as a line's."""
    unbroken = 0
    with target.open("wb") as file:
        while chunk := text.read(_BLOCK).encode():
            ends = [at for end in (b"\n", b"}") for at in (chunk.find(end), chunk.rfind(end))]
            first = min((at for at in ends if at >= 0), default=len(chunk))
            if unbroken + first > LONGEST_LINE:
                raise too_long("a line or object")
            unbroken = unbroken + len(chunk) if max(ends) < 0 else len(chunk) - max(ends) - 1
            file.write(chunk)
    return target


def resolved(path: Path) -> Path:
    """The path to give DuckDB, which would take link/../a.csv for a.csv."""
    return path.parent.resolve() / path.name


def is_plain(path: Path, encoding: str) -> bool:
    """Whether DuckDB can read the file where it lies."""
    name = resolved(path).as_posix()
    # DuckDB cannot spell a name that is not UTF-8, and takes a backslash for a folder's end.
    spelled = name.isprintable() and "\\" not in name
    with path.open("rb") as file:
        return spelled and _utf8(encoding) and not file.read(8).startswith((*_OPENERS, b"PK"))


@contextmanager
def open_bytes(path: Path, member: PurePosixPath | None) -> Iterator[Any]:
    """The file, or this member if it is an archive, without any compression."""
    with ExitStack() as stack:
        raw = path.open("rb") if member is None else open_member(path, member)
        file = stack.enter_context(raw)
        start = file.read(8)
        file.seek(0)
        opener = next((opener for mark, opener in _OPENERS.items() if start.startswith(mark)), None)
        yield file if opener is None else stack.enter_context(opener(file))


def too_long(what: str) -> ValueError:
    """The error for a line or its like that is past the limit."""
    return ValueError(
        f"{what} is past the limit of {LONGEST_LINE:,} bytes: remove it, or its longest cells"
    )


def _utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
