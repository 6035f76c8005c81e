"""The diameter: its search against the definition, its cover, and its accuracy.

Every release is seeded. A check of the guarantee would fail for at most β = 0.001 of seeds; the
other limits are far outside the ranges measured in docs/benchmarks/box.md.
"""

import itertools
from bisect import bisect_left
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import dpwidth
from dpwidth.algorithms.diameter import Directions
from dpwidth.geometry.grid import span
from dpwidth.points.passes.extremes import Rows
from dpwidth.search import merging
from dpwidth.search.diameter import cones, lengths, spots
from dpwidth.search.diameter.lengths import Lengths
from dpwidth.search.diameter.steering import crowding

from support import twins


def shortest(heights, person, allowed):
    """The shortest interval that leaves out at most `allowed` people, by trying every one."""
    people = [heights[person == each] for each in np.unique(person)]
    if len(people) <= allowed:
        return 0
    lows, highs = np.array([(own.min(), own.max()) for own in people]).T
    out = ((lows < lows[:, None, None]) | (highs > highs[None, :, None])).sum(axis=2)
    return (highs - lows[:, None])[out <= allowed].min()


@pytest.mark.parametrize("starved", [False, True])
@pytest.mark.parametrize("kind", twins.KINDS)
@pytest.mark.parametrize(("size", "reach"), [(1, 1), (2, 9), (3, 3), (4, 1)])
def test_the_search_agrees_with_the_definition(size, reach, kind, starved, monkeypatch):
    monkeypatch.setattr(cones, "_FEW_DIRECTIONS", 2)
    if starved:
        monkeypatch.setattr(lengths, "_FIRST_ROWS", 1)
        monkeypatch.setattr("dpwidth.points.passes.outermost._SAMPLE", 7)
        monkeypatch.setattr(lengths, "_MOST_DOUBTS", 5)
    rng = np.random.default_rng([size, starved, twins.KINDS.index(kind)])
    for steps, by_person in itertools.product((12, 2**28), (False, True)):
        grid = twins.small_grid(size, steps, reach)
        rows = twins.awkward_rows(kind, grid, 50, rng)
        person = rng.integers(0, 15, len(rows)) if by_person else np.arange(len(rows))
        points = twins.on_grid(grid, rows, person if by_person else None, blocks=3)
        allowed = int(rng.integers(0, 4))
        needs = {x: shortest(rows @ x, person, allowed) for x in twins.lattice(grid)}
        tight = Fraction(max(need / np.linalg.norm(x) for x, need in needs.items()))
        # Lengths far from the answer, nearer than floats can tell, and at it.
        widths = [tight * (1 + Fraction(k, 10**12)) for k in (-(10**11), -1, 0, 1, 10**11)]
        fits = [all(need <= span(x, w) for x, need in needs.items()) for w in widths]
        assert Lengths(points, reach).first_fit(widths, [allowed] * 5) == fits.index(True)
        assert Lengths(points, reach).first_fit(widths, [-1, -5, -1, -1, 10**30]) == 4


@pytest.mark.parametrize("spread", [9, 60])
@pytest.mark.parametrize("allowed", [0, 1, 2, 6])
def test_busy_people_count_as_they_lie(spread, allowed, monkeypatch):
    """Two people have most of the farthest rows. With the smaller spread they are often inside."""
    monkeypatch.setattr(lengths, "_FIRST_ROWS", 8)
    monkeypatch.setattr(lengths, "_MOST_DOUBTS", 3)
    monkeypatch.setattr(lengths, "_MOST_ALARMS", 2)
    monkeypatch.setattr(crowding, "_MANY", 4)
    grid, rng = twins.small_grid(3, 128, 3), np.random.default_rng(allowed)
    rows = np.vstack([rng.integers(-8, 9, (60, 3)), rng.integers(-spread, spread + 1, (400, 3))])
    person = np.r_[np.arange(60), 60 + np.arange(400) % 2]
    needs = {x: shortest(rows @ x, person, allowed) for x in twins.lattice(grid)}
    widths = [Fraction(k, 4) for k in range(1, 900)]
    first = bisect_left(widths, True, key=lambda w: all(n <= span(x, w) for x, n in needs.items()))
    search = Lengths(twins.on_grid(grid, rows, person, blocks=2), 3)
    assert search.first_fit(widths, [allowed] * len(widths)) == first


