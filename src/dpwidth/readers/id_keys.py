"""The 64-bit keys of ids, in bulk.

The key of a spelling is its own value modulo 2⁶⁴ if it is an integer of 64 bits, and else DuckDB's
hash of it. The SQL here gives the keys of the commonest forms only, and NULL for all others, which
go to `ids.spelling`. So it can be slow by mistake, but a gap in it misreads no one.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Ids
from dpwidth.readers import ids
from dpwidth.readers.id_numbers import NUMERAL, RoundedError, exact_below

_WORDS = "|".join(re.sub(r"[.?\\]", r"\\\g<0>", word) for word in ids.WORDS)
_SPECIAL = f"{_WORDS}|{NUMERAL}|{ids.UUID_TEXT}|{ids.MOMENT}"
# Hexadecimal with a letter, and a byte that cannot stand there in UTF-8: nearly every UUID.
_NOT_TEXT = "(?i)(?:[^-].-?)*(?:[0-7].-?[ab]|[c-f].-?[^89ab-]).*"
# The longest integer of 64 bits has 20 signs, and the shortest text of a UUID has 32.
_INTEGER_SIGNS, _UUID_SIGNS = 20, 32
# So many are quicker to compare with one at a time than to search.
_FEW_KEYS = 4

_labels: ContextVar[bool] = ContextVar("labels", default=False)


class IdColumn(NamedTuple):
    """A column of ids in SQL: a row's key if that is quickly found, and else its value."""

    key: str
    value: str
    #: From a fetched value to the id, and the type that the id's floats were stored in.
    decode: Callable[[Any], Any] | None = None
    floats: Any = np.float64
    is_nested: bool = False
    #: The cell if it is text, else NULL; and whether it is a code that is declared missing.
    text: str = "NULL"
    declared_missing: str = "false"

    def select(self, source: str, others: Iterable[str] = ()) -> str:
        """A query for the `others`, which must be named, and the two columns that `read` takes."""
        rows = f"SELECT {', '.join([*others, self.key])} AS key, {self.value} AS id FROM {source}"
        return f"SELECT * REPLACE (CASE WHEN key IS NULL THEN id END AS id) FROM ({rows})"

    def read(self, fetched: dict[str, Any]) -> Ids:
        """The ids of the rows that a `select` gave."""
        keys = np.ma.filled(fetched["key"], 0).view(np.int64)
        found = Ids(keys, np.ma.getmaskarray(fetched["key"]))
        left = np.flatnonzero(found.missing & ~np.ma.getmaskarray(fetched["id"]))
        cells = np.ma.getdata(fetched["id"])[left]
        rows: Any = slice(None)
        if cells.dtype.kind == "f":
            cells, rows = np.unique(cells, return_inverse=True)
        decoded = cells if self.decode is None else map(self.decode, cells)
        rest = one_by_one(decoded, self.floats).rows(rows)
        return filled_in(found, left, refuse_sparse_field(cells, rest) if self.is_nested else rest)


def text_column(cell: str) -> IdColumn:
    """The ids in the SQL text `cell`."""

    def like(pattern: str) -> str:
        return f"regexp_full_match({cell}, '{pattern}')"

    short = f"strlen({cell}) < {_UUID_SIGNS}"
    key = f"""CASE
        WHEN CASE WHEN {cell} >= 'A' AND {short} THEN {like("[A-Za-z][!-~]*[0-9@][!-~]*")} END
            THEN hash({cell})
        WHEN {like("[0-9]{1,20}")} THEN TRY_CAST({cell} AS UBIGINT)
        WHEN {like("[0-9]{1,15}[.]0")} THEN TRY_CAST({cell} AS UBIGINT)
        WHEN {like("-[0-9]{1,19}")} THEN {_wrapped(f"TRY_CAST({cell} AS BIGINT)")}
        WHEN {like("[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){6}")}
            THEN CASE WHEN {like(_NOT_TEXT)} THEN hash(lower(replace({cell}, '-', ''))) END
        WHEN {like("[!-~](?:[ -~]*[!-~])?")}
            THEN CASE WHEN NOT {like(_SPECIAL)} THEN hash({cell}) END
        END"""
    return IdColumn(key, cell, text=cell)


def integer_column(cell: str) -> IdColumn:
    """The ids in an SQL integer of up to 64 bits."""
    return IdColumn(_wrapped(cell), cell)


def float_column(cell: str, floats: Any) -> IdColumn:
    """The ids in an SQL float that was stored as NumPy's type `floats`."""
    exact = f"abs({cell}) < {exact_below(floats)} AND {cell} = trunc({cell})"
    key = f"CASE WHEN {exact} THEN {_wrapped(f'TRY_CAST({cell} AS BIGINT)')} END"
    return IdColumn(key, cell, float, floats)


def _wrapped(whole: str) -> str:
    # DuckDB may compute a repeated expression for every row, so none here can raise.
    above, below = f"TRY_CAST({whole} AS UBIGINT)", f"~TRY_CAST(~{whole} AS UBIGINT)"
    return f"CASE WHEN {whole} >= 0 THEN {above} ELSE {below} END"


def of_integers(values: NDArray[Any]) -> Ids:
    """The ids in an array of integers."""
    return Ids(values.astype(np.int64, copy=False), np.zeros(len(values), np.bool_))


def of_texts(table: Any) -> Ids:
    """The ids in the text column `cell` of a table that DuckDB can scan."""
    column = text_column("CAST(cell AS VARCHAR)")
    return column.read(query(column.select("cells"), table))


