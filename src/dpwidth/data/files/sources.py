"""From a path, a folder or a glob to local files, and each file's format."""

import glob
import os
import re
from pathlib import Path

STANDARD_INPUT = "-"

_SIGNATURES = {b"PAR1": "parquet", b"\x93NUMPY": "npy"}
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
}
_UNREAD = {".xls", ".xlsb", ".ods", ".numbers", ".zip", ".zst", ".npz", ".feather", ".arrow"}


def source_files(source: str) -> list[Path]:
    """The files that `source` names, in reading order. Standard input has none."""
    if source == STANDARD_INPUT:
        return []
    if re.match(r"[A-Za-z][\w+.-]+://", source):
        raise ValueError("only local files are read, never a URL: download the file first")
    path = os.path.expanduser(source)
    if os.path.isdir(path):
        return _parquet_files(Path(path))
    if os.path.exists(path):
        return [Path(path)]
    # A file that the pattern reaches twice, through a link, must not count its people twice.
    matches = {
        os.path.realpath(match): Path(match)
        for match in sorted(glob.glob(path, recursive=True))
        if os.path.isfile(match) and (_is_data(Path(match).name) or Path(path).name[0] in "._")
    }
    if not matches:
        raise ValueError(f"no file is named or matched by {source!r}: check the path")
    return list(matches.values())


def format_of(path: Path) -> str:
    """The format that a file's signature or else its name declares. Any other file is text."""
    suffix = plain_suffix(path)
    if suffix in _UNREAD:
        raise ValueError(f"{suffix} files are not read: save the table as CSV, xlsx or Parquet")
    with path.open("rb") as file:
        start = file.read(8)
    for signature, name in {**_SIGNATURES, b"PK\x03\x04": "xlsx"}.items():
        if start.startswith(signature):
            return name
    return _SUFFIXES.get(suffix, "csv")


def plain_suffix(path: Path) -> str:
    """The file's suffix in lower case, under that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def _parquet_files(folder: Path) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if _SUFFIXES.get(path.suffix.lower()) == "parquet"
        and all(map(_is_data, path.relative_to(folder).parts))
        and path.is_file()
    )
    if not files:
        raise ValueError(
            f"the folder {str(folder)!r} holds no Parquet file: name a file, or a glob in quotes "
            f"such as {str(folder / '*.csv')!r}"
        )
    return files


def _is_data(name: str) -> bool:
    """False for what writers leave beside their data: _SUCCESS, _temporary, ~$book.xlsx."""
    return "=" in name or not name.startswith((".", "_", "~$"))
