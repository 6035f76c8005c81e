"""`descend` and `first_to_pass`: the sparse vector technique with two-sided noise."""

import random
from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.search.paper.descent import last_to_pass

from support.losses import StandIn, at_least, chances_of, first_stop, least_level, of_chances, run
from support.worlds import LINE, PLANE, World, on_line

EPSILON, LEVEL, TAU = F(2), 1, F(1, 8)
# The loss nears its bound only after many queries, so the first is asked this often.
REPEATS = 400
# For one score to fall while the other rises takes four people.
PEOPLE = on_line([-4], [-3], [-2], [4], [-4, 4], most=2, crowds=[[-4, -3, 4]])
ROWS = PEOPLE.by_row()
SPOTS = [((0, 0),), ((4, 0),), ((4, 1),), ((4, 4),), ((0, 4),)]
IN_PLANE = World(PLANE, SPOTS, most=3, by_person=False, crowds=[SPOTS[:3]])
ACROSS, UP = (F(1), F(0)), (F(0), F(1))


def descending(score):
    """How many of the falling widths pass before one fails."""
    return lambda table, falling, k: len(falling) - table.descend(EPSILON, score, falling[::-1], k)


def first_to_pass(table, tilts, level):
    return table.first_to_pass(EPSILON, tilts, level)


def measured(ask, first, last, stops_at_pass):
    """`ask(table, queries, level)` gives how many queries come before the one that stops it."""
    rng, long = np.random.default_rng(0), []

    def scores_of(table):
        return [
            least_level(lambda k, query=query: (ask(table, [query], k) == 0) == stops_at_pass)
            for query in (first, last)
        ]

    def measure(points):
        scores, noise = run(scores_of, points, StandIn())[0], rng.integers(-2, 3, 3)
        found, spent = run(lambda t: ask(t, [first, last], LEVEL), points, source := StandIn(noise))
        passes = scores + noise[1:][:: 1 if stops_at_pass else -1] <= LEVEL + noise[0]
        assert found == [*passes, stops_at_pass].index(stops_at_pass)
        [draw] = set(source.draws)
        if not long:
            queries = [first] * REPEATS + [last]
            long.append(run(lambda t: ask(t, queries, LEVEL), points, many := StandIn())[1])
            assert (long, many.draws) == ([spent], [draw] * (REPEATS + 2))

        values, chances = chances_of(draw)
        rooms = LEVEL + values - np.array(scores)[:, None]
        either = [at_least(draw, x).repeat([REPEATS, 1], axis=0) for x in (rooms + 1, -rooms)]
        return first_stop(chances, *either[:: -1 if stops_at_pass else 1]), spent

    return measure


# Scores that fall make an early failure no likelier, and scores that rise an early pass. So each
# query meets its debit for only one of joining and leaving.


@pytest.mark.parametrize(
    ("world", "score", "widths", "met"),
    [
        (PEOPLE, menu.Thinnest(), (F(2), F(1, 2)), ["join", "replace"]),
        (ROWS, menu.Cover(TAU, [(F(1),)]), (F(1, 4), F(1, 16)), ["join", "replace"]),
        (IN_PLANE, menu.Cover(TAU, [ACROSS, UP]), (F(1, 4), F(1, 100)), ["join"]),
    ],
    ids=["thinnest", "cover", "cover in the plane"],
)
def test_the_loss_of_descending_is_what_was_debited(world, score, widths, met, check):
    check(world, measured(descending(score), *widths, stops_at_pass=False), of_chances, met)


@pytest.mark.parametrize("grid", [LINE, PLANE], ids=["line", "plane"])
def test_the_loss_of_the_first_to_pass_is_what_was_debited(grid, check):
    if grid is LINE:
        world, tilts = ROWS, [menu.Tilt(TAU, w, (F(1),), []) for w in (F(1, 16), F(1, 4))]
    else:
        world, tilts = IN_PLANE, [menu.Tilt(TAU, TAU, a, [(F(0), F(1))]) for a in (ACROSS, UP)]
    measure = measured(first_to_pass, *tilts, stops_at_pass=True)
    check(world, measure, of_chances, met=["leave", "replace"])


def fits_table(outs, width, allowed):
    return outs[width] <= allowed


def test_skipping_rungs_gives_the_answer_of_a_plain_scan():
    rng = random.Random(0)
    for _ in range(1000):
        rungs = range(rng.randint(1, 60))
        tables = [
            sorted((rng.randint(0, 14) for _ in rungs), reverse=True)
            for _ in range(rng.randint(1, 3))
        ]
        floor = rng.randint(-1, 14)
        allowed = [floor + rng.randint(0, 8) for _ in rungs]
        failing = [i for i in rungs if min(table[i] for table in tables) > allowed[i]]
        oracles = [partial(fits_table, table) for table in tables]
        assert last_to_pass(oracles, rungs, allowed) == max(failing, default=-1) + 1
