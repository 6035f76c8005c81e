"""A centre from which few rows are far."""

from dpwidth.points.passes.extremes import Rows, highest
from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats


def middle(rows: Rows, depth: int) -> Floats:
    """The middle of a box around all but `depth` people a side, turned to the principal axes."""
    axes = Spread.of(rows, depth - 1).axes
    middles = [
        (heights[highest(heights, rows.person, depth)[-1]])
        + (heights[highest(-heights, rows.person, depth)[-1]])
        for heights in axes @ rows.points.T / 2
    ]
    found: Floats = middles @ axes
    return found
