"""The part of a box that is within the bounds, in any number of columns."""

import itertools

import numpy as np

from dpwidth.releases import Box
from dpwidth.releases.printing import zeroed
from dpwidth.terms.arrays import Floats

# In shares of the bounds: how far rounding may put a corner beyond a face. It is under a grid step.
_ROUNDING = 1e-10
# Faces whose normals span less than this volume are taken to be parallel.
_PARALLEL = 1e-13


def corners_within(box: Box) -> Floats:
    """The corners of that part on the plane, some more than once. It has none if it is empty.

    A corner is where d faces meet, of the box's and of the bounds', so all such places are tried.
    """
    size = len(box.axes)
    start, sides = np.array(box.domain.box)[:, 0], np.ptp(box.domain.box, axis=1)
    normals = box.axes * sides
    lengths = abs(normals).max(axis=1, keepdims=True)
    ends = (np.column_stack([box.low, box.high]) - (box.axes @ start)[:, None]) / lengths
    normals = np.concatenate([np.eye(size), normals / lengths])
    ends = np.concatenate([np.tile([0.0, 1.0], (size, 1)), ends])

    chosen = np.array(list(itertools.combinations(range(2 * size), size)))
    chosen = chosen[abs(np.linalg.det(normals[chosen])) > _PARALLEL]
    which = np.array(list(itertools.product((0, 1), repeat=size))).T
    met = np.linalg.solve(normals[chosen], ends[chosen[:, :, None], which])
    shares = met.transpose(0, 2, 1).reshape(-1, size)
    heights = shares @ normals.T
    inside = (ends[:, 0] - _ROUNDING <= heights) & (heights <= ends[:, 1] + _ROUNDING)
    return np.asarray(start + shares[inside.all(axis=1)].clip(0, 1) * sides)


def ranges(box: Box) -> list[tuple[float, float]]:
    """Off the globe, each column's least and greatest value in that part, in the user's units."""
    corners, domain = corners_within(box), box.domain
    if not len(corners):
        return []
    ends = np.array([corners.min(axis=0), corners.max(axis=0)])
    ends = zeroed(ends, box.resolution, np.ptp(domain.box, axis=1))
    low, high = domain.unprojected(ends).clip(*np.transpose(domain.bounds)).tolist()
    return list(zip(low, high, strict=True))
