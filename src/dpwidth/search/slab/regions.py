"""For each cell, the set of integer vectors from which its directions are proposed.

It is the cell's own box, unless that lies mostly off the face, as a large box in a reduced basis
does. Then it is a sheared box around the part that is on the face.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.search.slab.bases import AXES, SHEAR_BITS, Bases
from dpwidth.search.slab.problem import Cells, box_volumes
from dpwidth.terms.arrays import Ints

_ONE = 2**SHEAR_BITS


class Regions(NamedTuple):
    """`sizes[cell]` are the sides of a box of places. Each direction of the cell has one place."""

    sizes: Ints
    #: In order, the cells whose region is not their own box; where those regions start; and which
    #: of their coordinates are sheared.
    cut: Ints
    starts: Ints
    sheared: NDArray[np.bool_]

    @classmethod
    def of(cls, cells: Cells, bases: Bases, reach: int) -> "Regions":
        free = bases.order.shape[1]
        own = cells["high"][:, :free] - cells["low"][:, :free] + 1
        straying = np.flatnonzero(cells["straying"])
        low, high, face = (
            cells["low"][straying, :free],
            cells["high"][straying, :free],
            cells["face"][straying],
        )
        vectors = np.take_along_axis(bases.vectors[:, :free], bases.order[:, None], axis=2)
        middle, half = low / 2 + high / 2, (high - low) / 2
        ranges = []
        for shears in (np.eye(free, dtype=np.int64)[None] * _ONE, bases.shears):
            exact = vectors.astype(object) @ shears.transpose(0, 2, 1).astype(object)
            slopes = (exact.astype(np.float64) / _ONE)[face]
            centre = np.einsum("cj,cji->ci", middle, slopes)
            # The second term covers the rounding of these floats.
            radius = np.einsum("cj,cji->ci", half + 2.0**-46 * (abs(middle) + half), abs(slopes))
            limit = np.broadcast_to(reach * abs(shears).sum(axis=2) / _ONE, vectors.shape[:2])[face]
            first, last = (
                np.clip(end, -limit, limit) for end in (centre - radius, centre + radius)
            )
            ranges.append((np.floor(first), np.ceil(last) - np.floor(first) + 1))
        (plain_start, plain_size), (shear_start, shear_size) = ranges
        sheared = shear_size < plain_size
        sizes = np.where(sheared, shear_size, plain_size).astype(np.int64)
        starts = np.where(sheared, shear_start, plain_start).astype(np.int64)
        cut = box_volumes(sizes) < box_volumes(own[straying])
        own[straying[cut]] = sizes[cut]
        return cls(own, straying[cut], starts[cut], sheared[cut])

    def directions(
        self, cells: Cells, chosen: Ints, places: Ints, bases: Bases, reach: int
    ) -> tuple[Ints, NDArray[np.bool_]]:
        """The vector at each place of each chosen cell, and whether it is one of its directions."""
        free, face, low = places.shape[1], cells["face"][chosen], cells["low"][chosen]
        cut = np.isin(chosen, self.cut)
        t = (low[:, :free] + places) * ~cut[:, None]
        x = np.einsum("cj,cja->ca", t, bases.vectors[face, :free])
        regions = np.searchsorted(self.cut, chosen[cut])
        x[cut] = self._unsheared(regions, places[cut], face[cut], bases, reach)
        valid = abs(x).max(axis=1) <= reach
        t = np.einsum("ca,caj->cj", (x * valid[:, None])[cut], bases.inverses[face[cut]])
        valid[cut] &= ((low[cut] <= t) & (t <= cells["high"][chosen[cut]])).all(axis=1)
        x[np.arange(len(chosen)), face] = reach
        return x, valid

    def _unsheared(self, regions: Ints, places: Ints, face: Ints, bases: Bases, reach: int) -> Ints:
        # A coordinate past the face will be rejected; clipping keeps its products in range.
        values = np.clip(self.starts[regions] + places, -8 * reach, 8 * reach)
        for i in range(places.shape[1] - 1, -1, -1):
            shift = (bases.shears[face, i, i + 1 :] * values[:, i + 1 :]).sum(axis=1) >> SHEAR_BITS
            values[:, i] = np.clip(
                values[:, i] - shift * self.sheared[regions, i], -reach - 1, reach + 1
            )
        x = np.zeros((len(regions), AXES), np.int64)
        np.put_along_axis(x, bases.order[face], values, axis=1)
        return x
