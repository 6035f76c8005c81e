"""Heat maps and regions, through the public calls."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.algorithms.heatmap import cutting

FIXTURES = Path(__file__).parents[1] / "fixtures"
BOUNDS = [(-5, 5), (-5, 5)]
calls = pytest.mark.parametrize("call", [dpwidth.heatmap, dpwidth.region])


def ring(size, seed=0):
    rng = np.random.default_rng(seed)
    turns = rng.uniform(0, 2 * np.pi, size)
    return np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(3, 4, (size, 1))


def test_a_heat_map_counts_the_people_where_they_are():
    found = dpwidth.heatmap(ring(10_000), BOUNDS, 1, seed=1)
    assert abs(found.count - 10_000) <= found.count_error < 30
    quarter, hole = found.count_in([shapely.box(0, 0, 5, 5), shapely.box(-1, -1, 1, 1)]).people
    assert quarter == pytest.approx(2500, abs=150)
    assert hole < 20
    assert not found.too_few


def test_a_region_has_the_hole_and_keeps_its_promise():
    points = ring(10_000)
    found = dpwidth.region(points, BOUNDS, 1, seed=1)
    held = found.contains(points)
    assert held.mean() == pytest.approx(0.95, abs=0.01)
    assert found.min_coverage <= held.mean()
    assert (~held).sum() <= found.max_outside
    assert not found.contains([[0, 0]])
    assert found.area == pytest.approx(7 * np.pi, rel=0.15)


@calls
@pytest.mark.parametrize("rows", [0, 1, 30])
def test_few_rows_give_a_release_that_says_so(call, rows):
    assert call(ring(rows), BOUNDS, 1, seed=1).too_few


@calls
def test_a_release_is_saved_and_pickled_exactly(call, tmp_path):
    found = call(ring(2000), BOUNDS, 1, seed=1, lonlat=True)
    (tmp_path / "map.json").write_text(found.to_json())
    assert dpwidth.load(tmp_path / "map.json") == found == pickle.loads(pickle.dumps(found))


def test_stored_maps_open_whole():
    heatmap = dpwidth.load(FIXTURES / "format2-heatmap.json")
    assert (heatmap.count, heatmap.cells, heatmap.scale) == (1961, 242, (2, 2))
    assert heatmap.count_in(shapely.box(0, 0, 1, 1)).people == pytest.approx(957, abs=10)
    region = dpwidth.load(FIXTURES / "format2-region-lonlat.json")
    assert region.area == pytest.approx(8.48824e11, rel=1e-5)
    assert region.contains([[139.7, 35.7], [150, 25]]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "field"),
    [("heatmap", "depths"), ("heatmap", "people"), ("region-lonlat", "vertices")],
)
def test_a_damaged_map_is_refused(name, field, tmp_path):
    saved = json.loads((FIXTURES / f"format2-{name}.json").read_text())
    (tmp_path / "map.json").write_text(json.dumps(saved | {field: saved[field][1:]}))
    with pytest.raises(ValueError, match="cannot load"):
        dpwidth.load(tmp_path / "map.json")


def test_a_person_counts_once_however_many_rows_they_have():
    points = np.concatenate([ring(3000), np.zeros((5000, 2))])
    person = np.minimum(np.arange(8000), 3000)
    found = dpwidth.region(points, BOUNDS, 1, person=person, seed=1)
    assert abs(found.heatmap.count - 3001) <= found.heatmap.count_error
    assert not found.contains([[0, 0]])


@pytest.mark.parametrize("seed", range(4))
def test_a_region_holds_the_whole_of_a_town_on_one_spot(seed):
    towns = [[1, 2], [-3, 0.5], [5, 5], [0, 0], [2.2, -5]]
    found = dpwidth.region(np.repeat(towns, 1000, axis=0), BOUNDS, 1, seed=seed)
    assert found.contains(towns).all()
    assert found.min_coverage > 0.9
    assert found.area < 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_a_region_holds_what_was_asked_beside_a_crowd_on_one_point(seed):
    """The level's noise has a scale of about 10 people. To miss by 120 has a chance under 1e-3."""
    points = np.vstack([ring(2400, seed), np.tile([0.5, 1], (1600, 1))])
    found = dpwidth.region(points, BOUNDS, 1, coverage=0.5, seed=seed)
    assert found.contains(points).mean() == pytest.approx(0.5, abs=0.03)
    assert found.min_coverage > 0.45
    assert not found.too_few


