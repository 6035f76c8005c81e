"""Names that say how their column is read, if not as ids are. Any reader passes them on as text."""

from typing import Any

from dpwidth.terms.cuts import Cut
from dpwidth.terms.periods import Period


class AsDates(str):
    """The name of a column, or of an argument, whose cells are dates for a `Period`."""


class AsNumbers(str):
    """The name of a column, or of an argument, whose cells are numbers for a `Cut`."""


def in_role(name: str, column: Any) -> str:
    """`name`, marked with how one of a `Grouping`'s columns is read."""
    if isinstance(column, Period):
        return AsDates(name)
    return AsNumbers(name) if isinstance(column, Cut) else name
