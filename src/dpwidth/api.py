"""The public calls. Each checks its arguments and hands them to `run.release`."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import KINDS, recipe_of
from dpwidth.planning import MOST_PEOPLE, planned
from dpwidth.releases import (
    Box,
    Description,
    Diameter,
    Fattening,
    Groups,
    Heatmap,
    Outline,
    Plan,
    Region,
    Release,
    Slab,
    Width,
)
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.grouping import Grouping
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_COVERAGE,
    DEFAULT_GAMMA,
    Adjacency,
    Number,
    Parameters,
    checked_count,
)
from dpwidth.terms.scale import Scale
from dpwidth.terms.signatures import show_plainly

__all__ = [
    "box",
    "by_group",
    "describe",
    "diameter",
    "fatten",
    "heatmap",
    "outline",
    "plan",
    "region",
    "slab",
    "width",
]

# The kinds of release whose call has another name.
_CALL_OF = {"fattening": "fatten", "description": "describe"}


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
        person: A column's name, which a lazy table needs; or one id a row; or "row" if each row is
            a different person, unless a column has that name. It may be left out, for "row", only
            if `points` has no column or named index besides the columns of `bounds`.
        budget: A `Budget` or `Ledger`, charged before the mechanism starts.
        seed: A whole number, for tests and demos. A seeded release is not private.
        lonlat: The columns are longitude and latitude in WGS 84, and lengths are metres.
        crs: With `lonlat`, a projection to use in place of the one chosen from the bounds.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(5000, 2)) * [1, 0.01]
    >>> found = slab(strip, bounds=[(-1, 1), (-1, 1)], epsilon=1, seed=1)
    >>> round(found.width, 2), bool((~found.contains(strip)).sum() <= found.max_outside)
    (0.01, True)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("slab", parameters, Domain.checked(bounds, lonlat, crs, scale))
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
    recipe = recipe_of("width", parameters, Domain.checked(bounds, lonlat, crs, scale), method)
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
    recipe = recipe_of("diameter", parameters, Domain.checked(bounds, lonlat, crs, scale))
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
    recipe = recipe_of("box", parameters, Domain.checked(bounds, lonlat, crs, scale))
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
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Fattening:
    """Release an invertible affine map that takes nearly everyone into the cube [-1, 1]^d.

    The map is `epsilon`-DP; the rows that it transforms stay confidential. It is `box` seen as a
    map, with the same arguments and the same guarantee.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = fatten(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> (found.transform(strip).std(axis=0) > 0.5).tolist()
    [True, True]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("fatten", parameters, Domain.checked(bounds, lonlat, crs, scale))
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
    recipe = recipe_of("outline", parameters, Domain.checked(bounds, lonlat, crs, scale))
    return cast(Outline, release(recipe, points, person, budget, seed))


def heatmap(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Heatmap:
    """Release how many people are where, for two columns, in cells that follow the crowds.

    The release is `epsilon`-DP. See `Heatmap` for what can be read off it, and `slab` for the
    arguments.

    >>> import numpy as np, shapely
    >>> cloud = np.random.default_rng(0).normal(size=(20_000, 2))
    >>> found = heatmap(cloud, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.count_in(shapely.box(0, 0, 5, 5)).people, -3)
    (20000, 5000.0)
    """
    parameters = Parameters.checked(epsilon, beta=beta, adjacency=adjacency)
    recipe = recipe_of("heatmap", parameters, Domain.checked(bounds, lonlat, crs, scale))
    return cast(Heatmap, release(recipe, points, person, budget, seed))


def region(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    coverage: Number | None = DEFAULT_COVERAGE,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Region:
    """Release the densest area that holds a share of the people, with its islands and holes.

    The release is `epsilon`-DP, its heat map included. See `Region` for the guarantee and `slab`
    for the arguments.

    >>> import numpy as np
    >>> turns = np.random.default_rng(0).uniform(0, 7, size=(20_000, 1))
    >>> ring = np.hstack([np.cos(9 * turns), np.sin(9 * turns)]) * (3 + turns % 0.01 * 100)
    >>> found = region(ring, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> found.contains([[0, 0], [3.5, 0]]).tolist(), round(float(found.contains(ring).mean()), 2)
    ([False, True], 0.95)
    """
    parameters = Parameters.checked(epsilon, beta=beta, coverage=coverage, adjacency=adjacency)
    recipe = recipe_of("region", parameters, Domain.checked(bounds, lonlat, crs, scale))
    return cast(Region, release(recipe, points, person, budget, seed))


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
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Description:
    """Release a count, a box and a diameter, and for two columns an outline, a region and a map.

    The whole release is `epsilon`-DP. See `Description` for the guarantee and `slab` for the
    arguments; `coverage` applies to the box, the outline and the region. `summary()` puts the
    result in words and `plot()` draws it.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = describe(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.aspect, -2), round(found.bearing)
    (20000, 100.0, 90)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of("describe", parameters, Domain.checked(bounds, lonlat, crs, scale))
    return cast(Description, release(recipe, points, person, budget, seed))


def by_group(
    call: Callable[..., Release],
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    by: Any,
    groups: Iterable[Any] | os.PathLike[str] | None = None,
    **keywords: Any,
) -> Groups:
    """Make `call`'s release for each of a public list of groups, with one `epsilon` for them all.

    The whole release is `epsilon`-DP, however many groups there are. Each person counts in one
    group, a random one of those they have rows in. Rows of unlisted groups are dropped in silence,
    and a group with too few people gets an ordinary release that is marked `too_few`.

    Args:
        call: Any call that releases, such as `dpwidth.region`.
        by: A column's name, or one group a row. A row's group must not depend on other people's
            rows, as quartiles or clusters of the data do.
        groups: The groups' names, or the `pathlib.Path` of a file with one on each line. It is
            required, and must never be taken from the data.
        keywords: Those of `call`, such as `person`, `coverage` and `budget`. If `by` names a
            column, `person` is required, as for any column besides those of `bounds`.

    >>> import numpy as np
    >>> x = np.random.default_rng(0).uniform(size=20_000) * np.tile([1, 3], 10_000)
    >>> by = np.tile(["short", "long"], 10_000)
    >>> found = by_group(width, x, [(0, 9)], 1, by=by, groups=["short", "long", "nil"], seed=1)
    >>> round(found["short"].width), round(found["long"].width), found["nil"].too_few
    (1, 3, True)
    """
    from dpwidth.readers.listing import Grouped

    if not callable(call) or call in (plan, by_group):
        raise TypeError("call must be a call that releases, such as dpwidth.slab")
    found = call(Grouped(points, by, Grouping.checked(by, groups)), bounds, epsilon, **keywords)
    if not isinstance(found, Groups):
        raise TypeError("call must return the release of one of dpwidth's calls, unchanged")
    return found


def plan(
    bounds: Bounds,
    epsilon: Number,
    *,
    kind: str = "slab",
    people: int | None = None,
    groups: int | None = None,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Plan:
    """What a release would promise, and how many people it needs. It reads and spends nothing.

    Args:
        kind: The name of the call to plan, such as "outline". The other arguments are its own.
        people: A public guess of the number of people. With it the plan says whether they are
            enough, and at what `epsilon` they would be.
        groups: How many groups `by_group` will release. The plan is then for one of them.

    >>> found = plan([(0, 30), (30, 50)], epsilon=1, kind="box", coverage=0.95, people=3000)
    >>> found.enough, round(found.min_coverage, 2)
    (True, 0.94)
    """
    name = _CALL_OF.get(kind, kind) if isinstance(kind, str) else None
    if name not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r:.40}")
    people = None if people is None else checked_count(people, "people")
    if people is not None and people > MOST_PEOPLE:
        raise ValueError(f"people must be at most {MOST_PEOPLE:,}")
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, adjacency)
    recipe = recipe_of(name, parameters, Domain.checked(bounds, lonlat, crs, scale))
    return planned(name, recipe, people, groups)


show_plainly(*(globals()[name] for name in __all__))
