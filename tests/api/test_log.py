"""Columns on a log scale: rows are measured by their logarithms, and results are in their units."""

import re

import geopandas
import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure

import dpwidth
from dpwidth.readers.population import population_from
from dpwidth.terms.bounds import Domain

BOUNDS = {"dose": (0.01, 1000), "level": (0.1, 100_000)}
BOTH = ["dose", "level"]


def power_law(people=4000, spread=0.2):
    """level = 30 dose^0.75, times or divided by up to exp(spread)."""
    rng = np.random.default_rng(0)
    dose = np.exp(rng.uniform(-2, 5, people))
    return np.column_stack([dose, 30 * dose**0.75 * np.exp(rng.uniform(-spread, spread, people))])


def test_a_logarithm_is_accurate_and_the_same_wherever_its_row_is():
    domain = Domain.checked([(5e-324, 1e150)], log=0)
    rng = np.random.default_rng(0)
    values = np.exp(np.concatenate([rng.uniform(-744, 345, 3000), rng.normal(0, 0.3, 3000)]))
    [whole] = domain.admitted([values])
    np.testing.assert_allclose(whole, np.log(values), rtol=1e-15)
    assert (domain.admitted([values[::-3]])[0] == whole[::-3]).all()
    assert [domain.admitted([values[i : i + 1]])[0][0] for i in range(40)] == whole[:40].tolist()
    assert (domain.projected([values])[0] == whole).all()


@pytest.mark.parametrize("scale", [None, "bounds", [0.3]])
def test_rows_are_within_the_box_just_if_they_are_within_the_bounds(scale):
    low, high = 0.007, 31_000.0
    domain = Domain.checked([(low, high)], scale=scale, log=[0])
    inside = [low, high, np.nextafter(low, 1), np.nextafter(high, 1)]
    outside = [np.nextafter(low, 0), np.nextafter(high, 1e9), 0.0, -0.0, -3.0, 5e-324]
    with np.errstate(all="raise"):
        [found] = domain.admitted([np.array([*inside, *outside, np.nan, np.inf, -np.inf])])
    [(start, end)] = domain.box
    assert ((start <= found) & (found <= end)).tolist() == [True] * 4 + [False] * 9
    assert np.isfinite(found).tolist() == [True] * 10 + [False] * 3
    assert domain.unprojected(found[:2, None]).tolist() == [[low], [high]]


@pytest.mark.parametrize(
    ("bounds", "keywords", "message"),
    [
        ({"crp": (0, 300)}, {"log": "crp"}, "'crp' is on a log scale.*detection limit"),
        ({"crp": (1, 300)}, {"log": ["alt"]}, "by their names: 'crp'; not 'alt'"),
        ({"crp": (1, 300)}, {"log": [0]}, "by their names"),
        ([(1, 300)], {"log": ["crp"]}, "by their positions"),
        ([(1, 3), (1, 3)], {"log": [True, False]}, "by their positions"),
        ([(1, 3), (1, 3)], {"log": [0], "lonlat": True}, "leave log out"),
        ([(1, 3), (1, 3)], {"log": [0], "crs": "EPSG:27700"}, "leave log out"),
        ([(1e100, np.nextafter(1e100, 2e100))], {"log": [0]}, "too close"),
    ],
)
def test_a_bad_log_is_refused_before_the_charge(bounds, keywords, message):
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match=message):
        dpwidth.slab(np.ones((3, len(bounds))), bounds, 1, budget=budget, **keywords)
    assert budget.spent == 0


def test_a_slab_holds_a_power_law_and_is_saved_with_its_log_columns():
    rows = power_law()
    slab = dpwidth.slab(rows, BOUNDS, 1, log=BOTH[::-1], seed=1)
    assert -slab.direction[0] / slab.direction[1] == pytest.approx(0.75, abs=0.01)
    assert slab.contains(rows).mean() > 0.97
    assert slab.contains([[1, 30], [1, 60], [0, 30], [-1, -30]]).tolist() == [1, 0, 0, 0]
    saved = slab.to_dict()
    assert (saved["format_version"], saved["log"], slab.log) == (3, BOTH, tuple(BOTH))
    assert dpwidth.releases.base.from_dict(saved).domain == slab.domain


