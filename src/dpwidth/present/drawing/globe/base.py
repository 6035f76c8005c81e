"""What all maps share: the ground, the bounds, the scale bar and the names of degrees."""

import functools
import math
from abc import abstractmethod
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar
from numpy.typing import NDArray

from dpwidth.present import atlas
from dpwidth.present.draping import draped, windows
from dpwidth.present.drawing import style
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import BASEMAP_LOOK, BOUNDS_LOOK, FURNITURE, Canvas
from dpwidth.present.presenter import Shape
from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane
from dpwidth.terms.globe.projections import metres_between

# Natural Earth's coasts are right to about a kilometre, so they would mislead on a narrower map.
_LEAST_ATLAS_METRES = 20_000


class Map(Canvas):
    pieces = 4
    #: How many times longer a unit up is drawn than a unit across.
    aspect = 1.0

    def __init__(self, plane: Plane, basemap: Any, middle: float, shown: Floats) -> None:
        self.plane, self.basemap, self.middle, self.shown = plane, basemap, middle, shown

    @abstractmethod
    def drawn(self, degrees: Floats) -> Floats:
        """Where longitudes and latitudes are drawn."""

    @abstractmethod
    def degrees(self, places: Floats) -> Floats:
        """The inverse of `drawn`."""

    @abstractmethod
    def trace(self, geometries: Any) -> Trace:
        """What is near the view of an array of geometries in degrees, from -180 to 180."""

    @abstractmethod
    def graticule(self, axes: Axes, most: int) -> None:
        """Mark about so many longitudes and latitudes."""

    def true_at(self) -> str:
        """What follows the length on the scale bar."""
        return ""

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

    @property
    def has_atlas(self) -> bool:
        return self.basemap is None and self._metres >= _LEAST_ATLAS_METRES

    def dress(self, axes: Axes, *, small: bool = False) -> None:
        style.plain(axes)
        if self.basemap is not None:
            self._boundaries[0].fill(axes, facecolor=style.LAND, zorder=style.GROUND)
            self._boundaries[0].stroke(axes, **BASEMAP_LOOK)
        elif self.has_atlas:
            land, borders = self._boundaries
            axes.set_facecolor(style.SEA)
            land.fill(axes, facecolor=style.LAND, zorder=style.GROUND)
            land.stroke(axes, color=style.COAST, linewidth=0.5, zorder=style.BOUNDARIES)
            borders.stroke(axes, **BASEMAP_LOOK)
            if not small:
                credit = {"size": style.SMALL - 1, "color": style.MUTED, "gid": FURNITURE}
                x, side = (0.995, "right") if self._free_side == "left" else (0.005, "left")
                style.note(axes, x, 0.008, atlas.CREDIT, ha=side, va="bottom", **credit)
        self._bounds.stroke(axes, zorder=style.SHAPES, **BOUNDS_LOOK)
        self.graticule(axes, 4 if small else 7)
        self.set_limits(axes)
        axes.set_aspect(self.aspect, adjustable="box")
        self._scale_bar(axes, small)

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
    def _boundaries(self) -> list[Trace]:
        layers = atlas.atlas() if self.basemap is None else [self.basemap]
        return [self.trace(layer) for layer in layers]

    @functools.cached_property
    def _metres(self) -> float:
        """The width of the view, at the scale of its middle."""
        step = np.array([np.ptp(self.limits[:, 0]) / 100, 0])
        ends = self.degrees(self.limits.mean(axis=0) + np.array([-step, step]))
        return 50 * float(metres_between(*ends[:1].T, *ends[1:].T)[0])

    @functools.cached_property
    def _free_side(self) -> str:
        """Which lower corner the scale bar hides less in."""
        x, y = ((self.drawn(self.shown) - self.limits[0]) / np.ptp(self.limits, axis=0)).T
        return "right" if (x[y < 0.14] < 0.3).sum() > (x[y < 0.14] > 0.7).sum() else "left"

    def _scale_bar(self, axes: Axes, small: bool) -> None:
        power = 10 ** math.floor(math.log10(self._metres / 4))
        length = max(power * first for first in (1, 2, 5, 0.5) if power * first <= self._metres / 4)
        label = f"{style.number(length / 1000)} km" if length >= 1000 else f"{length:g} m"
        across, up = self.limits[1] - self.limits[0]
        bar = AnchoredSizeBar(
            axes.transData,
            across * length / self._metres,
            label + self.true_at(),
            f"lower {self._free_side}",
            pad=0.3,
            borderpad=0.4,
            sep=2,
            size_vertical=up / 250,
            color=style.INK,
            label_top=True,
            fontproperties=FontProperties(size=style.SMALL + (not small)),
        )
        bar.patch.set(facecolor="white", edgecolor="none", alpha=0.7)
        axes.add_artist(bar).set(zorder=style.NOTES, in_layout=False, gid=FURNITURE)


def unprojected(plane: Plane, points: Floats) -> Floats:
    return np.column_stack(plane.projection.inverse(*points.T))


def near(lon: Any, middle: Any) -> Any:
    """The same longitudes, within half a turn of `middle`."""
    return lon - 360 * np.round((lon - middle) / 360)


def seams(start: Floats, end: Floats) -> NDArray[np.bool_]:
    """Segments along the antimeridian or a pole, where areas are cut to lie flat."""
    meridian = (abs(start[:, 0] % 360 - 180) < 1e-9) & (start[:, 0] == end[:, 0])
    return np.asarray(meridian | ((abs(start[:, 1]) >= 90) & (abs(end[:, 1]) >= 90)))


def longitude(degrees: float, _tick: float = 0) -> str:
    return _bearing(round(near(degrees, 0), 9), "EW")


def latitude(degrees: float, _tick: float = 0) -> str:
    return _bearing(round(degrees, 9), "NS")


def _bearing(degrees: float, sides: str) -> str:
    side = "" if abs(degrees) in (0, 180) else sides[int(degrees < 0)]
    return f"{np.format_float_positional(abs(degrees), trim='-')}°{side}"
