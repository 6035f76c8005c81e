"""Steering that is as wrong as it can be changes no answer, and breaks no envelope."""

from fractions import Fraction
from itertools import cycle

import numpy as np
import pytest

from dpwidth.geometry.grid import span
from dpwidth.points.passes.outermost import Gauge
from dpwidth.search.diameter import lengths
from dpwidth.search.diameter.steering import clusters, crowding, middle
from dpwidth.search.slab import Search, advice, packing
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.problem import stacked, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.steering import pacing, polishing, reduction, voting
from dpwidth.search.steering import clumps, outskirts
from dpwidth.search.steering.shape import Spread

from support import twins
from support.interpreting import interpret
from support.packed import pack

WILD = [np.nan, np.inf, -np.inf, 1e300, -1e18, 0.0, 0.0, 1e-320, 0.3, -7.0, 40.0]
seeds = pytest.mark.parametrize("seed", range(4))


def mislead(monkeypatch, dimension, seed):
    """Replace everything that an `advice` module asks."""
    rng, free = np.random.default_rng(seed), dimension - 1

    def wild(*shape):
        return rng.choice(WILD, shape)

    def hold_vote(problem, frame, cell, order, vote):
        for name in vote.dtype.names:
            vote[name] = wild(*vote[name].shape)

    def bases(*_):
        eye, lower = np.eye(free, dtype=int), np.eye(free, k=-1, dtype=int)
        yield 2 * eye, eye  # It skips every other direction.
        yield 0 * eye, eye
        yield eye[:1], eye
        yield eye + 2**61 * lower, eye - 2**61 * lower  # Its sums overflow.
        if seed % 2:
            yield eye + 3 * lower, eye - 3 * lower

    pivots = cycle([[0] * free, list(range(free))[::-1], []])
    advisers = {
        (Spread, "of"): lambda *_: Spread(wild(dimension), wild(dimension), wild(dimension)),
        (outskirts, "counts"): lambda *_: rng.integers(-2, 3, 2),
        (outskirts, "gauge"): lambda *_: Gauge(
            wild(dimension), wild(dimension, dimension), rng.integers(-(2**62), 2**62, dimension)
        ),
        (middle, "middle"): lambda *_: wild(dimension),
        (reduction, "bases"): bases,
        (reduction, "shear"): lambda *_: (next(pivots), wild(free, free)),
        (polishing, "polish"): lambda *_: wild(dimension),
        (advice, "SIFTED_FROM"): 2,
        (advice, "costliest"): lambda *_: int(rng.integers(-2, 8)),
        (advice, "fine_for"): lambda *_: float(wild()),
        (advice, "worth_packing"): lambda *_: rng.random() < 0.5,
        (packing, "_FEWEST_ROWS"): 0,
        (crowding, "busy"): lambda *_: rng.integers(-1, 9, 6),
        (clusters, "insides"): lambda *_: rng.integers(-2, 3, rng.integers(0, 30)),
        (outskirts, "stride"): lambda *_: rng.integers(-1, 9),
        (clumps, "stride"): lambda *_: rng.integers(-1, 9),
        (clumps, "ranks"): lambda *_: rng.integers(-3, 9, rng.integers(0, 30)),
        (clumps, "wanted"): lambda *_: rng.integers(-3, 9),
        (pacing, "batch"): lambda *_: int(rng.integers(-5, 1)),
        (pacing, "peak"): lambda *_: float(wild()),
        (pacing, "refinement"): lambda *_: pacing.Refinement(*wild(4)),
        (advice, "hold_vote"): hold_vote,
    }
    interpret(monkeypatch)
    for (owner, name), adviser in advisers.items():
        monkeypatch.setattr(owner, name, adviser)


def table(seed):
    grid, rng = twins.small_grid(3, 16, 2), np.random.default_rng(seed)
    rows = twins.awkward_rows(twins.KINDS[seed], grid, 16, rng)
    person = rng.integers(0, 9, len(rows)) if seed < 2 else None
    return grid, rows, person, twins.on_grid(grid, rows, person, blocks=2)


@seeds
def test_no_advice_changes_whether_a_slab_fits(seed, monkeypatch):
    mislead(monkeypatch, 3, seed)
    grid, rows, person, points = table(seed)
    for width in (Fraction(1, 2), Fraction(5)):
        least = twins.least_out(grid, rows, person, width)
        assert Search(points).fits(width, least)
        assert not Search(points).fits(width, least - 1)


@seeds
def test_no_advice_breaks_an_envelope(seed, monkeypatch):
    mislead(monkeypatch, 3, seed)
    grid, rows, person, points = table(seed)
    width, ratio, cap = Fraction(3), Fraction(1, 3), 7
    weights = {
        x: twins.weight(twins.outs(grid, rows, person, x, width)[1], ratio, cap)
        for x in twins.lattice(grid)
    }
    envelope = Search(points).envelope(width, ratio, cap)
    for _ in range(5):
        boxes = [list(np.ndindex(*sides)) for sides in envelope.sizes.tolist()]
        cells = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
        places = np.array([place for box in boxes for place in box], np.int64)
        found = list(envelope.hopeful(cells, places, np.zeros(len(cells))))
        assert sorted(x for _, x in found) == sorted(twins.lattice(grid))
        assert all(weights[x] <= envelope.bound(cells[trial]) for trial, x in found)
        assert envelope.batch > 0
        envelope.refine()


@seeds
def test_no_advice_changes_a_diameter(seed, monkeypatch):
    mislead(monkeypatch, 3, seed)
    monkeypatch.setattr(lengths, "_FIRST_ROWS", 1)
    monkeypatch.setattr(lengths, "_FIRST_LOOSE", -3)
    monkeypatch.setattr(lengths, "_MOST_DOUBTS", 3)
    grid, rows, _, points = table(seed)
    widths = [Fraction(k, 2) for k in range(1, 60)]
    fits = [all(np.ptp(rows @ x) <= span(x, w) for x in twins.lattice(grid)) for w in widths]
    assert lengths.Lengths(points, 2).first_fit(widths, [0] * len(widths)) == fits.index(True)


def test_a_basis_taken_on_trust_is_caught(monkeypatch):
    def trusting(self, face, basis, inverse, reach):
        self.vectors[face] *= basis[0, 0]
        return True

    monkeypatch.setattr(Bases, "adopt_basis", trusting)
    with pytest.raises(AssertionError):
        test_no_advice_breaks_an_envelope(0, monkeypatch)


def test_the_vote_writes_to_its_own_record_alone():
    """It and `worth_packing` are the only steering that is handed records in use."""
    grid, _, _, points = table(2)
    search = Search(points)
    search.fits(Fraction(1), 1)
    problem = search._problem()
    work, stack = (
        Scratch.of(problem),
        stacked(whole_faces(grid, search._bases, np.ones(3)), problem),
    )
    packs, vote = pack(problem, work, stack[0], 1.0, 3), work.votes[1]
    others = [stack, packs.packs, work.votes[:1], work.votes[2:], *problem[:-3]]
    others += [array for array in work if array is not work.votes]
    before = [array.tobytes() for array in others]
    voting.hold_vote(problem, work.frames[0], stack[0], work.order, vote)
    assert voting.costliest(vote, stack[0]) in (0, 1)
    assert voting.fine_for(problem, vote, 1.0) > 0
    assert pacing.worth_packing(packs.packs[0], 1, -9.0, 1.0)
    assert [array.tobytes() for array in others] == before
