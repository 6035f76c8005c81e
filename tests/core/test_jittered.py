"""The view that moves each row within its rounding cell."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.algorithms.rounding import unrounded
from dpwidth.core import menu
from dpwidth.core.randomness import Randomness
from dpwidth.core.table import run_privately
from dpwidth.points.batches import Batch
from dpwidth.points.disk import DiskPoints
from dpwidth.points.intake import take_in_batches
from dpwidth.points.passes.extremes import every_row
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

from support.losses import StandIn, at_least, every_run, of_chances, run
from support.worlds import on_line

ONE = Fraction(1)


class Forking(StandIn):
    def bits(self, count):
        """Each byte is its least or its greatest. The proof holds for any law that rows share."""
        return int.from_bytes(bytes(255 * self.fork([0.5, 0.5]) for _ in range(count // 8)))


def outside_the_middle(points):
    """The law of a count, clipped to the range of the true ones, over all the moves."""
    law = 0
    for source in every_run(Forking):
        people, spent = run(
            lambda table: table.jittered(np.array([0.5])).count(ONE, menu.Slabs([((1,), -1, 1)])),
            points,
            source,
        )
        law -= source.chance * np.diff(
            [1, *at_least(source.draws[-1], np.arange(1, 3) - people), 0]
        )
    return law, spent


PEOPLE = on_line([0], [1], [4], [1, -2], most=2)


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_it_loses_what_its_queries_debit(world, check):
    check(world, outside_the_middle, of_chances)


def moved(domain, rows, precision, batch=10**9, on_disk=False):
    """The rows after the move, in the coordinates of the bounds."""
    batches = [Batch(list(rows[at : at + batch].T), None) for at in range(0, len(rows), batch)]
    points = take_in_batches(batches, domain).points
    points = DiskPoints.of(points.grid, points.blocks) if on_disk else points
    parameters = Parameters.checked(1, precision=precision)
    view = run_privately(lambda t: unrounded(t, parameters, domain), points, ONE, "replace", 0)
    steps = every_row(view._holding.points).points
    return domain.unprojected(points.grid.centre + steps * float(points.grid.step))


@pytest.mark.parametrize(
    "keywords", [{}, {"scale": [100, 0.1]}, {"lonlat": True}, {"lonlat": True, "crs": 3832}]
)
@pytest.mark.parametrize(
    ("row", "low", "high"),
    [((180, 55), (179.5, 54.95), (180.5, 55.05)), ((170, 60), (170, 59.95), (170.5, 60))],
    ids=["within", "in a corner"],
)
def test_rows_fill_the_part_of_their_cell_that_is_within_the_bounds(keywords, row, low, high):
    """Each of the 16 counts is within 5 standard deviations, but for 1 seed in 10^5."""
    domain = Domain.checked([(170, 190), (50, 60)], **keywords)
    places = moved(domain, np.tile(row, (16_000, 1)), (1, 0.1)) % 360
    counts = np.histogram2d(*places.T, bins=4, range=np.transpose([low, high]))[0]
    assert counts.sum() == len(places)
    assert abs(counts - 1000).max() < 160


def test_a_move_is_the_same_in_any_block_and_store_and_a_column_may_stay():
    domain = Domain.checked([(0, 9), (0, 9)])
    rows = np.random.default_rng(0).integers(0, 10, (500, 2))
    whole = moved(domain, rows, (1, 0))
    assert (whole == moved(domain, rows, (1, 0), batch=70, on_disk=True)).all()
    assert abs(whole - rows).max(axis=0) == pytest.approx([0.5, 0], abs=0.02)


def test_weights_and_groups_pass_through_it():
    world = PEOPLE._replace(groups=2)
    points = world.points([((0, 0), (0, 0), (0, 0), (1, 1)), ((0, 1),)])

    class Noiseless(StandIn):
        bits = Randomness(0).bits

    def counts(view):
        def ask(table):
            return [view(part).count(ONE) for part in view(table.weighted("rows", 4)).partition()]

        return run(ask, points, Noiseless(), groups=2)

    assert counts(lambda table: table.jittered(np.ones(1))) == counts(lambda table: table)
    assert counts(lambda table: table)[0] == [3, 2]


@pytest.mark.parametrize("wrong", [-1, [], [1, 2, 3], "0.1", float("nan"), {1, 2}, True])
def test_a_wrong_precision_is_named(wrong):
    with pytest.raises((TypeError, ValueError), match="precision"):
        Parameters.checked(1, precision=wrong)
