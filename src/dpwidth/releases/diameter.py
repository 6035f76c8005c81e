"""Diameters."""

from dataclasses import dataclass

from dpwidth.releases.base import Release


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Diameter(Release):
    """How long the data are.

    With probability at least 1 - `beta`, `diameter` is at most (1 + `gamma`) times the largest
    distance between two points, once the worst `outliers` people are ignored, plus `resolution`;
    and along each direction of a public cover, some interval no longer than `diameter` leaves out
    at most `max_outside` people. They may be other people in each direction, so `max_outside`
    does not bound how many must go before all distances are within `diameter`.

    With `log`, distances are on the log scale.
    """

    kind = "diameter"
    headline = ("diameter", "max_outside", "resolution")

    diameter: float
    max_outside: int
    resolution: float
