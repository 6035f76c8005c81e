"""Count the lines in the lists of docs/contributing.md afresh. `python -m benchmarks.trusted`

A file belongs to the row with the longest path that holds it. It fails if no row holds a file.
"""

import re
from collections import Counter

from benchmarks.common import ROOT

PAGE, SOURCE = ROOT / "docs" / "contributing.md", ROOT / "src" / "dpwidth"
_ROW = re.compile(r"^(\| [^|]+ \| (`[^|]+) \| )[\d,]+ \|$", re.MULTILINE)


def main():
    page = PAGE.read_text("utf-8")
    rows = {path: row for _, row in _ROW.findall(page) for path in re.findall("`(.+?)`", row)}
    lines = Counter()
    for file in SOURCE.rglob("*.py"):
        name = file.relative_to(SOURCE).as_posix()
        if not (paths := list(filter(name.startswith, rows))):
            raise SystemExit(f"{PAGE.name} does not say whether {name} must be trusted")
        lines[rows[max(paths, key=len)]] += len(file.read_bytes().splitlines())
    PAGE.write_text(_ROW.sub(lambda row: f"{row[1]}{round(lines[row[2]], -1):,} |", page), "utf-8")


if __name__ == "__main__":
    main()
