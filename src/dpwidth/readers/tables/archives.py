"""A zip archive that holds one table."""

import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from dpwidth.readers.tables.darwin import Core
from dpwidth.readers.tables.names import shown

_TABLES = {".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data", ".json", ".jsonl", ".ndjson"}
_TABLES |= {".parquet", ".parq", ".pq", ".npy", ".xlsx", ".xlsm", ".xls", ".ods", ".gz", ".bz2"}
_TABLES |= {".xz", ".zip", ".xpt", ".sas7bdat", ".dta", ".sav", ".zsav", ".por", ""}
# Only these very names: citations_2024.csv or licences.txt may well be the table.
_NOTES = re.compile(
    r"(readme|licen[sc]e|citation|(.*\.)?version)(\.txt)?|(datapackage|metadata)\.json"
)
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


def may_be_table(name: PurePosixPath) -> bool:
    """Whether a member's name leaves open that it holds rows."""
    return name.suffix.lower() in _TABLES and not _NOTES.fullmatch(name.name.lower())


def darwin_cores(path: Path) -> dict[PurePosixPath, Core]:
    """The main tables that a Darwin Core meta.xml names."""
    every, found = members(path), dict[PurePosixPath, Core]()
    for meta in (name for name in every if name.name == "meta.xml"):
        with open_member(path, meta) as file:
            if core := Core.described_in(file):
                found |= {meta.parent / name: core for name in core.files}
    for name in found.keys() - every:
        raise ValueError(f"its meta.xml names {shown(str(name))}, which it lacks: get a whole copy")
    return found


def sole_table(path: Path) -> PurePosixPath:
    """The one table among the archive's files. No table's rows have a say in it."""
    every = members(path)
    found = [*darwin_cores(path)] or [*filter(may_be_table, every)] or every
    if len(found) != 1:
        listed = ", ".join(shown(str(name)) for name in found[:_MOST_LISTED]) or "nothing"
        more = f" and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
        raise ValueError(
            f"the archive holds {listed}{more}, not one table: unpack it, and name the one to read"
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
