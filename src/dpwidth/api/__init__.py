"""The public calls. Each checks its arguments and hands them to `run.release`."""

from dpwidth.api.distributions import distribution
from dpwidth.api.groups import by_group
from dpwidth.api.maps import choropleth, heatmap, hotspots, region
from dpwidth.api.plans import plan
from dpwidth.api.reference import band, ellipsoid, interval
from dpwidth.api.shapes import box, describe, diameter, fatten, outline, slab, width
from dpwidth.terms.signatures import show_plainly

__all__ = [
    "band",
    "box",
    "by_group",
    "choropleth",
    "describe",
    "diameter",
    "distribution",
    "ellipsoid",
    "fatten",
    "heatmap",
    "hotspots",
    "interval",
    "outline",
    "plan",
    "region",
    "slab",
    "width",
]

show_plainly(*(globals()[name] for name in __all__))
