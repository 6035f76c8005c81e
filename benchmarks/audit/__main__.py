"""Run the audit and print its tables. The exit status is 1 if a claim is refuted, or if a line of
the privacy audit sees no loss or misses its control."""

import argparse
import sys
from pathlib import Path

from benchmarks.audit import accuracy, privacy
from benchmarks.audit.rounds import totals

TABLES = {"privacy": privacy, "accuracy": accuracy}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("--table", choices=TABLES, help="only this table")
    parser.add_argument("--line", action="append", help="only this line, such as 'slab, replace'")
    parser.add_argument("--rounds", type=int, default=1, help="add up so many rounds of each line")
    parser.add_argument("--keep", type=Path, help="save each round in this file, and reuse its own")
    parser.add_argument("--jobs", type=int, help="how many processes; by default one a core")
    given = parser.parse_args()
    if given.rounds < 1 or (given.jobs is not None and given.jobs < 1):
        parser.error("--rounds and --jobs must be at least 1")
    tables = [table for name, table in TABLES.items() if given.table in (None, name)]
    names = [line.name for table in tables for line in table.LINES]
    if unknown := set(given.line or ()) - set(names):
        parser.error(f"there is no line {min(unknown)!r}; the lines are: {'; '.join(names)}")

    faults = []
    for table in tables:
        if lines := [line for line in table.LINES if line.name in (given.line or names)]:
            found = totals(lines, given.rounds, given.jobs, given.keep)
            table.show(found)
            faults += [
                f"{line.name}: {fault}" for line in lines for fault in line.faults(found[line])
            ]
    if faults:
        sys.exit("\n".join(["\nThe audit fails.", *faults]))


if __name__ == "__main__":
    main()
