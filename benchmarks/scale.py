"""Time and peak memory as the rows grow, each in a new process.

`python -m benchmarks.scale [--cpu]`
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from matplotlib.figure import Figure

from benchmarks.common import IMAGES, ROOT, header, hull_time, row

COMMAND = [sys.executable, "-m", "dpwidth"]
DEMO = [*COMMAND, "slab", ROOT / "examples/data/italy_places.csv", "--epsilon", "1"]
DEMO += ["--bound", "longitude=0:30", "--bound", "latitude=30:50"]
MILLIONS = [1, 10, 30, 60, 100]
IN_MEMORY = """
import numpy as np, dpwidth
dpwidth.slab(np.random.default_rng(0).normal(size=(10**7, 2)), [(-10, 10)] * 2, 1)
"""
# A child's peak counts its parent's memory, so the parent must be a small process of its own.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""


def measured(command, cpu, elsewhere=lambda: 0, **settings):
    """The command's seconds, and its peak resident memory in MB (as Linux reports it).

    `elsewhere` reads the processor time of whatever else works for it.
    """
    watcher = [sys.executable, "-c", WATCHER, *command]
    # With no cached bytecode, each run would spend a second or more compiling its imports.
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | settings
    before = elsewhere()
    wall, own, peak = map(float, subprocess.check_output(watcher, env=settings).split())
    return own + elsewhere() - before if cpu else wall, peak


def write(path, millions):
    rng = np.random.default_rng(list(path.name.encode()))
    schema = pa.schema({"x": pa.float64(), "y": pa.float64()})
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for _ in range(millions):
            writer.write_table(pa.table(list(rng.normal(size=(2, 10**6))), schema=schema))


def slab_of(path, flags, *timing):
    """The median seconds and peak MB of three runs of the command."""
    # Or the runs would wait for the new files to reach the disk.
    os.sync()
    command = [*COMMAND, "slab", path, "--bound", "x=-10:10", "--bound", "y=-10:10"]
    return np.median(
        [
            measured([*command, "--epsilon", "1", "--person", "row", *flags], *timing)
            for _ in range(3)
        ],
        axis=0,
    )


def start_up(unit, cpu):
    header(
        f"Whole processes, medians of 5 but for the last (H = {unit:.3f} s)", "work", "H", "peak MB"
    )

    def show(name, command, runs=5, **settings):
        taken, peak = np.median([measured(command, cpu, **settings) for _ in range(runs)], axis=0)
        row(name, taken / unit, peak)

    show("`dpwidth --help`", [*COMMAND, "--help"])
    show("the demo", DEMO)
    show("making a 160 MB array of 10⁷ × 2, and its slab", [sys.executable, "-c", IN_MEMORY])
    with tempfile.TemporaryDirectory() as folder:
        show("the demo's first run, which compiles", DEMO, 1, NUMBA_CACHE_DIR=folder)


def in_one_process(folder, cpu):
    for millions in MILLIONS:
        write(folder / "whole.parquet", millions)
        yield slab_of(folder / "whole.parquet", [], cpu)


def on_a_cluster(folder, cpu):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):

        def elsewhere():
            return time.process_time() + sum(client.run(time.process_time).values())

        for before, millions in pairwise([0, *MILLIONS]):
            for part in range(before, millions):
                write(folder / f"{part}.parquet", 1)
            yield slab_of(folder, ["--scheduler", cluster.scheduler_address], cpu, elsewhere)


def growth(unit, cpu):
    ways, series = {"one process": in_one_process, "a cluster": on_a_cluster}, []
    for way in ways.values():
        with tempfile.TemporaryDirectory() as folder:
            series.append(list(way(Path(folder), cpu)))
    results = np.swapaxes(series, 0, 1) / [unit, 1]
    columns = [f"{way}: {what}" for way in ways for what in ("H", "peak MB")]
    header("Parquet, medians of 3", "million rows", *columns)
    for millions, figures in zip(MILLIONS, results, strict=True):
        row(millions, *figures.ravel())

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    labels = ["processor time, H" if cpu else "time, H", "the command's peak MB"]
    for panel, lines, label in zip(
        figure.subplots(1, 2), np.transpose(results), labels, strict=True
    ):
        panel.plot(MILLIONS, lines.T, "o-", label=list(ways))
        panel.set(xlabel="million rows", ylabel=label, ylim=0)
    panel.legend()
    figure.savefig(IMAGES / "scale.png", dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    cpu = parser.parse_args().cpu
    measured(DEMO, cpu)
    unit = hull_time(time.process_time if cpu else time.perf_counter)
    start_up(unit, cpu)
    growth(unit, cpu)


if __name__ == "__main__":
    main()
