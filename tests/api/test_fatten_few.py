"""The fattening of few people, which whitens an ellipsoid.

Every release is seeded. A promise would fail for at most β = 0.001 of seeds, and a test of accuracy
takes the median of five runs against a limit that one run passes 9 times in 10.
"""

import pickle

import numpy as np
import pytest

import dpwidth
from dpwidth import run
from dpwidth.sklearn import Fattener

BOUNDS = [(-10, 10)] * 3


def cloud(rows, seed=0):
    """Its condition number is 20."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, 3)) * [2, 0.7, 0.1] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]


@pytest.mark.parametrize(("adjacency", "most"), [("replace", 10), ("add-remove", 4)])
def test_five_hundred_people_in_three_columns_get_a_useful_map(adjacency, most):
    figures = []
    for seed in range(5):
        found = dpwidth.fatten(rows := cloud(500, seed), BOUNDS, 1, adjacency=adjacency, seed=seed)
        fat = found.transform(rows)
        outside = (abs(fat) > 1).any(axis=1)
        assert found.from_ellipsoid
        assert (outside == ~found.box.contains(rows)).all()
        assert outside.sum() <= found.max_outside
        np.testing.assert_allclose(found.inverse_transform(fat), rows, atol=1e-12)
        figures.append((np.linalg.cond(fat - fat.mean(axis=0)), outside.mean()))
    assert (np.median(figures, axis=0) < [most, 0.08]).all()


@pytest.mark.parametrize(
    ("people", "columns", "keywords", "expected"),
    [
        (200, 3, {}, False),
        (1500, 3, {}, True),
        (2300, 3, {}, False),
        (700, 3, {"coverage": 0.9}, True),
        (1500, 3, {"coverage": 0.9}, False),
        (1500, 3, {"outliers": 400}, False),
        (700, 1, {}, False),
    ],
)
def test_the_count_chooses(people, columns, keywords, expected):
    given = cloud(people)[:, :columns], BOUNDS[:columns], 1
    found = dpwidth.fatten(*given, seed=0, **keywords)
    assert found.from_ellipsoid == expected
    assert expected or found.box == dpwidth.box(*given, seed=0, **keywords)


@pytest.mark.parametrize("coverage", [None, 0.7])
def test_people_with_several_rows_are_held_as_was_asked(coverage):
    rows, person = cloud(8000).round(1), np.arange(800).repeat(10)
    found = dpwidth.fatten(rows, BOUNDS, 1, coverage=coverage, person=person, seed=0)
    held = found.box.contains(rows)
    assert found.from_ellipsoid
    assert not found.too_few
    assert len(np.unique(person[~held])) <= found.max_outside
    if coverage is None:
        assert held.reshape(800, 10).all(axis=1).mean() > 0.85
    else:
        assert found.min_coverage <= held.mean() == pytest.approx(0.72, abs=0.08)


def test_a_column_within_one_step_of_the_grid_does_no_harm():
    units = np.array([1e6, 1e6, 1e-6])
    found = dpwidth.fatten(rows := cloud(900) * units, np.outer(units, [-10, 10]), 1, seed=0)
    assert found.from_ellipsoid
    assert found.box.contains(rows).mean() > 0.85


def test_it_says_that_its_sides_have_no_promise_also_when_saved(tmp_path):
    fattener = Fattener(bounds=BOUNDS, epsilon=1, seed=0).fit(rows := cloud(600))
    fattener.fattening_.save(tmp_path / "map.json")
    found = dpwidth.load(tmp_path / "map.json")
    # An older reader would state the promise of a box.
    assert found.to_dict()["format_version"] == 3
    assert (found.transform(rows) == pickle.loads(pickle.dumps(fattener)).transform(rows)).all()
    assert "nothing is promised of how thin" in found.summary()
    assert "each side is at most" not in found.summary() + found.box.summary()


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_a_box_in_one_group_and_an_ellipsoid_in_another_stay_within_epsilon(adjacency, monkeypatch):
    run_privately, tables = run.run_privately, []

    def watched(algorithm, *rest):
        return run_privately(lambda table: tables.append(table) or algorithm(table), *rest)

    monkeypatch.setattr(run, "run_privately", watched)
    keywords = {"by": np.arange(8900) // 8000, "groups": [0, 1], "adjacency": adjacency}
    found = dpwidth.by_group(dpwidth.fatten, cloud(8900), BOUNDS, 1, seed=0, **keywords)
    assert [found[group].from_ellipsoid for group in (0, 1)] == [False, True]
    assert (0.97 if adjacency == "replace" else 0.9999) < tables[0].spent.under(adjacency) <= 1


def test_a_plan_knows_of_it():
    plan = dpwidth.plan(BOUNDS, 1, kind="fatten", people=1000)
    assert (plan.enough, plan.certain) == (True, False)
    assert not dpwidth.plan(BOUNDS, 1, kind="box", people=1000).enough
    found = [dpwidth.fatten(cloud(1000), BOUNDS, 1, seed=seed).max_outside for seed in range(5)]
    assert np.median(found) == pytest.approx(plan.likely_outside, rel=0.3)
