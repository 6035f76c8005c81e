"""What an id is, when it is missing, and when two are the same.

Every id has one *spelling*, which depends on its value alone, and ids with one spelling are one
person. Loaders and writers pick a column's type from all its rows, so that one row can turn another
person's 7 into 7.0 or "7", in one file and not in the next. These therefore have one spelling.
Where digits are lost, no spelling helps, and the ids are refused.

`id_keys` makes keys of spellings, `id_columns` takes ids out of arrays and series, and `id_types`
refuses those that a loader has given two types.

>>> {spelling(cell) for cell in (7, 7.0, " 007", "7.0", b"7", np.float32(7))}
{'7'}
>>> [spelling(cell) for cell in (None, float("nan"), "N/A", (7, None))]
[None, None, None, None]
"""

import dataclasses
import datetime
import json
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from typing import Any
from uuid import UUID

import numpy as np

from dpwidth.readers import id_numbers
from dpwidth.readers.libraries import null_types

# What programs write for an absent value. As an id, it would split a person in two.
_ABSENT = """. NA N/A n/a <NA> NULL null NaN nan -NaN -nan NaT None \\N #N/A #NA #REF! #VALUE!
    #NAME? #NUM! #NULL! #DIV/0! 1.#IND -1.#IND 1.#QNAN -1.#QNAN"""
#: Words that stand for no id, or for a number.
WORDS: dict[str, str | None] = {
    **dict.fromkeys(["", "#N/A N/A", *_ABSENT.split()]),
    **dict.fromkeys(["True", "true", "TRUE"], "1"),
    **dict.fromkeys(["False", "false", "FALSE"], "0"),
}
# These patterns also run in SQL, so they keep to what RE2 and Python read alike.
UUID_TEXT = r"(?i:(?:urn:uuid:)?\{?((?:[0-9a-f]{4}-?){7}[0-9a-f]{4})\}?)"
MOMENT = (
    r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ]([0-9]{2}(?::[0-9]{2}){0,2})(\.[0-9]+)?"
    r" ?(Z|[+-][0-9:]+)?)?"
)
# All objects of other classes have this spelling, which is no text's. `id_types` tells them apart.
_OTHER = "\0"

_SPACES = " \t\r\n\u200b\u200e\u200f\ufeff"
_UUID_TEXT, _MOMENT = re.compile(UUID_TEXT), re.compile(MOMENT)


def spelling(cell: Any, floats: Any = np.float64) -> str | None:
    """The spelling of any value, or None if it is no id. It raises only for a rounded number.

    `floats` is the type that Python's floats in `cell` were stored in.
    """
    try:
        return _spelled(cell, floats)
    except RecursionError:
        return None


def has_null_field(cell: Any) -> bool:
    """Whether a composite id has, at any depth, a null among named parts that are not all null."""
    if isinstance(cell, Mapping) and 0 < sum(part is None for part in cell.values()) < len(cell):
        return True
    try:
        return any(map(has_null_field, parts_of(cell) or ()))
    except RecursionError:
        return False


def _spelled(cell: Any, floats: Any) -> str | None:
    if isinstance(cell, Enum):
        return _spelled(cell.value, floats)
    if isinstance(cell, str):
        return _text(cell)
    if isinstance(cell, bytes | bytearray | memoryview | UUID):
        return _bytes(cell.bytes if isinstance(cell, UUID) else bytes(cell))
    if isinstance(cell, np.datetime64 | np.timedelta64 | datetime.date | datetime.timedelta):
        return _time(cell)
    if isinstance(cell, numbers.Number | np.bool_):
        return _number(id_numbers.of_value(cell, floats))
    if isinstance(cell, datetime.time):
        return cell.isoformat()
    if isinstance(cell, null_types()):
        return None
    parts = parts_of(cell)
    if parts is None:
        return _OTHER
    spelled = [_spelled(part, floats) for part in parts]
    if not spelled or None in spelled:
        return None
    if len(spelled) == 1:
        return spelled[0]
    return json.dumps(sorted(map(str, spelled)) if isinstance(cell, Set) else spelled)


def _text(text: str) -> str | None:
    text = unicodedata.normalize("NFKC", text).rstrip(_SPACES + "\0").lstrip(_SPACES)
    if text in WORDS:
        return WORDS[text]
    if "\0" in text or not (text.isascii() or _is_encodable(text)):
        return _binary(text.encode(errors="surrogatepass"))
    if uuid := _UUID_TEXT.fullmatch(text):
        return _bytes(bytes.fromhex(uuid[1].replace("-", "")))
    if id_numbers.is_numeral(text):
        return _number(id_numbers.of_numeral(text))
    if moment := _MOMENT.fullmatch(text):
        return _moment(*moment.groups()) or text
    return text


def _number(digits: str | None) -> str | None:
    """Thirty-two digits may be a UUID that a loader took for a number."""
    return _bytes(bytes.fromhex(digits)) if digits and _UUID_TEXT.fullmatch(digits) else digits


def _is_encodable(text: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in text)


def _bytes(data: bytes) -> str | None:
    """Text if it is that. A UUID is its 16 bytes, since files store it so."""
    try:
        text = data.decode().rstrip("\0")
    except UnicodeDecodeError:
        return _binary(data)
    return _binary(data) if "\0" in text else _text(text)


def _binary(data: bytes) -> str:
    """In hexadecimal. NumPy drops the zero bytes at the end, even of a UUID."""
    digits = data.rstrip(b"\0").ljust(16, b"\0").hex()
    return digits.lstrip("0") if digits.isdigit() else digits


def _time(cell: Any) -> str | None:
    if cell != cell:
        return None
    if isinstance(cell, datetime.date):
        return _text(cell.isoformat())
    if isinstance(cell, np.datetime64):
        return _text(str(cell + np.timedelta64(0, "D")))
    length = cell.to_timedelta64() if hasattr(cell, "to_timedelta64") else np.timedelta64(cell)
    return f"{np.timedelta64(length).astype('m8[ns]')}"


def _moment(day: str, time: str | None, fraction: str | None, zone: str | None) -> str | None:
    """In UTC. A day is its midnight, which is how writers shorten a column of midnights."""
    try:
        moment = datetime.datetime.fromisoformat(f"{day}T{time or '00'}{zone or 'Z'}")
        return moment.astimezone(datetime.UTC).isoformat()[:19] + (fraction or "").rstrip("0.")
    except (OverflowError, ValueError):
        return None


def parts_of(cell: Any) -> Iterable[Any] | None:
    """The parts of a composite id. Named ones go by name, since JSON gives them in any order."""
    if isinstance(cell, np.void | np.ma.mvoid):
        names = cell.dtype.names
        return [cell[name] for name in sorted(names)] if names else [cell.tobytes()]
    if isinstance(cell, Mapping):
        return [cell[name] for name in sorted(cell, key=str)]
    if isinstance(cell, np.ndarray):
        return list(cell.flat)
    if dataclasses.is_dataclass(cell) and type(cell).__hash__ is None:
        return parts_of(
            {f.name: getattr(cell, f.name) for f in dataclasses.fields(cell) if f.compare}
        )
    return cell if isinstance(cell, tuple | list | Set) else None
