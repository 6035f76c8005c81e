"""The unit of privacy is stated, never assumed. The stop for an input that leaves it open."""

from collections.abc import Sequence
from typing import Any

#: As `person`, it says that each row is a different person. A column of this name wins.
ROW = "row"

_MOST_SHOWN = 6


class UnstatedUnitError(ValueError):
    """The input may hold several rows of a person. The readers of files word it for the command."""

    #: The same message, with the library's keyword for the command's flag.
    in_python: str


def unstated_unit(others: Sequence[Any], files: int = 1, *, command: bool) -> ValueError:
    """The error for an input that may hold several rows of a person, when `person` is not given.

    Args:
        others: The names of its columns besides those of the bounds.
        files: How many files it has.
        command: Whether to offer the command's flags, or else the library's keyword.
    """
    error = UnstatedUnitError(_message(others, files, command))
    error.in_python = _message(others, files, command=False)
    return error


def _message(others: Sequence[Any], files: int, command: bool) -> str:
    causes = [f"is {files:,} files"] if files > 1 else []
    if others:
        shown = [f"{name!r:.40}" for name in others[:_MOST_SHOWN]]
        shown += ["..."] * (len(others) > _MOST_SHOWN)
        causes.append(f"has columns besides those of the bounds ({', '.join(shown)})")
    by_id, by_file, by_row = (
        f"--person {value}" if command else f'person="{value}"' for value in ("COLUMN", "file", ROW)
    )
    offers = [f"{by_id} to protect all the rows of an id together"]
    if files > 1:
        offers.append(f"{by_file} if each file is one person")
    return (
        f"the input {' and '.join(causes)}, so say what one person is: give {', '.join(offers)}, "
        f"or {by_row} if each row is a different person"
    )
