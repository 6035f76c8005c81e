"""The calls that release how many people are where."""

from typing import Any, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import recipe_of
from dpwidth.releases import Choropleth, Heatmap, Hotspots, Region
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_COVERAGE,
    Adjacency,
    Countable,
    Number,
    Parameters,
    Precision,
)
from dpwidth.terms.scale import Log, Scale


def choropleth(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    districts: Any,
    population: Any = None,
    counting: Countable = "people",
    cap: int | None = None,
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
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
        population: The people at risk, for rates: a field of the districts, a number for each, or
            as in `hotspots`.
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
    parameters = Parameters.checked(
        epsilon, beta=beta, adjacency=adjacency, counting=counting, cap=cap
    )
    domain = Domain.checked(bounds, lonlat, crs, scale, log)
    recipe = recipe_of(
        "choropleth", parameters, domain, **by_district(domain, districts, population)
    )
    return cast(Choropleth, release(recipe, points, person, budget, seed))


def heatmap(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    within: Any = None,
    population: Any = None,
    precision: Precision | None = None,
    counting: Countable = "people",
    cap: int | None = None,
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Heatmap:
    """Release how many people are where, for two columns, in cells that follow the crowds.

    The release is `epsilon`-DP. See `Heatmap` for what can be read off it, `choropleth` for
    `counting` and `cap`, `hotspots` for `within` and `population`, and `slab` for the rest.

    Args:
        precision: The step to which the coordinates were rounded, in their own units: one number,
            or one for each column. Each row is then spread over its rounding cell.

    >>> import numpy as np, shapely
    >>> cloud = np.random.default_rng(0).normal(size=(20_000, 2))
    >>> found = heatmap(cloud, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.count_in(shapely.box(0, 0, 5, 5)).people, -3)
    (20000, 5000.0)
    """
    parameters = Parameters.checked(
        epsilon, beta=beta, adjacency=adjacency, counting=counting, cap=cap, precision=precision
    )
    domain = Domain.checked(bounds, lonlat, crs, scale, log)
    recipe = recipe_of("heatmap", parameters, domain, **known(domain, within, population))
    return cast(Heatmap, release(recipe, points, person, budget, seed))


def region(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    coverage: Number | None = DEFAULT_COVERAGE,
    within: Any = None,
    precision: Precision | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Region:
    """Release the densest area that holds a share of the people, with its islands and holes.

    The release is `epsilon`-DP, its heat map included. See `Region` for the guarantee,
    `hotspots` for `within`, `heatmap` for `precision`, and `slab` for the other arguments.

    >>> import numpy as np
    >>> turns = np.random.default_rng(0).uniform(0, 7, size=(20_000, 1))
    >>> ring = np.hstack([np.cos(9 * turns), np.sin(9 * turns)]) * (3 + turns % 0.01 * 100)
    >>> found = region(ring, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> found.contains([[0, 0], [3.5, 0]]).tolist(), round(float(found.contains(ring).mean()), 2)
    ([False, True], 0.95)
    """
    parameters = Parameters.checked(
        epsilon, beta=beta, coverage=coverage, adjacency=adjacency, precision=precision
    )
    domain = Domain.checked(bounds, lonlat, crs, scale, log)
    recipe = recipe_of("region", parameters, domain, **known(domain, within))
    return cast(Region, release(recipe, points, person, budget, seed))


def hotspots(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    population: Any,
    period: Any = None,
    within: Any = None,
    precision: Precision | None = None,
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Hotspots:
    """Release the clusters of cases that a public population cannot explain: Kulldorff's scan.

    The release is `epsilon`-DP. See `Hotspots` for the guarantee and `slab` for the other
    arguments.

    Args:
        population: Who is at risk: an (m, 3) array of x, y and people; or points or polygons with a
            field `population`, in GeoPandas or a file. "FILE:FIELD" names another field.
        period: A `Period` of the cases' dates, for one scan in space and time. A person counts in
            one period.
        within: Where people can be: Shapely or GeoPandas polygons, a vector file, or "land". The
            shapes are cut to it, and no row is dropped. Like `population`, it must be public.
        precision: The step to which the cases' coordinates were rounded, if that is coarser than
            the population. The people are then rounded alike. Without it, it takes a stronger
            cluster to stand out from the piles that rounding makes.

    >>> import numpy as np, shapely
    >>> rng = np.random.default_rng(0)
    >>> homes = np.column_stack([rng.uniform(size=(20_000, 2)), np.full(20_000, 50)])
    >>> cases = np.vstack([rng.uniform(size=(2000, 2)), rng.normal(0.3, 0.03, (150, 2))])
    >>> found = hotspots(cases, [(0, 1), (0, 1)], epsilon=1, population=homes, seed=1)
    >>> found.clusters[0].p_value, found.clusters[0].geometry.contains(shapely.Point(0.3, 0.3))
    (0.001, True)
    """
    parameters = Parameters.checked(epsilon, beta=beta, adjacency=adjacency, precision=precision)
    domain = Domain.checked(bounds, lonlat, crs, scale, log)
    if population is None:
        raise TypeError("hotspots needs a population, which says who is at risk")
    public = known(domain, within, population)
    public["precision"] = parameters.precision
    if period is not None:
        points, public["period"] = _by_period(points, period), period
    recipe = recipe_of("hotspots", parameters, domain, **public)
    return cast(Hotspots, release(recipe, points, person, budget, seed))


def known(domain: Domain, within: Any, population: Any = None) -> dict[str, Any]:
    """A mask and a population, read and checked, for those that are given."""
    public: dict[str, Any] = {}
    if within is not None:
        from dpwidth.readers.masks import mask_from

        public["within"] = mask_from(within, domain)
    if population is not None:
        from dpwidth.readers.population import population_from

        public["population"] = population_from(population, domain)
    return public


def by_district(domain: Domain, districts: Any, population: Any) -> dict[str, Any]:
    """A choropleth's public inputs, read and checked."""
    from dpwidth.readers.districts import districts_from

    public: dict[str, Any] = {"districts": districts_from(districts)}
    if population is not None:
        from dpwidth.readers.population import population_by_district

        public["population"] = population_by_district(population, public["districts"], domain)
    return public


def _by_period(points: Any, period: Any) -> Any:
    from dpwidth.readers.listing import Grouped
    from dpwidth.terms.by import checked_grouping
    from dpwidth.terms.periods import Period

    if not isinstance(period, Period):
        raise TypeError(f"period must be a dpwidth.Period, not {type(period).__name__}")
    if isinstance(points, Grouped):
        raise ValueError("a scan in time takes no groups: give it the rows of one group")
    grouping, sources = checked_grouping(period, None)
    return Grouped(points, sources, grouping)
