"""The central interval of one column: a median and a spread, then both tails at once."""

from fractions import Fraction

import numpy as np

from dpwidth.algorithms import quantiles, reference
from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import certified
from dpwidth.algorithms.count import Count
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid, float_above
from dpwidth.releases import Terms
from dpwidth.releases.interval import Interval
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

_UP = (1,)
# The worth, and the least and greatest share of the shape's ε: for the first median and the spread,
# and for the median that is released. The tails have the rest.
_BULK, _MEDIAN = (130, 0.02, 0.22), (100, 0.06, 0.08)
# The spread only sets the tails' prior, so it is taken as near to them as is safe.
_SPREAD_SHARE = 0.85
# With this many people, times ε, the median is found. With the second number in the tails, the
# limits are seldom far beyond the data.
_WORTH_NEEDED = 200, 30


def private_interval(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Interval:
    """Accuracy: the certificate's claim, and that of `quantiles.tails` for the limits.

    The proofs are in docs/theory/reference.md.
    """
    assert parameters.coverage is not None
    grid, (finding, certifying) = table.grid, reference.steps(parameters, table.by_person)
    allowance = Allowance(finding.per_change, count.people)
    around = quantiles.bulk(table, _UP, allowance, allowance.priced(*_BULK), _SPREAD_SHARE)
    last = allowance.take(allowance.priced(*_MEDIAN))
    low, high = quantiles.tails(table, allowance.rest(), _UP, around, parameters.coverage)
    middle = Fraction(sum(quantiles.median(table, last, _UP, low, high)), 2)

    [(least, most)], centre = grid.box, Fraction(grid.centre[0])
    limits = (
        -float_above(grid.blur - centre - low * grid.step),
        float(centre + middle * grid.step),
        float_above(centre + high * grid.step + grid.blur),
    )
    return Interval(
        limits=np.clip(limits, least, most),
        too_few=reference.is_too_few(count, interval_forecast(grid, parameters, None)),
        **certified(table, menu.Slabs([(_UP, low, high)]), count, certifying),
        **terms,
    )


def interval_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return reference.forecast(*_WORTH_NEEDED, parameters)


def _check(domain: Domain, parameters: Parameters) -> None:
    if domain.dimension != 1:
        raise ValueError(
            f"an interval is of one column, not {domain.dimension}: give bounds for that one "
            "alone, or use ellipsoid for a joint region"
        )


INTERVAL = Algorithm(
    "interval",
    ("coverage",),
    reference.counting,
    private_interval,
    interval_forecast,
    _check,
    needs=("slabs", "quantiles"),
    needs_coverage=True,
    measured=reference.unit_free,
)
