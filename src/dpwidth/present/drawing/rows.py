"""Ranges on one axis: an interval by itself, or a row for each group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dpwidth.present.drawing import style
from dpwidth.present.drawing.columns import View, power_of_ten, unit_name
from dpwidth.present.drawing.sheet import BOUNDS_LOOK, padded
from dpwidth.present.presenter import Span
from dpwidth.present.words import printable
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# In inches: a row, and the axis with its labels.
_ROW, _AXIS = 0.3, 0.9
_LONGEST_NAME = 36
_STRIPE = "#f1f4f7"


def height(rows: int) -> float:
    """The inches that so many rows need."""
    return _AXIS + _ROW * rows


def short(name: str) -> str:
    """A group's name. Crossed names differ at their ends, so a long one loses its middle."""
    half = _LONGEST_NAME // 2
    return printable(name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}")


def interval(
    axes: Axes, domain: Domain, span: Span, texts: Sequence[str], points: Sequence[str]
) -> None:
    """One interval, with its limits written at its ends and its median above."""
    view = View.of(domain)
    [(low, middle, high)] = of_column(axes, view, 0, [span]).tolist()
    axes.set(yticks=[], ylim=(1.2, -1))
    looks: dict[str, Any] = {"textcoords": "offset points", "size": style.NORMAL, "ha": "center"}
    looks |= {"color": style.INK, "in_layout": False}
    axes.annotate(f"median {texts[1]}", (middle, 0), (0, 14), **looks)
    for end, text, point in zip((low, high), texts[::2], points, strict=True):
        axes.annotate(f"{text}\n({point})", (end, 0), (0, -14), va="top", **looks)


def of_column(axes: Axes, view: View, column: int, spans: Sequence[Span | None]) -> Floats:
    """Rows of a column's values, within its bounds. Gives their low, middle and high as drawn."""
    bounds = view.in_data(view.bounds[column], [column])
    values = (_values(spans) / view.powers[column]).clip(*bounds)
    _bars(axes, values)
    seen = values[np.isfinite(values)]
    seen = np.log10(seen) if column in view.log else seen
    limits = view.around((seen if len(seen) else view.bounds[column])[:, None], (column,))
    for bound in bounds:
        axes.axvline(bound, **BOUNDS_LOOK)
    view.set_axis(axes, "x", column, limits[:, 0])
    return np.asarray(values)


def of_numbers(axes: Axes, name: str, spans: Sequence[Span | None]) -> None:
    """Rows of sizes or slopes, on an axis that shows 0."""
    values = _values(spans)
    seen = np.append(values[np.isfinite(values)], 0)
    seen = seen if seen.any() else np.array([0.0, 1.0])
    power = power_of_ten(abs(seen).max())
    _bars(axes, values / power)
    axes.axvline(0, color=style.FAINT, linewidth=0.8)
    label = printable(name) + ("" if power == 1 else f" / {power:g}")
    axes.set(xlim=padded(seen / power), xlabel=label)


def name_rows(axes: Axes, names: Sequence[str], spans: Sequence[Span | None], block: int) -> None:
    """Name the rows on the left, and shade every other block of so many."""
    axes.set_yticks(range(len(names)), list(map(short, names)), color=style.INK, parse_math=False)
    axes.tick_params(axis="y", length=0, labelsize=style.NORMAL)
    for start in range(block, len(names), 2 * block):
        axes.axhspan(start - 0.5, start + block - 0.5, color=_STRIPE, linewidth=0, zorder=0)
    looks: dict[str, Any] = {"color": style.WARNING, "size": style.NORMAL - 1, "va": "center"}
    for row in (row for row, span in enumerate(spans) if span is None):
        axes.text(0.5, row, "too few", transform=axes.get_yaxis_transform(), ha="center", **looks)


def groups(
    axes: Axes, domain: Domain, kind: str, spans: dict[str, Span | None], block: int
) -> None:
    """A row for each group of a release of one column, with its figures on the right."""
    rows = list(spans.values())
    if kind in ("width", "diameter"):
        of_numbers(axes, f"{kind}, in {unit_name(domain)}", rows)
    else:
        of_column(axes, View.of(domain), 0, rows)
    name_rows(axes, list(spans), rows, block)
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(rows)), [span.text if span else "" for span in rows])
    right.tick_params(length=0, labelsize=style.NORMAL, labelcolor=style.INK)
    right.spines[:].set_visible(False)
    if any(span and span.middle is not None for span in rows):
        axes.set_title("Dots are medians", loc="left", size=style.NORMAL, color=style.MUTED)


def _values(spans: Sequence[Span | None]) -> Floats:
    rows = [(span.low, span.middle, span.high) if span else (None,) * 3 for span in spans]
    return np.array(rows, float)


def _bars(axes: Axes, values: Floats) -> None:
    style.plain(axes)
    axes.grid(axis="x", color=style.FAINT, linewidth=0.4, alpha=0.6)
    axes.set_axisbelow(True)
    for row, (low, middle, high) in enumerate(values.tolist()):
        if low <= high:
            corners = [low, high, high, low], row + np.array([-1, -1, 1, 1]) / 4
            axes.fill(*corners, facecolor=style.TINT, edgecolor=style.NAVY, linewidth=1, zorder=2)
        if np.isfinite(middle):
            axes.plot(middle, row, "o", color=style.NAVY, markersize=5, zorder=3)
    axes.set_ylim(len(values) - 0.5, -0.5)
