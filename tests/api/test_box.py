"""The box and the fattening, as a user meets them.

Every release is seeded. A check of the guarantee would fail for at most β = 0.001 of seeds; the
other limits are far outside the ranges measured in docs/benchmarks/box.md.
"""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import dpwidth
from dpwidth.releases import Fattening, from_dict


def block(sides, rows, seed=0):
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(len(sides), len(sides))))[0]
    return rng.uniform(-0.5, 0.5, (rows, len(sides))) * sides @ turn + 0.25


def test_a_thin_block_is_boxed_tightly_and_made_fat():
    points = block([1, 0.01, 0.0001], 50_000)
    found = dpwidth.fatten(points, [(-1, 1)] * 3, 1, seed=1)
    assert found.box.widths.prod() <= 2.5e-6
    assert (~found.box.contains(points)).sum() <= min(900, found.max_outside)
    fat = found.transform(points)
    spreads = np.linalg.svd(fat - fat.mean(axis=0), compute_uv=False)
    assert spreads[-1] >= 0.35 * spreads[0]
    np.testing.assert_allclose(found.inverse_transform(fat), points, rtol=0, atol=1e-14)
    assert ((abs(fat) <= 1).all(axis=1) == found.box.contains(points)).all()


@pytest.mark.parametrize("size", range(1, 7))
def test_axes_are_orthonormal_right_handed_and_thinnest_first(size):
    sides = 0.2 ** np.arange(size)
    points = block(sides, 2000, size)
    found = dpwidth.box(points, [(-3, 5)] * size, 20 * size, gamma=0.5, seed=size)
    np.testing.assert_allclose(found.axes @ found.axes.T, np.eye(size), atol=1e-14)
    assert np.linalg.det(found.axes) == pytest.approx(1)
    assert (np.diff(found.widths) >= 0).all()
    assert found.widths[0] <= 1.5 * sides[-1] + found.resolution
    assert (~found.contains(points)).sum() <= found.max_outside < 500
    corners = Fattening.of(found).transform(found.corners)
    np.testing.assert_allclose(abs(corners), 1)
    assert len(np.unique(corners.round(), axis=0)) == 2**size


def test_planar_corners_run_counter_clockwise():
    found = dpwidth.box(block([1, 0.1], 3000), [(-1, 1)] * 2, 5, seed=0)
    x, y = found.corners.T
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(found.widths.prod())


