"""How a table's rows were chosen and joined into people, as the caller stated it."""

from typing import NamedTuple


class Origin(NamedTuple):
    """It holds nothing that was read from the rows."""

    #: The name of the column of ids, if they came from a named one.
    person: str | None = None
    #: The names of the columns by which rows were chosen.
    where: tuple[str, ...] = ()
    #: The conditions on those columns. One may name a person, so only a ledger keeps them.
    conditions: tuple[str, ...] = ()
