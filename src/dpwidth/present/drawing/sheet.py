"""A sheet is a view of a release's plane: where its points are drawn, and on what."""

import functools
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.style import BORDER, BOUNDARIES, MUTED
from dpwidth.present.presenter import Shape
from dpwidth.terms.arrays import Floats

#: The least and the most height of a panel, over its width.
RATIOS = (0.55, 0.9)
#: The room on each side of what is shown, as a share of its size.
MARGIN = 0.08
#: The id of what a map has only one of, however many releases are drawn on it.
FURNITURE = "furniture"
BOUNDS_LOOK: dict[str, Any] = {"color": MUTED, "linestyle": ":", "linewidth": 0.9}
BASEMAP_LOOK: dict[str, Any] = {"color": BORDER, "linewidth": 0.5, "zorder": BOUNDARIES}
#: What is finer than this share of a small panel's width, or of a large one's, cannot be seen even
#: when enlarged: a sixth of a point at most.
GRAINS = (1 / 700, 1 / 5000)


class Canvas(ABC):
    #: The drawn coordinates of the lower left corner and of the upper right one.
    limits: Floats
    #: The panel's height over its width.
    ratio: float
    #: Into how many pieces a cell's side is cut, to follow its curve.
    pieces = 1
    #: Whether an axis is on a log scale. What is drawn along it is the logarithm to base 10.
    has_log = False

    @abstractmethod
    def placed(self, points: Floats) -> Floats:
        """Where (n, 2) points of the plane are drawn."""

    @abstractmethod
    def on_plane(self, places: Floats) -> Floats:
        """The inverse of `placed`, with NaN for a place that is outside the bounds."""

    @abstractmethod
    def traced(self, shape: Shape) -> Trace:
        """A shape in the axes' coordinates."""

    @abstractmethod
    def dress(self, axes: Axes, *, small: bool = False) -> None:
        """Draw the ground, and set the limits and the labels."""

    @property
    def shows_bounds(self) -> bool:
        """Whether an edge of the bounds is in view."""
        return False

    @property
    def has_atlas(self) -> bool:
        """Whether Natural Earth is drawn on it."""
        return False

    def in_data(self, places: Floats) -> Floats:
        """Drawn coordinates as the axes' own, which differ on a log scale."""
        return places

    def placed_cells(self, rings: Floats) -> Floats:
        """An (n, k, 2) array of the plane in the axes' coordinates. A ring stays in one piece."""
        return self.in_data(self.placed(rings.reshape(-1, 2))).reshape(rings.shape)

    def grain(self, small: bool) -> float:
        """The size in drawn coordinates of details that may be left out."""
        return float(np.ptp(self.limits, axis=0).min() * GRAINS[not small])

    def pixels(self, across: int, up: int) -> tuple[NDArray[np.bool_], Floats]:
        """Which pixels of the view are within the bounds, lowest row first, and their points."""
        if (across, up) not in self._pixels:
            x, y = (
                low + (np.arange(count) + 0.5) / count * (high - low)
                for count, (low, high) in zip((across, up), self.limits.T, strict=True)
            )
            points = self.on_plane(np.column_stack([np.tile(x, up), np.repeat(y, across)]))
            within = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
            self._pixels[across, up] = within.reshape(up, across), points[within]
        return self._pixels[across, up]

    @functools.cached_property
    def _pixels(self) -> dict[tuple[int, int], tuple[NDArray[np.bool_], Floats]]:
        return {}

    def set_limits(self, axes: Axes) -> None:
        (left, bottom), (right, top) = self.limits
        axes.set(xlim=(left, right), ylim=(bottom, top))


def padded(points: Floats) -> Floats:
    """The corners of a box around the points, with room to spare and never flat."""
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.maximum(MARGIN * (high - low), 1e-12 * np.maximum(abs(low), abs(high)))
    room = np.where(room > 0, room, 1e-12)
    return np.array([low - room, high + room])


def widened(limits: Floats, aspect: float = 1.0) -> tuple[Floats, float]:
    """Limits grown to a panel's proportions, and its ratio. A unit up is `aspect` units across."""
    across, up = limits[1] - limits[0]
    ratio = float(np.clip(up * aspect / across, *RATIOS))
    across = max(across, up * aspect / ratio)
    half = np.array([across, across * ratio / aspect]) / 2
    return np.array([limits.mean(axis=0) - half, limits.mean(axis=0) + half]), ratio
