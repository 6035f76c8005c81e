"""A population: the public numbers of people at risk, at points or in polygons."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats

#: Polygons have the limits of districts.
MOST_POINTS = 10**7
# The steps of the R2 sequence, whose first k points fill a square evenly for every k.
_STEPS = 1 / 1.324717957244746 ** np.array([1, 2])
# For a polygon that fills little of its box, at most so many places are tried for each point.
_MOST_TRIES = 16
# It keeps the weights of a polygon's points within the floats.
_MOST_GROWTH = 300


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """People on a domain's plane, and within its bounds."""

    #: Of shape (m, 2): the points, or a point inside each polygon.
    places: Floats
    #: All are positive. A polygon that the bounds cut keeps its share by area.
    people: Floats
    #: An array of valid MultiPolygons, or None for points.
    areas: Any = None
    #: For each column, how fast the logarithm of the user's unit of area grows along the plane. A
    #: polygon's people are spread evenly in the user's units, and so not on a log scale.
    growth: tuple[float, ...] = (0.0, 0.0)

    def __post_init__(self) -> None:
        for array in (self.places, self.people, self.areas):
            if array is not None:
                array.flags.writeable = False

    def __repr__(self) -> str:
        kind = "points" if self.areas is None else "polygons"
        return f"Population({self.people.sum():,.0f} people in {len(self.people):,} {kind})"

    def scattered(self, most: int) -> tuple[Floats, Floats]:
        """Places and their people: the points themselves, or about `most` spread over the polygons.

        Each polygon gets at least one, and keeps its total. The result is the same every time.
        """
        if self.areas is None or most <= len(self.people):
            return self.places, self.people
        parts, owners = shapely.get_parts(self.areas, return_index=True)
        sizes, boxes = shapely.area(parts), shapely.bounds(parts)
        people = self.people[owners] * sizes / np.bincount(owners, sizes)[owners]
        lows, sides = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
        # Half go by people, for the towns, and half by area, so that the country has no gaps.
        wanted = (most - len(self.people)) * (people / people.sum() + sizes / sizes.sum()) / 2
        loose = sides.prod(axis=1) / np.maximum(sizes, sides.prod(axis=1) / _MOST_TRIES)
        tries = np.floor(wanted * loose).astype(np.int64)
        tried = np.repeat(np.arange(len(parts)), tries)
        places = lows[tried] + sides[tried] * (np.arange(len(tried))[:, None] * _STEPS % 1)
        shapely.prepare(parts)
        inside = shapely.contains_xy(parts[tried], *places.T)
        places, tried = places[inside], tried[inside]
        # The people of a part that got no point go to the polygon's other parts.
        shares = people[tried] / np.bincount(tried, minlength=len(parts))[tried]
        apart = (places - self.places[owners[tried]]) @ self.growth
        shares *= np.exp(apart.clip(-_MOST_GROWTH, _MOST_GROWTH))
        placed = np.bincount(owners[tried], shares, len(self.people))
        shares *= self.people[owners[tried]] / placed[owners[tried]]
        left = placed == 0
        return np.vstack([places, self.places[left]]), np.concatenate([shares, self.people[left]])
