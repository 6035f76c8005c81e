"""Hot spots: a histogram over zones of equal population, a count of places, and a free scan."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.algorithms.base import Algorithm, Forecast, not_given
from dpwidth.algorithms.count import Count, Counting, better_count, histogram_noise
from dpwidth.algorithms.rounding import check_precision
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry import ground, piles
from dpwidth.geometry.mask import Mask
from dpwidth.geometry.population import Population
from dpwidth.geometry.scan import Found, Noise, scanned
from dpwidth.geometry.zones import Zones, Zoning
from dpwidth.releases import Cluster, Hotspots, Terms
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.periods import Period

# The share of ε that asks at how many places the cases are, to see if they were rounded.
_PLACES = Fraction(1, 20)
# Their hash table has so many slots for each case, up to the second number.
_SLOTS_A_CASE, _MOST_SLOTS = 16, 2**18
_COUNTING = Counting(free=(1 - _PLACES) / 2, paid=Fraction(1, 50), beta=Fraction(1, 2))
# A zone expects so many scales of noise in cases. Smaller zones would fit a cluster better, but it
# would then sum more noise.
_CASES_A_ZONE = 12
_FEWEST_ZONES, _MOST_ZONES = 16, 256
# The scan's time grows with zones times periods.
_MOST_CELLS, _MOST_PERIODS = 2048, 400


class _Given(NamedTuple):
    """The public inputs. `zones` takes the number that is wanted."""

    zoning: Zoning
    zones: Any
    within: Mask | None
    periods: tuple[str, ...]


def private_hotspots(
    given: _Given, table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Hotspots:
    """Accuracy: see `Hotspots`. With periods, each person counts in one of theirs."""
    rest = _for_histogram(parameters)
    noise, periods = histogram_noise(rest), max(1, len(given.periods))
    wanted = min(count.people / (_CASES_A_ZONE * noise * periods**0.5), _MOST_CELLS / periods)
    zones = given.zones(int(np.clip(wanted, _FEWEST_ZONES, _MOST_ZONES)))
    areas = menu.Areas(tuple(shapely.to_wkb(shapely.transform(zones.areas, table.grid.in_steps))))
    parts = table.partition() if given.periods else [table]
    noisy = np.array([part.histogram(rest.per_change, areas) for part in parts])
    people, error = better_count(count, noisy, noise, parameters.beta)

    epsilon, slots = _PLACES * parameters.epsilon, min(_SLOTS_A_CASE * (people + 1), _MOST_SLOTS)
    seen = piles.Occupancy(people, error, table.occupied(epsilon, slots), slots, float(1 / epsilon))
    piled = piles.doubts(given.zoning.population, zones, seen)

    law, doubts = Noise(noise, whole=not table.by_person), zones.doubts + piled.even
    found = scanned(
        noisy[:, :-1], law, zones.centres, zones.people, doubts, table.public, piled.lattice
    )
    return Hotspots(
        count=people,
        count_error=error,
        found=tuple(_cluster(each, given, zones, terms["domain"]) for each in found),
        zones=len(zones.people),
        population=float(zones.people.sum()),
        periods=given.periods,
        masked=given.within is not None,
        coarse=bool(np.any(piled)),
        too_few=people < _people_needed(parameters) / 2,
        **terms,
    )


def _for_histogram(parameters: Parameters) -> Parameters:
    return parameters.share(1 - _PLACES, Fraction(1))


def _cluster(found: Found, given: _Given, zones: Zones, domain: Domain) -> Cluster:
    shape = given.zoning.outline(zones, found.zones)
    masks = [] if given.within is None else [given.within.area]
    for frame in [ground.footprint(domain), *masks]:
        # A cluster that the bounds or the mask would hide altogether is still a finding.
        shape = shape if (cut := ground.clipped(shape, frame)).is_empty else cut
    return Cluster(
        domain=domain,
        shape=shape,
        p_value=found.p_value,
        relative_risk=found.relative_risk,
        observed=found.observed,
        expected=found.expected,
        population=float(zones.people[found.zones].sum()),
        periods=given.periods[found.first : found.last + 1],
    )


def _people_needed(parameters: Parameters) -> int:
    """Three scales of noise in each of the fewest zones."""
    return math.ceil(3 * _FEWEST_ZONES * max(histogram_noise(_for_histogram(parameters)), 0.5))


def _check(domain: Domain, parameters: Parameters) -> None:
    ground.check_planar(domain, "a scan for hot spots")
    check_precision(domain, parameters)


def _given(
    domain: Domain,
    population: Population,
    within: Mask | None = None,
    period: Period | None = None,
    precision: tuple[float, float] | None = None,
) -> Algorithm[Any]:
    if period is not None and len(period.numbers) > _MOST_PERIODS:
        raise ValueError(
            f"a scan takes at most {_MOST_PERIODS} periods, not {len(period.numbers):,}: take "
            "longer ones"
        )
    zoning = Zoning(population, domain, precision)
    given = _Given(zoning, cache(zoning.zones), within, () if period is None else period.names)
    return replace(HOTSPOTS, run=partial(private_hotspots, given), joint=period is not None)


HOTSPOTS: Algorithm[Hotspots] = Algorithm(
    "hotspots",
    ("precision",),
    lambda _: _COUNTING,
    not_given,
    lambda grid, parameters, people: Forecast(_people_needed(parameters)),
    check=_check,
    needs=("areas",),
    own_count=lambda made: (made.count, made.count_error),
    given=_given,
)
