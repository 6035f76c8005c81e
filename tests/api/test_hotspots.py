"""`hotspots`, and a choropleth's rates."""

import json
import pickle

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.geometry import scan
from dpwidth.geometry.population import Population
from dpwidth.geometry.zones import Zoning
from dpwidth.terms.bounds import Domain

BOUNDS = [(0, 10), (0, 10)]
EXACT = 1e6
SQUARES = [shapely.box(x, y, x + 1, y + 1) for x in range(10) for y in range(10)]
_rng = np.random.default_rng(0)
# A city, and thinly settled land around it.
HOMES = np.vstack([_rng.normal(3, 0.7, (8000, 2)).clip(0, 10), _rng.uniform(0, 10, (4000, 2))])
POPULATION = np.column_stack([HOMES, np.full(len(HOMES), 20)])
SOURCE = shapely.Point(7, 7)
NEAR = np.hypot(*(HOMES - 7).T) < 1.5


def cases(count, risk, seed=0):
    chances = np.where(NEAR, risk, 1.0)
    return np.random.default_rng(seed).choice(HOMES, count, p=chances / chances.sum())


def test_it_finds_the_outbreak_and_not_the_city():
    found = dpwidth.hotspots(cases(3000, 4), BOUNDS, 1, population=POPULATION, seed=1)
    [cluster] = found.clusters
    assert cluster.geometry.contains(SOURCE)
    assert not cluster.geometry.contains(shapely.Point(3, 3))
    assert (cluster.p_value, found.population) == (0.001, 240_000)
    assert 2 < cluster.relative_risk < 4.5
    assert abs(found.count - 3000) <= found.count_error
    assert pickle.loads(pickle.dumps(found)).clusters == found.clusters


@pytest.mark.parametrize(("periods", "scale", "whole"), [(1, 30, False), (3, 2, True)])
def test_with_no_cluster_one_run_in_twenty_reports_one(periods, scale, whole):
    """Of 300 runs, under 2 or over 34 do with a chance below 1e-5. Periods differ in size."""
    rng, noise = np.random.default_rng(1), scan.Noise(scale, whole)
    centres, people = rng.uniform(size=(12, 2)), rng.uniform(1, 3, 12)

    def reports():
        counts = rng.multinomial([300, 40, 900][:periods], people / people.sum())
        counts = counts + noise.drawn(counts.shape, rng)
        return bool(scan.scanned(counts, noise, centres, people, np.zeros(12), rng))

    assert 2 <= sum(reports() for _ in range(300)) <= 34


def kulldorff(counts, people, centres):
    """The textbook's most likely circle, by loops."""
    best, total = (0, None), counts.sum()
    for centre in centres:
        order = np.argsort(np.hypot(*(centres - centre).T))
        for size in range(1, len(order)):
            inside, expected = counts[order[:size]].sum(), people[order[:size]].sum() / people.sum()
            if expected <= 0.5 and inside > (expected := expected * total):
                ratios = inside / expected, (total - inside) / (total - expected)
                score = np.log(ratios) @ [inside, total - inside]
                best = max(best, (score, sorted(order[:size]), ratios[0] / ratios[1]))
    return best[1:]


def test_without_noise_it_is_the_textbooks_scan():
    geopandas = pytest.importorskip("geopandas")
    rng = np.random.default_rng(3)
    centres, people = shapely.get_coordinates(shapely.centroid(SQUARES)), rng.integers(90, 400, 100)
    near = np.hypot(*(centres - [6.5, 2.5]).T) < 1.2
    counts = rng.poisson(people * np.where(near, 0.2, 0.1))
    rows = centres.repeat(counts, axis=0) + rng.uniform(-0.4, 0.4, (counts.sum(), 2))
    areas = geopandas.GeoDataFrame({"population": people}, geometry=SQUARES)
    cluster = dpwidth.hotspots(rows, BOUNDS, EXACT, population=areas, seed=1).clusters[0]
    squares, risk = kulldorff(counts, people, centres)
    assert np.flatnonzero(shapely.contains_xy(cluster.geometry, *centres.T)).tolist() == squares
    assert (cluster.observed, cluster.relative_risk) == (counts[squares].sum(), pytest.approx(risk))


def test_it_finds_when_an_outbreak_was_and_is_not_misled_by_a_busy_month():
    months = [cases(1500 if m == 2 else 400, 8 if m in (5, 6) else 1, m) for m in range(1, 9)]
    dates = np.repeat([f"2024-{m:02}-15" for m in range(1, 9)], list(map(len, months)))
    period, budget = dpwidth.Period(dates, "month", "2024-01", "2024-08"), dpwidth.Budget(2)
    keywords = {"population": POPULATION, "period": period, "budget": budget, "seed": 1}
    found = dpwidth.hotspots(np.vstack(months), BOUNDS, 2, **keywords)
    assert found.clusters[0].periods == ("2024-05", "2024-06")
    assert found.clusters[0].geometry.contains(SOURCE)
    assert (len(found.periods), budget.spent) == (8, 2)


