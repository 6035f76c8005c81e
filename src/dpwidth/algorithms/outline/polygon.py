"""Between polygons on the grid and released shapes."""

from fractions import Fraction

import numpy as np
import shapely

from dpwidth.algorithms.box.sides import Side, arranged
from dpwidth.algorithms.outline.rounds import least_radius
from dpwidth.geometry.bands import Band
from dpwidth.geometry.candidates import FACES
from dpwidth.geometry.convex import Convex, corners_of, fan, hull, normals
from dpwidth.geometry.grid import Grid, float_above
from dpwidth.geometry.window import Window
from dpwidth.releases import Box
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats

# In blurs. Rows on an edge, as on the edge of the bounds, must be inside after all rounding.
_PADDING = 6


def vertices_of(polygon: Convex | None, grid: Grid) -> Floats:
    """On the plane, the corners of the polygon's part within the bounds, or of all the bounds."""
    blur = float(grid.blur / grid.step)
    # One side of the bounds may be shorter than a step.
    halves = np.maximum(grid.halves, 1)
    area = shapely.box(*-halves, *halves)
    if polygon is not None and (part := area & shapely.Polygon(polygon.corners)).area:
        area = part
    # Rounding would turn a very short side, and a turned side would cut the polygon.
    corners = corners_of(area)
    apart = abs(corners - np.roll(corners, 1, axis=0)).max(axis=1) > blur
    area = shapely.multipoints(corners[apart] if apart.sum() > 2 else corners).convex_hull
    area = area.buffer(_PADDING * blur, join_style="mitre").simplify(blur)
    rounded = grid.centre + corners_of(area) * float(grid.step)
    steps = (rounded - grid.centre) / float(grid.step)
    return rounded[[abs(steps - corner).sum(axis=1).argmin() for corner in hull(steps)]]


def polygon_of(box: Box, grid: Grid) -> Convex:
    """A released box, as a polygon on the grid that can be refined."""
    step = float(grid.step)
    middle = ((box.low / 2 + box.high / 2) @ box.axes - grid.centre) / step
    frame = Window(middle, box.widths[:, None] / 2 / step * box.axes)
    faces = fan(FACES)
    square = Convex(frame, faces / abs(faces).sum(axis=1, keepdims=True))
    return square.rounded(least_radius(grid), grid.halves)


def bands_of(vertices: Floats, grid: Grid) -> list[Band]:
    """Bands on the grid. A row that is in all of them is one that `Outline.contains`."""
    bands = []
    for start, outward in zip(vertices, normals(vertices), strict=True):
        height = sum(Fraction(a) * Fraction(b) for a, b in zip(start, outward, strict=True))
        behind = float(project(list(vertices.T), outward).min()) - grid.side
        # The blur covers the floats in which `contains` works.
        bands.append(Band.within(grid, outward, behind, -float_above(grid.blur - height)))
    return bands


def box_around(vertices: Floats, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """The axes, lows and highs of the thinnest rectangle around the polygon."""

    def side(axis: Floats) -> Side:
        heights, blur = project(list(vertices.T), axis), float(grid.blur)
        return Side(axis, heights.min() - blur, heights.max() + blur, 0)

    thinnest = min(map(side, normals(vertices)), key=lambda each: each.high - each.low)
    return arranged([thinnest, side(thinnest.axis[::-1] * [-1, 1])])
