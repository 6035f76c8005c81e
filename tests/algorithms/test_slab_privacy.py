"""No outcome's probability moves by more than e^ε, over all small data sets and all neighbours.

The scores come from the production search. The noise ratios, thresholds, widths and caps are read
off the production mechanisms as they run. Everything is compared in fractions.
"""

import itertools
from fractions import Fraction
from functools import cache

import pytest

from dpwidth import api
from dpwidth.algorithms import position, width
from dpwidth.core.randomness import Randomness
from dpwidth.search.slab import Search
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for

from support import twins
from support.cases import count_twice
from support.laws import Scripted, assert_follows, exp_below, rung_law
from support.spying import patch_by_name
from support.worlds import World, position_odds, position_scores, recipe, score_of, stage_one

LINE, PLANE = World((1, 4, 1), people=3), World((2, 2, 1), people=2)
BOTH = pytest.mark.parametrize("adjacency", ["replace", "add-remove"])


@pytest.mark.parametrize(
    ("world", "adjacency"),
    [(LINE, "replace"), (LINE, "add-remove"), (PLANE, "replace")],
    ids=["line", "line, add-remove", "plane"],
)
def test_the_stages_of_a_slab_spend_at_most_epsilon_between_them(world, adjacency):
    parameters = Parameters.checked(1, gamma=1, beta=0.3, adjacency=adjacency)
    points = {data: world.points(data) for data in world.data_sets()}
    searches = {data: Search(value) for data, value in points.items()}
    empty, *_, full = points.values()
    (_, widths, first), second = recipe(empty, parameters, 0)
    (_, *same), same_second = recipe(full, parameters, 0)
    assert (same, same_second) == ([widths, first], second)

    # Neighbouring rungs mostly give the same slabs here, and any subset of rungs is a ladder too.
    rungs = [*range(0, len(widths) - 1, 2 if world is LINE else 4), len(widths) - 1]
    ladder = [widths[rung] for rung in rungs]
    level, ratios = stage_one(ladder, first)
    law = cache(lambda scores: rung_law(scores, level, ratios))
    oracles = {data: recipe(value, parameters, 0)[0][0] for data, value in points.items()}
    scores = {data: tuple(score_of(o, w) for w in ladder[:-1]) for data, o in oracles.items()}
    pairs = world.neighbours(scores, adjacency)
    odds = max(p / q for a, b in pairs for p, q in zip(law(a), law(b), strict=True))
    assert 1 < odds <= exp_below(first.epsilon)

    for rung in rungs[:-1]:
        wider, ratio, cap = recipe(empty, parameters, rung)[1]
        scores = {data: position_scores(s, empty.grid, wider, cap) for data, s in searches.items()}
        assert 1 < position_odds(world, scores, ratio, adjacency) <= exp_below(1 - first.epsilon)


@BOTH
@pytest.mark.parametrize(("epsilon", "cap"), [(0.1, 1), (1, 2), (6, 2)])
def test_stage_two_is_private_when_the_cap_binds(epsilon, cap, adjacency):
    parameters, grid = (
        Parameters.checked(epsilon, adjacency=adjacency),
        twins.small_grid(*LINE.size),
    )
    scores = {
        data: position_scores(Search(LINE.points(data)), grid, Fraction(1), cap)
        for data in LINE.data_sets()
    }
    odds = position_odds(LINE, scores, position.position_ratio(parameters), adjacency)
    assert exp_below(parameters.epsilon / 2) < odds <= exp_below(parameters.epsilon)


