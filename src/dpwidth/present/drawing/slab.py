"""The panels for a slab of one column, or of three and more, and for a bare width or diameter."""

import math

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dpwidth.present.drawing.columns import View, tidy, unit_name
from dpwidth.present.drawing.style import BLUE, FAINT, NAVY, NORMAL, TINT, bars, note
from dpwidth.releases import Diameter, Slab, Width
from dpwidth.releases.printing import zeroed
from dpwidth.terms.arrays import Floats


def ruler(axes: Axes, release: Width | Diameter, length: float) -> None:
    """A length between the largest and the smallest that mean anything."""
    diagonal = math.hypot(*(high - low for low, high in release.domain.box))
    lengths = {"bounds' diagonal": diagonal, release.kind: length, "resolution": release.resolution}
    bars(axes, lengths, [FAINT, BLUE, FAINT], unit_name(release.domain))


def slab(picture: Figure, release: Slab) -> float:
    """A section through the slab for each pair of columns. Returns the height in inches."""
    view = View.of(release.domain)
    if len(release.direction) == 1:
        return view.intervals(picture, _ends(release))
    panels, spare = view.pairs(picture)
    for pair, axes in panels.items():
        point = _section(axes, view, release, pair)
    rows = [f"{name} = {place:z.4g}" for name, place in zip(view.names, point, strict=True)]
    spare.set_axis_off()
    words = "\n".join(["Each panel cuts the slab,", "with the other columns held at", *rows])
    note(spare, 0, 1, words, va="top", linespacing=1.6)
    return tidy(panels)


def first_panel(axes: Axes, release: Slab) -> None:
    """The interval, or the section along the first two columns."""
    view = View.of(release.domain)
    if len(release.direction) == 1:
        view.interval(axes, _ends(release))
        return
    point = _section(axes, view, release, (0, 1))
    rows = [f"at {name} = {place:z.4g}" for name, place in zip(view.names, point, strict=True)]
    note(axes, 0.98, 0.02, "\n".join(rows[2:]), ha="right", va="bottom", size=NORMAL - 1)


def _ends(release: Slab) -> Floats:
    return np.asarray(release.direction[0] * np.array([release.low, release.high]))


def _section(axes: Axes, view: View, release: Slab, pair: tuple[int, int]) -> Floats:
    """A slab's shadow covers the plane, so this cuts it through one point, and returns that
    point as it is printed."""
    normal = release.direction * view.steps
    size = abs(normal).max()
    normal, ends = normal / size, np.array([release.low, release.high]) / size
    centre, halves = view.bounds.mean(axis=1), np.ptp(view.bounds, axis=1) / 2
    part = np.clip((ends.mean() - centre @ normal) / (abs(normal) @ halves), -1, 1)
    point, both = centre + part * np.sign(normal) * halves, list(pair)
    rounded = zeroed(point * view.steps, release.resolution, 2 * halves * view.steps) / view.steps
    (west, east), (south, north) = view.bounds[both]
    corners = np.array([[west, south], [east, south], [east, north], [west, north]])
    band = _between(corners, normal[both], *(ends - point @ normal + point[both] @ normal[both]))
    axes.fill(*view.in_data(band, pair).T, facecolor=TINT, edgecolor=NAVY)
    view.dress(axes, pair, view.around(corners, pair))
    return view.in_data(rounded, range(len(rounded)))


def _between(polygon: Floats, normal: Floats, low: float, high: float) -> Floats:
    """The corners of the part of a convex polygon with low <= normal·p <= high."""
    if not normal @ normal:
        return polygon if low <= 0 <= high else polygon[:0]
    frame = np.array([normal, [-normal[1], normal[0]]])
    turned = polygon @ frame.T
    strip = shapely.box(low, turned[:, 1].min(), high, turned[:, 1].max())
    part = shapely.multipoints(turned).convex_hull & strip.convex_hull
    return np.asarray(shapely.get_coordinates(part) @ frame / (normal @ normal))
