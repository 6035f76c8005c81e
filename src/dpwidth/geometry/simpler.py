"""Areas with fewer vertices and fewer digits, which lose no point of what they stand for."""

import math
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.grid import Grid
from dpwidth.geometry.ground import joined, polygons_of


def simpler(area: Any, growth: float) -> Any:
    """An area around this one, with fewer vertices. Each polygon grows by about that share or less.

    Edges move only outward, since a crowd on one point may lie just within one.
    """
    parts = polygons_of(area)
    reach = growth * shapely.area(parts) / shapely.length(parts)
    return joined(shapely.simplify(shapely.buffer(parts, reach, join_style="mitre"), reach))


def rounded(area: Any, grid: Grid, margin: float, unit: float) -> Any:
    """From an area in steps of the grid, one on the plane that holds all within `margin` of it.

    Its vertices are multiples of the greatest power of ten that is at most `unit`.
    """
    power = math.floor(math.log10(unit))
    unit = 10.0**power
    origin = np.rint(np.divide(grid.centre, unit))
    shift = (grid.centre - origin * unit) / unit
    in_units = shapely.transform(area, lambda steps: steps * (float(grid.step) / unit) + shift)
    # Snapping moves an edge by under a unit.
    snapped = shapely.set_precision(in_units.buffer(margin / unit + 1, join_style="mitre"), 1)
    # A negative power of ten is no float, but a quotient by its inverse is the nearest decimal.
    above, below = 10.0 ** max(power, 0), 10.0 ** max(-power, 0)
    return joined(shapely.transform(snapped, lambda units: (units + origin) * above / below))
