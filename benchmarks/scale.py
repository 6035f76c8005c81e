"""Time and peak memory as the rows grow, each in a new process. `python -m benchmarks.scale`"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.common import ROOT, header, hull_time, row

COMMAND = [sys.executable, "-m", "dpwidth"]
IN_MEMORY = """
import numpy as np, dpwidth
dpwidth.slab(np.random.default_rng(0).normal(size=(10**7, 2)), [(-10, 10)] * 2, 1)
"""
# A child's peak counts its parent's memory, so the parent must be a small process of its own.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def measured(command, **settings):
    """The command's seconds, and its peak resident memory in MB (as Linux reports it)."""
    watcher = [sys.executable, "-c", WATCHER, *command]
    return map(float, subprocess.check_output(watcher, env=os.environ | settings).split())


def write(path, millions):
    rng = np.random.default_rng(0)
    schema = pa.schema({"x": pa.float64(), "y": pa.float64()})
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for _ in range(millions):
            writer.write_table(pa.table(list(rng.normal(size=(2, 10**6))), schema=schema))


def main():
    demo = [*COMMAND, "slab", ROOT / "examples/data/italy_places.csv", "--epsilon", "1"]
    demo += ["--bound", "longitude=0:30", "--bound", "latitude=30:50"]
    measured(demo)
    unit = hull_time()
    header(f"Whole processes (H = {unit:.3f} s)", "work", "H", "peak MB")

    def show(name, command, **settings):
        taken, peak = measured(command, **settings)
        row(name, taken / unit, peak)

    show("`dpwidth --help`", [*COMMAND, "--help"])
    show("the demo", demo)
    show("making a 160 MB array of 10⁷ × 2, and its slab", [sys.executable, "-c", IN_MEMORY])
    with tempfile.TemporaryDirectory() as folder:
        show("the demo's first run, which compiles", demo, NUMBA_CACHE_DIR=folder)
        path = Path(folder) / "points.parquet"
        for millions in (1, 10, 100):
            write(path, millions)
            bounds = ["--bound", "x=-10:10", "--bound", "y=-10:10"]
            show(
                f"{millions} million rows of Parquet",
                [*COMMAND, "slab", path, *bounds, "--epsilon", "1"],
            )


if __name__ == "__main__":
    main()
