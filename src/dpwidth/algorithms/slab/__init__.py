"""The slab: a thin slab on the grid, and a certificate of whom it leaves out."""

from fractions import Fraction

from dpwidth.algorithms import coverage
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import certified, margin
from dpwidth.algorithms.count import Count, Counting, too_few
from dpwidth.algorithms.floors import cluster_floor, least_left, tiny_floor
from dpwidth.algorithms.slab.covering import covering_slab
from dpwidth.algorithms.slab.stages import placeable, resolution
from dpwidth.algorithms.slab.thinning import Thinning, most_outside, searchable_slab
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Slab, Terms
from dpwidth.terms.parameters import Parameters

_COUNTING = Counting(free=Fraction(1, 5), paid=Fraction(3, 100))
# From so many columns up, a slab that will be marked `too_few` is not worth a long search.
_SLOW_COLUMNS = 5
# With fewer people than this share of those likely to be left out, there is next to no search.
_UNSEARCHED = Fraction(3, 4)
#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "slab": (Fraction(845, 1000), Fraction(7, 10)),
    "certificate": (Fraction(155, 1000), Fraction(3, 10)),
}


def private_slab(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Slab:
    """`find_slab` in the user's units, with the better of its own promise and a certificate.

    Accuracy: `Slab`'s claim. The proofs are in docs/theory/slab.md.
    """
    if parameters.coverage is not None:
        return covering_slab(table, count, parameters, terms)
    grid, step = table.grid, parameters.shares(SHARES)
    finding = searchable_slab(grid, count.people, step["slab"])
    floor, finding = cluster_floor(table, count.people, finding)
    floor = max(floor, tiny_floor(grid, count.people, finding))
    likely, _ = _outside(grid, parameters, count.people)
    is_searched = grid.dimension >= _SLOW_COLUMNS and count.people > _UNSEARCHED * likely
    if is_searched and too_few(count.people, likely, parameters.outliers):
        floor = max(floor, placeable(grid, count.people, finding))
    terms = terms | {"outliers": finding.outliers}
    found = Thinning.of(grid, finding, count.people).find_slab(table, floor)
    direction, low, high = grid.hyperplanes(found.direction, found.offset, found.width)
    promise = certified(table, menu.Slabs([found.band(grid)]), count, step["certificate"])
    most = min(found.max_outside, promise["max_outside"])
    return Slab(
        direction=direction,
        low=low,
        high=high,
        max_outside=most,
        too_few=too_few(count.people, max(most, likely), parameters.outliers),
        resolution=resolution(grid, parameters.gamma, floor),
        method="default",
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    error = resolution(grid, parameters.gamma)
    if parameters.coverage is not None:
        return coverage.forecast(parameters, error)
    return Forecast.of(*_outside(grid, parameters, people or 0), error)


def _outside(grid: Grid, parameters: Parameters, people: int) -> tuple[int, int]:
    """The likely `max_outside` of so many people, and the worst of any number."""
    step = parameters.shares(SHARES)
    usual = Thinning.of(grid, step["slab"], people).usual_outside()
    either = {step["slab"], least_left(grid.dimension, step["slab"])}
    worst = max(most_outside(grid, each) for each in either)
    return min(usual + margin(step["certificate"]), worst), worst


def _counting(parameters: Parameters) -> Counting:
    return _COUNTING if parameters.coverage is None else coverage.COUNTING


SLAB = Algorithm(
    "slab",
    ("gamma", "outliers", "coverage"),
    _counting,
    private_slab,
    _forecast,
    needs=("thinnest", "sample_slab", "slabs"),
    tilts=True,
)
