"""A budget in an SQLite file, which outlives the process and keeps each release it paid for.

Every use opens its own connection and is one transaction, so threads and processes may race, and a
process may die at any moment. docs/budgets.md gives the format.
"""

import json
import logging
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Self

from dpwidth.privacy.budget import Budget, Keep, checked_epsilon, refuse_excess
from dpwidth.terms.parameters import Number

APPLICATION_ID = int.from_bytes(b"dpwl", "big")
FORMAT_VERSION = 1

# Nobody holds the lock while a mechanism runs, so a longer wait means another program has it.
_WAIT_SECONDS = 30.0
_AMOUNT = re.compile(r"[1-9][0-9]*(/[1-9][0-9]*)?")
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE budget (epsilon TEXT NOT NULL, spent TEXT NOT NULL);
CREATE TABLE charges (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    epsilon TEXT NOT NULL,
    release TEXT
);
"""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One charge to a ledger."""

    #: From 1, in the order of charging.
    number: int
    #: When it was charged, in UTC, as ISO 8601.
    time: str
    kind: str
    epsilon: float
    #: The release was made with a seed, so it is not private.
    seeded: bool
    #: The release's JSON. None while it is being made, or if its run was stopped.
    release: str | None

    def __repr__(self) -> str:
        note = ", seeded=True (NOT PRIVATE)" if self.seeded else ""
        note += ", release=None" if self.release is None else ""
        return (
            f"Entry(number={self.number}, time={self.time!r}, kind={self.kind!r}, "
            f"epsilon={self.epsilon}{note})"
        )


