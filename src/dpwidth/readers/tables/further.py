"""The columns besides the released ones, any of which could show that rows share a person."""

from collections.abc import Collection, Sequence

from dpwidth.readers.tables.names import holds
from dpwidth.readers.tables.options import STAND_INS, Request
from dpwidth.readers.unit import unstated_unit


def settled(request: Request, header: Sequence[str]) -> Request:
    """The request for a table with these names: with no person, if that is no column's name."""
    person = request.person
    if person in STAND_INS and person not in request.options.positions:
        return request if holds(header, [person]) else request._replace(person=None)
    return request


def refuse_further(request: Request, others: Sequence[str]) -> None:
    """Raise if there are `others` where the released columns must stand alone."""
    if request.alone and others:
        raise unstated_unit(others, command=True)


def refuse_named(request: Request, header: Sequence[str], used: Collection[int]) -> None:
    """As `refuse_further`, for a header. A blank in it is a column only if some row fills it."""
    names = (name.strip() for index, name in enumerate(header) if index not in used)
    refuse_further(request, [name for name in names if name])


def refuse_filled(request: Request, cells: Sequence[str], used: Collection[int]) -> None:
    """As `refuse_further`, for the cells of a row that have no name."""
    if request.alone:
        filled = (index for index, cell in enumerate(cells) if index not in used and cell.strip())
        refuse_further(request, [numbered(index) for index in filled])


def refuse_unused(request: Request, header: Sequence[str], used: Collection[int]) -> None:
    """As `refuse_further`, for a schema, in which a column with no name is still one."""
    unused = (index for index in range(len(header)) if index not in used)
    refuse_further(request, [header[index].strip() or numbered(index) for index in unused])


def numbered(index: int) -> str:
    """What a message calls a column that has no name."""
    return f"column {index + 1}"
