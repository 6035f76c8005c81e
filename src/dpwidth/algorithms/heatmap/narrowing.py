"""Drawing a window closely around thin data, by a few histograms across their band."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.heatmap.cutting import Cutter
from dpwidth.algorithms.heatmap.quadtree import PARTS, frame_of
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.strip import Strip, band_near, stand_ins
from dpwidth.geometry.tiling import DEEPEST
from dpwidth.geometry.window import Window
from dpwidth.terms.parameters import Parameters

# A histogram's cells along and across the band.
_SHAPE = (4, 64)
# It uses the parts that make its noise this share of the people, but no more than _MOST_PARTS.
_NOISE_SHARE, _MOST_PARTS = 1 / 150, 7
_MOST_HISTOGRAMS = 3
# Noise alone lifts about one cell of a histogram above so many scales.
_CLEAR = 5
# A window is this many times as long and as wide as the band's core. Both reach three standard
# deviations of a normal law, and the width allows for a tilt too.
_LONGER, _WIDER = 2.4, 4
# More finished cells than about 32 across a band gain nothing, so a crowd gets a wider window, in
# which cells are nearer to square.
_AMPLE_CELLS = 32**2


def can_narrow(people: float, cutter: Cutter) -> bool:
    """Whether so many people would stand out in a histogram."""
    return people / _SHAPE[0] >= 2 * _CLEAR * cutter.noise / _MOST_PARTS


def narrowed(
    table: PrivateTable, band: Strip, people: float, left: int, parameters: Parameters
) -> tuple[Window, int, float]:
    """A window around the band, how many of `left` parts remain, and the people seen in it."""
    cutter = Cutter.of(parameters, people)
    parts = min(math.ceil(cutter.noise / (_NOISE_SHARE * people)), _MOST_PARTS)
    for _ in range(_MOST_HISTOGRAMS):
        window = band.window(band.length, _WIDER * band.width)
        cells = menu.Rectangles(frame_of(window, table.grid), *_SHAPE)
        counts = table.histogram(parameters.per_change * Fraction(parts, PARTS), cells)[:-1]
        counts[counts < _CLEAR * cutter.noise / parts] = 0
        left -= parts
        if counts.sum() < people / 2:
            break
        lows, sides = np.indices(_SHAPE).reshape(2, -1).T / _SHAPE, 1 / np.array(_SHAPE)
        places = stand_ins(lows, np.broadcast_to(sides, lows.shape), counts)
        closer = band_near(window.outward(places), window.edges[1] / np.hypot(*window.edges[1]))
        width = max(closer.width, 0.5**DEEPEST)
        settled = width > band.width / 4
        band = closer._replace(length=band.length, width=width)
        if settled:
            break
    ample = band.width * float(cutter.pieces(people)) / _AMPLE_CELLS
    length = _LONGER * band.length
    return band.window(length, min(max(_WIDER * band.width, ample), length)), left, counts.sum()
