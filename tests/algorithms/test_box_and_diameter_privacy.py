"""Exact privacy loss of the box and the diameter, over all small data sets and all neighbours.

Scores come from the production searches, and parameters are read off the mechanisms as they run.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.algorithms import diameter, position, sides, thinning, width
from dpwidth.algorithms.slab.stages import GridSlab
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes.extremes import every_row
from dpwidth.search.slab import Search
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for

from support import twins
from support.laws import Scripted, exp_below, rung_law
from support.spying import patch_by_name
from support.worlds import (
    World,
    position_odds,
    position_scores,
    recipe,
    score_of,
    stage_one,
)

PARAMETERS = Parameters.checked(1, gamma=1, beta=0.9)
LINE, PLANE = World((1, 4, 1), people=2), World((2, 2, 1), people=2)


def terms(points):
    public = {"epsilon": 1.0, "gamma": 1.0, "beta": 0.9, "outliers": 0}
    return {"domain": Domain(points.grid.box), "by_person": True, "seeded": True, **public}


def halve_noise(monkeypatch):
    for module in (width, position):
        monkeypatch.setattr(module, "ratio_for", lambda loss: ratio_for(2 * loss))


def rung_odds(world, scores, widths, parameters):
    level, ratios = stage_one(widths, parameters)
    law = cache(lambda outs: rung_law(outs, level, ratios))
    pairs = world.neighbours(scores)
    return max(p / q for a, b in pairs for p, q in zip(law(a), law(b), strict=True))


def diameter_question(points):
    """The oracle, the ladder and the parameters that the diameter hands to `choose_rung`."""
    seen = []

    def choose_rung(first_fit, widths, parameters):
        seen.append((first_fit, widths, parameters))
        return 0

    with pytest.MonkeyPatch.context() as patch:
        patch_by_name(patch, diameter, "choose_rung", choose_rung)
        diameter.private_diameter(points, PARAMETERS, Scripted(), terms(points))
    [question] = seen
    return question


@pytest.mark.parametrize("world", [LINE, PLANE], ids=["line", "plane"])
def test_the_diameter_spends_at_most_epsilon_and_more_with_half_the_noise(world, monkeypatch):
    _, widths, parameters = diameter_question(world.points(()))
    scores = {}
    for data in world.data_sets():
        first_fit, *public = diameter_question(world.points(data))
        assert public == [widths, parameters]
        # Where out(w) falls to 0, 1, 2, ... gives it at every rung.
        drops = [first_fit(widths, [k] * len(widths)) for k in range(len(data))]
        scores[data] = tuple(sum(i < drop for drop in drops) for i in range(len(widths) - 1))
    assert 1 < rung_odds(world, scores, widths, parameters) <= exp_below(1)
    halve_noise(monkeypatch)
    assert rung_odds(world, scores, widths, parameters) > 3 > math.e


def levels(points, directions):
    """The rows and parameters that each of the box's slabs gets, if the slabs have these turns."""
    seen, turns = [], iter(directions)

    def find_slab(rows, parameters, randomness):
        seen.append((rows, parameters))
        return GridSlab(next(turns), 0, Fraction(1), 7)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(thinning, "find_slab", find_slab)
        _, outside = sides.find_sides(points, PARAMETERS, Scripted(), 0)
    assert outside == 7 * len(seen)
    return seen


def turns(size, reach, rng):
    return [(reach, *rng.integers(-reach, reach, k).tolist()) for k in reversed(range(size))]


@pytest.mark.parametrize("size", range(1, 7))
def test_the_slabs_of_a_box_share_epsilon_and_see_each_row_on_its_own(size):
    rng, grid = np.random.default_rng(size), Grid(((-1.0, 1.0),) * size)
    rows = np.vstack([twins.awkward_rows(kind, grid, 20, rng) for kind in ("corners", "sheet")])
    person, directions = rng.integers(0, 9, len(rows)), turns(size, grid.reach, rng)
    whole = levels(twins.on_grid(grid, rows, person, blocks=3), directions)
    assert sum(each.epsilon for _, each in whole) == PARAMETERS.epsilon
    assert sum(each.beta for _, each in whole) == PARAMETERS.beta
    for kept in (person != 0, person == 3, person < 0):
        part = levels(twins.on_grid(grid, rows[kept], person[kept]), directions)
        for (all_rows, each), (some_rows, same) in zip(whole, part, strict=True):
            assert (all_rows.grid, each) == (some_rows.grid, same)
            many, few = every_row(all_rows), every_row(some_rows)
            assert (abs(many.points) <= all_rows.grid.halves).all()
            assert np.array_equal(many.points[kept], few.points)
            assert np.array_equal(person[kept], few.person)


def test_the_second_slab_of_a_box_spends_at_most_its_half(monkeypatch):
    """Given an oblique first slab. That one is a plain slab, which has its own exact test."""
    asked = {data: levels(PLANE.points(data), [(1, -1), (1,)])[1] for data in PLANE.data_sets()}
    empty, parameters = asked[()]
    # Many data sets have the same shadow.
    shadows, searches = {}, {}
    for data, (points, _) in asked.items():
        rows = every_row(points)
        shadows[data] = rows.points.tobytes(), rows.person.tobytes()
        searches.setdefault(shadows[data], Search(points))

    def scored(score):
        values = {shadow: score(search) for shadow, search in searches.items()}
        return {data: values[shadow] for data, shadow in shadows.items()}

    _, ladder, stage = recipe(empty, parameters, 0)[0]
    rungs = (0, 4, len(ladder) - 1)
    widths = [ladder[rung] for rung in rungs]
    outs = scored(lambda search: tuple(score_of(search.first_fit, w) for w in widths[:-1]))

    def odds():
        second = []
        for rung in rungs:
            wider, ratio, cap = recipe(empty, parameters, rung)[1]
            scores = scored(lambda s, w=wider, cap=cap: position_scores(s, empty.grid, w, cap))
            second.append(position_odds(PLANE, scores, ratio))
        return rung_odds(PLANE, outs, widths, stage) * max(second)

    assert 1 < odds() <= exp_below(Fraction(1, 2))
    halve_noise(monkeypatch)
    assert odds() > 1.65 > math.exp(0.5)