def test_very_loose_bounds_leave_few_people_in_the_wilds():
    found = dpwidth.heatmap(ring(5000), [(-1000, 3000)] * 2, 1, seed=1)
    assert (abs(found.sample(seed=1)).max(axis=1) > 5).mean() < 0.03


def test_a_thin_strip_is_mapped_across_its_width():
    frame = np.array([[0.8, 0.6], [-0.0006, 0.0008]])
    own = np.random.default_rng(0).uniform(size=(5000, 2)) ** [1, 2]
    found = dpwidth.heatmap(own @ frame, BOUNDS, 1, seed=1)
    near_side = shapely.transform(shapely.box(0, -1, 1, 0.25), lambda places: places @ frame)
    assert found.count_in(near_side).people == pytest.approx(2500, rel=0.15)


def test_synthetic_points_follow_the_cells_and_come_in_no_order():
    found = dpwidth.heatmap(ring(5000), BOUNDS, 1, seed=1)
    points = found.sample(seed=1)
    assert points.shape == (found.count, 2)
    west = found.count_in(shapely.box(-5, -5, 0, 5)).people
    assert (points[:, 0] < 0).sum() == pytest.approx(west, abs=2)
    assert (points[:1000, 0] < 0).mean() == pytest.approx(0.5, abs=0.1)
    assert found.sample(0).shape == (0, 2)


def test_districts_add_up_and_their_limits_hold():
    points = ring(5000)
    found = dpwidth.heatmap(points, BOUNDS, 1, scale=[2, 0.1], seed=1)
    strips = [shapely.box(x, -9, x + 1.7, 9) for x in np.arange(-6, 5, 1.7)]
    true = np.array([shapely.contains_xy(each, *points.T).sum() for each in strips])
    people, error, low, high = found.count_in(strips)
    assert people.sum() == pytest.approx(found.count, abs=2)
    assert ((low <= true) & (true <= high)).all()
    assert (abs(people - true) <= error).all()
    assert error.max() < 150
    assert found.count_in(shapely.box(20, 20, 21, 21)) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("bounds", "stretch", "middle"),
    [([(160, -160), (-30, 0)], [2, 2], [180, -15]), ([(-180, 180), (60, 90)], [45, 0.5], [0, 88])],
    ids=["antimeridian", "pole"],
)
def test_maps_work_where_longitudes_wrap(bounds, stretch, middle):
    points = ring(3000) * stretch + middle
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    found = dpwidth.region(points, bounds, 1, lonlat=True, seed=1)
    shape = shapely.geometry.shape(found.__geo_interface__["geometry"])
    assert shape.is_valid
    assert shapely.intersects_xy(shape, *points.T).mean() == pytest.approx(0.95, abs=0.02)
    assert found.contains(found.heatmap.sample(seed=1)).mean() > 0.85
    east = found.heatmap.count_in(shapely.box(0, -90, 180, 90))
    assert abs(east.people - (points[:, 0] > 0).sum()) <= east.error
    features = found.heatmap.__geo_interface__["features"]
    assert [f["properties"]["share"] for f in features[-2:]] == [0.95, 0.5]
    people = sum(f["properties"]["people"] for f in features[:-2])
    assert people == pytest.approx(3000, rel=0.02)


def test_no_epsilon_makes_more_cells_than_the_limit(monkeypatch):
    monkeypatch.setattr(cutting, "MOST_CELLS", 512)
    assert 128 < dpwidth.heatmap(ring(20_000), BOUNDS, 1e9, seed=1).cells <= 512


@calls
def test_dask_gives_the_same_release(call):
    points = ring(3000)
    lazy = pytest.importorskip("dask.array").from_array(points, chunks=(700, 2))
    assert call(lazy, BOUNDS, 1, seed=1) == call(points, BOUNDS, 1, seed=1)


@calls
@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ([(0, 1)] * 3, "2 columns"),
        ([(0, 1), (0, 1e6)], "scale='bounds'"),
    ],
)
def test_a_refusal_costs_nothing(call, bounds, cause):
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match=cause):
        call(np.zeros((9, len(bounds))), bounds, 1, budget=budget)
    call(ring(9), BOUNDS, 1, budget=budget)
    assert budget.remaining == 0


def test_a_plan_foresees_a_regions_promise():
    planned = dpwidth.plan(BOUNDS, 1, kind="region", people=10_000)
    found = dpwidth.region(ring(10_000), BOUNDS, 1, seed=1)
    assert planned.min_coverage == pytest.approx(found.min_coverage, abs=0.01)


