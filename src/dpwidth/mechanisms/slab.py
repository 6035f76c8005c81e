"""The slab: a thin slab on the grid, and a certificate of whom it leaves out."""

from fractions import Fraction
from functools import partial

from dpwidth.mechanisms import covering
from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.certificate import certify_outside, margin
from dpwidth.mechanisms.count import rough_count, too_few
from dpwidth.mechanisms.covering_slab import covering_slab
from dpwidth.mechanisms.stages import resolution
from dpwidth.mechanisms.thinning import Thinning
from dpwidth.points.bands import outside_any
from dpwidth.points.grid import Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Slab, Terms
from dpwidth.search.loading import SLAB_KERNELS
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "slab": (Fraction(82, 100), Fraction(7, 10)),
    "certificate": (Fraction(15, 100), Fraction(3, 10)),
    "count": (Fraction(3, 100), Fraction(0)),
}


def private_slab(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Slab:
    """`find_slab` in the user's units, with the better of its own promise and a certificate.

    Privacy: ε-DP, as the composition of three steps whose shares sum to 1.
    Accuracy: `Slab`'s claim. The proofs are in docs/theory/slab.md.
    """
    if parameters.coverage is not None:
        return covering_slab(points, parameters, randomness, terms)
    grid, step = points.grid, parameters.shares(SHARES)
    found = Thinning.of(grid, step["slab"]).find_slab(points, randomness)
    direction, low, high = grid.hyperplanes(found.direction, found.offset, found.width)
    outside_of = partial(outside_any, [found.band(grid)])
    certified = certify_outside(points, outside_of, step["certificate"], randomness)
    most, likely = min(found.max_outside, certified), _outside(grid, parameters)[0]
    people = rough_count(points, step["count"], randomness)
    return Slab(
        direction=direction,
        low=low,
        high=high,
        max_outside=most,
        too_few=too_few(people, max(most, likely), parameters.outliers),
        resolution=resolution(grid, parameters.gamma),
        method="default",
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    error = resolution(grid, parameters.gamma)
    if parameters.coverage is not None:
        return covering.forecast(parameters, error)
    return Forecast.of(*_outside(grid, parameters), error)


def _outside(grid: Grid, parameters: Parameters) -> tuple[int, int]:
    """The likely and the worst `max_outside`."""
    step = parameters.shares(SHARES)
    thinning = Thinning.of(grid, step["slab"])
    worst = thinning.worst_outside(grid)
    return min(thinning.usual_outside() + margin(step["certificate"]), worst), worst


SLAB = Mechanism("slab", private_slab, forecast=_forecast, needs=SLAB_KERNELS)
