"""The two public calls, and the checks on their arguments."""

import math
import numbers
from fractions import Fraction
from typing import Any, cast

import numpy as np

from dpwidth.budgets.budget import Budget
from dpwidth.geometry.cover import Vector, dot, unit_near
from dpwidth.kinds import recipe_of
from dpwidth.readers.frames import raw_columns
from dpwidth.releases import Slab
from dpwidth.run import release
from dpwidth.search.paper.heights import Heights, Region
from dpwidth.search.paper.planar import planar_score
from dpwidth.search.paper.region import region_score
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_GAMMA,
    DEFAULT_TAU,
    Adjacency,
    Number,
    Parameters,
)
from dpwidth.terms.scale import Log, Scale
from dpwidth.terms.signatures import show_plainly

# A unit vector in single precision is well within this of length 1.
_NEARLY_UNIT = Fraction(1, 10**6)


def slab(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    tau: Number = DEFAULT_TAU,
    outliers: int = 0,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Slab:
    """Release a slab by the paper's whole pipeline. It is for study: see docs/theory/paper.md.

    The arguments and the result are those of `dpwidth.slab`, and `max_outside` is the paper's Δ′.
    `tau` is the grid's step as a part of the longest side of the bounds; 1/tau is rounded to a
    whole number. Each row is one person, so `person` can only be "row".

    It takes up to 10,000 rows within the bounds in 1-D, 500 in 2-D, 40 in 3-D and 10 in 4-D. More
    raise ValueError before any budget is spent. That refusal is not private: it reveals that the
    number of rows is past the limit. Among inputs within the limit the release is `epsilon`-DP.

    >>> strip = [(i / 20, i % 2 / 100) for i in range(20)]
    >>> found = slab(strip, [(0, 1), (0, 1)], epsilon=1e6, gamma=0.25, seed=1)
    >>> round(found.width, 2), found.max_outside
    (0.01, 0)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, None, adjacency, tau)
    recipe = recipe_of("slab", parameters, Domain.checked(bounds, lonlat, crs, scale, log), "paper")
    return cast(Slab, release(recipe, points, person, budget, seed))


def score(points: Any, w: Any, a: Any, region: Any = None) -> int:
    """The paper's sc(region), exactly. It is not private.

    It is the most points whose products with one x = a/w + Σ μ_j·u_j lie in an interval of length
    1, over all μ in the region. The time is O(n^d log n).

    Args:
        points: n rows of d numbers: a list, an array or a data frame. A float counts as its exact
            binary value.
        w: The guess of the width, above 0.
        a: A vector of length 1. Floats, such as a release's `direction`, stand for a rational unit
            vector within their rounding. In the plane u₁ = (-a₂, a₁); in general the u_j are the
            images of axes 2 to d under the least rotation from the first axis to `a`.
        region: d - 1 closed intervals (low, high), with None or an infinity for no end. Without
            it μ is free. Equal ends give the score at a point.

    >>> diagonal = [(0, 0), (2, 2), (4, 4), (0, 9)]
    >>> score(diagonal, 1, (1, 0)), score(diagonal, 1, (1, 0), [(0, 0)])
    (3, 2)
    """
    direction, guess = _unit(_items(a, "a")), _rational(w, "w")
    if guess <= 0:
        raise ValueError(f"w must be above 0, not {w}")
    if hasattr(points, "columns"):
        columns = raw_columns(points, None, len(direction))
        points = zip(*(column.tolist() for column in columns), strict=True)
    rows = [_vector(row, "each row of points") for row in _items(points, "points")]
    if any(len(row) != len(direction) for row in rows):
        raise ValueError(f"each row of points must have {len(direction)} numbers, as a does")
    sides = _region(region, len(direction) - 1)
    heights = Heights.of(rows, guess, direction)
    return (planar_score if len(direction) == 2 else region_score)(heights, sides)


def _unit(a: list[Any]) -> Vector:
    vector = _vector(a, "a")
    exact_ = all(isinstance(x, numbers.Rational) for x in a)
    if abs(dot(vector, vector) - 1) > (0 if exact_ else _NEARLY_UNIT):
        raise ValueError(
            "a must have length exactly 1, such as (Fraction(3, 5), Fraction(4, 5)), or be a unit "
            "vector in floats"
        )
    return unit_near(vector)


def _region(region: Any, free: int) -> Region:
    if region is None:
        return [(None, None)] * free
    pairs = [_items(pair, "each side of region") for pair in _items(region, "region")]
    if len(pairs) != free or any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"region must hold {free} (low, high) pairs, one fewer than a has numbers")
    sides = [(_end(low, -math.inf), _end(high, math.inf)) for low, high in pairs]
    if any(low is not None and high is not None and low > high for low, high in sides):
        raise ValueError("region has an empty side: the low end must come first")
    return sides


def _end(end: Any, endless: float) -> Fraction | None:
    return None if end is None or end == endless else _rational(end, "each end of region")


def _vector(values: Any, name: str) -> Vector:
    return tuple(_rational(value, name) for value in _items(values, name))


def _items(values: Any, name: str) -> list[Any]:
    if isinstance(values, str) or not np.iterable(values):
        raise TypeError(f"{name} must be a sequence, not {type(values).__name__}")
    return list(values)


def _rational(value: Any, name: str) -> Fraction:
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} takes floats, ints or Fractions, not {type(value).__name__}")
    if not math.isfinite(value):
        raise ValueError(f"{name} takes finite numbers, not {value}")
    return Fraction(float(value))


show_plainly(score, slab)
