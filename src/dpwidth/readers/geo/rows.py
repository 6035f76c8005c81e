"""What each format's reader yields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dpwidth.readers.tables.names import fold, unknown_column
from dpwidth.terms.arrays import Column

BATCH_ROWS = 2**16


class Rows(NamedTuple):
    """Longitudes and latitudes, with one id a row if a person was asked for."""

    columns: list[Column]
    people: Any
    #: Where a format has several places for an id, those that these rows took theirs from.
    id_places: frozenset[str] = frozenset()


def field_named(person: str, fields: Sequence[str]) -> str:
    """The field that `person` names, exactly or else but for case and spaces."""
    alike = [person] if person in fields else [f for f in fields if fold(f) == fold(person)]
    if len(alike) != 1:
        raise unknown_column(fields, person)
    return alike[0]
