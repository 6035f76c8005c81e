"""Which of some polygons each row is in. Most rows are judged by their tile of a raster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints

# The areas' envelope is cut into this many tiles each way.
_TILES = 1024
# What a tile holds if an edge may cross it. Any other holds its bin.
_NEAR_EDGE = -1


@dataclass(frozen=True)
class FirstArea:
    """For each row, the first area that holds its grid point, or else the number of areas."""

    areas: Any
    #: The 3 × 2 array that takes (x, y, 1) on the grid to a place among the tiles.
    frame: Floats
    tiles: NDArray[np.signedinteger[Any]]

    @classmethod
    def of(cls, wkb: Sequence[bytes]) -> Self:
        areas = shapely.from_wkb(list(wkb))
        # Only of a valid polygon do all of Shapely's methods agree on what is inside.
        invalid = ~shapely.is_valid(areas)
        areas[invalid] = shapely.make_valid(
            areas[invalid], method="structure", keep_collapsed=False
        )
        frame, size = _tile_frame(areas), _TILES + 5
        near = np.zeros((size, size), bool)
        edges = shapely.transform(shapely.boundary(areas), lambda xy: xy @ frame[:2] + frame[2])
        # Every place on an edge is within 1/8 of a tile from one of these.
        marks = shapely.get_coordinates(shapely.segmentize(edges, 1 / 4))
        for corner in np.ndindex(2, 2):
            i, j = (marks + (np.array(corner) - 0.5) * 0.3).astype(np.int64).T
            near[i, j] = True
        # Tiles in a run that no edge touches are in the same areas, so the first tells.
        # A run may go on into the next line, since both ends of a line are outside.
        starts = np.flatnonzero(np.diff(near.ravel(), prepend=True))
        middles = np.column_stack(np.divmod(starts, size)) + 0.5 - frame[2]
        bins = _exactly(areas, *(middles @ np.linalg.inv(frame[:2])).T)
        # The smallest type keeps the raster in the processor's cache.
        bins = np.where(near.flat[starts], _NEAR_EDGE, bins)
        tiles = bins.astype(np.min_scalar_type(-1 - len(areas)))
        return cls(areas, frame, tiles.repeat(np.diff(starts, append=near.size)).reshape(size, -1))

    def __call__(self, block: Block) -> Ints:
        i, j = (
            (block.axes[0] * x + block.axes[1] * y + shift)
            .clip(0, len(self.tiles) - 1)
            .astype(np.int32)
            for x, y, shift in self.frame.T
        )
        bins: Ints = self.tiles[i, j].astype(np.int64)
        near = np.flatnonzero(bins == _NEAR_EDGE)
        bins[near] = _exactly(self.areas, *block.axes[:, near].astype(np.float64))
        return bins


def _exactly(areas: Any, x: Floats, y: Floats) -> Ints:
    bins, envelopes = np.full(len(x), len(areas)), shapely.bounds(areas)
    for index, (left, bottom, right, top) in reversed(list(enumerate(envelopes))):
        within = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
        if len(within):
            # Threads cannot share a prepared geometry, so each call prepares its own copy.
            shapely.prepare(own := shapely.from_wkb(areas[index].wkb))
            # Its first answer comes by another method than the rest, so no row may get that one.
            shapely.intersects_xy(own, [left] * 2, [bottom] * 2)
            bins[within[shapely.intersects_xy(own, x[within], y[within])]] = index
    return bins


def _tile_frame(areas: Any) -> Floats:
    """Tiles lie along the principal axes, so that a thin area is many tiles across."""
    corners = shapely.get_coordinates(areas)
    axes = np.linalg.eigh(np.cov(corners.T))[1]
    turned = corners @ axes
    side = np.maximum(np.ptp(turned, axis=0), _TILES) / _TILES
    # Two rings of tiles lie around the envelope, and the outer one stands for all beyond.
    return np.vstack([axes / side, 2 - turned.min(axis=0) / side])
