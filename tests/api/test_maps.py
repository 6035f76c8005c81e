"""Heat maps and regions, through the public calls."""

import pickle

import numpy as np
import pytest
import shapely

import dpwidth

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
