"""`partition_cells`: histograms on a quadtree, in which each place spends at its own pace."""

import math
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core.account import OverdraftError
from dpwidth.core.queries.cells import Leaves
from dpwidth.core.randomness import Randomness
from dpwidth.terms.ratios import UNITS

from support.laws import assert_follows
from support.losses import LeakError, StandIn, additive, assert_as_debited, of_shift, run
from support.worlds import PLANE, World

PART = Fraction(1, 10)
# The whole grid, and the square from (1, 1) to (3, 3).
WHOLE = np.array([[1 / 8, 0], [0, 1 / 8], [0.5, 0.5]])
WINDOW = np.array([[0.5, 0], [0, 0.5], [-0.5, -0.5]])
SPOTS = [(-3, -3), (-1, -1), (-3, 3), (2, 2), (4, 4)]
PEOPLE = World(PLANE, [*((spot,) for spot in SPOTS), (*SPOTS, *SPOTS[:2])], most=2)
# The levels and parts of three histograms. Both squares use 6 parts at most, at different times.
LOOKS = [
    ([1, 0], [1, 4]),
    ([1, 0, 0, 0, 0], [2, 5, 0, 1, 0]),
    ([0] * 7 + [1], [3, 0, 0, 1, 0, 0, 2, 2]),
]


def ask(table):
    cells = table.partition_cells(PART, [WHOLE, WINDOW])
    return np.concatenate([cells.histogram(*map(np.array, look)) for look in LOOKS])


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_the_loss_is_what_was_debited(world, check):
    check(world, additive(ask, UNITS), of_shift)


def test_a_row_is_in_the_last_square_that_holds_it_and_the_busiest_place_sets_the_cost():
    found, spent = run(ask, PEOPLE.points(PEOPLE.persons[:5]), StandIn())
    assert found[:5].tolist() == [2, 1, 0, 1, 1]
    assert spent == (6 * PART, 6 * PART, 12 * PART)


def test_pieces_that_forget_what_their_cell_has_used_are_caught(monkeypatch):
    histogram = Leaves.histogram

    def forgetful(self, levels, parts):
        self._used = self._used * (levels == 0)
        return histogram(self, levels, parts)

    def twice(table):
        cells = table.partition_cells(PART, [WHOLE])
        return np.concatenate([cells.histogram(np.array([n]), np.array([1])) for n in (0, 1)])

    monkeypatch.setattr(Leaves, "histogram", forgetful)
    with pytest.raises(LeakError):
        assert_as_debited(PEOPLE, additive(twice, UNITS), of_shift)


def test_no_place_can_overdraw():
    def algorithm(table):
        cells = table.partition_cells(PART, [WHOLE])
        cells.histogram(np.array([1]), np.array([6]))
        assert len(cells.histogram(np.zeros(4, int), np.array([4, 4, 0, 4]))) == 3
        with pytest.raises(OverdraftError):
            cells.histogram(np.zeros(4, int), np.array([0, 0, 5, 0]))
        raise StopIteration

    with pytest.raises(StopIteration):
        run(algorithm, PEOPLE.points(()), StandIn(), epsilon=Fraction(2))


@pytest.mark.parametrize("parts", [1, 3])
def test_a_count_of_several_parts_has_discrete_laplace_noise(parts):
    """False-alarm rate 1e-6."""

    def noise(table):
        cells = table.partition_cells(Fraction(UNITS, 10), [WHOLE])
        return cells.histogram(np.array([7]), np.array([parts])) * UNITS

    ratio = math.exp(-parts / 10)
    law = {z: ratio ** abs(z) * (1 - ratio) / (1 + ratio) for z in range(-300, 301)}
    assert_follows(run(noise, PEOPLE.points(()), Randomness(1))[0].astype(int).tolist(), law)
