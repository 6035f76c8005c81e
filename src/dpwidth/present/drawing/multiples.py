"""Several releases with the same bounds, side by side on common axes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dpwidth.present import atlas
from dpwidth.present.drawing import layers, style
from dpwidth.present.drawing.blank import draw_panel
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page, Room
from dpwidth.present.drawing.planar import KEY, Drawing, common_view
from dpwidth.present.presenter import Part, Presenter, presenter

# In inches: the gap between panels, a colour bar's height with its labels, and a flat panel's.
_GAP, _BAR, _FLAT = 0.16, 0.75, 0.7
_LETTERS_ACROSS = 80


def lay_out(page: Page, parts: Sequence[Part], basemap: Any) -> None:
    """A panel for each part, under one key and over one colour bar."""
    shown = [presenter(part.release) for part in parts]
    rows, columns = _grid(shown)
    axes = [page.add(0, 0, WIDTH / columns, WIDTH / columns) for _ in parts]
    entries: list[Any] = []
    ratio, bar = 0.8, None
    if shown[0].planar:
        ratio, entries, bar = _draw_scenes(axes, shown, basemap)
    else:
        _draw_apart(axes, shown)
    _label(axes, parts, columns)

    left, bottom = MARGIN + Room.around(axes[0]).left, Room.around(axes[-1]).bottom
    lines = max(panel.get_title("left").count("\n") + 1 for panel in axes)
    step = (WIDTH - left - MARGIN) / columns
    flat = not shown[0].mappable or shown[0].release.domain.dimension == 1
    down, heading = _FLAT if flat else (step - _GAP) * ratio, 0.08 + 0.18 * lines
    top = KEY * bool(entries)
    for place, panel in enumerate(axes):
        row, column = divmod(place, columns)
        y = top + heading + row * (heading + down + _GAP / 2)
        page.put(panel, left + column * step, y, step - _GAP, down)
    page.height = top + rows * (heading + down + _GAP / 2) + bottom
    above = (0, 1 + heading / down)
    layers.key(axes[0], entries, loc="lower left", bbox_to_anchor=above, borderaxespad=0, ncols=4)
    if bar is not None:
        strip = page.add(WIDTH / 4, page.height + MARGIN, WIDTH / 2, 0.12)
        layers.colour_bar(axes[0], bar[0], bar[1], cax=strip, orientation="horizontal")
        page.height += _BAR


def draw(host: Axes, parts: Sequence[Part], basemap: Any) -> None:
    """Fill the user's axes with the panels."""
    shown = [presenter(part.release) for part in parts]
    rows, columns = _grid(shown)
    host.set_axis_off()
    corners = [(place % columns, rows - 1 - place // columns) for place in range(len(parts))]
    size = 0.92 / columns, 0.8 / rows
    axes = [host.inset_axes((x / columns, y / rows, *size)) for x, y in corners]
    if shown[0].planar:
        if (bar := _draw_scenes(axes, shown, basemap)[2]) is not None:
            layers.colour_bar(host, *bar, ax=host, shrink=0.7, aspect=30)
    else:
        _draw_apart(axes, shown)
    _label(axes, parts, columns)


def _grid(shown: Sequence[Presenter[Any]]) -> tuple[int, int]:
    most = 4 if shown[0].planar else 3 if shown[0].mappable else 2
    columns = min(most, math.ceil(math.sqrt(len(shown))))
    return math.ceil(len(shown) / columns), columns


def _draw_scenes(
    axes: Sequence[Axes], shown: Sequence[Presenter[Any]], basemap: Any
) -> tuple[float, list[Any], tuple[Any, str] | None]:
    """Returns a panel's ratio, the entries of the key, and the colour bar's scale and label."""
    scenes, entries = [Drawing.of(one) for one in shown], []
    sheet, scale = common_view(scenes, basemap)
    for panel, scene in zip(axes, scenes, strict=True):
        entries += scene.draw(panel, sheet, scale, small=True)
    if sheet.has_atlas:
        credit = {"size": style.SMALL - 2, "color": style.MUTED, "ha": "right", "va": "top"}
        style.note(axes[-1], 0.99, 0.99, atlas.CREDIT, **credit)
    labels = [s.cells.label for s in scenes if s.cells is not None]
    return sheet.ratio, entries, (scale, labels[0]) if labels and scale is not None else None


def _draw_apart(axes: Sequence[Axes], shown: Sequence[Presenter[Any]]) -> None:
    """Let each draw itself, and then give all the widest limits."""
    for panel, one in zip(axes, shown, strict=True):
        draw_panel(panel, one)
        panel.locator_params(axis="x", nbins=4)
    telling = [panel for panel, one in zip(axes, shown, strict=True) if not one.blank]
    limits = np.array([[panel.get_xbound(), panel.get_ybound()] for panel in telling or axes])
    for panel in axes:
        panel.set_xbound(limits[:, 0].min(), limits[:, 0].max())
        panel.set_ybound(limits[:, 1].min(), limits[:, 1].max())


def _label(axes: Sequence[Axes], parts: Sequence[Part], columns: int) -> None:
    for place, (panel, part) in enumerate(zip(axes, parts, strict=True)):
        style.heading(panel, part.title, _LETTERS_ACROSS // columns)
        if presenter(part.release).blank:
            style.stamp_too_few(panel)
        if place % columns:
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
        if place + columns < len(axes):
            panel.set_xlabel("")
            panel.tick_params(labelbottom=False)
