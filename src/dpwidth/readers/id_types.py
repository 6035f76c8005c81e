"""The ids of a frame, an array or a list have one type, or the run stops.

A loader types each file or block from its own cells. If one person's cell keeps a block as text,
an id may be a date in one place and 02/01/2020 in the next, and no rule for text can know every
loader. Within one type, an id is written one way throughout.
"""

import datetime
import numbers
import re
from collections.abc import Iterable, Iterator, Set
from enum import Enum
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Ids
from dpwidth.readers import id_columns, ids
from dpwidth.readers.id_numbers import is_numeral
from dpwidth.readers.libraries import as_series, is_from

NUMBERS, _TEXT, _BYTES, _DATES, _COMPOSITE = "numbers", "text", "bytes", "dates", "composite ids"
_REFUSED = _TRUTH, _CLOCK = "truth values", "times of day or durations"
# Where a loader joins dates with text, as Dask does, it writes them back so.
_ISO = "ISO dates or times as text"
# The first match counts: a bool is an int, and so is NumPy's duration.
_TYPES: dict[str, Any] = {
    _TRUTH: (bool, np.bool_),
    _CLOCK: (datetime.time, datetime.timedelta, np.timedelta64),
    NUMBERS: numbers.Number,
    _TEXT: str,
    _BYTES: (bytes, bytearray, memoryview),
    "UUIDs": UUID,
    _DATES: (datetime.date, np.datetime64),
}

_REMEDY = "pass the file's path, which is read cell by cell, or"
# A loader makes 1234 or 1.234 of the first, and 7.1 or 71 of the second. 7,0 is read as 7.
_MARKED = re.compile(r"[+-]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]+,(?:[1-9]|[0-9]{2,}))")
# IP addresses look the same, so these are in doubt only beside the number itself.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,}")
# What is left of a number under decimal="," with thousands=".", and under thousands=",".
_MARKINGS = (str.maketrans(",", ".", "."), str.maketrans("", "", ","))
# Only text that starts so can be in doubt.
_FIGURE, _SIGNS = r" *[+-]?[0-9]+[-/.,:]", "-/.,:"
_DATED = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9:.]+)?")
_is_iso = re.compile(rf"{ids.MOMENT}|[0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}(?:\.[0-9]+)?").fullmatch
_PADDING = re.compile(r"(?<![0-9])0+(?=[0-9])")


class IdType(NamedTuple):
    """The type of some ids, or of one part of them."""

    #: The way to that part of a composite id, or () for the whole.
    place: tuple[int, ...]
    name: str

    @property
    def is_foreign(self) -> bool:
        """Whether it is a class that the rule in `ids` has no spelling for."""
        return self.name not in (*_TYPES, _COMPOSITE, _ISO)


def read_people(column: Any, *, is_whole: bool = True) -> tuple[Ids, frozenset[IdType]]:
    """The ids of a column, and their types. Cells that are no id have no type.

    Unless the column `is_whole`, other partitions may hold any id.
    """
    found = id_columns.read(column)
    types, figures = set[IdType](), set[str]()
    for place, name, cells in _typed(column, ~found.missing):
        names = {name}
        if name in (_TEXT, _BYTES):
            figures |= (own := _figures(_texts(cells)))
            if name == _TEXT and any(map(_is_iso, own)):
                names = {_ISO if _is_iso(text) else _TEXT for text in set(cells)}
        types.update(IdType(place, each) for each in names)
    refuse_mixed(types, "person")
    _refuse_unsafe(types)
    marked = any(map(_MARKED.fullmatch, figures))
    if (marked and not (is_whole and _is_read_alike(column, found))) or _has_both(figures, found):
        raise ValueError(
            "some ids are text like 1.234 or 7,1, which a loader may read as other numbers, and "
            f"that could split a person: {_REMEDY} put a letter before each id"
        )
    _refuse_padded_dates(figures)
    if any(kind.is_foreign for kind in types):
        found = _by_equality(_cells(column), found.missing)
    return found, frozenset(types)


def refuse_mixed(types: Set[IdType], holder: str) -> None:
    """Raise if the ids, or one part of them, have two types."""
    for place in sorted({kind.place for kind in types}):
        names = sorted(kind.name for kind in types if kind.place == place)
        if names == [_ISO, _TEXT]:
            raise TypeError(
                f"{holder} holds both ISO dates or times and other text, as if a loader had parsed "
                f"only some, which could split a person: {_REMEDY} load the ids with dtype=str and "
                "put a letter before each"
            )
        if len(names) > 1:
            raise TypeError(
                f"{holder} holds both {names[0]} and {names[1]}, which could split a person: "
                f"{_REMEDY} load all the ids as text, as with dtype=str"
            )


def _refuse_unsafe(types: Set[IdType]) -> None:
    for kind in sorted(types):
        if kind.name in _REFUSED:
            raise TypeError(
                f"person holds {kind.name}, each of which a loader makes of several texts, so one "
                f"odd cell could split a person: {_REMEDY} load the ids as text"
            )
        if kind.is_foreign and kind.place:
            raise TypeError(f"a part of the ids holds {kind.name}: convert it to text or numbers")


def _texts(cells: Iterable[Any]) -> list[str]:
    texts = cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
    if texts and not isinstance(texts[0], str):
        return [bytes(cell).decode(errors="replace") for cell in texts]
    return texts


