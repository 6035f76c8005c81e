"""The panels for a box of one column, or of three and more."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from dpwidth.present.drawing.columns import View, tidy, unit_name
from dpwidth.present.drawing.sheet import padded
from dpwidth.present.drawing.style import NAVY, TINT, bars, heading
from dpwidth.releases import Box
from dpwidth.terms.arrays import Floats

# Okabe and Ito's colours, which colour-blind readers can tell apart, for a box's six axes.
_AXIS_COLOURS = ["#d55e00", "#0072b2", "#000000", "#009e73", "#e69f00", "#cc79a7"]


def box(picture: Figure, release: Box) -> float:
    """The box's shadow on each pair of columns, and its sides. Returns the height in inches."""
    view = View.of(release.domain)
    if len(release.axes) == 1:
        return view.intervals(picture, release.corners)
    panels, spare = view.pairs(picture)
    for pair, axes in panels.items():
        _shadow(axes, view, release, pair)
    sides = {f"axis {i + 1}": side for i, side in enumerate(release.widths)}
    bars(spare, sides, _AXIS_COLOURS, unit_name(release.domain))
    heading(spare, "The box's sides")
    return tidy(panels)


def first_panel(axes: Axes, release: Box) -> None:
    """The interval, or the shadow on the first two columns."""
    view = View.of(release.domain)
    if len(release.axes) == 1:
        view.interval(axes, release.corners)
    else:
        _shadow(axes, view, release, (0, 1))


def _shadow(axes: Axes, view: View, release: Box, pair: tuple[int, int]) -> None:
    both = list(pair)
    middle = ((release.low + release.high) / 2 @ release.axes / view.steps)[both]
    arms = (release.widths[:, None] / 2 * release.axes / view.steps)[:, both]
    shadow = middle + _zonogon(arms)
    axes.fill(*shadow.T, facecolor=TINT, edgecolor=NAVY, linewidth=0.8)
    spokes = [np.array([middle - arm, middle + arm]) for arm in arms]
    colours = _AXIS_COLOURS[: len(arms)]
    axes.add_collection(LineCollection(spokes[::-1], colors=colours[::-1], linewidths=1.4))
    view.dress(axes, pair, padded(shadow))


def _zonogon(arms: Floats) -> Floats:
    """The vertices of the set of sums of ±arms: their doubles, end to end in order of angle."""
    edges = np.array([sign * arm for arm, sign in itertools.product(arms, (2, -2))])
    path = np.cumsum(edges[np.argsort(np.arctan2(edges[:, 1], edges[:, 0]))], axis=0)
    return np.asarray(path - (path.min(axis=0) + path.max(axis=0)) / 2)
