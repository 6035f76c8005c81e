"""Stage 2 counts the copies of each plain direction, and is otherwise as in `test_position.py`."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.algorithms import position, stages
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Grid
from dpwidth.search.slab import Envelope, Search
from dpwidth.terms.parameters import Parameters

from support import twins
from support.laws import Scripted, assert_follows
from support.spying import patch_by_name
from support.steering import ordinary, skewed, starved


def proposed(envelope, cells, places, darts):
    return dict(envelope.hopeful(cells, places, np.array(darts, float)))


def assert_exact(envelope, weights, times):
    """A trial gives each direction with a chance in proportion to its `times` and its weight."""
    boxes = [list(np.ndindex(*sides)) for sides in envelope.sizes.tolist()]
    cells = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
    places = np.array([place for box in boxes for place in box], np.int64)
    bounds = [envelope.bound(cell) for cell in range(len(boxes))]
    found, rates, shares = proposed(envelope, cells, places, [0] * len(cells)), Counter(), {}
    for trial, x in found.items():
        cell = cells[trial]
        rates[x] += Fraction(int(envelope.masses[cell]), len(boxes[cell])) / bounds[cell]
        shares[trial] = weights[x] / bounds[cell]
    assert rates.keys() == times.keys()
    assert len({rates[x] / times[x] for x in times}) == 1
    assert max(shares.values()) <= 1
    # The last dart that can land must pass the float filter.
    darts = [shares.get(trial, 0) for trial in range(len(cells))]
    assert proposed(envelope, cells, places, darts) == found


@pytest.mark.parametrize(
    ("size", "kind", "count", "people", "copies", "setting"),
    [
        ((2, 32, 16), "sheet", 24, 10, 7, ordinary),
        ((3, 16, 3), "needle", 24, None, 1, skewed),
        ((4, 8, 1), "corners", 24, 10, 2**115, starved),
        ((4, 8, 1), "none", 0, None, 3, ordinary),
        ((4, 16, 2), "sheet", 150, None, 1000, ordinary),
    ],
)
def test_an_envelope_holds_each_copy_under_its_bound(
    size, kind, count, people, copies, setting, monkeypatch
):
    setting(monkeypatch)
    grid, rng = twins.small_grid(*size), np.random.default_rng(size)
    rows = twins.awkward_rows(kind, grid, count, rng)
    person = rng.integers(0, people, len(rows)) if people else None
    width, ratio, cap = Fraction(5, 2), Fraction(1, 2), 40
    times = Counter(twins.lattice(grid)) + Counter(dict.fromkeys(twins.plain(grid), copies))
    weights = {
        x: twins.weight(twins.outs(grid, rows, person, x, width)[1], ratio, cap) for x in times
    }
    envelope = Search(twins.on_grid(grid, rows, person)).envelope(width, ratio, cap, copies)
    for refinements in (0, 1, 6):
        for _ in range(refinements):
            envelope.refine()
        assert_exact(envelope, weights, times)


def test_sampled_slabs_follow_the_listed_distribution():
    """Two comparisons, each with a false-alarm rate of 1e-6."""
    grid, rng = twins.small_grid(2, 8, 4), np.random.default_rng(2)
    rows, person = twins.awkward_rows("sheet", grid, 9, rng), [0, 0, 1, 1, 2, 3, 4, 5, 6]
    search, source = Search(twins.on_grid(grid, rows, person)), Randomness(4)
    terms = Fraction(5, 2), Fraction(1, 2), 5
    draws = [position.choose_position(search, *terms, source, copies=4) for _ in range(300)]
    law, marginal = twins.position_law(grid, rows, person, *terms, copies=4), Counter()
    for (x, _), chance in law.items():
        marginal[x] += chance
    assert_follows([x for x, _ in draws], marginal)
    assert_follows(draws, law)


def test_copies_that_lose_their_mass_are_caught(monkeypatch):
    settle = Envelope._settle
    monkeypatch.setattr(Envelope, "_settle", lambda self, cells, _: settle(self, cells, _ & False))
    with pytest.raises(AssertionError):
        test_an_envelope_holds_each_copy_under_its_bound(
            (2, 32, 16), "sheet", 24, 10, 7, ordinary, monkeypatch
        )
    with pytest.raises(AssertionError):
        test_sampled_slabs_follow_the_listed_distribution()


def test_a_bound_inherited_from_too_low_is_caught(monkeypatch):
    bounded = Envelope._bounded

    def lowered(self, cells, aims):
        cells["bound"] -= 1
        return bounded(self, cells, aims)

    monkeypatch.setattr(Envelope, "_bounded", lowered)
    with pytest.raises(AssertionError):
        test_an_envelope_holds_each_copy_under_its_bound(
            (2, 32, 16), "sheet", 24, 10, 7, ordinary, monkeypatch
        )


@pytest.mark.parametrize("copies", [0, 1, 10**6])
@pytest.mark.parametrize("size", [(2, 8, 16), (3, 4, 4), (4, 4, 2)], ids=str)
def test_the_head_start_allows_for_every_slab_and_copy(size, copies, monkeypatch):
    """Theorem 6's N is at least the number of slabs, and under four times that."""
    monkeypatch.setattr(position, "plain_copies", lambda *_: copies)
    monkeypatch.setattr(position, "steps_until", lambda _, good_over_all: good_over_all)
    grid, width = twins.small_grid(*size), Fraction(3, 2)
    # With no room to spare, g is 1.
    bound = 1 / position.head_start(grid, width, width, Parameters.checked(1))

    def slabs(directions):
        return sum(len(twins.outs(grid, [], None, x, width)[0]) for x in directions)

    count = slabs(twins.lattice(grid)) + copies * slabs(twins.plain(grid))
    assert count <= bound < 4 * count


@pytest.mark.parametrize("dimension", [3, 4, 6])
def test_the_copies_depend_on_the_rung_and_not_on_the_rows(dimension, monkeypatch):
    grid, parameters = Grid(((0.0, 1.0),) * dimension), Parameters.checked(1, gamma=1)
    told = []

    def choose_position(width, cap, copies):
        told.append((width, cap, copies))
        return (), 0

    patch_by_name(monkeypatch, stages, "choose_position", choose_position)
    for rows in ([], np.eye(dimension).repeat(50, axis=0) * 2**20):
        for rung in range(4):
            monkeypatch.setattr(stages, "choose_rung", lambda *_, rung=rung: rung)
            stages.find_slab(twins.on_grid(grid, rows), parameters, Scripted())
    assert told[:4] == told[4:]
    widths, caps, copies = zip(*told[:4], strict=True)
    assert [math.ceil(width) for width in widths] == [12, 16, 23, 32]
    assert copies == tuple(position.plain_copies(grid, width) for width in widths)
    assert [count > 0 for count in copies] == [dimension > 3] * 2 + [False] * 2
    assert max(caps) - 1 == stages.worst_outside(grid, parameters)
