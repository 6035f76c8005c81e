"""A column of the user's own public table, kept so that it can be written again unchanged."""

import datetime
import json
import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, Self

import numpy as np

#: The types of field, which are those of a GeoPackage, and what holds a value of each. Dates and
#: times are ISO 8601, bytes are hexadecimal, "json" is JSON's text and an endless float is "inf".
TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    **dict.fromkeys(("int16", "int32", "int64"), (int,)),
    **dict.fromkeys(("float32", "float64"), (float, int, str)),
    **dict.fromkeys(("text", "date", "datetime", "binary", "json"), (str,)),
}
_CLASSES: dict[str, Any] = {
    "bool": bool,
    "int64": int,
    "float64": float | int,
    "datetime": datetime.datetime,
    "date": datetime.date,
    "binary": bytes,
    "text": str,
}


class Field(NamedTuple):
    """One of TYPES, and a value for each row. None is a missing value."""

    type: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, values: Iterable[Any]) -> Self:
        """The field that holds these values. Values of mixed types keep them, as JSON.

        >>> Field.of([7, None]), Field.of([7, "007"])
        (Field(type='int64', values=(7, None)), Field(type='json', values=('7', '"007"')))
        """
        given = [_simple(value) for value in values]
        classes = {type(value) for value in given if value is not None} or {str}
        kind = next(
            (name for name, own in _CLASSES.items() if all(issubclass(c, own) for c in classes)),
            "json",
        )
        longest = 2**63 if kind == "int64" else 2**53
        too_long = int in classes and any(type(v) is int and abs(v) >= longest for v in given)
        if too_long or (bool in classes and len(classes) > 1):
            kind = "json"
        write = _as_json if kind == "json" else _plain
        return cls(kind, tuple(None if value is None else write(value) for value in given))

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, "values": list(self.values)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        kind, values = saved["type"], saved["values"]
        allowed = {*TYPES.get(kind, ()), type(None)}
        if kind not in TYPES or type(values) is not list or set(map(type, values)) - allowed:
            raise TypeError("a field's values are not of its type")
        return cls(kind, tuple(values))


def _simple(value: Any) -> Any:
    """A value in one of Python's own types."""
    if type(value) in (int, str):
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, float) and math.isnan(value):
        return None
    kept = numbers.Real, datetime.date, bytes, str, list, tuple, dict, type(None)
    return value if isinstance(value, kept) else str(value)


def _plain(value: Any) -> Any:
    if type(value) in (int, str):
        return value
    if isinstance(value, list | tuple):
        return [_plain(_simple(each)) for each in value]
    if isinstance(value, dict):
        return {str(name): _plain(_simple(each)) for name, each in value.items()}
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _as_json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def free_name(name: str, taken: Iterable[str]) -> str:
    """A name for one more column. Some readers ignore case.

    >>> free_name("id", ["ID", "id_"])
    'id__'
    """
    folded = {each.lower() for each in taken}
    while name.lower() in folded:
        name += "_"
    return name
