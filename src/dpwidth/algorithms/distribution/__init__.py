"""The distribution: for two columns the heat map, and for any other number a fitted mixture."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from dpwidth.algorithms import heatmap as mapping
from dpwidth.algorithms import reference
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.distribution.rounds import fitted_mixture
from dpwidth.core import PrivateTable
from dpwidth.geometry import cuts
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Distribution, Terms
from dpwidth.releases.distribution import stored, whole_places
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

# Adding or removing a person costs every later step half of what replacing one does.
_COUNTING = Counting(free=Fraction(1, 2), paid=Fraction(3, 100), beta=Fraction(1, 2))
# With this many people for each column, times an add-remove ε, it shows more than where they are.
_FOR_COLUMN = 250


def private_distribution(
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
    whole: tuple[int, ...] = (),
) -> Distribution:
    """The law of the rows. A row is first spread over the unit around it in the `whole` columns.

    Accuracy: `Distribution`'s claim on the count. How near the law is to the truth is measured,
    not promised. The method is in docs/theory/distribution.md.
    """
    size = table.grid.dimension
    if whole:
        units = np.isin(np.arange(size), whole).astype(np.float64)
        table = table.jittered(units, axes=np.array(terms["domain"].axes, np.float64))
    own: dict[str, Any] = {"count": count.people, "count_error": count.error}
    if size == 2:
        made = mapping.private_heatmap(table, count, parameters, terms)
        own = {"count": made.count, "count_error": made.count_error, "heatmap": made}
    else:
        between = {column: partial(_between, terms["domain"], column) for column in whole}
        own |= stored(fitted_mixture(table, count.people, parameters.per_change, between))
    return Distribution(
        whole=np.array(whole) if whole else None,
        too_few=own["count"] < people_needed(size, parameters) / 2,
        **own,
        **terms,
    )


def _between(domain: Domain, column: int, places: Floats) -> Floats:
    """The nearest places that are midway between two whole numbers. The bounds are 0 and 1."""
    axis, (low, high) = domain.axes[column], domain.box[column]
    below = np.floor(axis.inverse(low + places * (high - low)))
    below = below.clip(np.ceil(axis.low), np.floor(axis.high) - 1)
    return np.asarray((axis.forward((below + 0.5).clip(axis.low)) - low) / (high - low))


def people_needed(size: int, parameters: Parameters) -> int:
    if size == 2:
        return mapping.people_needed(parameters)
    return math.ceil(_FOR_COLUMN * size / min(parameters.per_change, Fraction(5)))


def _counting(parameters: Parameters) -> Counting:
    return _COUNTING._replace(paid=Fraction(1, 10)) if parameters.in_group else _COUNTING


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return Forecast(people_needed(grid.dimension, parameters))


def _check(domain: Domain, parameters: Parameters) -> None:
    if domain.dimension == 2:
        mapping.HEATMAP.check(reference.unit_free(domain), parameters)


def _given(domain: Domain, whole: Any) -> Algorithm[Distribution]:
    run = partial(private_distribution, whole=whole_places(whole, domain))
    if domain.dimension == 2:
        return replace(DISTRIBUTION, run=run, needs=("cells",), prepare=mapping.HEATMAP.prepare)
    return replace(DISTRIBUTION, run=run)


DISTRIBUTION: Algorithm[Distribution] = Algorithm(
    "distribution",
    (),
    _counting,
    private_distribution,
    _forecast,
    _check,
    needs=("slabs", "quantiles", "trees"),
    prepare=cuts.load,
    own_count=lambda made: (made.count, made.count_error),
    measured=reference.unit_free,
    given=_given,
)