def holds(inequality, rows, names):
    """Which rows satisfy a printed inequality."""
    low, middle, high = inequality.replace("^", "**").split("<=")
    value = eval(middle, {"exp": np.exp, "ln": np.log}, dict(zip(names, rows.T, strict=True)))
    return (float(low) <= value) & (value <= float(high))


def anywhere(bounds, count=20_000):
    """Points all over the bounds, evenly on the log scale."""
    low, high = np.log(list(bounds.values())).T
    return np.exp(np.random.default_rng(1).uniform(low, high, (count, len(low))))


@pytest.mark.parametrize(
    ("log", "scale"), [(BOTH, None), (BOTH, "bounds"), (["level"], "bounds"), (["dose"], None)]
)
def test_the_printed_limits_are_the_box_in_the_users_units(log, scale):
    box = dpwidth.box(power_law(), BOUNDS, 1, log=log, scale=scale, coverage=0.9, seed=1)
    points = anywhere(BOUNDS)
    faces = [line for line in box.summary().splitlines() if "<=" in line]
    printed = np.all([holds(face, points, BOUNDS) for face in faces], axis=0)
    inside = box.contains(points)
    assert len(faces) == 2
    assert printed[inside].all()
    assert 100 < inside.sum() <= printed.sum() <= 1.01 * inside.sum()


def test_a_slab_is_told_as_a_power_law_between_two_factors():
    summary = dpwidth.slab(power_law(), BOUNDS, 1, log=BOTH, seed=1).summary()
    low, power, high = re.search(r"(\S+) <= level / dose\^(\S+) <= (\S+)", summary).groups()
    assert [float(low), float(power), float(high)] == pytest.approx([24.6, 0.75, 36.6], rel=0.02)
    assert re.search(r"which is a factor of 1\.(4[89]|5\d?) in level", summary)
    assert "level changes by a factor of 1.68 for each doubling of dose" in summary
    assert "The log scale takes the natural logarithms of dose and level." in summary


def test_an_interval_that_reaches_a_detection_limit_prints_that_limit():
    values = np.maximum(np.random.default_rng(0).lognormal(-1, 1, 3000), 0.3)
    summary = dpwidth.box({"crp": values}, {"crp": (0.3, 300)}, 1, log="crp", seed=1).summary()
    assert "  0.3 <= crp <= " in summary


def test_a_fattening_takes_and_gives_the_users_units():
    from dpwidth.sklearn import Fattener

    rows = power_law()
    fattener = Fattener(bounds=[*BOUNDS.values()], epsilon=1, log=[0, 1], seed=1).fit(rows)
    cube = fattener.transform(rows)
    assert (abs(cube) <= 1).all(axis=1).mean() > 0.95
    assert (cube.std(axis=0) > 0.5).all()
    np.testing.assert_allclose(fattener.inverse_transform(cube), rows, rtol=1e-12)
    assert np.isnan(fattener.transform([[0, 30], [1, -1]])).all()


@pytest.fixture(scope="module")
def region():
    return dpwidth.region(power_law(20_000, 1), BOUNDS, 2, log=BOTH, seed=1)


# Its long edge is far from straight on the plane.
WEDGE = shapely.Polygon([(-5, -5), (150, -5), (150, 100), (-5, 900)])


def test_a_map_counts_and_samples_in_the_users_units(region):
    truth = shapely.contains_xy(WEDGE, *power_law(20_000, 1).T).sum()
    assert region.heatmap.count_in(WEDGE).people == pytest.approx(truth, rel=0.01)
    sample = region.heatmap.sample(seed=1)
    assert shapely.contains_xy(WEDGE, *sample.T).sum() == pytest.approx(truth, rel=0.01)


