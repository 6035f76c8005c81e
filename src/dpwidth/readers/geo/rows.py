"""What each format's reader is asked for, and what it yields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dpwidth.readers.tables.names import fold, unknown_column
from dpwidth.terms.arrays import Column

BATCH_ROWS = 2**16
NO_CRS = "its points have no coordinate system: save it with one, such as EPSG:4326"


class Wanted(NamedTuple):
    """The `fields` to read beside the points, and the flags that say how."""

    fields: Sequence[str]
    layer: str | None
    encoding: str


class Rows(NamedTuple):
    """Longitudes and latitudes, and the cells of each wanted field."""

    columns: list[Column]
    cells: Sequence[Any]
    #: Where a format has two places for a field: its name, and each place that some row used.
    places: frozenset[tuple[str, str]] = frozenset()


def field_named(name: str, fields: Sequence[str]) -> str:
    """The field that `name` means, exactly or else but for case and spaces."""
    alike = [name] if name in fields else [field for field in fields if fold(field) == fold(name)]
    if not alike:
        raise unknown_column(fields, name)
    if len(alike) > 1:
        raise ValueError(f"{name!r} may be {alike[0]!r} or {alike[1]!r}: spell it as one of them")
    return alike[0]
