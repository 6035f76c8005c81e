"""Small SVG in which text stays text and equal pictures have equal bytes."""

import io
import re
import threading
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path

# Matplotlib takes these only from its global settings, which every thread shares.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "dpwidth", "svg.image_inline": True}
_WRITING = threading.Lock()

_REPEATED = "backdrop-"
_POINTS_AN_INCH = 72
# In any text "<" is escaped, so these match only Matplotlib's own markup.
_COPY = re.compile(rb'<g id="copy (\S+) (\S+) (\S+)"(?:/>|>.*?</g>)', re.DOTALL)
_OUTLINE = re.compile(rb'<path d="([^"]*)')
# Matplotlib asks for square pixels in an image that it has not enlarged.
_SMOOTH = b"image{image-rendering:auto!important}</style>"


def repeated(name: str) -> str:
    """The id of a patch that is the same in each of several like panels, and so is written once."""
    return _REPEATED + name


def svg(picture: Figure, dpi: int) -> bytes:
    """The figure, with what it rasterizes at `dpi`. It is of no use afterwards."""
    _empty_copies(picture)
    for image in (image for axes in picture.axes for image in axes.images):
        image.set_interpolation("none")
    with _WRITING, matplotlib.rc_context(_SETTINGS):
        picture.savefig(
            text := io.BytesIO(), format="svg", dpi=dpi, facecolor="white", metadata={"Date": None}
        )
    linked = _COPY.sub(rb'<use xlink:href="#\1" x="\2" y="\3"/>', text.getvalue())
    return _OUTLINE.sub(_shortened, linked.replace(b"</style>", _SMOOTH, 1))


def _shortened(outline: re.Match[bytes]) -> bytes:
    """With two decimals, since a hundredth of a point cannot be seen, and no line breaks."""
    signs = np.frombuffer(outline[1], np.uint8)
    places = np.arange(len(signs))
    # For each sign, the last that is no digit.
    last = np.maximum.accumulate(places * ((signs < ord("0")) | (signs > ord("9"))))
    needless = ((signs[last] == ord(".")) & (places - last > 2)) | (signs == ord("\n"))
    return b'<path d="' + bytes(signs[~needless].data)


def _empty_copies(picture: Figure) -> None:
    """Leave of each repeated patch but the first only an id, which says where that one is."""
    firsts: dict[str, Any] = {}
    for axes in picture.axes:
        corner = axes.get_position().p0 * picture.get_size_inches() * _POINTS_AN_INCH
        patch: Any
        for patch in axes.patches:
            name = patch.get_gid() or ""
            if name.startswith(_REPEATED) and firsts.setdefault(name, corner) is not corner:
                right, up = corner - firsts[name]
                patch.set(gid=f"copy {name} {right:z.3f} {-up:z.3f}", path=Path(np.empty((0, 2))))
