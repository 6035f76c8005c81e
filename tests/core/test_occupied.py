"""`occupied`: the slots of a hash table of places that hold someone."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.geometry.grid import Grid
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.terms.ratios import UNITS

from support.losses import StandIn, additive, of_shift, run
from support.worlds import on_line

PEOPLE = on_line([0], [3], [0, 1], [0, 3], [-3, 0, 4], [3, 3], most=3)


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_the_loss_is_what_was_debited(world, check):
    check(world, additive(lambda table: table.occupied(Fraction(1, 3), 64), UNITS), of_shift)


def occupied(points, slots):
    return run(lambda table: table.occupied(Fraction(1), slots), points, StandIn())[0]


def test_a_place_counts_once_or_for_the_part_of_a_person_that_it_has():
    assert occupied(PEOPLE.points([((0,),), ((0,),), ((0,), (1,))]), 2**16) == 1.5


@pytest.mark.parametrize("step", [1, 2**16, 1_000_003])
def test_a_lattice_fills_the_slots_as_random_places_would(step):
    """They would fill 1 - 1/e of them, give or take 0.0025."""
    axes = (np.indices((128, 128), np.int32).reshape(2, -1) - 64) * step
    points = MemoryPoints.of(Grid(((-1.0, 1.0),) * 2), [Block(axes, None)])
    assert occupied(points, 2**14) / 2**14 == pytest.approx(1 - np.exp(-1), abs=0.01)
