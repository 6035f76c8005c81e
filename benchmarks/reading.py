"""From a CSV file to a release, in units of R. `python -m benchmarks.reading [ROWS] [RUNS]`

R is DuckDB alone reading the same file into NumPy arrays, told its delimiter and types.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb

import dpwidth
from benchmarks.common import header, row
from dpwidth.points.intake import take_in_batches
from dpwidth.readers.tables import ReadOptions, read_batches
from dpwidth.terms.bounds import Domain

BOUNDS = {"x": (-10, 10), "y": (-10, 10)}

# Name, delimiter, decimal mark, and the person's column.
FORMS = [
    ("commas", ",", ".", None),
    ("semicolons, decimal commas", ";", ",", None),
    ("commas, text ids, 10 rows a person", ",", ".", "id"),
]


def write(path, rows, delimiter, mark, person):
    """Gaussian points with six decimals."""
    gaussian = "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())"
    cell = f"replace(({gaussian})::DECIMAL(9, 6)::VARCHAR, '.', '{mark}')"
    ids = ", 'user' || range // 10 AS id" if person else ""
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET enable_progress_bar = false; SELECT setseed(0)").fetchall()
        table = connection.sql(f"SELECT {cell} AS x, {cell} AS y {ids} FROM range({rows})")
        table.write_csv(str(path), sep=delimiter)


def duckdb_alone(path, delimiter, mark, person):
    types = {"x": "DOUBLE", "y": "DOUBLE"} | ({person: "VARCHAR"} if person else {})
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            f"SELECT x, y {', hash(id)' if person else ''} FROM read_csv(?, auto_detect = false, "
            f"header = true, delim = '{delimiter}', decimal_separator = '{mark}', "
            f"columns = {types})",
            [str(path)],
        ).fetchnumpy()


def batches(path, person):
    return read_batches(str(path), list(BOUNDS), person, ReadOptions())


def release(path, person):
    dpwidth.slab(take_in_batches(batches(path, person), Domain.checked(BOUNDS)), BOUNDS, 1.0)


def times(path, delimiter, mark, person):
    """Seconds for DuckDB alone, for dpwidth's reader, and from the file to the release."""
    start = time.perf_counter()
    duckdb_alone(path, delimiter, mark, person)
    bare = time.perf_counter()
    list(batches(path, person))
    read = time.perf_counter()
    release(path, person)
    return bare - start, read - bare, time.perf_counter() - read


def main(rows=10**7, runs=3):
    header(f"{rows:,} rows", "file", "R (s)", "reader / R", "release / R", "release / reader")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.csv"
        for name, *form in FORMS:
            write(path, 10**4, *form)
            times(path, *form)
            write(path, rows, *form)
            measured = [times(path, *form) for _ in range(runs)]
            bare, read, whole = map(statistics.median, zip(*measured, strict=True))
            row(name, bare, read / bare, whole / bare, whole / read)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
