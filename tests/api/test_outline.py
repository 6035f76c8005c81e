"""`outline` and `describe` as a user calls them. A seeded check of a guarantee has a false-alarm
rate of at most β = 0.001."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.releases import from_dict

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


@pytest.fixture(scope="module")
def described():
    return dpwidth.describe(uniform("triangle", 30_000), BOUNDS, 1, seed=0)


@pytest.mark.parametrize("name", SHAPES)
def test_a_thin_shape_is_outlined(name):
    points = uniform(name, 100_000)
    found = dpwidth.outline(points, BOUNDS, 1, seed=0)
    polygon = shapely.Polygon(found.vertices)
    truth = shapely.transform(SHAPES[name], lambda corners: corners @ THIN)
    assert (polygon & truth).area / (polygon | truth).area >= 0.88
    assert polygon.exterior.is_ccw
    assert polygon.area == pytest.approx(polygon.convex_hull.area)
    assert (found.contains(points) == shapely.intersects_xy(polygon, *points.T)).all()
    assert (~found.contains(points)).sum() <= found.max_outside


@pytest.mark.parametrize(("spread", "visits"), [(0, 1), (1e-4, 1), (1e-4, 3)])
def test_no_town_is_swallowed(spread, visits):
    person = np.tile(np.arange(30_000), visits)
    points = np.array([[0, 0], [1, 0.1], [0.3, 0.9]])[person % 3]
    points += np.random.default_rng(0).normal(0, spread, points.shape)
    found = dpwidth.outline(points, BOUNDS, 1, person=person if visits > 1 else None, seed=0)
    assert len(set(person[~found.contains(points)])) <= found.max_outside < 10_000
    assert shapely.Polygon(found.vertices).area < 0.55


def test_one_person_with_many_rows_does_not_show():
    wanderer = np.random.default_rng(1).uniform(-2, 2, (5000, 2))
    points = np.concatenate([uniform("rectangle", 10_000), wanderer])
    found = dpwidth.describe(points, BOUNDS, 1, person=np.arange(15_000).clip(0, 10_000), seed=0)
    assert abs(found.count - 10_001) <= found.count_error
    assert shapely.Polygon(found.outline.vertices).area < 0.0012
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
    ],
    ids=["none", "one", "all in a corner", "flat", "far", "huge", "tiny"],
)
def test_degenerate_data_give_an_ordinary_description(points, bounds):
    found = dpwidth.describe(points, bounds, 4, gamma=0.2, seed=0)
    assert from_dict(found.to_dict()) == found
    assert (~found.outline.contains(points)).sum() <= found.outline.max_outside < 6000
    assert ("too few" in found.summary()) == (len(points) < 3)
    assert found.plot().axes


def test_a_description_says_what_it_found(described):
    assert abs(described.count - 30_000) <= described.count_error
    assert described.aspect == pytest.approx(1000, rel=0.2)
    assert described.bearing == pytest.approx(90 - np.degrees(0.6), abs=0.1)
    assert "The shape is thin" in described.summary()
    assert "bearing 56°" in described.summary()


def test_the_density_is_where_the_people_are(described):
    """Each cell is within 12 standard deviations: false alarms are under 1 in 10^4."""
    box, density = described.box, described.density
    heights = uniform("triangle", 30_000) @ box.axes.T
    truth = np.histogram2d(*heights.T, density.counts.shape, np.c_[box.low, box.high])[0]
    assert abs(density.counts - truth).max() < 12 * density.noise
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


@pytest.mark.parametrize(("size", "words"), [(1, "span about 1"), (3, "The shape is fat")])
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


@pytest.mark.parametrize(("call", "size"), [("outline", 2), ("describe", 2), ("describe", 1)])
def test_the_steps_spend_exactly_epsilon(call, size, monkeypatch):
    from dpwidth.mechanisms import describe, outline

    spent = []

    def watch(owner, name, position):
        step = getattr(owner, name)

        def watched(*given):
            spent.append(getattr(given[position], "epsilon", given[position]))
            return step(*given)

        monkeypatch.setattr(owner, name, watched)

    for module in (outline, describe):
        watch(module, "noisy_count", 1)
        watch(module, "private_box", 1)
    watch(describe, "private_diameter", 1)
    watch(describe, "noisy_histogram", 2)
    watch(outline.Sweeps, "of", 0)
    getattr(dpwidth, call)(np.zeros((9, size)), [(-1, 1)] * size, 7.3, gamma=1, seed=0)
    assert sum(spent) == Fraction(73, 10)
