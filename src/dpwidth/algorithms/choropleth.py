"""The choropleth: one histogram over public districts, and estimates that borrow from the rest."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import shapely

from dpwidth.algorithms.base import Algorithm, Forecast, not_given
from dpwidth.algorithms.count import Count, Counting, better_count, histogram_noise
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry import ground
from dpwidth.geometry.districts import Districts
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.shrinkage import shrunk
from dpwidth.releases import Choropleth, Terms
from dpwidth.releases.choropleth import LARGEST, MOST_COUNTS
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

# The districts get all of ε, so the people are counted only where that is free.
_COUNTING = Counting(free=Fraction(1, 2), paid=Fraction(0), beta=Fraction(1, 2))
# Districts are cut this share of a side beyond the bounds, so that their edges lose no row.
_BEYOND = 1e-3
# A count is useful from so many scales of noise up.
_CLEAR = 10


def private_choropleth(
    districts: Districts,
    areas: menu.Areas,
    population: Floats | None,
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
) -> Choropleth:
    """Accuracy: see `Choropleth`. `areas` are the districts on the table's grid."""
    noisy, noise = table.histogram(parameters.per_change, areas), histogram_noise(parameters)
    people, error = better_count(count, noisy, noise, parameters.beta)
    made = Choropleth(
        count=people,
        count_error=error,
        districts=districts,
        counts=np.maximum(noisy[:-1], 0),
        noisy=noisy[:-1],
        noise=noise,
        population=population,
        elsewhere=max(0, round(noisy[-1])),
        **terms,
    )
    return made if parameters.in_group else _pooled([made])[0]


def _pooled(made: list[Choropleth]) -> list[Choropleth]:
    """Each with the estimates of the whole table."""
    estimates = shrunk(np.array([each.noisy for each in made]), made[0].noise, made[0].population)
    return [
        replace(each, counts=own.round(2 * each.by_person))
        for each, own in zip(made, estimates, strict=True)
    ]


def _given(
    domain: Domain, districts: Districts, population: Floats | None = None
) -> Algorithm[Any]:
    if population is not None and not 0 < population.max() < LARGEST:
        raise ValueError(
            f"population: the districts within the bounds hold {population.sum():g} people, so "
            "there can be no rates: check the bounds, and the population's field"
        )
    steps = shapely.transform(districts.on_plane(domain, _BEYOND), Grid(domain.box).in_steps)
    areas = menu.Areas(tuple(shapely.to_wkb(steps)))
    run = partial(private_choropleth, districts, areas, population)
    most = min(CHOROPLETH.most_groups, MOST_COUNTS // len(districts))
    return replace(CHOROPLETH, run=run, cells=len(districts), most_groups=most)


CHOROPLETH: Algorithm[Choropleth] = Algorithm(
    "choropleth",
    ("counting", "cap"),
    lambda _: _COUNTING,
    not_given,
    lambda grid, parameters, people: Forecast(math.ceil(_CLEAR * histogram_noise(parameters))),
    check=lambda domain, _: ground.check_planar(domain, "a choropleth"),
    needs=("areas",),
    own_count=lambda made: (made.count, made.count_error),
    pooled=_pooled,
    given=_given,
)
