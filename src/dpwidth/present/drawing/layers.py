"""Shapes, keys and colour bars, drawn on any sheet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, PowerNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from dpwidth.present.drawing import style
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import BOUNDS_LOOK, Canvas
from dpwidth.present.presenter import Shape
from dpwidth.present.words import printable

# Roles differ in weight and dashes, so that none is told by its colour alone.
_FRAME: dict[str, Any] = {"color": style.MUTED, "linewidth": 0.9, "linestyle": (0, (5, 2.5))}
_AREA: dict[str, Any] = {"color": style.NAVY, "linewidth": 1.3, "linestyle": "-"}
_CONTOURS = [(1.1, "-"), (0.4, "-"), (0.8, ":")]
# The share of a colour bar that a label takes.
_TICK_ROOM = 0.14


class Bar(NamedTuple):
    """A colour bar."""

    scale: Normalize
    label: str
    #: Whether greater values share the last colour.
    open: bool = True


def draw_shapes(
    axes: Axes, sheet: Canvas, shapes: Sequence[tuple[Shape, Trace]], fill: bool, small: bool
) -> list[Artist]:
    """Draw the shapes, and give their entries for a key."""
    entries: list[Artist] = []
    contours = 0
    for shape, trace in shapes:
        looks = _FRAME if shape.role == "frame" else _AREA
        if shape.role == "contour":
            weight, dashes = _CONTOURS[contours % len(_CONTOURS)]
            looks, contours = _AREA | {"linewidth": weight, "linestyle": dashes}, contours + 1
        label = printable(shape.label)
        if small:
            looks = looks | {"linewidth": max(0.35, 0.55 * looks["linewidth"])}
        if fill and shape.role == "area" and len(trace.inside):
            trace.fill(axes, facecolor=style.TINT, zorder=style.SHAPES)
            entries.append(Patch(fc=style.TINT, ec=style.NAVY, lw=looks["linewidth"], label=label))
        else:
            entries.append(Line2D([], [], label=label, **looks))
        # A pale rim keeps a dark line apart from dark cells.
        rim = withStroke(linewidth=1.8 * looks["linewidth"], foreground="white", alpha=0.6)
        rims = [] if fill or shape.role == "contour" else [rim]
        trace.stroke(axes, zorder=style.SHAPES + 0.1, gid=shape.role, path_effects=rims, **looks)
        if shape.tag and len(corners := np.asarray(trace.inside.vertices)):
            _tag(axes, shape.tag, corners[corners[:, 1].argmax()], small)
    return entries + bounds_entry(sheet)


def bounds_entry(sheet: Canvas) -> list[Artist]:
    """For a key, if the bounds are in view."""
    return [Line2D([], [], label="public bounds", **BOUNDS_LOOK)] if sheet.shows_bounds else []


def _tag(axes: Axes, text: str, top: Any, small: bool) -> None:
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    looks: dict[str, Any] = {"ha": "center", "va": "bottom", "color": style.INK, "bbox": backing}
    looks |= {"size": style.SMALL if small else style.NORMAL, "zorder": style.NOTES}
    axes.annotate(text, top, (0, 3), textcoords="offset points", in_layout=False, **looks)


def key(axes: Axes, entries: Sequence[Artist], **place: Any) -> None:
    labelled = {str(entry.get_label()): entry for entry in entries}
    if labelled:
        looks: dict[str, Any] = {
            "fontsize": style.NORMAL,
            "labelcolor": style.INK,
            "facecolor": "white",
        }
        looks |= {"edgecolor": "none", "framealpha": 0.8}
        axes.legend(labelled.values(), labelled, **looks, **place).set_zorder(style.NOTES)


def colour_bar(beside: Axes, shown: Bar, **place: Any) -> None:
    scale, label, ends = shown.scale, shown.label, "max" if shown.open else "neither"
    colours = ScalarMappable(scale, style.colours_of(scale))
    bar = beside.figure.colorbar(colours, extend=ends, **place)
    axis = bar.ax.xaxis if bar.orientation == "horizontal" else bar.ax.yaxis
    if isinstance(scale, LogNorm):
        few = (scale.vmax or 1) < 300 * (scale.vmin or 1)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if few else (1,), numticks=12))
    elif isinstance(scale, PowerNorm):
        axis.set_major_locator(FixedLocator(_spaced_ticks(scale)))
    else:
        axis.set_major_locator(MaxNLocator(6))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: style.number(value))
    bar.set_label(printable(label), size=style.NORMAL, color=style.INK)
    bar.ax.tick_params(color=style.FAINT, labelcolor=style.MUTED, labelsize=style.NORMAL - 1)
    bar.outline.set_edgecolor(style.FAINT)


def _spaced_ticks(scale: Normalize) -> list[float]:
    """0, and from the top down those of 1, 2, 5, 10 and so on whose labels have room."""
    top, ticks, last = scale.vmax or 1, [0.0], np.inf
    for tick in np.outer(10 ** (np.floor(np.log10(top)) - np.arange(3)), (5, 2, 1)).ravel():
        if _TICK_ROOM <= (place := float(scale(tick))) <= min(1, last - _TICK_ROOM):
            ticks, last = [*ticks, tick], place
    return sorted(ticks)
