"""Chan's (1 + γ)-approximation of the width. NOT PRIVATE: it is a baseline to compare with."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dpwidth.readers.frames import read_columns
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import MOST_COLUMNS
from dpwidth.terms.parameters import DEFAULT_GAMMA, Number, Parameters
from dpwidth.terms.signatures import show_plainly

__all__ = ["Approximation", "width"]

MOST_PROGRAMS = 20_000
# Data thinner than this part of their extent are flat as far as floats can tell.
_FLAT = 2.0**-48
# The solver's relative error, generously. It is taken out of γ.
_TOLERANCE = 1e-6


class Approximation(NamedTuple):
    """A unit vector, and the extent of all the points along it."""

    width: float
    direction: Floats


def width(points: Any, gamma: Number = DEFAULT_GAMMA) -> Approximation:
    """A direction in which `points` are at most 1 + `gamma` times as wide as in their thinnest.

    The result is not private. `points` is an (n, d) array or a data frame, with 1 <= d <= 6. Rows
    with a missing or infinite value are ignored. Flat data, one row and no rows have width 0, up
    to the rounding of floats. It solves one linear program for each direction of a cover, and
    refuses a `gamma` that needs more than 20,000 of them.

    >>> round(width([(0, 0), (4, 0), (4, 1), (0, 1)]).width, 6)
    1.0
    """
    slack = float(Parameters.checked(1, gamma).gamma)
    rows = _finite_rows(points)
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
