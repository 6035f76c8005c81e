"""The choropleth: one histogram over public districts, and estimates that borrow from the rest."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import shapely

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, Counting
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry import ground
from dpwidth.geometry.districts import Districts
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.noise import reach
from dpwidth.geometry.shrinkage import shrunk
from dpwidth.releases import Choropleth, Terms
from dpwidth.releases.choropleth import MOST_COUNTS
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS, scale_for

# The districts get all of ε, so the people are counted only where that is free.
_COUNTING = Counting(free=Fraction(1, 2), paid=Fraction(0), beta=Fraction(1, 2))
# Districts are cut this share of a side beyond the bounds, so that their edges lose no row.
_BEYOND = 1e-3
# A count is useful from so many scales of noise up.
_CLEAR = 10


def private_choropleth(
    districts: Districts,
    areas: menu.Areas,
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
) -> Choropleth:
    """Accuracy: see `Choropleth`. `areas` are the districts on the table's grid."""
    noisy, noise = table.histogram(parameters.per_change, areas), _noise(parameters)
    people = max(0, round(noisy.sum()))
    error = math.ceil(reach(np.full(len(noisy), noise), float(parameters.beta) / 2) + 0.5)
    made = Choropleth(
        count=count.people if count.error < error else people,
        count_error=min(count.error, error),
        districts=districts,
        counts=np.maximum(noisy[:-1], 0),
        noisy=noisy[:-1],
        noise=noise,
        elsewhere=max(0, round(noisy[-1])),
        **terms,
    )
    return made if parameters.in_group else _pooled([made])[0]


def _pooled(made: list[Choropleth]) -> list[Choropleth]:
    """Each with the estimates of the whole table, kept within its own intervals."""
    estimates = shrunk(np.array([each.noisy for each in made]), made[0].noise)
    return [
        replace(each, counts=own.round(2 * each.by_person).clip(each.low, each.high))
        for each, own in zip(made, estimates, strict=True)
    ]


def _noise(parameters: Parameters) -> float:
    return scale_for(parameters.per_change, UNITS) / UNITS


def _given(domain: Domain, districts: Districts) -> Algorithm[Any]:
    grid = Grid(domain.box)
    placed = districts.on_plane(domain, _BEYOND)
    steps = shapely.transform(placed, lambda xy: (xy - grid.centre) / grid.side * grid.steps)
    run = partial(private_choropleth, districts, menu.Areas(tuple(shapely.to_wkb(steps))))
    most = min(CHOROPLETH.most_groups, MOST_COUNTS // len(districts))
    return replace(CHOROPLETH, run=run, cells=len(districts), most_groups=most)


def _without_districts(*_: Any) -> Choropleth:
    raise TypeError("a choropleth needs districts")


CHOROPLETH: Algorithm[Choropleth] = Algorithm(
    "choropleth",
    ("counting", "cap"),
    lambda _: _COUNTING,
    _without_districts,
    lambda grid, parameters, people: Forecast(math.ceil(_CLEAR * _noise(parameters))),
    check=lambda domain, _: ground.check_planar(domain, "a choropleth"),
    needs=("areas",),
    own_count=lambda made: (made.count, made.count_error),
    pooled=_pooled,
    given=_given,
)
