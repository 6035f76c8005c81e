"""A population cut into zones of about equal size, in which cases can be counted."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.population import Population
from dpwidth.geometry.rounded_people import as_rounded, is_raster, matters, own_axes, own_bounds
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.bounds import Domain

# Places are taken on a lattice with so many steps along the longer side, which hides the float
# error of a projection and its inverse.
_STEPS = 2**22
# Zones reach this share of a side beyond the bounds, so that their edges lose no case.
_BEYOND = 1e-3
# A point beside a cut gives its neighbour's zone a share of its cases, with about this variance.
# Of m points in a zone, about 4√m are beside a cut.
_SPILT, _BESIDE = 0.08, 4
# Some zones are drawn no farther from their people than this share of their extent, or than the
# usual distance between two points.
_ROOM = 0.05


class Zones(NamedTuple):
    #: For each zone, polygons on the plane that hold its ground. They need not be valid together.
    areas: Any
    #: The mean place of each one's people, in any one unit; and their number.
    centres: Floats
    people: Floats
    #: The variance of each one's true people, over their square.
    doubts: Floats
    #: The numbers of each one's points or polygons, and its rectangle in steps.
    members: tuple[Ints, ...]
    boxes: Floats


class Zoning:
    """A k-d tree of a population. It cuts along the user's own axes, as a raster's cells lie.

    With a `precision`, the people are first rounded as the cases were.
    """

    def __init__(
        self, population: Population, domain: Domain, precision: tuple[float, float] | None = None
    ) -> None:
        self._domain, self._areas, self._people = domain, population.areas, population.people
        ends = own_bounds(domain)
        self._low, high = self._measured(ends).T
        sides = np.ptp(domain.box, axis=1)
        self._step = (high - self._low) / (_STEPS * sides / sides.max())
        self._box = ((high - self._low) / self._step) * np.array([[-_BEYOND], [1 + _BEYOND]])
        given = own_axes(population.places, domain)
        self._is_exact = self._areas is not None or is_raster(given)
        # The people of a usual point or polygon, if those are split; and half a rounding cell.
        self._split, self._room = 0.0, 0.0
        #: The people as they are cut. If they were rounded, their places are in steps.
        self.population = population
        if precision is not None and matters(precision, population, domain):
            self._split = float(self._people @ self._people / self._people.sum())
            given, self._people, inner = as_rounded(population, domain, precision)
            self._areas, self._is_exact, self._box = None, False, self._in_steps(inner).T
            self._room = float(np.hypot(*precision / np.ptp(ends, axis=1) * sides) / 2)
            self._room *= _STEPS / sides.max()
            self.population = Population(self._in_steps(given).T, self._people)
        self._axes = self._in_steps(given)
        if not len(self._people) or not np.ptp(self._axes, axis=1).any():
            raise ValueError("the population is all in one place: give one in many small areas")

    def zones(self, wanted: int) -> Zones:
        """At most so many. A place or a polygon is never divided."""
        cut = self._cut(np.arange(len(self._people)), self._box, wanted)
        members, boxes = zip(*cut, strict=True)
        weights = [self._people[own] / self._people[own].sum() for own in members]
        centres = np.array([self._axes[:, m] @ w for m, w in zip(members, weights, strict=True)])
        people = np.array([self._people[own].sum() for own in members])
        # As many equal points would vary as much as these do.
        points = 1 / np.array([own @ own for own in weights])
        points = np.minimum(points, people / self._split) if self._split else points
        doubts = _SPILT * np.minimum(1, _BESIDE / np.sqrt(points)) / points
        if self._areas is None:
            areas = self._on_plane(shapely.box(*np.reshape(boxes, (-1, 4)).T))
        else:
            areas = np.array([shapely.geometrycollections(self._areas[own]) for own in members])
        return Zones(
            areas, centres, people, doubts * (not self._is_exact), members, np.array(boxes)
        )

    def outline(self, zones: Zones, chosen: Ints) -> Any:
        """Some zones as one area on the plane. Those of points end near their people."""
        if self._areas is not None:
            return ground.joined(zones.areas[chosen])
        own = self._axes[:, np.concatenate([zones.members[zone] for zone in chosen])].T
        apart = np.ptp(self._axes, axis=1).max() / len(self._people) ** 0.5
        room = max(_ROOM * np.ptp(own, axis=0).max(), apart, 1.1 * self._room)
        near = shapely.linestrings(np.vstack([own, own[:1]])).convex_hull.buffer(room, quad_segs=4)
        area = shapely.union_all(shapely.box(*zones.boxes[chosen].reshape(-1, 4).T))
        return self._on_plane(np.array([ground.joined(area & near)]))[0]

    def _measured(self, given: Floats) -> Floats:
        """Columns as they are cut: degrees as they are, and others on the plane, since even steps
        would lose the small values of a log column."""
        return given if self._domain.plane else np.array(self._domain.projected(list(given)))

    def _in_steps(self, given: Floats) -> Floats:
        axes = self._measured(given)
        return np.ascontiguousarray(np.rint((axes - self._low[:, None]) / self._step[:, None]))

    def _midway(self, steps: Floats, axis: int) -> float:
        """In the user's units, where a raster's cells meet."""
        if axis not in self._domain.log:
            return float(steps.mean())
        own, low, step = self._domain.axes[axis], self._low[axis], self._step[axis]
        [middle] = own.forward(own.inverse(low + steps * step).mean(keepdims=True))
        return float((middle - low) / step)

    def _on_plane(self, areas: Any) -> Any:
        own = shapely.transform(areas, lambda steps: self._low + steps * self._step)
        return ground.on_plane(own, self._domain, _BEYOND) if self._domain.plane else own

    def _cut(self, own: Ints, box: Floats, wanted: int) -> Iterator[tuple[Ints, Floats]]:
        """Across the wider spread of people, midway between two places."""
        places, people = [axis[own] for axis in self._axes], self._people[own]
        if wanted < 2 or not any(apart := [axis.min() < axis.max() for axis in places]):
            yield own, box
            return
        spread = [people @ (axis - people @ axis / people.sum()) ** 2 for axis in places]
        axis = int(np.where(apart, spread, -1).argmax())
        order = np.argsort(places[axis])
        own, heights, shares = own[order], places[axis][order], np.cumsum(people[order])
        gaps, shares = np.flatnonzero(np.diff(heights) > 0), shares / shares[-1]
        gap = gaps[abs(shares[gaps] - wanted // 2 / wanted).argmin()]
        below, above = box.copy(), box.copy()
        below[1, axis] = above[0, axis] = self._midway(heights[gap : gap + 2], axis)
        first = min(max(round(shares[gap] * wanted), 1), wanted - 1)
        yield from self._cut(own[: gap + 1], below, first)
        yield from self._cut(own[gap + 1 :], above, wanted - first)
