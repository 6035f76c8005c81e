"""The public call for the diameter."""

from typing import Any

from dpwidth.api import release
from dpwidth.domain import Bounds, Domain
from dpwidth.mechanisms.diameter import private_diameter
from dpwidth.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Number, Parameters
from dpwidth.privacy.budget import Budget
from dpwidth.releases import Diameter


def diameter(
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
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release("diameter", private_diameter, points, domain, parameters, person, budget, seed)
