"""What reading dates adds to reading rows. `python -m benchmarks.periods [ROWS]`

The times are spread over two years, to the second, so that nearly all differ. Each figure is
processor time, in units of H, from the rows to the grid.
"""

import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.common import header, hull_time, row
from dpwidth.readers.containers import take_in
from dpwidth.readers.listing import Grouped
from dpwidth.terms.bounds import Domain
from dpwidth.terms.by import checked_grouping
from dpwidth.terms.periods import Period

DOMAIN = Domain.checked({"x": (0, 1), "y": (0, 1)})
MONTHS = Period("date", "month", "2023", "2024", "mdy")
FORMS = {
    "2024-01-31": "strftime(moment, '%Y-%m-%d')",
    "1/31/24 2:05:09 PM": "strftime(moment, '%-m/%-d/%y %-I:%M:%S %p')",
    "2024-01-31T14:05:09Z": "strftime(moment, '%Y-%m-%dT%H:%M:%SZ')",
    "typed times": "moment",
}


def write(path, rows, date):
    moment = "TIMESTAMP '2023-01-01' + to_seconds((random() * 731 * 86400)::BIGINT) AS moment"
    x, y = (f"round(random(), 6) AS {axis}" for axis in "xy")
    query = f"SELECT {x}, {y}, {date} AS date FROM (SELECT {moment} FROM range({rows}))"
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET enable_progress_bar = false; SELECT setseed(0)").fetchall()
        connection.execute(f"COPY ({query}) TO '{path}'")


def times(points):
    """Seconds without the dates, and by month."""
    grouping, sources = checked_grouping(MONTHS, None)
    for given in (points, Grouped(points, sources, grouping)):
        start = time.process_time()
        take_in(given, DOMAIN, "row")
        yield time.process_time() - start


def main(rows=10**7):
    hull = hull_time(time.process_time)
    routes = (f"{route}{by}" for route in ("file", "pandas") for by in ("", ", by month"))
    header(f"{rows:,} rows, H = {hull:.2f} s", "dates", *routes)
    with tempfile.TemporaryDirectory() as folder:
        for name, date in FORMS.items():
            is_typed = date == "moment"
            path = Path(folder) / f"rows.{'parquet' if is_typed else 'csv'}"
            load = pd.read_parquet if is_typed else pd.read_csv
            for count in (1000, rows):
                write(path, count, date)
                measured = [*times(path), *times(load(path))]
            row(name, *(seconds / hull for seconds in measured))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
