"""Codes that have labels. A writer may have numbered them over all rows, so one row shifts them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.readers.id_numbers import is_numeral
from dpwidth.readers.ids import spelling
from dpwidth.readers.tables.names import shown

_TAG = re.compile(r"\.[A-Za-z_]")


class Labelling(NamedTuple):
    """The labels of a column in one file, and whether every value there has one."""

    labels: Mapping[Any, str] = {}
    is_whole: bool = False

    @classmethod
    def of(cls, labels: Mapping[Any, str], values: Iterable[Any]) -> "Labelling":
        """Missing values need no label."""
        present = (value for value in values if not is_absent(value))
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


class Variable(NamedTuple):
    """A column of SAS, Stata or SPSS. Among numbers, an extended missing value is like ".a"."""

    name: str
    values: list[Any]
    labels: Mapping[Any, str]
    is_text: bool
    floats: Any

    @classmethod
    def of(cls, name: str, values: list[Any], about: Any) -> "Variable":
        """From what pyreadstat gives."""
        kind, labels = (
            about.readstat_variable_types[name],
            about.variable_value_labels.get(name, {}),
        )
        if kind != "string":
            values = [_dotted(value) for value in values]
            labels = {_dotted(code): label for code, label in labels.items()}
        floats = np.float32 if kind == "float" else np.float64
        return cls(name, values, labels, kind == "string", floats)

    @property
    def labelling(self) -> Labelling:
        """Its labels, and whether every value has one."""
        return Labelling.of(self.labels, self.values)

    def array(self) -> NDArray[Any]:
        """The values as text or as floats."""
        if self.is_text:
            return np.array([v if isinstance(v, str) else "" for v in self.values], object)
        return np.array([None if isinstance(v, str) else v for v in self.values], np.float64)

    def text(self, code: Any) -> str | None:
        """The text that a value goes by, unless it goes by its number."""
        return self.labels.get(code) or (code if isinstance(code, str) else None)


def is_absent(value: Any) -> bool:
    """Whether pyreadstat's value stands for an empty cell."""
    return bool(value != value or value in (None, ""))


def refuse_unmatchable(variable: Variable, values: Sequence[str]) -> None:
    """Raise for a value of --where that would match no row, and so keep those it is meant for."""
    name, labels = variable.name, variable.labels
    known = {*map(spelling, labels.values())}
    tags = (
        [] if variable.is_text else [c for c in {*variable.values, *labels} if isinstance(c, str)]
    )
    for value in filter(spelling, values):
        if spelling(value) in known or (value in tags and value not in labels):
            continue
        meant = [code for code in labels if spelling(code) == spelling(value)]
        meant += [tag for tag in tags if tag.lower() == "." + value.lower().removeprefix(".")]
        if meant:
            reason = "its labels, since codes can change with the rows"
            raise ValueError(
                f"{name!r} is compared by {reason if meant[0] in labels else 'its codes'}: give "
                f"--where {shown(str(variable.text(meant[0])))} in place of {value}"
            )
        is_code = is_numeral(spelling(value) or "") or _TAG.fullmatch(value)
        if not (variable.is_text or labels or is_code):
            raise ValueError(
                f"{name!r} holds numbers, and the file has no labels for them: give --where the "
                f"code of {shown(value)}"
            )


def refuse_lost_codes(variable: Variable, values: Sequence[str], format: str) -> None:
    """For xpt and por, whose missing codes are read as empty: raise if a value may be one."""
    if "" in values or not any(map(is_absent, variable.values)):
        return
    present = {spelling(variable.text(code) or code) for code in {*variable.values}}
    for value in values:
        if spelling(value) not in present and (format == "por" or _TAG.fullmatch(value)):
            raise ValueError(
                f"in {format} files, {shown(value)} cannot be told from other missing values: give "
                f"--where {variable.name}!= to leave them all out, or save it as sav or sas7bdat"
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


def _dotted(value: Any) -> Any:
    return f".{value}" if isinstance(value, str) else value
