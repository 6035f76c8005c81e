"""The time, memory and size of maps at scale, each beside its limit.

`python -m benchmarks.map_speed [--only NAME] [--cpu]`
"""

import argparse
import statistics
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

import dpwidth
from benchmarks.common import ROOT, header, hull_time, real, row
from benchmarks.scale import COMMAND, measured

ROWS = 10**7
BOUNDS = [(6, 19), (35, 48)]
FLAGS = ["--lonlat", "--bound", "longitude=6:19", "--bound", "latitude=35:48", "--epsilon", "1"]
README = ["region", ROOT / "examples/data/italy_places.csv", *FLAGS]
BY_GROUP = 2000


class Bench:
    """The clock, a folder for files, and the lines of the table."""

    def __init__(self, cpu, folder):
        self.cpu, self.folder = cpu, Path(folder)
        self.clock = time.process_time if cpu else time.perf_counter
        self.hull = hull_time(self.clock)

    def call(self, work, runs=3):
        """The median time in H, after a run that is not counted."""
        taken = []
        for _ in range(runs + 1):
            start = self.clock()
            work()
            taken.append(self.clock() - start)
        return statistics.median(taken[1:]) / self.hull

    def command(self, *arguments, runs=1):
        """The median time in H and peak memory in MB, after a run that is not counted."""
        command = [*COMMAND, *map(str, arguments)]
        taken, peak = np.median([measured(command, self.cpu) for _ in range(runs + 1)][1:], axis=0)
        return float(taken / self.hull), float(peak)


def show(work, value, limit, unit="H", peer=""):
    verdict = "" if limit is None else "met" if value <= limit else "MISSED"
    most = "" if limit is None else f"{limit:,.4g} {unit}"
    row(work, f"{float(f'{value:.3g}'):,g} {unit}", most, verdict, peer)


@cache
def people(rows):
    """Italy's places, drawn again and again, each time moved by about 3 km."""
    rng = np.random.default_rng(0)
    places = real("italy_places.csv")[0]
    return places[rng.integers(len(places), size=rows)] + rng.normal(0, 0.03, (rows, 2))


def districts(count, vertices=150):
    """Cells around some of the people, with wiggly shared borders of about so many vertices."""
    seeds = shapely.multipoints(people(10**6)[:count])
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds))
    cells = shapely.clip_by_rect(cells, 6.2, 35.2, 18.8, 47.8)
    step = shapely.length(cells).mean() / vertices
    cells = shapely.segmentize(cells[~shapely.is_empty(cells)], step)
    bent = shapely.transform(cells, lambda xy: xy + step * np.sin(xy[:, ::-1] / (2 * step)))
    return shapely.make_valid(bent, method="structure")


@cache
def a_map():
    return dpwidth.heatmap(people(10**6), BOUNDS, 1, lonlat=True, seed=0)


def saved_groups(bench, call, groups, size=BY_GROUP):
    path = bench.folder / f"{call.__name__}{groups}.json"
    by = np.arange(groups * size) % groups
    keywords = {"by": by, "groups": range(groups), "lonlat": True, "seed": 0}
    path.write_text(dpwidth.by_group(call, people(len(by)), BOUNDS, 1, **keywords).to_json())
    return path


def heatmap(bench):
    points = people(ROWS)
    peer = bench.call(lambda: np.histogram2d(*points.T, bins=256, range=BOUNDS), runs=1)
    taken = bench.call(partial(dpwidth.heatmap, points, BOUNDS, 1))
    show("`heatmap` of 10⁷ rows", taken, 5, peer=f"`numpy.histogram2d`: {peer:.2g} H")


def lonlat(bench):
    taken = bench.call(partial(dpwidth.heatmap, people(ROWS), BOUNDS, 1, lonlat=True))
    show("`heatmap` of 10⁷ rows, with `lonlat`", taken, 12)


def region(bench):
    show("`region` of 10⁷ rows", bench.call(partial(dpwidth.region, people(ROWS), BOUNDS, 1)), 10)


