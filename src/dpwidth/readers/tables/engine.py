"""One DuckDB query from a table's cells to numbers and keys."""

import glob
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import numpy as np

from dpwidth.native import THREADS
from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import IdColumn, text_column
from dpwidth.readers.roles import AsDates, AsNumbers
from dpwidth.readers.tables import cells, degrees
from dpwidth.readers.tables.codes import Labelling, Labellings
from dpwidth.readers.tables.doubt import refuse_doubt
from dpwidth.readers.tables.labels import LabelColumn
from dpwidth.readers.tables.options import POINT_ORDERS, ReadOptions, Request
from dpwidth.readers.tables.ruled import DateColumn, NumberColumn, Times
from dpwidth.readers.tables.text import resolved

Connection = duckdb.DuckDBPyConnection

# The lowest two bits of a row's flags are those of `degrees.CellCoordinates.orders`.
_BOTH_ORDERS, _UNUSUAL, _SURPLUS = 3, 4, 8
PART_ROWS = 2**21
# Past this, DuckDB moves parsed rows to the scratch folder.
_MEMORY = "768MB"


class Job(NamedTuple):
    """What every format's reader works with. `scratch` is a private folder, removed afterwards."""

    request: Request
    connection: Connection
    scratch: Path
    #: The reader notes here the keyed columns that it reads by their labels.
    labelled: dict[str, Labelling]


class SurplusCellsError(Exception):
    """A row has more cells than the header."""


@dataclass(frozen=True, kw_only=True)
class Scan:
    """A table in SQL: its FROM clause, and expressions over its rows."""

    source: str
    values: Sequence[str]
    # For each of the request's keyed columns: a cell of text, or a column of another type.
    keyed: Sequence[str | IdColumn | Times]
    # Those of `values` that are numbers already. The others are text.
    typed: frozenset[str] = frozenset()
    # Whether a writer gave each column one type, so that true and false are text by one odd row.
    inferred: bool = False
    # What the format leads one to expect. None is a decimal point that nothing can put in doubt.
    usual_mark: str | None = None
    surplus: str = "false"
    # The first cell of a row in a table made for people to read, where "Total" may stand.
    label: str | None = None
    # For a source that can be read in stretches: its row number, from 0, and how many rows it has.
    numbered: tuple[str, int] | None = None


class Workspace(ExitStack):
    """One database for a run of files, since opening one takes longer than reading a small file."""

    def __init__(self) -> None:
        super().__init__()
        self.labellings = Labellings()

    @cached_property
    def _database(self) -> Connection:
        return self.enter_context(connect(Path(self.enter_context(_private_folder()))))

    @contextmanager
    def job(self, request: Request) -> Iterator[Job]:
        """What one file is read with. Its tables and its folder go when the block ends."""
        with _private_folder() as folder, self._database.cursor() as connection:
            connection.execute("SET enable_progress_bar = false")
            # Geometries are not read here, and DuckDB refuses the metadata of GeoParquet 0.x.
            connection.execute("SET enable_geoparquet_conversion = false")
            yield Job(request, connection, Path(folder), {})


def _private_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="dpwidth-")


def connect(scratch: Path) -> Connection:
    """A database in memory that fetches no extension, so has no way to open a URL."""
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch / "spill"),
            "memory_limit": _MEMORY,
            # Each thread needs its own buffers within that limit.
            "threads": min(THREADS, 4),
        }
    )


def path_literal(path: Path) -> str:
    """A local file in SQL. DuckDB would take a bare a[1].csv for a pattern, and read a1.csv."""
    return cells.literal(glob.escape(str(resolved(path))))


def cause(error: Exception) -> str:
    """The first line of a library's error, without DuckDB's class prefix."""
    line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return re.sub(r"^[\w ]+ Error: ", "", line)[:200]


