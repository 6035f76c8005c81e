"""From a path, a folder or a glob to local files, and each file's format."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePath
from urllib.parse import unquote

from dpwidth.readers.tables.archives import is_archive, open_member, sole_table
from dpwidth.readers.tables.logged import refuse_logged

STANDARD_INPUT = "-"

_SIGNATURES = {b"PAR1": "parquet", b"\x93NUMPY": "npy", b"<stata_d": "dta", b"$FL2@(#)": "sav"}
_SUFFIXES = {
    ".parquet": "parquet",
    ".parq": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".npy": "npy",
    **{f".{name}": name for name in ("xpt", "sas7bdat", "dta", "sav", "por")},
    ".zsav": "sav",
}
# Spark and Hadoop keep second copies of rows here, so no wildcard stands for it.
_UNCOMMITTED = "_temporary"
_UNREAD = {".xls", ".xlsb", ".ods", ".numbers", ".zst", ".npz", ".feather", ".arrow"}


def source_files(source: str) -> list[Path]:
    """The files that `source` names, in reading order. Standard input has none."""
    if source == STANDARD_INPUT:
        return []
    if re.match(r"[A-Za-z][\w+.-]+://", source):
        raise ValueError("only local files are read, never a URL: download the file first")
    files = _matches(source)
    refuse_logged(
        file for file in files if _SUFFIXES.get(plain_suffix(file)) == "parquet" or not file.suffix
    )
    return files


def _matches(source: str) -> list[Path]:
    path = os.path.expanduser(source)
    if os.path.isdir(path):
        refuse_logged([Path(path)])
        return _parquet_files(Path(path))
    if os.path.exists(path):
        return [Path(path)]
    found = map(Path, sorted(glob.glob(path, recursive=True)))
    pattern = Path(path).parts
    matches = _once_each(
        file for file in found if file.is_file() and _is_meant(file.parts, pattern)
    )
    if not matches:
        raise ValueError(f"no file is named or matched by {source!r}: check the path")
    return matches


@contextmanager
def steady_files(source: str) -> Iterator[list[Path]]:
    """The files of `source`, which is refused afterwards if any has changed, come or gone.

    Rows from two versions of a table could hold one person twice.
    """
    paths = source_files(source)
    before = _stamps(paths)
    yield paths
    try:
        after = _stamps(source_files(source))
    except (OSError, ValueError):
        after = None
    if after != before:
        raise ValueError(
            f"{source!r} changed while it was read: wait until it is written, and run again"
        )


def format_of(path: Path) -> str:
    """The format that a file's signature or else its name declares. Any other file is text."""
    suffix = table_suffix(path)
    if suffix in (".dbf", ".shx", ".prj", ".cpg"):
        raise ValueError(f"{suffix} files are not read alone: name the shapefile's .shp file")
    if suffix in _UNREAD:
        raise ValueError(f"{suffix} files are not read: save the table as CSV, xlsx or Parquet")
    with open_member(path, sole_table(path)) if is_archive(path) else path.open("rb") as file:
        start = file.read(8)
    if suffix == ".zip":
        raise ValueError("it is not a whole zip archive of a table: get a whole copy, or unpack it")
    for signature, name in {**_SIGNATURES, b"PK\x03\x04": "xlsx"}.items():
        if start.startswith(signature):
            return name
    return _SUFFIXES.get(suffix, "csv")


def table_suffix(path: Path) -> str:
    """The plain suffix of the file, or of the table in it if it is an archive."""
    return plain_suffix(sole_table(path) if is_archive(path) else path)


def plain_suffix(path: PurePath) -> str:
    """The file's suffix in lower case, under that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def folder_columns(path: Path) -> dict[str, str]:
    """The columns that folders named like year=2024 add to the file under them."""
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {
        unquote(name): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in pairs
    }


def _is_meant(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether each name in a glob's match is data, or its own part of the glob asks for it."""
    if not names or not pattern:
        return not names and all(part == "**" for part in pattern)
    name, part = names[0], pattern[0]
    if part == "**":
        return _is_meant(names, pattern[1:]) or (_is_data(name) and _is_meant(names[1:], pattern))
    wanted = _is_data(name) or not (_is_data(part) or name == _UNCOMMITTED)
    return (name == part or (wanted and fnmatch(name, part))) and _is_meant(names[1:], pattern[1:])


def _parquet_files(folder: Path) -> list[Path]:
    files = _once_each(
        path for path in _under(folder) if _SUFFIXES.get(path.suffix.lower()) == "parquet"
    )
    if not files:
        kinds = Counter(
            "*/" * (len(path.parts) - len(folder.parts) - 1) + "*" + path.suffix
            for path in _under(folder)
        )
        likeliest = max(kinds, key=kinds.__getitem__, default="*.csv")
        raise ValueError(
            f"the folder {str(folder)!r} holds no Parquet file: name a file, or a glob in quotes "
            f"such as {str(folder / likeliest)!r}"
        )
    return files


def _under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The data files at every depth, in order. Links are followed, but not round a loop."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(path for path in folder.iterdir() if _is_data(path.name))
    except OSError as error:
        raise ValueError(
            f"the folder {str(folder)!r} cannot be read ({error.strerror}): check its permissions"
        ) from None
    for path in entries:
        if path.is_dir():
            yield from _under(path, (*above, real))
        elif path.is_file():
            yield path


def _once_each(paths: Iterable[Path]) -> list[Path]:
    """One name for each file, since a file that is read twice counts its people twice."""
    found = list(paths)
    names: dict[object, Path] = {}
    # A link such as latest/ lacks the column that its target's name, year=2024/, adds.
    for path in sorted(found, key=lambda path: sum(map(Path.is_symlink, (path, *path.parents)))):
        status = path.stat()
        # Some file systems number no file.
        first = names.setdefault((status.st_dev, status.st_ino or path.resolve()), path)
        known = folder_columns(first)
        if any(known.get(name, value) != value for name, value in folder_columns(path).items()):
            raise ValueError(
                f"{str(first)!r} and {str(path)!r} are one file, which may count once or twice: "
                "remove one of the names, or replace it with a copy"
            )
    kept = set(names.values())
    return [path for path in dict.fromkeys(found) if path in kept]


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, ...]]:
    """What a write alters. A pipe has none of it, and is read in one go."""
    statuses = {path: path.stat() for path in paths if path.is_file()}
    return {
        path: (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for path, status in statuses.items()
    }


def _is_data(name: str) -> bool:
    """False for what writers leave beside their data: _SUCCESS, _temporary, ~$book.xlsx."""
    return "=" in name or not name.startswith((".", "_", "~$", "lost+found"))
