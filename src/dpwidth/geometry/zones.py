"""A population cut into zones of about equal size, in which cases can be counted."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.grid import Grid
from dpwidth.terms.arrays import Floats, Ints

# With so few points, each stands for a district. A straight cut between them would give one's cases
# to another's people, so each gets the ground that is nearest to it.
_FEW_POINTS = 10_000
# Some zones are drawn no farther from their people than this share of their extent, or than the
# usual distance between two points.
_ROOM = 0.05


class Zones(NamedTuple):
    """In steps of the grid."""

    #: For each zone, polygons that hold its ground. They need not be valid together.
    areas: list[Any]
    #: The numbers of each one's points or polygons, their mean place, and their people.
    members: list[Ints]
    centres: Floats
    people: Floats


class Zoning:
    """A k-d tree of a population, from its places on the plane, with their polygons if any."""

    def __init__(self, places: Floats, people: Floats, areas: Any, grid: Grid) -> None:
        self._box = (np.array(grid.halves) + 1.0) * [[-1], [1]]
        self._places, self._people = np.rint(grid.in_steps(places)), people
        self._are_points = areas is None
        if (self._places == self._places[0]).all():
            raise ValueError("the population is all in one place: give one in many small areas")
        self._areas = None if areas is None else shapely.transform(areas, grid.in_steps)
        if areas is None and len(people) <= _FEW_POINTS:
            self._places, owners = np.unique(self._places, axis=0, return_inverse=True)
            self._people = np.bincount(owners, people).astype(np.float64)
            frame = shapely.box(*self._box.ravel())
            sites = shapely.multipoints(self._places)
            nearest = shapely.voronoi_polygons(sites, extend_to=frame, ordered=True)
            self._areas = shapely.get_parts(nearest)
        self._axes = self._places.T.copy()

    def zones(self, wanted: int) -> Zones:
        """At most so many. A place or a polygon is never divided."""
        members, boxes = zip(
            *self._cut(np.arange(len(self._people)), self._box, wanted), strict=True
        )
        people = np.array([self._people[own].sum() for own in members])
        centres = np.array([self._people[own] @ self._places[own] for own in members])
        if self._areas is None:
            areas = [shapely.box(*box.ravel()) for box in boxes]
        else:
            areas = [shapely.geometrycollections(self._areas[own]) for own in members]
        return Zones(areas, list(members), centres / people[:, None], people)

    def outline(self, zones: Zones, chosen: Ints) -> Any:
        """Some zones as one area. Those of points stop a little beyond their outermost people."""
        area = ground.joined([zones.areas[zone] for zone in chosen])
        if not self._are_points:
            return area
        own = self._places[np.concatenate([zones.members[zone] for zone in chosen])]
        apart = np.ptp(self._axes, axis=1).max() / len(self._places) ** 0.5
        room = max(_ROOM * np.ptp(own, axis=0).max(), apart)
        hull = shapely.linestrings(np.vstack([own, own[:1]])).convex_hull
        # Rectangles are a step apart.
        return ground.joined(area.buffer(1, join_style="mitre") & hull.buffer(room, quad_segs=4))

    def _cut(self, own: Ints, box: Floats, wanted: int) -> Iterator[tuple[Ints, Floats]]:
        """Across the wider spread of people, midway between two places."""
        # NumPy is slow to reduce along the long side of an (m, 2) array.
        places, people = [axis[own] for axis in self._axes], self._people[own]
        if wanted < 2 or not any(apart := [axis.min() < axis.max() for axis in places]):
            yield own, box
            return
        spread = [people @ (axis - people @ axis / people.sum()) ** 2 for axis in places]
        axis = int(np.where(apart, spread, -1).argmax())
        order = np.argsort(places[axis])
        own, heights, shares = own[order], places[axis][order], np.cumsum(people[order])
        gaps, shares = np.flatnonzero(np.diff(heights)), shares / shares[-1]
        gap = gaps[abs(shares[gaps] - wanted // 2 / wanted).argmin()]
        below, above = box.copy(), box.copy()
        below[1, axis] = (heights[gap] + heights[gap + 1]) // 2
        above[0, axis] = below[1, axis] + 1
        first = min(max(round(shares[gap] * wanted), 1), wanted - 1)
        yield from self._cut(own[: gap + 1], below, first)
        yield from self._cut(own[gap + 1 :], above, wanted - first)
