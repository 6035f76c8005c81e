"""The public calls. Each checks its arguments and hands them to `run.release`.

A call's module is imported on first use, so that one kind of release loads no other's code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dpwidth.terms.signatures import show_plainly

if TYPE_CHECKING:
    from dpwidth.api.distributions import distribution
    from dpwidth.api.groups import by_group
    from dpwidth.api.maps import choropleth, heatmap, hotspots, region
    from dpwidth.api.plans import plan
    from dpwidth.api.reference import band, ellipsoid, interval
    from dpwidth.api.shapes import box, describe, diameter, fatten, outline, slab, width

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

_MODULES = {
    "distributions": ("distribution",),
    "groups": ("by_group",),
    "maps": ("choropleth", "heatmap", "hotspots", "region"),
    "plans": ("plan",),
    "reference": ("band", "ellipsoid", "interval"),
    "shapes": ("box", "describe", "diameter", "fatten", "outline", "slab", "width"),
}


def __getattr__(name: str) -> Any:
    for module, calls in _MODULES.items():
        if name in calls:
            show_plainly(call := getattr(import_module(f"{__name__}.{module}"), name))
            return globals().setdefault(name, call)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
