"""A distribution as a pair plot, with each column's histogram and the thinnest view."""

import itertools
import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from dpwidth.geometry.relations import Relation, residuals
from dpwidth.present.drawing import style
from dpwidth.present.drawing.columns import View, power_of_ten
from dpwidth.releases import Distribution
from dpwidth.terms.arrays import Floats

# A panel leaves out this share of the rows at each end, and then has this much room on each side.
_STRAYS, _ROOM = 0.005, 0.06
# The most cells along a side of a panel; and the bars of a histogram for each cube root of the
# people, within these limits.
_CELLS, _BARS, _BARS_LIMITS = 72, 2, (12, 64)
# Colour follows this power of the density, so that sparse parts show beside the mode.
_SHADING = 0.55
# In inches, for one column, two, three and more.
_HEIGHTS = 3.4, 5.8, 6.8, 7.6
_LETTERS = 96


class _Columns:
    """The synthetic rows as they are drawn, with each column's view."""

    def __init__(self, law: Distribution) -> None:
        self.law, self.view = law, View.of(law.domain)
        self.rows = law.unrounded / self.view.powers
        self.rows[:, law.domain.log] = np.log10(self.rows[:, law.domain.log])
        self.whole = [] if law.whole is None else law.whole.tolist()

    def edges(self, column: int, most: int) -> Floats:
        """Those of at most so many bins. A bin of a whole column has whole numbers of values."""
        values, bounds = self.rows[:, column], self.view.bounds[column]
        low, high = _limits(values, float(np.ptp(bounds))).clip(*bounds)
        if not self._is_in_units(column):
            return np.linspace(float(low), float(high), most + 1)
        first, last = round(low), round(high)
        step = math.ceil((last - first + 1) / most)
        return np.asarray(first - 0.5 + step * np.arange((last - first) // step + 2.0))

    def histogram(self, axes: Axes, column: int) -> None:
        bars = int(np.clip(_BARS * self.law.count ** (1 / 3), *_BARS_LIMITS))
        counts, edges = np.histogram(self.rows[:, column], self.edges(column, bars))
        people = counts * (self.law.count / len(self.rows))
        style.plain(axes)
        axes.stairs(people, self.view.in_data(edges, [column]), fill=True, color=style.BLUE)
        self._set_axis(axes, "x", column)
        axes.set_ylim(0, 1.08 * max(people.max(), 1))

    def pair(self, axes: Axes, x: int, y: int) -> None:
        edges = [self.edges(column, _cells(len(self.rows))) for column in (x, y)]
        counts = np.histogram2d(self.rows[:, x], self.rows[:, y], edges)[0]
        _shade(axes, self.view.in_data(edges[0], [x]), self.view.in_data(edges[1], [y]), counts)
        self._set_axis(axes, "x", x)
        self._set_axis(axes, "y", y)

    def thinnest(self, axes: Axes, relation: Relation) -> None:
        """The response's residual against its prediction."""
        response, predictors, _, curved = relation
        left = residuals(self.rows, response, predictors, curved)
        predicted, name = self.rows[:, response] - left, self.view.names[response]
        low, high = _limits(predicted, 0).tolist()
        across = np.linspace(low, high, _cells(len(left)) + 1)
        up = np.linspace(-1, 1, len(across)) * abs(_limits(left, 1e-3 * (high - low))).max()
        counts, unit = np.histogram2d(predicted, left, [across, up])[0], power_of_ten(up[-1])
        _shade(axes, self.view.in_data(across, [response]), up / unit, counts)
        self.view.set_axis(axes, "x", response, across[[0, -1]])
        how = "log₁₀ of actual / predicted" if response in self.view.log else "actual - predicted"
        axes.set(xlabel=f"predicted {name}", ylabel=how + f" / {unit:g}" * (unit != 1))
        axes.locator_params(nbins=4)
        style.heading(axes, "The thinnest view")

    def _is_in_units(self, column: int) -> bool:
        is_plain = column not in self.view.log and self.view.powers[column] == 1
        return bool(column in self.whole and is_plain)

    def _set_axis(self, axes: Axes, name: Literal["x", "y"], column: int) -> None:
        self.view.set_axis(axes, name, column, self.edges(column, _CELLS)[[0, -1]])
        if self._is_in_units(column):
            axes.locator_params(name, integer=True, min_n_ticks=1)


def first_panel(axes: Axes, law: Distribution) -> None:
    """The histogram of one column, or the first two against each other."""
    if law.domain.dimension > 1:
        _Columns(law).pair(axes, 0, 1)
    else:
        _Columns(law).histogram(axes, 0)
        axes.set_ylabel("people" if law.by_person else "rows")


def pair_plot(picture: Figure, law: Distribution) -> float:
    """Add the panels to a figure, and give their height in inches."""
    if (size := law.domain.dimension) == 1:
        first_panel(picture.subplots(), law)
        return _HEIGHTS[0]
    columns, grid = _Columns(law), picture.add_gridspec(size, size)
    for x, y in itertools.combinations_with_replacement(range(size), 2):
        axes = picture.add_subplot(grid[y, x])
        if x == y:
            columns.histogram(axes, x)
            axes.set_yticks([])
            axes.spines[["top", "right", "left"]].set_visible(False)
        else:
            columns.pair(axes, x, y)
            axes.locator_params(axis="y", nbins=4)
        axes.locator_params(axis="x", nbins=4 if size < 5 else 3)
        axes.set(xlabel=_cut(axes.get_xlabel(), size), ylabel=_cut(axes.get_ylabel(), size))
        axes.label_outer()
    for relation in law.reading.relations[:1]:
        # Its labels would push the other panels apart, so it is set inside the empty corner.
        corner = picture.add_subplot(grid[: size // 2, size - size // 2 :])
        corner.set_axis_off()
        room = 0.26 if size == 3 else 0.19
        axes = corner.inset_axes((room, room, 1 - room, 0.88 - room))
        axes.set_in_layout(False)
        columns.thinnest(axes, relation)
    return _HEIGHTS[min(size, len(_HEIGHTS)) - 1]


def _limits(values: Floats, whole: float) -> Floats:
    """Around nearly all the values; or if they are all alike, a little of the `whole` range."""
    ends = np.quantile(values, [_STRAYS, 1 - _STRAYS])
    room = max(_ROOM * np.ptp(ends), 1e-7 * whole, 1e-12 * abs(ends).max())
    return np.asarray(ends + np.array([-room, room]))


def _cells(rows: int) -> int:
    return min(_CELLS, math.isqrt(rows) // 3)


def _shade(axes: Axes, across: Floats, up: Floats, counts: Floats) -> None:
    style.plain(axes)
    scale = PowerNorm(_SHADING, 0, max(counts.max(), 1))
    looks: dict[str, Any] = {"cmap": style.HEAT, "norm": scale, "rasterized": True}
    axes.pcolormesh(across, up, np.where(counts > 0, counts, np.nan).T, **looks)


def _cut(label: str, size: int) -> str:
    most = _LETTERS // size
    return label if len(label) <= most else label[: most - 1] + "…"
