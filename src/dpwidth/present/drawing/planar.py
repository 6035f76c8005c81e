"""Any release of two columns, from its presenter's shapes and cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from dpwidth.present.draping import visible
from dpwidth.present.drawing import layers
from dpwidth.present.drawing.columns import Columns
from dpwidth.present.drawing.fattened import Fattened, is_thin
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page, Room
from dpwidth.present.drawing.sheet import FURNITURE, Canvas
from dpwidth.present.presenter import Mesh, Presenter, Shape
from dpwidth.releases import Release
from dpwidth.terms.arrays import Floats

# In inches: a key's height, a colour bar's width with its labels, the fattened frame's height,
# and the most for the panel above it.
KEY, _BAR, _FATTENED, _ABOVE = 0.34, 0.95, 1.5, 4.6
_NOWHERE = np.empty((0, 2))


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

    def draw(
        self, axes: Axes, sheet: Canvas, scale: Normalize | None, *, small: bool = False
    ) -> list[Artist]:
        """Draw it on a sheet, and give the entries of its key."""
        sheet.dress(axes, small=small)
        if self.cells is not None and scale is not None:
            layers.draw_cells(axes, sheet, self.cells, scale, self.release.domain, small)
        return layers.draw_shapes(axes, sheet, self.shapes, fill=self.cells is None)


def common_view(
    scenes: Sequence[Drawing], basemap: Any, also: Floats = _NOWHERE
) -> tuple[Canvas, Normalize | None]:
    """The sheet and the colour scale that suit all these scenes, which have the same bounds.

    The view takes in the places `also`, which are in the coordinates of the axes.
    """
    domain, points = scenes[0].release.domain, np.concatenate([one.points() for one in scenes])
    cells = [one.cells for one in scenes if one.cells is not None]
    scale, seen = layers.colour_scale(cells), points if len(points) else None
    if domain.crs is not None:
        from dpwidth.present.drawing.projected import Projected

        return Projected(domain, seen, basemap, also), scale
    if domain.plane is None:
        return Columns(domain, seen, basemap, also), scale
    from dpwidth.present.drawing.globe import map_around

    return map_around(domain.plane, seen, basemap, also), scale


def draw(axes: Axes, shown: Presenter[Any], basemap: Any) -> None:
    """The main panel alone, with its key inside it. What the axes show already stays in view."""
    scene = Drawing.of(shown)
    kin = [
        *axes.get_shared_x_axes().get_siblings(axes),
        *axes.get_shared_y_axes().get_siblings(axes),
    ]
    also = np.concatenate([other.dataLim.get_points() for other in kin])
    sheet, scale = common_view([scene], basemap, also[np.isfinite(also).all(axis=1)])
    axes.update_datalim(sheet.placed(scene.points()))
    for earlier in [artist for artist in axes.get_children() if artist.get_gid() == FURNITURE]:
        earlier.remove()
    layers.key(axes, scene.draw(axes, sheet, scale), loc="upper right")
    if scene.cells is not None and scale is not None:
        layers.colour_bar(axes, scale, scene.cells.label, ax=axes, shrink=0.7, aspect=30)


def lay_out(page: Page, shown: Presenter[Any], basemap: Any) -> None:
    """The main panel, and under it the fattened frame if the shape is thin."""
    scene = Drawing.of(shown)
    sheet, scale = common_view([scene], basemap)
    main = page.add(0, 0, WIDTH, WIDTH * sheet.ratio)
    entries, points, below = scene.draw(main, sheet, scale), scene.points(), None
    if len(points) and is_thin(sheet, points):
        frame, below = Fattened(scene.release.domain, points), page.add(0, 0, WIDTH, _FATTENED)
        scene.draw(below, frame, scale)
        frame.mark_ends(main, sheet)
        frame.mark_ends(below, frame)

    rooms = [Room.around(axes) for axes in page.places]
    left, right = MARGIN + max(room.left for room in rooms), max(0.2, rooms[0].right)
    across = WIDTH - left - right - MARGIN - _BAR * (scale is not None)
    down = min(across * sheet.ratio, WIDTH if below is None else _ABOVE)
    start, top = left + (across - down / sheet.ratio) / 2, KEY + rooms[0].top
    page.put(main, start, top, down / sheet.ratio, down)
    page.height = top + down + rooms[0].bottom + MARGIN / 2
    if below is not None:
        page.put(below, left, page.height + MARGIN + rooms[1].top, across, _FATTENED)
        page.height += 1.5 * MARGIN + rooms[1].top + _FATTENED + rooms[1].bottom
    above = (0, 1 + rooms[0].top / down)
    layers.key(main, entries, loc="lower left", bbox_to_anchor=above, borderaxespad=0.2, ncols=4)
    if scene.cells is not None and scale is not None:
        bar = page.add(start + down / sheet.ratio + right, top + 0.15 * down, 0.13, 0.7 * down)
        layers.colour_bar(main, scale, scene.cells.label, cax=bar)
