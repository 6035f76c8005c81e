"""`outline` and `describe` as a user calls them. A seeded check of a guarantee has a false-alarm
rate of at most β = 0.001."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

import dpwidth
from dpwidth.releases import from_dict

FIXTURES = Path(__file__).parents[1] / "fixtures"
BOUNDS = [(-3, 3), (-3, 3)]
TURN = np.array([[np.cos(0.6), np.sin(0.6)], [-np.sin(0.6), np.cos(0.6)]])
THIN = np.diag([1, 0.001]) @ TURN
SHAPES = {
    "ellipse": shapely.Point(0, 0).buffer(0.5, quad_segs=64),
    "triangle": shapely.Polygon([(-0.5, -0.5), (0.5, -0.5), (-0.2, 0.5)]),
    "rectangle": shapely.box(-0.5, -0.5, 0.5, 0.5),
}


def uniform(name, size):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (3 * size, 2))
    return points[shapely.contains_xy(SHAPES[name], *points.T)][:size] @ THIN


def middling(points, **keywords):
    """Of three outlines, that of median area. If one in ten is too large, it is 1 time in 35."""
    found = [dpwidth.outline(points, BOUNDS, 1, seed=seed, **keywords) for seed in range(3)]
    return sorted(found, key=lambda each: each.area)[1]


@pytest.fixture(scope="module")
def described():
    return dpwidth.describe(uniform("triangle", 30_000), BOUNDS, 1, seed=0)


@pytest.mark.parametrize("name", SHAPES)
def test_a_thin_shape_is_outlined(name):
    points = uniform(name, 10_000)
    found = middling(points)
    polygon = found.geometry
    truth = shapely.transform(SHAPES[name], lambda corners: corners @ THIN)
    assert (polygon & truth).area / (polygon | truth).area >= 0.9
    assert polygon.exterior.is_ccw
    assert polygon.area == pytest.approx(polygon.convex_hull.area)
    assert (found.contains(points) == shapely.intersects_xy(polygon, *points.T)).all()
    assert (~found.contains(points)).sum() <= found.max_outside < 400
    assert found.area == pytest.approx(polygon.area)
    assert found.box.contains(found.vertices).all()
    assert found.box.area < 2.01 * found.area


@pytest.mark.parametrize(("spread", "visits"), [(0, 1), (1e-4, 3)])
def test_no_town_is_swallowed(spread, visits):
    person = np.tile(np.arange(30_000), visits)
    points = np.array([[0, 0], [1, 0.1], [0.3, 0.9]])[person % 3]
    points += np.random.default_rng(0).normal(0, spread, points.shape)
    found = dpwidth.outline(points, BOUNDS, 1, person=person if visits > 1 else None, seed=0)
    assert len(set(person[~found.contains(points)])) <= found.max_outside < 1000
    assert shapely.Polygon(found.vertices).area < 0.55


def test_one_person_with_many_rows_does_not_show():
    wanderer = np.random.default_rng(1).uniform(-2, 2, (5000, 2))
    points = np.concatenate([uniform("rectangle", 10_000), wanderer])
    found = dpwidth.describe(points, BOUNDS, 1, person=np.arange(15_000).clip(0, 10_000), seed=0)
    assert abs(found.count - 10_001) <= found.count_error
    assert shapely.Polygon(found.outline.vertices).area < 0.0013
    assert "people" in found.summary()


@pytest.mark.parametrize(
    ("points", "bounds"),
    [
        (np.empty((0, 2)), BOUNDS),
        ([[1, 1], [np.nan, 0]], BOUNDS),
        (np.full((6000, 2), 3.0), BOUNDS),
        (np.linspace([-3, -1], [3, 2], 6000), BOUNDS),
        (np.linspace([-3, -1], [3, 2], 6000) + 1e7, np.add(BOUNDS, 1e7)),
        (np.linspace([-3, -1], [3, 2], 6000) * 1e305, np.multiply(BOUNDS, 1e305)),
        (np.linspace([-3, -1], [3, 2], 6000) * 1e-304, np.multiply(BOUNDS, 1e-304)),
        (np.linspace([-3, 0], [3, 1e-40], 6000), [(-3, 3), (0, 1e-40)]),
    ],
    ids=["none", "one", "all in a corner", "flat", "far", "huge", "tiny", "under a step"],
)
def test_degenerate_data_give_an_ordinary_description(points, bounds):
    found = dpwidth.describe(points, bounds, 1, gamma=0.2, seed=0)
    assert from_dict(found.to_dict()) == found
    outside = ~found.outline.contains(points) & np.isfinite(points).all(axis=1)
    assert outside.sum() <= found.outline.max_outside < 1200
    assert ("too few" in found.summary()) == (len(points) < 3)
    assert found.plot().axes


def test_a_description_says_what_it_found(described):
    assert abs(described.count - 30_000) <= described.count_error
    assert described.aspect == pytest.approx(1000, rel=0.2)
    assert described.bearing == pytest.approx(90 - np.degrees(0.6), abs=0.1)
    assert "The shape is thin" in described.summary()
    assert "correlation of over 0.99" in described.summary()
    assert described.looks_like == "triangle"
    assert "It looks like a triangle." in described.summary()
    assert (described.coverage, described.region.coverage) == (None, 0.95)
    assert described.region.contains(uniform("triangle", 30_000)).mean() == pytest.approx(
        0.95, abs=0.02
    )
    assert described.heatmap.count == described.count


def test_a_planar_diameter_is_that_of_the_box_or_the_outline_whichever_is_shorter(described):
    shapes = {
        pdist(described.box.corners).max(): described.box,
        pdist(described.outline.vertices).max(): described.outline,
    }
    assert described.diameter.diameter == pytest.approx(min(shapes))
    assert described.diameter.max_outside == shapes[min(shapes)].max_outside
    # The triangle is 1 long, and its tips hold few people.
    assert 0.8 < described.diameter.diameter < 1.1


def test_the_density_is_where_the_people_are(described):
    box, density = described.outline.box, described.density
    assert density.box == box
    heights = uniform("triangle", 30_000) @ box.axes.T
    truth = np.histogram2d(*heights.T, density.counts.shape, np.c_[box.low, box.high])[0]
    assert density.counts.sum() == pytest.approx(truth.sum(), rel=0.03)
    assert 0.5 < (density.counts - truth).std() / density.noise < 3
    assert np.corrcoef(density.counts.ravel(), truth.ravel())[0, 1] > 0.9


def test_releases_are_saved_and_read_back(described, tmp_path):
    for release in (described, described.outline, described.density):
        (tmp_path / "release.json").write_text(release.to_json())
        assert dpwidth.load(tmp_path / "release.json") == release
        assert pickle.loads(pickle.dumps(release)) == release


@pytest.mark.parametrize("vertices", [[[0, 0], [1, 1]], [1, 2, 3], [[0, 0]] * 3])
def test_a_damaged_outline_is_refused(described, vertices):
    with pytest.raises(ValueError, match="three vertices"):
        from_dict(described.outline.to_dict() | {"vertices": vertices})


@pytest.mark.parametrize(("size", "words"), [(1, "span about 1"), (3, "The shape is not thin")])
def test_other_dimensions_have_no_outline(size, words):
    points = np.random.default_rng(0).uniform(size=(5000, size))
    found = dpwidth.describe(points, [(-1, 2)] * size, 4, gamma=0.1, seed=0)
    assert (found.outline, found.density, found.bearing) == (None, None, None)
    assert words in found.summary()


def test_on_the_globe_lengths_are_metres_and_bearings_are_from_north():
    points = np.random.default_rng(0).uniform([10, 60], [11, 60.01], (5000, 2))
    found = dpwidth.describe(points, [(9, 12), (59, 61)], 4, lonlat=True, seed=0)
    assert found.diameter.diameter == pytest.approx(55_800, rel=0.06)
    assert "km. Its long axis has bearing 90°, clockwise from north.\n" in found.summary()
    assert found.outline.contains([[10.5, 60.005], [10.5, 60.1]]).tolist() == [True, False]
    assert "°" in found.plot().axes[0].get_xticklabels()[0].get_text()


def test_an_outline_needs_two_columns_and_then_spends_nothing():
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match="bounds must cover 2 columns"):
        dpwidth.outline(np.zeros((5, 3)), [(0, 1)] * 3, 1, budget=budget)
    assert budget.remaining == 1


def cloud(size, seed=0):
    return np.random.default_rng(seed).normal(size=(size, 2)) @ [[0.2, 0.1], [0, 0.05]] + 1


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize(("size", "coverage"), [(300, 0.95), (1500, 0.5), (9000, 0.9)])
def test_an_outline_holds_about_the_share_asked(size, coverage, adjacency):
    points = cloud(size)
    found = middling(points, coverage=coverage, adjacency=adjacency)
    held = found.contains(points)
    assert coverage - 0.005 - 15 / size < held.mean() < coverage + 0.01 + 50 / size
    assert (found.coverage, found.too_few) == (coverage, False)
    assert coverage - 250 / size < found.min_coverage <= held.mean()
    assert (~held).sum() <= found.max_outside
    # The least area that holds this share of a Gaussian.
    assert found.area < (1.2 + 400 / size) * 0.02 * np.pi * -np.log(1 - coverage)
    assert "was asked for" in found.summary()


def test_a_coverage_spreads_people_over_their_rows_and_without_one_all_their_rows_count():
    points, person = cloud(8000), np.arange(8000) // 10
    shares = []
    for seed in range(15):
        found = dpwidth.outline(points, BOUNDS, 1, person=person, coverage=0.9, seed=seed)
        shares.append((held := found.contains(points)).mean())
        assert 0.6 < found.min_coverage <= held.mean()
        assert len(set(person[~held])) <= found.max_outside
    # One run in four holds over 94%, and the median of 15 about 1 time in 50.
    assert 0.88 < np.median(shares) < 0.94
    found = dpwidth.outline(points, BOUNDS, 1, person=person, seed=0)
    assert len(set(person[~found.contains(points)])) < 80


def test_among_very_many_people_a_small_far_town_is_held_without_swelling():
    points = np.concatenate([cloud(400_000), cloud(1600, 1) / 100 - [2, -2]])
    runs = [dpwidth.outline(points, BOUNDS, 1, seed=seed) for seed in range(3)]
    assert all((~run.contains(points)).sum() <= run.max_outside < 1200 for run in runs)
    # Neither is promised, so one run may miss.
    assert np.median([run.contains(points[-1600:]).mean() for run in runs]) > 0.9
    hull = shapely.linestrings(points).convex_hull
    assert np.median([run.area for run in runs]) < 1.3 * hull.area


@pytest.mark.parametrize("rows", [0, 40])
@pytest.mark.parametrize("lonlat", [False, True])
def test_with_too_few_people_the_outline_is_the_bounds_and_says_so(rows, lonlat):
    found = dpwidth.outline(cloud(rows), BOUNDS, 1, coverage=0.95, lonlat=lonlat, seed=0)
    assert (found.too_few, found.max_outside, found.min_coverage) == (True, 0, 0.95)
    assert found.contains([[-3, -3], [3, 0], [3, 3]]).all()
    assert "Found" not in found.summary()
    assert "too few" in found.summary()
    if lonlat:
        feature = found.__geo_interface__
        assert (feature["geometry"], feature["properties"]["too_few"]) == (None, True)


def test_a_crowd_on_the_edge_of_the_bounds_is_held_and_certified():
    points = np.abs(cloud(1000) - 1).round(1)
    found = dpwidth.outline(points, [(0, 9), (0, 9)], 1, seed=0)
    assert found.contains([[0, 0]])
    assert found.max_outside < 150
    assert found.vertices.min() > -1e-6


def test_fewer_are_left_out_as_epsilon_grows():
    plans = [dpwidth.plan(BOUNDS, e / 10, kind="outline", people=5000) for e in range(1, 40)]
    likely = [plan.likely_outside for plan in plans]
    assert likely == sorted(likely, reverse=True)


def test_outliers_are_left_out_too():
    points = np.concatenate([cloud(1500), np.full((200, 2), -2.5)])
    assert dpwidth.outline(points, BOUNDS, 1, outliers=250, seed=0).area < 0.5


@pytest.mark.parametrize("keywords", [{}, {"coverage": 0.9}])
@pytest.mark.parametrize(("kind", "size"), [("outline", 1000), ("describe", 6000)])
def test_a_plan_is_near_the_promise(kind, size, keywords):
    plan = dpwidth.plan(BOUNDS, 1, kind=kind, people=size, **keywords)
    found = getattr(dpwidth, kind)(cloud(size), BOUNDS, 1, seed=0, **keywords)
    parts = [found.box, found.outline] if kind == "describe" else [found]
    assert max(part.max_outside for part in parts) == pytest.approx(plan.max_outside, rel=0.35)
    assert (found.coverage, found.too_few) == (plan.coverage, False)


@pytest.mark.parametrize(
    ("bounds", "low", "high"),
    [([(170, -170), (-9, 9)], [178, 0], [182, 2]), ([(-180, 180), (80, 90)], [0, 88], [360, 90])],
    ids=["antimeridian", "pole"],
)
def test_an_outline_goes_anywhere_on_the_globe(bounds, low, high):
    points = np.random.default_rng(0).uniform(low, high, (800, 2))
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    found = dpwidth.outline(points, bounds, 1, coverage=0.9, lonlat=True, seed=0)
    feature = found.__geo_interface__
    drawn = shapely.intersects_xy(shapely.geometry.shape(feature["geometry"]), *points.T)
    assert drawn.mean() == pytest.approx(0.9, abs=0.04)
    assert (drawn != found.contains(points)).sum() <= 2
    assert feature["properties"]["area"] == found.area < 2e11


def test_units_change_nobody():
    points, units = cloud(600), np.array([1024, 1 / 64])
    one, other = (
        dpwidth.outline(points * u, np.transpose([-3 * u, 3 * u]), 1, scale="bounds", seed=0)
        for u in (units, np.ones(2))
    )
    assert (one.contains(points * units) == other.contains(points)).all()


def test_stored_releases_open_whole():
    def opened(name):
        path = FIXTURES / f"{name}.json"
        return dpwidth.load(path), json.loads(path.read_text())

    old, saved = opened("format1-description-lonlat")
    assert (old.region, old.heatmap) == (None, None)
    assert old.density.counts.tolist() == saved["density"]["counts"]
    assert old.outline.area > 0
    features = old.__geo_interface__["features"]
    assert [each["properties"]["total_epsilon"] for each in features] == [saved["epsilon"]] * 2
    outline, saved = opened("format2-outline-lonlat")
    assert outline.to_dict() == saved
    assert (outline.coverage, outline.adjacency) == (0.95, "add-remove")
    assert outline.contains([[12.5, 41.9], [25, 35]]).tolist() == [True, False]
    description, saved = opened("format2-description")
    assert description.looks_like == saved["looks_like"] == "ring"
    assert description.region.vertices.tolist() == saved["region"]["vertices"]
    assert description.region.contains([[0, 0], [0.9, 0]]).tolist() == [False, True]