@BOTH
@pytest.mark.parametrize(("epsilon", "beta"), [(0.1, 0.9), (1, 0.3), (4, 0.001)])
def test_stage_one_is_private_for_all_scores_of_sensitivity_one(epsilon, beta, adjacency):
    """Scores on both sides of the threshold, which small data sets cannot reach."""
    parameters = Parameters.checked(epsilon, beta=beta, outliers=2, adjacency=adjacency)
    level, ratios = stage_one(range(4), parameters)
    scores = itertools.product(range(level - 2, level + 3), repeat=3)
    laws = {score: rung_law(score, level, ratios) for score in scores}
    assert {sum(law) for law in laws.values()} == {1}
    # One person who joins or leaves moves all the scores the same way.
    moves = [{-1, 0, 1}] if adjacency == "replace" else [{-1, 0}, {0, 1}]
    odds = max(
        p / q
        for a, b in itertools.permutations(laws, 2)
        if any(set(map(int.__sub__, a, b)) <= move for move in moves)
        for p, q in zip(laws[a], laws[b], strict=True)
    )
    assert exp_below(parameters.epsilon / 2) < odds <= exp_below(parameters.epsilon)


def test_the_score_for_very_few_people_has_sensitivity_one():
    grid, widths = twins.small_grid(*LINE.size), [Fraction(1, 2), Fraction(2)]
    scores, few = {}, 1
    for data in LINE.data_sets():
        points = LINE.points(data)
        first_fit = width.unless_few(Search(points).first_fit, points, few)
        [block] = points.blocks
        outs = [twins.least_out(grid, block.axes.T, block.person, w) for w in widths]
        scores[data] = tuple(min(out, max(0, len(data) - few)) for out in outs)
        for allowed in ([-1, 0], [0, 1], [1, 0], [2, 1]):
            passing = [score <= k for score, k in zip(scores[data], allowed, strict=True)]
            assert first_fit(widths, allowed) == [*passing, True].index(True)
    assert max(i - j for a, b in LINE.neighbours(scores) for i, j in zip(a, b, strict=True)) == 1
    for data, score in scores.items():
        assert all(i <= j for i, j in zip(scores[data[:-1]], score, strict=True))


def test_the_width_alone_runs_stage_one_once_with_the_users_epsilon(monkeypatch):
    spent = []
    patch_by_name(
        monkeypatch, width, "choose_rung", lambda parameters: spent.append(parameters) or 0
    )
    api.width([[0.0]], [(-1, 1)], 0.3)
    assert [each.epsilon for each in spent] == [Fraction(3, 10)]


def test_stage_one_uses_each_draw_once_and_in_full():
    parameters, asked = Parameters.checked(1), []
    level, _ = stage_one(range(4), parameters)
    source = Scripted(10**30, 1, 10**40, 7)
    width.choose_rung(lambda _, allowed: asked.extend(allowed), range(4), parameters, source)
    assert asked == [level - 10**30 + noise for noise in (1, 10**40, 7)]


def test_sampled_rungs_follow_the_listed_distribution():
    """False-alarm rate 1e-6."""
    grid, parameters = twins.small_grid(2, 8, 3), Parameters.checked(2, beta=0.5)
    rows = [(x, y) for x in range(-4, 5, 2) for y in (-2, 0, 1)]
    widths = [Fraction(k, 2) for k in (1, 2, 4, 6, 24)]
    scores = [twins.least_out(grid, rows, None, w) for w in widths[:-1]]
    search, source = Search(twins.on_grid(grid, rows)), Randomness(6)
    draws = [width.choose_rung(search.first_fit, widths, parameters, source) for _ in range(3000)]
    assert_follows(draws, dict(enumerate(rung_law(scores, *stage_one(widths, parameters)))))


@BOTH
def test_halved_noise_in_stage_one_is_caught(monkeypatch, adjacency):
    monkeypatch.setattr(width, "ratio_for", lambda spent: ratio_for(2 * spent))
    with pytest.raises(AssertionError):
        test_stage_one_is_private_for_all_scores_of_sensitivity_one(1, 0.3, adjacency)


@BOTH
def test_halved_noise_in_stage_two_is_caught(monkeypatch, adjacency):
    monkeypatch.setattr(position, "ratio_for", lambda spent: ratio_for(2 * spent))
    with pytest.raises(AssertionError):
        test_stage_two_is_private_when_the_cap_binds(1, 2, adjacency)


def test_a_person_counted_on_both_sides_is_caught(monkeypatch):
    count_twice(monkeypatch)
    with pytest.raises(AssertionError):
        test_stage_two_is_private_when_the_cap_binds(1, 2, "replace")
