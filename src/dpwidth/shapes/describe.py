"""The public call for a description."""

from typing import Any

from dpwidth.api import release
from dpwidth.domain import Bounds, Domain
from dpwidth.mechanisms.describe import private_description
from dpwidth.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Number, Parameters
from dpwidth.privacy.budget import Budget
from dpwidth.releases import Description


def describe(
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    person: Any = None,
    budget: Budget | None = None,
    seed: int | None = None,
    lonlat: bool = False,
    crs: Any = None,
) -> Description:
    """Release a count, a box and a diameter, and for two columns an outline and a density.

    The whole release is `epsilon`-DP. See `Description` for the guarantee and `slab` for the
    arguments. `summary()` puts the result in words and `plot()` draws it.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = describe(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> round(found.count, -3), round(found.aspect, -2), round(found.bearing)
    (20000, 100.0, 90)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release(
        "description", private_description, points, domain, parameters, person, budget, seed
    )
