"""The result types. Importing this package makes every kind of release known to `load`."""

from dpwidth.releases.band import Band
from dpwidth.releases.base import Release, Terms, from_dict, load
from dpwidth.releases.box import Box, Fattening
from dpwidth.releases.change import Change
from dpwidth.releases.choropleth import Choropleth
from dpwidth.releases.description import Description
from dpwidth.releases.diameter import Diameter
from dpwidth.releases.distribution import Distribution
from dpwidth.releases.ellipsoid import Ellipsoid
from dpwidth.releases.groups import Groups
from dpwidth.releases.heatmap import Heatmap
from dpwidth.releases.hotspots import Cluster, Hotspots
from dpwidth.releases.interval import Interval
from dpwidth.releases.outline import Density, Outline
from dpwidth.releases.plan import Plan
from dpwidth.releases.region import Region
from dpwidth.releases.slab import Slab, Width

__all__ = [
    "Band",
    "Box",
    "Change",
    "Choropleth",
    "Cluster",
    "Density",
    "Description",
    "Diameter",
    "Distribution",
    "Ellipsoid",
    "Fattening",
    "Groups",
    "Heatmap",
    "Hotspots",
    "Interval",
    "Outline",
    "Plan",
    "Region",
    "Release",
    "Slab",
    "Terms",
    "Width",
    "from_dict",
    "load",
]
