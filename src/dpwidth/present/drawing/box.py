"""The panels for a box, with the outline and the density that were made in its frame."""

import itertools
import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dpwidth.present.drawing.style import BLUE, INK, MUTED, ORANGE, PALE, View, bars, key, tidy
from dpwidth.releases import Box, Density, Outline
from dpwidth.releases.description import length_text
from dpwidth.terms.arrays import Floats

_SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
# A panel shows true angles unless that would make it this many times as long as it is high.
_MOST_STRETCH = 4


def box(
    picture: Figure, release: Box, outline: Outline | None = None, density: Density | None = None
) -> float:
    """Add a box's panels; return the height in inches that they need."""
    view = View.of(release)
    if len(release.axes) == 1:
        return view.interval(picture, release.corners.min(), release.corners.max())
    # The point f of the fattened frame is drawn at centre + f @ arms.
    centre = (release.low + release.high) / view.scale / 2 @ release.axes
    arms = release.widths[:, None] / view.scale / 2 * release.axes
    if len(arms) > 2:
        return _shadows(picture, view, release, centre, arms)

    left, right = picture.subplots(1, 2)
    vertices = None
    if outline is not None:
        vertices = (outline.vertices / view.scale - centre) @ release.axes.T
        vertices /= release.widths / view.scale / 2
    _layers(left, centre, arms, vertices, density)
    mesh = _layers(right, np.zeros(2), np.eye(2), vertices, density)

    shown = _SQUARE if vertices is None else np.concatenate([_SQUARE, vertices])
    corners, reach = centre + shown @ arms, 1.1 * abs(shown).max()
    view.dress(left, (0, 1), corners)
    left.set_title(view.heading)
    if np.ptp(corners, axis=0).max() < _MOST_STRETCH * np.ptp(corners, axis=0).min():
        left.set_aspect("equal")
    right.set(title="In the fattened frame", aspect="equal")
    right.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], xlim=(-reach, reach), ylim=(-reach, reach))
    right.set_xlabel(f"thin axis: -1 to 1 is {length_text(release.widths[0], release.domain)}")
    right.set_ylabel(f"long axis: -1 to 1 is {length_text(release.widths[1], release.domain)}")
    key(left)
    if mesh is not None and density is not None:
        who = "people" if density.by_person else "rows"
        label = f"{who} in a cell (noise ±{density.noise:.2g})"
        picture.colorbar(mesh, ax=right, shrink=0.8, extend="min", label=label)
    elif outline is None:
        _graticule(right, view, centre, arms)
    return 4.9


def _layers(
    axes: Axes, centre: Floats, arms: Floats, vertices: Floats | None, density: Density | None
) -> QuadMesh | None:
    """Draw the box, the outline and the density, each given in the fattened frame."""
    bare = density is None
    colour = PALE if bare and vertices is None else "none"
    axes.fill(*(centre + _SQUARE @ arms).T, fc=colour, ec=BLUE, zorder=2, label="box")
    if vertices is not None:
        colour = f"{ORANGE}22" if bare else "none"
        polygon = centre + vertices @ arms
        axes.fill(*polygon.T, fc=colour, ec=ORANGE, lw=1.6, zorder=4, label="outline")
    if density is None:
        return None
    edges = [np.linspace(-1, 1, cells + 1) for cells in density.counts.shape]
    nodes = centre + np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1) @ arms
    # Cells below the floor stay white. Noise alone lifts about two cells above it.
    floor = max(0.5, density.noise * max(1, math.log(density.counts.size / 4) / math.sqrt(2)))
    norm = PowerNorm(0.6, floor, max(float(density.counts.max()), 2 * floor))
    mesh = axes.pcolormesh(nodes[..., 0], nodes[..., 1], density.counts, norm=norm, cmap="YlGnBu")
    mesh.set(cmap=mesh.get_cmap().with_extremes(under="white"), rasterized=True)
    return mesh


def _graticule(axes: Axes, view: View, centre: Floats, arms: Floats) -> None:
    """Lines of round values of each column, to show what the fattening does to them."""
    side = np.linspace(-1, 1, 9)
    values = centre + np.stack(np.meshgrid(side, side), axis=-1) @ arms
    for column, (colour, dashes) in enumerate([(INK, "-"), (MUTED, "--")]):
        low, high = values[..., column].min(), values[..., column].max()
        levels = [v for v in MaxNLocator(5).tick_values(low, high) if low < v < high]
        if levels:
            lines = axes.contour(side, side, values[..., column], levels, colors=colour, zorder=3)
            lines.set(linestyle=dashes, linewidth=0.6)
            axes.clabel(lines, fontsize=8)
            axes.plot([], [], dashes, color=colour, linewidth=0.6)
    # Given outright, a name is kept even if it begins with an underscore.
    if len(axes.lines) == 2:
        key(axes, axes.lines, view.names)


def _shadows(picture: Figure, view: View, release: Box, centre: Floats, arms: Floats) -> float:
    """The box's shadow on each pair of columns, with its axes, and the lengths of its sides."""
    panels, spare = view.pairs(picture)
    colours = [f"C{axis}" for axis in range(len(arms))]
    for pair, axes in panels.items():
        middle, seen = centre[list(pair)], arms[:, list(pair)]
        shadow = middle + _zonogon(seen)
        axes.fill(*shadow.T, facecolor=PALE, edgecolor=BLUE, linewidth=0.8)
        spokes = [np.array([middle - arm, middle + arm]) for arm in seen]
        axes.add_collection(LineCollection(spokes[::-1], colors=colours[::-1], linewidths=1.4))
        view.dress(axes, pair, shadow)
    sides = {f"axis {i + 1}": side for i, side in enumerate(release.widths)}
    bars(spare, sides, colours, "the columns' units")
    spare.set_title("The box's sides; fattening takes each to [-1, 1]")
    return tidy(panels)


def _zonogon(arms: Floats) -> Floats:
    """The vertices of the set of sums of ±arms: their doubles, end to end in order of angle."""
    edges = np.array([sign * arm for arm, sign in itertools.product(arms, (2, -2))])
    path = np.cumsum(edges[np.argsort(np.arctan2(edges[:, 1], edges[:, 0]))], axis=0)
    return np.asarray(path - (path.min(axis=0) + path.max(axis=0)) / 2)
