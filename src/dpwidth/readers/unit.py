"""The unit of privacy is stated, never assumed. The stop for an input that leaves it open."""

import re
from collections.abc import Sequence
from typing import Any

#: As `person`, it says that each row is a different person. A column of this name wins.
ROW = "row"
#: These words mark the stop, whatever a reader puts before its message.
ASKING = "so say what one person is"

_MOST_SHOWN = 6


def unstated_unit(others: Sequence[Any], files: int = 1, *, command: bool) -> ValueError:
    """The error for an input that may hold several rows of a person, when `person` is not given.

    Args:
        others: The names of its columns besides those of the bounds.
        files: How many files it has.
        command: Whether to offer the command's flags, or else the library's keyword.
    """
    causes = [f"is {files:,} files"] if files > 1 else []
    if others:
        shown = [f"{name!r:.40}" for name in others[:_MOST_SHOWN]]
        shown += ["..."] * (len(others) > _MOST_SHOWN)
        causes.append(f"has columns besides those of the bounds ({', '.join(shown)})")
    offers = ["--person COLUMN to protect all the rows of an id together"]
    if files > 1:
        offers.append("--person file if each file is one person")
    message = (
        f"the input {' and '.join(causes)}, {ASKING}: give {', '.join(offers)}, "
        f"or --person {ROW} if each row is a different person"
    )
    return ValueError(message if command else with_keyword(message))


def with_keyword(message: str) -> str:
    """A message that offers the command's flag --person, with the library's keyword instead."""
    return re.sub(r"--person (\w+)", r'person="\1"', message)
