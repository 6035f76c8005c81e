"""Districts coloured by their values, in one panel or in blocks of small ones."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import CenteredNorm, Normalize, PowerNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path

from dpwidth.present.drawing import layers, multiples, planar, style
from dpwidth.present.drawing.page import WIDTH, Page
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import Canvas
from dpwidth.present.drawing.svg import repeated
from dpwidth.present.fills import Fills
from dpwidth.present.words import printable
from dpwidth.terms.bounds import Domain

# Where the greatest value is this many times the median, colours go by the square root.
_SKEWED = 8
# This share of the districts has the darkest colour, if the greatest value is twice theirs.
_DARKEST = 0.005
# The least and the most that the darkest colour of a ratio stands for.
_RATIOS = (2, 10)
# In a small panel and in a large one: the most corners that are filled as vectors, and the most
# marks that get an arrowhead.
_MOST_CORNERS, _MOST_ARROWS = (1000, 30_000), (30, 150)
_MARK: dict[str, Any] = {"color": "black", "linewidth": 1.2}
_ARROW: dict[str, Any] = {"linestyle": "none", "mfc": "black", "mec": "white", "mew": 0.5}


class _Districts:
    """An array of areas as it is drawn on a sheet."""

    def __init__(self, areas: Any, sheet: Canvas, small: bool, name: str) -> None:
        self.sheet, self.small, self.name = sheet, small, name
        step = np.ptp(shapely.total_bounds(areas).reshape(2, 2), axis=0).max() / 100
        placed = shapely.transform(shapely.segmentize(areas, step), sheet.placed)
        self.areas = shapely.simplify(placed, sheet.grain(small))
        self.edges = Trace.of(self.areas).moved(sheet.in_data)

    @functools.cached_property
    def paths(self) -> list[Path]:
        """One for each area."""
        parts, owners = shapely.get_parts(self.areas, return_index=True)
        corners = shapely.get_num_coordinates(parts) * (shapely.get_dimensions(parts) == 2)
        ends = np.bincount(owners, corners, len(self.areas)).cumsum().astype(int)[:-1]
        whole: Any = self.edges.inside
        return list(map(Path, np.split(whole.vertices, ends), np.split(whole.codes, ends)))

    def draw(self, axes: Axes, fills: Fills, scale: Normalize) -> list[Artist]:
        """Draw a panel, and give the entries of its key."""
        self.sheet.dress(axes, small=self.small)
        colours = style.colours_of(scale).with_extremes(bad=style.MISSING)(scale(fills.values))
        # Smoothed edges would leave a pale seam between neighbours.
        areas = PathCollection(self.paths, facecolors=colours, linewidths=0, antialiaseds=False)
        many = len(self.edges.inside) > _MOST_CORNERS[not self.small]
        # They hide the atlas, whose lines would be taken for their own, but not the user's basemap.
        level = style.DISTRICTS if self.sheet.has_atlas else style.CELLS
        areas.set(transform=axes.transData, zorder=level, rasterized=many)
        axes.add_collection(areas, autolim=False)
        weight = np.clip(8 / len(self.areas) ** 0.5, 0.03, 0.6) / (1 + 2 * self.small)
        looks = {"color": style.MUTED, "linewidth": weight, "zorder": level}
        self.edges.stroke(axes, gid=repeated(self.name), **looks)
        entries = self._mark(axes, fills)
        if np.isnan(fills.values).any():
            entries.append(Patch(facecolor=style.MISSING, label=printable(fills.missing)))
        return entries + layers.bounds_entry(self.sheet)

    def _mark(self, axes: Axes, fills: Fills) -> list[Artist]:
        if fills.marked is None:
            return []
        marked = fills.marked & ~shapely.is_empty(self.areas)
        looks = _MARK | {"linewidth": _MARK["linewidth"] / (1 + self.small)}
        edges = Trace.of(self.areas[marked]).moved(self.sheet.in_data)
        edges.stroke(axes, zorder=style.SHAPES, gid="marked", **looks)
        # They tell a rise from a fall without colour.
        if fills.diverging and marked.sum() <= _MOST_ARROWS[not self.small]:
            for marker, kept in (("^", fills.values > 0), ("v", fills.values < 0)):
                places = shapely.point_on_surface(self.areas[marked & kept])
                x, y = self.sheet.in_data(shapely.get_coordinates(places)).T
                size = 4 if self.small else 6
                axes.add_artist(Line2D(x, y, marker=marker, ms=size, zorder=style.SHAPES, **_ARROW))
        return [Patch(fill=False, label=printable(fills.mark), **_MARK)]


def lay_out(page: Page, panels: Sequence[Fills], domain: Domain, basemap: Any) -> None:
    """One large panel, or under each other a block of small ones for each label."""
    sheet, placed = _placed(panels, domain, basemap, np.empty((0, 2)))
    if len(panels) == 1:
        main = page.add(0, 0, WIDTH, WIDTH * sheet.ratio)
        planar.arrange(page, sheet.ratio, *_draw_block([main], panels, placed))
        return
    blocks = [list(block) for _, block in itertools.groupby(panels, lambda fills: fills.label)]
    columns = multiples.columns_for(max(map(len, blocks)), most=4)
    for block in blocks:
        axes = [page.add(0, 0, WIDTH / columns, WIDTH / columns) for _ in block]
        entries, bar = _draw_block(axes, block, placed)
        multiples.label(axes, [fills.title for fills in block], columns)
        multiples.arrange(page, axes, columns, sheet.ratio, entries, bar)
    multiples.credit(axes[-1], sheet)


def draw(host: Axes, panels: Sequence[Fills], domain: Domain, basemap: Any) -> None:
    """Fill the user's axes with the first block."""
    block = list(itertools.takewhile(lambda fills: fills.label == panels[0].label, panels))
    if len(block) == 1:
        _, placed = _placed(block, domain, basemap, planar.make_room(host))
        entries, bar = _draw_block([host], block, placed)
        layers.key(host, entries, loc="upper right")
    else:
        sheet, placed = _placed(block, domain, basemap, np.empty((0, 2)))
        axes = multiples.insets(host, len(block), columns := multiples.columns_for(len(block), 4))
        _, bar = _draw_block(axes, block, placed)
        multiples.label(axes, [fills.title for fills in block], columns)
        multiples.credit(axes[-1], sheet)
    layers.colour_bar(host, bar, ax=host, shrink=0.7, aspect=30)


