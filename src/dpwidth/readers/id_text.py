"""The text of an id that a file stores as a number or as bytes."""

import math
from decimal import Decimal
from typing import Any

import numpy as np


def id_text(cell: Any) -> str:
    """One spelling for every type: 7.0 is 7, and a decimal 7.10 or a float32 7.1 is 7.1."""
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    if isinstance(cell, float | np.floating | Decimal) and math.isfinite(cell):
        return str(int(cell) if cell == int(cell) else float(str(cell)))
    return str(cell)
