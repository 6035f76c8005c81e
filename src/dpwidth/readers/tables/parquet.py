"""Parquet. Each file is read under its own schema, so that no file changes another's types."""

import re
import shutil
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers.dates.columns import dates_in
from dpwidth.readers.id_columns import narrowest_floats
from dpwidth.readers.id_keys import IdColumn, float_column, integer_column, text_column
from dpwidth.readers.roles import AsDates
from dpwidth.readers.tables.cells import literal
from dpwidth.readers.tables.engine import Connection, Job, Scan, fetch, path_literal
from dpwidth.readers.tables.further import refuse_unused, settled
from dpwidth.readers.tables.names import fold, locate
from dpwidth.readers.tables.ruled import Times
from dpwidth.readers.tables.sources import folder_columns
from dpwidth.readers.tables.text import is_plain

_FLOATS = ("FLOAT", "DOUBLE")
_FRACTIONS = (*_FLOATS, "DECIMAL")
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "BOOLEAN", '"NULL"', "NULL")


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns of one file. A folder named like year=2024 above it adds a column."""
    partitions = folder_columns(path)
    if not is_plain(path, "utf-8"):
        path = shutil.copyfile(path, job.scratch / "rows.parquet")
    table = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    types = [row[1] for row in job.connection.execute(f"DESCRIBE FROM {table}").fetchall()]
    header, logical = stored_columns(path, job.connection)
    halves = {index for index, kinds in enumerate(logical) if "float16" in kinds}
    cells = [f"c{index}" for index in range(len(types))]
    source = f"{table} AS t({', '.join(cells)})"
    for name, value in partitions.items():
        if fold(name) not in map(fold, header):
            header.append(name)
            types.append("VARCHAR")
            cells.append(literal(value))
    job = job._replace(request=settled(job.request, header))
    indices = locate(header, job.request)
    refuse_unused(job.request, header, indices[: len(job.request.columns)])
    values, typed = [], set()
    for name, index in zip(job.request.columns, indices, strict=False):
        values.append(cells[index])
        if _is_fraction(types[index]) or types[index].removeprefix("U") in _INTEGERS:
            typed.add(cells[index])
        elif types[index] != "VARCHAR":
            raise ValueError(
                f"column {name!r} holds {types[index][:40]!r}, not numbers: pick another column "
                "or convert it"
            )
    keyed: list[IdColumn | Times] = []
    for name, index in zip(job.request.keyed, indices[len(values) :], strict=True):
        if isinstance(name, AsDates) and re.fullmatch("DATE|TIMESTAMP[A-Z_ ]*", types[index]):
            keyed.append(_times(cells[index], types[index], path, index))
        else:
            keyed.append(_id_column(cells[index], types[index], halves=index in halves))
    [(rows,)] = job.connection.execute(f"SELECT count(*) FROM {table}").fetchall()
    scan = Scan(
        source=source,
        values=values,
        keyed=keyed,
        typed=frozenset(typed),
        inferred=True,
        numbered=("file_row_number", rows),
    )
    return fetch(scan, job)


def _times(cell: str, kind: str, path: Path, index: int) -> Times:
    """Parquet keeps times with a zone in UTC, and only Arrow's metadata says which zone it was."""
    # Of a time before 1970, `epoch_ms` may round the last fraction of a millisecond up.
    milliseconds = f"TRY(CAST(floor(epoch({cell})) AS BIGINT) * 1000)"
    if not kind.endswith("ZONE"):
        return Times(milliseconds)
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise ValueError("reading times with a zone needs pyarrow: pip install pyarrow") from None
    with path.open("rb") as file:
        zone = getattr(pyarrow.parquet.read_schema(file).field(index).type, "tz", None) or "UTC"
    stored = pyarrow.timestamp("ms", zone)
    return Times(milliseconds, lambda utc: dates_in(pyarrow.array(utc, stored), ""))


def _id_column(cell: str, kind: str, *, halves: bool) -> IdColumn:
    floats = np.float16 if halves else narrowest_floats(kind)
    text = text_column(f"CAST({cell} AS VARCHAR)")
    if kind in _FLOATS:
        return float_column(cell, floats)
    if kind.removeprefix("U") in _INTEGERS[:4]:
        return integer_column(cell)
    if kind.endswith("]") or kind.startswith(("STRUCT", "MAP", "VARIANT")):
        return IdColumn("NULL::UBIGINT", cell, floats=floats, is_nested=True)
    if kind == "BLOB":
        # Some writers store text as plain bytes. The cast escapes all but visible ASCII.
        key = f"CASE WHEN NOT contains({text.value}, '\\') THEN {text.key} END"
        return IdColumn(key, cell, bytes, text=f"TRY(decode({cell}))")
    if kind == "VARCHAR":
        return text
    return text._replace(text="NULL", decode=Decimal if kind.startswith("DECIMAL") else None)


def _is_fraction(kind: str) -> bool:
    return kind.startswith(_FRACTIONS) and not kind.endswith("]")


def stored_columns(path: Path, connection: Connection) -> tuple[list[str], list[str]]:
    """The top-level names as written, and the logical types in each column, in lower case.

    A scan would rename the second of x and X, and widen floats of half precision.
    """
    query = f"SELECT name, num_children, logical_type FROM parquet_schema({path_literal(path)})"
    names, kinds, nested = [], list[str](), 0
    for name, children, logical in connection.execute(query).fetchall()[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name)
            kinds.append("")
        nested += children or 0
        kinds[-1] += str(logical).lower()
    return names, kinds
