"""Amplification by subsampling, parallel composition and public maps.

The law of an algorithm on views is summed over every outcome of the views' own draws.
"""

from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pytest

from dpwidth.core import account, menu
from dpwidth.core.account import Account, Bill, Loss
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes.extremes import every_row

from support import twins
from support.losses import (
    LeakError,
    StandIn,
    assert_as_debited,
    at_least,
    every_run,
    least_level,
    of_chances,
    run,
    rung_law,
)
from support.worlds import LINE, PLANE, World, on_line

MIDDLE = menu.Slabs([((1,), -1, 1)])


class Counting(NamedTuple):
    epsilon: Fraction
    outside: menu.Slabs | None = None

    def ask(self, table):
        return table.count(self.epsilon, self.outside)

    def law(self, table, source):
        """Of the count, clipped to the range of the true ones. Beyond it all chances fall alike."""
        people = self.ask(table)
        return -np.diff([1, *at_least(source.draws[-1], np.arange(1, 4) - people), 0])


class Climbing(NamedTuple):
    """AboveThreshold, on two widths that only a person with rows far apart can fail."""

    for_threshold: Fraction = Fraction(1, 2)
    for_queries: Fraction = Fraction(1, 3)
    #: Joining loses most at a low level, and leaving at a high one.
    level: int = 3

    def ask(self, table, widths=(Fraction(1), Fraction(4))):
        return table.above_threshold(*self[:2], menu.Thinnest(), widths, self.level)

    def law(self, table, source):
        scores = [
            least_level(lambda k, w=w: self._replace(level=k).ask(table, [w]) == 0)
            for w in (Fraction(1), Fraction(4))
        ]
        return rung_law(scores, self.level, *source.draws[-2:])


def measured(queries, groups=None):
    """`queries(table)` makes views, and gives pairs of a view and a query on it."""

    def joint(table, source):
        return reduce(np.multiply.outer, [q.law(view, source) for view, q in queries(table)])

    def asked(table):
        return [query.ask(view) for view, query in queries(table)]

    def measure(points):
        law = 0
        for source in every_run():
            own, _ = run(partial(joint, source=source), points, source, groups)
            law += own * source.chance
        assert law.sum() == pytest.approx(1)
        return law, run(asked, points, StandIn(), groups)[1]

    return measure


def on_sample(*queries, chance=Fraction(1, 5), one_row=False):
    def made(table):
        sample = table.subsample(chance, one_row)
        return [(sample, query) for query in queries]

    return measured(made)


def on_parts(*queries):
    return measured(lambda table: list(zip(table.partition(), queries, strict=True)), len(queries))


PEOPLE = on_line([0], [3], [0, 3], [-4, 3], most=2)
OUTSIDE, EVERYONE = Counting(Fraction(1), MIDDLE), Counting(Fraction(1))
# In a sample, a person's absence is far less telling than their presence. So it is leaving that
# meets the debit.
SAMPLED = ["leave", "replace"]


@pytest.mark.parametrize(
    ("world", "one_row"), [(PEOPLE, False), (PEOPLE, True), (PEOPLE.by_row(), False)]
)
def test_a_sample_amplifies_the_total_of_its_queries(world, one_row, check):
    check(world, on_sample(OUTSIDE, OUTSIDE, one_row=one_row), of_chances, SAMPLED)


def test_a_sample_of_everyone_costs_what_its_queries_do(check):
    check(PEOPLE, on_sample(OUTSIDE, EVERYONE, chance=Fraction(1), one_row=True), of_chances)


def test_a_sample_keeps_joining_and_leaving_apart(check):
    check(PEOPLE, on_sample(Climbing()), of_chances, ["leave"])


def test_a_sample_of_a_sample_is_amplified_twice(check):
    def twice(table):
        return [(table.subsample(Fraction(1, 2)).subsample(Fraction(1, 3)), OUTSIDE)]

    check(PEOPLE.by_row(), measured(twice), of_chances, SAMPLED)


def test_amplifying_each_query_is_caught(monkeypatch):
    class ByQuery(NamedTuple):
        parent: Account
        chance: Fraction

        def debit(self, loss):
            of_sample(*self).debit(loss)

    of_sample = account.of_sample
    monkeypatch.setattr(account, "of_sample", ByQuery)
    with pytest.raises(LeakError):
        assert_as_debited(PEOPLE, on_sample(OUTSIDE, OUTSIDE), of_chances)


def test_replacing_on_a_sample_needs_the_larger_account(monkeypatch):
    """A count of everyone is free for replacing, but on a sample it tells who was drawn."""

    def each_apart(parent, chance):
        bill = Bill(parent)
        return Account(lambda sums: bill.raise_to([account._amplified(x, chance) for x in sums]))

    assert_as_debited(PEOPLE, on_sample(OUTSIDE, EVERYONE), of_chances, ["leave"])
    monkeypatch.setattr(account, "of_sample", each_apart)
    with pytest.raises(LeakError, match="replace"):
        assert_as_debited(PEOPLE, on_sample(OUTSIDE, EVERYONE), of_chances)


