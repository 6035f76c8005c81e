"""A whole figure: the panels of a release, between its title and its guarantee."""

import io
import os
import textwrap
from typing import BinaryIO

import matplotlib
from matplotlib.figure import Figure

from dpwidth.present.drawing.style import INK, MUTED, STYLE, WARNING
from dpwidth.present.presenter import presenter
from dpwidth.present.text import caption
from dpwidth.present.words import printable
from dpwidth.releases import Release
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
        _caption(picture, release, presenter(release).panels(picture))
    return picture


def save(release: Release, file: BinaryIO | str | os.PathLike[str], format: str) -> None:
    """Write the picture as "png" or "svg". It holds no date, so equal releases give equal bytes."""
    if format not in FORMATS:
        raise ValueError(f"format must be 'png' or 'svg', not {format!r}")
    picture = figure(release)
    with matplotlib.rc_context(STYLE):
        undated = {"Date": None} if format == "svg" else None
        picture.savefig(file, format=format, dpi=150, metadata=undated)


def _caption(picture: Figure, release: Release, panels: float) -> None:
    """Size the figure, with the finding above the panels and the guarantee below them."""
    head = textwrap.wrap(printable(presenter(release).title()), 100)
    foot = textwrap.wrap(caption(release), 140)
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
