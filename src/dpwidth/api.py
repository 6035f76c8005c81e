"""The public calls for slabs and widths, and the steps that every release goes through."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from dpwidth.data.grid import Grid
from dpwidth.data.intake import Intake, take_in
from dpwidth.data.points import Points
from dpwidth.domain import Bounds, Domain
from dpwidth.mechanisms.slab import private_slab, resolution, worst_outside
from dpwidth.mechanisms.width import private_width
from dpwidth.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Number, Parameters, whole
from dpwidth.privacy.budget import Budget
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Release, Slab, Terms, Width
from dpwidth.releases.plan import Plan

Result = TypeVar("Result", bound=Release)


def slab(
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
) -> Slab:
    """Release two parallel hyperplanes that hold nearly everyone and are nearly the closest such.

    The release is `epsilon`-DP for adding, removing or replacing one person. See `Slab` for the
    guarantee. Rows outside `bounds` or with a missing value are dropped in silence; no rows, one
    row and flat data all give an ordinary release.

    Args:
        points: An (n, d) array or a data frame, with 1 <= d <= 6.
        bounds: A public (low, high) pair a column, or a dict from column name to pair.
        epsilon: The privacy loss of this call, at least 0.001.
        gamma: The width is at most 1 + gamma times the best.
        beta: The chance that the guarantee fails.
        outliers: How many people the best slab may ignore.
        person: One id a row, or a column's name. Without it each row is a person.
        budget: Charged `epsilon` before anything is released.
        seed: For tests and demos. A seeded release is not private.
        lonlat: The columns are longitude and latitude in WGS 84, and lengths are metres.
        crs: With `lonlat`, a projection to use in place of the one chosen from the bounds.

    >>> import numpy as np
    >>> strip = np.random.default_rng(0).uniform(size=(5000, 2)) * [1, 0.01]
    >>> found = slab(strip, bounds=[(-1, 1), (-1, 1)], epsilon=1, seed=1)
    >>> round(found.width, 2), bool((~found.contains(strip)).sum() <= found.max_outside)
    (0.01, True)
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release("slab", private_slab, points, domain, parameters, person, budget, seed)


def width(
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
    method: Literal["default", "svt"] = "default",
) -> Width:
    """Release the width alone, with all of `epsilon`. The arguments are those of `slab`.

    `method="svt"` runs Hale and Sheffet's Algorithm 1. See `Width` for the guarantee.
    """
    from dpwidth.mechanisms.svt import svt_width

    if method not in ("default", "svt"):
        raise ValueError(f"method must be 'default' or 'svt', not {method!r}")
    mechanism = svt_width if method == "svt" else private_width
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    domain = Domain.checked(bounds, lonlat, crs)
    return release("width", mechanism, points, domain, parameters, person, budget, seed)


def plan(
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    lonlat: bool = False,
    crs: Any = None,
) -> Plan:
    """What `slab` would promise at worst. It reads no data and spends nothing."""
    parameters = Parameters.checked(epsilon, gamma, beta, outliers)
    grid = Grid(Domain.checked(bounds, lonlat, crs).box)
    return Plan(
        max_outside=worst_outside(grid, parameters),
        resolution=resolution(grid, parameters.gamma),
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
    )


def release(
    kind: str,
    mechanism: Callable[[Points, Parameters, Randomness, Terms], Result],
    points: Any,
    bounds: Bounds | Domain,
    parameters: Parameters,
    person: Any,
    budget: Budget | None,
    seed: int | None,
) -> Result:
    """Check the arguments, read the rows, charge the budget, and only then run the mechanism."""
    domain = Domain.checked(bounds)
    randomness = Randomness(None if seed is None else whole(seed, "seed"))
    if budget is not None:
        if not isinstance(budget, Budget):
            raise TypeError(f"budget must be a dpwidth.Budget, not {type(budget).__name__}")
        budget.check(parameters.epsilon)
    intake = points if isinstance(points, Intake) else take_in(points, domain, person)
    if intake.domain != domain or (person is not None and not intake.points.by_person):
        raise ValueError("points were read with other bounds or without person: read them again")
    terms = Terms(
        domain=domain,
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
        by_person=intake.points.by_person,
        seeded=randomness.seeded,
    )
    if budget is None:
        return mechanism(intake.points, parameters, randomness, terms)
    with budget.charge(parameters.epsilon, kind) as keep:
        result = mechanism(intake.points, parameters, randomness, terms)
        keep(result.to_json())
    return result
