"""Groups: their time against each group alone, and the share that each group's region holds.

    python -m benchmarks.groups
    python -m benchmarks.groups FILE BY PERSON WEST EAST SOUTH NORTH

The second form measures the shares alone, on a table with the columns longitude and latitude.
"""

import runpy
import sys
import tempfile
import time
from contextlib import chdir

import numpy as np
import pandas as pd

import dpwidth
from benchmarks.common import ROOT, header, row

ROWS, GROUPS, RUNS = 10**6, 100, 40
BOUNDS = {"x": (-10, 10), "y": (-10, 10)}


def cpu_seconds(work, *arguments, **keywords):
    start = time.process_time()
    work(*arguments, **keywords)
    return time.process_time() - start


def speed():
    rng = np.random.default_rng(0)
    names = [f"group {number}" for number in range(GROUPS)]
    # Each person has five rows on average, and one row in ten is in a group not their own.
    who = rng.integers(ROWS // 5, size=ROWS)
    group = np.where(rng.uniform(size=ROWS) < 0.1, rng.integers(GROUPS, size=ROWS), who % GROUPS)
    x, y = (rng.uniform(-5, 5, (GROUPS, 2))[group] + rng.normal(size=(ROWS, 2)) * [1, 0.3]).T
    table = pd.DataFrame({"x": x, "y": y, "who": who, "kind": np.array(names)[group]})
    apart = [rows for _, rows in table.groupby("kind")]
    header(f"{GROUPS} groups of {ROWS:,} rows", "call", "people", "together", "alone", "ratio")
    for name in ("width", "slab", "heatmap", "region"):
        call = getattr(dpwidth, name)
        for person in ("row", "who"):
            terms = {"bounds": BOUNDS, "epsilon": 1, "person": person, "seed": 0}
            dpwidth.by_group(call, apart[0], by="kind", groups=names[:2], **terms)
            together = cpu_seconds(dpwidth.by_group, call, table, by="kind", groups=names, **terms)
            alone = sum(cpu_seconds(call, rows, **terms) for rows in apart)
            row(name, "by id" if person == "who" else "rows", together, alone, together / alone)


def shares(table, by, person, bounds):
    """Shares of all who have a row in a group, and of them weighed by their chance of counting."""
    table = table[np.all([table[name].between(*ends) for name, ends in bounds.items()], axis=0)]
    table = table.assign(all=1 / table.groupby([person, by])[by].transform("size"))
    table["counted"] = table["all"] / table.groupby(person)[by].transform("nunique")
    people = table.groupby(by).counted.sum().sort_values(ascending=False)
    terms = {"bounds": bounds, "person": person, "lonlat": True}
    found = []
    for seed in range(RUNS):
        whole = dpwidth.by_group(
            dpwidth.region, table, epsilon=1, by=by, groups=people.index, seed=seed, **terms
        )
        for name, rows in table.groupby(by):
            region = whole[name]
            held = [np.average(region.contains(rows), weights=rows[w]) for w in ("counted", "all")]
            split = dpwidth.region(rows, epsilon=1 / len(people), seed=seed, **terms)
            found.append((name, seed, *held, region.area / 1e6, split.area / 1e6, region.too_few))
    runs = pd.DataFrame(found, columns=["name", "seed", "counted", "all", "area", "split", "few"])
    near = runs[["counted", "all"]].apply(lambda held: held.between(0.92, 0.98))
    columns = ("held", "92% to 98%", "held of all", "km²", "km² with ε split", "too few")
    header(f"95% regions at ε = 1, {RUNS} runs", "group", "people", *columns)
    for name, size in people.items():
        own = runs[runs.name == name]
        counted, everyone, *areas = own[["counted", "all", "area", "split"]].median()
        hits = near.counted[own.index].sum()
        row(name, size, f"{counted:.1%}", hits, f"{everyone:.1%}", *areas, own.few.sum())
    right = near.apply(lambda each: each | runs.few).groupby(runs.seed).all().sum()
    print(f"\nEvery group held 92% to 98%, or was marked too few, in {right.counted} runs.")
    print(f"Of all who have a row in the group, it did in {right['all']}.")


def incidents():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        runpy.run_path(str(ROOT / "examples" / "incidents.py"))
        return pd.read_csv("incidents.csv").query("kind != 'false alarm'")


if __name__ == "__main__":
    if sys.argv[1:]:
        path, by, person, *ends = sys.argv[1:]
        west, east, south, north = map(float, ends)
        shares(
            pd.read_csv(path), by, person, {"longitude": (west, east), "latitude": (south, north)}
        )
    else:
        speed()
        shares(incidents(), "kind", "address", {"longitude": (6, 19), "latitude": (35, 48)})
