"""The call that releases a distribution."""

from typing import Any, cast

from dpwidth.budgets.budget import Budget
from dpwidth.kinds import recipe_of
from dpwidth.releases.distribution import Distribution
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import DEFAULT_BETA, Adjacency, Number, Parameters
from dpwidth.terms.scale import Log, Scale


def distribution(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    whole: Log = (),
    beta: Number = DEFAULT_BETA,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Distribution:
    """Release the joint distribution of 1 to 6 columns, for pair plots and synthetic rows.

    The release is `epsilon`-DP. It keeps thin sheets thin, and follows curves and clusters. See
    `Distribution` for what can be read off it and `slab` for the arguments; `scale` makes no
    difference.

    Args:
        whole: The columns that hold whole numbers, such as counts and flags, by name or position.
            Their ties are then kept, and synthetic rows are whole in them.

    >>> import numpy as np
    >>> first, second = np.random.default_rng(0).normal([[50], [30]], 10, size=(2, 5000))
    >>> table = {"first": first, "second": second, "total": first + second}
    >>> found = distribution(table, dict.fromkeys(table, (-100, 300)), epsilon=1, seed=1)
    >>> found.looks_like, found.mean.round(-1).tolist(), found.sample(1000).shape
    ('sheet', [50.0, 30.0, 80.0], (1000, 3))
    """
    parameters = Parameters.checked(epsilon, beta=beta, adjacency=adjacency)
    domain = Domain.checked(bounds, lonlat, crs, scale, log)
    recipe = recipe_of("distribution", parameters, domain, whole=whole)
    return cast(Distribution, release(recipe, points, person, budget, seed))
