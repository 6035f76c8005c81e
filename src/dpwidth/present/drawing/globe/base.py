"""What all maps in degrees share: the bounds, the graticule and the names of degrees."""

import functools
from abc import abstractmethod
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes

from dpwidth.present.draping import draped, windows
from dpwidth.present.drawing import style
from dpwidth.present.drawing.backdrop import OnEarth
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import BOUNDS_LOOK
from dpwidth.present.presenter import Shape
from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane
from dpwidth.terms.globe.projections import metres_between


class Map(OnEarth):
    pieces = 4
    #: How many times longer a unit up is drawn than a unit across.
    aspect = 1.0

    def __init__(self, plane: Plane, basemap: Any, middle: float) -> None:
        self.plane, self.basemap, self.middle = plane, basemap, middle

    @abstractmethod
    def drawn(self, degrees: Floats) -> Floats:
        """Where longitudes and latitudes are drawn."""

    @abstractmethod
    def degrees(self, places: Floats) -> Floats:
        """The inverse of `drawn`."""

    @abstractmethod
    def graticule(self, axes: Axes, most: int) -> None:
        """Mark about so many longitudes and latitudes."""

    def placed(self, points: Floats) -> Floats:
        return self.drawn(unprojected(self.plane, points))

    def on_plane(self, places: Floats) -> Floats:
        lon, lat = self.degrees(places).T
        return np.column_stack(self.plane.projection.forward(*self._within(lon, lat)))

    def traced(self, shape: Shape) -> Trace:
        if shapely.get_dimensions(shape.geometry) == 2 or shape.clip:
            return self.trace([draped(shape.geometry, self.plane, clip=shape.clip)])
        step = np.ptp(self.plane.box, axis=1).max() / 500
        return Trace.of(shape.geometry.segmentize(step)).moved(self.placed)

    @property
    def shows_bounds(self) -> bool:
        places = np.asarray(self._bounds.edge.vertices)
        stroked = np.asarray(self._bounds.edge.codes) > 1
        within = ((self.limits[0] < places) & (places < self.limits[1])).all(axis=1)
        return bool((within & stroked).any())

    def dress(self, axes: Axes, *, small: bool = False) -> None:
        style.plain(axes)
        self.draw_backdrop(axes, small)
        self._bounds.stroke(axes, zorder=style.SHAPES, **BOUNDS_LOOK)
        self.graticule(axes, 4 if small else 7)
        self.set_limits(axes)
        axes.set_aspect(self.aspect, adjustable="box")
        if not small:
            self.draw_scale_bar(axes, small)

    def _within(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        plane = self.plane
        lon = plane.west + (lon - plane.west) % 360
        kept = (lon <= plane.east) & (plane.south <= lat) & (lat <= plane.north)
        return np.where(kept, lon, np.nan), np.where(kept, lat, np.nan)

    @functools.cached_property
    def _bounds(self) -> Trace:
        step = min(1.0, (self.plane.north - self.plane.south) / 200)
        return self.trace([shapely.union_all(windows(self.plane)).segmentize(max(step, 0.001))])

    @functools.cached_property
    def metres(self) -> float:
        step = np.array([np.ptp(self.limits[:, 0]) / 100, 0])
        ends = self.degrees(self.limits.mean(axis=0) + np.array([-step, step]))
        return 50 * float(metres_between(*ends[:1].T, *ends[1:].T)[0])


def unprojected(plane: Plane, points: Floats) -> Floats:
    return np.column_stack(plane.projection.inverse(*points.T))


def near(lon: Any, middle: Any) -> Any:
    """The same longitudes, within half a turn of `middle`."""
    return lon - 360 * np.round((lon - middle) / 360)


def longitude(degrees: float, _tick: float = 0) -> str:
    return _bearing(round(near(degrees, 0), 9), "EW")


def latitude(degrees: float, _tick: float = 0) -> str:
    return _bearing(round(degrees, 9), "NS")


def _bearing(degrees: float, sides: str) -> str:
    side = "" if abs(degrees) in (0, 180) else sides[int(degrees < 0)]
    return f"{np.format_float_positional(abs(degrees), trim='-')}°{side}"
