"""`sample_slab` counts each copy of a plain direction. The rest is as in `test_rejection.py`."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.search.slab import Envelope, Search

from support import twins
from support.steering import ordinary, skewed, starved


def proposed(envelope, cells, places, uniforms):
    return dict(envelope.hopeful(cells, places, np.array(uniforms, float)))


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
    # The last trial that can be accepted must pass the float filter.
    uniforms = [shares.get(trial, 0) for trial in range(len(cells))]
    assert proposed(envelope, cells, places, uniforms) == found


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


def test_copies_that_lose_their_mass_are_caught(monkeypatch):
    settle = Envelope._settle
    monkeypatch.setattr(Envelope, "_settle", lambda self, cells, _: settle(self, cells, _ & False))
    with pytest.raises(AssertionError):
        test_an_envelope_holds_each_copy_under_its_bound(
            (2, 32, 16), "sheet", 24, 10, 7, ordinary, monkeypatch
        )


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
