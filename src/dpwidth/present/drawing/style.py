"""What all pictures share. Each artist is styled by itself: Matplotlib's settings are global."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Colormap, ListedColormap, LogNorm, Normalize
from matplotlib.text import Text
from matplotlib.ticker import Formatter

from dpwidth.present.words import printable

INK, MUTED, FAINT, WARNING = "#1f2933", "#52606d", "#b8c2cc", "#b3261e"
BLUE, NAVY = "#1d5f9e", "#0b3564"
#: An area that has no value.
MISSING = "#c9ccd1"
SEA, LAND, COAST, BORDER = "#e3edf4", "#fafaf7", "#738a9b", "#757575"
#: It darkens all the way, so its order survives grey print and any colour blindness.
HEAT = ListedColormap(colormaps["YlOrBr"](0.1 + 0.9 * np.linspace(0, 1, 256) ** 1.35))
#: What an area is filled with: warm, so that it is not taken for water, and see-through.
TINT = "#f59b2359"

#: Type sizes, in points.
SMALL, NORMAL, LARGE = 7.0, 9.0, 12.0
#: The order of the layers, from the ground up.
GROUND, CELLS, BOUNDARIES, DISTRICTS, SHAPES, NOTES = 0.5, 1.0, 1.6, 1.8, 2.0, 6.0


class RatioNorm(LogNorm):
    """A logarithmic scale with 1 in its middle."""


def colours_of(scale: Normalize) -> Colormap:
    """Changes go from blue to red, which the common kinds of colour blindness tell apart."""
    return colormaps["RdBu_r"] if isinstance(scale, CenteredNorm | RatioNorm) else HEAT


def plain(axes: Axes) -> None:
    """Quiet axes on white."""
    axes.set_facecolor("white")
    axes.grid(False)
    axes.spines[:].set(color=FAINT, linewidth=0.8, visible=True)
    axes.tick_params(color=FAINT, labelcolor=MUTED, labelsize=NORMAL - 1, length=3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=INK, size=NORMAL)
        axis.set_major_formatter(_Ticks())


class _Ticks(Formatter):
    """Whole values. Matplotlib's own would be TeX or offsets, as its global settings say."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        axis: Any = self.axis
        zero = abs(x) < 1e-9 * np.ptp(axis.get_view_interval())
        return "0" if zero else self.fix_minus(f"{x:.14g}")


def heading(axes: Axes, text: str, letters: int = 60) -> None:
    """A panel's title, on at most two lines of so many letters."""
    lines = textwrap.wrap(printable(text), letters, max_lines=2, placeholder="…")
    axes.set_title("\n".join(lines), loc="left", size=NORMAL + 1, color=INK)


def note(axes: Axes, x: float, y: float, text: str, **looks: Any) -> None:
    """Words on a panel, at a place given in shares of its sides."""
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1.5}
    usual: dict[str, Any] = {"size": NORMAL, "color": INK, "bbox": backing, "in_layout": False}
    axes.text(x, y, text, transform=axes.transAxes, zorder=NOTES, **usual | looks)


def stamp_too_few(axes: Axes) -> None:
    """Say across a panel that its release shows nothing."""
    backing = {"facecolor": "white", "edgecolor": WARNING, "alpha": 0.92, "pad": 5}
    looks = {"color": WARNING, "weight": "bold", "ha": "center", "va": "center", "bbox": backing}
    note(axes, 0.5, 0.5, "Too few people\nto show a shape", **looks)


@contextmanager
def literal(root: Artist) -> Iterator[None]:
    """Whatever is written under `root` in this block is text, and never TeX."""
    before = {id(text): text.get_text() for text in root.findobj(Text)}
    yield
    for text in root.findobj(Text):
        if before.get(id(text)) != text.get_text():
            text.set(parse_math=False, usetex=False)


def number(value: float) -> str:
    """A value on a scale."""
    return f"{value:,.12g}" if 1e-4 <= abs(value) < 1e7 else f"{value:z.3g}"


def coordinate(value: float) -> str:
    """An easting or a northing."""
    return f"{round(value, 6):z,.14g}".replace("-", "\N{MINUS SIGN}")


def bars(axes: Axes, lengths: dict[str, float], colours: list[str], unit: str) -> None:
    """Lengths side by side on a logarithmic scale. A length of 0 has no bar."""
    least = min(length for length in lengths.values() if length > 0)
    start = math.floor(math.log10(least) - 0.5)
    logs = np.array([math.log10(length) if length > 0 else start for length in lengths.values()])
    plain(axes)
    drawn = axes.barh(range(len(logs)), logs - start, left=start, color=colours, height=0.6)
    axes.set_yticks(range(len(logs)), list(lengths))
    labels = [number(float(f"{length:.3g}")) for length in lengths.values()]
    axes.bar_label(drawn, labels, padding=3, size=NORMAL, color=INK)
    axes.set_xlim(start, logs.max() + (logs.max() - start) / 4)
    axes.locator_params(axis="x", integer=True, nbins=6, min_n_ticks=1)
    axes.xaxis.set_major_formatter(
        lambda power, _: f"{10**power:,g}" if abs(power) < 5 else f"1e{power:.0f}"
    )
    axes.set_xlabel(f"length, in {unit} (log scale)")
    axes.yaxis.set_inverted(True)
