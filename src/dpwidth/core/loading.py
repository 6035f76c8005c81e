"""Getting queries ready before anything is charged: their imports, and their kernels.

A query that is not named here still works, but a failure to compile it would then cost the ε.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import Literal

from dpwidth.points.passes import sorting
from dpwidth.points.store import Points

#: The scores and families that have kernels or libraries of their own.
Need = Literal[
    "thinnest",
    "longest",
    "sample_slab",
    "slabs",
    "peel",
    "cells",
    "level_sets",
    "areas",
    "polygons",
    "quantiles",
    "trees",
    "paper",
]

#: For each, the modules to import, and the functions that load its kernels.
_NEEDS: dict[Need, tuple[str, ...]] = {
    "thinnest": ("core.queries.above_threshold", "search.loading:load_width"),
    "longest": ("core.queries.above_threshold", "search.loading:load_diameter"),
    "sample_slab": ("core.queries.sample_slab", "search.loading:load_slab"),
    "slabs": ("points.passes.slabs", "search.loading:load_passes"),
    "peel": ("core.queries.peel",),
    "cells": ("points.passes.rounding", "points.passes.cells:load"),
    "level_sets": ("core.queries.masked", "points.passes.areas:load", "points.passes.levels:load"),
    "areas": ("points.passes.areas:load",),
    "polygons": ("points.passes.polygons:load",),
    "quantiles": ("core.queries.quantiles", "points.passes.ellipsoids"),
    "trees": ("points.passes.rounding", "points.passes.trees:load"),
    "paper": ("core.queries.sparse_vector", "core.queries.compare"),
}


def prepare(points: Points, needs: Iterable[Need]) -> None:
    """It reads no row and draws nothing."""
    if points.by_person:
        points.prepare(sorting.load)
    for step in (step for need in needs for step in _NEEDS[need]):
        module, _, loader = step.partition(":")
        imported = import_module(f"dpwidth.{module}")
        if loader:
            getattr(imported, loader)(points)
