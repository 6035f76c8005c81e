"""The outline: rounds propose a convex polygon, and a certificate measures it.

With many people the rounds see only a sample, so the polygon is then sized on everyone. With very
many, and few to spare, sweeps first move its sides. The proofs are in docs/theory/outline.md.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from dpwidth.maps.convex import Convex
from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.certificate import certify_outside, certify_share, margin, share_left
from dpwidth.mechanisms.count import Count, noisy_count
from dpwidth.mechanisms.polygon import bands_of, box_around, polygon_of, vertices_of
from dpwidth.mechanisms.reshaping import SWEEPS, sized, swept
from dpwidth.mechanisms.rounds import Rounds
from dpwidth.mechanisms.sampling import Sampling
from dpwidth.mechanisms.sweeps import Sweeps
from dpwidth.points.bands import outside_any
from dpwidth.points.grid import Grid
from dpwidth.points.passes import polygons
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Box, Outline, Terms
from dpwidth.search.loading import PASS_KERNELS, Kernels
from dpwidth.terms.parameters import Parameters

#: For each adjacency, the share of ε for the count and the share for all the rest. Replacing a
#: person leaves the count as it is, and adding or removing one costs the rounds and sweeps only
#: half of their shares. Those are at least 6/10, so there the count is free.
COUNT_SHARES = {
    "replace": (Fraction(3, 10), Fraction(1)),
    "add-remove": (Fraction(1, 10), Fraction(9, 10)),
}
_COUNT_BETA = Fraction(1, 5)
# Shares of the rest. People at a coverage need a second certificate, for the share held.
_OUTSIDE, _SHARE, _SWEEPS = Fraction(1, 10), Fraction(1, 20), Fraction(1, 2)
_LEAST_SIZING, _MOST_SIZING = Fraction(1, 20), Fraction(1, 4)

#: About how many people the rounds see.
SAMPLE = 4000
# With this many people, times ε/changes, an outline is within twice the area that it needs.
_PEOPLE_NEEDED = 150
# Sizing gets the share of ε that makes its noise at most this share of the people to spare, so that
# holding everyone is unlikely, and at most that share of all the people.
_NOISE_OF_SPARE, _NOISE_OF_ALL = 1 / 11, 1 / 400
# Sweeps are for leaving out under this share, which a sample hardly sees. Their margins may add
# up to that many times the people to spare, since sizing takes the excess back in.
_FINE_SHARE, _SWEPT = 0.004, 4

OUTLINE_KERNELS = (*PASS_KERNELS, Kernels(polygons.load_kernels))


class Steps(NamedTuple):
    """What an outline does for a released count. The shares of ε sum to 1."""

    #: How many people it aims to leave out.
    spare: float
    sweeps: Sweeps | None
    shares: dict[str, Fraction]

    @classmethod
    def of(cls, people: int, by_person: bool, parameters: Parameters) -> "Steps":
        spare, shares = spare_people(people, parameters), {"outside": _OUTSIDE}
        if by_person and parameters.coverage is not None:
            shares["share"] = _SHARE
        # The rounds see one row a person, of a sample of the people.
        if people > SAMPLE or (by_person and parameters.coverage is None):
            noise = min(_NOISE_OF_SPARE * spare, _NOISE_OF_ALL * people)
            wanted = Fraction(
                math.ceil(200 / (parameters.epsilon * Fraction(max(noise, 1e-9)))), 100
            )
            shares["size"] = min(max(wanted, _LEAST_SIZING), _MOST_SIZING)
        # Few sub-steps, since each is one more chance for noise to stop a sweep in empty space.
        least = Sweeps.of(parameters.epsilon * _SWEEPS, people // 16, parameters.changes)
        sweeps = None
        if people > SAMPLE and SWEEPS * least.margin / _SWEPT <= spare < _FINE_SHARE * people:
            shares["sweeps"] = _SWEEPS
            sweeps = replace(least, margin=max(least.margin, int(spare / SWEEPS)))
        return cls(spare, sweeps, shares | {"rounds": 1 - sum(shares.values(), Fraction(0))})


def private_outline(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Outline:
    """A convex polygon around `parameters.coverage` of the people, or around nearly everyone.

    Privacy: ε-DP, as the composition of a count and `outline_of`; see `COUNT_SHARES`.
    Accuracy: see `Outline`.
    """
    counting, rest = _stages(parameters)
    return outline_of(points, noisy_count(points, counting, randomness), rest, randomness, terms)


def outline_of(
    points: Points,
    count: Count,
    parameters: Parameters,
    randomness: Randomness,
    terms: Terms,
    near: Box | None = None,
) -> Outline:
    """The outline for a released count. With too few people it is all of the bounds.

    `near` is a released box that holds most of the people, to start from.

    Privacy: ε-DP given the count, as the composition of steps whose shares sum to 1.
    Accuracy: `Outline`'s claim holds except with probability β, or if the count is wrong.
    """
    grid, coverage = points.grid, parameters.coverage
    promise: dict[str, Any] = {"max_outside": 0}
    if coverage is not None:
        promise["coverage"] = promise["min_coverage"] = float(coverage)
    if count.people <= count.error or 2 * count.people < people_needed(parameters):
        return _released(None, grid, promise | {"too_few": True}, terms)

    steps = Steps.of(count.people, points.by_person, parameters)
    beta = Fraction(1, 1 + ("share" in steps.shares))
    step = {name: parameters.share(share, beta) for name, share in steps.shares.items()}
    start = None if near is None else polygon_of(near, grid)
    polygon = _proposed(points, count.people, steps, start, step["rounds"], randomness)
    if steps.sweeps is not None:
        polygon = swept(points, polygon, steps.sweeps, randomness)
    if "size" in step:
        polygon = sized(points, polygon, steps.spare, step["size"], randomness)

    outside = partial(outside_any, bands_of(vertices_of(polygon, grid), grid))
    promise["max_outside"] = certify_outside(points, outside, step["outside"], randomness)
    if coverage is not None:
        promise["min_coverage"] = share_left(promise["max_outside"], count, coverage)
    if "share" in step:
        share = certify_share(points, outside, count, step["share"], randomness)
        promise["min_coverage"] = max(promise["min_coverage"], share)
    return _released(polygon, grid, promise, terms)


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


def forecast_of(parameters: Parameters, people: int | None) -> Forecast:
    """The forecast of `outline_of`."""
    needed = people_needed(parameters)
    likely = margin(parameters.share(_OUTSIDE, Fraction(1)))
    if parameters.coverage is None:
        likely += round(spare_people(10 * needed if people is None else people, parameters))
    return Forecast(needed, likely)


def _stages(parameters: Parameters) -> tuple[Parameters, Parameters]:
    counting, rest = COUNT_SHARES[parameters.adjacency]
    return parameters.share(counting, _COUNT_BETA), parameters.share(rest, 1 - _COUNT_BETA)


def _proposed(
    points: Points,
    people: int,
    steps: Steps,
    start: Convex | None,
    parameters: Parameters,
    randomness: Randomness,
) -> Convex:
    """Rounds on a secret sample, which may spend more than the ε that they cost."""
    sampling = Sampling.of(SAMPLE, people, parameters.epsilon)
    sample, drawn = sampling.draw(points, randomness), math.ceil(sampling.chance * people)
    inner = replace(parameters, epsilon=sampling.epsilon)
    rounds = Rounds(sample, drawn, 1 - steps.spare / people, inner, randomness)
    return rounds.polygon("size" not in steps.shares, start)


def _released(polygon: Convex | None, grid: Grid, promise: dict[str, Any], terms: Terms) -> Outline:
    vertices = vertices_of(polygon, grid)
    axes, low, high = box_around(vertices, grid)
    # With this resolution the box claims nothing about its sides.
    box = Box(axes=axes, low=low, high=high, resolution=float(max(high - low)), **promise, **terms)
    return Outline(vertices=vertices, box=box, **promise, **terms)


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return forecast_of(_stages(parameters)[1], people)


OUTLINE = Mechanism("outline", private_outline, _forecast, OUTLINE_KERNELS)
