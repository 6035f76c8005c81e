"""Every figure in the docs but the audit's, each benchmark in its own process."""

import subprocess
import sys

from benchmarks.common import IMAGES, ROOT

RUNS = [
    ["benchmarks.speed"],
    ["benchmarks.settings"],
    ["benchmarks.corners"],
    ["benchmarks.scale"],
    ["benchmarks.accuracy"],
    ["benchmarks.splits"],
    ["benchmarks.coverage"],
    ["benchmarks.groups"],
    ["benchmarks.reading"],
    ["benchmarks.periods"],
    ["benchmarks.box"],
    ["benchmarks.clinical"],
    ["benchmarks.distribution"],
    ["benchmarks.outline"],
    ["benchmarks.maps"],
    ["benchmarks.map_known"],
    ["benchmarks.districts"],
    ["benchmarks.region_inputs"],
    ["benchmarks.map_speed"],
    ["benchmarks.map_pictures"],
    ["benchmarks.counts"],
    ["benchmarks.hotspots"],
    ["benchmarks.people"],
    ["benchmarks.lower_bound"],
    ["benchmarks.paper", "--plot", str(IMAGES / "paper.png")],
    ["examples.private_mean"],
]

for arguments in RUNS:
    subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, check=True)
