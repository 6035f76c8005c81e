"""The panels for a box of one column, or of three and more."""

import textwrap

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from dpwidth.present.drawing.columns import View, tidy, unit_name
from dpwidth.present.drawing.style import NAVY, TINT, bars, heading, note
from dpwidth.present.extent import corners_within, ranges
from dpwidth.present.words import interval
from dpwidth.releases import Box
from dpwidth.releases.lengths import units_agree
from dpwidth.terms.arrays import Floats

# Okabe and Ito's colours, which colour-blind readers can tell apart, for a box's six axes.
_AXIS_COLOURS = ["#d55e00", "#0072b2", "#000000", "#009e73", "#e69f00", "#cc79a7"]
# The letters that fit on a line of the spare panel.
_LETTERS = 44


def box(picture: Figure, release: Box) -> float:
    """The shadow on each pair of columns of the box's part within the bounds, and its size.

    Returns the height in inches.
    """
    view = View.of(release.domain)
    if len(release.axes) == 1:
        return view.intervals(picture, release.corners)
    panels, spare = view.pairs(picture)
    corners = corners_within(release) / view.steps
    for pair, axes in panels.items():
        _shadow(axes, view, release, corners, pair)
    if units_agree(release.domain):
        sides = {f"axis {i + 1}": side for i, side in enumerate(release.widths)}
        bars(spare, sides, _AXIS_COLOURS, unit_name(release.domain))
        heading(spare, "The box's sides")
    else:
        _list_ranges(spare, view, release)
    return tidy(panels)


def first_panel(axes: Axes, release: Box) -> None:
    """The interval, or the shadow on the first two columns."""
    view = View.of(release.domain)
    if len(release.axes) == 1:
        view.interval(axes, release.corners)
    else:
        _shadow(axes, view, release, corners_within(release) / view.steps, (0, 1))


def _shadow(axes: Axes, view: View, release: Box, corners: Floats, pair: tuple[int, int]) -> None:
    both = list(pair)
    if not len(corners):
        view.dress(axes, pair, view.around(view.bounds[both].T, pair))
        return
    shadow = shapely.multipoints(corners[:, both]).convex_hull
    edge = view.in_data(shapely.get_coordinates(shadow), pair)
    axes.fill(*edge.T, facecolor=TINT, edgecolor=NAVY, linewidth=0.8)
    if units_agree(release.domain):
        middle = ((release.low + release.high) / 2 @ release.axes / view.steps)[both]
        arms = (release.widths[:, None] / 2 * release.axes / view.steps)[:, both]
        whole = shapely.linestrings(np.stack([middle - arms, middle + arms], axis=1))
        cut = shapely.intersection(whole, shadow)
        spokes = [view.in_data(shapely.get_coordinates(spoke), pair) for spoke in cut]
        colours = _AXIS_COLOURS[: len(arms)]
        axes.add_collection(LineCollection(spokes[::-1], colors=colours[::-1], linewidths=1.4))
    view.dress(axes, pair, view.around(corners[:, both], pair))


def _list_ranges(axes: Axes, view: View, release: Box) -> None:
    """Sides in different units cannot be set side by side, so this gives each column's range."""
    spans = zip(view.names, ranges(release), view.powers, strict=False)
    rows = [f"{name}: {interval(low / power, high / power)}" for name, (low, high), power in spans]
    lines = [line for row in rows for line in textwrap.wrap(row, _LETTERS)]
    first = "Within the bounds, the box spans" if rows else "The box misses the bounds"
    axes.set_axis_off()
    note(axes, 0, 1, "\n".join([first, *lines]), va="top", linespacing=1.6)
