"""The public call for an outline."""

from typing import Any

from dpwidth.api import release
from dpwidth.domain import Bounds, Domain
from dpwidth.mechanisms.outline import private_outline
from dpwidth.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Number, Parameters
from dpwidth.privacy.budget import Budget
from dpwidth.releases import Outline


def outline(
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
) -> Outline:
    """Release a convex polygon around nearly everyone, for two columns.

    The release is `epsilon`-DP. See `Outline` for the guarantee and `slab` for the arguments;
    `gamma` and `outliers` apply to the box that the polygon is cut from. With too few people
    (under about 2,000 at ε = 1) the polygon is that box, cut to the bounds.

    >>> import numpy as np
    >>> wedge = np.sort(np.random.default_rng(0).uniform(size=(20_000, 2))) * [1, 0.01]
    >>> found = outline(wedge, bounds=[(-5, 5), (-5, 5)], epsilon=1, seed=1)
    >>> found.contains([[0.3, 0.007], [0.7, 0.003]]).tolist()
    [True, False]
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    if (dimension := domain.dimension) != 2:
        raise ValueError(
            f"bounds must cover 2 columns for an outline, not {dimension}: pick two, or use box"
        )
    return release("outline", private_outline, points, domain, parameters, person, budget, seed)
