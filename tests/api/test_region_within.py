"""A region within a mask, and one of rounded rows. Each promise fails for 1 seed in 1,000."""

import numpy as np
import pytest
import shapely

import dpwidth

BOUNDS = [(-8, 8), (-8, 8)]
CLOUD = np.random.default_rng(0).normal(size=(20_000, 2))


def assert_promise(region, rows):
    held = region.contains(rows)
    assert (~held).sum() <= region.max_outside
    assert region.min_coverage <= held.mean()
    return held.mean()


def with_lake(share):
    """A tilted square, less a lake in which this share of the cloud lies."""
    lake = shapely.Point(0, 0).buffer(np.sqrt(-2 * np.log(1 - share)))
    return shapely.Polygon([(-7, -6), (6, -7), (7, 6), (-6, 7)]) - lake


@pytest.mark.parametrize(("off", "held"), [(0.02, 0.95), (0.05, 0.926), (0.4, 0.585)])
def test_rows_off_the_mask_count_as_outside_and_do_not_swell_the_region(off, held):
    mask = with_lake(off)
    region = dpwidth.region(CLOUD, BOUNDS, 2, within=mask, seed=0)
    assert mask.covers(region.geometry)
    assert assert_promise(region, CLOUD) == pytest.approx(held, abs=0.01)
    assert region.area < mask.area / 5


def test_a_region_on_the_globe_is_within_the_mask_in_degrees():
    rows, mask = CLOUD + np.array([0, 60]), shapely.Polygon([(-6, 59), (6, 57), (1, 66)])
    region = dpwidth.region(rows, [(-8, 8), (52, 68)], 1, lonlat=True, within=mask, seed=0)
    outline = shapely.get_coordinates(region.geometry.segmentize(500))
    assert shapely.intersects_xy(mask, *region.domain.unprojected(outline).T).all()
    assert assert_promise(region, rows) > 0.8


def test_rows_on_the_bounds_are_held_where_the_mask_reaches_them():
    rows = np.column_stack([np.maximum(CLOUD[:, 0], 0), CLOUD[:, 1]])
    region = dpwidth.region(rows, [(0, 8), (-8, 8)], 1, within=shapely.box(-1, -5, 5, 5), seed=0)
    assert_promise(region, rows)
    assert region.min_coverage > 0.93


@pytest.mark.parametrize("rows", [CLOUD[:0], CLOUD[:3000]], ids=["nobody", "all off"])
def test_a_mask_with_nobody_on_it_gives_a_region_that_promises_nothing(rows):
    mask = shapely.box(6, 6, 7, 7)
    region = dpwidth.region(rows, BOUNDS, 1, within=mask, seed=0)
    assert mask.covers(region.geometry)
    assert region.min_coverage == 0


def test_a_mask_that_is_too_thin_is_refused_before_the_charge():
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match="too thin"):
        dpwidth.region(CLOUD, BOUNDS, 1, within=shapely.box(0, 0, 1, 1e-8), budget=budget)
    assert budget.spent == 0


def test_regions_by_group_keep_their_mask_when_saved():
    keywords = {"by": np.arange(3000) % 2, "groups": [0, 1], "within": with_lake(0.02), "seed": 0}
    found = dpwidth.by_group(dpwidth.region, CLOUD[:3000], BOUNDS, 1, **keywords)
    assert dpwidth.releases.from_dict(found.to_dict()) == found


def test_rounded_rows_give_one_area_and_a_promise_about_them_as_recorded():
    rounded = CLOUD.round()
    true, specks = (dpwidth.region(rows, BOUNDS, 1, seed=0) for rows in (CLOUD, rounded))
    region = dpwidth.region(rounded, BOUNDS, 1, precision=1, seed=0)
    assert assert_promise(region, rounded) > 0.94
    assert region.contains(CLOUD).mean() > 0.92
    assert specks.area < true.area / 2 < region.area < 1.3 * true.area
    assert region.heatmap.precision.tolist() == [1, 1]


def test_a_precision_in_the_wrong_units_is_refused():
    with pytest.raises(ValueError, match="in degrees"):
        dpwidth.region(CLOUD, BOUNDS, 1, lonlat=True, precision=100)
