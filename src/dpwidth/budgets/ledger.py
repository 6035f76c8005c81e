"""A budget in an SQLite file, which outlives the process and keeps each release it paid for.

Every use opens its own connection and is one transaction, so threads and processes may race, and a
process may die at any moment. docs/reference/saved.md gives the format.
"""

import json
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Self

from dpwidth.budgets import ledger_file
from dpwidth.budgets.balance import Balance, checked_unit
from dpwidth.budgets.budget import Budget, Charge, Keep, checked_epsilon
from dpwidth.budgets.ledger_entry import Entry as Entry
from dpwidth.budgets.ledger_entry import conditions_in, json_object
from dpwidth.terms.parameters import Adjacency, Number, checked_adjacency

# Nobody holds the lock while a mechanism runs, so a longer wait means another program has it.
_WAIT_SECONDS = 30.0
_AMOUNT = re.compile(r"[1-9][0-9]*(/[1-9][0-9]*)?")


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
    def create(
        cls, path: str | os.PathLike[str], epsilon: Number, *, adjacency: Adjacency = "replace"
    ) -> Self:
        """Store a new budget of `epsilon`. An existing file is never replaced."""
        target = Path(path)
        ledger_file.create(target, checked_epsilon(epsilon), checked_adjacency(adjacency))
        return cls(target)

    @property
    def path(self) -> Path:
        return self._path

    def entries(self) -> list[Entry]:
        """Every charge, oldest first. A release that cannot be read spoils only its own entry."""
        with self._transaction() as database:
            return [entry for entry, _ in self._read_charges(database, whole=True)]

    def balance(self) -> Balance:
        with self._transaction() as database:
            return self._read_balance(database)

    def _spend(self, charge: Charge) -> Keep:
        with self._transaction("IMMEDIATE") as database:
            balance = self._read_balance(database)
            cost = balance.affordable_cost(charge.epsilon, charge.adjacency, charge.unit)
            ledger_file.upgrade(database)
            database.execute("UPDATE budget SET spent = ?", (str(balance.spent + cost),))
            time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            number = database.execute(
                "INSERT INTO charges (time, kind, epsilon, unit, conditions) "
                "VALUES (?, ?, ?, ?, ?)",
                (time, charge.kind, str(cost), charge.unit, json.dumps(charge.where)),
            ).lastrowid
        return partial(self._keep, number)

    def _refuse_copy(self) -> None:
        """Any copy may spend, since the balance is in the file."""

    def _keep(self, number: int | None, release: str) -> None:
        try:
            json_object(release)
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
            raise ledger_file.missing(self._path)
        address = ledger_file.address(self._path)
        try:
            with closing(
                sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)
            ) as database:
                database.text_factory = lambda stored: stored.decode(errors="replace")
                # A commit is the journal's removal, and only EXTRA waits for that to be on disk.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA fullfsync = ON")
                database.execute(f"BEGIN {lock}")
                ledger_file.read_adjacency(database, self._path)
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise ledger_file.explained(error, self._path) from None

    def _read_balance(self, database: sqlite3.Connection) -> Balance:
        """The total and the sum of the charges, which is stored too so that a lost one shows."""
        budgets = database.execute("SELECT epsilon, spent FROM budget").fetchall()
        charges = self._read_charges(database, whole=False)
        if len(budgets) != 1 or budgets[0][1] != str(sum(cost for _, cost in charges)):
            raise self._damaged("its charges do not add up")
        adjacency = ledger_file.read_adjacency(database, self._path)
        balance = Balance(self._amount(budgets[0][0]), adjacency)
        for entry, cost in charges:
            balance = balance.plus(cost, entry.unit)
        if balance.spent > balance.total:
            raise self._damaged("its charges exceed its total")
        return balance

    def _read_charges(
        self, database: sqlite3.Connection, whole: bool
    ) -> list[tuple[Entry, Fraction]]:
        """Each entry with its exact cost. Unless `whole`, a release is read only for its unit."""
        adjacency = ledger_file.read_adjacency(database, self._path)
        rows = database.execute(
            "SELECT number, CAST(time AS TEXT), CAST(kind AS TEXT), epsilon, unit, conditions, "
            "CASE WHEN ? OR unit IS NULL THEN CAST(release AS BLOB) END "
            f"FROM {ledger_file.charges(database)} ORDER BY number",
            (whole,),
        )
        charges = []
        for number, time, kind, epsilon, unit, conditions, stored in rows.fetchall():
            cost = self._amount(epsilon)
            try:
                unit = checked_unit(unit)
            except ValueError:
                raise self._damaged("a charge's unit is neither row nor id") from None
            entry = Entry(
                number=number,
                time=time,
                kind=kind,
                epsilon=float(cost),
                unit=unit,
                where=conditions_in(conditions),
            )
            charges.append((entry.holding(stored, adjacency), cost))
        return charges

    def _amount(self, text: object) -> Fraction:
        if isinstance(text, str) and _AMOUNT.fullmatch(text):
            with suppress(ValueError):
                return checked_epsilon(Fraction(text))
        raise self._damaged("an amount is not a positive fraction")

    def _damaged(self, cause: str) -> ValueError:
        return ledger_file.damaged(self._path, cause)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling does not open the file, so a saved model loads where the ledger is absent.
        return object.__new__, (type(self),), vars(self)

    def __repr__(self) -> str:
        return f"Ledger({str(self._path)!r})"
