"""What a map to explore shows, as the plain lists and numbers that its script reads."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.colors import CenteredNorm, to_hex

from dpwidth.geometry.ground import footprint
from dpwidth.present import counting
from dpwidth.present.draping import visible
from dpwidth.present.drawing import heat, style
from dpwidth.present.drawing.filled import bar_of
from dpwidth.present.drawing.layers import Bar
from dpwidth.present.drawing.planar import Drawing
from dpwidth.present.fills import Fills
from dpwidth.present.presenter import MOST_PANELS, Mesh, Presenter, Shape, headline, presenter
from dpwidth.present.words import printable
from dpwidth.releases import Release
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

#: The most numbers in a page, which then has under 30 MB. Any one heat map has fewer.
MOST_NUMBERS = 4_000_000
# Outlines are simplified until they have so many corners: one layer's shape, or all the districts.
_SHAPE_CORNERS, _DISTRICT_CORNERS = 10_000, 400_000
# As shares of the size of what is shown: the finest detail, and the longest straight edge.
_FINEST, _STRAIGHT = 1e-6, 0.02
_SHADES = 64
# Street tiles end at this latitude.
_FARTHEST = 85
_REMEDY = "explore one in Python, as release[group].explore(), or save all as .gpkg for a GIS"


class Content(NamedTuple):
    #: Each layer's name. No two are alike.
    names: list[str]
    #: The south-west and north-east corners of what is shown, latitude first.
    view: list[list[float]]
    data: dict[str, Any]


def content(release: Release) -> Content:
    """A layer for each group, and for each other panel of its picture."""
    shown = presenter(release)
    parts = [(part.title, presenter(part.release)) for part in shown.parts()] or [("", shown)]
    _check(shown, [one for _, one in parts])
    fills = [(each.title, each) for each in shown.fills()]
    if fills:
        drawn = {title for title, _ in fills}
        fills += [(n, each) for n, one in parts if n and n not in drawn for each in one.fills()]
        return _of_fills(release.domain, fills)
    return _of_drawings(release.domain, parts)


def _check(whole: Presenter[Any], parts: list[Presenter[Any]]) -> None:
    if not parts[0].mappable:
        raise ValueError(f"a {parts[0].release.kind} has no place on a map: use 'dpwidth plot'")
    if not whole.release.domain.on_earth:
        raise ValueError(
            "explore needs a release that was made with --lonlat or --crs (lonlat=True or crs= in "
            "Python): draw this one with 'dpwidth plot'"
        )
    if all(one.blank for one in parts):
        raise ValueError("this release has too few people to show anything but noise")
    if len(parts) > MOST_PANELS:
        raise ValueError(f"explore shows at most {MOST_PANELS} groups: {_REMEDY}")


class _Page:
    """Gathers outlines and legends, which layers share, and keeps count of the numbers."""

    def __init__(self, domain: Domain, points: Floats) -> None:
        self.domain, self.numbers = domain, 0
        self.areas: list[dict[str, Any]] = []
        self.legends: list[dict[str, Any]] = []
        points = points if len(points) else shapely.get_coordinates(footprint(domain))
        self.size = float(np.ptp(points, axis=0).max()) or 1.0
        if domain.system is not None:
            self.middle = domain.system.to_degrees(np.mean(domain.box, axis=1)[None])[0, 0]
        elif domain.plane is not None:
            self.middle = (domain.plane.west + domain.plane.east) / 2
        degrees = self._degrees(points)
        low, high = np.nanmin(degrees, axis=0), np.nanmax(degrees, axis=0)
        if low[1] > _FARTHEST or high[1] < -_FARTHEST:
            raise ValueError(f"street maps end at {_FARTHEST}° of latitude: use 'dpwidth plot'")
        self.view = [[float(np.clip(y, -_FARTHEST, _FARTHEST)), float(x)] for x, y in (low, high)]
        #: Places are whole numbers of this many to the degree.
        self.steps = 10 ** min(9, math.ceil(-math.log10(_FINEST * max((high - low).max(), 1e-6))))

    def content(self, names: list[str], layers: list[dict[str, Any]]) -> Content:
        data = {"steps": self.steps, "areas": self.areas, "legends": self.legends, "layers": layers}
        unlike = [f"{n} ({i + 1})" if names.count(n) > 1 else n for i, n in enumerate(names)]
        return Content(unlike, self.view, data)

    def outlines(self, areas: Any, most: float = math.inf) -> list[list[list[int]]]:
        """For each area on the plane its rings, each as a start and then steps east and north."""
        kept, grain = areas, _FINEST * self.size
        while shapely.get_num_coordinates(kept).sum() > most and grain < self.size / 100:
            kept = shapely.simplify(kept, grain := 4 * grain)
        kept = shapely.segmentize(kept, _STRAIGHT * self.size)
        parts, outer = shapely.get_parts(kept, return_index=True)
        parts, inner = shapely.get_parts(parts, return_index=True)
        rings, polygons = shapely.get_rings(parts, return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        degrees = self._degrees(points)
        shown = np.isfinite(degrees).all(axis=1)
        places, ring = np.rint(degrees[shown] * self.steps).astype(np.int64), ring[shown]
        self.spend(places.size)
        starts = np.flatnonzero(np.diff(ring, prepend=-1))
        moves = np.diff(places, axis=0, prepend=0)
        moves[starts] = places[starts]
        flat, ends = moves.ravel().tolist(), [*(2 * starts).tolist(), moves.size]
        found: list[list[list[int]]] = [[] for _ in areas]
        for number, owner in enumerate(outer[inner[polygons[ring[starts]]]].tolist()):
            found[owner].append(flat[ends[number] : ends[number + 1] - 2])
        return found

    def coloured(self, values: Floats, bar: Bar) -> dict[str, Any]:
        """The values, each one's shade or -1, and the number of their legend."""
        self.spend(2 * len(values))
        if (legend := _legend(bar)) not in self.legends:
            self.legends.append(legend)
        shades = (np.ma.filled(bar.scale(values), np.nan) * _SHADES).clip(0, _SHADES - 1)
        shades = np.nan_to_num(shades, nan=-1).astype(int).tolist()
        return {"values": _rounded(values), "shades": shades, "legend": self.legends.index(legend)}

    def spend(self, numbers: int) -> None:
        self.numbers += numbers
        if self.numbers > MOST_NUMBERS:
            raise ValueError(f"these groups have too much detail for one page: {_REMEDY}")

    def _degrees(self, points: Floats) -> Floats:
        """Longitudes run on past 180, so that the map stays in one piece."""
        system = self.domain.system
        degrees = system.to_degrees(points) if system else self.domain.unprojected(points)
        degrees[:, 0] -= 360 * np.round((degrees[:, 0] - self.middle) / 360)
        return degrees


