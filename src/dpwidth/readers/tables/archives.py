"""A zip archive that holds one table."""

import shutil
import zipfile
from pathlib import Path, PurePosixPath

from dpwidth.readers.tables.names import shown

_NOTES = ("readme", "license", "licence", "citation", "rights", "codebook")
_TABLES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".npy"}
_TABLES |= {".xpt", ".sas7bdat", ".dta", ".sav", ".zsav", ".por"}
# Notes and metadata go by these too, so they count only where there is none of the above.
_PERHAPS_TABLES = {".txt", ".dat", ".json"}
_MOST_LISTED = 5


def is_archive(path: Path) -> bool:
    """Whether the file is a zip archive, and not a workbook or other document that is one."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06") or not zipfile.is_zipfile(file):
            return False
        with zipfile.ZipFile(file) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())


def members(path: Path) -> list[PurePosixPath]:
    """The archive's files, without those that an operating system adds."""
    with zipfile.ZipFile(path) as archive:
        names = [PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()]
    return [n for n in names if "__MACOSX" not in n.parts and not n.name.startswith((".", "~$"))]


def sole_table(path: Path) -> PurePosixPath:
    """The one table among the archive's files, known by their names alone."""
    every = members(path)
    # A Darwin Core archive repeats its occurrences in verbatim.txt.
    core = [n for n in every if n.name == "occurrence.txt" and n.with_name("meta.xml") in every]
    names = [name for name in every if not name.name.lower().startswith(_NOTES)] or every
    kinds = [[n for n in names if n.suffix.lower() in kind] for kind in (_TABLES, _PERHAPS_TABLES)]
    found = core or kinds[0] or kinds[1] or names
    if len(found) != 1:
        listed = ", ".join(shown(str(name)) for name in found[:_MOST_LISTED]) or "nothing"
        more = f" and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
        raise ValueError(
            f"the archive holds {listed}{more}, not one table: unpack it, and name a file or a glob"
        )
    return found[0]


def open_member(path: Path, name: PurePosixPath) -> zipfile.ZipExtFile:
    """The bytes of one of `members`, unpacked as they are read."""
    with zipfile.ZipFile(path) as archive:
        info = next(info for info in archive.infolist() if PurePosixPath(info.filename) == name)
        if info.flag_bits & 1:
            raise ValueError("the archive has a password: unpack it, and name the table")
        try:
            member = archive.open(info)
        except NotImplementedError:
            raise ValueError("its kind of compression is not read: unpack it first") from None
    assert isinstance(member, zipfile.ZipExtFile)
    return member


def unpack(path: Path, name: PurePosixPath, folder: Path) -> Path:
    """Write one of `members` into `folder`. Only its suffix is kept, so it stays in there."""
    target = folder / Path("unpacked" + name.suffix.lower()).name
    with open_member(path, name) as member, target.open("wb") as file:
        shutil.copyfileobj(member, file)
    return target
