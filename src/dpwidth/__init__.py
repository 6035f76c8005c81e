"""Publish the shape of sensitive low-dimensional data under pure differential privacy.

Names are imported on first use, so that the command starts without NumPy or Numba.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from dpwidth import presenting

if TYPE_CHECKING:
    from dpwidth.api import *  # noqa: F403
    from dpwidth.budgets.budget import Budget as Budget
    from dpwidth.budgets.budget import BudgetError as BudgetError
    from dpwidth.budgets.ledger import Ledger as Ledger
    from dpwidth.points.store import SourceChangedError as SourceChangedError
    from dpwidth.releases import *  # noqa: F403
    from dpwidth.terms.cuts import Cut as Cut
    from dpwidth.terms.periods import Period as Period

# As in pyproject.toml. Installed metadata is slow to read, and stale in a checkout.
__version__ = "0.2.0"

_HOMES = {
    "Budget": "budgets.budget",
    "BudgetError": "budgets.budget",
    "Cut": "terms.cuts",
    "Period": "terms.periods",
    "Ledger": "budgets.ledger",
    "SourceChangedError": "points.store",
}
# All that these two export is exported here. The quicker to import comes first.
_EXPORTERS = ("releases", "api")


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name in _HOMES:
        return getattr(_module(_HOMES[name]), name)
    if name.isidentifier() and not name.startswith("_"):
        if importlib.util.find_spec(f"dpwidth.{name}"):
            return _module(name)
        for module in map(_module, _EXPORTERS):
            if name in module.__all__:
                return getattr(module, name)
    raise AttributeError(f"module 'dpwidth' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *(name for home in _EXPORTERS for name in _module(home).__all__)])


def _module(name: str) -> Any:
    return importlib.import_module(f"dpwidth.{name}")


presenting.supply(lambda: _module("present.methods").Methods())
