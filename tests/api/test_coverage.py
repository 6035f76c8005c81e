"""Shares held, promises kept, and the keywords `coverage`, `adjacency` and `scale`.

Runs are seeded. A promise fails once in 1,000 runs, so all of them together fail for under one
choice of seeds in ten; the other limits are several standard errors wide.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dpwidth

SHAPES = [dpwidth.slab, dpwidth.box]
ITALY = pd.read_csv(Path(__file__).parents[2] / "examples" / "data" / "italy_places.csv")
AROUND_ITALY = {"longitude": (0, 30), "latitude": (30, 50)}


def cloud(people, size=2, seed=0):
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    return rng.normal(size=(people, size)) * 0.3 ** np.arange(size) @ turn, [(-20, 20)] * size


@pytest.mark.parametrize("coverage", [0.5, 0.95])
@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("call", SHAPES)
def test_the_share_held_is_the_one_asked_and_the_promise_is_near(call, size, coverage):
    points, bounds = cloud(6000, size)
    found = call(points, bounds, 1, coverage=coverage, seed=size)
    inside = found.contains(points)
    assert (found.coverage, found.too_few) == (coverage, False)
    assert inside.mean() == pytest.approx(coverage, abs=0.012)
    assert coverage - 0.03 <= found.min_coverage <= inside.mean()
    assert 0 <= found.max_outside - (~inside).sum() <= 130


def test_a_slab_at_a_coverage_is_nearly_the_thinnest_and_keeps_its_claim():
    from scipy.stats import norm

    points, bounds = cloud(20_000)
    slab = dpwidth.slab(points, bounds, 1, coverage=0.8, seed=1)
    assert slab.width == pytest.approx(0.6 * norm.ppf(0.9), rel=0.04)
    assert (slab.factor < 1.1, slab.slack < 0.03) == (True, True)
    assert slab.width <= slab.factor * 0.6 * norm.ppf(0.9 + slab.slack / 2) + slab.resolution


@pytest.mark.filterwarnings("error")
def test_the_longest_heights_do_not_overflow():
    assert dpwidth.slab([], [(-1, 1)] * 6, 1, coverage=0.95, seed=1).too_few
    rows = np.random.default_rng(0).uniform(-0.4, 0.4, (3000, 5))
    rows -= rows.mean(axis=1, keepdims=True)
    assert dpwidth.slab(rows, [(-1, 1)] * 5, 5, coverage=0.95, seed=1).width < 1e-5


@pytest.mark.parametrize("size", [4, 6])
def test_a_box_of_five_hundred_people_holds_nine_in_ten(size):
    points, bounds = cloud(500, size)
    boxes = [dpwidth.box(points, bounds, 1, coverage=0.95, seed=seed) for seed in range(20)]
    assert np.quantile([box.contains(points).mean() for box in boxes], 0.15) >= 0.9


@pytest.mark.parametrize("call", SHAPES)
def test_a_person_counts_once_and_is_spread_over_their_rows(call):
    """Ten far people have most of the rows, and 3,000 have one row in the cloud and one afar."""
    points, bounds = cloud(6000)
    rows = np.vstack([points, np.full((3000, 2), 15.0), np.full((50_000, 2), -15.0)])
    rows[6000:] += np.random.default_rng(1).uniform(-4, 4, (53_000, 2))
    person = np.concatenate([np.arange(6000), np.arange(3000), 6000 + np.arange(50_000) % 10])
    found = call(rows, bounds, 1, coverage=0.7, person=person, seed=1)
    shares = pd.Series(found.contains(rows)).groupby(person).mean()
    assert found.min_coverage <= shares.mean() == pytest.approx(0.7, abs=0.012)
    assert (shares < 1).sum() <= found.max_outside


@pytest.mark.parametrize("call", SHAPES)
def test_a_coverage_on_the_globe(call):
    found = call(ITALY, AROUND_ITALY, 1, coverage=0.9, lonlat=True, seed=1)
    assert found.min_coverage <= found.contains(ITALY).mean() == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("rows", [[], [[0, 0]], [[1, 1]] * 3000, [[20, 20], [-20, -20]] * 900])
@pytest.mark.parametrize("call", [*SHAPES, dpwidth.fatten])
def test_no_rows_and_equal_rows_give_an_ordinary_release(call, rows):
    found = call(rows, [(-20, 20)] * 2, 1, coverage=0.95, seed=1)
    assert found.too_few == (len(rows) < 2)
    shape = getattr(found, "box", found)
    assert found.min_coverage <= (shape.contains(rows).mean() if rows else 0)
    assert len(rows) < 2 or shape.contains(rows).all()


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("call", SHAPES)
def test_the_promise_without_a_coverage_is_near_the_truth(call, size):
    points, bounds = cloud(5000, size)
    found = [call(points, bounds, 1, gamma=0.2, seed=seed) for seed in range(5)]
    excess = [shape.max_outside - (~shape.contains(points)).sum() for shape in found]
    assert min(excess) >= 0
    assert np.median(excess) <= 75


@pytest.mark.parametrize("call", [*SHAPES, dpwidth.fatten])
def test_a_shape_of_a_few_dozen_people_says_that_they_are_too_few(call):
    few, enough = (call(*cloud(people), 1, seed=1) for people in (30, 1500))
    assert (few.too_few, enough.too_few) == (True, False)
    assert not call(*cloud(5000), 1, outliers=2000, seed=1).too_few


def test_add_remove_leaves_out_fewer():
    points, bounds = cloud(5000)

    def outside(adjacency):
        slabs = [dpwidth.slab(points, bounds, 1, adjacency=adjacency, seed=s) for s in range(40)]
        assert {slab.adjacency for slab in slabs} == {adjacency}
        return np.mean([(~slab.contains(points)).sum() for slab in slabs])

    assert outside("add-remove") < 0.8 * outside("replace")


@pytest.mark.parametrize("coverage", [None, 0.9])
@pytest.mark.parametrize("call", SHAPES)
def test_with_scale_bounds_a_change_of_units_moves_nobody(call, coverage):
    body = pd.DataFrame(cloud(3000)[0] * [10, 30] + [170, 140], columns=["height", "weight"])
    other = body.assign(height=body.height / 100, weight=body.weight * 2.2046)
    keywords = {"epsilon": 1, "coverage": coverage, "scale": "bounds", "seed": 1}
    first = call(body, {"height": (100, 250), "weight": (0, 300)}, **keywords)
    second = call(other, {"height": (1, 2.5), "weight": (0, 300 * 2.2046)}, **keywords)
    assert np.array_equal(first.contains(body), second.contains(other))
    assert 0.85 < first.contains(body).mean() < 1
    assert (first.scale, first.max_outside) == ((150, 300), second.max_outside)


def test_a_scaled_fattening_takes_and_returns_the_users_units():
    points = cloud(5000)[0] * [1, 1000]
    found = dpwidth.fatten(points, [(-20, 20), (-2e4, 2e4)], 1, scale=[1, 1000], seed=1)
    assert found.box.widths.max() < 10
    assert (abs(found.transform(points)) <= 1).all(axis=1).mean() > 0.95
    assert np.allclose(found.inverse_transform(found.transform(points)), points)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        *(({"coverage": c}, "coverage must") for c in (0.49, 1, 95, "95%", float("nan"), True)),
        ({"coverage": 0.9, "outliers": 3}, "give one of them"),
        *(({"adjacency": name}, "adjacency must") for name in ("add_remove", None, 1)),
        *(({"scale": s}, "scale must") for s in ("bound", [1], [1, 0], [1, -1], 2, [1, "a"])),
        ({"scale": {"x": 1, "z": 1}}, "scale must name the columns"),
        ({"scale": "bounds", "lonlat": True}, "leave scale out"),
    ],
)
def test_a_bad_keyword_gets_one_line_and_costs_nothing(keywords, message):
    budget = dpwidth.Budget(1)
    with pytest.raises((ValueError, TypeError), match=message) as refusal:
        dpwidth.box([[0, 0]], {"x": (-9, 9), "y": (-9, 9)}, 1, budget=budget, **keywords)
    assert "\n" not in str(refusal.value)
    assert budget.spent == 0
