"""The panels for a slab, and for a bare width or diameter."""

import math

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dpwidth.present.drawing.style import BLUE, FAINT, MUTED, PALE, View, bars, key, tidy
from dpwidth.releases import Diameter, Slab, Width
from dpwidth.releases.description import length_text
from dpwidth.terms.arrays import Floats


def ruler(axes: Axes, release: Width | Diameter, length: float) -> None:
    """A length between the largest and the smallest that mean anything."""
    diagonal = math.hypot(*(high - low for low, high in release.domain.box))
    lengths = {"bounds' diagonal": diagonal, release.kind: length, "resolution": release.resolution}
    unit = "the columns' units" if release.domain.plane is None else "metres"
    bars(axes, lengths, [FAINT, BLUE, FAINT], unit)


def slab(picture: Figure, release: Slab) -> float:
    """Add a slab's panels; return the height in inches that they need."""
    view, normal = View.of(release), release.direction
    if len(normal) == 1:
        return view.interval(
            picture, *sorted(normal[0] * end for end in (release.low, release.high))
        )
    ends = np.array([release.low, release.high]) / view.scale
    if len(normal) == 2:
        left, right = picture.subplots(1, 2)
        _band(left, view, (0, 1), normal, ends)
        left.set_title(view.heading)
        _fattened(right, view, normal, ends)
        right.set_ylabel(
            f"across the slab: -1 to 1 is {length_text(release.width, release.domain)}"
        )
        key(left)
        return 4.9
    # A slab's shadow covers the plane, so each panel is a section through one point of it.
    centre, halves = view.bounds.mean(axis=1), np.ptp(view.bounds, axis=1) / 2
    part = np.clip((ends.mean() - centre @ normal) / (abs(normal) @ halves), -1, 1)
    point = centre + part * np.sign(normal) * halves
    panels, spare = view.pairs(picture)
    for pair, axes in panels.items():
        both = list(pair)
        _band(axes, view, pair, normal[both], ends - point @ normal + point[both] @ normal[both])
    rows = [
        f"{name} = {place:.4g}   (direction {component:+.3f})"
        for name, place, component in zip(view.names, point, normal, strict=True)
    ]
    spare.set_axis_off()
    words = "\n".join(["Each panel cuts the slab with the other columns held at", *rows])
    spare.text(0, 1, words, va="top", linespacing=1.6, in_layout=False)
    return tidy(panels)


def _band(axes: Axes, view: View, pair: tuple[int, int], normal: Floats, ends: Floats) -> None:
    """Shade the part of two columns' bounds with ends[0] <= normal·p <= ends[1]."""
    (west, east), (south, north) = view.bounds[list(pair)]
    corners = np.array([[west, south], [east, south], [east, north], [west, north]])
    band = _between(corners, normal, *ends)
    axes.fill(*band.T, facecolor=PALE, edgecolor=BLUE, label="slab")
    view.dress(axes, pair, corners)


def _fattened(axes: Axes, view: View, normal: Floats, ends: Floats) -> None:
    """The slab stretched to [-1, 1] across, and what lies near it of the bounds."""
    (west, east), (south, north) = view.bounds
    corners = np.array([[west, south], [east, south], [east, north], [west, north]])
    across = (corners @ normal - ends.mean()) / np.ptp(ends) * 2
    corners = np.column_stack([corners @ [normal[1], -normal[0]], across])
    up = np.array([0.0, 1.0])
    axes.fill(*_between(corners, up, -3, 3).T, fill=False, edgecolor=MUTED, linestyle=":")
    axes.fill(*_between(corners, up, -1, 1).T, facecolor=PALE, edgecolor=BLUE)
    axes.set(title="In the fattened frame", ylim=(-2, 2), yticks=[-1, 0, 1])
    axes.set_xlabel("along the slab" + view.suffix)
    axes.locator_params(axis="x", nbins=5)


def _between(polygon: Floats, normal: Floats, low: float, high: float) -> Floats:
    """The corners of the part of a convex polygon with low <= normal·p <= high."""
    if not normal.any():
        return polygon if low <= 0 <= high else polygon[:0]
    frame = np.array([normal, [-normal[1], normal[0]]])
    turned = polygon @ frame.T
    strip = shapely.box(low, turned[:, 1].min(), high, turned[:, 1].max())
    part = shapely.multipoints(turned).convex_hull & strip.convex_hull
    return np.asarray(shapely.get_coordinates(part) @ frame / (normal @ normal))
