"""Whatever numbers the rows hold, the result is an ordinary release. Warnings are errors here.

Each seeded check of the guarantee would fail for at most a share β = 0.001 of seeds.
"""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import dpwidth

SQUARE = [(-1, 1), (-1, 1)]
RNG = np.random.default_rng(0)
ALONG = RNG.uniform(-0.5, 0.5, size=(2000, 2))
#: At most 0.01 wide, at an angle.
STRIP = (ALONG * [1, 0.01]) @ np.array([[0.6, 0.8], [-0.8, 0.6]])
BAD = np.array([[np.nan, 0], [0, np.inf], [-np.inf, np.nan], [1e308, -1e308], [0, 1.0000001]])


def assert_promise_kept(points, bounds, best, epsilon=1):
    """`best` is at least the true width of `points`, which are all within `bounds`."""
    with np.errstate(all="raise"):
        slab = dpwidth.slab(points, bounds, epsilon, seed=1)
        width = dpwidth.width(points, bounds, epsilon, seed=1)
        outside = (~slab.contains(points)).sum()
    for found in (slab, width):
        assert 0 < found.width <= 1.05 * best + found.resolution
        assert 0 < found.resolution <= max(high - low for low, high in bounds) / 2**22
        assert "NaN" not in found.to_json()
    assert np.linalg.norm(slab.direction) == pytest.approx(1, abs=1e-14)
    assert slab.width == slab.high - slab.low
    assert outside <= slab.max_outside <= dpwidth.plan(bounds, epsilon).max_outside


@pytest.mark.parametrize("dimension", range(1, 7))
@pytest.mark.parametrize("rows", [0, 1])
def test_no_rows_or_one(rows, dimension):
    assert_promise_kept(np.full((rows, dimension), 0.3), [(-1, 1)] * dimension, 0)


def test_an_empty_list():
    assert_promise_kept([], SQUARE, 0)


@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
def test_thousands_of_copies_of_one_point(dimension):
    assert_promise_kept(np.full((5000, dimension), 0.3), [(-1, 1)] * dimension, 0)


@pytest.mark.parametrize(
    "basis",
    [[[1, 0]], [[1, 1]], [[0.3, -0.7]], [[0.3, 0.5, -0.7]], [[1, 0, 0.5], [0, 0.7, -0.3]]],
    ids=["axis", "diagonal", "line", "line in space", "plane"],
)
def test_points_on_a_line_or_plane(basis):
    assert_promise_kept(ALONG[:, : len(basis)] @ basis, [(-1, 1)] * len(basis[0]), 0)


def test_points_on_the_bounds_are_kept():
    corners = np.repeat([[0.1, 0.2], [0.1, 0.3], [0.7, 0.2], [0.7, 0.3]], 1000, axis=0)
    assert_promise_kept(corners, [(0.1, 0.7), (0.2, 0.3)], 0.1)


def test_bad_rows_are_as_if_absent():
    dirty = np.insert(STRIP, np.arange(1000), np.tile(BAD, (200, 1)), axis=0)
    with np.errstate(all="raise"):
        found = dpwidth.slab(dirty, SQUARE, 1, seed=1)
        assert not found.contains(BAD[:3]).any()
        assert dpwidth.slab(BAD, SQUARE, 1, seed=1) == dpwidth.slab([], SQUARE, 1, seed=1)
    assert found == dpwidth.slab(STRIP, SQUARE, 1, seed=1)


def test_masked_and_unreadable_cells_are_as_if_absent():
    clean = dpwidth.slab(STRIP, SQUARE, 1, seed=1)
    masked = np.ma.array(np.vstack([STRIP, ALONG]))
    masked[len(STRIP) :, 0] = np.ma.masked
    assert dpwidth.slab(masked, SQUARE, 1, seed=1) == clean
    cells = [None, 10**400, Decimal("sNaN")]
    objects = np.array(STRIP.tolist() + [[cell, 0] for cell in cells], dtype=object)
    assert dpwidth.slab(objects, SQUARE, 1, seed=1) == clean


WHOLE = np.random.default_rng(1).integers(0, [100, 6], size=(1500, 2))
WHOLE_BOUNDS = [(0, 100), (0, 100)]
DTYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "g", ">f8", ">i4", "O"]
FORMS = {dtype: lambda a, dtype=dtype: a.astype(dtype) for dtype in DTYPES} | {
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "backwards": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned and read-only": lambda a: np.frombuffer(b"." + a.tobytes(), offset=1).reshape(-1, 2),
    "lists": np.ndarray.tolist,
    "decimals and fractions": lambda a: [(Decimal(x), Fraction(y)) for x, y in a],
}


@pytest.fixture(scope="module")
def whole_slab():
    return dpwidth.slab(WHOLE.astype(float), WHOLE_BOUNDS, 1, seed=1)


@pytest.mark.parametrize("form", FORMS)
def test_dtype_and_memory_order_change_nothing(form, whole_slab):
    points = FORMS[form](WHOLE.astype(float))
    assert dpwidth.slab(points, WHOLE_BOUNDS, 1, seed=1) == whole_slab
    assert np.array_equal(whole_slab.contains(points), whole_slab.contains(WHOLE))
    assert np.array_equal(points, WHOLE)


@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.uint64])
def test_integers_at_the_ends_of_their_type(dtype):
    ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    assert_promise_kept(np.array(ends * 1000, dtype), [ends], ends[1] - ends[0])


def test_utm_offsets():
    offset = np.array([500_000, 9_000_000])
    assert_promise_kept(STRIP * 100 + offset, [(o - 100, o + 100) for o in offset], 1)


@pytest.mark.parametrize("unit", [1e-300, 1e-30, 1e30, 1e300])
def test_huge_and_tiny_units(unit):
    assert_promise_kept(STRIP * unit, [(-unit, unit)] * 2, 0.01 * unit)


def test_columns_in_very_different_units():
    assert_promise_kept(ALONG * [1e9, 1e-9], [(-1e9, 1e9), (-1e-9, 1e-9)], 1e-9)


@pytest.mark.parametrize("epsilon", [0.1, 1e6, 1e300])
def test_small_and_huge_epsilon(epsilon):
    assert_promise_kept(STRIP, SQUARE, 0.01, epsilon)


def test_the_least_epsilon():
    assert_promise_kept(STRIP, SQUARE, 0.01, 0.001)


def test_a_list_may_have_gaps_but_no_text():
    terms = {"bounds": [(0, 1), (0, 1)], "epsilon": 1e6, "seed": 0}
    clean = dpwidth.slab([[0.1, 0.2], [0.7, 0.5]], **terms)
    assert dpwidth.slab([[0.1, 0.2], [0.3, None], [0.7, 0.5]], **terms) == clean
    with pytest.raises(TypeError, match="holds text"):
        dpwidth.slab([[0.1, 0.2], ["0.7", 0.5]], **terms)


def test_an_error_does_not_tell_the_number_of_rows():
    for keywords in ({"points": np.zeros((1234, 3))}, {"points": [[0, 0]], "person": [1] * 1234}):
        with pytest.raises(ValueError, match="must") as caught:
            dpwidth.slab(bounds=[(0, 1), (0, 1)], epsilon=1, **keywords)
        assert "1234" not in str(caught.value)
