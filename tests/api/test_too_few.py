"""A release at the defaults is usable, or says that it is not. Every release is seeded."""

from functools import cache, partial

import numpy as np
import pytest

import dpwidth

BOUNDS = [(-10, 10)] * 3
RUNS = 4
NAMES = ("box", "fatten", "describe")


def cloud(people, seed):
    """Correlated columns with Gaussian tails."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(people, 3)) * [2, 1, 0.3] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]


@cache
def boxes(name, people):
    """For each run: whether the release is too few, its box, and the rows."""
    runs = []
    for seed in range(RUNS * NAMES.index(name), RUNS * (NAMES.index(name) + 1)):
        found = getattr(dpwidth, name)(points := cloud(people, seed), BOUNDS, 1, seed=seed)
        runs.append((found.too_few, found if name == "box" else found.box, points))
    return runs


@pytest.mark.parametrize("people", [500, 2000])
def test_a_box_holds_nine_in_ten_or_is_too_few(people):
    """If a run is bad 1 time in 100, two bad ones of the 12 have a chance under 1 in 100."""
    runs = [run for name in NAMES for run in boxes(name, people)]
    assert sum(not few and box.contains(points).mean() < 0.9 for few, box, points in runs) <= 1


@pytest.mark.parametrize("name", NAMES)
def test_two_thousand_people_in_three_columns_are_enough(name):
    """If a run is marked 1 time in 25, two marks in four runs have a chance under 1 in 100."""
    assert sum(few for few, _, _ in boxes(name, 2000)) <= 1


@pytest.mark.parametrize("people", [500, 2000])
def test_a_grown_box_keeps_its_promises(people):
    """Each of the 12 breaks them with probability at most β = 0.001."""
    runs = [run for name in NAMES for run in boxes(name, people)]
    assert max(box.growth for _, box, _ in runs) > 1.05
    for _, box, points in runs:
        assert (~box.contains(points)).sum() <= box.max_outside
        if box.from_ellipsoid:
            continue
        # The rows' extent along a side is at least the best width that it competes with.
        extents = np.ptp(points @ box.axes.T, axis=0)
        assert (box.widths <= box.growth * (1.05 * extents + box.resolution)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_box_of_ample_people_does_not_grow(seed):
    """Its slabs leave out under 1% where 5% may be, so it grows less than 1 time in 100."""
    found = dpwidth.box(cloud(30_000, seed)[:, :2], BOUNDS[:2], 1, seed=seed)
    assert (found.growth, found.too_few) == (1, False)


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize(
    "call",
    [
        dpwidth.width,
        partial(dpwidth.width, method="svt"),
        dpwidth.diameter,
        partial(dpwidth.paper.slab, gamma=0.5, tau=2**-8),
    ],
    ids=["width", "svt", "diameter", "paper"],
)
def test_five_rows_are_no_finding(call, adjacency):
    """At worst the count's noise has a scale of 33 people, and would have to pass twice the
    promise, which has a chance under 1 in 100."""
    found = call(cloud(5, 0)[:, :2], BOUNDS[:2], 1, adjacency=adjacency, seed=0)
    assert found.too_few
    assert "Found" not in found.summary()
    assert "too few" in found.summary().lower()
