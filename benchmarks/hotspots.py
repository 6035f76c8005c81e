"""The hot spots of docs/benchmarks/counts.md: power and false alarms at ε = 1, and time."""

import time
from functools import partial

import numpy as np
import shapely
from scipy.spatial import cKDTree

import dpwidth
from benchmarks import map_sets
from benchmarks.common import arguments, header, hull_time, row
from dpwidth.geometry.population import Population
from dpwidth.geometry.scan import Noise, scanned
from dpwidth.geometry.zones import Zoning
from dpwidth.terms.bounds import Domain

#: Cases, the cluster's share of the population, and its risk.
OUTBREAKS = [(500, 0.05, 2.5), (2000, 0.02, 2), (2000, 0.02, 2.5), (10_000, 0.01, 1.7)]


def outbreak(homes, cases, share, risk, rng):
    """The homes that are at risk, and the home of each case."""
    near = np.hypot(*(homes - rng.choice(homes)).T).argpartition(int(share * len(homes)))
    chances = np.ones(len(homes))
    chances[near[: int(share * len(homes))]] = risk
    return chances > 1, rng.choice(len(homes), cases, p=chances / chances.sum())


class PlainScan:
    """Kulldorff's scan with no privacy: circles of the homes themselves, around 500 of them."""

    def __init__(self, homes, rng):
        self.sizes = np.geomspace(0.002, 0.1, 20) * len(homes)
        self.nearest = cKDTree(homes).query(rng.choice(homes, 500), int(self.sizes[-1]))[1]
        self.sizes, self.homes = self.sizes.astype(int), len(homes)

    def best(self, cases):
        """The highest score, and the homes of its circle."""
        counts, n = np.bincount(cases, minlength=self.homes).astype(np.int32), len(cases)
        inside = np.add.reduceat(counts[self.nearest], [0, *self.sizes[:-1]], axis=1).cumsum(axis=1)
        due = n * self.sizes / self.homes
        inside = np.maximum(inside, due)
        scores = inside * np.log(inside / due) + (n - inside) * np.log((n - inside) / (n - due))
        centre, size = np.unravel_index(scores.argmax(), scores.shape)
        return scores.max(), self.nearest[centre, : self.sizes[size]]


def scan_of(homes, bounds, cases, seed, **keywords):
    population = np.column_stack([homes, np.ones(len(homes))])
    return dpwidth.hotspots(homes[cases], bounds, 1, population=population, seed=seed, **keywords)


def power(homes, bounds, runs):
    header("Clusters found, of 100", "cases", "share", "risk", "no privacy", "`hotspots`")
    rng = np.random.default_rng(0)
    plain = PlainScan(homes, rng)
    for cases, share, risk in OUTBREAKS:
        null = [plain.best(rng.integers(len(homes), size=cases))[0] for _ in range(399)]
        found = []
        for seed in range(runs):
            at_risk, drawn = outbreak(homes, cases, share, risk, rng)
            score, circle = plain.best(drawn)
            clusters = scan_of(homes, bounds, drawn, seed).clusters
            met = (shapely.intersects_xy(c.geometry, *homes[at_risk].T).any() for c in clusters)
            found.append([score > np.quantile(null, 0.95) and at_risk[circle].any(), any(met)])
        row(f"{cases:,}", share, risk, *100 * np.mean(found, axis=0))


def alarms(homes, bounds, runs):
    """The scan alone, on counts with the histogram's noise, so that the zones are cut only once."""
    header("With no cluster", "cases", "zones", "runs", "% that report one")
    rng, noise = np.random.default_rng(1), Noise(2 / 0.95, whole=True)
    zoning = Zoning(Population(homes.copy(), np.ones(len(homes))), Domain.checked(bounds))
    for cases in (200, 2000):
        zones = zoning.zones(scan_of(homes, bounds, np.arange(cases), 0).zones)
        counts = rng.multinomial(cases, zones.people / len(homes), (10 * runs, 1))
        counts = counts + noise.drawn(counts.shape, rng)
        found = [bool(scanned(each, noise, *zones[1:4], rng)) for each in counts]
        row(f"{cases:,}", len(zones.people), f"{len(found):,}", 100 * np.mean(found))


def on_lattice(step, how, homes, rng):
    shift = rng.uniform(0, step, 2)
    return how((homes + shift) / step) * step - shift


def at_sites(count, homes, rng):
    sites = rng.choice(homes, count, replace=False)
    return sites[cKDTree(sites).query(homes)[1]]


#: Where each home's cases are recorded. A lattice has a random origin.
RECORDED = {
    "rounded to 0.03°": partial(on_lattice, 0.03, np.rint),
    "rounded to 0.1°": partial(on_lattice, 0.1, np.rint),
    "cut short at 0.25°": partial(on_lattice, 0.25, np.floor),
    "rounded to 1°": partial(on_lattice, 1, np.rint),
    "at the nearest of 1,700 sites": partial(at_sites, 1700),
    "at the nearest of 50 sites": partial(at_sites, 50),
}


def coarse(homes, bounds, runs):
    """Cases that are recorded more coarsely than the homes, with no `precision`."""
    sizes, outbreaks = (500, 2000, 10_000), [(2000, 0.02, 2.5), (10_000, 0.02, 2.5)]
    columns = [f"no cluster, {cases:,} cases" for cases in sizes]
    columns += [f"a cluster, {cases:,} cases" for cases, *_ in outbreaks]
    header("Coarse cases: % of runs that report a cluster", "the cases are", *columns)
    rng, population = np.random.default_rng(2), np.column_stack([homes, np.ones(len(homes))])
    for name, recorded in RECORDED.items():
        found = []
        for seed in range(max(1, runs // 25)):
            places = recorded(homes, rng)
            drawn = [rng.integers(len(homes), size=cases) for cases in sizes]
            drawn += [outbreak(homes, *each, rng)[1] for each in outbreaks]
            keywords = {"population": population, "seed": seed}
            found.append([dpwidth.hotspots(places[x], bounds, 1, **keywords).found for x in drawn])
        row(name, *100 * np.mean([list(map(bool, each)) for each in found], axis=0))


def speed(*_):
    header("What a population of 10⁶ points adds, by the clock", "call", "H")
    rng, hull = np.random.default_rng(0), hull_time()
    people = np.column_stack([map_sets.towns(rng, 10**6).clip(-1, 1), np.ones(10**6)])
    lows = np.indices((40, 40)).reshape(2, -1) / 20 - 1
    districts = {"districts": shapely.box(*lows, *lows + 1 / 20)}
    calls = {dpwidth.hotspots: {}, dpwidth.heatmap: {}, dpwidth.choropleth: districts}
    for call, keywords in calls.items():
        taken = []
        for population in (people[:100], people[:100], people):
            start = time.perf_counter()
            call(people[:4000, :2], map_sets.SQUARE, 1, population=population, **keywords)
            taken.append(time.perf_counter() - start)
        row(call.__name__, (taken[2] - taken[1]) / hull)


TABLES = {table.__name__: table for table in (power, alarms, coarse, speed)}


def main():
    asked = arguments(__doc__, TABLES, runs=1000)
    sets = map_sets.in_folder(asked.data) if asked.data else map_sets.shipped()
    for name in asked.table:
        TABLES[name](*sets["California" if asked.data else "Italy"], asked.runs)


if __name__ == "__main__":
    main()
