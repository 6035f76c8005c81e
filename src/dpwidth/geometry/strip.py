"""Seeing, in a noisy map, that most people lie along one straight band."""

from typing import NamedTuple

import numpy as np

from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats

#: A band is measured by this share of the people, so that strays and noise do not widen it.
CORE = 0.8
# How many places stand in for a map's people.
_STAND_INS = 512
_ANGLES = np.linspace(0, np.pi, 180, endpoint=False)
# Two irrational steps, whose multiples spread evenly over a square (Roberts's sequence).
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])
# From this ratio of length to width up, square cells are a waste. Cells blur a band, so it is low.
_THIN = 9
# Cells blur a line into a band up to _BLUR cells wide. From _LONGISH cells up, its length shows.
_BLUR, _LONGISH = 1.2, 2.7
# A shorter blur counts only under this share of the bounds, since most maps begin as one.
_SPECK = 0.1
# Each eighth of a band's length must hold this share. A few far towns are no band.
_LEAST_EIGHTH = 0.025


class Strip(NamedTuple):
    """The core of the people: about `middle`, `length` along `along`, and `width` across it."""

    middle: Floats
    along: Floats
    length: float
    width: float

    def window(self, length: float, width: float) -> Window:
        """A rectangle of this size about the band. Its first edge runs along it."""
        edges = np.array([self.along * length, _across(self.along) * width])
        return Window(self.middle - edges.sum(axis=0) / 2, edges)


def stand_ins(lows: Floats, sides: Floats, people: Floats) -> Floats:
    """A few hundred places, spread over these boxes as the people are. There must be some."""
    ranks = np.arange(_STAND_INS) + 0.5
    before = np.cumsum(people)
    cells = before.searchsorted(ranks / _STAND_INS * before[-1])
    return np.asarray(lows[cells] + sides[cells] * (ranks[:, None] * _STEPS % 1))


def narrowest_band(places: Floats) -> Strip:
    normals = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    return band_near(places, normals[:, _shortest(places @ normals)[1].argmin()])


def is_thin(band: Strip, places: Floats, thin: float = _THIN) -> bool:
    """Whether the band of these places is thin, and has people all along it."""
    offsets = (places - band.middle) @ band.along / band.length
    eighths = np.histogram(offsets, 8, (-0.5, 0.5))[0]
    return bool(eighths.min() >= _LEAST_EIGHTH * len(places) and band.length >= thin * band.width)


def may_be_thin(band: Strip, places: Floats, side: float) -> bool:
    """Whether cells with this side could have blurred a thin band into this one."""
    short = band.length < min(_LONGISH * side, _SPECK)
    return band.width < _BLUR * side and (short or is_thin(band, places, _LONGISH))


def band_near(places: Floats, normal: Floats) -> Strip:
    """The band found from this first guess, by fitting a line to the places near the last one."""
    for _ in range(3):
        middle, width = _shortest(places @ normal)
        near = places[abs(places @ normal - middle) <= 1.5 * width]
        along = np.linalg.svd(near - near.mean(axis=0), full_matrices=False)[2][0]
        normal = _across(along)
    middle, width = _shortest(places @ normal)
    start, end = np.quantile(near @ along, [(1 - CORE) / 2, (1 + CORE) / 2])
    return Strip(middle * normal + (start + end) / 2 * along, along, end - start, float(width))


def _across(along: Floats) -> Floats:
    return np.array([-along[1], along[0]])


def _shortest(heights: Floats) -> tuple[Floats, Floats]:
    """The middle and the length of the shortest interval that holds the core, for each column."""
    ordered, core = np.sort(heights, axis=0), int(CORE * len(heights))
    lengths = ordered[core:] - ordered[:-core]
    lows = np.take_along_axis(ordered, lengths.argmin(axis=0, keepdims=True), axis=0)[0]
    return lows + lengths.min(axis=0) / 2, lengths.min(axis=0)
