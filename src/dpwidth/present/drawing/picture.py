"""A whole figure: the panels of a release, between its title and its guarantee."""

import io
import os
import textwrap
from pathlib import Path
from typing import Any, BinaryIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dpwidth.present.basemap import boundaries
from dpwidth.present.drawing import multiples, planar, style
from dpwidth.present.drawing.blank import draw_panel
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page
from dpwidth.present.drawing.svg import svg
from dpwidth.present.presenter import MOST_PANELS, headline, presenter
from dpwidth.present.text import caption
from dpwidth.present.words import printable
from dpwidth.releases import Release
from dpwidth.releases.base import SEEDED_WARNING

FORMATS = ("png", "svg")

# In inches.
_LINE, _BLANK = 0.165, 2.4
_DPI = 200
# The letters of the title and of the caption that fit on a line.
_TITLE_LETTERS, _CAPTION_LETTERS = 84, 122


class _Picture(Figure):
    """A figure that shows itself in a notebook, though pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def figure(release: Release, basemap: Any = None, *, captioned: bool = True) -> Figure:
    """The release as a Matplotlib figure. It needs no display and no pyplot."""
    shown = presenter(release)
    basemap = boundaries(basemap, release.domain)
    picture = _Picture(figsize=(WIDTH, WIDTH), facecolor="white")
    picture.set_layout_engine("none")
    page = Page(picture)
    with style.literal(picture):
        if parts := shown.parts()[:MOST_PANELS]:
            multiples.lay_out(page, parts, basemap)
        elif shown.planar:
            planar.lay_out(page, shown, basemap)
        elif shown.blank:
            draw_panel(picture.subplots(), shown)
            page.height = _BLANK
        else:
            page.height = shown.panels(picture)
        if shown.blank and not parts:
            style.stamp_too_few(picture.axes[0])
        head = textwrap.wrap(headline(release), _TITLE_LETTERS)
        foot = textwrap.wrap(printable(caption(release)), _CAPTION_LETTERS)
        _frame(page, head * captioned, foot * captioned, release.seeded)
    return picture


def draw(release: Release, axes: Axes, basemap: Any = None) -> Any:
    """Draw the release's main panel in the user's axes, and give their figure."""
    if not isinstance(axes, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {type(axes).__name__}")
    shown = presenter(release)
    basemap = boundaries(basemap, release.domain)
    with style.literal(axes.figure):
        if parts := shown.parts()[:MOST_PANELS]:
            multiples.draw(axes, parts, basemap)
        elif shown.planar:
            planar.draw(axes, shown, basemap)
        else:
            draw_panel(axes, shown)
        if shown.blank and not parts:
            style.stamp_too_few(axes)
        if release.seeded:
            looks = {"color": style.WARNING, "weight": "bold", "size": style.SMALL, "va": "top"}
            style.note(axes, 0.01, 0.99, "NOT PRIVATE: seeded", **looks)
    return axes.figure.figure


def rendered(
    release: Release, format: str, basemap: Any = None, *, captioned: bool = True
) -> bytes:
    """The picture as "png" or "svg". It holds no date, so equal releases give equal bytes."""
    if format not in FORMATS:
        raise ValueError(f"format must be 'png' or 'svg', not {format!r}")
    picture = figure(release, basemap, captioned=captioned)
    if format == "svg":
        return svg(picture, _DPI)
    picture.savefig(image := io.BytesIO(), format="png", dpi=_DPI, facecolor="white")
    return image.getvalue()


def save(release: Release, file: BinaryIO | str | os.PathLike[str], format: str) -> None:
    """Write `rendered` to a file."""
    write = Path(file).write_bytes if isinstance(file, str | os.PathLike) else file.write
    write(rendered(release, format))


def _frame(page: Page, head: list[str], foot: list[str], seeded: bool) -> None:
    """Size the figure, with the finding above the panels and the guarantee below them."""
    top = (MARGIN + 1.25 * _LINE * len(head)) * bool(head)
    bottom = MARGIN / 2 + _LINE * (len(foot) + seeded)
    page.finish(top, bottom)
    picture, height = page.picture, top + page.height + bottom
    left, edge = MARGIN / WIDTH, 0.6 * MARGIN / height
    picture.text(left, 1 - edge, "\n".join(head), va="top", size=style.LARGE, color=style.INK)
    small: dict[str, Any] = {"va": "bottom", "size": style.NORMAL - 0.5}
    picture.text(left, edge + seeded * _LINE / height, "\n".join(foot), color=style.MUTED, **small)
    if seeded:
        picture.text(left, edge, SEEDED_WARNING, color=style.WARNING, weight="bold", **small)
