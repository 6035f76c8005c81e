"""From a family of shapes to the function that finds each row's bin, from that row alone.

That is all that privacy needs of a shape. Floats may put a row in the wrong bin, but no row can
bear on another's.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.core import menu
from dpwidth.core.arguments import (
    as_array,
    as_direction,
    as_heights,
    as_rising,
    as_whole,
    require,
)
from dpwidth.geometry.grid import Direction, Grid
from dpwidth.points.passes import cells
from dpwidth.points.passes.shares import BinOf, OutsideOf
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints

_MOST_SHAPES = 2**24


class Sorting(NamedTuple):
    """`bin_of` gives numbers from 0 to `shapes`, which is the bin of a row that no shape holds."""

    shapes: int
    bin_of: BinOf


def sorting(family: Any, grid: Grid) -> Sorting:
    require(type(family) in _SORTINGS, "that is no family of shapes")
    shapes, bin_of = _SORTINGS[type(family)](family, grid)
    return Sorting(shapes, partial(_quietly, bin_of))


def outside_all(family: Any, grid: Grid) -> OutsideOf:
    """The function that marks the rows which no shape holds."""
    if type(family) is menu.Slabs and family.margins is None:
        from dpwidth.points.passes.slabs import outside_any

        return partial(outside_any, _bands(family, grid))
    return partial(_in_last_bin, sorting(family, grid))


def as_frame(value: Any, grid: Grid) -> Floats:
    require(grid.dimension == 2, "a frame needs two columns")
    return as_array(value, np.float64, 3, 2)


def _quietly(bin_of: BinOf, block: Block) -> Ints:
    """A warning of overflow would tell of a row. Each thread has its own setting."""
    with np.errstate(all="ignore"):
        return bin_of(block)


def _in_last_bin(family: Sorting, block: Block) -> NDArray[np.bool_]:
    return np.asarray(family.bin_of(block) == family.shapes)


def _bands(family: menu.Slabs, grid: Grid) -> list[tuple[Direction, int, int]]:
    bands = []
    for x, low, high in family.bands:
        limit = grid.radius(direction := as_direction(x, grid)) + 1
        bands.append((direction, as_whole(low, -limit, limit), as_whole(high, -limit, limit)))
    return bands


def _slabs(family: menu.Slabs, grid: Grid) -> Sorting:
    from dpwidth.points.passes.slabs import first_to_hold

    bands = _bands(family, grid)
    margins = np.zeros((len(bands), 1), np.int64) if family.margins is None else family.margins
    margins = as_rising(margins, np.int64, len(bands), None)
    return Sorting(margins.shape[1], partial(first_to_hold, bands, margins))


def _half_spaces(family: menu.HalfSpaces, grid: Grid) -> Sorting:
    from dpwidth.points.passes.slabs import first_above

    offsets = as_heights(family.offsets)
    return Sorting(
        len(offsets), partial(first_above, as_direction(family.direction, grid), offsets)
    )


def _polygons(family: menu.Polygons, grid: Grid) -> Sorting:
    from dpwidth.points.passes.polygons import first_factor

    frame, faces = as_frame(family.frame, grid), as_array(family.faces, np.float64, None, 2)
    factors = as_rising(family.factors, np.float64)
    return Sorting(len(factors), partial(first_factor, frame, faces, factors))


def _level_sets(family: menu.LevelSets, grid: Grid) -> Sorting:
    from dpwidth.points.passes.levels import first_level

    sheets = []
    for frame, us, vs, heights in family.sheets:
        us, vs = as_rising(us, np.float64), as_rising(vs, np.float64)
        require(len(us) > 1 and len(vs) > 1, "a sheet needs two lines each way")
        heights = as_array(heights, np.float64, len(us), len(vs))
        sheets.append((as_frame(frame, grid), us, vs, heights))
    levels = as_array(family.levels, np.float64, None)
    return Sorting(len(levels), partial(first_level, sheets, levels))


def _areas(family: menu.Areas, grid: Grid) -> Sorting:
    from dpwidth.points.passes.areas import FirstArea

    require(grid.dimension == 2, "areas need two columns")
    require(family.wkb and all(type(each) is bytes for each in family.wkb), "areas must be bytes")
    return Sorting(len(family.wkb), FirstArea.of(family.wkb))


def _rectangles(family: menu.Rectangles, grid: Grid) -> Sorting:
    along = as_whole(family.along, 1, _MOST_SHAPES)
    shape = along, as_whole(family.across, 1, _MOST_SHAPES // along)
    return Sorting(along * shape[1], partial(cells.rectangle, as_frame(family.frame, grid), shape))


def _ellipsoids(family: menu.Ellipsoids, grid: Grid) -> Sorting:
    from dpwidth.points.passes.ellipsoids import first_radius

    centre = as_array(family.centre, np.float64, grid.dimension)
    matrix = as_array(family.matrix, np.float64, None, grid.dimension)
    radii = as_rising(family.radii, np.float64)
    return Sorting(len(radii), partial(first_radius, centre, matrix, radii))


def _tree(family: menu.Tree, grid: Grid) -> Sorting:
    from dpwidth.points.passes.trees import cell

    cuts = as_array(family.cuts, np.float64, None, grid.dimension + 1)
    require((len(cuts) + 1).bit_count() == 1, "a tree of cuts must be complete")
    return Sorting(len(cuts), partial(cell, cuts))


_SORTINGS: dict[type, Any] = {
    menu.Slabs: _slabs,
    menu.HalfSpaces: _half_spaces,
    menu.Polygons: _polygons,
    menu.LevelSets: _level_sets,
    menu.Areas: _areas,
    menu.Rectangles: _rectangles,
    menu.Ellipsoids: _ellipsoids,
    menu.Tree: _tree,
}
