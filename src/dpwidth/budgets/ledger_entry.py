"""One charge to a ledger, with the release that it bought."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from dpwidth.budgets.balance import Unit


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One charge to a ledger."""

    #: From 1, in the order of charging.
    number: int
    #: When it was charged, in UTC, as ISO 8601.
    time: str
    kind: str
    #: What it cost the ledger.
    epsilon: float
    #: The release was made with a seed, so it is not private.
    seeded: bool = False
    #: The release's JSON. None while it is being made, if its run was stopped, or if it is damaged.
    release: str | None = None
    #: The ledger holds a release that cannot be read. Its charge still counts.
    damaged: bool = False
    #: The kept release is add-remove and the ledger protects replacing, so it cost twice its own ε.
    doubled: bool = False
    #: What it protects, "row" or "id". None if neither the charge nor its release says.
    # It is not compared, since an entry that was pickled before format 3 has none.
    unit: Unit | None = field(default=None, compare=False)
    #: The conditions of `--where`, with their values. They are confidential.
    where: tuple[str, ...] = ()

    def holding(self, stored: bytes | None, adjacency: str) -> Self:
        """This entry with the release that a ledger of that adjacency has stored for it."""
        if stored is None:
            return self
        try:
            fields = json_object(text := stored.decode())
        except ValueError:
            return replace(self, damaged=True, seeded=b'"seeded": true' in stored)
        doubled = adjacency == "replace" and fields.get("adjacency") == "add-remove"
        seeded, unit = bool(fields.get("seeded")), self.unit or _unit_in(fields)
        return replace(self, release=text, seeded=seeded, doubled=doubled, unit=unit)

    def __repr__(self) -> str:
        note = "" if self.unit is None else f", unit={self.unit!r}"
        note += ", seeded=True (NOT PRIVATE)" if self.seeded else ""
        note += ", release=None" if self.release is None else ""
        note += ", damaged=True" if self.damaged else ""
        note += ", doubled=True" if self.doubled else ""
        return (
            f"Entry(number={self.number}, time={self.time!r}, kind={self.kind!r}, "
            f"epsilon={self.epsilon}{note})"
        )


def conditions_in(stored: Any) -> tuple[str, ...]:
    """A charge's conditions. Damaged ones are given as they stand, and spoil nothing else."""
    with suppress(ValueError, TypeError, RecursionError):
        return tuple(map(str, json.loads(stored)))
    return () if stored is None else (str(stored),)


def _unit_in(fields: dict[str, Any]) -> Unit | None:
    """The unit of one of dpwidth's releases. What a user's own JSON means by a name is unknown."""
    by_person = fields.get("by_person") if fields.get("format") == "dpwidth release" else None
    return "id" if by_person is True else "row" if by_person is False else None


def json_object(release: object) -> dict[str, Any]:
    """The fields of a release's text, or a ValueError."""
    with suppress(ValueError, RecursionError):
        if isinstance(release, str) and isinstance(fields := json.loads(release), dict):
            return fields
    raise ValueError("it is not the text of a JSON object")