LINE = np.linspace(0, 1, 3000)[:, None] * [0.3, 0.5, -0.7]
DEGENERATE = {
    "line": LINE,
    "sheet": block([1, 0.5, 0], 3000),
    "copies": np.tile([1.0, -1.0, 1.0], (3000, 1)),
    "one": [[0.1, 0.2, 0.3]],
    "none": np.empty((0, 3)),
    "unusable": [[np.nan, 0, 0], [np.inf, 0, 0], [9, 9, 9]],
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_rows_give_an_invertible_map_or_too_few(name):
    points = DEGENERATE[name]
    found = dpwidth.fatten(points, [(-1, 1)] * 3, 10, seed=2)
    probes = block([1, 1, 1], 20)
    assert found.too_few == (len(points) < 10)
    if found.too_few:
        for move in (found.transform, found.inverse_transform):
            with pytest.raises(ValueError, match="too few people"):
                move(probes)
    else:
        back = found.inverse_transform(found.transform(probes))
        np.testing.assert_allclose(back, probes, atol=1e-13)
    # The promise is about the rows within the bounds. The others are dropped.
    kept = (np.abs(points) <= 1).all(axis=1)
    assert (kept & ~found.box.contains(points)).sum() <= found.max_outside < 3000
    assert found.box.widths[0] <= (found.box.growth if found.too_few else 1) * found.box.resolution


@pytest.mark.parametrize(
    "bounds",
    [
        [(-1e306, 1e306)] * 3,
        [(0, 1e-300)] * 3,
        [(1e6, 1e6 + 1), (0, 1), (-1, 0)],
        [(0, 1), (0, 1e-15), (0, 1e-15)],
    ],
)
def test_rounding_loses_no_row_at_extreme_bounds(bounds):
    low, high = np.array(bounds).T
    spots = low + (high - low) * np.array([[0, 0, 0], [0.3, 0.9, 0.1], [0.7, 0.2, 0.9]])
    found = dpwidth.fatten(np.repeat(spots, 500, axis=0), bounds, 30, seed=3)
    assert found.max_outside < 500
    assert (abs(found.transform(spots)) <= 1).all()


def test_a_person_counts_once_however_many_rows():
    crowd = block([1, 0.01], 4000)
    wanderer = np.random.default_rng(1).uniform(-1, 1, (4000, 2))
    table = pd.DataFrame(np.vstack([crowd, wanderer]), columns=["x", "y"])
    table["who"] = np.minimum(np.arange(8000), 4000)
    bounds = {"x": (-1, 1), "y": (-1, 1)}
    found = dpwidth.box(table, bounds, 2, person="who", outliers=1, seed=4)
    assert found.by_person
    assert found.widths[0] <= 0.0105 + found.resolution
    assert table.who[~found.contains(table)].nunique() <= found.max_outside


def test_rows_outside_the_bounds_have_no_effect():
    points = block([1, 0.1], 2000)
    dirty = np.vstack([points, np.full((500, 2), 1.01)])
    first, second = (dpwidth.box(rows, [(-1, 1)] * 2, 2, seed=5) for rows in (points, dirty))
    assert first == second


def test_the_budget_is_charged_once_and_not_for_a_bad_argument():
    budget = dpwidth.Budget(3)
    for call in (dpwidth.box, dpwidth.fatten, dpwidth.diameter):
        with pytest.raises(ValueError, match="gamma"):
            call(LINE, [(-1, 1)] * 3, 1, gamma=2, budget=budget)
        with pytest.raises(ValueError, match="shape"):
            call(LINE, [(-1, 1)] * 2, 1, budget=budget)
        assert call(LINE[:, :2], [(-1, 1)] * 2, 1, budget=budget).epsilon == 1
    assert budget.remaining == 0


def test_longitude_and_latitude_come_back_as_degrees():
    pytest.importorskip("pyproj")
    places = block([1, 0.01], 3000) + np.array([10, 45])
    found = dpwidth.fatten(places, [(5, 15), (40, 50)], 5, lonlat=True, seed=6)
    assert 0 <= found.box.bearing < 180
    assert 70_000 < found.box.widths[1] < 120_000
    np.testing.assert_allclose(found.inverse_transform(found.transform(places)), places, atol=1e-7)


@pytest.fixture(scope="module")
def fattening():
    return dpwidth.fatten(block([1, 0.1], 2000), [(-1, 1)] * 2, 2, seed=7)


def test_a_saved_fattening_is_the_same_map(fattening, tmp_path):
    (tmp_path / "map.json").write_text(fattening.to_json())
    for copy in (dpwidth.load(tmp_path / "map.json"), pickle.loads(pickle.dumps(fattening))):
        assert copy == fattening
        assert (copy.transform([[0.1, 0.2]]) == fattening.transform([[0.1, 0.2]])).all()


def test_transforms_keep_bad_rows_to_themselves(fattening):
    rows = [[np.nan, 0], [np.inf, -np.inf], [1e308, 1e308], [0.25, 0.25]]
    for move in (fattening.transform, fattening.inverse_transform):
        assert np.isnan(move(rows)[0]).all()
        assert (move(rows)[-1] == move(rows[-1:])).all()
    assert fattening.box.contains(rows).tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    "change",
    [{"axes": [[1, 0], [1, 0]]}, {"axes": [[1e300, 0], [0, 1]]}, {"low": [0]}, {"low": [9, 9]}],
)
def test_a_damaged_box_is_refused(fattening, change):
    with pytest.raises(ValueError, match="a box needs"):
        from_dict(json.loads(fattening.box.to_json()) | change)