def one_by_one(cells: Iterable[Any], floats: Any = np.float64) -> Ids:
    """The ids in any cells, by the rule itself."""
    codes: dict[str | None, int] = {None: 0}
    seen: dict[Any, int] = {}

    def code(cell: Any) -> int:
        # Equal cells of other types may differ in spelling, or fail to be compared.
        plain = type(cell) in (str, bytes) or (
            type(cell) is tuple and {*map(type, cell)} <= {int, str}
        )
        if plain and cell in seen:
            return seen[cell]
        found = codes.setdefault(_spelling(cell, floats), len(codes))
        return seen.setdefault(cell, found) if plain else found

    coded = np.fromiter(map(code, cells), np.intp)
    return Ids(_keys([text or "0" for text in codes])[coded], coded == 0)


def _spelling(cell: Any, floats: Any) -> str | None:
    try:
        return ids.spelling(cell, floats)
    except RoundedError as error:
        if not _labels.get():
            raise
        return _rounded(error.size.adjusted() + 1)


def _rounded(digits: int) -> str:
    return f"\1rounded, of {min(digits, _INTEGER_SIGNS)} digits"


@contextmanager
def as_labels() -> Iterator[None]:
    """Within it, a rounded number is not refused, and its key tells only how long it is.

    It is for cells that are only compared with listed values, and with their `rounded_keys`.
    """
    token = _labels.set(True)
    try:
        yield
    finally:
        _labels.reset(token)


def rounded_keys(listed: Iterable[Any]) -> NDArray[np.int64]:
    """The keys `as_labels` of cells that may have been one of these values before rounding."""
    lengths = {len(run) for cell in listed for run in re.findall(r"\d+", ids.spelling(cell) or "")}
    return _keys([_rounded(length + more) for length in lengths for more in (-1, 0, 1)])


def refuse_rounded_labels(cells: Ids, rounded: NDArray[np.int64], column: str) -> None:
    """Raise if a cell has one of the `rounded_keys`."""
    if len(rounded) and np.isin(cells.keys, rounded).any():
        raise ValueError(
            f"{column} has numbers that may have lost digits, such as 1.23457e+11, and is compared "
            "with one as long: store the column as integers or text"
        )


def places_of(cells: Ids, listed: Mapping[int, int]) -> NDArray[np.int32]:
    """For each cell, the place that is listed for its key, or -1."""
    places = np.full(len(cells.keys), -1, np.int32)
    if len(listed) <= _FEW_KEYS:
        for key, place in listed.items():
            places[(cells.keys == key) & ~cells.missing] = place
    else:
        keys, found = np.array(sorted(listed.items()), np.int64).T
        nearest = np.searchsorted(keys[:-1], cells.keys)
        np.copyto(places, found[nearest], where=(keys[nearest] == cells.keys) & ~cells.missing)
    return places


def refuse_sparse_field(cells: Any, found: Ids) -> Ids:
    """`found`, the ids in `cells`, which may be structs: those have every key of any row."""
    rows = np.flatnonzero(found.missing).tolist()
    holed = sum(ids.has_null_field(cells[row]) for row in rows if cells[row] is not None)
    # A field that two whole ids share is not one person's doing.
    if holed and (2 * holed > len(cells) or len(np.unique(found.keys[~found.missing])) < 2):
        raise ValueError(
            "the ids have a field that few rows fill, which would leave all others without an id: "
            "keep only the fields that everyone has"
        )
    return found


def filled_in(whole: Ids, rows: NDArray[Any], part: Ids) -> Ids:
    """`whole`, changed in place to have the ids of `part` in these rows."""
    if len(part.keys):
        whole.keys[rows], whole.missing[rows] = part
    return whole


@cache
def edition() -> tuple[str, int]:
    """What keys depend on besides the ids. Processes that agree on it give the same keys."""
    return unicodedata.unidata_version, int(_keys(["an id of over sixteen bytes"])[0])


def refuse_other_edition(drivers: tuple[str, int]) -> None:
    """Raise on a worker whose keys could differ from those of the others."""
    if drivers != edition():
        raise ValueError(
            "a worker reads ids otherwise than this process, which could split a person: install "
            "the same versions of Python and DuckDB everywhere"
        )


def _keys(spellings: list[str]) -> NDArray[np.int64]:
    values = [_integer(text) for text in spellings]
    keys = np.array([value or 0 for value in values], np.uint64)
    if hashed := [place for place, value in enumerate(values) if value is None]:
        texts = {"cell": np.array(spellings, object)[hashed]}
        keys[hashed] = query("SELECT hash(CAST(cell AS VARCHAR)) AS key FROM cells", texts)["key"]
    return keys.view(np.int64)


def _integer(text: str) -> int | None:
    if len(text) <= _INTEGER_SIGNS and text.isascii() and text.removeprefix("-").isdigit():
        return int(text) % 2**64 if -(2**63) <= int(text) < 2**64 else None
    return None


def query(sql: str, cells: Any) -> dict[str, Any]:
    """The columns that `sql` makes of the table `cells`, which is in memory and stays there."""
    with _database(os.getpid()).cursor() as connection:
        connection.execute("SET enable_progress_bar = false")
        return dict(connection.register("cells", cells).execute(sql).fetchnumpy())


@cache
def _database(process: int) -> Any:
    """One for each process, with no thread of its own, so that forking stays safe."""
    import duckdb

    return duckdb.connect(
        config={"temp_directory": "", "autoinstall_known_extensions": False, "threads": 1}
    )
