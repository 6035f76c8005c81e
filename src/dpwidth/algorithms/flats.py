"""The axes along which rows are too flat for a whitening's rounds, found as thin slabs.

A round makes an axis a few times thinner, and for as much ε a slab makes it a million times
thinner. But a slab sees only the crowd that it holds, so the people outside it are counted.
It is a proposal, and promises nothing. See docs/theory/reference.md.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.moments import Frame
from dpwidth.algorithms.sampling import Sampling
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import Grid
from dpwidth.terms.arrays import Floats

# By the number of axes to look among: the people in a sample, and the greatest share of them
# outside a slab that is told from any other. With more of either, the search would be slow.
_SAMPLE = {2: 2000, 3: 1000, 4: 600, 5: 300, 6: 200}
_MOST_OUTSIDE = {2: 0.95, 3: 0.95, 4: 0.9, 5: 0.8, 6: 0.7}
# Among so many axes no thinner width is tried, in spreads. Where crowds lie on lines or points, the
# search would have to trace each family of slabs through them.
_FINEST = {4: 2e-4, 5: 2e-3, 6: 1e-2}
# Rows that were that thin are tested again in their new frame, up to widths so many times as wide.
_AGAIN = 2
# With fewer people than this for each axis, a thin slab through some of them means nothing.
_FEWEST = 5
# A test for flatness has this share of the allowance, but at least this worth and at most that.
_TEST_SHARE, _LEAST_TEST, _MOST_TEST = 0.04, {2: 20, 3: 22, 4: 28, 5: 40, 6: 60}, 200
# The threshold's part of a test's ε. So many scales of its noise may lie outside, and more
# with the root of its worth.
_THRESHOLD, _LEVEL = Fraction(9, 20), 3
# Each width that is tested is at most so many times the last. The first is so many grid blurs.
_RUNG, _BLURS = 2.5, 8
# The width that passes holds most people. A slab is so many times as wide, so that it leaves out
# no more than the second share. That makes it about the third number of spreads.
_WIDER, _MISSED, _SPREADS = 2.5, 0.1, 6
# A slab still holds the rows if it is turned by its width over this, in radians.
_TURN = 8
# The slabs that hold the rows are to outweigh all the others by e to this power.
_EVIDENCE = 4
# The worth and the shares that a slab has even if less would do, since its search is then quicker.
_AMPLE = 1000, 0, 0.08
# A slab that costs too much is widened by this factor until it does not.
_WIDENING = 1.25
# People are off a slab if they are more than so many widths from its middle.
_REACH = 2
# Their count has this worth, over the share who may be off, and at most this share of the ε.
_CHECK_WORTH, _CHECK_SHARE = 10, 0.12
# They are taken for few under so many scales of its noise. Within so many, it is in doubt.
_CHECK_NOISE, _DOUBT = 3, 1.5
# The share of the allowance that slabs leave for the rounds.
_FOR_ROUNDS, _ALL = 0.03, Fraction(1)


class _Slab(NamedTuple):
    """In a frame. It is wider than was `needed` if ε was short."""

    normal: Floats
    middle: float
    width: float
    needed: float


class Flats:
    """The search for flat axes. It spends what it needs of the allowance, and never all.

    Rows are flat if most are within the width that `widest` gives for what is then left, in
    spreads, and no more than the share `strays` are far off.
    """

    def __init__(
        self, sample: PrivateTable, allowance: Allowance, widest: Callable[[], float], strays: float
    ) -> None:
        self._sample, self._allowance, self._widest = sample, allowance, widest
        self._strays = strays * allowance.people
        self._checking = allowance.priced(_CHECK_WORTH / strays, 0, _CHECK_SHARE)

    def flattened(self, frame: Frame, free: Floats) -> tuple[Frame, float]:
        """The frame, as thin as the rows on each flat axis in the span of the orthonormal rows of
        `free`; and how many times too large its volume still seems, for lack of ε."""
        slabs, unmet = self._slabs(frame, free, len(free), 1)
        held = self._holding(frame, slabs)
        excess = math.prod(slab.width / slab.needed for slab in held)
        # A crowd passes a test too. So none is believed in a table that has shown one.
        excess *= unmet if len(held) == len(slabs) else 1
        while held:
            normals, middles, widths, _ = map(np.array, zip(*held, strict=True))
            axes = np.vstack([normals, _complement(normals)]).T
            spreads = np.append(widths / _SPREADS, np.ones(len(axes) - len(held)))
            frame = frame.whitened(self._sample.grid, middles @ normals, spreads**2, axes)
            # Rows may be far thinner than the finest width that was tried.
            is_coarse = widths.min() <= _WIDER * _RUNG * _FINEST.get(len(free), 0)
            free, wanted = free @ axes, len(held) if is_coarse else 0
            held = self._holding(frame, self._slabs(frame, free, wanted, _AGAIN)[0])
        return frame, excess

    def _slabs(
        self, frame: Frame, free: Floats, wanted: int, wider: float
    ) -> tuple[list[_Slab], float]:
        """Slabs at right angles, while the rows are flat and ε lasts; and how many times too thick
        the frame is along a flat axis for which it did not."""
        slabs: list[_Slab] = []
        while len(free) > 1 and len(slabs) < wanted:
            shadow, spare = _Shadow(self._sample, self._allowance, frame, free), self._spare()
            needed = shadow.width(wider * self._widest(), spare - self._checking * bool(slabs))
            if needed is None:
                break
            if (slab := shadow.slab(needed, self._spare() - self._checking)) is None:
                return slabs, _SPREADS / needed
            slabs.append(slab)
            free = _complement((free @ slab.normal)[None]) @ free
        return slabs, 1.0

    def _holding(self, frame: Frame, slabs: list[_Slab]) -> list[_Slab]:
        """Those that nearly everyone is near. One histogram serves up to the first that is not."""
        if not slabs or self._checking > self._spare():
            return []
        grid, epsilon = self._sample.grid, self._checking
        bands = [_near(grid, frame, slab) for slab in slabs]
        # Shape j lets go of the last j bands. So a bin tells the first that its people are off.
        limits = np.array([[2 * grid.radius(band.direction) + 2] for band in bands])
        family = menu.Slabs(bands, np.triu(limits[::-1].repeat(len(bands), axis=1), 1)[::-1])

        def counted() -> Floats:
            return self._sample.histogram(self._allowance.take(epsilon, _ALL), family)[:0:-1]

        off, most = counted(), max(float(_CHECK_NOISE / epsilon), self._strays / len(slabs))
        # Either mistake is costly, so a count that noise may have decided is taken again.
        if (abs(off - most) < float(_DOUBT / epsilon)).any() and epsilon <= self._spare():
            off = (off + counted()) / 2
        first = int(np.append(off >= most, True).argmax())
        return slabs[:first] + self._holding(frame, slabs[first + 1 :])

    def _spare(self) -> Fraction:
        return self._allowance.left - self._allowance.priced(0, _FOR_ROUNDS, 1)


class _Shadow:
    """The rows' coordinates along the `free` axes of a frame. Widths are in that frame's unit."""

    def __init__(
        self, sample: PrivateTable, allowance: Allowance, frame: Frame, free: Floats
    ) -> None:
        self._sample, self._allowance, self._free, self._size = sample, allowance, free, len(free)
        self._forms = free @ frame.matrix
        self._centre = self._forms @ frame.centre
        self._halves = abs(self._forms) @ np.add(sample.grid.halves, 1)
        self._step = 2 * float(self._halves.max()) / sample.grid.steps
        self._people = math.ceil(min(_SAMPLE[self._size], allowance.people))
        self._cap = math.ceil(_MOST_OUTSIDE[self._size] * self._people)

    def width(self, widest: float, most: Fraction) -> float | None:
        """That of a slab for nearly everyone, if an ε of under `most` shows that most people are in
        one of at most `widest`."""
        step = max(self._step, float(np.linalg.norm(self._forms, 2)))
        thinnest = max(_BLURS * math.sqrt(self._size) * step / 2, _FINEST.get(self._size, 0))
        cost = _testing(self._allowance, self._size)
        if widest < thinnest or cost >= most or self._people < _FEWEST * self._size:
            return None
        rungs = 1 + math.ceil(math.log(widest / thinnest, _RUNG))
        steps = np.unique(np.ceil(np.geomspace(thinnest, widest, rungs) / self._step))
        widths = [Fraction(each) for each in steps.tolist()]
        rows, epsilon = self._view(cost)
        threshold, score = epsilon * _THRESHOLD, menu.Thinnest(self._people - self._cap)
        ample = self._allowance.worth(cost) / _LEAST_TEST[self._size]
        level = round(_LEVEL * math.sqrt(ample) / threshold)
        rung = rows.above_threshold(threshold, epsilon - threshold, score, widths, level)
        return _WIDER * float(widths[rung]) * self._step if rung < len(widths) else None

    def slab(self, needed: float, most: Fraction) -> _Slab | None:
        """A slab of this width, or the thinnest that an ε of `most` can place, if any is thin."""
        width = needed
        while (cost := self._cost(width)) > most:
            if (width := width * _WIDENING) > 1:
                return None
        rows, epsilon = self._view(max(cost, min(self._allowance.priced(*_AMPLE), most)))
        cap = math.ceil(self._evidence(width) / epsilon + _MISSED * self._people)
        steps = math.ceil(width / self._step)
        direction, offset = rows.sample_slab(epsilon, Fraction(steps), cap)
        length = math.hypot(*direction)
        unit = np.array(direction) / length
        middle = (offset / length + steps / 2) * self._step - unit @ self._centre
        return _Slab(unit @ self._free, middle, width, needed)

    def _evidence(self, width: float) -> float:
        """The logarithm of the odds that a slab of this width which holds the rows must have."""
        turns = self._size * (_TURN / width) ** (self._size - 1)
        places = 4 * np.linalg.norm(self._halves) / width
        return math.log(turns * places) + _EVIDENCE

    def _cost(self, width: float) -> Fraction:
        """The least ε that gives it those odds."""
        inner = self._evidence(width) / (self._cap - _MISSED * self._people)
        people = self._allowance.people
        cost = math.log1p(math.expm1(inner) * self._people / people)
        return self._allowance.priced(cost * people, 0, 1)

    def _view(self, cost: Fraction) -> tuple[PrivateTable, Fraction]:
        """The shadow of a new sample, and what may be spent on it at this cost."""
        cost = self._allowance.take(cost, _ALL)
        sampling = Sampling.of(self._people, math.ceil(self._allowance.people), cost)
        rows, box = self._sample.subsample(sampling.chance), np.outer(self._halves, [-1, 1])
        return rows.mapped(self._forms / self._step, box), sampling.epsilon


def _testing(allowance: Allowance, size: int) -> Fraction:
    least = allowance.priced(_LEAST_TEST[size], 0, 1)
    return max(least, allowance.priced(_MOST_TEST, 0, _TEST_SHARE))


def _near(grid: Grid, frame: Frame, slab: _Slab) -> Band:
    """The grid points that are not off a slab."""
    form = slab.normal @ frame.matrix
    scale = grid.reach / abs(form).max()
    direction = np.rint(form * scale).astype(np.int64)
    middle = round(direction @ frame.centre + slab.middle * scale)
    far = round(_REACH * slab.width * scale)
    return Band(tuple(direction.tolist()), middle - far, middle + far).clipped(grid)


def _complement(normals: Floats) -> Floats:
    """Orthonormal rows at right angles to these."""
    return np.asarray(np.linalg.svd(normals)[2][len(normals) :])