def fetch(scan: Scan, job: Job) -> Iterator[Batch]:
    """The table's rows, in order. A cell that is not a number is NaN.

    A table with numbers as text is parsed whole, and refused if need be, before this returns.
    """
    request, run = job.request, job.connection.execute
    options = request.options
    keyed: list[Any] = [text_column(cell) if isinstance(cell, str) else cell for cell in scan.keyed]
    person = None if request.person is None else keyed.pop(0)
    labels = [
        _label(name, column, options, str(place))
        for place, (name, column) in enumerate(zip(request.labels, keyed, strict=True))
    ]
    texts = [value for value in scan.values if value not in scan.typed]
    # The numbers that are text, by their columns' names.
    written = {
        name: label.text
        for name, label in zip(request.labels, labels, strict=True)
        if isinstance(label, NumberColumn) and label.text is not None
    }
    signs = {_SURPLUS: scan.surplus}
    if options.point is None:
        numbers = [_number(value, axis, scan, request) for axis, value in enumerate(scan.values)]
        named = zip(request.columns, scan.values, strict=True)
        written = {name: value for name, value in named if value in texts} | written
        inner, orders = [], "0"
    elif texts:
        *numbers, orders = (f"place.{part}" for part in degrees.CellCoordinates._fields)
        inner = [f"{degrees.places(texts[0], options)} AS place"]
    else:
        raise ValueError(f"column {options.point!r} holds single numbers: leave out --point")
    if options.decimal is None and written:
        signs[_UNUSUAL] = " OR ".join(_is_unusual(t, scan.usual_mark) for t in written.values())
    if scan.label is not None and scan.label not in scan.values:
        numbers[0] = f"CASE WHEN {cells.is_total(scan.label)} THEN NULL ELSE {numbers[0]} END"
    flags = " + ".join(f"CASE WHEN {test} THEN {bit} ELSE 0 END" for bit, test in signs.items())
    outputs = [f"coalesce({value}, 'NaN'::DOUBLE) AS v{i}" for i, value in enumerate(numbers)]
    outputs.append(f"CAST({flags} + coalesce({orders}, 0) AS UTINYINT) AS flags")
    if person is not None:
        inner.append(f"{person.key} AS key")
        outputs.append(f"key, CASE WHEN key IS NULL THEN {person.value} END AS id")
    for label in labels:
        inner += label.inner()
        outputs += label.outer()

    dated = [label for label in labels if isinstance(label, DateColumn) and label.is_text]

    def select(source: str) -> str:
        return f"SELECT {', '.join(outputs)} FROM (SELECT {', '.join(['*', *inner])} FROM {source})"

    def parts(query: Callable[[str], str], number: str, rows: int) -> Iterator[Batch]:
        for start in range(0, max(rows, 1), PART_ROWS):
            stretch = f"WHERE {number} >= {start} AND {number} < {start + PART_ROWS}"
            table: dict[str, Any] = run(query(stretch)).fetchnumpy()
            for dates in dated:
                apart = dates.apart(f"parsed {stretch}", f"rowid - {start}")
                table[dates.name] = run(apart).fetchnumpy()
            yield Batch(
                [np.asarray(table[f"v{i}"]) for i in range(len(numbers))],
                None if person is None else person.read(table),
                tuple(label.read(table) for label in labels),
            )

    if scan.numbered is not None and not (texts or written or dated):
        return parts(lambda stretch: select(f"{scan.source} {stretch}"), *scan.numbered)
    run(f"CREATE OR REPLACE TEMP TABLE parsed AS {select(scan.source)}")
    [(rows, seen)] = run("SELECT count(*), coalesce(bit_or(flags), 0) FROM parsed").fetchall()
    if seen & _SURPLUS:
        raise SurplusCellsError
    if seen & _BOTH_ORDERS == _BOTH_ORDERS:
        flags = " or ".join(f"--point {shlex.quote(f'{options.point}:{o}')}" for o in POINT_ORDERS)
        raise ValueError(f"its pairs fit the bounds in either order: give {flags}")
    if seen & _UNUSUAL:
        refuse_doubt(job.connection, scan.source, written, scan.usual_mark)
    left_out = ", ".join(["flags", *(dates.name for dates in dated)])
    return parts(f"SELECT * EXCLUDE ({left_out}) FROM parsed {{}}".format, "rowid", rows)


def _label(
    name: str, column: Any, options: ReadOptions, place: str
) -> LabelColumn | DateColumn | NumberColumn:
    if isinstance(name, AsDates):
        return DateColumn(column, place)
    if isinstance(name, AsNumbers):
        return NumberColumn(column, options.decimal, place)
    return LabelColumn(column, options.listed.get(name, ()), place)


def _number(cell: str, axis: int, scan: Scan, request: Request) -> str:
    if cell in scan.typed:
        return f"CAST({cell} AS DOUBLE)"
    number = cells.number(cell, request.options.decimal)
    if scan.inferred:
        number = f"coalesce({number}, {cells.truth(cell)})"
    if request.options.globe is None:
        return number
    return f"coalesce({number}, {degrees.angle(cell, axis)})"


def _is_unusual(cell: str, usual_mark: str | None) -> str:
    """A cheap test that some cell passes in every table that `refuse_doubt` would refuse."""
    if usual_mark is None:
        return f"contains({cell}, ',')"
    other = "," if usual_mark == "." else "."
    return f"contains({cell}, '{other}') OR {cell} LIKE '%{usual_mark}%{usual_mark}%'"
