"""`above_threshold`, with each of its scores."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.randomness import Randomness

from support import twins
from support.cases import count_twice
from support.laws import assert_follows
from support.losses import (
    LeakError,
    StandIn,
    assert_as_debited,
    least_level,
    of_chances,
    run,
    rung_law,
)
from support.worlds import PLANE, World, on_line

NOISES, WIDTHS, LEVEL = (Fraction(1, 5), Fraction(1, 8)), [Fraction(1, 2), Fraction(2)], 4
# For one score to fall while the next rises takes four people.
ON_LINE = on_line([-4], [-3], [-2], [4], [-4, 4], most=2, crowds=[[-4, -3, 4]])
IN_PLANE = World(PLANE, [((0, 0),), ((1, 0),), ((0, 1),), ((0, 0), (4, 1), (-3, 4))], most=3)


def ask(score, widths, level):
    return lambda table: table.above_threshold(*NOISES, score, widths, level)


def scores_of(points, score, widths):
    def each(table):
        return [least_level(lambda k, w=w: ask(score, [w], k)(table) == 0) for w in widths]

    return run(each, points, StandIn())[0]


def measured(score, levels=(0, LEVEL)):
    """The laws at some levels. Joining loses most at a low one, and replacing at a high one."""
    rng = np.random.default_rng(0)

    def measure(points):
        scores, noise = scores_of(points, score, WIDTHS), rng.integers(0, 3, 1 + len(WIDTHS))
        level = int(rng.choice(levels))
        found, spent = run(ask(score, WIDTHS, level), points, source := StandIn(noise))
        assert found == [*(scores <= level - noise[0] + noise[1:]), True].index(True)
        threshold, *queries = source.draws
        assert queries == queries[:1] * len(WIDTHS)
        return np.concatenate([rung_law(scores, k, threshold, queries[0]) for k in levels]), spent

    return measure


@pytest.mark.parametrize("score", [menu.Thinnest(), menu.Longest(1)], ids=str)
def test_the_loss_is_what_was_debited(score, check):
    check(ON_LINE, measured(score), of_chances)


@pytest.mark.parametrize(
    ("world", "score"),
    [
        (IN_PLANE, menu.Thinnest()),
        (IN_PLANE, menu.Longest(2)),
        (IN_PLANE.by_row(), menu.Longest(1)),
        (ON_LINE.by_row()._replace(most=3), menu.Thinnest(few=2)),
        (ON_LINE, menu.Thinnest(few=1)),
    ],
    ids=["thinnest", "longest", "longest by row", "few by row", "few"],
)
def test_so_it_is_in_the_plane_and_for_a_few_people(world, score, check):
    check(world, measured(score), of_chances, met=["join", "leave"])


@pytest.mark.parametrize("few", [0, 1, 3])
def test_the_thinnest_is_the_fewest_outside_or_those_beyond_the_few(few):
    for table in itertools.combinations_with_replacement(IN_PLANE.persons, 3):
        person, rows = zip(*((n, row) for n, own in enumerate(table) for row in own), strict=True)
        least = [min(twins.least_out(PLANE, rows, person, w), 3 - few) for w in WIDTHS]
        assert scores_of(IN_PLANE.points(table), menu.Thinnest(few), WIDTHS) == least


@pytest.mark.parametrize("score", [menu.Thinnest(), menu.Longest(1)], ids=str)
def test_each_draw_is_used_in_full(score):
    points, huge = ON_LINE.points(ON_LINE.persons), 2**60
    for last, found in ((huge - 2, 1), (huge - 3, 2)):
        assert run(ask(score, WIDTHS, LEVEL), points, StandIn([huge, 7, last]))[0] == found


def test_sampled_rungs_follow_the_listed_distribution():
    """False-alarm rate 1e-6."""
    points, score = ON_LINE.points(ON_LINE.persons), menu.Thinnest()
    law, _ = measured(score, [LEVEL])(points)
    one = ask(score, WIDTHS, LEVEL)
    draws, _ = run(lambda table: [one(table) for _ in range(600)], points, Randomness(6))
    assert_follows(draws, dict(enumerate(law)))


def test_a_person_counted_on_both_sides_is_caught(monkeypatch):
    count_twice(monkeypatch)
    with pytest.raises(LeakError):
        assert_as_debited(ON_LINE, measured(menu.Thinnest()), of_chances)
