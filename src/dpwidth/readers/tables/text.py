"""A file, perhaps compressed, as text."""

import bz2
import codecs
import gzip
import io
import lzma
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


def open_text(path: Path, encoding: str) -> TextIO:
    """The file's lines, without a byte-order mark and each ending in \\n."""
    return io.TextIOWrapper(_opener(path)(path, "rb"), "utf-8-sig" if _utf8(encoding) else encoding)


def resolved(path: Path) -> Path:
    """The path to give DuckDB, which would take link/../a.csv for a.csv."""
    return path.parent.resolve() / path.name


def is_plain(path: Path, encoding: str) -> bool:
    """Whether DuckDB can read the file where it lies."""
    name = resolved(path).as_posix()
    # DuckDB cannot spell a name that is not UTF-8, and takes a backslash for a folder's end.
    spelled = name.isprintable() and "\\" not in name
    return spelled and _utf8(encoding) and _opener(path) is open


def copy_rest(text: TextIO, target: Path) -> Path:
    """Write what is left of `text` as plain UTF-8."""
    with target.open("w", encoding="utf-8", newline="") as file:
        shutil.copyfileobj(text, file, 2**20)
    return target


def _opener(path: Path) -> Callable[..., Any]:
    with path.open("rb") as file:
        start = file.read(8)
    return next((opener for mark, opener in _OPENERS.items() if start.startswith(mark)), open)


def _utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
