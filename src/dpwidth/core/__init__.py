"""The core: the only code that sees rows and draws noise. docs/theory/core.md has its proofs.

This module is all of it that an algorithm may import.
"""

from dpwidth.core import menu
from dpwidth.core.loading import Need
from dpwidth.core.table import PrivateCells, PrivateTable

__all__ = ["Need", "PrivateCells", "PrivateTable", "menu"]