def _figures(texts: list[str]) -> set[str]:
    """Those that start as a date or a marked number does. One search of them all is quickest."""
    lines = "\n" + "\n".join(texts)
    if not any(sign in lines for sign in _SIGNS):
        return set()
    return {*map(str.strip, set(re.findall(rf"\n\t*({_FIGURE}.*)", lines)))}


def _is_read_alike(column: Any, found: Ids) -> bool:
    """Whether the same texts are one number, whichever marks a loader was told to expect."""
    typed = _of_cells(_cells(column)[~found.missing], ())
    texts = {t.strip() for _, name, own in typed if name in (_TEXT, _BYTES) for t in _texts(own)}
    plain = {text: ids.spelling(text) for text in texts}
    spellings = {*plain.values()}
    for marking in _MARKINGS:
        parsed = ((plain[text], text.translate(marking)) for text in texts)
        pairs = {(own, ids.spelling(number)) for own, number in parsed if is_numeral(number)}
        is_one_to_one = len(pairs) == len(dict(pairs)) == len({other for _, other in pairs})
        # The column may join files of which some were parsed, and then written back as text.
        if not is_one_to_one or any(own != other in spellings for own, other in pairs):
            return False
    return True


def _has_both(figures: Set[str], found: Ids) -> bool:
    """Whether a number is an id both with its thousands marked, as in 1.234.567, and without."""
    bare = [text.replace(".", "") for text in figures if _GROUPED.fullmatch(text)]
    return bool(bare and np.isin(id_columns.read(bare).keys, found.keys[~found.missing]).any())


def _refuse_padded_dates(figures: Set[str]) -> None:
    """They would be one person if no cell had kept the loader from parsing them."""
    days = set(filter(_DATED.fullmatch, figures))
    if len({_PADDING.sub("", day) for day in days}) < len(days):
        raise ValueError(
            "some ids are one date written two ways, like 1/2/2020 and 01/02/2020, which could "
            "split a person: write them one way, or put a letter before each id"
        )


def _typed(
    column: Any, present: NDArray[np.bool_]
) -> Iterator[tuple[tuple[int, ...], str, Iterable[Any]]]:
    """Each place and type among the `present` rows, with any cells that could be in doubt."""
    if not present.any():
        return
    series = as_series(column)
    native = column if series is None else series.to_native()
    stored = getattr(native, "dtype", None)
    if isinstance(stored, np.dtype) and stored.kind in "biufcmM":
        yield (), _name(stored.type), ()
    elif series is None or isinstance(stored, np.dtype):
        cells = _cells(column)
        yield from _of_cells(cells if present.all() else cells[present], ())
    elif series.dtype.is_numeric() or series.dtype in (nw.Date, nw.Datetime):
        yield (), NUMBERS if series.dtype.is_numeric() else _DATES, ()
    elif series.dtype == nw.String and "view" not in str(getattr(native, "type", stored)):
        # Arrow cannot search its string views. Digits, signs and spaces sort before the colon.
        early = series.filter((series < ":").fill_null(False))
        figures = early.filter(early.str.contains(f"^{_FIGURE}")).unique().to_list()
        yield (), _TEXT, _cells(column)[present] if any(map(_is_iso, figures)) else figures
    else:
        yield from _of_cells(_cells(column)[present], ())


def _cells(column: Any) -> NDArray[Any]:
    if (series := as_series(column)) is not None:
        stored = getattr(native := series.to_native(), "dtype", None)
        is_objects = isinstance(stored, np.dtype) and stored.kind == "O"
        column = np.asarray(native) if is_objects else series.to_list()
    elif is_from(column, "xarray", "DataArray"):
        column = column.to_numpy()
    if isinstance(column, np.ndarray) and column.dtype.kind in "OSUT":
        return np.asarray(column, object)
    return np.fromiter(column, object, len(column))


def _of_cells(
    cells: NDArray[Any] | list[Any], place: tuple[int, ...]
) -> Iterator[tuple[tuple[int, ...], str, Iterable[Any]]]:
    parts: dict[int, list[Any]] = {}
    kinds = set(map(type, cells))
    for kind in kinds:
        own = cells if len(kinds) == 1 else [cell for cell in cells if type(cell) is kind]
        if issubclass(kind, Enum):
            yield from _of_cells(list(map(attrgetter("value"), own)), place)
        elif (name := _name(kind)) in _TYPES:
            yield place, name, own
        elif ids.parts_of(own[0]) is None:
            yield place, name, ()
        else:
            yield place, _COMPOSITE, ()
            for cell in own:
                for index, part in enumerate(ids.parts_of(cell) or ()):
                    parts.setdefault(0 if isinstance(cell, Set) else index, []).append(part)
    for index, found in parts.items():
        yield from _of_cells(found, (*place, index))


def _name(kind: type) -> str:
    known = (name for name, classes in _TYPES.items() if issubclass(kind, classes))
    return next(known, "objects of other classes")


def _by_equality(cells: NDArray[Any], missing: NDArray[np.bool_]) -> Ids:
    """Equal objects get one key. The keys hold for these cells only."""
    keys, seen = np.zeros(len(cells), np.int64), dict[Any, int]()
    try:
        keys[~missing] = [seen.setdefault(cell, len(seen)) for cell in cells[~missing]]
    except TypeError:
        raise TypeError("the ids are objects that cannot be hashed: convert them to text") from None
    return Ids(keys, missing)
