"""Publish the shape of sensitive low-dimensional data under pure differential privacy.

Names are imported on first use, so that the command starts without NumPy or Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dpwidth.api import plan, slab, width
    from dpwidth.privacy.budget import Budget, BudgetError
    from dpwidth.privacy.ledger import Ledger
    from dpwidth.releases import Release, Slab, Width, load
    from dpwidth.shapes.box import box, fatten
    from dpwidth.shapes.describe import describe
    from dpwidth.shapes.diameter import diameter
    from dpwidth.shapes.outline import outline

_HOMES = {
    "api": ("plan", "slab", "width"),
    "privacy.budget": ("Budget", "BudgetError"),
    "privacy.ledger": ("Ledger",),
    "releases": ("Release", "Slab", "Width", "load"),
    "shapes.box": ("box", "fatten"),
    "shapes.describe": ("describe",),
    "shapes.diameter": ("diameter",),
    "shapes.outline": ("outline",),
}
_MODULES = ("nonprivate", "opendp", "paper", "progress", "sklearn")

__all__ = [
    "Budget",
    "BudgetError",
    "Ledger",
    "Release",
    "Slab",
    "Width",
    "box",
    "describe",
    "diameter",
    "fatten",
    "load",
    "outline",
    "plan",
    "slab",
    "width",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("dpwidth")
    if name in _MODULES:
        return importlib.import_module(f"dpwidth.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"dpwidth.{home}"), name)
    raise AttributeError(f"module 'dpwidth' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
