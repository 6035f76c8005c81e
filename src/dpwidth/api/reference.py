"""The calls that release a reference interval, a regression band or an ellipsoid."""

from typing import Any, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import recipe_of
from dpwidth.releases.band import Band
from dpwidth.releases.ellipsoid import Ellipsoid
from dpwidth.releases.interval import Interval
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import DEFAULT_BETA, DEFAULT_COVERAGE, Adjacency, Number, Parameters
from dpwidth.terms.scale import Log, Scale


def interval(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    coverage: Number = DEFAULT_COVERAGE,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Interval:
    """Release the central interval of one column and its median: a reference interval.

    The release is `epsilon`-DP. At a `coverage` of 0.95 the limits are the 2.5% and 97.5% points.
    Loose bounds cost next to nothing. See `Interval` for the guarantee and `slab` for the
    arguments; `scale` makes no difference, and `log` suits values that span powers of ten.

    >>> import numpy as np
    >>> sodium = np.random.default_rng(0).normal(140, 2.5, size=5000)
    >>> found = interval(sodium, bounds=[(0, 1000)], epsilon=1, seed=1)
    >>> round(found.low), round(found.median), round(found.high)
    (135, 140, 145)
    """
    parameters = Parameters.checked(epsilon, beta=beta, coverage=coverage, adjacency=adjacency)
    recipe = recipe_of("interval", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Interval, release(recipe, points, person, budget, seed))


def band(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    coverage: Number = DEFAULT_COVERAGE,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Band:
    """Release a robust linear fit of the last column on the others, with a band around it.

    The release is `epsilon`-DP. There are 1 to 5 predictors, and the band is the central interval
    of the residuals. See `Band` for the guarantee and `slab` for the arguments; `scale` makes no
    difference, and `lonlat` and `crs` are refused. With the response in `log` the band is a pair
    of factors, and with a predictor in it too the line is a power law.

    >>> import numpy as np
    >>> age, noise = np.random.default_rng(0).normal([[50], [0]], [[12], [10]], size=(2, 20_000))
    >>> table = {"age": age, "pressure": 100 + 0.5 * age + noise}
    >>> found = band(table, bounds={"age": (0, 120), "pressure": (0, 300)}, epsilon=1, seed=1)
    >>> found.slopes.round(1).tolist(), round(found.low, -1), round(found.high, -1)
    ([0.5], -20.0, 20.0)
    >>> found.predict({"age": [40, 60]}).round(-1).tolist()
    [120.0, 130.0]
    """
    parameters = Parameters.checked(epsilon, beta=beta, coverage=coverage, adjacency=adjacency)
    recipe = recipe_of("band", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Band, release(recipe, points, person, budget, seed))


def ellipsoid(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    beta: Number = DEFAULT_BETA,
    coverage: Number = DEFAULT_COVERAGE,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Ellipsoid:
    """Release an ellipsoid that holds a share of the people, in 2 to 6 columns.

    The release is `epsilon`-DP. It is a joint reference region, and for two columns an ellipse.
    See `Ellipsoid` for the guarantee and `slab` for the arguments; `scale` makes no difference.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> body = rng.multivariate_normal([170, 80], [[81, 54], [54, 144]], 20_000)
    >>> found = ellipsoid(body, bounds=[(0, 300), (0, 500)], epsilon=1, seed=1)
    >>> found.center.round(-1).tolist(), float(found.correlation[0, 1].round(1))
    ([170.0, 80.0], 0.5)
    >>> found.contains([[185, 100], [185, 60]]).tolist()
    [True, False]
    """
    parameters = Parameters.checked(epsilon, beta=beta, coverage=coverage, adjacency=adjacency)
    recipe = recipe_of("ellipsoid", parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return cast(Ellipsoid, release(recipe, points, person, budget, seed))
