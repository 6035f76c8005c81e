"""Widths without noise: Chan's scheme, and the slab's own search. NOT PRIVATE."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, overload

import numpy as np

from dpwidth.readers.containers import take_in
from dpwidth.readers.frames import read_columns
from dpwidth.search.slab import Search
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import MOST_COLUMNS, Domain
from dpwidth.terms.parameters import DEFAULT_GAMMA, Number, Parameters, checked_count
from dpwidth.terms.signatures import show_plainly

__all__ = ["Approximation", "RobustWidth", "width"]

MOST_PROGRAMS = 20_000
# Data thinner than this part of their extent are flat as far as floats can tell.
_FLAT = 2.0**-48
# The solver's relative error, generously. It is taken out of γ.
_TOLERANCE = 1e-6
# In steps of the grid. Below this, a width is mostly the grid's rounding.
_THINNEST = 4
_HUGE = 2.0**1020
# A row this many times as far from the median as the typical one would make the grid coarse.
_FAR = 2.0**10


class Approximation(NamedTuple):
    """A unit vector, and the extent of all the points along it."""

    width: float
    direction: Floats


class RobustWidth(NamedTuple):
    """All but the outliers have low <= points @ direction <= high, and `width` is high - low.

    A value that is past the largest float is infinite.
    """

    width: float
    direction: Floats
    low: float
    high: float


@overload
def width(points: Any, gamma: Number = ..., *, outliers: None = ...) -> Approximation: ...
@overload
def width(points: Any, gamma: Number = ..., *, outliers: int) -> RobustWidth: ...
def width(
    points: Any, gamma: Number = DEFAULT_GAMMA, *, outliers: int | None = None
) -> Approximation | RobustWidth:
    """A direction in which `points` are at most 1 + `gamma` times as wide as in their thinnest.

    The result is not private. `points` is an (n, d) array or a data frame, with 1 <= d <= 6. Rows
    with a missing or infinite value are ignored. Flat data, one row and no rows have width 0, up
    to the rounding of floats.

    Without `outliers` this is Chan's scheme. It solves one linear program for each direction of a
    cover, and refuses a `gamma` that needs more than 20,000 of them.

    With `outliers`, even 0, it is the search behind `dpwidth.slab`, and that many rows may be left
    out. It needs no SciPy and takes any `gamma`. The width may be over by a further 2^-24 of the
    longest side of the rows' bounding box.

    >>> round(width([(0, 0), (4, 0), (4, 1), (0, 1)]).width, 6)
    1.0
    >>> round(width([(0, 0), (4, 0), (4, 1), (0, 1), (2, 9)], 0.001, outliers=1).width, 2)
    1.0
    """
    slack = float(Parameters.checked(1, gamma).gamma)
    rows = _finite_rows(points)
    if outliers is not None:
        return _robust(rows, slack, checked_count(outliers, "outliers"))
    parts = _parts(rows.shape[1], slack)
    if not len(rows):
        return Approximation(0.0, np.eye(rows.shape[1])[0])
    # Scaling by a power of two is exact, and keeps what follows from overflowing.
    exponent = math.frexp(np.abs(rows).max())[1]
    with np.errstate(under="ignore", over="ignore"):
        rows = np.ldexp(rows, -exponent)
        rows -= rows[0].copy()
        extent, direction = _thinnest(rows - rows.mean(axis=0), parts)
        return Approximation(float(np.ldexp(extent, exponent)), direction)


def _finite_rows(points: Any) -> Floats:
    try:
        shape = np.shape(points)
    except ValueError:
        raise ValueError("points must have shape (n, d), but its rows differ in length") from None
    dimension = shape[1] if len(shape) == 2 else 1
    if len(shape) not in (1, 2) or not 1 <= dimension <= MOST_COLUMNS:
        raise ValueError(f"points must have shape (n, d) with d from 1 to 6, not {shape}")
    rows = np.column_stack(read_columns(points, None, dimension))
    return rows.compress(np.isfinite(rows).all(axis=1), axis=0)


def _robust(rows: Floats, gamma: float, outliers: int) -> RobustWidth:
    if len(rows) <= outliers:
        return RobustWidth(0.0, np.eye(rows.shape[1])[0], 0.0, 0.0)
    # Halves cannot overflow when they are subtracted.
    offsets = rows / 2 - np.median(rows[:: 1 + len(rows) // 1024] / 2, axis=0)
    reaches = reduce(np.maximum, abs(offsets.T))
    typical, versions = float(np.partition(reaches, -outliers - 1)[-outliers - 1]), [offsets]
    if 0 < typical < reaches.max() / _FAR:
        versions.append(offsets * (_FAR * typical / reaches.clip(min=_FAR * typical))[:, None])
    directions = (_searched(version, gamma, outliers) for version in versions)
    return min((_along(rows, x, outliers) for x in directions), key=lambda found: found.width)


def _searched(offsets: Floats, gamma: float, outliers: int) -> Floats:
    """Ask for ever thinner slabs, in strides that double, and bisect once one is refused."""
    rows = offsets / (max(offsets.max(), -offsets.min()) or 1)
    points = take_in(rows, Domain.checked([(-1, 1)] * rows.shape[1])).points
    search, step = Search(points), float(points.grid.step)
    best: Floats = np.eye(rows.shape[1])[0]
    asked = high = float(points.grid.diagonal)
    low, stride = 0.0, 1 + gamma
    while True:
        if search.fits(Fraction(asked), outliers):
            best = np.array(search.witness) / math.hypot(*search.witness)
            high = min(asked, _along(rows, best, outliers).width / step)
        else:
            low = asked
        # If this width is refused, the best is good enough.
        enough = high / (1 + gamma)
        if enough <= low or enough < _THINNEST:
            return best
        asked = min(enough, max(high / stride, math.sqrt(low * high), _THINNEST))
        stride = min(stride * stride, high)


def _along(rows: Floats, direction: Floats, outliers: int) -> RobustWidth:
    """The thinnest slab in one direction."""
    # An eighth of a height cannot overflow, nor can the difference of two.
    scale = 8.0 if max(rows.max(), -rows.min()) > _HUGE else 1.0
    with np.errstate(under="ignore"):
        heights = np.partition(rows @ (direction / scale), [outliers, -outliers - 1])
    lows, highs = np.sort(heights[: outliers + 1]), np.sort(heights[-outliers - 1 :])
    best = (highs - lows).argmin()
    low, high = float(lows[best]), float(highs[best])
    return RobustWidth((high - low) * scale, direction, low * scale, high * scale)


def _parts(dimension: int, gamma: float) -> int:
    """How many parts each edge of a cube needs, for cos θ >= 1/(1 + γ) to the nearest centre."""
    sine = math.sqrt(1 - ((1 + 2 * _TOLERANCE) / (1 + gamma)) ** 2)
    parts = math.ceil(math.sqrt(dimension - 1) / sine)
    if dimension * parts ** (dimension - 1) > MOST_PROGRAMS:
        raise ValueError(
            f"gamma={gamma:g} needs more than {MOST_PROGRAMS:,} linear programs in {dimension}-D: "
            "raise gamma"
        )
    return parts


def _cover(dimension: int, parts: int) -> Iterator[Floats]:
    """Unit vectors through the centres of the parts of half a cube's faces."""
    centres = [(2 * part + 1) / parts - 1 for part in range(parts)]
    for axis, rest in product(range(dimension), product(centres, repeat=dimension - 1)):
        vector = np.array([*rest[:axis], 1.0, *rest[axis:]])
        yield vector / np.linalg.norm(vector)


