"""What a mask and a stated precision do for a region.

`python -m benchmarks.region_inputs [--runs N]`
"""

import argparse

import numpy as np
import shapely

import dpwidth
from benchmarks.common import header, real, row

TOWN = [(-2.05, -1.05), (53.5, 54.1)]


def regions(runs, rows, bounds, **keywords):
    return [dpwidth.region(rows, bounds, 1, lonlat=True, seed=s, **keywords) for s in range(runs)]


def medians(found, *tables):
    """The area in km², the pieces, the promise, and the share held of each table."""
    figures = [
        [
            each.area / 1e6,
            len(each.geometry.geoms),
            100 * each.min_coverage,
            *(100 * each.contains(rows).mean() for rows in tables),
        ]
        for each in found
    ]
    return np.median(figures, axis=0).tolist()


def masks(runs):
    header("Within a mask", "places", "mask", "km²", "pieces", "promised, %", "held, %", "ratio")
    west = shapely.box(0, 30, 15, 50)
    for name, own in [("japan", {}), ("italy", {"west of 15° E": west})]:
        rows, bounds = real(f"{name}_places.csv")
        plain = medians(regions(runs, rows, bounds), rows)
        row(name.title(), "none", *plain, 1)
        for label, mask in ({'`"land"`': "land"} | own).items():
            masked = medians(regions(runs, rows, bounds, within=mask), rows)
            row(name.title(), label, *masked, masked[0] / plain[0])


def precisions(runs):
    columns = "km²", "pieces", "promised, %", "held as recorded, %", "true places held, %"
    header("Rounded coordinates", "rounded to", "`precision`", *columns)
    homes = np.random.default_rng(0).normal([-1.55, 53.8], [0.12, 0.07], (3000, 2))
    row("", "", *medians(regions(runs, homes, TOWN), homes, homes))
    for step in (0.05, 0.1):
        rounded = np.rint(homes / step) * step
        for stated in (None, step):
            found = regions(runs, rounded, TOWN, precision=stated)
            row(f"{step}°", stated or "", *medians(found, rounded, homes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    masks(runs)
    precisions(runs)