def test_a_district_in_another_crs_keeps_its_long_edges():
    import geopandas

    from dpwidth.present.district_tables import Table, content

    town = np.random.default_rng(0).normal([4.65e6, 2.685e6], 1000, (5000, 2))
    places = geopandas.GeoSeries(shapely.points(town), crs=3035).to_crs(4326)
    found = dpwidth.heatmap(
        places.get_coordinates().values, [(0, 30), (40, 60)], 1, lonlat=True, seed=1
    )
    band = geopandas.GeoDataFrame(geometry=[shapely.box(3.9e6, 2.6e6, 5.4e6, 2.7e6)], crs=3035)
    counts = found.count_in(band)
    assert counts.low[0] <= 5000 <= counts.high[0]
    assert counts.people.tolist() == pytest.approx([5000], abs=50)
    written = json.loads(content(Table({}, band.geometry, "EPSG:3035"), ".geojson"))["features"][0][
        "geometry"
    ]
    assert shapely.geometry.shape(written).covers(places.values).all()


SQUARE = shapely.box(-5e5, -5e5, 5e5, 5e5)


@pytest.mark.parametrize(
    ("crs", "bounds", "district"),
    [
        (3460, [(177, 182), (-19, -16)], shapely.box(2.05e6, 3.85e6, 2.2e6, 4e6)),
        (3031, [(-180, 180), (-90, -80)], SQUARE),
        (3031, [(-180, 180), (-90, -80)], SQUARE - shapely.box(-2e5, -2e5, 1e5, 1e5)),
        (3413, [(-180, 180), (80, 90)], shapely.box(-5e5, 0, 0, 5e5)),
        (
            32633,
            [(10, 14), (44, 48)],
            shapely.Polygon([(2e5, 5e6), (3.5e5, 5.15e6), (3.5e5, 5e6), (2e5, 5.15e6)]),
        ),
        (6931, [(-180, 180), (60, 90)], shapely.Point(0, 0).buffer(1e7)),
        (4284, [(170, 190), (62, 70)], shapely.box(175, 64, 180, 68)),
    ],
    ids=[
        "antimeridian",
        "pole",
        "ring around a pole",
        "corner on a pole",
        "bow tie",
        "from a pole past the equator",
        "cut at the antimeridian of another datum",
    ],
)
def test_an_awkward_district_in_another_crs_is_counted_and_written_whole(crs, bounds, district):
    import geopandas

    from dpwidth.present.district_tables import Table, content

    points = np.random.default_rng(0).uniform(*np.transpose(bounds), (20_000, 2))
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    places = geopandas.GeoSeries(shapely.points(points), crs=4326)
    truth = places.to_crs(crs).within(shapely.make_valid(district)).sum()
    table = geopandas.GeoDataFrame(geometry=[district] * 2, index=[5, 5], crs=crs)
    counts = dpwidth.heatmap(points, bounds, 5, lonlat=True, seed=1).count_in(table)
    assert counts.low[0] <= truth <= counts.high[0]
    assert counts.people.tolist() == pytest.approx([truth] * 2, rel=0.05)
    written = json.loads(content(Table({}, [district], f"EPSG:{crs}"), ".geojson"))["features"][0][
        "geometry"
    ]
    assert places.within(shapely.geometry.shape(written)).sum() == pytest.approx(truth, rel=0.005)


@pytest.mark.parametrize(
    ("crs", "given", "degrees"),
    [
        (4720, (177, -19, 182, -16), (177, -19, 182, -16)),
        (4284, (-180, 60, 180, 70), (-180, 60, 180, 70)),
        (4807, (190, 10, 205, 20), (173.34, 9, 186.84, 18)),
        (4284, (0, 80, 10, 90), (0, 80, 10, 90)),
    ],
    ids=["across the antimeridian", "around the globe", "grads from Paris", "up to a pole"],
)
def test_a_change_of_datum_moves_no_corner_around_the_globe(crs, given, degrees):
    from dpwidth.geometry.degrees import in_degrees

    [moved] = in_degrees([shapely.box(*given)], f"EPSG:{crs}", 1e6)
    assert shapely.equals_exact(moved, shapely.box(*degrees), 0.02)


def test_a_district_in_another_crs_needs_all_its_coordinates():
    import geopandas

    found = dpwidth.heatmap([], [(10, 14), (44, 48)], 1, lonlat=True, seed=1)
    broken = shapely.Polygon([(2e5, 5e6), (3e5, np.inf), (3e5, 5e6)])
    with pytest.raises(ValueError, match="district 1 has a coordinate that is missing"):
        found.count_in(geopandas.GeoSeries([broken], crs=32633))
