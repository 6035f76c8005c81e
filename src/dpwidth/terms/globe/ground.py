"""What areas and lengths on a plane come to on the ground, which is the WGS 84 ellipsoid.

This measures released shapes, and never rows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.projections import EARTH, moves_between

if TYPE_CHECKING:
    from dpwidth.terms.globe.plane import Plane

# All in metres on the plane. The scale is measured over this step.
_STEP = 10.0
# Up to this size a polygon has the scale of its centroid, to within 0.005%. Geodesic areas are off
# by about 0.001 m² whatever their size, which is more than the smallest cells cover.
_SMALL = 1e5
# From this size a polygon may cover half the globe, and a geodesic ring could mean its other side.
_VAST = 5e6
# An edge is followed by geodesics this long, or by so many across a larger polygon.
_CHORD, _CHORDS = 5e3, 1024
# A line's scale is measured at this many places.
_PLACES = 64
# For a picture the scale is measured on so many lines each way, and interpolated on so many.
_ROUGH_LINES, _FINE_LINES = 49, 513


@dataclass(frozen=True)
class Ground:
    plane: "Plane"

    @cached_property
    def footprint(self) -> Any:
        """The bounds on the plane, a hair short of the poles and of their own sides."""
        plane, hair = self.plane, 1e-7
        south, north = max(plane.south, -89.9999), min(plane.north, 89.9999)
        bounds = shapely.box(plane.west + hair, south, plane.east - hair, north)
        lon, lat = np.array(bounds.segmentize(bounds.length / 2**14).exterior.coords).T
        ring = np.column_stack(plane.projection.forward(lon, lat))
        return shapely.make_valid(shapely.Polygon(ring))

    def area(self, geometry: Any) -> float:
        """The square metres that a Shapely geometry of the plane covers."""
        return float(self.areas(_polygons(geometry)).sum())

    def areas(self, polygons: Any) -> Floats:
        """The square metres of each in an array of polygons.

        Of a large one that runs off the map, only the part within the bounds counts.
        """
        middles = shapely.get_coordinates(shapely.centroid(polygons))
        found: Floats = shapely.area(polygons) * self.area_scale(middles)
        large = _size(polygons) > _SMALL
        found[large] = [self._large_area(polygon) for polygon in polygons[large]]
        return found

    def area_scale(self, points: Floats) -> Floats:
        """The ground's area for each unit of the plane's, at (n, 2) points. Off the map it is 1."""
        jacobians, shown = self._jacobians(points)
        scales = np.ones(len(points))
        scales[shown] = abs(np.linalg.det(jacobians[shown]))
        return scales

    def rough_area_scale(self, points: Floats) -> Floats:
        """`area_scale` from a table, which is as close as colours can show."""
        i, j = (
            ((axis - low) * ((_FINE_LINES - 1) / (high - low)) + 0.5).clip(0, _FINE_LINES - 1)
            for axis, (low, high) in zip(points.T, self.plane.box, strict=True)
        )
        return np.asarray(self._area_scales[i.astype(np.intp), j.astype(np.intp)])

    @cached_property
    def _area_scales(self) -> Floats:
        x, y = np.meshgrid(*(np.linspace(*e, _ROUGH_LINES) for e in self.plane.box), indexing="ij")
        jacobians, shown = self._jacobians(np.column_stack([x.ravel(), y.ravel()]))
        logs = np.zeros(len(shown))
        logs[shown] = np.log(np.maximum(abs(np.linalg.det(jacobians[shown])), 1e-12))
        # Each rough line's weight falls to 0 at the next. A place off the map has none.
        lines = np.linspace(0, _ROUGH_LINES - 1, _FINE_LINES)[:, None]
        weights = np.maximum(1 - abs(lines - np.arange(_ROUGH_LINES)), 0)
        sums, totals = (weights @ each.reshape(x.shape) @ weights.T for each in (logs, shown))
        return np.asarray(np.exp(sums / np.maximum(totals, 1e-12)))

    def length(self, start: Floats, end: Floats) -> float:
        """The metres along a line that is straight on the plane, at its mapped part's scale."""
        moves = self._known(_along(start, end)) @ (end - start)
        return float(np.hypot(*moves.T).mean() if len(moves) else np.hypot(*(end - start)))

    def sides(self, axes: Floats, low: Floats, high: Floats) -> Floats:
        """The metres through the middle of the box `low <= axes @ p <= high`, along each axis."""
        middle, arms = (low + high) / 2 @ axes, (high - low)[:, None] / 2 * axes
        return np.array([self.length(middle - arm, middle + arm) for arm in arms])

    def scales_across(self, normal: Floats, low: float, high: float) -> Floats:
        """The metres across `low <= normal @ p <= high` for each on the plane, at places all along
        its part within the bounds."""
        frame = np.array([normal, [-normal[1], normal[0]]])
        turned = shapely.transform(self.footprint, lambda points: points @ frame.T)
        _, first, _, last = turned.bounds
        strip = turned & shapely.box(low - 1, first, high + 1, last)
        edge = shapely.get_coordinates(strip.segmentize((last - first) / _PLACES))
        jacobians = self._known(edge @ frame)
        return np.asarray(abs(np.linalg.det(jacobians)) / np.hypot(*(jacobians @ frame[1]).T))

    def scale_range(self) -> tuple[float, float]:
        """The least and the most metres for each on the plane, in any direction within bounds."""
        plane = self.plane
        lon = np.linspace(plane.west, plane.east, _PLACES + 1)
        lat = np.linspace(max(plane.south, -89.99), min(plane.north, 89.99), _PLACES + 1)
        places = plane.projection.forward(*np.reshape(np.meshgrid(lon, lat), (2, -1)))
        scales = np.linalg.svd(self._known(np.column_stack(places)), compute_uv=False)
        return float(scales.min()), float(scales.max())

    def _known(self, points: Floats) -> Floats:
        jacobians, shown = self._jacobians(points)
        return np.asarray(jacobians[shown])

    def _jacobians(self, points: Floats) -> tuple[Floats, Any]:
        """At each point, the matrix from a move on the plane to the move east and north; and
        whether the point is on the map."""
        inverse = self.plane.projection.inverse
        start = inverse(*points.T)
        moves = [moves_between(*start, *inverse(*(points + step).T)) for step in _STEP * np.eye(2)]
        found = np.stack(moves, axis=-1) / _STEP
        return found, np.isfinite(found).all(axis=(1, 2)) & abs(found).sum(axis=1).all(axis=1)

    def _large_area(self, polygon: Any) -> float:
        plane, size = self.plane, float(_size(polygon))
        chord = max(_CHORD, size / _CHORDS)
        places = shapely.get_coordinates(polygon.exterior.segmentize(chord))
        back = np.column_stack(plane.projection.forward(*plane.projection.inverse(*places.T)))
        kept = polygon if (abs(back - places) <= 1).all() else polygon & self.footprint
        if size > _VAST:
            lon, lat = np.array([[plane.west + plane.east], [plane.south + plane.north]]) / 2
            [x], [y] = plane.projection.forward(lon, lat)
            far = abs(places - [x, y]).max() + 1
            quadrants = shapely.box(
                x, y, x + far * np.array([[-1], [1]]), y + far * np.array([-1, 1])
            )
            kept = shapely.intersection(kept, quadrants.ravel())
        total = 0.0
        for piece in shapely.segmentize(_polygons(kept), chord):
            shell, *holes = map(self._enclosed, shapely.get_rings(piece))
            total += shell - sum(holes)
        return total

    def _enclosed(self, ring: Any) -> float:
        lon, lat = self.plane.projection.inverse(*shapely.get_coordinates(ring).T)
        shown = np.isfinite(lon)
        return abs(EARTH.polygon_area_perimeter(lon[shown], lat[shown])[0])


def _along(start: Floats, end: Floats) -> Floats:
    return np.asarray(start + (np.arange(_PLACES)[:, None] + 0.5) / _PLACES * (end - start))


def _size(polygons: Any) -> Any:
    left, bottom, right, top = shapely.bounds(polygons).T
    return np.maximum(right - left, top - bottom)


def _polygons(geometry: Any) -> Any:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return parts[shapely.area(parts) > 0]
