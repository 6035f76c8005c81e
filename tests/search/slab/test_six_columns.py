"""Brute force in five and six dimensions, where the last terms of the unrolled kernels count."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.search.slab import Search, cells, probe
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.counting import log_weight
from dpwidth.search.slab.problem import Problem, stacked, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.interpreting import interpret

RATIO, CAP = Fraction(1, 4), 6
dimensions = pytest.mark.parametrize("dimension", [5, 6])
seeds = pytest.mark.parametrize("seed", range(4))


def weight(scores):
    return (float(RATIO) ** np.minimum(scores, CAP)).sum()


@cache
def world(dimension, seed):
    """Points near a hyperplane that leans on every column, a width, and each direction's scores.

    The rows are longest along one of the last two columns, so that its terms weigh most.
    """
    grid, rng = twins.small_grid(dimension, 32, 1), np.random.default_rng([dimension, seed])
    normal = rng.choice([-1, 1], dimension)
    rows = rng.integers(-4, 5, (14, dimension))
    rows[:, -1 - seed % 2] *= 3
    rows[3:, 0] -= normal[0] * (rows[3:] @ normal)
    rows, person = rows.clip(-16, 16), rng.integers(0, 11, 14) if seed > 1 else None
    width = Fraction(int(rng.integers(1, 9)), 3)
    scores = {x: twins.outs(grid, rows, person, x, width)[1] for x in set(twins.lattice(grid))}
    return twins.on_grid(grid, rows, person), width, scores


@dimensions
@seeds
def test_fits_equals_brute_force(dimension, seed):
    points, width, scores = world(dimension, seed)
    least = min(int(each.min()) for each in scores.values())
    assert Search(points).fits(width, least)
    assert not Search(points).fits(width, least - 1)


@dimensions
@seeds
def test_an_envelope_holds_every_direction_once_under_its_bound(dimension, seed):
    points, width, scores = world(dimension, seed)
    weights = {x: weight(each) for x, each in scores.items()}
    envelope = Search(points).envelope(width, RATIO, CAP)
    for _ in range(3):
        for _ in range(3):
            envelope.refine()
        boxes = [list(np.ndindex(*sides)) for sides in envelope.sizes.tolist()]
        chosen = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
        places = np.array([place for box in boxes for place in box], np.int64)
        trials, found = zip(*envelope.hopeful(chosen, places, np.zeros(len(chosen))), strict=True)
        assert sorted(found) == sorted(twins.lattice(points.grid))
        chosen, places = chosen[list(trials)], places[list(trials)]
        bounds = np.array([float(envelope.bound(cell)) for cell in range(len(boxes))])
        shares = np.array([weights[x] for x in found]) / bounds[chosen]
        assert shares.max() <= 1
        assert len(list(envelope.hopeful(chosen, places, shares))) == len(found)


@dimensions
@seeds
def test_a_short_line_of_directions_is_bounded(dimension, seed):
    """A cell with one long side has a tight bound, which hides no wrong term."""
    points, width, scores = world(dimension, seed)
    rng, bases = np.random.default_rng(seed), Bases.plain(dimension)
    problem = Problem.of(WorkingSet(points, CAP), bases)
    work, powers = Scratch.of(problem), float(RATIO) ** np.arange(CAP + 1)
    for x in sorted(scores, key=lambda x: -weight(scores[x]))[:40]:
        face, side = x.index(1), rng.integers(dimension - 3, dimension - 1)
        cell = stacked(whole_faces(points.grid, bases, np.zeros(dimension)), problem)[face]
        cell["low"][: dimension - 1] = cell["high"][: dimension - 1] = np.delete(x, face)
        cell["low"][side], cell["high"][side] = max(-1, cell["low"][side] - 1), 1
        _, offsets = cells.examine(problem, work, cell, float(width), CAP, 1.0)
        assert weight(scores[x]) <= 2 ** log_weight(work, powers, -2.0, CAP, offsets)
        padded = np.pad(np.array(x, float), (0, 6 - dimension))
        offsets = probe.rank_along(problem, work, padded, float(width), CAP)
        assert weight(scores[x]) <= 2 ** log_weight(work, powers, -2.0, CAP, offsets)


@dimensions
def test_interpreted_kernels_pass_without_a_fault(dimension, monkeypatch):
    interpret(monkeypatch)
    for seed in range(4):
        test_a_short_line_of_directions_is_bounded(dimension, seed)


FAULTS = [
    (5, "rank_over", "x4 * p[i, 4]", "0"),
    (6, "rank_over", "x5 * p[i, 5]", "0"),
    (6, "rank_over", "x5 * p[i, 5]", "x5 * p[i, 4]"),
    (5, "rank_over", "sign * m[4]", "m[4]"),
    (6, "rank_over", "sign * m[5]", "m[5]"),
    (5, "rank_over", "h3 * abs(q[i, 3] - a3)", "0"),
    (6, "rank_over", "h4 * abs(q[i, 4] - a4)", "0"),
    (6, "rank_over", "q[i, 4]", "q[i, 3]"),
    (5, "rank_along", "x4 * p[i, 4]", "0"),
    (6, "rank_along", "x5 * p[i, 5]", "0"),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_fault_in_the_last_terms_is_caught(fault, monkeypatch):
    dimension, *edit = fault
    interpret(monkeypatch, edit)
    with pytest.raises(AssertionError):
        [test_a_short_line_of_directions_is_bounded(dimension, seed) for seed in range(4)]
