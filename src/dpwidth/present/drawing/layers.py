"""Shapes and cells, drawn on any sheet."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from dpwidth.geometry.ground import rectangle
from dpwidth.present.drawing import style
from dpwidth.present.drawing.sheet import BOUNDS_LOOK, Canvas
from dpwidth.present.presenter import Mesh, Shape
from dpwidth.present.words import printable
from dpwidth.terms.bounds import Domain

# Roles differ in weight and dashes, so that none is told by its colour alone.
_FRAME: dict[str, Any] = {"color": style.MUTED, "linewidth": 0.9, "linestyle": (0, (5, 2.5))}
_AREA: dict[str, Any] = {"color": style.NAVY, "linewidth": 1.3, "linestyle": "-"}
_CONTOURS = [(1.1, "-"), (0.4, "-"), (0.8, ":")]
# The pixels across a smooth density.
_PIXELS, _FEWER_PIXELS = 640, 280
# Values that span more than this factor get a logarithmic scale.
_WIDE = 20
# The share of the people that is in the darkest colour. A layer's peak is at most so many times
# its floor, and what is so many times fainter than its peak is blank.
_DARKEST, _HIGHEST, _FAINTEST = 0.03, 3000, 1000


def colour_scale(layers: Sequence[Mesh]) -> Normalize | None:
    """One scale for all these cells, or None if none is above its floor."""
    spans = [_span(cells) for cells in layers if (cells.values >= cells.floor).any()]
    if not spans:
        return None
    low, high = min(low for low, _ in spans), max(high for _, high in spans)
    return LogNorm(low, high) if high > _WIDE * low else Normalize(low, high)


def draw_cells(
    axes: Axes, sheet: Canvas, cells: Mesh, scale: Normalize, domain: Domain, small: bool
) -> None:
    if not (cells.values >= cells.floor).any():
        return
    floor, _ = _span(cells)
    if cells.smooth is not None:
        across = _FEWER_PIXELS if small else _PIXELS
        up = math.ceil(across * sheet.ratio)
        shares = np.meshgrid(*((np.arange(count) + 0.5) / count for count in (across, up)))
        places = sheet.limits[0] + np.stack(shares, -1).reshape(-1, 2) * np.ptp(
            sheet.limits, axis=0
        )
        points, values = sheet.on_plane(places), np.zeros(len(places))
        within = np.isfinite(points).all(axis=1)
        values[within] = cells.smooth(points[within])
        colours = _colours(values, floor, scale).reshape(up, across, 4)
        (left, bottom), (right, top) = sheet.limits
        image = AxesImage(axes, origin="lower", extent=(left, right, bottom, top))
        image.set(data=colours, interpolation="bilinear", zorder=style.CELLS)
        axes.add_image(image).set_clip_path(axes.patch)
        return
    kept = cells.values >= floor
    corners = cells.corners[kept]
    steps = np.arange(sheet.pieces)[:, None] / sheet.pieces
    rings = corners[:, :, None] + steps * (np.roll(corners, -1, axis=1) - corners)[:, :, None]
    rings = sheet.placed_cells(rings.reshape(len(corners), 4 * sheet.pieces, 2))
    shown = np.isfinite(rings).all(axis=(1, 2))
    colours = _colours(cells.values[kept][shown], floor, scale)
    # Smoothed edges would leave a pale seam between neighbours.
    mesh = PolyCollection(list(rings[shown]), facecolors=colours, linewidths=0, antialiaseds=False)
    axes.add_collection(mesh, autolim=False).set(zorder=style.CELLS, rasterized=True)
    bounds = sheet.traced(Shape(label="bounds", geometry=rectangle(domain), clip=True))
    mesh.set_clip_path(bounds.inside, axes.transData)


def draw_shapes(axes: Axes, sheet: Canvas, shapes: Sequence[Shape], fill: bool) -> list[Artist]:
    """Draw the shapes, and give their entries for a key."""
    entries: list[Artist] = []
    contours = 0
    for shape in shapes:
        looks = _FRAME if shape.role == "frame" else _AREA
        if shape.role == "contour":
            weight, dashes = _CONTOURS[contours % len(_CONTOURS)]
            looks, contours = _AREA | {"linewidth": weight, "linestyle": dashes}, contours + 1
        trace, label = sheet.traced(shape), printable(shape.label)
        if fill and shape.role == "area" and len(trace.inside):
            trace.fill(axes, facecolor=style.TINT, zorder=style.SHAPES)
            entries.append(Patch(fc=style.TINT, ec=style.NAVY, lw=_AREA["linewidth"], label=label))
        else:
            entries.append(Line2D([], [], label=label, **looks))
        # A pale rim keeps a dark line apart from dark cells.
        rim = withStroke(linewidth=looks["linewidth"] + 1, foreground="white", alpha=0.6)
        rims = [] if fill or shape.role == "contour" else [rim]
        trace.stroke(axes, zorder=style.SHAPES + 0.1, gid=shape.role, path_effects=rims, **looks)
    if sheet.shows_bounds:
        entries.append(Line2D([], [], label="public bounds", **BOUNDS_LOOK))
    return entries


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


def colour_bar(beside: Axes, scale: Normalize, label: str, **place: Any) -> None:
    bar = beside.figure.colorbar(ScalarMappable(scale, style.HEAT), extend="max", **place)
    axis = bar.ax.xaxis if bar.orientation == "horizontal" else bar.ax.yaxis
    if isinstance(scale, LogNorm):
        few = (scale.vmax or 1) < 300 * (scale.vmin or 1)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if few else (1,), numticks=12))
    else:
        axis.set_major_locator(MaxNLocator(6))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: style.number(value))
    bar.set_label(printable(label), size=style.NORMAL, color=style.INK)
    bar.ax.tick_params(color=style.FAINT, labelcolor=style.MUTED, labelsize=style.NORMAL - 1)
    bar.outline.set_edgecolor(style.FAINT)


def _span(cells: Mesh) -> tuple[float, float]:
    """The palest value and the darkest. One crowded spot does not pale all the rest."""
    values = cells.values if cells.smooth is None else cells.smooth(cells.corners.mean(axis=1))
    sides = cells.corners[:, [1, 3]] - cells.corners[:, :1]
    areas = abs(np.linalg.det(sides / abs(sides).max()))
    people = areas * np.maximum(cells.values / cells.values.max(), 0)
    people = cells.columns.get("people", people)
    peak = np.quantile(values, 1 - _DARKEST, weights=people, method="inverted_cdf")
    peak = float(np.clip(peak, 2 * cells.floor, _HIGHEST * cells.floor))
    return max(cells.floor, peak / _FAINTEST), peak


def _colours(values: Any, floor: float, scale: Normalize) -> Any:
    levels = np.asarray(scale(np.maximum(values, floor))).clip(0, 1)
    colours = style.HEAT(levels)
    # The ground shows through the palest colours, so that they hide no coast.
    colours[..., 3] = np.where(values >= floor, np.interp(levels, (0, 0.25), (0.45, 1)), 0)
    return colours
