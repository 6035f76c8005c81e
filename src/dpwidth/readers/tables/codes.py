"""Codes that have labels. A writer may have numbered them over all rows, so one row shifts them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dpwidth.readers.id_numbers import is_numeral
from dpwidth.readers.ids import spelling
from dpwidth.readers.tables.names import shown


class Labelling(NamedTuple):
    """The labels of a column in one file, and whether every value there has one."""

    labels: Mapping[Any, str] = {}
    is_whole: bool = False

    @classmethod
    def of(cls, labels: Mapping[Any, str], values: Iterable[Any]) -> "Labelling":
        """Missing values need no label."""
        present = (value for value in values if value == value and value not in (None, ""))
        return cls(labels, bool(labels) and all(value in labels for value in present))


class Labellings:
    """Those of a source's files, in which no value may go by its label here and its code there."""

    def __init__(self) -> None:
        self._seen: dict[str, list[Labelling]] = {}

    def add(self, name: str, found: Labelling) -> None:
        """Note how one more file labels a keyed column, or raise."""
        seen = self._seen.setdefault(name, [])
        if any(o.labels != found.labels and not (o.is_whole and found.is_whole) for o in seen):
            raise ValueError(
                f"it labels the values of {name!r} otherwise than a file before it, which could "
                "split a person or a group: give all files the same labels, or none"
            )
        if found not in seen:
            seen.append(found)


def refuse_codes(name: str, labels: Mapping[Any, str], values: list[str]) -> None:
    """A code would match no row, so --where != would quietly keep those that it is meant for."""
    unmatched = {*map(spelling, values)} - {*map(spelling, labels.values())}
    for code, label in labels.items():
        if spelling(code) in unmatched:
            raise ValueError(
                f"{name!r} is compared by its labels, since codes can change with the rows: give "
                f"--where {shown(label)} in place of {spelling(code)}"
            )


def refuse_ranks(name: str, found: Labelling) -> None:
    """Raise if the codes are ranks among all rows' values, as for a column saved as categories.

    Writers count the sorted values from 0 or 1. A scale that someone designed has its own order.
    """
    numbers = {code: label for code, label in found.labels.items() if is_numeral(label.strip())}
    if any(spelling(code) != spelling(label) for code, label in numbers.items()):
        raise ValueError(
            f"{name!r} holds codes whose labels are other numbers: save the numbers themselves"
        )
    codes = sorted(code for code in found.labels if not isinstance(code, str))
    if not (found.is_whole and codes and codes[0] in (0, 1)):
        return
    labels = [found.labels[code] for code in codes]
    is_count = codes == [codes[0] + step for step in range(len(codes))]
    is_sorted = labels in (sorted(labels), sorted(labels, key=_collated))
    if is_count and is_sorted and not all(map(_starts_with, labels, codes)):
        raise ValueError(
            f"{name!r} holds codes that count its labels in alphabetical order, so one row could "
            "change all others: save the numbers that you mean, without labels"
        )


def _collated(label: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", label.casefold())))


def _starts_with(label: str, code: float) -> bool:
    """As "1. Agree" does, and "1,5" does not."""
    return re.match(rf"\W*{int(code)}(\.0+)?(?![.,]?\d)", label) is not None