def test_a_sample_has_all_the_rows_of_those_drawn_or_one_of_each():
    person = np.random.default_rng(0).integers(0, 9, 40)
    points = twins.on_grid(twins.small_grid(1, 80, 1), range(40), person, blocks=3)
    coins, drawn = [1, 0, 0, 0, 1, 0, 0, 0, 1], np.array(list(dict.fromkeys(person)))[[0, 4, 8]]

    def rows(one_row):
        source = StandIn(choices=[*coins, 1, 0, 1])
        sample, _ = run(lambda table: table.subsample(Fraction(1, 3), one_row), points, source)
        assert sample.by_person != one_row
        return every_row(sample._holding.points).points.ravel().tolist()

    assert rows(False) == np.flatnonzero(np.isin(person, drawn)).tolist()
    assert rows(True) == sorted(np.flatnonzero(person == drawn[i])[1 - i % 2] for i in range(3))


# A row is a place and a group. Some people are in both groups, and some have rows far apart.
GROUPED = World(
    LINE,
    [((0, 0),), ((0, 1),), ((3, 0), (0, 0)), ((3, 1), (0, 1)), ((3, 0), (3, 1), (-4, 1), (-4, 0))],
    most=2,
    groups=2,
)
# One who fits the wider slab alone, in either group; and one who fits neither, in either.
SPREAD = GROUPED._replace(
    persons=[((low, group), (3, group)) for low in (0, -4) for group in (0, 1)]
)


@pytest.mark.parametrize("world", [GROUPED, GROUPED.by_row()], ids=["id", "row"])
def test_parts_cost_the_most_that_any_spends_and_replacing_touches_two(world, check):
    check(world, on_parts(EVERYONE, EVERYONE), of_chances)


def test_parts_may_spend_unequally(check):
    check(GROUPED, on_parts(Counting(Fraction(1, 20)), OUTSIDE), of_chances, ["join", "leave"])


def test_one_part_is_the_whole_table(check):
    world = GROUPED._replace(persons=GROUPED.persons[:3:2], groups=1)
    check(world, on_parts(EVERYONE), of_chances)


def test_replacing_across_parts_costs_leaving_plus_joining_and_not_twice_the_larger(check):
    check(SPREAD, on_parts(Climbing(), Climbing(level=0)), of_chances)


def test_replacing_within_a_sampled_part_costs_no_more_than_that(check):
    """To amplify the account for replacing would give more, but one leaves and another joins."""

    def sampled(table):
        samples = [part.subsample(Fraction(1, 20)) for part in table.partition()]
        return [(sample, Climbing(Fraction(1), Fraction(3))) for sample in samples]

    _, spent = measured(sampled, 2)(SPREAD.points(()))
    assert spent.replace == spent.join + spent.leave
    check(SPREAD, measured(sampled, 2), of_chances, ["leave"])


def test_a_free_count_in_each_part_is_caught(monkeypatch):
    def by_maximum(parent, parts):
        bill = Bill(parent)
        return [Account(lambda total: bill.raise_to(Loss(*total))) for _ in range(parts)]

    monkeypatch.setattr(account, "of_parts", by_maximum)
    with pytest.raises(LeakError, match="replace"):
        assert_as_debited(GROUPED, on_parts(EVERYONE, EVERYONE), of_chances)


def test_a_person_in_all_their_groups_is_caught(monkeypatch):
    monkeypatch.setattr("dpwidth.points.passes.homes._group_if_home", lambda *given: given[2].group)
    with pytest.raises(LeakError):
        assert_as_debited(GROUPED, on_parts(EVERYONE, EVERYONE), of_chances)


def test_each_group_of_a_person_is_as_likely():
    points, found = GROUPED.points([((0, 0), (0, 1), (0, 1), (0, 1)), ((0, 0),)]), {}
    for source in every_run():
        counts, _ = run(lambda t: tuple(map(EVERYONE.ask, t.partition())), points, source, 2)
        found[counts] = source.chance
    assert found == {(2, 0): 0.5, (1, 1): 0.5}


def test_a_mapped_table_shares_the_account(check):
    def shadows(table):
        return [
            (table.mapped(np.array([[1.0, s]]), np.array([[-1.0, 1]])), OUTSIDE) for s in (1, -1)
        ]

    check(
        World(PLANE, [((0, 0),), ((2, 2),), ((4, 0),), ((2, 2), (2, -2))], 2),
        measured(shadows),
        of_chances,
    )


@pytest.mark.parametrize("size", range(1, 7))
@pytest.mark.parametrize("stretch", [1, 1e305])
def test_a_map_moves_each_row_on_its_own_and_keeps_it_on_the_grid(size, stretch):
    rng, grid = np.random.default_rng(size), Grid(((-1.0, 1.0),) * size)
    rows = np.vstack([twins.awkward_rows(kind, grid, 40, rng) for kind in ("corners", "sheet")])
    person, matrix = rng.integers(0, 9, len(rows)), stretch * rng.normal(size=(size, size))
    box = np.outer(np.arange(1.0, size + 1), [-1, 1])

    def moved(kept, blocks):
        points = twins.on_grid(grid, rows[kept], person[kept], blocks)
        view, _ = run(lambda table: table.mapped(matrix, box), points, StandIn())
        found = every_row(view._holding.points)
        assert (abs(found.points) <= view.grid.halves).all()
        assert np.array_equal(found.person, person[kept])
        return found.points, np.array(view.grid.halves)

    whole, halves = moved(person >= 0, 3)
    for kept in (person != 0, person == 3, np.arange(len(rows)) == 50, person < 0):
        assert np.array_equal(whole[kept], moved(kept, 1)[0])
    if stretch == 1:
        assert abs(whole - (rows @ matrix.T).clip(-halves, halves)).max() <= 0.501