def _placed(
    panels: Sequence[Fills], domain: Domain, basemap: Any, also: Any
) -> tuple[Canvas, dict[int, _Districts]]:
    arrays = {id(fills.areas): fills.areas for fills in panels}
    points = shapely.get_coordinates(shapely.convex_hull(np.concatenate([*arrays.values()])))
    sheet = planar.sheet_around(domain, points, basemap, also)
    return sheet, {
        key: _Districts(areas, sheet, len(panels) > 1, f"districts-{number}")
        for number, (key, areas) in enumerate(arrays.items())
    }


def _draw_block(
    axes: Sequence[Axes], block: Sequence[Fills], placed: dict[int, _Districts]
) -> tuple[list[Artist], layers.Bar]:
    bar, entries = bar_of(block), []
    for panel, fills in zip(axes, block, strict=True):
        entries += placed[id(fills.areas)].draw(panel, fills, bar.scale)
    return entries, bar


def bar_of(block: Sequence[Fills]) -> layers.Bar:
    """One scale for these panels."""
    sizes, label = abs(np.concatenate([fills.values for fills in block])), block[0].label
    sizes = sizes[sizes > 0] if (sizes > 0).any() else np.ones(1)
    most, high = sizes.max(), np.quantile(sizes, 1 - _DARKEST, method="higher")
    if block[0].relative:
        reach = np.clip(max(most, 1 / sizes.min()), *_RATIOS)
        return layers.Bar(style.RatioNorm(1 / reach, reach), label, open=most > reach)
    if block[0].diverging:
        return layers.Bar(CenteredNorm(0, most), label, open=False)
    top = high if most > 2 * high else most
    scale = PowerNorm(0.5, 0, top) if top > _SKEWED * np.median(sizes) else Normalize(0, top)
    return layers.Bar(scale, label, open=top < most)