class Ledger(Budget):
    """The budget stored at `path` by `Ledger.create` or `dpwidth budget init`.

    A charge is on disk before the mechanism starts, and its release before it is returned. Copies,
    pickles and forks of this object all charge the one file. A fault in the file is a ValueError,
    and one in reaching it an OSError.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(os.path.realpath(path))
        with self._transaction() as database:
            if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self._damaged("it fails SQLite's check")
            self._read_balance(database)

    @classmethod
    def create(cls, path: str | os.PathLike[str], epsilon: Number) -> Self:
        """Store a new budget of `epsilon`. An existing file is never replaced."""
        total, target = checked_epsilon(epsilon), Path(path)
        # SQLite would play a dead ledger's journal back into the new one.
        for taken in (target, Path(f"{target}-journal")):
            if os.path.lexists(taken):
                raise _exists(taken)
        try:
            # Made aside and then linked, the file appears whole or not at all.
            with tempfile.TemporaryDirectory(prefix=".dpwidth-", dir=target.parent) as folder:
                draft = Path(folder, "ledger")
                with closing(sqlite3.connect(draft)) as database, database:
                    database.executescript(_SCHEMA)
                    database.execute("INSERT INTO budget VALUES (?, '0')", (str(total),))
                _publish(draft, target)
        except FileExistsError:
            raise _exists(target) from None
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise OSError(
                f"cannot create the ledger {target} ({cause}): choose a folder you can write to"
            ) from None
        return cls(target)

    @property
    def path(self) -> Path:
        return self._path

    def entries(self) -> list[Entry]:
        """Every charge, oldest first."""
        with self._transaction() as database:
            query = "SELECT number, time, kind, epsilon, release FROM charges ORDER BY number"
            return [self._entry(*row) for row in database.execute(query).fetchall()]

    def _balance(self) -> tuple[Fraction, Fraction]:
        with self._transaction() as database:
            return self._read_balance(database)

    def _spend(self, epsilon: Fraction, kind: str) -> Keep:
        with self._transaction("IMMEDIATE") as database:
            total, spent = self._read_balance(database)
            refuse_excess(epsilon, total, spent)
            database.execute("UPDATE budget SET spent = ?", (str(spent + epsilon),))
            number = database.execute(
                "INSERT INTO charges (time, kind, epsilon) VALUES (?, ?, ?)",
                (datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), kind, str(epsilon)),
            ).lastrowid
        return partial(self._keep, number)

    def _refuse_copy(self) -> None:
        """Any copy may spend, since the balance is in the file."""

    def _keep(self, number: int | None, release: str) -> None:
        try:
            # Stored, anything else would make `entries` fail for good.
            _json_object(release)
            with self._transaction("IMMEDIATE") as database:
                database.execute(
                    "UPDATE charges SET release = ? WHERE number = ? AND release IS NULL",
                    (release, number),
                )
        except (OSError, ValueError) as error:
            # Raising would lose the only copy of a release that has been paid for.
            logging.getLogger("dpwidth").warning(
                "Release %s is charged, but the ledger has no copy, so save it yourself: %s",
                number,
                error,
            )

    @contextmanager
    def _transaction(self, lock: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """Commits if the block ends well. IMMEDIATE shuts out other writers from the start."""
        if not self._path.is_file():
            raise FileNotFoundError(
                f"there is no ledger at {self._path}: check the path, or make one with "
                "'dpwidth budget init'"
            )
        address = f"{self._path.as_uri()}?mode=rw"
        try:
            with closing(
                sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            ) as database:
                # A commit is the journal's removal, and only EXTRA waits for that to be on disk.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA fullfsync = ON")
                database.execute(f"BEGIN {lock}")
                self._check_format(database)
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def _check_format(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise self._foreign()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version != FORMAT_VERSION:
            raise ValueError(
                f"the ledger {self._path} has format {version}, which this dpwidth does not know: "
                "upgrade dpwidth"
            )

    def _read_balance(self, database: sqlite3.Connection) -> tuple[Fraction, Fraction]:
        """The total and the sum of the charges, which is stored too so that a lost one shows."""
        budgets = database.execute("SELECT epsilon, spent FROM budget").fetchall()
        charges = database.execute("SELECT epsilon FROM charges").fetchall()
        spent = sum((self._amount(text) for (text,) in charges), Fraction(0))
        if len(budgets) != 1 or budgets[0][1] != str(spent):
            raise self._damaged("its charges do not add up")
        total = self._amount(budgets[0][0])
        if spent > total:
            raise self._damaged("its charges exceed its total")
        return total, spent

    def _amount(self, text: object) -> Fraction:
        if isinstance(text, str) and _AMOUNT.fullmatch(text):
            with suppress(ValueError):
                return checked_epsilon(Fraction(text))
        raise self._damaged("an amount is not a positive fraction")

    def _entry(self, number: int, time: str, kind: str, epsilon: str, release: str | None) -> Entry:
        try:
            seeded = release is not None and bool(_json_object(release).get("seeded"))
        except ValueError:
            raise self._damaged(f"release {number} is not a JSON object") from None
        amount = float(self._amount(epsilon))
        return Entry(
            number=number, time=time, kind=kind, epsilon=amount, seeded=seeded, release=release
        )

    def _explained(self, error: sqlite3.Error) -> Exception:
        # The low byte of an extended result code is the primary code.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return self._foreign()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            return self._damaged(str(error))
        remedy = "check that it and its folder are writable and that the disk has room"
        if code == sqlite3.SQLITE_BUSY:
            remedy = "close the program that holds it and try again"
        return OSError(f"cannot use the ledger {self._path} ({error}): {remedy}")

    def _foreign(self) -> ValueError:
        return ValueError(
            f"{self._path} is not a dpwidth ledger: name a file made by 'dpwidth budget init'"
        )

    def _damaged(self, cause: str) -> ValueError:
        return ValueError(f"the ledger {self._path} is damaged ({cause}): restore its latest copy")

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling does not open the file, so a saved model loads where the ledger is absent.
        return object.__new__, (type(self),), vars(self)

    def __repr__(self) -> str:
        return f"Ledger({str(self._path)!r})"


def _json_object(release: object) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(release, str) and isinstance(fields := json.loads(release), dict):
            return fields
    raise ValueError("it is not the text of a JSON object")


def _exists(path: Path) -> FileExistsError:
    return FileExistsError(f"{path} already exists and is never overwritten: choose another name")


def _publish(draft: Path, target: Path) -> None:
    """Give `draft` the name `target`, durably, unless that name is taken."""
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        # Some file systems have no hard links. Claim the name, then move the draft onto it.
        target.touch(exist_ok=False)
        draft.replace(target)
    # Not every system can sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