@pytest.mark.parametrize("spread", [0, 1, 30])
@pytest.mark.parametrize("people", [3, 25, 300])
@pytest.mark.parametrize("allowed", [0, 2])
def test_ties_and_clusters_count_as_their_rows_do(allowed, people, spread, monkeypatch):
    monkeypatch.setattr(lengths, "_FIRST_ROWS", 1)
    monkeypatch.setattr(lengths, "_FIRST_LOOSE", 1)
    monkeypatch.setattr(lengths, "_MOST_DOUBTS", 1)
    grid, rng = twins.small_grid(3, 1024, 2), np.random.default_rng([allowed, people, spread])
    # The last two places have just too few rows to be held for sure, and just enough.
    place = np.repeat(np.arange(5), [130, 100, 60, allowed, allowed + 1])
    rows = (rng.integers(-99, 100, (5, 3)) * [[1], [1], [1], [4], [3]])[place]
    rows += rng.integers(-spread, spread + 1, rows.shape)
    person = np.arange(len(rows)) * people // len(rows)
    needs = {x: shortest(rows @ x, person, allowed) for x in twins.lattice(grid)}
    widths = [Fraction(k, 2) for k in range(1, 3000)]
    first = bisect_left(widths, True, key=lambda w: all(n <= span(x, w) for x, n in needs.items()))
    search = Lengths(twins.on_grid(grid, rows, person, blocks=2), 2)
    assert search.first_fit(widths, [allowed] * len(widths)) == first


@pytest.mark.parametrize("allowed", [3, 11, 25, 45, 59])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_small_ties_weigh_as_many_as_their_people(size, allowed, monkeypatch):
    monkeypatch.setattr(cones, "_FEW_DIRECTIONS", 2)
    grid, rng = twins.small_grid(size, 256, 3), np.random.default_rng([size, allowed])
    rows = rng.integers(-99, 100, (12, size))[rng.integers(0, 12, 90)]
    # Four people have several rows, some of them equal.
    person = np.r_[np.arange(60), rng.integers(0, 4, 30)]
    needs = {x: shortest(rows @ x, person, allowed) for x in twins.lattice(grid)}
    widths = [Fraction(k, 2) for k in range(1, 900)]
    first = bisect_left(widths, True, key=lambda w: all(n <= span(x, w) for x, n in needs.items()))
    search = Lengths(twins.on_grid(grid, rows, person, blocks=2), 3)
    assert search.first_fit(widths, [allowed] * len(widths)) == first
    cloud = cones.Cloud.of(Rows(rows, person, np.arange(90)), np.zeros(size, int))
    assert cloud.weights.sum() == 60
    assert len(cloud.weights) <= 12 + 4
    for x, need in needs.items():
        box = np.array([x, x])
        found = cloud.narrowed(box, allowed + 1).lengths(
            box[None], allowed, spots.Spots.at(rows[:0])
        )
        assert found.clip(min=0) == pytest.approx(need / np.linalg.norm(x), abs=1e-9)


def test_points_that_share_a_key_are_not_tied(monkeypatch):
    monkeypatch.setattr(merging, "_mixed", lambda values: values)
    rows = np.array([(0, 1), (1, 0), (0, 1), (5, 5), (5, 5), (7, 2), (2, 7)])
    shared, merged = spots.tied(Rows(rows, np.array([0, 1, 2, 3, 3, 4, 5]), np.arange(7)), 2)
    assert (shared.tolist(), np.flatnonzero(merged).tolist()) == ([[0, 1]], [0, 2])


@pytest.mark.parametrize("size", [4, 5, 6])
@pytest.mark.parametrize("kind", ["outliers to one side", "two ties", "one-hot", "clusters"])
def test_awkward_rows_take_little_work(kind, size, monkeypatch):
    """The work is counted in directions scored over all the rows, and in rows held one by one."""
    grid, rng = twins.small_grid(size, 2**28, 2), np.random.default_rng(size)
    corners = 2**26 * np.eye(size, dtype=int)
    rows, length = {
        "outliers to one side": (
            np.pad(rng.integers(1, 2**26, (20, size)), [(0, 9999), (0, 0)]),
            0,
        ),
        "two ties": (np.repeat(corners[:2], 20, axis=0), 0),
        "one-hot": (np.repeat(corners, 9999, axis=0), 2**26.5),
        "clusters": (
            corners.repeat(9999, axis=0) + rng.integers(99, size=(9999 * size, size)),
            2**26.5,
        ),
    }[kind]
    scored, profiles = [], Lengths._profiles

    def counted(self, directions, depth):
        scored.extend(directions)
        assert len(scored) < 100
        return profiles(self, directions, depth)

    monkeypatch.setattr(Lengths, "_profiles", counted)
    search, widths = (
        Lengths(twins.on_grid(grid, rows, None), 2),
        [Fraction(2**k) for k in range(29)],
    )
    assert search.first_fit(widths, [30] * 29) == bisect_left(widths, length)
    assert len(search._cloud.radii) < 5000


