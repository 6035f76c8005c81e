"""Moving rounded rows to places within their rounding cells, each by an offset of its own."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.points.intake import on_plane
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ranges
from dpwidth.terms.scale import Axis

if TYPE_CHECKING:
    from dpwidth.terms.globe.plane import Plane

#: An offset is one byte for each coordinate, which picks one of so many equal parts of the cell.
PARTS = 256


def jittered(
    grid: Grid,
    plane: "Plane | None",
    sides: Floats,
    offsets: NDArray[np.uint8],
    block: Block,
    axes: Floats | None = None,
) -> NDArray[np.int32]:
    """The block's rows, each in the part within the bounds of a cell with these sides around it.

    The sides are in the units of the grid's box, or on a plane in degrees; or with `axes`, which
    has the fields of each column's `Axis`, in the columns' own. `offsets` has a line for each row
    of the table.
    """
    shares = (offsets[block.first : block.first + len(block)].T + 0.5) / PARTS
    step, centre = grid.side / grid.steps, np.array(grid.centre)[:, None]
    # A warning of overflow would tell of a row. Each thread has its own setting.
    with np.errstate(all="ignore"):
        if axes is not None:
            own = [Axis(low, high, bool(log), unit) for low, high, log, unit in axes.tolist()]
            values = np.array(list(map(Axis.inverse, own, block.axes * step + centre)))
            moved = _within(values, sides, tuple((axis.low, axis.high) for axis in own), shares)
            steps = (np.array(list(map(Axis.forward, own, moved))) - centre) / step
        elif plane is None:
            steps = _within(block.axes, sides / step, tuple((-h, h) for h in grid.halves), shares)
        else:
            bounds = (plane.west, plane.east), (plane.south, plane.north)
            moved = _within(_in_degrees(plane, step, centre, block), sides, bounds, shares)
            steps = (on_plane(plane, *moved) - centre) / step
        return _clipped(np.rint(steps), tuple((-h, h) for h in grid.halves)).astype(np.int32)


def _in_degrees(plane: "Plane", step: float, centre: Floats, block: Block) -> Floats:
    """Rounded rows have few distinct places, so PROJ is asked about each of those once."""
    pairs = np.ascontiguousarray(block.axes.T).view(np.int64).ravel()
    distinct, own = np.unique(pairs, return_inverse=True)
    lon, lat = plane.projection.inverse(*(distinct.view(np.int32).reshape(-1, 2).T * step + centre))
    middle = (plane.west + plane.east) / 2
    return np.array([middle + (lon - middle + 180) % 360 - 180, lat]).take(own, axis=1)


def _within(places: NDArray[Any], sides: Floats, bounds: Ranges, shares: Floats) -> Floats:
    low, high = (_clipped(places + end * sides[:, None], bounds) for end in (-0.5, 0.5))
    return _clipped(low + shares * (high - low), bounds)


def _clipped(places: Floats, bounds: Ranges) -> Floats:
    """Unlike a clip, it gives a number for a NaN too."""
    low, high = np.transpose(bounds)[..., None]
    return np.asarray(np.fmin(np.fmax(places, low), high), order="C")
