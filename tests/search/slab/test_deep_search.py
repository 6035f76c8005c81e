"""The search against brute force when many people may be left out and the tree is deep.

Then most people are settled high in the tree, and bounds are cut off below the cap.
"""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.geometry.grid import span
from dpwidth.search.slab import Search

from support import twins
from support.interpreting import interpret
from support.packed import tally_always

#: Dimension, steps and reach.
PLANE, SPACE = (2, 128, 120), (3, 64, 10)
sizes = pytest.mark.parametrize("size", [PLANE, SPACE], ids=str)
people = pytest.mark.parametrize("people", [None, 200])


def crowd(size, people):
    """A grid, 300 rows of a tilted Gaussian, and their people."""
    grid, rng = twins.small_grid(*size), np.random.default_rng(size)
    turn = np.linalg.qr(rng.normal(size=(size[0], size[0])))[0]
    rows = rng.normal(size=(300, size[0])) * [1, 0.8, 0.7][: size[0]] @ turn * grid.steps / 8
    rows = np.clip(np.rint(rows), -grid.steps // 2, grid.steps // 2).astype(np.int64)
    return grid, rows, np.arange(300) if people is None else rng.integers(0, people, 300)


def scores(grid, rows, person, x, width):
    """A direction's score at every offset: a person is inside for one interval of offsets."""
    length, radius = span(x, width), grid.radius(x)
    heights, ids = rows @ x + radius + length, np.unique(person, return_inverse=True)[1]
    top, bottom = np.zeros(ids.max() + 1, int), np.full(ids.max() + 1, 2**62)
    np.maximum.at(top, ids, heights)
    np.minimum.at(bottom, ids, heights)
    held, size = top - length <= bottom, 2 * radius + length + 2
    changes = np.bincount(top[held] - length, minlength=size)
    changes -= np.bincount(bottom[held] + 1, minlength=size)
    return len(top) - np.cumsum(changes)[:-1]


def test_the_quick_scores_equal_the_slow_twin():
    grid, rows, person = crowd(SPACE, 200)
    terms = (grid, rows, person, (10, -3, 5), Fraction(50, 3))
    assert np.array_equal(scores(*terms), twins.outs(*terms)[1])


@people
def test_merged_people_are_settled_and_counted_as_many(people):
    """Each person comes four times, so every score is four times the original's."""
    grid, rows, person = crowd(PLANE, people)
    copies = (person + 300 * np.arange(4)[:, None]).ravel()
    points, width = twins.on_grid(grid, np.tile(rows, (4, 1)), people and copies), Fraction(25)
    outs = {x: 4 * scores(grid, rows, person, x, width) for x in twins.lattice(grid)}
    least = min(int(each.min()) for each in outs.values())
    assert Search(points).fits(width, least)
    assert not Search(points).fits(width, least - 1)
    envelope = Search(points).envelope(width, Fraction(3, 4), least + 31)
    for _ in range(12):
        envelope.refine()
    cells = np.repeat(np.arange(len(envelope.sizes)), envelope.sizes[:, 0])
    places = np.concatenate([np.arange(size) for [size] in envelope.sizes])[:, None]
    for trial, x in envelope.hopeful(cells, places, np.zeros(len(cells))):
        assert (0.75 ** np.minimum(outs[x], least + 31)).sum() <= envelope.bound(cells[trial])
    assert envelope.cells["settled"].max() > 20


@sizes
@people
def test_fits_equals_brute_force(size, people):
    grid, rows, person = crowd(size, people)
    points = twins.on_grid(grid, rows, people and person)
    widths = [Fraction(grid.steps * share, 100) for share in (15, 16, 30)]
    least = [
        min(int(scores(grid, rows, person, x, width).min()) for x in twins.lattice(grid))
        for width in widths
    ]
    assert least[0] > 60
    for first in range(4):
        allowed = [out - (rung != first) for rung, out in enumerate(least)]
        assert Search(points).first_fit(widths, allowed) == first


@sizes
@people
@pytest.mark.parametrize("ratio", [Fraction(1, 4), Fraction(1, 2)], ids=str)
def test_no_direction_outweighs_its_bound(size, people, ratio):
    grid, rows, person = crowd(size, people)
    width, cap = Fraction(grid.steps, 5), 170
    weights = {
        x: (float(ratio) ** np.minimum(scores(grid, rows, person, x, width), cap)).sum()
        for x in twins.lattice(grid)
    }
    envelope = Search(twins.on_grid(grid, rows, people and person)).envelope(width, ratio, cap)
    for _ in range(4):
        for _ in range(4):
            envelope.refine()
        boxes = [list(np.ndindex(*sides)) for sides in envelope.sizes.tolist()]
        cells = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
        places = np.array([place for box in boxes for place in box], np.int64)
        bounds = [float(envelope.bound(cell)) for cell in range(len(boxes))]
        found = list(envelope.hopeful(cells, places, np.zeros(len(cells))))
        assert sorted(x for _, x in found) == sorted(twins.lattice(grid))
        shares = np.array([weights[x] / bounds[cells[trial]] for trial, x in found])
        assert shares.max() <= 1
        tried = [trial for trial, _ in found[::40]]
        assert len(list(envelope.hopeful(cells[tried], places[tried], shares[::40]))) == len(tried)
    assert envelope.cells["settled"].max() > 5
    assert envelope.cells["deepest"].min() < cap


@sizes
@pytest.mark.parametrize("blocks", [24, None])
def test_no_direction_outweighs_its_tallied_bound(size, blocks, monkeypatch):
    tally_always(monkeypatch, blocks)
    test_no_direction_outweighs_its_bound(size, None, Fraction(1, 2))


def test_a_tallied_bound_that_is_too_low_is_caught(monkeypatch):
    interpret(monkeypatch, ("_by_tally", "cell.bound = ", "cell.bound = -9 + "))
    with pytest.raises(AssertionError, match="<= 1"):
        test_no_direction_outweighs_its_tallied_bound(PLANE, None, monkeypatch)
