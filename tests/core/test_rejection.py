"""The rejection in `sample_slab` is exact, whatever the envelope, working set or basis.

One trial returns the slab (x, c) with probability

    mass of x's cell / total mass  ×  1 / places in the cell  ×  Pr[`accepted` gives c].

Most tests show, in fractions, that this is ratio**out times a constant. One compares frequencies
from the assembled sampler.
"""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core.queries import sample_slab
from dpwidth.core.queries.sample_slab import EnvelopeError, accepted, by_rejection
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Grid
from dpwidth.search.slab import Envelope, Run, Search
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.cases import cases, grids, settings
from support.laws import assert_follows, enumerate_law
from support.steering import SETTINGS, ordinary, skewed, starved


def proposals(envelope, cells, places, uniforms=None):
    """(trial, direction) for each trial that the float filter lets through."""
    return list(
        envelope.hopeful(cells, places, np.zeros(len(cells)) if uniforms is None else uniforms)
    )


def assert_bounds(envelope, cells, places, weigh):
    """No direction outweighs its bound, and no trial that can be accepted is filtered out."""
    trials, directions = map(list, zip(*proposals(envelope, cells, places), strict=True))
    shares = [weigh(x) / envelope.bound(cells[i]) for i, x in zip(trials, directions, strict=True)]
    assert max(shares) <= 1
    passed = proposals(envelope, cells[trials], places[trials], np.array(shares, float))
    assert len(passed) == len(trials)
    return directions


@settings
@grids
def test_an_envelope_holds_every_direction_once_under_its_bound(size, setting, monkeypatch):
    setting(monkeypatch)
    for grid, rows, person, rng in list(cases(size))[SETTINGS.index(setting) :: 3]:
        width = Fraction(int(rng.integers(1, 3 * grid.steps)), 5)
        ratio, cap = Fraction(int(rng.choice([1, 500, 900])), 1000), int(rng.choice([2, 6, 99]))
        weights = {
            x: twins.weight(twins.outs(grid, rows, person, x, width)[1], ratio, cap)
            for x in twins.lattice(grid)
        }
        envelope = Search(twins.on_grid(grid, rows, person)).envelope(width, ratio, cap)
        for refinements in (0, 1, 6):
            for _ in range(refinements):
                envelope.refine()
            boxes = [list(np.ndindex(*sides)) for sides in envelope.sizes.tolist()]
            cells = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
            places = np.array([place for box in boxes for place in box], np.int64)
            directions = assert_bounds(envelope, cells, places, weights.get)
            assert Counter(directions) == Counter(twins.lattice(grid))
            totals = [envelope.bound(cell) * len(box) for cell, box in enumerate(boxes)]
            assert len(set(map(Fraction, totals, envelope.masses.tolist()))) == 1


@pytest.mark.parametrize("spreads", [(1, 1e-7), (1, 1), (1, 1e-5, 1e-5), (1, 1, 1, 1e-6)], ids=str)
def test_envelopes_hold_at_full_size_where_floats_round(spreads):
    rng, dimension = np.random.default_rng(3), len(spreads)
    rotation = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
    rows = np.rint(rng.uniform(-1, 1, (200, dimension)) * spreads @ rotation * 2**25 + 2**25)
    search = Search(twins.on_grid(Grid(((-1.0, 1.0),) * dimension), rows))
    width, ratio, cap = Fraction(min(spreads) * 2**26), Fraction(1, 4), 40

    def weigh(x):
        return sum(run.length * ratio**run.out for run in search.offsets(x, width, cap))

    envelope = search.envelope(width, ratio, cap)
    for most in (10, 100, 1000):
        for _ in range(12):
            if len(envelope.masses) < most:
                envelope.refine()
        cells = rng.choice(len(envelope.masses), 60, p=envelope.masses / envelope.masses.sum())
        assert_bounds(envelope, cells, rng.integers(envelope.sizes[cells]), weigh)


@pytest.mark.parametrize("bound", [Fraction(7, 2), Fraction(100, 3), Fraction(10**6)])
def test_each_offset_is_accepted_with_exactly_its_share(bound, monkeypatch):
    monkeypatch.setattr(sample_slab, "UNIFORM_BITS", 8)
    runs, ratio = [Run(-3, 2, 9), Run(-1, 3, 1), Run(2, 1, 2), Run(3, 4, 30)], Fraction(5, 7)
    law = enumerate_law(
        lambda source: accepted(source.bits(8), runs, ratio, bound, source), "coin", depth=2
    )
    del law[None]
    assert law == {r.start + i: ratio**r.out / bound for r in runs for i in range(r.length)}


def test_a_weight_above_its_bound_releases_nothing():
    with pytest.raises(EnvelopeError):
        accepted(0, [Run(0, 4, 1)], Fraction(1, 2), 2 - Fraction(1, 10**9), Randomness(0))


def unrefined(monkeypatch):
    """One loose cell a face, for good."""
    monkeypatch.setattr(Envelope, "refine", lambda self: None)


def restless(monkeypatch):
    """A new envelope after every failed trial."""
    monkeypatch.setattr(Envelope, "batch", 1)


@pytest.mark.parametrize(
    ("dimension", "setting"),
    [(1, ordinary), (2, ordinary), (2, unrefined), (2, restless), (2, starved), (3, skewed)],
)
def test_sampled_slabs_follow_the_listed_distribution(dimension, setting, monkeypatch):
    """Three comparisons, each with a false-alarm rate of 1e-6."""
    setting(monkeypatch)
    grid, rng = twins.small_grid(dimension, 8, 2), np.random.default_rng(dimension)
    rows = twins.awkward_rows("sheet" if dimension > 1 else "scattered", grid, 9, rng)
    person = [0, 0, 1, 1, 2, 3, 4, 5, 6]
    points, terms = twins.on_grid(grid, rows, person), (Fraction(5, 2), Fraction(1, 2), 5)
    source = Randomness(4)
    draws = [by_rejection(Search(points), *terms, source) for _ in range(400)]
    law = twins.position_law(grid, rows, person, *terms)
    assert_follows(draws, law)
    # Coarser views of the same draws have more power against a bias in one part of the sampler.
    views = [lambda slab: slab[1], lambda slab: slab[0]]
    for view in views[: min(dimension, 2)]:
        marginal = Counter()
        for slab, chance in law.items():
            marginal[view(slab)] += chance
        assert_follows(map(view, draws), marginal)


def test_an_envelope_that_is_too_low_is_caught(monkeypatch):
    bounded = Envelope._bounded

    def lowered(*given):
        leaves = bounded(*given)
        leaves["bound"] -= 1 / 4
        return leaves

    monkeypatch.setattr(Envelope, "_bounded", lowered)
    with pytest.raises(AssertionError):
        test_an_envelope_holds_every_direction_once_under_its_bound(
            (2, 32, 16), ordinary, monkeypatch
        )


def test_a_skipped_full_pass_is_caught(monkeypatch):
    monkeypatch.setattr(WorkingSet, "exact", WorkingSet.profile)
    with pytest.raises(AssertionError):
        test_sampled_slabs_follow_the_listed_distribution(2, starved, monkeypatch)