def test_districts_hold_the_rows_that_they_hold_in_the_users_units():
    rows, districts = power_law(20_000, 1), [WEDGE, shapely.box(-5, -5, 2000, 2e5) - WEDGE]
    found = dpwidth.choropleth(rows, BOUNDS, 100, districts=districts, log=BOTH, seed=1)
    truth = [shapely.contains_xy(each, *rows.T).sum() for each in districts]
    assert found.counts.tolist() == pytest.approx(truth, abs=1)


def test_a_masked_region_stays_within_its_mask():
    mask = shapely.Polygon([(0, 0), (100, 0), (0, 900)])
    found = dpwidth.region(power_law(), BOUNDS, 2, log=BOTH, within=mask, coverage=0.7, seed=1)
    [shape] = found.to_geopandas().geometry
    assert mask.covers(shape)
    assert shape.distance(shapely.LineString([(100, 0), (0, 900)])) < 0.1


@pytest.mark.parametrize("log", [BOTH, ["level"]])
def test_an_exported_shape_holds_the_points_that_the_release_holds(log):
    box = dpwidth.box(power_law(), BOUNDS, 1, log=log, scale="bounds", seed=1)
    [shape], points = box.to_geopandas().geometry, anywhere(BOUNDS)
    assert shape.is_valid
    assert (shapely.contains_xy(shape, *points.T) != box.contains(points)).sum() <= 1


def test_a_geotiff_is_refused(region, tmp_path):
    with pytest.raises(ValueError, match="cannot hold a map on a log scale"):
        region.save(tmp_path / "map.tif")


def test_a_picture_has_log_axes_in_the_users_units(region):
    axes = Figure().subplots()
    axes.scatter([0, 500], [3, 3])
    region.plot(axes)
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert axes.get_xlabel() == "dose (log scale)"
    assert "10" in [label.get_text() for label in axes.get_xticklabels()]
    [edge] = [patch for patch in axes.patches if patch.get_gid() == "area"]
    assert np.log(edge.get_path().vertices).max(axis=0) == pytest.approx(region.geometry.bounds[2:])
    assert axes.images[0].get_window_extent().extents == pytest.approx(axes.bbox.extents)


def test_rounded_values_are_spread_evenly_in_the_users_units():
    rows = np.random.default_rng(0).uniform(0.5, 8.5, (20_000, 2)).round()
    found = dpwidth.heatmap(rows, [(0.1, 100)] * 2, 5, log=[0, 1], precision=1, seed=1)
    strips = [shapely.box(low, 0, low + 0.5, 100) for low in (0.5, 1, 1.5, 7, 7.5)]
    assert found.count_in(strips).people == pytest.approx([1250] * 5, rel=0.1)


def test_a_scan_finds_a_cluster_among_the_smallest_values():
    rng = np.random.default_rng(0)
    homes = np.column_stack([10 ** rng.uniform(-6, 6, (20_000, 2)), np.full(20_000, 50)])
    cases = 10 ** np.vstack([rng.uniform(-6, 6, (2000, 2)), rng.normal(-4, 0.3, (150, 2))])
    found = dpwidth.hotspots(cases, [(1e-6, 1e6)] * 2, 1, population=homes, log=[0, 1], seed=1)
    shape = found.clusters[0].geometry
    assert shapely.contains_xy(shape, 1e-4, 1e-4)
    assert max(shape.bounds) < 0.1


def test_a_polygons_people_are_spread_evenly_in_the_users_units():
    whole = geopandas.GeoDataFrame({"population": [9900]}, geometry=[shapely.box(1, 1, 100, 2)])
    parts = [shapely.box(1, 1, 10, 2), shapely.box(10, 1, 100, 2)]
    keywords = {"population": whole, "log": BOTH, "seed": 1}
    found = dpwidth.choropleth(power_law(), BOUNDS, 1, districts=parts, **keywords)
    assert found.population == pytest.approx([900, 9000])
    population = population_from(whole, Domain.checked(BOUNDS, log=BOTH))
    places, people = population.scattered(5000)
    assert people[places[:, 0] < np.log(10)].sum() == pytest.approx(900, rel=0.02)
