"""A JSON file that is one object, whose records are a list under one of its keys."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dpwidth.readers.tables.names import fold, shown
from dpwidth.readers.tables.text import LONGEST_LINE


def unwrap(path: Path, columns: Sequence[str]) -> None:
    """If the plain UTF-8 file is such an object, write its records over it, one a line."""
    whole = _sole_object(path)
    if whole is None:
        return
    wanted = {fold(part) for name in columns for part in (name, name.partition(".")[0])}

    def has_columns(record: Any) -> bool:
        return isinstance(record, dict) and not wanted.isdisjoint(map(fold, record))

    lists = dict(_lists(whole, ()))
    found = [keys for keys, records in lists.items() if any(map(has_columns, records))]
    places = ["at its top"] * has_columns(whole) + [f"under {shown('.'.join(k))}" for k in found]
    if len(places) > 1:
        raise ValueError(
            f"it has such records both {places[0]} and {places[1]}: save one list of them alone"
        )
    # With the columns nowhere, the keys in the only list are those that the user needs to see.
    if found or (not places and len(lists) == 1):
        with path.open("w", encoding="utf-8") as file:
            file.writelines(
                json.dumps(record) + "\n" for record in lists[next(iter(found or lists))]
            )


def _sole_object(path: Path) -> dict[str, Any] | None:
    """None also for what is not valid, of which the reader of records says where."""
    with path.open(encoding="utf-8") as file:
        head = file.read(LONGEST_LINE).lstrip()
        if not head.startswith("{") or _has_two_values(head):
            return None
        try:
            return dict(json.loads(head + file.read()))
        except (RecursionError, ValueError):
            return None


def _has_two_values(head: str) -> bool:
    try:
        return bool(head[json.JSONDecoder().raw_decode(head)[1] :].strip())
    except (RecursionError, ValueError):
        return False


def _lists(holder: dict[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each list that may be of records, by the keys that lead to it."""
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from _lists(value, (*keys, key))
        elif isinstance(value, list) and (not value or dict in map(type, value)):
            yield (*keys, key), value
