"""Which of some public values each cell of a file is, for --by and --where.

A cell's match depends on that cell and the values alone. What is noted of the cells on the way can
only stop a run.
"""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Cells
from dpwidth.readers.id_keys import one_by_one, places_of, refuse_rounded_labels, rounded_keys
from dpwidth.readers.id_numbers import is_numeral
from dpwidth.readers.ids import spelling

#: A value, and a cell that is like it and matches no value; or None for a cell that matches it.
Sighting = tuple[str, str | None]

_SPACES = " \t\r\n\0\u00a0\u200b\u200e\u200f\ufeff"


def plain(text: str) -> str:
    """Text without the differences that no one can see.

    >>> plain(" Zoe\\u0308 ") == "Zoë"
    True
    """
    return unicodedata.normalize("NFC", text).strip(_SPACES)


def is_fraction(value: str) -> bool:
    """1.10 may be another code than 1.1, whereas writers turn 99 into 99.0, and 007 into 7."""
    return bool(is_numeral(value)) and "." in (spelling(value) or "")


class Matcher:
    """Text matches a value that is `literal` only if it is that text, and any other as ids do.

    A word such as NA, which is no id, is always literal. A cell that is a number, a date
    or a truth value has no spelling, so it always matches as ids do. Of several values that match,
    the first counts. `column` is what messages call the cells.
    """

    def __init__(self, values: Sequence[str], literal: Sequence[bool], column: str) -> None:
        self.values, self.column = [*map(plain, values)], column
        self.sightings = set[Sighting]()
        found = one_by_one(self.values)
        keys = zip(found.keys.tolist(), found.missing.tolist(), strict=True)
        self._literal: dict[str, int] = {}
        self._loose: dict[int, int] = {}
        self._by_key: dict[int | None, list[int]] = {}
        self._by_case: dict[str, list[int]] = {}
        for place, (value, (key, missing)) in enumerate(zip(self.values, keys, strict=True)):
            self._by_key.setdefault(None if missing else key, []).append(place)
            self._by_case.setdefault(value.casefold(), []).append(place)
            if missing or literal[place]:
                self._literal.setdefault(value, place)
            else:
                self._loose.setdefault(key, place)
        self._typed = {key: places[0] for key, places in self._by_key.items() if key is not None}
        self._rounded = rounded_keys(self.values)

    def places(self, cells: Cells) -> NDArray[np.int32]:
        """For each cell, the place of its value in the list, or -1."""
        refuse_rounded_labels(cells.ids, self._rounded, self.column)
        places = places_of(cells.ids, self._typed)
        alike = places >= 0
        rows = np.flatnonzero(cells.is_text)
        places[rows] = places_of(cells.ids.rows(cells.is_text), self._loose)
        if self._literal:
            rows = rows[places[rows] < 0]
            texts = cells.texts[rows].tolist()
            found = {text: self._literal.get(plain(text), -1) for text in {*texts}}
            places[rows] = np.fromiter(map(found.__getitem__, texts), np.int32, len(rows))
        if "" in self._literal:
            empty = cells.declared_missing | (~cells.is_text & cells.ids.missing)
            places[empty & (places < 0)] = self._literal[""]
        self._note(cells, places, alike)
        return places

    def overlap(self) -> tuple[int, int] | None:
        """The places of two values that one text could match, if there are any."""
        for key, places in self._by_key.items():
            firsts: dict[str, int] = {}
            for place in places:
                first = firsts.setdefault("" if key in self._loose else self.values[place], place)
                if first != place:
                    return first, place
        return None

    def confused(self, cells: Cells) -> list[str]:
        """Two values that some cell without a spelling matches alike, if there are any."""
        shared = {k: p[0] for k, p in self._by_key.items() if k is not None and len(p) > 1}
        typed = cells.ids.rows(~cells.is_text if shared else slice(0))
        keys = typed.keys[places_of(typed, shared) >= 0]
        return [self.values[place] for key in keys[:1].tolist() for place in self._by_key[key][:2]]

    def near_miss(self, is_grave: Callable[[str, str], bool]) -> tuple[str, str] | None:
        """A value, and an unmatched cell that may be meant by it.

        If other cells match the value, the pair counts only if it `is_grave`.
        """
        pairs = ((value, cell) for value, cell in self.sightings if cell is not None)
        counted = (p for p in pairs if not self.has_matched(p[0]) or is_grave(*p))
        return min(counted, default=None)

    def has_matched(self, value: str) -> bool:
        """Whether any cell so far has matched it."""
        return (value, None) in self.sightings

    def _note(self, cells: Cells, places: NDArray[np.int32], alike: NDArray[np.bool_]) -> None:
        left = places < 0
        found = np.flatnonzero(np.bincount(places[~left])).tolist()
        self.sightings.update((self.values[place], None) for place in found)
        if None in self._by_key:
            alike = alike | cells.ids.missing
        rows = np.flatnonzero(left & alike)
        for text, row in dict(zip(cells.texts[rows], rows.tolist(), strict=True)).items():
            key = None if cells.ids.missing[row] else int(cells.ids.keys[row])
            self._add(self._by_key[key], text or "")
        for text in {*cells.texts[left & cells.is_text]}:
            self._add(self._by_case.get(plain(text).casefold(), ()), text)

    def _add(self, places: Sequence[int], text: str) -> None:
        self.sightings.update((self.values[place], plain(text)) for place in places)