@pytest.mark.parametrize("size", [1, 2, 4, 6])
def test_the_crowded_directions_are_those_with_too_many_rows_out(size):
    rng = np.random.default_rng(size)
    rows, box = rng.integers(-99, 100, (200, size)), cones.faces(size, 2)[0]
    cloud = cones.Cloud.of(Rows(rows, np.arange(200), np.arange(200)), np.zeros(size, int))
    xs = np.array(list(itertools.product(*map(range, box[0], box[1] + 1))))
    out = (abs(xs @ rows.T) > 80.123 * np.linalg.norm(xs, axis=1)[:, None]).sum(axis=1)
    for allowed in (int(np.median(out)), out.min() - 1, out.max()):
        crowded = xs[out > allowed]
        assert np.array_equal(cloud.crowded(box, allowed, 80.123, len(crowded)), crowded)
    assert cloud.crowded(box, -1, 80.123, len(xs) - 1) is None


@pytest.mark.parametrize(("size", "reach"), [(1, 1), (2, 200), (3, 9), (5, 2)])
def test_splitting_the_faces_lists_each_direction_once(size, reach):
    pending, found = list(cones.faces(size, reach)), []
    while pending:
        low, high = box = pending.pop()
        if (low == high).all():
            found += [tuple(low), tuple(-low)]
        else:
            pending.extend(cones.split(box))
    cube = itertools.product(range(-reach, reach + 1), repeat=size)
    assert sorted(found) == [x for x in cube if max(map(abs, x)) == reach]


@pytest.mark.parametrize("gamma", ["0.0001", "0.05", "1"])
@pytest.mark.parametrize("size", range(1, 7))
def test_every_direction_is_near_the_cover(size, gamma):
    cover = Directions.of(size, Fraction(gamma))
    assert cover.secant * (1 + Fraction(gamma) / 4) < 1 + Fraction(gamma)
    units = np.random.default_rng(size).normal(size=(5000, size))
    units[0] = [cover.reach] + [0.5] * (size - 1)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    nearest = np.rint(units / abs(units).max(axis=1, keepdims=True) * cover.reach)
    cosines = (units * nearest).sum(axis=1) / np.linalg.norm(nearest, axis=1)
    assert cosines.min() * float(cover.secant) >= 1 - 1e-12


@pytest.mark.parametrize("size", range(1, 7))
def test_crowded_spots_bracket_the_true_diameter(size):
    spots = np.random.default_rng(size).uniform(-1, 1, (6, size))
    found = dpwidth.diameter(np.repeat(spots, 1000, axis=0), [(-50, 90)] * size, 1, seed=size)
    assert found.max_outside < 1000
    assert pdist(spots).max() <= found.diameter <= 1.05 * pdist(spots).max() + found.resolution
    assert found.resolution <= 140 * 2**-22


def test_a_thin_block_is_measured_within_six_percent():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    points = rng.uniform(-0.5, 0.5, (50_000, 3)) * [1, 0.01, 0.0001] @ turn
    assert 0.94 <= dpwidth.diameter(points, [(-1, 1)] * 3, 1, seed=1).diameter <= 1.06


def test_outliers_and_busy_people_are_ignored():
    rng = np.random.default_rng(2)
    points = np.vstack([rng.uniform(0, 1, (5000, 1)), rng.uniform(-99, 99, (5000, 1))])
    person = np.concatenate([np.arange(5000), 5000 + np.arange(5000) % 300])
    ignoring = dpwidth.diameter(points, [(-99, 99)], 1, person=person, outliers=300, seed=2)
    assert 0.9 < ignoring.diameter <= 1.05 + ignoring.resolution
    assert dpwidth.diameter(points, [(-99, 99)], 1, person=person, seed=2).diameter > 100


@pytest.mark.parametrize("points", [np.empty((0, 2)), [[1, 1]], [[0.5, 1]] * 9000, [[np.nan, 0]]])
@pytest.mark.parametrize("side", [1, 1e306])
def test_degenerate_rows_have_no_length(points, side):
    found = dpwidth.diameter(points, [(-side, side)] * 2, 1, seed=3)
    assert 0 < found.diameter <= found.resolution
