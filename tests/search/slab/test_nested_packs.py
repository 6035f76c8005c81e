"""Both stages against brute force, when packs lie within packs and tallies settle people.

A wrong count seldom decides an answer, so each new pack is checked as well: at no slab of its cell
may its settled people and its rows count more than are outside.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.geometry.grid import span
from dpwidth.search.slab import branching, packing, refining, sifting
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.packs import Packs
from dpwidth.search.slab.probe import Weights
from dpwidth.search.slab.problem import Problem, stacked, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.interpreting import interpret
from support.packed import pack_eagerly, tally_always

#: The reach, and the sides of a box of directions.
BOXES = {"plane": (120, [96]), "four": (40, [4, 4, 5]), "six": (40, [3, 2, 2, 2, 3])}
WIDTHS, PEOPLE, CAP = [Fraction(1500), Fraction(1400), Fraction(1150)], 300, 170


class World:
    """Even rows with ties, some of them far out, and a box of directions on the first face."""

    def __init__(self, box):
        reach, sides = BOXES[box]
        dimension, rng = len(sides) + 1, np.random.default_rng(sides)
        self.grid, self.bases = twins.small_grid(dimension, 2**14, reach), Bases.plain(dimension)
        rows = rng.uniform(-1300, 1300, (250, dimension))
        rows[::9, 1:] *= 3
        self.rows = np.rint(rows).astype(np.int64).clip(-(2**13), 2**13)[np.arange(PEOPLE) % 250]
        self.problem = Problem.of(
            WorkingSet(twins.on_grid(self.grid, self.rows), PEOPLE), self.bases
        )
        self.low = rng.integers(-reach // 2, 0, dimension - 1)
        self.t = self.low + np.array(list(np.ndindex(*sides)))
        self.x = [(reach, *t) for t in self.t.tolist()]

    def box(self):
        cells = whole_faces(self.grid, self.bases, np.ones(self.grid.dimension))[:1]
        cells["low"][0, : len(self.low)], cells["high"][0, : len(self.low)] = self.t[0], self.t[-1]
        return cells

    def within(self, cell):
        free = len(self.low)
        inside = (cell["low"][:free] <= self.t) & (self.t <= cell["high"][:free])
        return [self.x[i] for i in np.flatnonzero(inside.all(axis=1))]


world_of = cache(World)


def beyond(tops, bottoms, x, width, offsets):
    """At each offset, how many of the first rows are above the slab and of the second below it."""
    above = len(tops) - np.sort(tops @ x).searchsorted(offsets + span(x, width), "right")
    return above + np.sort(bottoms @ x).searchsorted(offsets)


@cache
def scores(box, x, width):
    """The offsets from which the score changes, and the scores from there on. All those before
    the first, and from the last on, leave out everyone."""
    rows = world_of(box).rows
    offsets = np.unique([rows @ x - span(x, width), rows @ x + 1])
    return offsets, beyond(rows, rows, x, width, offsets)


def log_weight(box, x):
    offsets, outs = scores(box, x, WIDTHS[0])
    every = 2 * world_of(box).grid.radius(x) + span(x, WIDTHS[0]) + 1
    lengths = np.append(np.diff(offsets), every - np.ptp(offsets))
    return math.log2(lengths @ 0.5 ** np.minimum(outs, CAP))


def watch(monkeypatch, box, questions, blocks, fault):
    """Pack after each split, and check each pack. `questions(cell)` are the widths still open in
    a cell, each with the score from which a slab no longer matters. Returns what happened."""
    interpret(monkeypatch, fault)
    tally_always(monkeypatch, blocks)
    pack_eagerly(monkeypatch, 1)
    # So that a tally leaves some rows uncounted.
    monkeypatch.setattr(packing, "_ROWS_A_RANK", 1)
    monkeypatch.setattr(packing, "_EXTRA_ROWS", -10)
    world, repack, seen = world_of(box), packing.repack, Counter()

    def checked(problem, work, packs, cell, depth, shortfall):
        outer, before, lists = packs.packs[cell.packs - 1].copy(), cell.settled, []
        repack(problem, work, packs, cell, depth, shortfall)
        pack = packs.packs[cell.packs - 1]
        assert cell.settled < cell.deepest + (cell.widest < np.inf), "wrong depth"
        # Waiting parts still need the outer pack and the outer lists.
        assert not cell.tallied or pack.starts[0] >= outer.ends[1], "wrong place"
        assert cell.first + cell.kept.max() <= cell.free <= work.order.shape[1], "wrong place"
        for side, (start, end) in enumerate(zip(pack.starts, pack.ends, strict=True)):
            rows = work.order[side, cell.first :][: cell.kept[side]]
            people = problem.counts[problem.person[rows]]
            if cell.tallied:
                rows, people = (packs.blocks[start:end][key].ravel() for key in ("rows", "people"))
            lists.append(
                problem.points[rows.repeat(people), : world.grid.dimension].astype(np.int64)
            )
        for x in world.within(cell):
            for width, limit in questions(cell):
                offsets, outs = scores(box, x, width)
                counts = cell.settled + beyond(*lists, x, width, offsets)
                assert (np.minimum(counts, limit) <= outs).all(), "wrong count"
        seen["packed" if cell.tallied else "handed back"] += 1
        seen["settled twice over"] += cell.settled > before > 0
        seen["uncounted"] += (outer.likely < outer.ends).any()
        seen["in a group"] += cell.members[1] - cell.members[0] > 1

    for module in (sifting, refining):
        monkeypatch.setattr(module, "repack", checked)
    return seen


def stage_1(monkeypatch, box, blocks=None, fault=(None,)):
    """Search the box to the end. Every direction that fits any query must be offered."""
    world = world_of(box)
    least = np.array([[scores(box, x, w)[1].min() for w in WIDTHS] for x in world.x])
    allowed = np.sort(least, axis=0)[[8, 4, 8], range(3)]
    assert (np.diff(allowed) > 0).all()

    def questions(cell):
        pairs = zip(WIDTHS, allowed, strict=True)
        return [(w, k + 1) for w, k in pairs if w <= cell.widest and k <= cell.deepest]

    seen = watch(monkeypatch, box, questions, blocks, fault)
    problem, size, offered = world.problem, 1, set()
    terms = problem, Scratch.of(problem), Packs.of(problem), stacked(world.box(), problem)
    while size:
        size, hopeful = branching._descend(*terms, size, np.array(WIDTHS, float), allowed)
        if hopeful:
            offered.add(tuple(terms[1].frames[0].middle[: world.grid.dimension].tolist()))
    fitting = {world.x[i] for i in np.flatnonzero((least <= allowed).any(axis=1))}
    assert fitting <= offered, "wrong answer"
    seen["refuted"] = len(world.x) - len(offered)
    return seen


def stage_2(monkeypatch, box, blocks=None, fault=(None,)):
    """Refine the box, then its parts in groups. They hold each direction once, under a bound."""
    world = world_of(box)
    true = {x: log_weight(box, x) for x in world.x}
    seen = watch(monkeypatch, box, lambda cell: [(WIDTHS[0], cell.deepest)], blocks, fault)
    offsets = math.log2(4 * world.grid.reach * WIDTHS[0])
    weights, cells = (
        Weights(float(WIDTHS[0]), 0.5 ** np.arange(CAP + 1), -1.0, offsets),
        world.box(),
    )
    # At the second target no slab matters.
    for above in (6, 60, -2):
        given, cells["target"] = cells.copy(), max(true.values()) + above
        cells, _ = refining.refined(world.problem, weights, cells, refining.Aims(0.0, 6.0))
        held = [(x, cell) for cell in cells for x in world.within(cell)]
        assert sorted(x for x, _ in held) == world.x
        assert all(true[x] < cell.bound for x, cell in held), "wrong bound"
        parents = cells["members"][:, 0]
        assert (np.diff(parents) >= 0).all()
        assert (given["low"][parents] <= cells["low"]).all()
        assert (cells["high"] <= given["high"][parents]).all()
    seen["tight"] = sum(true[x] > cell.bound - 3 for x, cell in held if cell.tallied)
    return seen


stages = pytest.mark.parametrize("stage", [stage_1, stage_2])


@stages
@pytest.mark.parametrize("box", BOXES)
def test_nested_packs_agree_with_brute_force(stage, box, monkeypatch):
    seen = stage(monkeypatch, box)
    assert seen["settled twice over"]
    assert seen["uncounted"] or box != "plane"
    assert seen["refuted"] if stage is stage_1 else seen["in a group"] and seen["tight"]


@stages
def test_a_part_is_ranked_again_when_the_room_runs_out(stage, monkeypatch):
    seen = stage(monkeypatch, "plane", blocks=52)
    assert seen["handed back"]
    assert seen["packed"]


@pytest.mark.parametrize("dimension", [4, 6])
def test_a_dive_at_full_size_keeps_a_direction_that_just_fits(dimension, monkeypatch):
    """Only the part that holds it is followed, from the whole face through packs far finer than
    single precision."""
    interpret(monkeypatch)
    pack_eagerly(monkeypatch, 3)
    monkeypatch.setattr(branching, "EFFORT", 1)
    grid, rng = twins.small_grid(dimension, 2**28, 2**32), np.random.default_rng(dimension)
    rows = (rng.standard_t(2, (PEOPLE, dimension)) * 2**20 + 2**26).astype(np.int64)
    rows, t = rows.clip(-(2**27), 2**27), rng.integers(-(2**32), 2**32, dimension - 1)
    x, bases, allowed = (2**32, *t.tolist()), Bases.plain(dimension), 100
    heights = np.sort(rows @ x)
    width = (heights[-allowed - 1 :] - heights[: allowed + 1]).min() / math.hypot(*x)
    query = np.array([width * (1 + 2.0**-50)]), np.array([allowed])
    problem = Problem.of(WorkingSet(twins.on_grid(grid, rows), PEOPLE), bases)
    work, packs = Scratch.of(problem), Packs.of(problem)
    stack = stacked(whole_faces(grid, bases, np.zeros(dimension))[:1], problem)
    cell, deepest = stack[0], 0
    while (cell.low < cell.high).any():
        assert branching._descend(problem, work, packs, stack, 1, *query)[0] == 2
        stack[0] = stack[int((t > cell.high[: len(t)]).any())]
        deepest = max(deepest, cell.packs)
    assert branching._descend(problem, work, packs, stack, 1, *query) == (0, True)
    assert deepest > 8


#: In either stage: settling a bucket too low on each side, or as if one person fewer could be
#: out, or by a row's height; and keeping a settled row.
SHARED = [
    ("mark_sure", "stretch + 1", "stretch"),
    ("mark_sure", "stretches - stretch", "stretches - stretch - 1"),
    ("mark_sure", "stretch) <= allowed", "stretch) < allowed"),
    ("repack", "people * (bound >= sure)", "people * (bound + block.slacks[i] >= sure)"),
    ("repack", "(bound < sure) & ", ""),
]
FAULTS = [
    *((stage, *fault) for stage in (stage_1, stage_2) for fault in SHARED),
    (stage_1, "sift", "range(low, high + 1)", "range(low, low + 1)"),
    (stage_1, "sift", "range(low, high + 1)", "range(high, high + 1)"),
    (stage_1, "sift", "mark_sure(tally, gap,", "mark_sure(tally, 2 * gap,"),
    (stage_1, "_still_open", "out <= allowed[query]", "out < allowed[query]"),
    (stage_1, "pack_cell", ".ends[1] if", ".starts[0] if"),
    (stage_1, "repack", "cell.free += max(", "max("),
    (stage_2, "tally_rest", "np.float32(1 - 2 * side)", "np.float32(9)"),
    (stage_2, "_by_tally", "depth - 1", "depth - 2"),
    (stage_2, "_by_tally", "cell.settled, least", "2 * cell.settled, least"),
    (stage_2, "repack", "tally.sure[0] == 0", "False"),
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda f: " ".join([f[0].__name__, *f[1:]]))
def test_a_fault_in_a_nested_pack_is_caught(fault, monkeypatch):
    with pytest.raises(AssertionError, match=r"^wrong"):
        fault[0](monkeypatch, "plane", fault=fault[1:])