def _of_drawings(domain: Domain, parts: list[tuple[str, Presenter[Any]]]) -> Content:
    drawings = [Drawing.of(one) for _, one in parts]
    page = _Page(domain, np.concatenate([drawing.points for drawing in drawings]))
    scale = heat.colour_scale([each.cells for each in drawings if each.cells is not None])
    layers = []
    for (name, one), drawing in zip(parts, drawings, strict=True):
        cells, note = drawing.cells, f"{name}: {headline(one.release)}" if name else ""
        layer: dict[str, Any] = {"note": printable(note), "shapes": []}
        if cells is not None and scale is not None and (cells.values >= cells.floor).any():
            layer["cells"] = _cells(page, cells, Bar(scale, cells.label), one.release)
        for shape in drawing.shapes:
            [rings] = page.outlines(np.array([visible(shape, domain)]), _SHAPE_CORNERS)
            filled = shape.role == "area" and "cells" not in layer
            lines = [printable(line) for line in _about(shape)]
            layer["shapes"].append(
                {"rings": rings, "role": shape.role, "filled": filled, "lines": lines}
            )
        layers.append(layer)
    return page.content([name for name, _ in parts], layers)


def _cells(page: _Page, cells: Mesh, bar: Bar, release: Release) -> dict[str, Any]:
    kept = cells.values >= heat.span(cells)[0]
    areas, bounds = shapely.polygons(cells.corners[kept]), footprint(page.domain)
    shapely.prepare(bounds)
    crossing = ~shapely.covers(bounds, areas)
    areas[crossing] = shapely.intersection(areas[crossing], bounds)
    page.areas.append({"rings": page.outlines(areas)})
    found = page.coloured(cells.values[kept], bar) | {"areas": len(page.areas) - 1}
    if "people" in cells.columns:
        page.spend(len(areas))
        found |= {"people": _rounded(cells.columns["people"][kept]), "of": counting.things(release)}
    return found


