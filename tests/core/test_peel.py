"""`peel`: its law is listed by running it on every outcome of its draws."""

from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from dpwidth.core.queries import peel
from dpwidth.points.passes.front import Front
from dpwidth.points.passes.rim import Rim

from support import twins
from support.losses import LeakError, StandIn, assert_as_debited, every_run, run
from support.worlds import PLANE, World

EAST, NORTH, CORNER = (4, 0), (0, 4), (4, 4)
# The last two are beyond both lines, with one row and with several.
PEOPLE = World(PLANE, [(EAST,), (NORTH,), (CORNER,), (EAST, EAST, NORTH, (0, 0))], most=2)
IN_CORNER = PEOPLE._replace(persons=[(CORNER,)], most=1)


class Forking(StandIn):
    def __init__(self, most, choices):
        super().__init__(choices=choices)
        self.most, self.largest = most, 0

    def geometric(self, ratio):
        return Geometric(self, ratio)


class Geometric:
    """A draw that forks in two when compared, and into its values up to `most` when added to."""

    def __init__(self, source, ratio):
        self.source, self.ratio = source, ratio

    def __ge__(self, gap):
        return gap <= 0 or bool(self.source.fork([1 - self.ratio**gap, self.ratio**gap]))

    def __radd__(self, other):
        values = range(self.source.most + 1)
        value = self.source.fork([(1 - self.ratio) * self.ratio**g for g in values])
        self.source.largest = max(self.source.largest, value)
        return other + value


def measured(directions, margin=1, halvings=0):
    """Each answer's chance with all thresholds' noise at most 1, and with all of it at most 2."""
    paths = [(x, sum(x) * np.array([4, 2, 0])) for x in directions]

    def ask(table):
        return tuple(table.peel(Fraction(3), paths, margin, halvings))

    def measure(points):
        cut, longer = Counter(), Counter()
        for source in every_run(partial(Forking, 2)):
            lines, spent = run(ask, points, source)
            longer[lines] += source.chance
            cut[lines] += source.chance * (source.largest <= 1)
        return (cut, longer), spent

    return measure


def at_any_cut(before, after):
    """The proof raises one threshold's noise by at most 1, so it bounds this at every cut-off."""
    return np.log(max(chance / after[1][lines] for lines, chance in before[0].items()))


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()._replace(most=1)], ids=["id", "row"])
def test_the_loss_of_two_directions_is_what_was_debited(world, check):
    check(world, measured([(1, 0), (0, 1)]), at_any_cut)


def test_a_margin_and_halvings_cost_nothing_more(check):
    world = PEOPLE._replace(persons=PEOPLE.persons[1::2])
    check(world, measured([(1, 0)], margin=2, halvings=1), at_any_cut, met=["leave"])


def test_keeping_the_people_counted_is_caught(monkeypatch):
    stop = peel._stop
    monkeypatch.setattr(peel, "_stop", lambda *given: (stop(*given)[0], np.empty(0, np.int64)))
    with pytest.raises(LeakError):
        assert_as_debited(IN_CORNER, measured([(1, 0), (0, 1)]), at_any_cut)


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_front_equals_its_slow_twin(seed, by_person):
    random = np.random.default_rng(seed)
    size, depth = int(random.choice([0, 5, 600])), int(random.integers(1, 40))
    rows = random.integers(-8, 9, (size, 2))
    person = random.integers(0, 150, size) if by_person else np.arange(size)
    removed, lines = random.choice(150, 10, replace=False), 4 * np.arange(8, -1, -1)

    expected, seen = [], set(removed)
    for line in lines[1:]:
        expected.append(set(person[rows @ [3, -1] > line]) - seen)
        seen |= expected[-1]
        if len(seen) - len(removed) >= depth:
            break
    grid = twins.small_grid(2, 16, 3)
    points = twins.on_grid(grid, rows, person if by_person else None, blocks=1 + seed % 3)
    front = Front(points, (3, -1), lines, removed, depth)
    assert front.counts == [len(step) for step in expected]
    for step, count in enumerate(front.counts):
        passed = set().union(*expected[: step + 1])
        assert sorted(front.people(step, np.arange(count))) == sorted(passed)
        assert len(front.people(step, np.arange(count // 2))) == len(passed) - count + count // 2


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("people", [3, 40, 200])
def test_a_rim_changes_no_front_whether_or_not_it_is_deep_enough(people, by_person):
    random = np.random.default_rng(people)
    rows = random.normal(0, 300, (20_000, 2)).round().astype(int)
    rows[:150] = 800, 0
    person = random.integers(0, 9000, len(rows)) if by_person else None
    points = twins.on_grid(twins.small_grid(2, 2**12, 3), rows, person, blocks=3)
    directions = [(a, b) for a in (-3, 0, 3) for b in (-3, 0, 3) if a or b]
    paths = [(x, np.arange(9000, 0, -100)) for x in directions]
    rim, removed = Rim.of(points, paths, people), np.arange(0, 9000, 7)
    assert max(rim.ends) < 85
    for side, (direction, lines) in enumerate(paths):
        for depth in (1, people, 5000):
            plain = Front(points, direction, lines, removed, depth)
            quick = Front(points, direction, lines, removed, depth, rim.side(side))
            assert quick.counts == plain.counts
            some = len(plain.counts) - 1, np.arange(0, plain.counts[-1], 2)
            assert quick.people(*some).tolist() == plain.people(*some).tolist()
