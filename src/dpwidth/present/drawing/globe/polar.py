"""The map of what surrounds a pole, which degrees on two axes would tear apart."""

import math
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dpwidth.present.drawing import style
from dpwidth.present.drawing.backdrop import seams
from dpwidth.present.drawing.globe.base import Map, latitude, longitude
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import padded, widened
from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane

_EARTH_KM = 6371.0


class Polar(Map):
    """Stereographic about the nearer pole, in km, with north up along the middle meridian."""

    def __init__(self, plane: Plane, basemap: Any, middle: float, shown: Floats) -> None:
        super().__init__(plane, basemap, middle)
        self.pole = math.copysign(1, shown[0, 1])
        self.taken_in = self.drawn(shown)
        self.limits, self.ratio = widened(padded(self.taken_in))
        self.rim = shapely.box(*self.limits.ravel()).exterior
        seen = self.degrees(shapely.get_coordinates(self.rim.segmentize(self.rim.length / 400)))
        #: The degrees from the pole to the farthest place in view.
        self.reach = float((90 - self.pole * seen[:, 1]).max())

    def drawn(self, degrees: Floats) -> Floats:
        turn = np.radians(degrees[:, 0] - self.middle)
        away = 2 * _EARTH_KM * np.tan(np.radians(90 - self.pole * degrees[:, 1]) / 2)
        return np.column_stack([away * np.sin(turn), -self.pole * away * np.cos(turn)])

    def degrees(self, places: Floats) -> Floats:
        x, y = places.T
        away = 2 * np.degrees(np.arctan(np.hypot(x, y) / (2 * _EARTH_KM)))
        turn = np.degrees(np.arctan2(x, -self.pole * y))
        return np.column_stack([self.middle + turn, self.pole * (90 - away)])

    def trace(self, geometries: Any) -> Trace:
        south, north = sorted([self.pole * (90 - min(1.2 * self.reach, 170)), self.pole * 91])
        kept = shapely.clip_by_rect(geometries, -181, south, 181, north)
        return Trace.of(shapely.segmentize(kept, 1.0), seams).moved(self.drawn)

    def graticule(self, axes: Axes, most: int) -> None:
        axes.set(xticks=[], yticks=[])
        looks: dict[str, Any] = {"color": style.FAINT, "linewidth": 0.4, "zorder": style.BOUNDARIES}
        words: dict[str, Any] = {
            "size": style.SMALL + 1,
            "color": style.MUTED,
            "zorder": style.NOTES,
        }
        view, lon = shapely.Polygon(self.rim), np.arange(361.0)
        for away in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(0, self.reach)[1:]:
            lat = self.pole * (90 - away)
            axes.plot(*self.drawn(np.column_stack([lon, np.full(361, lat)])).T, **looks)
            [place] = self.drawn(np.array([[self.middle + 15, lat]]))
            if view.buffer(-view.length / 100).contains(shapely.Point(place)):
                axes.annotate(latitude(lat), tuple(place), ha="center", va="center", **words)
        for meridian in range(-180, 180, 30 if most > 4 else 90):
            lats = self.pole * np.array([90, 90 - self.reach])
            ends = self.drawn(np.column_stack([[meridian, meridian], lats]))
            axes.plot(*ends.T, **looks)
            crossings = shapely.get_coordinates(shapely.LineString(ends) & self.rim)
            if len(crossings):
                place = crossings[np.hypot(*crossings.T).argmax()]
                # The label stands outside the side that the meridian leaves by.
                shares = (place - self.limits.mean(axis=0)) / np.ptp(self.limits, axis=0)
                x, y = np.fix(2.0001 * shares)
                axes.annotate(
                    longitude(meridian),
                    tuple(place),
                    (3 * x, 3 * y),
                    textcoords="offset points",
                    ha=("center", "left", "right")[int(x)],
                    va=("center", "bottom", "top")[int(y)],
                    annotation_clip=False,
                    **words,
                )
