"""SVG in which text stays text and equal pictures have equal bytes."""

import io
import threading
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Matplotlib takes these only from its global settings, which every thread shares.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "dpwidth", "svg.image_inline": True}
_WRITING = threading.Lock()


def svg(picture: Figure, dpi: int) -> bytes:
    """The figure, with its images at `dpi`."""
    with _WRITING, matplotlib.rc_context(_SETTINGS):
        picture.savefig(
            text := io.BytesIO(), format="svg", dpi=dpi, facecolor="white", metadata={"Date": None}
        )
    return text.getvalue()
