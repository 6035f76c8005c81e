"""Bands and ellipsoids off a map: one by itself, a few groups overlaid, or many in rows.

Each function takes releases by their groups' names. A release by itself has an empty name.
"""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dpwidth.present import digits, words
from dpwidth.present.drawing import layers, rows, style
from dpwidth.present.drawing.columns import View, tidy
from dpwidth.present.presenter import Span
from dpwidth.releases import Band, Ellipsoid
from dpwidth.releases.printing import measured_names
from dpwidth.terms.arrays import Floats

# Okabe and Ito's colours. The dashes differ too, for grey print.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00"]
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1)), "-.", (0, (9, 2)), (0, (3, 1, 1, 1, 1, 1))]
# The letters that fit on a line of the spare panel.
_LETTERS = 44


def strips(picture: Figure, bands: Mapping[str, Band]) -> float:
    """A panel for each predictor, with the others held fixed. Returns the height in inches."""
    view, point = _view(bands), _usual(bands)
    across = 2 if len(point) == 4 else min(len(point), 3)
    down = math.ceil(len(point) / across)
    tall, head = (4.6, 3.4, 2.7)[across - 1], _key_height(bands) + 0.25 * (len(point) > 1)
    grid = picture.add_gridspec(1 + down, across, height_ratios=[head, *[tall] * down])
    top = picture.add_subplot(grid[0, :])
    panels = [picture.add_subplot(grid[1 + i // across, i % across]) for i in range(len(point))]
    _strips(panels, view, bands, point)
    for column, axes in enumerate(panels):
        axes.locator_params(axis="x", nbins=7 - across)
        if column % across:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
    top.set_axis_off()
    _key(top, bands, loc="upper left", ncols=3, borderaxespad=0, borderpad=0)
    if len(point) > 1:
        text = f"In each panel the other predictors are held at: {_held(bands, point)}"
        style.note(top, 0, 0, textwrap.fill(text, 120), color=style.MUTED, va="bottom")
    return head + down * tall + 0.3


def first_strip(axes: Axes, bands: Mapping[str, Band]) -> None:
    """The panel of the first predictor."""
    view, point = _view(bands), _usual(bands)
    _strips([axes], view, bands, point)
    if len(point) > 1:
        text = f"at {_held(bands, point, first=1)}"
        style.note(axes, 0.98, 0.02, text, ha="right", va="bottom", size=style.NORMAL - 1)
    if "" not in bands:
        _key(axes, bands, loc="upper left")


def shadows(
    picture: Figure,
    shapes: Mapping[str, Ellipsoid],
    correlations: Mapping[tuple[int, int], str] | None = None,
    spans: Sequence[Span] = (),
) -> float:
    """The shadow on each pair of columns, with a key or the figures. Returns the height."""
    view = _view(shapes)
    if len(view.names) == 2:
        head = _key_height(shapes)
        spare, main = picture.subplots(2, height_ratios=[head, 4.6])
        panels, tall = {(0, 1): main}, head + 4.9
    else:
        (panels, spare), tall = view.pairs(picture), 0.0
    for pair, axes in panels.items():
        _shadows(axes, view, shapes, pair)
        if correlations:
            text = f"r = {correlations[pair]}"
            axes.set_title(text, loc="right", size=style.NORMAL - 1, color=style.INK, pad=3)
    spare.set_axis_off()
    if not spans:
        _key(spare, shapes, loc="upper left", ncols=3 if tall else 1, borderaxespad=0)
        return tall or tidy(panels)
    texts = [f"{name} {span.text}" for name, span in zip(view.names, spans, strict=True)]
    if tall:
        style.note(spare, 0, 0, textwrap.fill(f"Centre (reach): {'; '.join(texts)}", 110))
        return tall
    lines = [line for text in texts for line in textwrap.wrap(text, _LETTERS)]
    lines = ["Each panel is its shadow on two columns.", "Centre (reach):", *lines]
    style.note(spare, 0.03, 1, "\n".join(lines), va="top", linespacing=1.6)
    return tidy(panels)


def first_shadow(axes: Axes, shapes: Mapping[str, Ellipsoid]) -> None:
    """The shadow on the first two columns."""
    _shadows(axes, _view(shapes), shapes, (0, 1))
    if "" not in shapes:
        _key(axes, shapes, loc="upper left")


def in_rows(picture: Figure, shapes: Mapping[str, Any]) -> float:
    """A row a group, and a panel a column: an ellipsoid's reach, or a band and its slopes."""
    size = len(_view(shapes).names)
    across = 2 if size == 4 else 3
    down = math.ceil(size / across)
    for place in range(size):
        axes = picture.add_subplot(down, across, place + 1)
        first_rows(axes, shapes, place)
        axes.locator_params(axis="x", nbins=3)
        axes.tick_params(labelleft=place % across == 0)
    return down * (rows.height(len(shapes)) + 0.2)


def first_rows(axes: Axes, shapes: Mapping[str, Any], place: int = 0) -> None:
    """One panel of `in_rows`."""
    view, first = _view(shapes), next(iter(shapes.values()))
    found: list[Span]
    if isinstance(first, Ellipsoid):
        column, title = place, "Centre and reach"
        ends = [(*s.extents[place], s.center[place]) for s in shapes.values()]
        found = [Span(low, high, "", middle) for low, high, middle in ends]
    elif place:
        column, title = None, f"Slope of {measured_names(first.domain)[-1]}"
        found = [Span(np.nan, np.nan, "", s.slopes[place - 1]) for s in shapes.values()]
    else:
        point = _usual(shapes)
        column, title = len(point), f"Band at {_held(shapes, point)}"
        heights = [s.limits + s.coefficients @ point for s in shapes.values()]
        axis = first.domain.axes[-1]
        found = [Span(low, high, "", middle) for low, middle, high in map(axis.inverse, heights)]
    spans = [None if s.too_few else span for s, span in zip(shapes.values(), found, strict=True)]
    if column is None:
        rows.of_numbers(axes, f"on {rows.short(measured_names(first.domain)[place - 1])}", spans)
    else:
        rows.of_column(axes, view, column, spans)
    rows.name_rows(axes, list(shapes), spans, 1)
    axes.set_title(textwrap.fill(words.printable(title), 32), loc="left", size=style.NORMAL)


def _view(shapes: Mapping[str, Any]) -> View:
    return View.of(next(iter(shapes.values())).domain)


def _looks(shapes: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any, dict[str, Any]]]:
    """Each release with its name, its fill and its line."""
    for (name, shape), colour, dashes in zip(shapes.items(), _COLOURS, _DASHES, strict=False):
        if name:
            fill = to_rgba(colour, 0.3 / (1 + len(shapes)))
            yield name, shape, fill, {"color": colour, "linestyle": dashes}
        else:
            yield name, shape, style.TINT, {"color": style.NAVY, "linestyle": "-"}


def _key_height(shapes: Mapping[str, Any]) -> float:
    return 0.05 + 0.22 * math.ceil(len(shapes) / 3)


def _key(axes: Axes, shapes: Mapping[str, Any], **place: Any) -> None:
    entries: list[Artist] = []
    for name, shape, fill, line in _looks(shapes):
        if not name:
            entries.append(Line2D([], [], label="fitted line", linewidth=1.8, **line))
            label = f"central {words.percent(shape.coverage)} around it"
            entries.append(Patch(fc=fill, ec=line["color"], lw=0.8, label=label))
        elif shape.too_few:
            entries.append(Line2D([], [], label=f"{rows.short(name)}: too few", linestyle=""))
        else:
            entries.append(Line2D([], [], label=rows.short(name), linewidth=1.8, **line))
    layers.key(axes, entries, **place)
    if (legend := axes.get_legend()) is not None:
        legend.set_in_layout(False)


def _spans(band: Band) -> Floats:
    """Its `spans` on the plane."""
    return np.array(band.domain.projected([*band.spans, np.ones(3)])[:-1])


def _usual(bands: Mapping[str, Band]) -> Floats:
    """On the plane, the predictors' values in the middle of all the groups."""
    told = [band for band in bands.values() if not band.too_few] or bands.values()
    return np.asarray(np.median([_spans(band)[:, 1] for band in told], axis=0))


def _held(bands: Mapping[str, Band], point: Floats, first: int = 0) -> str:
    """The predictors' names and values at that point, roughly."""
    band, texts = min(bands.values(), key=lambda each: each.too_few), []
    for name, axis, span, place in zip(
        words.names(band), band.domain.axes, _spans(band), point, strict=False
    ):
        value, rough = float(axis.inverse(np.array(place))), 10 * np.ptp(span) * axis.unit
        texts.append(f"{rows.short(name)} {digits.place(axis, value, rough)}")
    return ", ".join(texts[first:])


def _strips(panels: Sequence[Axes], view: View, bands: Mapping[str, Band], point: Floats) -> None:
    """The first predictors' panels, with one range of the response."""
    seen: list[list[Floats]] = [[] for _ in panels]
    last = len(point)
    for column, axes in enumerate(panels):
        pair = column, last
        for _, band, fill, line in _looks(bands):
            if band.too_few:
                continue
            ends = _spans(band)[column, ::2]
            heights = band.coefficients @ point + band.coefficients[column] * (ends - point[column])
            edges = [np.column_stack([ends, heights + limit]) for limit in band.limits]
            inside = _within(view, pair, np.vstack(edges[::2]))
            axes.fill(*view.in_data(inside, pair).T, facecolor=fill, linewidth=0)
            for edge, weight in zip(edges, (0.8, 1.8, 0.8), strict=True):
                drawn = view.in_data(_within(view, pair, edge), pair)
                axes.plot(*drawn.T, linewidth=weight, **line)
            seen[column].append(inside)
    every = [_or_bounds(view, (column, last), own) for column, own in enumerate(seen)]
    up = view.around(np.vstack(every)[:, 1:], (last,))
    for column, (axes, own) in enumerate(zip(panels, every, strict=True)):
        view.dress(axes, (column, last), np.hstack([view.around(own[:, :1], (column,)), up]))


def _shadows(
    axes: Axes, view: View, shapes: Mapping[str, Ellipsoid], pair: tuple[int, int]
) -> None:
    both, seen = list(pair), []
    for _, shape, fill, line in _looks(shapes):
        if shape.too_few:
            continue
        rim = shape.rim(pair)
        inside = view.in_data(_within(view, pair, rim), pair)
        axes.fill(*inside.T, facecolor=fill, linewidth=0)
        axes.plot(*inside.T, linewidth=1.3, **line)
        centre = view.in_data((shape.origin / view.steps)[both], pair)
        axes.plot(*centre, "+", color=line["color"], markersize=7)
        # By whole reaches, a column has the same limits in each of its panels.
        seen.append((rim / view.steps[both]).clip(*view.bounds[both].T))
    view.dress(axes, pair, view.around(_or_bounds(view, pair, seen), pair))


def _within(view: View, pair: tuple[int, int], points: Floats) -> Floats:
    """As drawn, the corners of the part within the bounds of the hull of points on the plane."""
    both = list(pair)
    frame = shapely.box(*view.bounds[both].T.ravel())
    return np.asarray(
        shapely.get_coordinates(shapely.multipoints(points / view.steps[both]).convex_hull & frame)
    )


def _or_bounds(view: View, pair: tuple[int, int], seen: list[Floats]) -> Floats:
    points = np.vstack([np.empty((0, 2)), *seen])
    return points if len(points) else view.bounds[list(pair)].T