def describe(bench):
    for name, rows, limit in [("10⁶", 10**6, None), ("10⁷", ROWS, 35)]:
        taken = bench.call(partial(dpwidth.describe, people(rows), BOUNDS, 1))
        show(f"`describe` of {name} × 2", taken, limit)


def choropleth(bench):
    areas = districts(3000)
    # Each run has the districts in another order, so that none finds them indexed already.
    orders = (np.roll(areas, shift) for shift in range(len(areas)))
    taken = bench.call(lambda: dpwidth.choropleth(people(ROWS), BOUNDS, 1, districts=next(orders)))
    show("`choropleth` of 10⁷ rows in 3,000 districts", taken, 30)


def readme(bench):
    outs = ["--out", bench.folder / "italy.png", "--out", bench.folder / "italy.html"]
    show("The README's command, warm", bench.command(*README, *outs, "--overwrite", runs=3)[0], 20)


def person(bench):
    path = bench.folder / "people.parquet"
    table = pd.DataFrame(people(ROWS), columns=["longitude", "latitude"])
    table.assign(id=np.random.default_rng(0).permutation(ROWS) // 3).to_parquet(path)
    by_row, _ = bench.command("region", path, *FLAGS, "--person", "row")
    taken, peak = bench.command("region", path, *FLAGS, "--person", "id")
    work = "`region --person`, 10⁷ rows of 3 a person, from Parquet"
    show(work, taken, 3 * by_row, peer=f"by row: {by_row:.3g} H")
    show("Its memory", peak, 1000, "MB")


def count(bench):
    saved, path = bench.folder / "count.json", bench.folder / "districts.geojson"
    saved.write_text(a_map().to_json())
    features = ",".join(
        f'{{"type":"Feature","properties":{{"id":{index}}},"geometry":{text}}}'
        for index, text in enumerate(shapely.to_geojson(districts(30_000, vertices=20)))
    )
    path.write_text(f'{{"type":"FeatureCollection","features":[{features}]}}')
    show("`count` in 30,000 districts", bench.command("count", saved, path)[0], 60)


def boxes(bench):
    rng = np.random.default_rng(0)
    lows = rng.uniform([6, 35], [12, 41], (2000, 2))
    large = list(shapely.box(*lows.T, *(lows + rng.uniform(3, 7, lows.shape)).T))
    show("`count_in` of 2,000 large boxes", bench.call(lambda: a_map().count_in(large)), 15)


def sample(bench):
    saved, out = bench.folder / "sample.json", bench.folder / "sample.csv"
    saved.write_text(a_map().to_json())
    command = [*COMMAND, "sample", str(saved), "--n", str(ROWS), "--out", str(out)]
    show("`sample` of 10⁷ points to CSV", measured(command, bench.cpu)[1], 500, "MB")


def load(bench):
    for groups, limit in [(200, 5), (2000, 25)]:
        path = saved_groups(bench, dpwidth.heatmap, groups, size=500)
        taken = bench.call(partial(dpwidth.load, path))
        show(f"Loading {groups:,} heat maps by group", taken, limit)


def report(bench):
    for groups, limit, memory in [(20, 3, None), (200, 15, 800)]:
        path, out = saved_groups(bench, dpwidth.region, groups), bench.folder / f"{groups}.html"
        _, peak = measured([*COMMAND, "plot", str(path), "--out", str(out)], bench.cpu)
        show(f"{groups} regions, saved", path.stat().st_size / 1e6, None, "MB")
        show("Their report", out.stat().st_size / 1e6, limit, "MB")
        show("Its memory", peak, memory, "MB")


WORKS = [heatmap, lonlat, region, describe, choropleth, readme, person]
WORKS += [count, boxes, sample, load, report]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [work.__name__ for work in WORKS]
    parser.add_argument("--only", action="append", choices=names, help="may be repeated")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.cpu, folder)
        title = f"Maps at scale (H = {bench.hull:.3f} s)"
        header(title, "work", "measured", "at most", "", "beside")
        for work in WORKS:
            if work.__name__ in (options.only or names):
                work(bench)


if __name__ == "__main__":
    main()
