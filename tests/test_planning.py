"""A plan says beforehand about what the release then promises."""

import json
import re

import numpy as np
import pytest

import dpwidth
from dpwidth.present.plan import plan_sentences

BOUNDS = [(-20, 20), (-20, 20)]
CALLS = [name for name in dpwidth.api.__all__ if name not in ("by_group", "plan", "interval")]


def cloud(people):
    return np.random.default_rng(people).normal(size=(people, 2)) @ [[2, 1], [0, 0.5]]


def promised(kind, people, epsilon, name="max_outside", **keywords):
    call, points = getattr(dpwidth, kind), cloud(people)
    found = [call(points, BOUNDS, epsilon, seed=seed, **keywords) for seed in range(5)]
    return [getattr(release, name) for release in found]


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize("kind", ["slab", "width", "diameter", "box"])
def test_a_plan_is_near_the_promise_and_never_below_it_if_certain(kind, adjacency):
    plan = dpwidth.plan(BOUNDS, 1, kind=kind, people=5000, adjacency=adjacency)
    found = promised(kind, 5000, 1, adjacency=adjacency)
    assert (plan.certain, plan.enough) == (True, True)
    assert max(found) <= plan.max_outside
    assert np.median(found) == pytest.approx(plan.likely_outside, rel=0.35)


@pytest.mark.parametrize("kind", ["slab", "box"])
def test_a_plan_at_a_coverage_is_near_both_promises(kind):
    plan = dpwidth.plan(BOUNDS, 1, kind=kind, people=5000, coverage=0.9)
    assert not plan.certain
    outside = promised(kind, 5000, 1, coverage=0.9)
    assert np.median(outside) == pytest.approx(plan.max_outside, rel=0.1)
    shares = promised(kind, 5000, 1, "min_coverage", coverage=0.9)
    assert np.median(shares) == pytest.approx(plan.min_coverage, abs=0.006)


@pytest.mark.parametrize("kind", ["slab", "box"])
def test_at_the_epsilon_that_a_plan_names_about_nine_in_ten_are_promised(kind):
    plan = dpwidth.plan(BOUNDS, 1, kind=kind, people=400)
    assert plan.enough is False
    assert 20 <= np.median(promised(kind, 400, plan.epsilon_needed)) <= 50


@pytest.mark.parametrize("kind", CALLS)
def test_the_epsilon_named_is_the_least_that_is_enough(kind):
    needed = dpwidth.plan(BOUNDS, 1, kind=kind, people=900).epsilon_needed
    assert dpwidth.plan(BOUNDS, needed, kind=kind, people=900).enough
    assert not dpwidth.plan(BOUNDS, needed * 0.85, kind=kind, people=900).enough
    assert dpwidth.plan(BOUNDS, 1, kind=kind, people=0).epsilon_needed is None


@pytest.mark.parametrize("kind", CALLS)
def test_every_plan_has_sentences_and_json(kind):
    plan = dpwidth.plan(BOUNDS, 1, kind=kind, people=9, scale="bounds")
    assert json.loads(plan.to_json()) == plan.to_dict()
    assert (plan.to_dict()["kind"], plan.to_dict()["call"]) == ("plan", kind)
    text = " ".join(plan_sentences(plan))
    assert "9 people are too few" in text
    assert "None" not in text


def test_a_plan_on_the_globe_gives_its_unit():
    plan = dpwidth.plan([(0, 30), (30, 50)], 1, lonlat=True)
    assert re.search(r"plus [0-9.]+ m\.", " ".join(plan_sentences(plan)))


def test_a_plan_takes_its_calls_default_coverage_and_a_releases_kind():
    assert dpwidth.plan(BOUNDS, 1, kind="region").coverage == 0.95
    assert dpwidth.plan(BOUNDS, 1, kind="fattening").kind == "fatten"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"kind": "plan"}, "kind must be one of"),
        ({"kind": ["slab"]}, "kind must be one of"),
        ({"kind": "width", "coverage": 0.9}, "width takes no coverage"),
        ({"kind": "outline", "bounds": [(0, 1)] * 3}, "2 columns"),
        ({"people": -1}, "people must be 0 or more"),
        ({"people": 10**400}, "people must be at most"),
    ],
)
def test_a_plan_refuses_what_its_call_would(keywords, message):
    with pytest.raises(ValueError, match=message):
        dpwidth.plan(**{"bounds": BOUNDS, "epsilon": 1} | keywords)


@pytest.mark.parametrize(("columns", "epsilon"), [(6, 1), (5, 0.5), (4, 0.2)])
def test_the_people_that_a_box_needs_are_enough_when_its_sides_are_sampled(columns, epsilon):
    bounds = [(0, 1)] * columns
    needed = dpwidth.plan(bounds, epsilon, kind="box").people_needed
    assert dpwidth.plan(bounds, epsilon, kind="box", people=needed).enough
