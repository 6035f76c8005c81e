"""Cells and smooth densities, coloured by their values."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.image import AxesImage
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from dpwidth.geometry.ground import rectangle
from dpwidth.present.drawing import style
from dpwidth.present.drawing.page import Still
from dpwidth.present.drawing.sheet import Canvas
from dpwidth.present.presenter import Mesh, Shape
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# The pixels across a smooth density.
_PIXELS, _FEWER_PIXELS = 640, 280
# Values that span more than this factor get a logarithmic scale.
_WIDE = 20
# The share of the people that is in the darkest colour. A layer's peak is at most so many times
# its floor, and what is so many times fainter than its peak is blank.
_DARKEST, _HIGHEST, _FAINTEST = 0.03, 3000, 1000

# The ground shows through the palest colours, so that they hide no coast. The last is for blanks.
_LEVELS = np.linspace(0, 1, style.HEAT.N)
_PALETTE = np.column_stack([style.HEAT(_LEVELS)[:, :3], np.interp(_LEVELS, (0, 0.25), (0.45, 1))])
_PALETTE = np.vstack([_PALETTE, _PALETTE[0] * (1, 1, 1, 0)])
_PALETTE_BYTES = np.rint(255 * _PALETTE).astype(np.uint8)


def colour_scale(layers: Sequence[Mesh]) -> Normalize | None:
    """One scale for all these cells, or None if none is above its floor."""
    spans = [span(cells) for cells in layers if (cells.values >= cells.floor).any()]
    if not spans:
        return None
    low, high = min(low for low, _ in spans), max(high for _, high in spans)
    return LogNorm(low, high) if high > _WIDE * low else Normalize(low, high)


def painter(
    sheet: Canvas, cells: Mesh, scale: Normalize, domain: Domain, small: bool
) -> Callable[[Axes], None] | None:
    """Work out the colours, and give what draws them in any axes. None if all are blank."""
    if not (cells.values >= cells.floor).any():
        return None
    floor, _ = span(cells)
    if cells.smooth is not None:
        across = _FEWER_PIXELS if small else _PIXELS
        within, points = sheet.pixels(across, math.ceil(across * sheet.ratio))
        shades = np.full(within.shape, len(_PALETTE) - 1, np.int16)
        shades[within] = _shades(cells.smooth(points), floor, scale)
        return partial(_draw_pixels, shades, sheet)
    kept = cells.values >= floor
    corners = cells.corners[kept]
    steps = np.arange(sheet.pieces)[:, None] / sheet.pieces
    rings = corners[:, :, None] + steps * (np.roll(corners, -1, axis=1) - corners)[:, :, None]
    rings = sheet.placed_cells(rings.reshape(len(corners), 4 * sheet.pieces, 2))
    shown = np.isfinite(rings).all(axis=(1, 2))
    shades = _shades(cells.values[kept][shown], floor, scale)
    bounds = sheet.traced(Shape(label="bounds", geometry=rectangle(domain), clip=True))
    return partial(_draw_rings, shades, rings[shown], bounds.inside)


class _Filling(AxesImage):
    """An image that fills its axes. Pillow enlarges it five times as fast as Matplotlib does."""

    def make_image(self, renderer: Any, magnification: float = 1, unsampled: bool = False) -> Any:
        axes: Any = self.axes
        if unsampled:
            return super().make_image(renderer, magnification, unsampled)
        left, bottom, right, top = np.rint(axes.bbox.extents * magnification).astype(int)
        size = max(1, right - left), max(1, top - bottom)
        pixels = PIL.Image.fromarray(np.asarray(self.get_array()))
        enlarged = np.array(pixels.resize(size, PIL.Image.Resampling.BILINEAR))
        return enlarged, left / magnification, bottom / magnification, IdentityTransform()


def _draw_pixels(shades: NDArray[np.int16], sheet: Canvas, axes: Axes) -> None:
    (left, bottom), (right, top) = sheet.limits
    still = isinstance(axes.figure, Still)
    kind, palette = (_Filling, _PALETTE_BYTES) if still else (AxesImage, _PALETTE)
    image = kind(axes, origin="lower", extent=(left, right, bottom, top))
    image.set(data=palette.take(shades, 0), interpolation="bilinear", zorder=style.CELLS)
    if sheet.has_log:
        # The pixels are even in the logarithms, so they skip the scale's own step.
        image.set_transform(axes.transLimits + axes.transAxes)
    axes.add_image(image).set_clip_path(axes.patch)


def _draw_rings(shades: NDArray[np.int16], rings: Floats, bounds: Path, axes: Axes) -> None:
    # Smoothed edges would leave a pale seam between neighbours.
    mesh = PolyCollection(list(rings), facecolors=_PALETTE[shades], lw=0, antialiaseds=False)
    axes.add_collection(mesh, autolim=False).set(zorder=style.CELLS, rasterized=True)
    mesh.set_clip_path(bounds, axes.transData)


def span(cells: Mesh) -> tuple[float, float]:
    """The palest value and the darkest. One crowded spot does not pale all the rest."""
    values = cells.values if cells.smooth is None else cells.smooth(cells.corners.mean(axis=1))
    sides = cells.corners[:, [1, 3]] - cells.corners[:, :1]
    areas = abs(np.linalg.det(sides / abs(sides).max()))
    people = areas * np.maximum(cells.values / cells.values.max(), 0)
    people = cells.columns.get("people", people)
    peak = np.quantile(values, 1 - _DARKEST, weights=people, method="inverted_cdf")
    peak = float(np.clip(peak, 2 * cells.floor, _HIGHEST * cells.floor))
    return max(cells.floor, peak / _FAINTEST), peak


def _shades(values: Floats, floor: float, scale: Normalize) -> NDArray[np.int16]:
    """Each value's row of the palette."""
    shades, shown = np.full(len(values), len(_PALETTE) - 1, np.int16), values >= floor
    if shown.any():
        shades[shown] = (np.asarray(scale(values[shown])) * len(_LEVELS)).clip(0, len(_LEVELS) - 1)
    return shades