def test_on_the_globe_a_cluster_is_in_degrees_and_within_its_mask():
    mask = shapely.box(0, 0, 7.2, 10)
    keywords = {"population": POPULATION, "within": mask, "lonlat": True, "seed": 1}
    cluster = dpwidth.hotspots(cases(3000, 4), BOUNDS, 1, **keywords).clusters[0]
    assert cluster.geometry.contains(SOURCE)
    assert mask.buffer(1e-4).covers(cluster.geometry)


@pytest.mark.parametrize("places", [np.indices((30, 30)).reshape(2, -1).T / 3, HOMES, HOMES[:2]])
def test_zones_are_alike_in_size_and_each_holds_its_own_people(places):
    people = Population(places.copy(), np.ones(len(places)))
    zones = Zoning(people, Domain.checked(BOUNDS)).zones(25)
    assert len(zones.people) == min(25, len(places))
    assert zones.people.max() < 1.6 * zones.people.min()
    held = shapely.intersects_xy(zones.areas[:, None], *places.T).sum(axis=1)
    assert held.tolist() == zones.people.tolist()


def in_towns(places):
    """The people at places in the unit square."""
    towns = np.random.default_rng(1).uniform(0.1, 0.9, (20, 2))
    gaps = ((places[:, None] - towns) ** 2).sum(axis=2)
    return 1 + np.exp(-gaps / 2 / 0.015**2) @ (2000 / np.arange(1, 21))


@pytest.mark.parametrize("given", ["raster", "centroids", "rounded", "rounded, unsaid"])
def test_cases_that_are_placed_otherwise_than_the_people_make_no_cluster(given):
    """Each run has one with a chance of 5% at most, so three of five with about 0.001."""
    rng, side = np.random.default_rng(2), 120
    cells = (np.indices((side, side)).reshape(2, -1).T + 0.5) / side
    people = in_towns(cells)

    def homes(count):
        chosen = cells[rng.choice(len(cells), count, p=people / people.sum())]
        return chosen + rng.uniform(-0.5, 0.5, (count, 2)) / side + [0, 51]

    bounds, population = [(0, 1), (51, 52)], np.column_stack([cells + np.array([0, 51]), people])
    if given == "centroids":
        everyone = homes(50_000)
        tracts = Zoning(Population(everyone, np.ones(50_000)), Domain.checked(bounds)).zones(500)
        population = [[*everyone[own].mean(axis=0), len(own)] for own in tracts.members]
    keywords = {"population": population, "precision": 0.02 if given == "rounded" else None}
    rows = (homes(20_000) for _ in range(5))
    rows = (np.rint(own * 50) / 50 if "rounded" in given else own for own in rows)
    runs = [dpwidth.hotspots(own, bounds, 1, lonlat=True, seed=1, **keywords) for own in rows]
    assert sum(bool(run.clusters) for run in runs) < 3


def raster(low, high, side):
    middles = np.arange(low + side / 2, high, side)
    return np.column_stack(
        [*map(np.ravel, np.meshgrid(middles, middles)), np.ones(middles.size**2)]
    )


@pytest.mark.parametrize(
    ("ends", "side", "bounds", "keywords"),
    [
        ((-2, 12), 0.2, BOUNDS, {"precision": 1}),
        ((10, 10.5), 0.01, [(10, 10.5)] * 2, {"precision": 0.01, "lonlat": True}),
        ((1, 101), 5, [(1, 101)] * 2, {"log": [0, 1]}),
    ],
    ids=["people beyond the bounds", "cells that round both ways", "a log scale"],
)
def test_even_cases_on_an_even_raster_make_no_cluster(ends, side, bounds, keywords):
    """Each run has one with a chance of 5% at most, so three of five with about 0.001."""
    rng, step = np.random.default_rng(4), keywords.get("precision", 1e-9)
    keywords = keywords | {"population": raster(*ends, side), "seed": 1}
    rows = (np.rint(rng.uniform(*ends, (30_000, 2)) / step) * step for _ in range(5))
    assert sum(bool(dpwidth.hotspots(own, bounds, 1, **keywords).clusters) for own in rows) < 3


def test_a_cluster_of_rounded_cases_covers_its_rounding_cell():
    rng = np.random.default_rng(5)
    rows = np.vstack([rng.uniform(0, 10, (10_000, 2)), rng.uniform(4.5, 5.5, (400, 2))]).round()
    keywords = {"population": raster(0, 10, 0.1), "precision": 1, "seed": 1}
    cluster = dpwidth.hotspots(rows, BOUNDS, 1, **keywords).clusters[0]
    assert cluster.geometry.symmetric_difference(shapely.box(4.5, 4.5, 5.5, 5.5)).area < 0.01


def snapped(rows, sites):
    return sites[shapely.STRtree(shapely.points(sites)).nearest(shapely.points(rows))]


COARSELY = {
    "rounded": lambda rows: rows.round(),
    "cut short": lambda rows: np.floor(rows),
    "snapped": lambda rows: snapped(rows, HOMES[::400]),
}


