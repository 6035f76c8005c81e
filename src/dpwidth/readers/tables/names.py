"""Finding the wanted columns among a table's names."""

import difflib
import shlex
import unicodedata
from collections.abc import Sequence

from dpwidth.readers.tables.options import Request

_MOST_LISTED = 40
_LONGEST_SHOWN = 40


class NoColumnError(ValueError):
    """A table has no column of some name."""


class SharedNameError(ValueError):
    """A header has a wanted name twice."""


def reworded(error: ValueError, message: str) -> ValueError:
    """An error with this message, which is for want of a column if `error` was."""
    return (NoColumnError if isinstance(error, NoColumnError) else ValueError)(message)


def fold(name: str) -> str:
    """A name without its case, its stray spaces, or the # that marks a header as a comment."""
    plain = unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(plain.casefold().split()).removeprefix("#").strip()


def count_named(header: Sequence[str], names: Sequence[str]) -> int:
    """How many of `names` the header holds."""
    # Folding the line at once spares a row of thousands of numbers the folding of each.
    line = fold(" ".join(["-", *header]))
    present = [name for name in map(fold, names) if name in line]
    folded = set(map(fold, header)) if present else set()
    return sum(name in folded for name in present)


def holds(header: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the header holds all of `names`."""
    return count_named(header, names) == len(names)


def locate(header: Sequence[str], request: Request) -> list[int]:
    """The index in `header` of each of the request's names."""
    given = request.options.positions
    try:
        return [
            _given(name, given[name], len(header))
            if name in given
            else _find(header, name, request.names)
            for name in request.names
        ]
    except NoColumnError as error:
        if not may_lack_point(header, request):
            raise
        raise NoColumnError(f"{error} ({point_advice('COLUMN')})") from None


def may_lack_point(header: Sequence[str], request: Request) -> bool:
    """Whether coordinates are wanted from two columns, neither of which the header names."""
    options = request.options
    on_globe = options.globe is not None and options.point is None and not options.positions
    return on_globe and not count_named(header, request.columns)


def point_advice(column: str) -> str:
    """What to do if this column holds longitudes and latitudes."""
    return f"if one cell holds both coordinates, give --point {shlex.quote(column)}"


def locate_unnamed(width: int, request: Request) -> list[int]:
    """As `locate`, without a header: by `--column`, or all the columns in their order."""
    positions = request.options.positions
    # Only the bounds and the person have an order to go by.
    if not positions and not request.labels and width == len(request.names):
        return list(range(width))
    for name in request.names:
        if name not in positions:
            raise ValueError(
                f"the table has {width} unnamed column{'s' * (width != 1)}: say which is {name!r} "
                f"with --column {name}=NUMBER"
            )
    return [_given(name, positions[name], width) for name in request.names]


def unknown_column(header: Sequence[str], name: str, taken: Sequence[str] = ()) -> NoColumnError:
    """The error for a name that the header lacks. It suggests none of the `taken` names."""
    known = [cell.strip() for cell in header if cell.strip()]
    listed = ", ".join(map(shown, known[:_MOST_LISTED])) or "none"
    if len(known) > _MOST_LISTED:
        listed += f" and {len(known) - _MOST_LISTED} more"
    spellings = {fold(cell): cell for cell in known}
    close = difflib.get_close_matches(fold(name), spellings.keys() - map(fold, taken), 1)
    remedy = f"did you mean {shown(spellings[close[0]])}?" if close else "use one of these names"
    return NoColumnError(f"there is no column {name!r}, only {listed}: {remedy}")


def only_some_have(name: str) -> ValueError:
    """The error for --person file, folder or row, where some records have a key of that name."""
    return ValueError(
        f"some records have a key {name!r} and some have none, so it is unclear whether that or "
        f"their {name} is the person: give the key to all, or to none"
    )


def shown(text: str) -> str:
    """A file's text as it may stand in a one-line message."""
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "...")


def _find(header: Sequence[str], name: str, taken: Sequence[str]) -> int:
    found = [index for index, cell in enumerate(header) if cell.strip() == name.strip()]
    found = found or [index for index, cell in enumerate(header) if fold(cell) == fold(name)]
    if not found:
        raise unknown_column(header, name, taken)
    if len(found) > 1:
        numbers = " and ".join(str(index + 1) for index in found[:_MOST_LISTED])
        raise SharedNameError(
            f"columns {numbers} share the name {name!r}: pick one with "
            f"--column {name}={found[0] + 1} or --column {name}={found[1] + 1}"
        )
    return found[0]


def _given(name: str, position: int, width: int) -> int:
    if position > width:
        raise ValueError(
            f"--column {name}={position} is past the table's last column: give 1 to {width}"
        )
    return position - 1
