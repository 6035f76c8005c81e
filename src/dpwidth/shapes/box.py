"""The public calls for the box and the fattening."""

from typing import Any

from dpwidth.api import release
from dpwidth.domain import Bounds, Domain
from dpwidth.mechanisms.box import private_box, private_fattening
from dpwidth.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Number, Parameters
from dpwidth.privacy.budget import Budget
from dpwidth.releases import Box, Fattening


def box(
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
) -> Box:
    """Release a rotated box that holds nearly everyone, found thinnest side first.

    The release is `epsilon`-DP in all. The arguments are those of `slab`; see `Box` for the
    guarantee. Flat data, one row and no rows all give sides of positive length.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> box(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1).widths.round(1).tolist()
    [0.0, 1.0]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release("box", private_box, points, domain, parameters, person, budget, seed)


def fatten(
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
) -> Fattening:
    """Release an invertible affine map that takes nearly everyone into the cube [-1, 1]^d.

    The map is `epsilon`-DP; the rows that it transforms stay confidential. It is `box` seen as a
    map, with the same arguments and the same guarantee.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 0.01]
    >>> found = fatten(strip, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> found.transform(strip).std(axis=0).round(1).tolist()
    [0.6, 0.6]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release("fattening", private_fattening, points, domain, parameters, person, budget, seed)
