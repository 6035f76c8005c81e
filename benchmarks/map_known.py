"""The figures of docs/benchmarks/maps.md for heat maps that are given a population or a mask."""

import time

import numpy as np
import shapely

import dpwidth
from benchmarks import map_sets
from benchmarks.common import arguments, header, hull_time, row
from benchmarks.map_peers import range_error, rows_in, squares
from benchmarks.maps import geometric_means, medians, people_in_squares

CASES = (300, 1000, 4000)
SHAPES = ("right", "even", "shifted", "another's", "half missing")


def core(points):
    """The middle of the points, and the sides of a box around nine tenths each way."""
    return np.median(points, axis=0), np.ptp(np.quantile(points, [0.05, 0.95], axis=0), axis=0)


def populations(homes, other, bounds, rng):
    """The true one and four of the wrong shape, in the order of SHAPES."""
    (middle, sides), (other_middle, other_sides) = core(homes), core(other)
    for places in (
        homes,
        rng.uniform(*np.transpose(bounds), (20_000, 2)),
        homes + 0.07 * sides,
        middle + (other - other_middle) / other_sides * sides,
        homes[homes[:, 0] > middle[0]],
    ):
        places, _ = map_sets.within(places, bounds)
        yield np.column_stack([places, np.ones(len(places))])


def population_errors(places, other, bounds, size, seed):
    """The error without a population, and that with each as a multiple of it."""
    rng = np.random.default_rng(seed)
    homes, rest = np.array_split(rng.permutation(places), 2)
    cases = rest[:size]
    asked = squares(cases, rng)
    maps = (
        dpwidth.heatmap(cases, bounds, 1, population=each, seed=seed)
        for each in (None, *populations(homes, other, bounds, rng))
    )
    true = rows_in(cases, *asked)
    plain, *given = (range_error(people_in_squares(each, *asked), true, size) for each in maps)
    return [plain, *(each / plain for each in given)]


def population(sets, runs):
    header("Range error with a population, ÷ that without", "set", "cases", "without", *SHAPES)
    ratios = []
    for name, (points, bounds) in sets.items():
        places, (other, _) = (
            np.unique(points, axis=0),
            sets["Japan" if name == "Italy" else "Italy"],
        )
        for size in (size for size in CASES if size <= len(places) / 2):
            plain, *given = medians(population_errors, runs, places, other, bounds, size)
            ratios.append(given)
            row(name, f"{size:,}", plain, *ratios[-1])
    row("geometric mean", "", "", *geometric_means(ratios))


def mask_figures(points, bounds, seed):
    """The range error, and the percentage of synthetic points at sea: unmasked, and masked."""
    asked = squares(points, np.random.default_rng(seed))
    plain, masked = (
        dpwidth.heatmap(points, bounds, 1, within=each, lonlat=True, seed=seed)
        for each in (None, "land")
    )
    errors, at_sea = [], []
    for each in (plain, masked):
        found = people_in_squares(each, *asked)
        errors.append(range_error(found, rows_in(points, *asked), len(points)))
        places = each.domain.plane.projection.forward(*each.sample(10_000, seed).T)
        at_sea.append(100 * np.mean(~shapely.intersects_xy(masked.within.area, *places)))
    return *errors, *at_sea


def mask(_, runs):
    header('`within="land"`', "set", "range error", "masked", "% of points at sea", "masked")
    for name, (points, bounds) in map_sets.shipped().items():
        row(name, *medians(mask_figures, runs, points, bounds))


def cost(*_):
    header("10⁶ points of population", "cases", "added processor time in H", "kB saved", "without")
    rng = np.random.default_rng(0)
    homes, hull = map_sets.towns(rng, 10**6), hull_time(time.process_time)
    people = np.column_stack([homes, np.ones(len(homes))])
    dpwidth.heatmap(homes[:999], map_sets.SQUARE, 1, population=people[:999])
    for size in (4000, 10**5):
        seconds, sizes = [], []
        for each in (people, None):
            start = time.process_time()
            made = dpwidth.heatmap(homes[:size], map_sets.SQUARE, 1, population=each)
            seconds.append(time.process_time() - start)
            sizes.append(len(made.to_json()) / 1000)
        row(f"{size:,}", (seconds[0] - seconds[1]) / hull, *sizes)


TABLES = {table.__name__: table for table in (population, mask, cost)}


def main():
    asked = arguments(__doc__, TABLES)
    sets = map_sets.shipped() | (map_sets.in_folder(asked.data) if asked.data else {})
    for name in asked.table:
        TABLES[name](sets, asked.runs)


if __name__ == "__main__":
    main()
