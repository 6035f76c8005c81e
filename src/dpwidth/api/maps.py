"""The calls that release how many people are where."""

from typing import Any, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import recipe_of
from dpwidth.releases import Choropleth, Heatmap, Region
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_COVERAGE,
    Adjacency,
    Countable,
    Number,
    Parameters,
)
from dpwidth.terms.scale import Scale


def choropleth(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    districts: Any,
    counting: Countable = "people",
    cap: int | None = None,
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Choropleth:
    """Release a count for each of some public districts, with its 95% interval.

    The release is `epsilon`-DP. See `Choropleth` for the guarantee and `slab` for the other
    arguments.

    Args:
        districts: Shapely polygons, a GeoPandas series or frame, or the path of a vector file.
            They are published as they are. A row counts in the first that holds it.
        counting: With ids, "people" counts a person once in each group that they have a row in,
            spread over those rows; "rows" counts incidents, visits or fixes.
        cap: The most that one person adds to all the counts together. The noise is that many times
            larger. If it is left out, it is chosen privately.

    >>> import numpy as np, shapely
    >>> homes = np.random.default_rng(0).uniform(size=(4000, 2))
    >>> halves = [shapely.box(0, 0, 0.25, 1), shapely.box(0.25, 0, 1, 1)]
    >>> found = choropleth(homes, [(0, 1), (0, 1)], epsilon=1, districts=halves, seed=1)
    >>> found.counts.round(-2).tolist(), (found.high - found.low).tolist()
    ([1000.0, 3000.0], [12.0, 12.0])
    """
    from dpwidth.readers.districts import districts_from

    parameters = Parameters.checked(
        epsilon, beta=beta, adjacency=adjacency, counting=counting, cap=cap
    )
    domain = Domain.checked(bounds, lonlat, crs, scale)
    recipe = recipe_of("choropleth", parameters, domain, districts=districts_from(districts))
    return cast(Choropleth, release(recipe, points, person, budget, seed))


def heatmap(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    counting: Countable = "people",
    cap: int | None = None,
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

    The release is `epsilon`-DP. See `Heatmap` for what can be read off it, `choropleth` for
    `counting` and `cap`, and `slab` for the other arguments.

    >>> import numpy as np, shapely
    >>> cloud = np.random.default_rng(0).normal(size=(20_000, 2))
    >>> found = heatmap(cloud, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.count_in(shapely.box(0, 0, 5, 5)).people, -3)
    (20000, 5000.0)
    """
    parameters = Parameters.checked(
        epsilon, beta=beta, adjacency=adjacency, counting=counting, cap=cap
    )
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
