"""Tallies and folded tallies, against rankings and against brute force."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.search.slab import packing, tallying
from dpwidth.search.slab.bases import AXES, Bases
from dpwidth.search.slab.cells import examine
from dpwidth.search.slab.counting import gap_between
from dpwidth.search.slab.folding import folded_weight
from dpwidth.search.slab.packs import BUCKETS
from dpwidth.search.slab.problem import Problem, stacked, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.interpreting import interpret
from support.packed import pack

dimensions = pytest.mark.parametrize("dimension", [3, 5, 6])


class Packed:
    """A box of directions on the first face, ready for tallies of its parts."""

    def __init__(self, grid, rows, low, high, width, depth):
        bases, self.free, self.width = Bases.plain(grid.dimension), grid.dimension - 1, width
        self.problem = problem = Problem.of(WorkingSet(twins.on_grid(grid, rows), len(rows)), bases)
        self.work, self.depth = Scratch.of(problem), depth
        self.stack = stacked(whole_faces(grid, bases, np.ones(grid.dimension))[:1], problem)
        cell = self.stack[0]
        cell["low"][: self.free], cell["high"][: self.free], cell["deepest"] = low, high, depth
        self.packs = pack(problem, self.work, cell, width, depth)
        self.pack, self.tally = self.packs.packs[0], self.packs.tallies[0]

    def part(self, low, high):
        self.stack[1] = self.stack[0]
        self.stack[1]["low"][: self.free], self.stack[1]["high"][: self.free] = low, high
        return self.stack[1]

    def compare(self, low, high, width, tolerance):
        """A part's tallies lie between its ranking's counts at each edge and just above it."""
        problem, work, part = self.problem, self.work, self.part(low, high)
        norm, _, _ = tallying.tally_over(problem, work, self.packs, part, width, 1.0)
        examine(problem, work, part, width, int(problem.counts.sum()), 1.0)
        shift = part["drift"][: self.free] @ ((low + high) // 2 - self.pack.origin[: self.free])
        unit, rise = self.pack.unit, gap_between(self.width, width, norm) / 2
        bases = self.pack.bases + rise + [shift, -shift]
        assert self.tally.apart == pytest.approx(-bases.sum() / unit)
        for side, found in enumerate(work.found):
            heights = (work.best[side, :found] - bases[side]) / unit
            counts, edges = problem.counts[work.who[side, :found]], np.arange(BUCKETS + 1)[:, None]
            tallies = self.tally.counts[side, : BUCKETS + 1]
            assert (tallies <= (heights >= edges) @ counts).all(), "too high"
            assert (tallies >= (heights >= edges + tolerance) @ counts).all()


def tied(dimension):
    """A grid, rows with ties, and a source of more numbers."""
    grid, rng = twins.small_grid(dimension, 64, 24), np.random.default_rng(dimension)
    rows = np.rint(rng.normal(3, 6, (40, dimension))).astype(int)[rng.integers(0, 40, 60)]
    return grid, rows, rng


def weight(grid, rows, x, width, cap):
    return (0.25 ** np.minimum(twins.outs(grid, rows, None, x, Fraction(width))[1], cap)).sum()


@dimensions
def test_a_tally_counts_the_bounds_that_a_ranking_lists(dimension):
    grid, rows, rng = tied(dimension)
    start = rng.integers(-20, 12, dimension - 1)
    packed = Packed(grid, rows, start, start + 7, 14.0, 30)
    for width in (14.0, 12.5) * 4:
        low = start + rng.integers(0, 5, dimension - 1)
        packed.compare(low, low + rng.integers(0, 4, dimension - 1), width, 0.01)


@dimensions
def test_an_interpreted_tally_passes_without_a_fault(dimension, monkeypatch):
    interpret(monkeypatch, ("_place", "height - slack", "height - slack"))
    test_a_tally_counts_the_bounds_that_a_ranking_lists(dimension)


@pytest.mark.parametrize(
    "fault",
    [
        (5, "_place", "d3 * p[3, i]", "0"),
        (6, "_place", "d4 * p[4, i]", "0"),
        (5, "_place", "h3 * abs(p[3, i] - a3)", "0"),
        (6, "_place", "h4 * abs(p[4, i] - a4)", "0"),
        (3, "_count", "+= block.people[i]", "+= 2"),
        (3, "tally_over", "1 - 2 * side", "1"),
        (3, "tally_over", "frame.lift + tally.rise", "frame.lift"),
    ],
    ids=str,
)
def test_a_fault_in_the_tally_is_caught(fault, monkeypatch):
    interpret(monkeypatch, fault[1:])
    with pytest.raises(AssertionError):
        test_a_tally_counts_the_bounds_that_a_ranking_lists(fault[0])


@pytest.mark.parametrize("seed", range(4))
def test_single_precision_counts_nobody_too_high(seed):
    """Far rows lie near one direction's slab, so terms of millions of buckets cancel there."""
    grid, rng = twins.small_grid(3, 2**28, 2**32), np.random.default_rng(seed)
    t = rng.integers(-(2**30), 2**30, 2)
    far = rng.integers(-(2**27), 2**27, (30, 2))
    rows = np.vstack(
        [np.c_[-(far @ t) // 2**32 + np.arange(-30, 30, 2), far], rng.integers(-9, 10, (60, 3))]
    )
    Packed(grid, rows, t - 2**28, t + 2**24, 40.0, 20).compare(t, t, 40.0, np.inf)


def test_a_tally_without_a_margin_for_rounding_is_caught(monkeypatch):
    interpret(monkeypatch)
    for module in (packing, tallying):
        monkeypatch.setattr(module, "ROUNDING", 0.0)
    monkeypatch.setattr(packing, "_fill", packing._fill.py_func)
    with pytest.raises(AssertionError, match="too high"):
        [test_single_precision_counts_nobody_too_high(seed) for seed in range(4)]


@dimensions
@pytest.mark.parametrize("cap", [12, 30, 70])
def test_a_tallied_weight_bounds_each_direction_of_a_part(dimension, cap):
    grid, rows, rng = tied(dimension)
    start, powers = rng.integers(-20, 12, dimension - 1), 0.25 ** np.arange(cap + 1)
    packed, shares = Packed(grid, rows, start, start + 3, 14.0, cap), []
    for sides in np.eye(dimension, dimension - 1, dtype=int).repeat(2, axis=0):
        low = start + rng.integers(0, 3, dimension - 1)
        part = packed.part(low, low + sides)
        _, offsets, _ = tallying.tally_over(
            packed.problem, packed.work, packed.packs, part, 14.0, 1.0
        )
        unit = packed.pack.unit
        bound = 2 ** tallying.tallied_weight(packed.tally, unit, powers, -2.0, cap, offsets)[0]
        for t in (low, low + sides):
            shares.append(weight(grid, rows, (24, *t.tolist()), 14, cap) / bound)
    assert 0.1 < max(shares) <= 1


@dimensions
@pytest.mark.parametrize("width", [0.125, 1.0, 14.0, 200.0])
@pytest.mark.parametrize("cap", [12, 70])
def test_a_folded_weight_bounds_a_direction(dimension, width, cap):
    """The thinnest slabs wind the rows round the ring many times, and the widest holds them all."""
    grid, rows, rng = tied(dimension)
    problem = Problem.of(WorkingSet(twins.on_grid(grid, rows), len(rows)), Bases.plain(dimension))
    work, powers, shares = Scratch.of(problem), 0.25 ** np.arange(cap + 1), []
    for t in rng.integers(-24, 25, (8, dimension - 1)).tolist():
        x = np.pad(np.array([24, *t], float), (0, AXES - dimension))
        bound = 2 ** folded_weight(problem, work, x, width, powers, -2.0)
        shares.append(weight(grid, rows, (24, *t), width, cap) / bound)
    assert (0.1 if width > 1 else 0) < max(shares) <= 1
