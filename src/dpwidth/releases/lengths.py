"""When a release's lengths can be compared, and what they are on the ground."""

from dpwidth.releases.box import Box
from dpwidth.releases.slab import Slab
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe import MOST_DISTORTION


def units_agree(domain: Domain) -> bool:
    """Whether a length along one column is known to be comparable with one along another."""
    # A ratio has no unit.
    ratios = len(domain.log) == domain.dimension
    return domain.on_earth or domain.scale is not None or domain.dimension == 1 or ratios


def distorted(domain: Domain) -> bool:
    """Whether lengths on the plane are too far from the ground's to be stated as they are."""
    return domain.plane is not None and domain.plane.distortion > MOST_DISTORTION


def sides(box: Box) -> Floats:
    """A box's sides. On a distorted plane they are the ground's, through its middle."""
    if box.domain.plane is None or not distorted(box.domain):
        return box.widths
    return box.domain.plane.ground.sides(box.axes, box.low, box.high)


def ground_widths(slab: Slab) -> tuple[float, float] | None:
    """On a distorted plane, a slab's least and greatest width on the ground within the bounds."""
    if slab.domain.plane is None or not distorted(slab.domain):
        return None
    scales = slab.domain.plane.ground.scales_across(slab.direction, slab.low, slab.high)
    return (
        (slab.width * float(scales.min()), slab.width * float(scales.max()))
        if len(scales)
        else None
    )
