"""`distribution` beside PrivTree, and with --peers beside AIM and MST, at an add-remove ε of 1."""

import argparse
import subprocess
import time
from pathlib import Path

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

import dpwidth
from benchmarks import distribution_sets as sets
from benchmarks.common import IMAGES, ROOT, header, hull_time, row

PARTS = ("real", "made-up", "speed")
MEASURES = ("pairs", "half-spaces", "thinness")
SIZES = ((3, 2000), (6, 2000), (4, 20_000), (6, 20_000))
KEPT = ROOT / "build" / "peers"


def released(table, seed, **keywords):
    return dpwidth.distribution(
        table.rows, table.bounds, 1, adjacency="add-remove", seed=seed, **keywords
    )


def ours(table, runs, **keywords):
    return [released(table, s, **keywords).sample(len(table.rows), s) for s in range(runs)]


def medians(table, made):
    return np.median([sets.measures(table.rows, rows) for rows in made], axis=0)


def privtree(table, runs):
    """The runs of whichever of its two forms has the better pairs, which it is told for free."""
    forms = ([sets.privtree(table, 1, s, at_once) for s in range(runs)] for at_once in (0, 1))
    return min(forms, key=lambda made: medians(table, made)[0])


def peer(python, name, title, table):
    """One run, which is kept, since it is slow."""
    KEPT.mkdir(parents=True, exist_ok=True)
    given, out = KEPT / f"{title}.npz", KEPT / f"{title}-{name}.npy"
    if not out.exists():
        np.savez(given, rows=table.rows, bounds=list(table.bounds.values()))
        script = Path(__file__).with_name("distribution_peers.py")
        subprocess.run([python, script, name, given, out], check=True, stdout=subprocess.DEVNULL)
    return [np.load(out)]


def real(nhanes, python, runs):
    tables = {"flights": sets.flights()} | ({"NHANES": sets.nhanes(nhanes)} if nhanes else {})
    header("Real tables", "table", "method", *MEASURES)
    for title, table in tables.items():
        made = {"dpwidth": ours(table, runs)}
        if title == "flights":
            made["dpwidth, with whole"] = ours(table, runs, whole=list(table.bounds))
        made["PrivTree"] = privtree(table, runs)
        for name in ("AIM", "MST") if python else ():
            made[name] = peer(python, name, title, table)
        for name, rows in made.items():
            row(title, name, *texts(medians(table, rows)))
        shown = {"true rows": table.rows} | {n: m[0] for n, m in made.items() if "," not in n}
        # NHANES may not be passed on, so its picture stays out of the manual.
        folder = IMAGES if title == "flights" and python else KEPT
        folder.mkdir(parents=True, exist_ok=True)
        side_by_side(table, shown).savefig(folder / f"distribution_{title.lower()}.png", dpi=110)


def side_by_side(table, shown):
    """A column for each method: every pair of columns, and then the thinnest view."""
    true, names, size = table.rows, list(table.bounds), len(table.bounds)
    axes = np.linalg.eigh(np.corrcoef(true.T))[1] / true.std(axis=0)[:, None]
    views = [(np.eye(size)[[i, j]], names[i], names[j]) for j in range(size) for i in range(j)] + [
        (axes[:, [-1, 0]].T, "longest axis", "thinnest axis")
    ]
    picture = Figure(figsize=(1.9 * len(shown), 1.55 * len(views)), layout="constrained")
    grid = picture.subplots(len(views), len(shown), sharex="row", sharey="row")
    for panels, (lines, across, up) in zip(grid, views, strict=True):
        ends = np.quantile(true @ lines.T, [0.01, 0.99], axis=0).T
        ends += np.ptp(ends, axis=1)[:, None] * [-0.15, 0.15]
        most = np.histogram2d(*(true @ lines.T).T, 48, ends)[0].max()
        for panel, rows in zip(panels, shown.values(), strict=True):
            scale = PowerNorm(0.45, 0, most)
            panel.hist2d(*(rows @ lines.T).T, 48, range=ends, cmap="YlOrBr", cmin=1, norm=scale)
            panel.set(xticks=[], yticks=[], xlabel=across)
        panels[0].set_ylabel(up)
    for panel, name in zip(grid[0], shown, strict=True):
        panel.set_title(name)
    return picture


def made_up(runs):
    header("Made-up tables: dpwidth / PrivTree", "table", "columns", "people", *MEASURES)
    for shape in sets.SHAPES:
        for size, people in SIZES:
            table = sets.made_up(shape, size, people)
            both = (texts(medians(table, method(table, runs))) for method in (ours, privtree))
            row(shape, size, f"{people:,}", *map(" / ".join, zip(*both, strict=True)))


def speed():
    unit = hull_time(time.process_time)
    header("Processor time and size", "rows", "columns", "H", "saved, in kB")
    released(sets.made_up("curved", 3, 100), 0)
    for size, people in ((3, 2000), (4, 20_000), (6, 10**6)):
        table, start = sets.made_up("curved", size, people), time.process_time()
        saved = released(table, 0).to_json()
        row(f"{people:,}", size, (time.process_time() - start) / unit, len(saved) // 1000)


def texts(figures):
    return [f"{figure:.{digits}f}" for figure, digits in zip(figures, (3, 3, 2), strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--runs", type=int, default=3, help="real tables get thrice as many")
    parser.add_argument("--nhanes", type=Path, help="a CSV file of height_cm, weight_kg and bmi")
    parser.add_argument("--peers", metavar="PYTHON", help="one that has dpmm, as in `make peers`")
    asked = parser.parse_args()
    if asked.only in (None, "real"):
        real(asked.nhanes, asked.peers, 3 * asked.runs)
    if asked.only in (None, "made-up"):
        made_up(asked.runs)
    if asked.only in (None, "speed"):
        speed()


if __name__ == "__main__":
    main()
