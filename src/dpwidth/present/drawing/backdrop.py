"""What lies under a release that has a place on Earth: coasts and borders, and a scale bar."""

import functools
import math
from abc import abstractmethod
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar
from numpy.typing import NDArray

from dpwidth.geometry import atlas
from dpwidth.present.drawing import style
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import BASEMAP_LOOK, FURNITURE, Canvas
from dpwidth.present.drawing.svg import repeated
from dpwidth.terms.arrays import Floats

# Natural Earth's coasts are right to about a kilometre, so they would mislead on a narrower map.
_LEAST_ATLAS_METRES = 20_000


class OnEarth(Canvas):
    #: The user's boundaries, in the coordinates of the bounds, or None for the atlas.
    basemap: Any
    #: The drawn places that the view was made to take in.
    taken_in: Floats

    @abstractmethod
    def trace(self, geometries: Any) -> Trace:
        """What is near the view of an array of geometries in degrees, from -180 to 180."""

    @property
    @abstractmethod
    def metres(self) -> float:
        """The width of the view on the ground, at the scale of its middle."""

    def true_at(self) -> str:
        """What follows the length on the scale bar."""
        return ""

    def trace_basemap(self) -> Trace:
        return self.trace(self.basemap)

    @property
    def has_atlas(self) -> bool:
        return self.basemap is None and self.metres >= _LEAST_ATLAS_METRES

    def draw_backdrop(self, axes: Axes, small: bool) -> None:
        if self.basemap is None and not self.has_atlas:
            return
        land, *borders = self._boundaries
        land.fill(axes, facecolor=style.LAND, zorder=style.GROUND, gid=repeated("land"))
        coast = {"color": style.COAST} if self.has_atlas else {}
        land.stroke(axes, gid=repeated("edges"), **BASEMAP_LOOK | coast)
        if self.has_atlas:
            axes.set_facecolor(style.SEA)
            borders[0].stroke(axes, gid=repeated("borders"), **BASEMAP_LOOK)
            if not small:
                credit = {"size": style.SMALL - 1, "color": style.MUTED, "gid": FURNITURE}
                x, side = (0.995, "right") if self._free_side == "left" else (0.005, "left")
                style.note(axes, x, 0.008, atlas.CREDIT, ha=side, va="bottom", **credit)

    def draw_scale_bar(self, axes: Axes, small: bool) -> None:
        power = 10 ** math.floor(math.log10(self.metres / 4))
        length = max(power * first for first in (1, 2, 5, 0.5) if power * first <= self.metres / 4)
        label = f"{style.number(length / 1000)} km" if length >= 1000 else f"{length:g} m"
        across, up = self.limits[1] - self.limits[0]
        bar = AnchoredSizeBar(
            axes.transData,
            across * length / self.metres,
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

    @functools.cached_property
    def _boundaries(self) -> list[Trace]:
        if self.basemap is not None:
            return [self.trace_basemap()]
        return [self.trace(layer) for layer in atlas.atlas()]

    @functools.cached_property
    def _free_side(self) -> str:
        """Which lower corner the scale bar hides less in."""
        x, y = ((self.taken_in - self.limits[0]) / np.ptp(self.limits, axis=0)).T
        return "right" if (x[y < 0.14] < 0.3).sum() > (x[y < 0.14] > 0.7).sum() else "left"


def seams(start: Floats, end: Floats) -> NDArray[np.bool_]:
    """Segments along the antimeridian or a pole, where areas are cut to lie flat."""
    meridian = (abs(start[:, 0] % 360 - 180) < 1e-9) & (start[:, 0] == end[:, 0])
    return np.asarray(meridian | ((abs(start[:, 1]) >= 90) & (abs(end[:, 1]) >= 90)))