def _about(shape: Shape) -> list[str]:
    """A shape's name, and those of its properties that a reader looks for."""
    own = shape.properties or {}
    figures = {"relative risk": own.get("relative_risk"), "p-value": own.get("p_value")}
    lines = [f"{name}: {value:.3g}" for name, value in figures.items() if value is not None]
    return [shape.tag or shape.label, *lines, *filter(None, [own.get("guarantee")])]


def _of_fills(domain: Domain, fills: list[tuple[str, Fills]]) -> Content:
    arrays = {id(each.areas): each for _, each in fills}
    hulls = shapely.convex_hull(np.concatenate([each.areas for each in arrays.values()]))
    page, blocks = _Page(domain, shapely.get_coordinates(hulls)), defaultdict(list)
    for each in arrays.values():
        rings = page.outlines(each.areas, _DISTRICT_CORNERS)
        page.areas.append({"rings": rings, "names": each.names and [*map(printable, each.names)]})
    for _, each in fills:
        blocks[each.label].append(each)
    bars, layers = {label: bar_of(block) for label, block in blocks.items()}, []
    for name, each in fills:
        cells = page.coloured(each.values, bars[each.label])
        cells |= {"areas": [*arrays].index(id(each.areas)), "edged": True}
        cells["missing"] = printable(each.missing)
        if each.low is not None and each.high is not None:
            page.spend(2 * len(each.values))
            cells |= {"low": _rounded(each.low, np.floor), "high": _rounded(each.high, np.ceil)}
        if each.marked is not None:
            cells |= {"marked": np.flatnonzero(each.marked).tolist(), "mark": printable(each.mark)}
        layers.append({"note": printable(name), "cells": cells, "shapes": []})
    return page.content([name for name, _ in fills], layers)


def _legend(bar: Bar) -> dict[str, Any]:
    colours = style.colours_of(bar.scale)((np.arange(_SHADES) + 0.5) / _SHADES)
    scale: Any = bar.scale
    ticks = [float(f"{tick:.2g}") for tick in scale.inverse(np.linspace(0, 1, 3))]
    signed = isinstance(scale, CenteredNorm)
    texts = ["+" * (signed and tick > 0) + style.number(tick) for tick in ticks]
    return {
        "label": printable(bar.label),
        "colours": [to_hex(tuple(colour)) for colour in colours],
        "ticks": [*texts[:-1], texts[-1] + " or more" * bool(bar.open)],
        "signed": signed,
    }


def _rounded(values: Floats, way: Any = np.rint) -> list[float | None]:
    """Whole numbers from 10 up, and two digits below that."""
    with np.errstate(all="ignore"):
        digits = np.nan_to_num(1 - np.floor(np.log10(abs(values)))).clip(0, 12)
        rounded = way(values * 10**digits) / 10**digits
    return [
        None if not math.isfinite(value) else int(value) if value.is_integer() else value
        for value in rounded.tolist()
    ]
