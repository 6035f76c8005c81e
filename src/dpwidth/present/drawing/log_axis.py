"""An axis on a log scale, with round numbers in the column's own units."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Locator, LogLocator, MaxNLocator, NullFormatter

from dpwidth.present.drawing.style import FAINT

# The first digits that get a label, from the most labels to the fewest.
_DIGITS = ((1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
# Within this factor, evenly spaced labels do as well.
_NARROW = 4


def set_log(axes: Axes, name: str) -> None:
    """Put the axis "x" or "y" on a log scale."""
    axes.set(**{f"{name}scale": "log"})
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_major_locator(_RoundValues())
    axis.set_major_formatter(lambda value, _: _label(value))
    axis.set_minor_locator(LogLocator(subs="auto", numticks=12))
    axis.set_minor_formatter(NullFormatter())
    axis.set_tick_params(which="minor", color=FAINT, length=1.5)


class _RoundValues(Locator):
    """Matplotlib's own may label nothing in a narrow view, and takes no `nbins`."""

    nbins = 6

    def set_params(self, **params: Any) -> None:
        self.nbins = params.get("nbins", self.nbins)

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        if high < _NARROW * low:
            return MaxNLocator(self.nbins).tick_values(low, high)
        powers = np.arange(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
        choices = [np.outer(10.0**powers, digits).ravel() for digits in _DIGITS]
        choices += [10.0 ** powers[powers % step == 0] for step in (2, 3, 5, 10, 20, 50, 100, 300)]
        shown = (ticks[(low <= ticks) & (ticks <= high)] for ticks in choices)
        return next(ticks for ticks in shown if len(ticks) <= max(3, self.nbins + 1))

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        ordinary = LogLocator()
        ordinary.set_axis(self.axis)
        return ordinary.nonsingular(v0, v1)


def _label(value: float) -> str:
    if 1e-4 <= value < 1e6:
        return f"{value:,.12g}"
    return np.format_float_scientific(value, 11, trim="-", exp_digits=1).replace("+", "")
