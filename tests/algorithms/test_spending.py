"""Every public call ends with its account at no more than ε, and at nearly all of it.

The core would refuse an overdraft, but only after the charge, and the release would be lost.
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth import kinds, paper, run
from dpwidth.algorithms import outline
from dpwidth.core import PrivateTable
from dpwidth.geometry import candidates
from dpwidth.terms.parameters import Parameters, exact

#: See test_reference_spending.py and test_distribution.py.
APART = ("band", "distribution", "ellipsoid", "interval")
CALLS = {name: getattr(dpwidth, name) for name in kinds.KINDS if name not in APART}
CALLS |= {"svt": partial(dpwidth.width, method="svt"), "paper": paper.slab}
CALLS["choropleth"] = partial(dpwidth.choropleth, districts=[shapely.box(0, 0, 5, 5)])
CALLS["hotspots"] = partial(dpwidth.hotspots, population=[[-1, -1, 9], [0, 0, 9], [1, 1, 9]])
WITH_COVERAGE = ("slab", "box", "fatten", "outline", "region", "describe")
ALL = 0.9999
# Replacing is charged no more than joining plus leaving. Across groups and on a small sample, that
# is less than some algorithms plan for, and they do not spend the difference.
MOST = 0.77
# Under a cap, counts are planned to cost twice their ε for replacing, and cost less.
CAPPED = 0.96
# So is a whitening's test for flatness.
TESTED = 0.97
# A look for clusters has at most a third, and leaves two fifths of that unspent if it finds none.
NO_CLUSTERS = 0.86
both = pytest.mark.parametrize("adjacency", ["replace", "add-remove"])


@pytest.fixture
def spend(monkeypatch):
    """Makes a release, and gives the share of ε that it spent. It notes each sample's chance."""
    run_privately, subsample, tables = run.run_privately, PrivateTable.subsample, []

    def watched(algorithm, *rest):
        return run_privately(lambda table: tables.append(table) or algorithm(table), *rest)

    def sampled(table, chance, one_row=False):
        spend.chances.append(chance)
        return subsample(table, chance, one_row)

    def spend(name, people, epsilon=1, columns=2, by_id=False, grouped=False, **keywords):
        person = np.arange(people).repeat(1 + by_id)
        rows = np.random.default_rng(0).normal(size=(len(person), columns))
        rows *= np.geomspace(0.01, 1, columns)
        if name not in ("outline", "heatmap", "region", "choropleth", "hotspots"):
            keywords = {"gamma": 1} | keywords
        call = CALLS[name]
        if grouped:
            # One group has nearly everyone, one has a few, and one has nobody.
            by = (person < people // 30).astype(int)
            call = partial(dpwidth.by_group, call, by=by, groups=[0, 1, 2])
        ids = person if by_id else "row"
        made = call(rows, [(-5, 5)] * columns, epsilon, person=ids, seed=1, **keywords)
        share = tables.pop().spent.under(made.adjacency) / exact(epsilon, "epsilon")
        assert share <= 1
        return share

    spend.chances = []
    monkeypatch.setattr(run, "run_privately", watched)
    monkeypatch.setattr(PrivateTable, "subsample", sampled)
    monkeypatch.setattr(candidates, "_SEARCHED", 300)
    monkeypatch.setattr(candidates, "_REFINED", 100)
    return spend


def test_the_tests_know_every_method():
    assert {method for each in kinds.KINDS.values() for method in each} <= {"default", *CALLS}


@both
@pytest.mark.parametrize(
    ("people", "by_id", "grouped"),
    [(1200, False, False), (12_000, True, False), (12_000, False, True), (1200, True, True)],
    ids=["few rows", "many ids", "many rows by group", "few ids by group"],
)
@pytest.mark.parametrize(
    ("name", "keywords"),
    [(name, {}) for name in CALLS if name not in ("paper", "region")]
    + [(name, {"coverage": 0.9}) for name in WITH_COVERAGE]
    + [(name, {"counting": "rows"}) for name in ("heatmap", "choropleth")],
    ids=str,
)
def test_each_call(spend, name, keywords, people, by_id, grouped, adjacency):
    share = spend(name, people, 1.3, 2, by_id, grouped, adjacency=adjacency, **keywords)
    in_groups = grouped and (name == "describe" or (name in ("slab", "box", "fatten") and keywords))
    sampled = min(spend.chances, default=1) < 1
    capped = by_id and name in ("heatmap", "choropleth") and (grouped or keywords)
    whole = TESTED if grouped and name == "fatten" else ALL
    least = MOST if in_groups or sampled else CAPPED if capped else whole
    assert share > (least if adjacency == "replace" else ALL)


@both
@pytest.mark.parametrize(("columns", "grouped"), [(1, False), (2, False), (2, True)])
def test_the_papers_slab(spend, columns, grouped, adjacency):
    """In one column there is no tilt to search for, and that quarter is not spent."""
    share = spend("paper", 9, 3, columns, False, grouped, adjacency=adjacency, tau=2**-8)
    assert share >= (ALL if columns > 1 else 0.75)


@both
@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("coverage", [None, 0.9])
@pytest.mark.parametrize(("columns", "people"), [(1, 2000), (3, 3500), (3, 2000), (3, 100)])
def test_a_description_outside_the_plane(spend, columns, people, coverage, by_id, adjacency):
    """A turned box at a coverage saves least on leaving, and so leaves least room for the count."""
    keywords = {"coverage": coverage, "adjacency": adjacency}
    assert spend("describe", people, 1, columns, by_id, **keywords) > ALL


@both
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(("epsilon", "outliers"), [(0.03, 0), (1, 2000), (1, 10**9)])
@pytest.mark.parametrize("name", ["slab", "box"])
def test_a_search_on_a_sample(spend, name, epsilon, outliers, grouped, adjacency):
    share = spend(name, 3000, epsilon, 3, True, grouped, outliers=outliers, adjacency=adjacency)
    assert min(spend.chances) < 1
    # The smaller the sample, the less joining and leaving cost beside what was planned.
    whole = NO_CLUSTERS if outliers else ALL
    assert share > (whole if adjacency == "add-remove" else MOST if outliers < 10**9 else 1 / 3)


@pytest.mark.parametrize("people", [1000, 4000, 16_000])
def test_boxes_of_groups_that_are_sampled_and_grown_unlike(spend, people):
    """A group's count decides how much growing gets, and whether its first side is sampled."""
    assert spend("box", people, 0.5, 3, grouped=True) > MOST


@both
@pytest.mark.parametrize("grouped", [False, True])
def test_an_outline_that_is_peeled(spend, grouped, adjacency, monkeypatch):
    peeled, calls = outline.peeled, []
    monkeypatch.setattr(outline, "peeled", lambda *given: calls.append(1) or peeled(*given))
    share = spend("outline", 60_000, 5, 2, False, grouped, coverage=0.997, adjacency=adjacency)
    assert share > (MOST if adjacency == "replace" else ALL)
    assert calls
    assert min(spend.chances) < 0.1


@both
def test_an_outline_of_too_few_spends_only_its_count(spend, adjacency):
    assert 0 < spend("outline", 9, adjacency=adjacency) <= Fraction(1, 4)


@pytest.mark.parametrize("name", [name for name in CALLS if name != "paper"])
@pytest.mark.parametrize(
    ("people", "epsilon", "beta", "coverage"),
    [(0, 1, 0.999999, 0.5), (1, 0.01, 1e-12, None), (40, 1e300, 1e-300, 0.999999)],
)
def test_extreme_parameters(spend, name, people, epsilon, beta, coverage):
    keywords = {"coverage": coverage} if name in WITH_COVERAGE else {}
    assert spend(name, people, epsilon, beta=beta, **keywords) > 0


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("coverage", [None, 0.5, 0.999])
@pytest.mark.parametrize("epsilon", [0.001, 1, 1e300])
def test_an_outline_of_any_size_leaves_room_for_its_free_count(epsilon, coverage, by_person):
    parameters = Parameters.checked(epsilon, coverage=coverage)
    free = outline.OUTLINE.counting(parameters).free
    for people in np.geomspace(3, 10**12, 60).tolist():
        shares = outline.Steps.of(math.ceil(people), by_person, parameters).shares
        assert sum(shares.values()) == 1
        assert min(shares.values()) > 0
        assert (shares["rounds"] + shares.get("peeling", 0)) / 2 >= free
