"""`sample_slab`. That its rejection follows these weights is in `test_rejection.py`."""

from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from dpwidth.core.queries import sample_slab
from dpwidth.core.randomness import Randomness
from dpwidth.terms.ratios import ratio_for

from support import twins
from support.laws import assert_follows
from support.losses import StandIn, of_chances, run
from support.worlds import PLANE, World, on_line

ON_LINE = on_line([-4], [0], [1], [0, 1], [-4, 4], most=3)
SPOTS = [((0, 0),), ((4, 0),), ((0, 4),)]
IN_PLANE = World(PLANE, [*SPOTS, ((-4, 0), (4, 1), (0, 4))], most=2, crowds=[SPOTS[:2] * 3])


def listed(grid, search, width, ratio, cap, randomness, copies):
    """The chance of every slab, in place of one slab."""
    runs = [
        run
        for x in twins.lattice(grid) + twins.plain(grid) * copies
        for run in search.offsets(x, width, cap)
    ]
    weights = np.repeat([float(ratio**run.out) for run in runs], [run.length for run in runs])
    return weights / weights.sum()


@pytest.fixture
def measured(monkeypatch):
    def measure(cap, copies=0):
        def ask(table):
            monkeypatch.setattr(sample_slab, "by_rejection", partial(listed, table.grid))
            return table.sample_slab(Fraction(5), Fraction(1), cap, copies)

        return lambda points: run(ask, points, StandIn())

    return measure


@pytest.mark.parametrize(
    ("world", "cap", "copies"),
    [(ON_LINE, 99, 0), (ON_LINE, 2, 0), (ON_LINE.by_row(), 2, 1), (IN_PLANE, 99, 1)],
    ids=["line", "capped", "by row", "plane"],
)
def test_the_loss_is_what_was_debited(world, cap, copies, measured, check):
    check(world, measured(cap, copies), of_chances)


def test_sampled_slabs_follow_the_listed_distribution():
    """Two comparisons, each with a false-alarm rate of 1e-6."""
    grid, rng = twins.small_grid(2, 8, 4), np.random.default_rng(2)
    rows, person = twins.awkward_rows("sheet", grid, 9, rng), [0, 0, 1, 1, 2, 3, 4, 5, 6]
    epsilon, width, cap, copies = Fraction(7, 10), Fraction(5, 2), 5, 4
    draws, _ = run(
        lambda table: [table.sample_slab(epsilon, width, cap, copies) for _ in range(300)],
        twins.on_grid(grid, rows, person),
        Randomness(4),
    )
    law = twins.position_law(grid, rows, person, width, ratio_for(epsilon), cap, copies)
    directions = Counter()
    for (x, _), chance in law.items():
        directions[x] += chance
    assert_follows([x for x, _ in draws], directions)
    assert_follows(draws, law)
