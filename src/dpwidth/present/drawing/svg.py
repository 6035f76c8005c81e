"""SVG in which text stays text and equal pictures have equal bytes.

Matplotlib offers both only through its global settings, which every thread shares.
"""

import hashlib
import io
from typing import Any

from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure

_POINTS_AN_INCH = 72
_Base: Any = RendererSVG


class _Renderer(_Base):  # type: ignore[misc]
    def _draw_text_as_path(self, *arguments: Any, **keywords: Any) -> None:
        self._draw_text_as_text(*arguments, **keywords)

    def _make_id(self, type: str, content: Any) -> str:
        return type + hashlib.sha256(str(content).encode()).hexdigest()[:10]


def svg(picture: Figure, dpi: int) -> bytes:
    """The figure, which is of no further use, with its images at `dpi`."""
    FigureCanvasSVG(picture)
    picture.set_dpi(_POINTS_AN_INCH)
    inches, text = picture.get_size_inches(), io.StringIO()
    vectors = _Renderer(*inches * _POINTS_AN_INCH, text, image_dpi=dpi, metadata={"Date": None})
    mixed: Any = MixedModeRenderer
    renderer = mixed(picture, inches[0], inches[1], dpi, vectors)
    picture.draw(renderer)
    renderer.finalize()
    return text.getvalue().encode()
