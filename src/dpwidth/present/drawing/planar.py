"""Any release of two columns, from its presenter's shapes and cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from dpwidth.present.draping import visible
from dpwidth.present.drawing import heat, layers
from dpwidth.present.drawing.columns import Columns
from dpwidth.present.drawing.fattened import Fattened, is_thin
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page, Room
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import FURNITURE, GRAINS, Canvas
from dpwidth.present.presenter import Mesh, Presenter, Shape
from dpwidth.releases import Release
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# In inches: a key's height, a colour bar's width with its labels, the fattened frame's height,
# and the most for the panel above it.
KEY, _BAR, _FATTENED, _ABOVE = 0.34, 0.95, 1.5, 4.6
_NOWHERE = np.empty((0, 2))
# A shape of no more corners is drawn as it is, however small or thin.
_FEW_CORNERS = 200


@dataclass(frozen=True)
class Drawing:
    """All that is drawn of one release."""

    release: Release
    shapes: list[Shape]
    cells: Mesh | None

    @classmethod
    def of(cls, shown: Presenter[Any]) -> Self:
        if shown.blank:
            return cls(shown.release, [], None)
        shapes = [replace(shape, clip=True) for shape in shown.shapes()]
        return cls(shown.release, shapes, shown.cells())

    @cached_property
    def points(self) -> Floats:
        """Points of the plane that a view must take in."""
        domain, found = self.release.domain, [np.empty((0, 2))]
        for shape in self.shapes:
            geometry = visible(shape, domain)
            if domain.plane is not None and geometry.length:
                # A straight edge is a curve in degrees.
                geometry = geometry.segmentize(geometry.length / 1000)
            found.append(shapely.get_coordinates(geometry))
        if not self.shapes and self.cells is not None:
            found.append(self.cells.corners[self.cells.values >= self.cells.floor].reshape(-1, 2))
        return np.concatenate(found)

    def on(self, sheet: Canvas, scale: Normalize | None, *, small: bool = False) -> "Panel":
        """Its outlines and colours on a sheet."""
        paint, shapes = None, self.shapes
        if self.cells is not None and scale is not None:
            paint = heat.painter(sheet, self.cells, scale, self.release.domain, small)
        if small and len(self.points):
            # The view takes in all the points, so this is no coarser than the sheet's own grain.
            grain = np.ptp(self.points, axis=0).min() * GRAINS[0]
            shapes = [_simplified(shape, grain) for shape in shapes]
        traces = [(shape, sheet.traced(shape)) for shape in shapes]
        return Panel(sheet, paint, traces, fill=self.cells is None, small=small)


class Panel(NamedTuple):
    """A drawing on a sheet, with all its geometry worked out."""

    sheet: Canvas
    paint: Callable[[Axes], None] | None
    traces: list[tuple[Shape, Trace]]
    fill: bool
    small: bool

    def draw(self, axes: Axes) -> list[Artist]:
        """Draw it, and give the entries of its key."""
        self.sheet.dress(axes, small=self.small)
        if self.paint is not None:
            self.paint(axes)
        return layers.draw_shapes(axes, self.sheet, self.traces, self.fill, self.small)


def common_view(
    scenes: Sequence[Drawing], basemap: Any, also: Floats = _NOWHERE
) -> tuple[Canvas, layers.Bar | None]:
    """The sheet and the colour bar that suit all these scenes, which have the same bounds."""
    points = np.concatenate([one.points for one in scenes])
    cells = [one.cells for one in scenes if one.cells is not None]
    scale = heat.colour_scale(cells)
    bar = None if scale is None else layers.Bar(scale, cells[0].label)
    return sheet_around(scenes[0].release.domain, points, basemap, also), bar


def sheet_around(domain: Domain, points: Floats, basemap: Any, also: Floats) -> Canvas:
    """A view of these points of the plane, or else of the bounds.

    It takes in the places `also`, which are in the coordinates of the axes.
    """
    seen = points if len(points) else None
    if domain.crs is not None:
        from dpwidth.present.drawing.projected import Projected

        return Projected(domain, seen, basemap, also)
    if domain.plane is None:
        return Columns(domain, seen, basemap, also)
    from dpwidth.present.drawing.globe import map_around

    return map_around(domain.plane, seen, basemap, also)


def draw(axes: Axes, shown: Presenter[Any], basemap: Any) -> None:
    """The main panel alone, with its key inside it. What the axes show already stays in view."""
    scene = Drawing.of(shown)
    sheet, bar = common_view([scene], basemap, make_room(axes))
    axes.update_datalim(sheet.in_data(sheet.placed(scene.points)))
    layers.key(axes, scene.on(sheet, bar and bar.scale).draw(axes), loc="upper right")
    if bar is not None:
        layers.colour_bar(axes, bar, ax=axes, shrink=0.7, aspect=30)


def make_room(axes: Axes) -> Floats:
    """Clear the user's axes of an earlier map's furniture, and give what must stay in view."""
    for earlier in [artist for artist in axes.get_children() if artist.get_gid() == FURNITURE]:
        earlier.remove()
    kin = [
        *axes.get_shared_x_axes().get_siblings(axes),
        *axes.get_shared_y_axes().get_siblings(axes),
    ]
    also = np.concatenate([other.dataLim.get_points() for other in kin])
    return np.asarray(also[np.isfinite(also).all(axis=1)])


def layout(shown: Presenter[Any], basemap: Any) -> Callable[[Page], None]:
    """What lays out the main panel, and under it the fattened frame if the shape is thin."""
    scene = Drawing.of(shown)
    sheet, bar = common_view([scene], basemap)
    upper, lower, frame = scene.on(sheet, bar and bar.scale), None, None
    if len(scene.points) and is_thin(sheet, scene.points):
        frame = Fattened(scene.release.domain, scene.points)
        lower = scene.on(frame, bar and bar.scale)

    def lay_out(page: Page) -> None:
        entries = upper.draw(main := page.add(0, 0, WIDTH, WIDTH * sheet.ratio))
        if lower is not None and frame is not None:
            lower.draw(below := page.add(0, 0, WIDTH, _FATTENED))
            frame.mark_ends(main, sheet)
            frame.mark_ends(below, frame)
        arrange(page, sheet.ratio, entries, bar)

    return lay_out


def arrange(page: Page, ratio: float, entries: Sequence[Artist], bar: layers.Bar | None) -> None:
    """Place the page's main panel with its key and its colour bar, and any second one below."""
    main, *below = page.places
    rooms = [Room.around(axes) for axes in page.places]
    left, right = MARGIN + max(room.left for room in rooms), max(0.2, rooms[0].right)
    across = WIDTH - left - right - MARGIN - _BAR * (bar is not None)
    down = min(across * ratio, _ABOVE if below else WIDTH)
    start, top = left + (across - down / ratio) / 2, KEY + rooms[0].top
    page.put(main, start, top, down / ratio, down)
    page.height = top + down + rooms[0].bottom + MARGIN / 2
    if below:
        page.put(below[0], left, page.height + MARGIN + rooms[1].top, across, _FATTENED)
        page.height += 1.5 * MARGIN + rooms[1].top + _FATTENED + rooms[1].bottom
    above = (0, 1 + rooms[0].top / down)
    layers.key(main, entries, loc="lower left", bbox_to_anchor=above, borderaxespad=0.2, ncols=4)
    if bar is not None:
        strip = page.add(start + down / ratio + right, top + 0.15 * down, 0.13, 0.7 * down)
        layers.colour_bar(main, bar, cax=strip)


def _simplified(shape: Shape, grain: float) -> Shape:
    if shapely.get_num_coordinates(shape.geometry) <= _FEW_CORNERS:
        return shape
    return replace(shape, geometry=shapely.make_valid(shape.geometry.simplify(grain)))
