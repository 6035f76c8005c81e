"""What all pictures share: colours, labels and the axes of the user's coordinates."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from dpwidth.present.words import printable
from dpwidth.releases import Release
from dpwidth.terms.arrays import Floats

INK, MUTED, FAINT, WARNING = "#1f2933", "#52606d", "#b8c2cc", "#b3261e"
BLUE, PALE, ORANGE = "#1d5f9e", "#dbe9f6", "#d9590b"

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.edgecolor": FAINT,
    "axes.grid": False,
    "axes.formatter.use_mathtext": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    # A column's name is text, never TeX.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dpwidth",
}

_LONGEST_NAME = 40
# Matplotlib's arithmetic fails near the ends of the floats, so larger sizes get a power of ten.
_PLAIN_DIGITS = 12


@dataclass(frozen=True)
class View:
    """The user's coordinates as they are drawn: divided by `scale`, which is most often 1."""

    names: list[str]
    scale: float
    #: One (low, high) row a column.
    bounds: Floats
    #: What follows the name of a length that is drawn, and the heading of a panel.
    suffix: str
    heading: str

    @classmethod
    def of(cls, release: Release) -> Self:
        bounds = np.array(release.domain.box)
        if release.domain.plane is not None:
            scale, suffix = (1000.0, " (km)") if np.ptp(bounds[0]) > 1e4 else (1.0, " (m)")
            names = [f"{axis} on the plane{suffix}" for axis in "xy"]
            return cls(names, scale, bounds / scale, suffix, "On the map")
        digits = round(math.log10(np.ptp(bounds, axis=1).max()))
        scale = 10.0**digits if abs(digits) > _PLAIN_DIGITS else 1.0
        names, suffix = [], "" if scale == 1 else f" / {scale:g}"
        for name in release.columns or [f"column {i + 1}" for i in range(len(bounds))]:
            short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
            names.append(printable(short) + suffix)
        return cls(names, scale, bounds / scale, suffix, "In the columns' coordinates")

    def dress(self, axes: Axes, pair: tuple[int, int], shown: Floats) -> None:
        """Label a panel of two columns, fit it around the points `shown`, and mark the bounds."""
        corner, sides = self.bounds[list(pair), 0], np.ptp(self.bounds[list(pair)], axis=1)
        outline = Rectangle((corner[0], corner[1]), sides[0], sides[1], fill=False, zorder=3)
        outline.set(edgecolor=MUTED, linestyle=":", linewidth=0.8, label="bounds")
        low, high = shown.min(axis=0), shown.max(axis=0)
        low, high = low - (high - low) / 20, high + (high - low) / 20
        if (low < corner).any() or (high > corner + sides).any():
            axes.add_patch(outline)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set(xlabel=self.names[pair[0]], ylabel=self.names[pair[1]])
        axes.locator_params(nbins=5)

    def pairs(self, picture: Figure) -> tuple[dict[tuple[int, int], Axes], Axes]:
        """A triangle of panels, one for each pair of columns, and a spare one at the top right."""
        size = len(self.names) - 1
        grid = picture.add_gridspec(size, size)
        panels = {
            (i, j): picture.add_subplot(grid[j - 1, i])
            for i, j in itertools.combinations(range(size + 1), 2)
        }
        return panels, picture.add_subplot(grid[: size // 2, size - size // 2 :])

    def interval(self, picture: Figure, low: float, high: float) -> float:
        """An interval of one column, within the bounds and close up. Returns the height needed."""
        low, high = low / self.scale, high / self.scale
        whole = min(low, self.bounds[0, 0]), max(high, self.bounds[0, 1])
        views = {"Within the bounds": whole, "Close up": (low, high)}
        for axes, (heading, (left, right)) in zip(picture.subplots(2), views.items(), strict=True):
            axes.axvspan(low, high, facecolor=PALE, edgecolor=BLUE)
            axes.vlines(self.bounds[0], 0, 1, color=MUTED, linestyle=":", linewidth=0.8)
            room = (right - left) / 20
            axes.set(xlim=(left - room, right + room), ylim=(0, 1), yticks=[])
            axes.set(title=heading, xlabel=self.names[0])
        return 2.6


def key(axes: Axes, *entries: Any) -> None:
    """A legend in one row under a panel."""
    axes.legend(*entries, loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)


def bars(axes: Axes, lengths: dict[str, float], colours: list[str], unit: str) -> None:
    """Lengths side by side on a logarithmic scale."""
    logs = np.log10(list(lengths.values()))
    start = math.floor(logs.min() - 0.5)
    drawn = axes.barh(list(lengths), logs - start, left=start, color=colours, height=0.6)
    axes.bar_label(drawn, [f"{length:.3g}" for length in lengths.values()], padding=3)
    axes.set_xlim(start, logs.max() + (logs.max() - start) / 5)
    axes.locator_params(axis="x", integer=True, nbins=6, min_n_ticks=1)
    axes.xaxis.set_major_formatter(
        lambda power, _: f"{10**power:g}" if abs(power) < 5 else f"1e{power:.0f}"
    )
    axes.set_xlabel(f"length, in {unit} (log scale)")
    axes.invert_yaxis()


def tidy(panels: dict[tuple[int, int], Axes]) -> float:
    """Keep the labels on the outside of a triangle of panels. Returns the height needed."""
    for axes in panels.values():
        axes.label_outer()
        axes.locator_params(nbins=3)
    return 6.5 if len(panels) < 6 else 8.5
