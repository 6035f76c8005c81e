"""The ground that a mask allows, made ready for many questions."""

import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.mask import Mask
from dpwidth.geometry.masking import Inland
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.bounds import Domain

# A tile has at most so many corners, unless so many halvings have failed to part them.
_TILE_CORNERS, _MOST_HALVINGS = 512, 40


@dataclass(frozen=True, eq=False)
class Land:
    #: A MultiPolygon on the plane. It is within the mask in the user's coordinates too.
    area: Any

    def nearest(self, places: Floats) -> Floats:
        """The nearest place on the land to each of these."""
        own = copy.copy(self.area)
        shapely.prepare(own)
        return np.asarray(
            shapely.get_coordinates(shapely.shortest_line(own, shapely.points(places)))[::2]
        )

    def parts(self, areas: Any) -> tuple[Any, Ints]:
        """The land in some valid areas, as MultiPolygons, and the area that each is from."""
        own = copy.copy(self.area)
        shapely.prepare(own)
        whole = shapely.covers(own, areas)
        owners, tiles = self._tiles.query(np.where(whole, None, areas), "intersects")
        parts = ground.mended(shapely.intersection(areas[owners], self._tiles.geometries[tiles]))
        return np.append(areas[whole], parts), np.append(np.flatnonzero(whole), owners)

    def scattered(self, areas: Any, chosen: Ints, source: "np.random.Generator") -> Floats:
        """For each of `chosen`, a random place on the land in that area, which must have some."""
        parts, owners = self.parts(areas)
        triangles, of_part = shapely.get_parts(
            shapely.constrained_delaunay_triangles(parts), return_index=True
        )
        order = np.argsort(owners[of_part], kind="stable")
        triangles, owners = triangles[order], owners[of_part][order]
        sizes = shapely.area(triangles)
        # Each area's triangles fill one unit of this scale.
        before = np.cumsum(sizes / np.bincount(owners, sizes)[owners])
        drawn = before[:-1].searchsorted(chosen + source.random(len(chosen)))
        corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[drawn, :3]
        return np.asarray(
            np.einsum("ik,ikj->ij", source.dirichlet(np.ones(3), len(drawn)), corners)
        )

    @cached_property
    def _tiles(self) -> shapely.STRtree:
        """The land in pieces, so that cutting an area to it does not go through every corner."""
        tiles, large = [], ground.polygons_of(self.area)
        for _ in range(_MOST_HALVINGS):
            small = shapely.get_num_coordinates(large) <= _TILE_CORNERS
            tiles.append(large[small])
            if not len(large := large[~small]):
                break
            first, second = np.tile(shapely.bounds(large), (2, 1, 1))
            rows, axes = np.arange(len(large)), (first[:, 2:] - first[:, :2]).argmax(axis=1)
            middles = (first[rows, axes] + first[rows, axes + 2]) / 2
            first[rows, axes + 2] = second[rows, axes] = middles
            halves = shapely.box(*np.vstack([first, second]).T)
            large = ground.polygons_of(shapely.intersection(np.tile(large, 2), halves))
        return shapely.STRtree(np.concatenate([*tiles, large]))


@lru_cache(maxsize=2)
def land_of(mask: Mask, domain: Domain) -> Land:
    """The maps of all groups share one."""
    return Land(Inland.of(mask.area, domain).area)
