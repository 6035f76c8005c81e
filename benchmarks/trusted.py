"""The trusted base of some calls, for docs/contributing.md. `python -m benchmarks.trusted`

Each call is made in a fresh process. Every module of the package that it imports is counted whole,
with its comments and blank lines, unless it can see neither a row nor the noise.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.common import ROOT, header, row

#: These work on public or released values, or only steer a search.
UNTRUSTED = re.compile(
    r"(algorithms|present|releases)/|(planning|presenting)\.py|search/(\w+/)?steering/"
    r"|geometry/(?!(grid|tiling|cover|cuts)\.py)"
)
_ARRAY = "import numpy; rows = numpy.zeros((9, 2)); bounds = [(0, 1)] * 2"
CALLS = {
    "`heatmap` of an array": f"{_ARRAY}; dpwidth.heatmap(rows, bounds, 1)",
    "`slab` of an array": f"{_ARRAY}; dpwidth.slab(rows, bounds, 1)",
    "`describe` of an array": f"{_ARRAY}; dpwidth.describe(rows, bounds, 1)",
    "`heatmap` of an array, by id": f"{_ARRAY}; dpwidth.heatmap(rows, bounds, 1, person=range(9))",
    "`heatmap` of a CSV file, by the command": (
        "import dpwidth.cli; dpwidth.cli.main('heatmap examples/data/japan_places.csv --lonlat "
        "--bound longitude=120:160 --bound latitude=20:50 --epsilon 1'.split())"
    ),
}
_LIST = """
import sys
for name, module in list(sys.modules.items()):
    if name.partition(".")[0] == "dpwidth":
        print(module.__file__)
"""


def trusted_lines(call):
    """By the package's top-level names."""
    script = f"import dpwidth\n{call}\nprint('FILES')\n{_LIST}"
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True)
    files = [Path(line) for line in run.stdout.decode().split("FILES")[-1].strip().splitlines()]
    package, lines = min(files, key=lambda file: len(file.parts)).parent, Counter()
    for file in files:
        if not UNTRUSTED.match(name := file.relative_to(package).as_posix()):
            lines[name.split("/")[0]] += len(file.read_bytes().splitlines())
    return lines


def main():
    folders = "core", "points", "search", "readers"
    header("Trusted lines", "call", *(f"`{name}/`" for name in folders), "the rest", "in all")
    for name, call in CALLS.items():
        lines = trusted_lines(call)
        own = [lines[folder] for folder in folders]
        row(name, *(f"{round(n, -1):,}" for n in (*own, lines.total() - sum(own), lines.total())))


if __name__ == "__main__":
    main()
