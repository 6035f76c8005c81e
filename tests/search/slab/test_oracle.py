"""The search's answers against brute force on shrunken grids, and against Shapely at full size."""

from fractions import Fraction

import numpy as np
import pytest
import shapely

from dpwidth.geometry.grid import Grid
from dpwidth.search.slab import Search
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.cases import cases, count_twice, grids, settings
from support.steering import ordinary, starved

PLANE = (2, 32, 16)


def some_widths(grid, rng):
    """Rising widths. The whole ones put rows exactly on the hyperplanes."""
    sevenths = rng.integers(1, 7 * grid.steps, 3).tolist()
    return sorted({Fraction(1, 3), Fraction(2), *(Fraction(k, 7) for k in sevenths)})


@settings
@grids
def test_fits_equals_brute_force(size, setting, monkeypatch):
    setting(monkeypatch)
    for grid, rows, person, rng in cases(size):
        points, widths = twins.on_grid(grid, rows, person, blocks=1), some_widths(grid, rng)
        least = np.array([twins.least_out(grid, rows, person, width) for width in widths])
        reused = Search(points)
        for width, out in zip(widths, least.tolist(), strict=True):
            assert not Search(points).fits(width, out - 1)
            assert reused.fits(width, out)
        for _ in range(3):
            allowed = least + rng.integers(-3, 2, len(widths))
            first = [*(least <= allowed), True].index(True)
            assert Search(points).first_fit(widths, allowed.tolist()) == first


@settings
@grids
def test_offsets_equal_brute_force(size, setting, monkeypatch):
    setting(monkeypatch)
    for grid, rows, person, rng in cases(size):
        search, directions = Search(twins.on_grid(grid, rows, person, 2)), twins.lattice(grid)
        for width in some_widths(grid, rng):
            x, cap = directions[rng.integers(len(directions))], int(rng.choice([1, 3, 8, 99]))
            offsets, scores = twins.outs(grid, rows, person, x, width)
            runs = search.offsets(x, width, cap)
            listed = [(run.start + i, run.out) for run in runs for i in range(run.length)]
            # As arrays: on CI, pytest takes minutes to explain how two long lists differ.
            assert np.array_equal(listed, np.column_stack([offsets, np.minimum(scores, cap)]))


@pytest.mark.parametrize("setting", [ordinary, starved])
@pytest.mark.parametrize("kind", ["strip", "cloud", "ring", "triangle", "dirty"])
def test_the_width_at_full_size_is_shapelys(kind, setting, monkeypatch):
    """To a hundredth of a step, less what rounding the direction to the lattice can add."""
    setting(monkeypatch)
    rng = np.random.default_rng(len(kind))
    turns = rng.uniform(0, 2 * np.pi, 3000)
    shape = {
        "strip": rng.uniform(-1, 1, (3000, 2)) * [1, 1e-4],
        "cloud": rng.normal(0, 0.2, (3000, 2)),
        "ring": np.column_stack([np.cos(turns), np.sin(turns)]),
        "triangle": rng.dirichlet([1, 1, 1], 3000)[:, :2],
        "dirty": np.vstack([rng.normal(size=(3000, 2)) * [0.2, 1e-6], [[0.1, 0.3]]]),
    }[kind]
    rotation = np.linalg.qr(rng.normal(size=(2, 2)))[0]
    rows = np.rint(shape @ rotation * 2**26)
    true = Fraction(shapely.minimum_width(shapely.multipoints(rows)).length)
    grid = Grid(((-1.0, 1.0),) * 2)
    search = Search(twins.on_grid(grid, rows, blocks=3))
    assert not search.fits(true - Fraction(1, 100), 0)
    assert search.fits(true + Fraction(1, 100) + Fraction(grid.steps, grid.reach), 0)


def test_a_person_counted_on_both_sides_is_caught(monkeypatch):
    count_twice(monkeypatch)
    with pytest.raises(AssertionError):
        test_offsets_equal_brute_force(PLANE, ordinary, monkeypatch)


def test_a_skipped_full_pass_is_caught(monkeypatch):
    monkeypatch.setattr(WorkingSet, "exact", WorkingSet.profile)
    with pytest.raises(AssertionError):
        test_fits_equals_brute_force(PLANE, starved, monkeypatch)