@pytest.mark.parametrize("how", COARSELY)
def test_coarse_cases_make_no_cluster_though_nothing_says_that_they_are(how):
    """Each run has one with a chance of 5% at most, so three of five with about 0.001."""
    rows = (COARSELY[how](cases(4000, 1, seed)) for seed in range(5))
    runs = [dpwidth.hotspots(own, BOUNDS, 1, population=POPULATION, seed=1) for own in rows]
    assert sum(bool(run.clusters) for run in runs) < 3
    assert all(run.coarse for run in runs)
    assert "rounded or snapped" in runs[0].summary()
    assert dpwidth.from_dict(runs[0].to_dict()).coarse


def test_a_strong_outbreak_is_found_among_coarse_cases():
    rows = (cases(3000, 8) * 4).round() / 4
    found = dpwidth.hotspots(rows, BOUNDS, 1, population=POPULATION, seed=1)
    assert found.coarse
    assert found.clusters[0].geometry.contains(SOURCE)


def test_cases_are_not_coarse_if_the_population_or_the_precision_explains_their_places():
    geopandas = pytest.importorskip("geopandas")
    rows, towns = cases(3000, 1), HOMES[::400]
    areas = geopandas.GeoDataFrame({"population": np.full(100, 50)}, geometry=SQUARES)
    for own, keywords in [
        (rows, {"population": POPULATION}),
        (rows.round(), {"population": POPULATION, "precision": 1}),
        (np.floor(rows.clip(0, 9.9)) + 0.5, {"population": areas}),
        (snapped(rows, towns), {"population": np.column_stack([towns, np.ones(30)])}),
    ]:
        assert not dpwidth.hotspots(own, BOUNDS, 1, seed=1, **keywords).coarse


def test_rounding_that_empties_one_small_polygon_into_another_makes_no_cluster():
    """Most people are in wide polygons, so the population is not rounded."""
    geopandas = pytest.importorskip("geopandas")
    towns = [shapely.box(x, 4.47, x + 0.03, 4.53) for x in (4.46, 4.49)]
    land = shapely.difference(SQUARES, shapely.union_all(towns))
    areas = geopandas.GeoDataFrame({"population": [100] * 2 + [46] * 100}, geometry=[*towns, *land])
    rng = np.random.default_rng(6)
    rows = [rng.uniform([4.46, 4.47], [4.52, 4.53], (200, 2)), rng.uniform(0, 10, (4600, 2))]
    rows = (np.vstack(rows) / 0.09).round() * 0.09
    assert not dpwidth.hotspots(rows, BOUNDS, 1, population=areas, precision=0.09, seed=1).clusters


def test_a_population_that_misses_the_districts_in_the_bounds_costs_nothing():
    budget, districts = dpwidth.Budget(1), [SQUARES[0], shapely.box(20, 20, 30, 30)]
    with pytest.raises(ValueError, match="no rates"):
        dpwidth.choropleth(HOMES, BOUNDS, 1, districts=districts, population=[0, 9], budget=budget)
    assert budget.spent == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"population": None}, "needs a population"),
        ({"population": [[1, 1, 50]]}, "all in one place"),
        ({"period": "month"}, "must be a dpwidth.Period"),
        ({"period": dpwidth.Period(["2024-01-01"], "day", "2022", "2024")}, "at most 400 periods"),
    ],
)
def test_a_bad_argument_costs_nothing(keywords, message):
    budget = dpwidth.Budget(1)
    with pytest.raises((TypeError, ValueError), match=message):
        dpwidth.hotspots(
            [(1, 1)], BOUNDS, 1, **{"population": POPULATION} | keywords, budget=budget
        )
    assert budget.spent == 0


@pytest.mark.parametrize("damage", [{"p_value": 7}, {"shape": "AAAA"}, {"periods": ["2024"]}])
def test_a_damaged_cluster_is_refused(damage):
    found = dpwidth.hotspots(cases(500, 30), BOUNDS, 1, population=POPULATION, seed=1)
    saved = json.loads(found.to_json())
    saved["found"][0] |= damage
    with pytest.raises(ValueError, match="damaged"):
        dpwidth.from_dict(saved)


def test_a_choropleth_gives_rates_whose_intervals_hold():
    """Of 1,980 intervals, under 93% hold with a chance below 1e-6."""
    rows, districts = cases(3000, 3), [*SQUARES[:99], shapely.box(9.9999, 9.9999, 10, 10)]
    true, people = (np.bincount(p.clip(0, 9.9).astype(int) @ [10, 1])[:99] for p in (rows, HOMES))
    rate = true / (20 * people)
    keywords = {"districts": districts, "population": POPULATION}
    runs = [dpwidth.choropleth(rows, BOUNDS, 1, seed=seed, **keywords) for seed in range(20)]
    for name, value in {
        "rate": rate,
        "relative_risk": rate * 20 * people.sum() / true.sum(),
    }.items():
        low, high = (
            np.array([getattr(run, f"{name}_{end}") for run in runs]) for end in ("low", "high")
        )
        assert np.mean((low[:, :99] <= value) & (value <= high[:, :99])) > 0.93
        assert np.isnan(getattr(runs[0], name)[99])
    assert runs[0].rate[:99] == pytest.approx(runs[0].counts[:99] / (20 * people))
    assert pickle.loads(pickle.dumps(runs[0])) == runs[0]