def _thinnest(rows: Floats, parts: int) -> Approximation:
    """The best solution of LP(a) over the cover, for centred rows."""
    axes = np.linalg.svd(np.linalg.qr(rows, mode="r"))[2]
    extents = np.ptp(rows @ axes.T, axis=0)
    best = Approximation(float(extents.min()), axes[extents.argmin()])
    if best.width <= _FLAT * extents.max() or len(axes) == 1:
        return best
    # The solver's tolerances are absolute, so it sees the rows stretched to a fat shape.
    stretch = axes.T / extents
    fat = rows @ stretch
    working = {*fat.argmin(axis=0).tolist(), *fat.argmax(axis=0).tolist()}
    for a in _cover(len(axes), parts):
        size = float(np.linalg.norm(a @ stretch))
        while True:
            # Fewer rows only lower the program's value, so a poor value rules out `a`.
            z, value = _solve(fat[sorted(working)], a @ stretch / size)
            if value / size >= best.width * (1 - _TOLERANCE):
                break
            heights, x = fat @ z, stretch @ z
            norm = float(np.linalg.norm(x))
            if (extent := float(np.ptp(heights)) / norm) < best.width:
                best = Approximation(extent, x / norm)
            ends = {int(heights.argmin()), int(heights.argmax())}
            if ends <= working:
                break
            working |= ends
    return best


def _solve(rows: Floats, a: Floats) -> tuple[Floats, float]:
    """LP(a) turned over, so that it is never unbounded: the x with a·x = 1 and least extent."""
    try:
        from scipy.optimize import linprog
    except ImportError:
        raise ImportError(
            "dpwidth.nonprivate needs SciPy: pip install 'dpwidth[nonprivate]'"
        ) from None

    # The variables are x, then the low and the high end of the rows' products with it.
    ones, zeros = np.ones((len(rows), 1)), np.zeros((len(rows), 1))
    solved = linprog(
        c=[*np.zeros(len(a)), -1, 1],
        A_ub=np.block([[-rows, ones, zeros], [rows, zeros, -ones]]),
        b_ub=np.zeros(2 * len(rows)),
        A_eq=[[*a, 0, 0]],
        b_eq=[1],
        bounds=(None, None),
        method="highs",
    )
    if not solved.success:
        raise RuntimeError(f"HiGHS could not solve a program ({solved.message}): please report it")
    return solved.x[:-2], float(solved.fun)


show_plainly(width)
