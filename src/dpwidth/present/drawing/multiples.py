"""Several releases with the same bounds, side by side on common axes."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from dpwidth.geometry import atlas
from dpwidth.present.drawing import layers, style
from dpwidth.present.drawing.backdrop import OnEarth
from dpwidth.present.drawing.blank import draw_panel
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page, Room
from dpwidth.present.drawing.planar import KEY, Drawing, common_view
from dpwidth.present.drawing.sheet import Canvas
from dpwidth.present.presenter import Part, Presenter, presenter

# In inches: the gap between panels, a colour bar's height with its labels, and a flat panel's.
_GAP, _BAR, _FLAT = 0.16, 0.75, 0.7
_LETTERS_ACROSS = 80


class _Panels:
    """The parts of a release, with the geometry of those that are planar worked out."""

    def __init__(self, parts: Sequence[Part], basemap: Any) -> None:
        self.titles = [part.title for part in parts]
        self.shown = [presenter(part.release) for part in parts]
        first = self.shown[0]
        self.columns = columns_for(len(parts), 4 if first.planar else 3 if first.mappable else 2)
        self.ratio = 0.8 if first.mappable and first.release.domain.dimension > 1 else None
        self.bar = None
        if first.planar:
            scenes = [Drawing.of(one) for one in self.shown]
            self.sheet, self.bar = common_view(scenes, basemap)
            scale, self.ratio = self.bar and self.bar.scale, self.sheet.ratio
            self.panels = [scene.on(self.sheet, scale, small=True) for scene in scenes]

    def draw(self, axes: Sequence[Axes]) -> list[Artist]:
        """Draw them, and give the entries of the key."""
        entries: list[Artist] = []
        if self.shown[0].planar:
            for each, panel in zip(axes, self.panels, strict=True):
                entries += panel.draw(each)
            credit(axes[-1], self.sheet)
        else:
            _draw_apart(axes, self.shown)
        for each, one in zip(axes, self.shown, strict=True):
            if one.blank:
                style.stamp_too_few(each)
        label(axes, self.titles, self.columns)
        return entries

    def lay_out(self, page: Page) -> None:
        side = WIDTH / self.columns
        axes = [page.add(0, 0, side, side) for _ in self.shown]
        arrange(page, axes, self.columns, self.ratio, self.draw(axes), self.bar)


def layout(parts: Sequence[Part], basemap: Any) -> Callable[[Page], None]:
    """What lays out a panel for each part, under one key and over one colour bar."""
    return _Panels(parts, basemap).lay_out


def draw(host: Axes, parts: Sequence[Part], basemap: Any) -> None:
    """Fill the user's axes with the panels."""
    panels = _Panels(parts, basemap)
    panels.draw(insets(host, len(parts), panels.columns))
    if panels.bar is not None:
        layers.colour_bar(host, panels.bar, ax=host, shrink=0.7, aspect=30)


def columns_for(panels: int, most: int) -> int:
    return min(most, math.ceil(math.sqrt(panels)))


def arrange(
    page: Page,
    axes: Sequence[Axes],
    columns: int,
    ratio: float | None,
    entries: Sequence[Artist],
    bar: layers.Bar | None,
) -> None:
    """Place panels in rows below what the page holds. Without a `ratio` they are flat."""
    left, bottom = MARGIN + Room.around(axes[0]).left, Room.around(axes[-1]).bottom
    lines = max(panel.get_title("left").count("\n") + 1 for panel in axes)
    step = (WIDTH - left - MARGIN) / columns
    down, heading = _FLAT if ratio is None else (step - _GAP) * ratio, 0.08 + 0.18 * lines
    top = page.height + KEY * bool(entries)
    for place, panel in enumerate(axes):
        row, column = divmod(place, columns)
        y = top + heading + row * (heading + down + _GAP / 2)
        page.put(panel, left + column * step, y, step - _GAP, down)
    page.height = top + math.ceil(len(axes) / columns) * (heading + down + _GAP / 2) + bottom
    above = (0, 1 + heading / down)
    layers.key(axes[0], entries, loc="lower left", bbox_to_anchor=above, borderaxespad=0, ncols=4)
    if bar is not None:
        strip = page.add(WIDTH / 4, page.height + MARGIN, WIDTH / 2, 0.12)
        layers.colour_bar(axes[0], bar, cax=strip, orientation="horizontal")
        page.height += _BAR


def insets(host: Axes, panels: int, columns: int) -> list[Axes]:
    """Panels that take the place of the user's axes."""
    host.set_axis_off()
    rows = math.ceil(panels / columns)
    corners = [(place % columns, rows - 1 - place // columns) for place in range(panels)]
    size = 0.92 / columns, 0.8 / rows
    return [host.inset_axes((x / columns, y / rows, *size)) for x, y in corners]


def credit(last: Axes, sheet: Canvas) -> None:
    """Give the scale and name the atlas once, in the last panel."""
    if isinstance(sheet, OnEarth):
        sheet.draw_scale_bar(last, small=True)
    if sheet.has_atlas:
        looks = {"size": style.SMALL - 2, "color": style.MUTED, "ha": "right", "va": "top"}
        style.note(last, 0.99, 0.99, atlas.CREDIT, **looks)


def label(axes: Sequence[Axes], titles: Sequence[str], columns: int) -> None:
    """Head each panel, and keep the axes' labels on the outside."""
    for place, (panel, title) in enumerate(zip(axes, titles, strict=True)):
        style.heading(panel, title, _LETTERS_ACROSS // columns)
        if place % columns:
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
        if place + columns < len(axes):
            panel.set_xlabel("")
            panel.tick_params(labelbottom=False)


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
