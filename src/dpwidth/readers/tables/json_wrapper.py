"""A JSON file that is one object, whose records are a list under one of its keys."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dpwidth.readers.tables.names import fold, shown
from dpwidth.readers.tables.text import LONGEST_LINE

# One object cannot hold this, and a file of many may be larger than memory.
_NEXT_RECORD = re.compile(r"\}[ \t]*\n\s*\{")


def unwrap(path: Path, columns: Sequence[str]) -> None:
    """If the plain UTF-8 file is such an object, write its records over it, one a line.

    It raises JSONDecodeError for a first object that is not strict JSON.
    """
    whole = _sole_object(path)
    if whole is None:
        return
    has_columns = _test_for(columns)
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


def lists_records(text: str, columns: Sequence[str]) -> bool:
    """Whether this JSON value would be read as a list of records, were it alone in a file."""
    try:
        whole = json.loads(text)
        lists = [whole] if isinstance(whole, list) else dict(_lists(whole, ())).values()
    except (AttributeError, RecursionError, ValueError):
        # DuckDB reads a list that is not strict JSON, and `unwrap` opens no such object.
        return text.startswith("[")
    has_columns = _test_for(columns)
    return not has_columns(whole) and any(any(map(has_columns, records)) for records in lists)


def _test_for(columns: Sequence[str]) -> Callable[[Any], bool]:
    wanted = {fold(part) for name in columns for part in (name, name.partition(".")[0])}
    return lambda record: isinstance(record, dict) and not wanted.isdisjoint(map(fold, record))


def _sole_object(path: Path) -> dict[str, Any] | None:
    with path.open(encoding="utf-8") as file:
        head = file.read(LONGEST_LINE)
        if not head.lstrip().startswith("{") or _NEXT_RECORD.search(head):
            return None
        text = head + file.read()
    with suppress(RecursionError):
        whole, end = json.JSONDecoder().raw_decode(text, len(head) - len(head.lstrip()))
        return None if text[end:].strip() else dict(whole)
    return None


def _lists(holder: dict[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each list that may be of records, by the keys that lead to it."""
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from _lists(value, (*keys, key))
        elif isinstance(value, list) and (not value or dict in map(type, value)):
            yield (*keys, key), value
