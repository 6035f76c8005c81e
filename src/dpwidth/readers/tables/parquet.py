"""Parquet. Each file is read under its own schema, so that no file changes another's types."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from dpwidth.points.batches import Batch
from dpwidth.readers.tables.cells import is_rounded, literal, whole_as_text
from dpwidth.readers.tables.engine import Job, Scan, fetch, path_literal
from dpwidth.readers.tables.names import fold, locate
from dpwidth.readers.tables.sources import folder_columns
from dpwidth.readers.tables.text import is_plain

_FLOATS = {"FLOAT": "float32", "DOUBLE": "float64"}
_FRACTIONS = (*_FLOATS, "DECIMAL")
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "BOOLEAN", '"NULL"', "NULL")


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns of one file. A folder named like year=2024 above it adds a column."""
    partitions = folder_columns(path)
    if not is_plain(path, "utf-8"):
        path = shutil.copyfile(path, job.scratch / "rows.parquet")
    table = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    types = [row[1] for row in job.connection.execute(f"DESCRIBE FROM {table}").fetchall()]
    header = _stored_names(path, job)
    cells = [f"c{index}" for index in range(len(types))]
    source = f"{table} AS t({', '.join(cells)})"
    for name, value in partitions.items():
        if fold(name) not in map(fold, header):
            header.append(name)
            types.append("VARCHAR")
            cells.append(literal(value))
    indices = locate(header, job.request)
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
    person, rounded = None, "false"
    if job.request.person is not None:
        cell, kind = cells[indices[-1]], types[indices[-1]]
        person = _id_text(cell, kind)
        if kind in _FLOATS:
            rounded = is_rounded(cell, _FLOATS[kind])
    [(rows,)] = job.connection.execute(f"SELECT count(*) FROM {table}").fetchall()
    scan = Scan(
        source=source,
        values=values,
        person=person,
        rounded_id=rounded,
        typed=frozenset(typed),
        numbered=("file_row_number", rows),
    )
    return fetch(scan, job)


def _id_text(cell: str, kind: str) -> str:
    if _is_fraction(kind):
        return whole_as_text(cell)
    text = f"CAST({cell} AS VARCHAR)"
    # Some writers store text as plain bytes.
    return f"coalesce(TRY(decode({cell})), {text})" if kind == "BLOB" else text


def _is_fraction(kind: str) -> bool:
    return kind.startswith(_FRACTIONS) and not kind.endswith("]")


def _stored_names(path: Path, job: Job) -> list[str]:
    """The top-level names as written. A scan would rename the second of x and X."""
    query = f"SELECT name, num_children FROM parquet_schema({path_literal(path)})"
    names, nested = [], 0
    for name, children in job.connection.execute(query).fetchall()[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name)
        nested += children or 0
    return names
