"""What each format's reader is asked for, and what it yields."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dpwidth.readers.tables.further import refuse_further, settled
from dpwidth.readers.tables.names import fold, holds, unknown_column
from dpwidth.readers.tables.options import Request
from dpwidth.terms.arrays import Column

BATCH_ROWS = 2**16
_NO_CRS = (
    "its points have no coordinate system: save it with one, such as EPSG:4326; or for eastings "
    "and northings, name theirs with --crs in place of --lonlat"
)


class Wanted(NamedTuple):
    """What to read beside the points, and the flags that say how."""

    request: Request
    layer: str | None
    encoding: str | None
    #: The projected system to give the points in. With None they are in WGS 84 degrees.
    crs: str | None = None

    def source(self, declared: Any) -> Any:
        """The system of a file's points. One that declares none is in the user's."""
        if declared is None and self.crs is None:
            raise ValueError(_NO_CRS)
        return self.crs if declared is None else declared

    def among(self, fields: Sequence[str]) -> Request:
        """The request for a file with these fields. One named as a bound repeats the geometry."""
        others = [field for field in fields if not holds(self.request.columns, [field])]
        refuse_further(self.request, others)
        return settled(self.request, fields)


class Features(NamedTuple):
    """The two coordinates, and the cells of each keyed field of the settled `request`."""

    request: Request
    columns: list[Column]
    cells: Sequence[Any]
    #: Where a format has two places for a field: its name, and each place that some row used.
    places: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def none(cls, request: Request) -> Self:
        """What a file without rows still yields."""
        return cls(request, [np.empty(0)] * 2, [[] for _ in request.keyed])


def field_named(name: str, fields: Sequence[str]) -> str:
    """The field that `name` means, exactly or else but for case and spaces."""
    alike = [name] if name in fields else [field for field in fields if fold(field) == fold(name)]
    if not alike:
        raise unknown_column(fields, name)
    if len(alike) > 1:
        raise ValueError(f"{name!r} may be {alike[0]!r} or {alike[1]!r}: spell it as one of them")
    return alike[0]
