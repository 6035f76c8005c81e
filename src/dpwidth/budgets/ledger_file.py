"""A ledger's file: its formats, how a new one appears, and what is said of a faulty one."""

import os
import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path, PurePath
from urllib.parse import quote

from dpwidth.drafts import beside, name_anew
from dpwidth.terms.parameters import Adjacency

APPLICATION_ID = int.from_bytes(b"dpwl", "big")

_FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE budget (epsilon TEXT NOT NULL, spent TEXT NOT NULL);
CREATE TABLE charges (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    epsilon TEXT NOT NULL,
    release TEXT
);
"""
# What takes a ledger from each format to the next. An older program must refuse the file: before
# format 2 it would take any total to protect replacing, and before 3 it would mix the units.
_UPGRADES = {
    1: ["ALTER TABLE budget ADD COLUMN adjacency TEXT NOT NULL DEFAULT 'replace'"],
    2: [
        "ALTER TABLE charges ADD COLUMN unit TEXT",
        "ALTER TABLE charges ADD COLUMN conditions TEXT",
    ],
}
_LATEST = 3
_ADJACENCIES: dict[int, list[Adjacency]] = {2: ["add-remove"], 3: ["replace", "add-remove"]}


def create(target: Path, total: Fraction, adjacency: Adjacency) -> None:
    """Make a ledger with nothing spent, unless the name is taken."""
    # SQLite would play a dead ledger's journal back into the new one.
    for taken in (target, Path(f"{target}-journal")):
        if os.path.lexists(taken):
            raise _exists(taken)
    try:
        # Made aside and then named, the file appears whole or not at all.
        with beside(target.absolute()) as draft:
            # So that a folder's fault is told in the system's words, which SQLite's are not.
            draft.touch()
            with closing(sqlite3.connect(draft)) as database, database:
                database.executescript(_FORMAT_1)
                upgrade(database)
                database.execute("INSERT INTO budget VALUES (?, '0', ?)", (str(total), adjacency))
            name_anew(draft, target)
    except FileExistsError:
        raise _exists(target) from None
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise OSError(
            f"cannot create the ledger {target} ({cause}): choose a folder you can write to"
        ) from None


def upgrade(database: sqlite3.Connection) -> None:
    """Bring a ledger to the latest format, within the caller's transaction."""
    for version in range(_format(database), _LATEST):
        for statement in _UPGRADES[version]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {version + 1}")


def charges(database: sqlite3.Connection) -> str:
    """SQL for the table of charges with the latest format's columns. Reading changes no file."""
    if _format(database) == _LATEST:
        return "charges"
    return "(SELECT *, NULL AS unit, NULL AS conditions FROM charges)"


def address(path: PurePath) -> str:
    r"""The URI that opens an absolute path, and never creates it.

    `as_uri` would make a UNC path's server the URI's authority, which SQLite refuses.

    >>> from pathlib import PureWindowsPath
    >>> address(PureWindowsPath(r"\\server\our share\a.ledger"))
    'file:////server/our%20share/a.ledger?mode=rw'
    >>> address(PureWindowsPath(r"C:\50%\a.ledger"))
    'file:///C:/50%25/a.ledger?mode=rw'
    """
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file:///{name.removeprefix('/')}?mode=rw"


def read_adjacency(database: sqlite3.Connection, path: Path) -> Adjacency:
    """What the ledger protects. It raises unless the file is a ledger in a known format."""
    if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise _foreign(path)
    if (version := _format(database)) == 1:
        return "replace"
    if version in _ADJACENCIES:
        budgets = database.execute("SELECT * FROM budget").fetchall()
        for adjacency in _ADJACENCIES[version]:
            if all(budget[2:] == (adjacency,) for budget in budgets):
                return adjacency
    raise ValueError(
        f"the ledger {path} has format {version} in a form that this dpwidth does not know: "
        "upgrade dpwidth"
    )


def explained(error: sqlite3.Error | UnicodeError, path: Path) -> Exception:
    """A ValueError if the file's content is at fault, and otherwise an OSError."""
    # The low byte of an extended result code is the primary code.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return _foreign(path)
    if isinstance(error, UnicodeError):
        return damaged(path, "a name in it is not text")
    if code == sqlite3.SQLITE_CORRUPT or str(error).startswith(("no such table", "no such column")):
        return damaged(path, str(error))
    remedy = "check that it and its folder are writable, on a local disk that has room"
    if code == sqlite3.SQLITE_BUSY:
        remedy = "close the program that holds it and try again"
    return OSError(f"cannot use the ledger {path} ({error}): {remedy}")


def missing(path: Path) -> FileNotFoundError:
    return FileNotFoundError(
        f"there is no ledger at {path}: check the path and that its disk is connected; use "
        "'dpwidth budget init' only for a new budget, since it knows of no earlier charge"
    )


def damaged(path: Path, cause: str) -> ValueError:
    return ValueError(
        f"the ledger {path} is damaged ({cause}): keep it, and go on with a new ledger of only "
        "the epsilon that you know is left; an older copy would forget the later charges"
    )


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _foreign(path: Path) -> ValueError:
    return ValueError(
        f"{path} is not a dpwidth ledger: check the path; if it was one, keep it, and go on with "
        "a new ledger of only the epsilon that you know is left"
    )


def _exists(path: Path) -> FileExistsError:
    return FileExistsError(f"{path} already exists and is never overwritten: choose another name")
