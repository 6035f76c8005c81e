"""Pictures of releases. Everything in one, its limits too, comes from the release alone."""

import io
import os
import textwrap
from typing import BinaryIO

try:
    import matplotlib
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("pictures need Matplotlib: pip install 'dpwidth[plot]'") from error

from dpwidth.present import plots_box, plots_slab
from dpwidth.present.plots_style import INK, MUTED, STYLE, WARNING
from dpwidth.present.plots_words import guarantee, title
from dpwidth.releases import (
    Box,
    Density,
    Description,
    Diameter,
    Fattening,
    Outline,
    Release,
    Slab,
    Width,
)
from dpwidth.releases.base import SEEDED_WARNING

FORMATS = ("png", "svg")

# In inches.
_WIDTH, _MARGIN, _LINE = 10.0, 0.2, 0.19


class _Picture(Figure):
    """A figure that shows itself in a notebook, though pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def figure(release: Release) -> Figure:
    """The release as a Matplotlib figure. It needs no display and leaves no global state."""
    with matplotlib.rc_context(STYLE):
        picture = _Picture(layout="constrained")
        _caption(picture, release, _draw(picture, release))
    return picture


def save(release: Release, file: BinaryIO | str | os.PathLike[str], format: str) -> None:
    """Write the picture as "png" or "svg". It holds no date, so equal releases give equal bytes."""
    if format not in FORMATS:
        raise ValueError(f"format must be 'png' or 'svg', not {format!r}")
    picture = figure(release)
    with matplotlib.rc_context(STYLE):
        undated = {"Date": None} if format == "svg" else None
        picture.savefig(file, format=format, dpi=150, metadata=undated)


def _draw(picture: Figure, release: Release) -> float:
    """Add the panels; return the height in inches that they need."""
    match release:
        case Width():
            return plots_slab.ruler(picture, release, release.width)
        case Diameter():
            return plots_slab.ruler(picture, release, release.diameter)
        case Slab():
            return plots_slab.slab(picture, release)
        case Box():
            return plots_box.box(picture, release)
        case Fattening():
            return plots_box.box(picture, release.box)
        case Outline():
            return plots_box.box(picture, release.box, outline=release)
        case Density():
            return plots_box.box(picture, release.box, density=release)
        case Description():
            return plots_box.box(picture, release.box, release.outline, release.density)
    raise TypeError(f"release must be a dpwidth release, not {type(release).__name__}")


def _caption(picture: Figure, release: Release, panels: float) -> None:
    """Size the figure, with the finding above the panels and the guarantee below them."""
    head, foot = textwrap.wrap(title(release), 100), textwrap.wrap(guarantee(release), 140)
    top = _MARGIN + 1.25 * _LINE * len(head)
    bottom = _MARGIN + _LINE * (len(foot) + release.seeded)
    height = top + panels + bottom
    picture.set_size_inches(_WIDTH, height)
    area = (0.01, bottom / height, 0.98, panels / height)
    picture.set_layout_engine("constrained", rect=area, wspace=0.05)
    left, edge = _MARGIN / _WIDTH, 0.6 * _MARGIN / height
    picture.text(left, 1 - edge, "\n".join(head), va="top", size=12, color=INK)
    above = edge + release.seeded * _LINE / height
    picture.text(left, above, "\n".join(foot), va="bottom", color=MUTED)
    if release.seeded:
        picture.text(left, edge, SEEDED_WARNING, va="bottom", color=WARNING, weight="bold")
