"""The passes behind an outline, against Shapely."""

from functools import partial

import numpy as np
import pytest
import shapely

from dpwidth.geometry import candidates
from dpwidth.geometry.convex import Convex, fan
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.window import Window
from dpwidth.points.passes.polygons import first_factor, rows_held
from dpwidth.points.passes.shares import UNITS, people_by_last_bin, units_by_bin
from dpwidth.points.store import Block, MemoryPoints

GRID = Grid(((-1.0, 1.0),) * 2)
NEAR = Convex(Window(np.array([5e5, 0]), np.array([[9e5, 2e5], [-1e5, 6e5]])), fan(24))
RNG = np.random.default_rng(0)
ROWS, PERSON = RNG.normal(3e5, 6e5, (2500, 2)).astype(np.int32), RNG.integers(900, size=2500)


def stored(by_person):
    blocks = [
        Block(np.ascontiguousarray(ROWS[part].T), PERSON[part] if by_person else None)
        for part in (slice(2200), slice(2200, None))
    ]
    return MemoryPoints.of(GRID, blocks)


def inside(polygon):
    return shapely.contains_xy(shapely.Polygon(polygon.corners), *ROWS.T)


@pytest.mark.parametrize("searching", [True, False])
def test_each_candidate_is_credited_with_the_rows_that_it_holds(searching):
    """The table of rungs is good to 1 part in 500."""
    rng, limits = np.random.default_rng(1), np.full(2, 1e6)
    listed = (
        candidates.search(NEAR.frame, 3, limits, rng.random)
        if searching
        else candidates.refinement(NEAR, 0.3, 9, limits, rng.random)
    )
    shapes = listed.frame.frame, listed.centres, listed.faces, listed.factors
    held = rows_held(stored(False), *shapes)
    for index in rng.integers(len(held), size=40).tolist():
        polygon = listed.polygon(index)
        assert inside(polygon.scaled(0.997)).sum() <= held[index] <= inside(polygon).sum()
        assert (abs(polygon.frame.origin) <= limits + 1).all()


def test_people_are_spread_over_their_rows_or_put_at_the_farthest():
    factors, people = np.array([0.5, 1, 2]), len(set(PERSON))
    masks = [inside(NEAR.scaled(factor)) for factor in factors]
    whole = [people - len(set(PERSON[~mask])) for mask in masks]
    rung_of = partial(first_factor, NEAR.frame.frame, NEAR.faces, factors)
    assert people_by_last_bin(stored(True), rung_of, 4).cumsum().tolist() == [*whole, people]
    spread = [(mask / np.bincount(PERSON)[PERSON]).sum() for mask in masks]
    shares = units_by_bin(stored(True), rung_of, 4).cumsum() / UNITS
    assert shares.tolist() == pytest.approx([*spread, people], abs=0.02)


def test_a_polygon_keeps_its_place_in_its_own_frame():
    triangle = Convex(NEAR.frame, fan(3, 0.2) * [[1], [2], [3]])
    again = triangle.rounded(1, GRID.halves)
    assert (inside(again) == inside(triangle)).all()
    # Made round, any triangle is equilateral.
    assert np.hypot(*again.inner_corners.T) == pytest.approx([2**0.5] * 3)
