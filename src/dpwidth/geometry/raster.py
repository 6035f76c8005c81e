"""A heat map's window, as a table of equal cells."""

import numpy as np

from dpwidth.geometry.sketch import PIXELS, Sketch
from dpwidth.terms.arrays import Floats, Ints

# The window is first cut into 2 to this power cells each way.
_DEPTH = 9


def tabulated(sketch: Sketch, edges: Floats) -> tuple[Floats, Floats]:
    """The people, and the variance of their noise, in the cells between `edges` on both axes.

    The edges run from 0 to 1 across the map's last square.
    """
    tiling = sketch.tiling
    own = tiling.squares == len(sketch.windows) - 1
    lows, depths = tiling.lows[own], tiling.depths[own]
    pixels = (lows[:, None] + tiling.sides[own, None, None] * PIXELS).reshape(-1, 2)
    people = _evenly(pixels, np.repeat(depths + 2, len(PIXELS)), sketch.pixels[own].ravel())
    variance = _evenly(lows, depths, 2 * sketch.noise[own] ** 2)
    fine = np.arange(2**_DEPTH)
    # How much of each fine cell lies between each pair of edges.
    overlaps = np.diff((edges[:, None] * 2**_DEPTH - fine).clip(0, 1), axis=0)
    return overlaps @ people @ overlaps.T, overlaps @ variance @ overlaps.T


def _evenly(lows: Floats, depths: Ints, amounts: Floats) -> Floats:
    """The amounts of quadtree cells, each spread evenly over the fine cells that it covers."""
    table = np.zeros((1, 1))
    for depth in range(_DEPTH + 1):
        if depth:
            table = table.repeat(2, axis=0).repeat(2, axis=1) / 4
        here = np.minimum(depths, _DEPTH) == depth
        i, j = (lows[here] * 2**depth).astype(np.int64).T
        table += np.bincount(i * 2**depth + j, amounts[here], table.size).reshape(table.shape)
    return table
