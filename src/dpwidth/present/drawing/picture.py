"""A whole figure: the panels of a release, between its title and its guarantee."""

import io
import os
import textwrap
import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import PIL.Image
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from dpwidth.present.basemap import boundaries
from dpwidth.present.drawing import filled, multiples, planar, style
from dpwidth.present.drawing.blank import draw_panel
from dpwidth.present.drawing.page import MARGIN, WIDTH, Page, Still
from dpwidth.present.drawing.svg import svg
from dpwidth.present.presenter import MOST_PANELS, Presenter, headline, presenter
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


class _Same:
    """A release as the key of a cache. Its own hash would take as long as saving it."""

    def __init__(self, release: Release) -> None:
        self.release = release

    def __hash__(self) -> int:
        return id(self.release)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.release is self.release


def figure(release: Release, basemap: Any = None, *, captioned: bool = True) -> Figure:
    """The release as a Matplotlib figure. It needs no display and no pyplot."""
    return _figure(_Picture, release, _layout(release, basemap), captioned)


def _layout(release: Release, basemap: Any) -> Callable[[Page], None]:
    """What puts the release's panels on any page. Most of the work is done here, once."""
    shown = presenter(release)
    basemap = boundaries(basemap, release.domain)
    if fills := shown.fills()[:MOST_PANELS]:
        return partial(filled.lay_out, panels=fills, domain=release.domain, basemap=basemap)
    if shown.gathers:
        return partial(_gathered, shown)
    if parts := shown.parts()[:MOST_PANELS]:
        return multiples.layout(parts, basemap)
    return planar.layout(shown, basemap) if shown.planar else partial(_own_panels, shown)


@lru_cache(maxsize=1)
def _last_layout(key: _Same) -> Callable[[Page], None]:
    """A picture and a report are often saved together."""
    return _layout(key.release, None)


def _gathered(shown: Presenter[Any], page: Page) -> None:
    page.height = shown.panels(page.picture)


def _own_panels(shown: Presenter[Any], page: Page) -> None:
    if shown.blank:
        draw_panel(page.picture.subplots(), shown)
    page.height = _BLANK if shown.blank else shown.panels(page.picture)


def _figure(
    kind: type[Figure], release: Release, lay_out: Callable[[Page], None], captioned: bool
) -> Figure:
    shown = presenter(release)
    picture = kind(figsize=(WIDTH, WIDTH), facecolor="white")
    picture.set_layout_engine("none")
    page = Page(picture)
    with style.literal(picture):
        lay_out(page)
        if shown.blank and not shown.parts():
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
        parts = shown.parts()[:MOST_PANELS]
        if fills := shown.fills()[:MOST_PANELS]:
            filled.draw(axes, fills, release.domain, basemap)
        elif shown.gathers:
            shown.draw(axes)
        elif parts:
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
    lay_out = _last_layout(_Same(release)) if basemap is None else _layout(release, basemap)
    picture = _figure(Still, release, lay_out, captioned)
    return svg(picture, _DPI) if format == "svg" else _png(picture)


def save(release: Release, file: BinaryIO | str | os.PathLike[str], format: str) -> None:
    """Write `rendered` to a file."""
    write = Path(file).write_bytes if isinstance(file, str | os.PathLike) else file.write
    write(rendered(release, format))


def _png(picture: Figure) -> bytes:
    """Without alpha, runs of equal bytes compress as well as zlib's default, and thrice as fast."""
    picture.set_dpi(_DPI)
    canvas: Any = FigureCanvasAgg(picture)
    canvas.draw()
    pixels = PIL.Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    pixels.convert("RGB").save(
        file := io.BytesIO(), "png", dpi=(_DPI, _DPI), compress_type=zlib.Z_RLE
    )
    return file.getvalue()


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
