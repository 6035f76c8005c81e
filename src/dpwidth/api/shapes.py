"""The calls that release a shape or a length."""

from typing import Any, Literal, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import recipe_of
from dpwidth.releases import (
    Box,
    Description,
    Diameter,
    Fattening,
    Outline,
    Slab,
    Width,
)
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_GAMMA,
    Adjacency,
    Number,
    Parameters,
)
from dpwidth.terms.scale import Log, Scale


def slab(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Slab:
    """Release two parallel hyperplanes that hold nearly everyone and are nearly the closest such.

    The release is `epsilon`-DP for adding, removing or replacing one person. See `Slab` for the
    guarantee. Rows outside `bounds` or with a missing value are dropped in silence; no rows, one
    row and flat data all give an ordinary release.

    Args:
        points: An (n, d) array or a table with named columns, with 1 <= d <= 6. A coordinate
            column must hold numbers, and the ids one type. Or the path of a file, a folder or a
            glob, which is read as the command reads it.
        bounds: A public (low, high) pair a column, or a dict from column name to pair, which also
            picks the columns.
        epsilon: The privacy loss of this call, at least 0.001.
        gamma: The width is at most 1 + gamma times the best; from 0.0001 to 1.
        beta: The chance that the guarantee fails; above 0 and below 1.
        outliers: How many people the best slab may ignore.
        coverage: The share of people to hold, from 0.5 to below 1, in place of nearly everyone.
            Not with `outliers`.
        adjacency: "add-remove" protects adding or removing a person only, with less noise.
        scale: A public unit for each column, or "bounds" for the length of its bounds. Not with
            `lonlat`.
        log: Columns to take on a log scale, by name, or by position if `bounds` is a list. Their
            bounds must be positive. Points and limits stay in the columns' own units; lengths and
            directions are of natural logarithms, which `scale` divides. Not with `lonlat` or `crs`.
        person: A column's name, which a lazy table needs; or one id a row; or "row" if each row is
            a different person, unless a column has that name. It may be left out, for "row", only
            if `points` has no column or named index besides the columns of `bounds`.
        budget: A `Budget` or `Ledger`, charged before the mechanism starts.
        seed: A whole number, for tests and demos. A seeded release is not private.
        lonlat: The columns are longitude and latitude in WGS 84, and lengths are metres.
        crs: The projected system of the two columns, if they are easting and then northing, such
            as "EPSG:27700". Lengths are in its unit. With `lonlat`, a projection to measure on in
            place of the one chosen from the bounds.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(5000, 2)) * [1, 0.01]
    >>> found = slab(strip, bounds=[(-1, 1), (-1, 1)], epsilon=1, seed=1)
    >>> round(found.width, 2), bool((~found.contains(strip)).sum() <= found.max_outside)
    (0.01, True)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("slab", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Slab, release(recipe, points, person, budget, seed))


def width(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
    method: Literal["default", "svt"] = "default",
) -> Width:
    """Release the width alone, with all of `epsilon`. The arguments are those of `slab`.

    `method="svt"` runs Hale and Sheffet's Algorithm 1. See `Width` for the guarantee.
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, adjacency=adjacency)
    recipe = recipe_of("width", parameters, Domain.checked(bounds, lonlat, crs, scale, log), method)
    return cast(Width, release(recipe, points, person, budget, seed))


def diameter(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Diameter:
    """Release how far the data stretch in their longest direction.

    The release is `epsilon`-DP. The arguments are those of `slab`; see `Diameter` for the
    guarantee. With probability 1 - beta, no rows, one row and equal rows give a diameter of at
    most `resolution`.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(5000, 2)) * [1, 0.01]
    >>> round(diameter(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1).diameter, 1)
    1.0
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, adjacency=adjacency)
    recipe = recipe_of("diameter", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Diameter, release(recipe, points, person, budget, seed))


def box(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Box:
    """Release a rotated box that holds nearly everyone, found thinnest side first.

    The release is `epsilon`-DP in all. The arguments are those of `slab`; see `Box` for the
    guarantee. Flat data, one row and no rows all give sides of positive length.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> box(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1).widths.round(1).tolist()
    [0.0, 1.0]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("box", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Box, release(recipe, points, person, budget, seed))


def fatten(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Fattening:
    """Release an invertible affine map that takes nearly everyone into the cube [-1, 1]^d.

    The map is `epsilon`-DP; the rows that it transforms stay confidential. It is `box` seen as a
    map, with the same arguments and the same guarantee. But where a noisy count shows too few
    people for a box, it whitens a private `ellipsoid`, and is marked `from_ellipsoid`. It then
    promises `max_outside` and `min_coverage`, but nothing of its sides.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = fatten(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> (found.transform(strip).std(axis=0) > 0.5).tolist()
    [True, True]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("fatten", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Fattening, release(recipe, points, person, budget, seed))


def outline(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Outline:
    """Release a small convex polygon around nearly everyone, or a `coverage`, for two columns.

    The release is `epsilon`-DP. See `Outline` for the guarantee and `slab` for the arguments.
    `outliers` lets it leave out that many more people. With too few people
    (under about 150 at ε = 1) the polygon is all of the bounds, and `too_few` is true.

    >>> import numpy as np
    >>> wedge = np.sort(np.random.default_rng(0).uniform(size=(20_000, 2))) * [1, 0.01]
    >>> found = outline(wedge, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> found.contains([[0.3, 0.007], [0.7, 0.003]]).tolist()
    [True, False]
    """
    parameters = Parameters.checked(
        epsilon, beta=beta, outliers=outliers, coverage=coverage, adjacency=adjacency
    )
    recipe = recipe_of("outline", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Outline, release(recipe, points, person, budget, seed))


def describe(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Description:
    """Release a count, a box and a diameter, and for two columns an outline, a region and a map.

    The whole release is `epsilon`-DP. From three columns up it has an ellipsoid and a distribution
    too. See `Description` for the guarantee and `slab` for the arguments; `coverage` applies to
    every shape. `summary()` puts the result in words and `plot()` draws it.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = describe(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.aspect, -2), round(found.bearing)
    (20000, 100.0, 90)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("describe", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Description, release(recipe, points, person, budget, seed))
