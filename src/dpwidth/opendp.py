"""Releases as OpenDP measurements. It needs the extra `dpwidth[opendp]`.

Importing this module adds `private_slab`, `private_interval`, `private_band` and
`private_ellipsoid` to the queries of an OpenDP context.
"""

import inspect
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from dpwidth.geometry.grid import Grid, float_above
from dpwidth.kinds import recipe_of
from dpwidth.run import release
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_COVERAGE,
    DEFAULT_GAMMA,
    Number,
    Parameters,
)
from dpwidth.terms.scale import Log, Scale

try:
    import opendp.prelude as dp
    from opendp.extras.numpy import NPArray2Domain
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "dpwidth.opendp needs OpenDP: pip install 'dpwidth[opendp]'", name=error.name
    ) from None

__all__ = [
    "make_private_band",
    "make_private_ellipsoid",
    "make_private_interval",
    "make_private_slab",
]

_NUMBER_TYPES = ("f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "bool")


def make_private_slab(
    input_domain: dp.Domain,
    input_metric: dp.Metric,
    bounds: Bounds,
    epsilon: Number,
    *,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    scale: Scale | None = None,
    log: Log = (),
) -> dp.Measurement:
    """A measurement that returns `dpwidth.slab` of its input, with each row as one person.

    Privacy: the release has `adjacency="add-remove"`, which is what the symmetric distance counts.
    Adding or removing a row costs `epsilon`, so by group privacy the map under `max_divergence` is
    d_in · epsilon, rounded up to a float. There is no seed. OpenDP's features "contrib" and
    "honest-but-curious" must be enabled, as for any measurement made outside it.

    Args:
        input_domain: A `dp.numpy.array2_domain` of numbers, with one column for each bound.
        input_metric: `dp.symmetric_distance()`.

    The other arguments are those of `dpwidth.slab`.
    """
    parameters = Parameters.checked(epsilon, gamma, beta, outliers, coverage, "add-remove")
    domain = Domain.checked(bounds, scale=scale, log=log)
    return _measurement("slab", input_domain, input_metric, epsilon, parameters, domain)


def _maker_of(kind: str) -> Callable[..., dp.Measurement]:
    """The constructor for one of the three kinds that take the same arguments."""

    def make(
        input_domain: dp.Domain,
        input_metric: dp.Metric,
        bounds: Bounds,
        epsilon: Number,
        *,
        beta: Number = DEFAULT_BETA,
        coverage: Number = DEFAULT_COVERAGE,
        log: Log = (),
    ) -> dp.Measurement:
        parameters = Parameters.checked(
            epsilon, beta=beta, coverage=coverage, adjacency="add-remove"
        )
        domain = Domain.checked(bounds, log=log)
        return _measurement(kind, input_domain, input_metric, epsilon, parameters, domain)

    make.__name__ = make.__qualname__ = f"make_private_{kind}"
    make.__doc__ = (
        f"A measurement that returns `dpwidth.{kind}` of its input, with each row as one person.\n"
        "\nIts input space and its privacy map are those of `make_private_slab`."
    )
    return make


make_private_interval = _maker_of("interval")
make_private_band = _maker_of("band")
make_private_ellipsoid = _maker_of("ellipsoid")


def _measurement(
    kind: str,
    input_domain: dp.Domain,
    input_metric: dp.Metric,
    epsilon: Number,
    parameters: Parameters,
    domain: Domain,
) -> dp.Measurement:
    """Whatever the call would refuse fails now, before a context has charged for the query."""
    _check_space(input_domain, input_metric, domain.dimension)
    # A float stands for its decimal here but for its binary value in OpenDP. Spending the smaller
    # keeps the map at the float that was given: 0.3 would otherwise cost 0.30000000000000004.
    loss = parameters.epsilon
    if isinstance(epsilon, float):
        loss = min(loss, Fraction(epsilon))
    recipe = recipe_of(kind, replace(parameters, epsilon=loss), domain)
    Grid(recipe.domain.box)

    def function(points: Any) -> Any:
        return release(recipe, points, person=None, budget=None, seed=None)

    return dp.m.make_user_measurement(
        input_domain, input_metric, dp.max_divergence(), function, partial(_privacy_map, loss)
    )


def _privacy_map(loss: Fraction, d_in: int) -> float:
    total = d_in * loss
    return float_above(total) if total <= sys.float_info.max else math.inf


def _check_space(input_domain: Any, input_metric: Any, dimension: int) -> None:
    try:
        array = input_domain.descriptor
    except (AttributeError, ValueError, dp.OpenDPException):
        array = None
    if not isinstance(array, NPArray2Domain) or str(array.T) not in _NUMBER_TYPES:
        raise TypeError("input_domain must be a dp.numpy.array2_domain of numbers")
    if array.num_columns != dimension:
        raise ValueError(
            f"input_domain must have num_columns={dimension} to match bounds, "
            f"not {array.num_columns}"
        )
    if not isinstance(input_metric, dp.Metric) or input_metric != dp.symmetric_distance():
        raise ValueError("input_metric must be dp.symmetric_distance()")


def _register(make: Callable[..., dp.Measurement]) -> None:
    def in_a_query(input_domain: Any, input_metric: Any, *given: Any, **named: Any) -> Any:
        """A context passes the ε that it finds by position, also when `bounds` came by keyword."""
        bounds = [named.pop("bounds")] if "bounds" in named else []
        return make(input_domain, input_metric, *bounds, *given, **named)

    # From the signature a context learns that an argument was left out.
    vars(in_a_query)["__signature__"] = inspect.signature(make)
    # OpenDP refuses a name that is taken, as it is when this module is reloaded.
    with suppress(ValueError):
        dp.register(in_a_query, name=make.__name__.removeprefix("make_"))


for _name in __all__:
    _register(globals()[_name])
