"""The outline: rounds propose a convex polygon, and a certificate measures it.

With many people the rounds see only a sample, so the polygon is then sized on everyone. With very
many, and few to spare, peeling first moves its sides. See docs/theory/outline.md.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import Certificate, certified, margin
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.outline.polygon import bands_of, box_around, polygon_of, vertices_of
from dpwidth.algorithms.outline.reshaping import SIDES, peeled, sized
from dpwidth.algorithms.outline.rounds import Rounds
from dpwidth.algorithms.peeling import Peeling
from dpwidth.algorithms.sampling import Sampling
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.convex import Convex
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Box, Outline, Terms
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

# Adding or removing a person costs the rounds and the peeling half of their 58% or more.
_COUNTING = Counting(free=Fraction(1, 4), paid=Fraction(1, 10), beta=Fraction(1, 5))
# Shares of ε. People at a coverage need a second certificate, for the share held. A group
# has half of ε or less, and gives its certificate as much.
_CERTIFICATE, _CERTIFICATES, _PEELING = Fraction(1, 10), Fraction(17, 100), Fraction(1, 2)
_LEAST_SIZING, _MOST_SIZING = Fraction(1, 20), Fraction(1, 4)

#: About how many people the rounds see.
SAMPLE = 4000
# With this many people, times ε/changes, an outline is within twice the area that it needs.
_PEOPLE_NEEDED = 150
# Sizing gets the share of ε that makes its noise at most this share of the people to spare, so that
# holding everyone is unlikely, and at most that share of all the people.
_NOISE_OF_SPARE, _NOISE_OF_ALL = 1 / 11, 1 / 400
# Peeling is for leaving out under this share, which a sample hardly sees. Its margins may add
# up to that many times the people to spare, since sizing takes the excess back in.
_FINE_SHARE, _PEELED = 0.004, 4


class Steps(NamedTuple):
    """What an outline does for a released count. The shares of ε sum to 1."""

    #: How many people it aims to leave out.
    spare: float
    peeling: Peeling | None
    shares: dict[str, Fraction]

    @classmethod
    def of(cls, people: int, by_person: bool, parameters: Parameters) -> "Steps":
        spare = spare_people(people, parameters)
        shares = {"certificate": _certificate_share(parameters, by_person)}
        # The rounds see one row a person, of a sample of the people.
        if people > SAMPLE or (by_person and parameters.coverage is None):
            noise = min(_NOISE_OF_SPARE * spare, _NOISE_OF_ALL * people)
            wanted = Fraction(
                math.ceil(200 / (parameters.epsilon * Fraction(max(noise, 1e-9)))), 100
            )
            shares["size"] = min(max(wanted, _LEAST_SIZING), _MOST_SIZING)
        # Few sub-steps, since each is one more chance for noise to stop a line in empty space.
        least, peeling = Peeling.of(parameters.share(_PEELING, Fraction(0)), people // 16), None
        if people > SAMPLE and SIDES * least.margin / _PEELED <= spare < _FINE_SHARE * people:
            shares["peeling"] = _PEELING
            peeling = least._replace(margin=max(least.margin, int(spare / SIDES)))
        return cls(spare, peeling, shares | {"rounds": 1 - sum(shares.values(), Fraction(0))})


def private_outline(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms, near: Box | None = None
) -> Outline:
    """A convex polygon around `parameters.coverage` of the people, or around nearly everyone.

    With too few people it is all of the bounds. `near` is a released box that holds most of the
    people, to start from.

    Accuracy: `Outline`'s claim holds except with probability β, or if the count is wrong.
    """
    grid, coverage = table.grid, parameters.coverage
    if count.people <= count.error or 2 * count.people < people_needed(parameters):
        promise = Certificate(max_outside=0)
        if coverage is not None:
            promise["coverage"] = promise["min_coverage"] = float(coverage)
        return _released(vertices_of(None, grid), grid, {**promise, "too_few": True, **terms})

    steps = Steps.of(count.people, table.by_person, parameters)
    step = {name: parameters.share(share, Fraction(1)) for name, share in steps.shares.items()}
    start = None if near is None else polygon_of(near, grid)
    polygon = _proposed(table, count.people, steps, start, step["rounds"])
    if steps.peeling is not None:
        polygon = peeled(table, polygon, steps.peeling)
    if "size" in step:
        polygon = sized(table, polygon, steps.spare, step["size"])
    vertices = vertices_of(polygon, grid)
    promise = certified(table, menu.Slabs(bands_of(vertices, grid)), count, step["certificate"])
    return _released(vertices, grid, {**promise, **terms})


def spare_people(people: int, parameters: Parameters) -> float:
    """How many of a released count of people to leave out.

    Without a coverage it is 3% of 500 people at ε = 1, 1.4% of 10,000, and 800 at most: enough
    that noise alone does not decide where the sides go. It falls steadily as ε grows.
    """
    if parameters.coverage is not None:
        return float(1 - parameters.coverage) * people
    noise = parameters.changes / float(parameters.epsilon)
    spare = min(people**0.75 * math.sqrt(noise) / 10, 400 * noise)
    return min(spare + parameters.outliers, people / 2)


def people_needed(parameters: Parameters) -> int:
    """From about this many people up an outline is useful. Under half of it there is none."""
    return math.ceil(_PEOPLE_NEEDED * parameters.changes / parameters.epsilon) + 5


def outline_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    needed = people_needed(parameters)
    likely = margin(parameters.share(_certificate_share(parameters, False), Fraction(1)))
    if parameters.coverage is None:
        likely += round(spare_people(10 * needed if people is None else people, parameters))
    return Forecast(needed, likely)


def _certificate_share(parameters: Parameters, by_person: bool) -> Fraction:
    more = parameters.coverage is not None and (by_person or parameters.in_group)
    return _CERTIFICATES if more else _CERTIFICATE


def _proposed(
    table: PrivateTable, people: int, steps: Steps, start: Convex | None, parameters: Parameters
) -> Convex:
    """Rounds on a secret sample, which may spend more than the ε that they cost."""
    # Amplification is convex, so two changes cost less one by one than together.
    sampling = Sampling.of(SAMPLE, people, parameters.per_change)
    inner = replace(parameters, epsilon=sampling.epsilon * parameters.changes)
    sample = table.subsample(sampling.chance, one_row=True)
    drawn = math.ceil(sampling.chance * people)
    rounds = Rounds(sample, drawn, 1 - steps.spare / people, inner)
    return rounds.polygon("size" not in steps.shares, start)


def _released(vertices: Floats, grid: Grid, fields: dict[str, Any]) -> Outline:
    axes, low, high = box_around(vertices, grid)
    # With this resolution the box claims nothing about its sides.
    box = Box(axes=axes, low=low, high=high, resolution=float(max(high - low)), **fields)
    return Outline(vertices=vertices, box=box, **fields)


def _check(domain: Domain, _: Parameters) -> None:
    if (dimension := domain.dimension) != 2:
        raise ValueError(
            f"bounds must cover 2 columns for an outline, not {dimension}: pick two, or use box"
        )


OUTLINE = Algorithm(
    "outline",
    ("outliers", "coverage"),
    lambda _: _COUNTING,
    private_outline,
    outline_forecast,
    _check,
    ("slabs", "peel", "polygons"),
)
