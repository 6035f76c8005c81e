"""What each format's reader yields, and how its ids become keys."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dpwidth.points.batches import Ids
from dpwidth.readers.float_ids import refuse_rounded
from dpwidth.readers.id_text import id_text
from dpwidth.readers.tables.cells import _NO_ID, _SPACES
from dpwidth.readers.tables.names import fold, unknown_column
from dpwidth.terms.arrays import Column

BATCH_ROWS = 2**16


class Rows(NamedTuple):
    """Longitudes and latitudes, with one id a row if a person was asked for."""

    columns: list[Column]
    people: Sequence[Any]


class Register:
    """Gives a person the same key in every batch and file."""

    def __init__(self) -> None:
        self._keys: dict[str | None, int] = {None: 0}

    def ids(self, people: Sequence[Any]) -> Ids:
        refuse_rounded([cell for cell in people if isinstance(cell, float)])
        known = self._keys
        keys = np.array([known.setdefault(_text(cell), len(known)) for cell in people], np.int64)
        return Ids(keys, keys == 0)


def field_named(person: str, fields: Sequence[str]) -> str:
    """The field that `person` names, exactly or else but for case and spaces."""
    alike = [person] if person in fields else [f for f in fields if fold(f) == fold(person)]
    if len(alike) != 1:
        raise unknown_column(fields, person)
    return alike[0]


def _text(cell: Any) -> str | None:
    """An id as a table's would be read: 7, 7.0 and "7" are one person, and "007" is another."""
    text = unicodedata.normalize("NFC", id_text(cell).strip(_SPACES))
    return None if cell is None or text in _NO_ID else text
