"""Boxes of a cover's directions, and float bounds on how long the data are along all of a box.

A box is an array of shape (2, dimension): its least and its greatest integer vector.
"""

import math
from typing import NamedTuple

import numpy as np

from dpwidth.native import kernel
from dpwidth.native.bundles import by_reference
from dpwidth.points.passes.extremes import Rows
from dpwidth.search.diameter.spots import Spots, numbered
from dpwidth.search.merging import first_equal
from dpwidth.terms.arrays import Floats, Ints

#: This share of a row's distance from the centre covers every rounding in its bound. The worst is
#: the root of a difference of squares, which is off by under 2^-23 of that distance.
ROUNDING = 2.0**-20
# Along a single direction there is no root, and a height is off by under 2^-49 of that distance.
_PLAIN_ROUNDING = 2.0**-45
# A box with no more directions than this is split straight into single ones.
_FEW_DIRECTIONS = 256


def faces(dimension: int, reach: int) -> Ints:
    """One box a face. Together they hold each direction of the cover, or its opposite, once."""
    high = reach - np.tri(dimension, k=-1, dtype=np.int64)
    low = -high
    np.fill_diagonal(low, reach)
    return np.stack([low, high], axis=1)


def split(box: Ints) -> Ints:
    """Smaller boxes that hold each of this box's directions once."""
    low, high = box
    sizes = high - low + 1
    counts = sizes if math.prod(sizes.tolist()) <= _FEW_DIRECTIONS else np.minimum(sizes, 2)
    places = np.indices(counts.tolist()).reshape(len(sizes), -1).T
    ends = [low + places * sizes // counts, low + (places + 1) * sizes // counts - 1]
    return np.stack(ends, axis=1)


@by_reference
class Cloud(NamedTuple):
    """Rows as offsets from a centre, with their lengths and their owners numbered from 0.

    An owner is a person, or all the people who are at one point and nowhere else.
    """

    offsets: Floats
    radii: Floats
    owner: Ints
    #: How many people each owner is.
    weights: Ints

    @classmethod
    def of(cls, rows: Rows, centre: Ints) -> "Cloud":
        twin, person, size = first_equal(rows.points), numbered(rows.person), len(rows.points)
        person, twin = np.divmod(np.unique(person * size + twin), size)
        owner = np.where(np.bincount(person)[person] == 1, size + twin, person)
        pairs, counts = np.unique(owner * size + twin, return_counts=True)
        _, firsts, owner = np.unique(pairs // size, return_index=True, return_inverse=True)
        offsets = (rows.points[pairs % size] - centre).astype(np.float64)
        return cls(offsets, np.linalg.norm(offsets, axis=1), owner, counts[firsts])

    def narrowed(self, box: Ints, depth: int) -> "Cloud":
        """The rows that can be, in a direction of the box, the most extreme of one of the `depth`
        most extreme people."""
        ups = np.empty((2, len(self.radii)))
        [axis], [sine] = _cones(box[None])
        _bound_rows(self.offsets, self.radii, axis, sine, ups)
        keep = np.zeros(len(self.radii), np.bool_)
        for uppers, lowers in zip(ups, -ups[::-1], strict=True):
            surely = np.full(len(self.weights), -np.inf)
            np.maximum.at(surely, self.owner, lowers)
            keep |= uppers >= surely[self.owner].clip(min=_deepest(surely, self.weights, depth))
        kept, owner = np.unique(self.owner[keep], return_inverse=True)
        return Cloud(self.offsets[keep], self.radii[keep], owner, self.weights[kept])

    def crowded(self, box: Ints, allowed: int, half: float, most: int) -> Ints | None:
        """The box's directions along which over `allowed` people may be farther than `half` from
        the centre; or None if there are more than `most` of them."""
        ups = np.empty((2, len(self.radii)))
        [axis], [sine] = _cones(box[None])
        _bound_rows(self.offsets, self.radii, axis, sine, ups)
        far = np.maximum(*ups) > half
        columns, limits = self.offsets[far].T.copy(), half - ROUNDING * self.radii[far]
        found, heights = np.empty((most + 1, len(axis)), np.int64), np.empty(len(limits))
        weights, box = self.weights[self.owner[far]], np.ascontiguousarray(box)
        count = _crowded(columns, limits, weights, box, allowed, heights, found)
        return found[:count] if count <= most else None

    def lengths(self, boxes: Ints, allowed: int, spots: Spots) -> Floats:
        """For each box, two lengths that leave out at most `allowed` people in all its directions.

        The first is for these rows and the spots of radius 0. The second holds every spot.
        """
        # One more owner, who has no row, ends each ranking in which everyone may be left out.
        depth, size = min(allowed, len(self.weights)) + 1, len(self.radii) + 1
        lengths = np.empty((len(boxes), 2))
        work, marks = np.empty((4, size)), np.zeros(size, np.int64)
        who, ends = np.empty((2, depth), np.int64), np.empty((2, len(spots.radii)))
        _lengths(self, spots, *_cones(boxes), allowed, work, ends, who, marks, lengths)
        return lengths


def _deepest(heights: Floats, weights: Ints, depth: int) -> float:
    """The height of the `depth`-th highest person, or -∞ if there are fewer."""
    best = np.argpartition(-heights, depth)[:depth] if depth < len(heights) else slice(None)
    order = np.argsort(-heights[best])
    place = np.cumsum(weights[best][order]).searchsorted(depth)
    return float(heights[best][order[place]]) if place < len(order) else -math.inf


def _cones(boxes: Ints) -> tuple[Floats, Floats]:
    """Around each box a cone: its unit axis, and the sine of its half angle, or 1 or more."""
    middles, halves = boxes.sum(axis=1) / 2, (boxes[:, 1] - boxes[:, 0]) / 2
    norms = np.linalg.norm(middles, axis=1)
    # One layout, so that one compiled kernel serves every call.
    axes = np.ascontiguousarray(middles / norms[:, None])
    return axes, np.linalg.norm(halves, axis=1) / norms * (1 + ROUNDING)


@kernel
def _bound_rows(offsets: Floats, radii: Floats, axis: Floats, sine: float, ups: Floats) -> None:
    """The most that each row's height (`ups[0]`), and minus its height, can be over a cone."""
    cosine = math.sqrt(1 - sine * sine) if sine < 1 else -2.0
    rounding = ROUNDING if sine else _PLAIN_ROUNDING
    tops, bottoms = ups[0], ups[1]
    for row in range(len(radii)):
        along = 0.0
        for j in range(len(axis)):
            along += offsets[row, j] * axis[j]
        tops[row] = along
    # On its own, this loop compiles to vector instructions.
    for row in range(len(radii)):
        along, radius = tops[row], radii[row]
        across = sine * math.sqrt(max(radius * radius - along * along, 0.0)) if sine else 0.0
        top = radius if along >= radius * cosine else across + along * cosine
        bottom = radius if -along >= radius * cosine else across - along * cosine
        tops[row], bottoms[row] = top + rounding * radius, bottom + rounding * radius


@kernel
def _crowded(
    columns: Floats,
    limits: Floats,
    weights: Ints,
    box: Ints,
    allowed: int,
    heights: Floats,
    found: Ints,
) -> int:
    """List the box's directions along which the rows that pass their limits weigh over `allowed`,
    until `found` is full; return how many. The place after them holds the one being counted."""
    count, last = 0, len(columns) - 1
    for axis in range(last + 1):
        found[0, axis] = box[0, axis]
    while True:
        x, square = found[count], 0.0
        if x[last] == box[0, last]:
            # Each row's height but for the last axis, which changes fastest.
            heights[:] = 0.0
            for axis in range(last):
                column, factor = columns[axis], float(x[axis])
                for row in range(len(limits)):
                    heights[row] += factor * column[row]
        for axis in range(last + 1):
            square += float(x[axis]) ** 2
        column, factor, norm, out = columns[last], float(x[last]), math.sqrt(square), 0
        for row in range(len(limits)):
            passes = abs(heights[row] + factor * column[row]) > limits[row] * norm
            out += weights[row] * passes
        count += out > allowed
        if count == len(found):
            return count
        carry = 1
        for axis in range(last, -1, -1):
            value = x[axis] + carry
            carry = int(value > box[1, axis])
            found[count, axis] = box[0, axis] if carry else value
        if carry:
            return count


@kernel
def _lengths(
    cloud: Cloud,
    spots: Spots,
    axes: Floats,
    sines: Floats,
    allowed: int,
    work: Floats,
    ends: Floats,
    who: Ints,
    marks: Ints,
    lengths: Floats,
) -> None:
    """Fill in `Cloud.lengths`. Places in `work` that are no owner's stay at -∞."""
    ups, heights, weights, last = work[:2], work[2:4], cloud.weights, who.shape[1] - 1
    for cone in range(len(sines)):
        _bound_rows(cloud.offsets, cloud.radii, axes[cone], sines[cone], ups)
        for side in range(2):
            heights[side] = -np.inf
            for row, owner in enumerate(cloud.owner):
                heights[side, owner] = max(heights[side, owner], ups[side, row])
            _rank(heights[side], who[side])
        _bound_rows(spots.offsets, spots.distances, axes[cone], sines[cone], ends)
        tied_top = tied_bottom = spot_top = spot_bottom = -np.inf
        for spot, radius in enumerate(spots.radii):
            spot_top = max(spot_top, ends[0, spot] + radius)
            spot_bottom = max(spot_bottom, ends[1, spot] + radius)
            if radius == 0:
                tied_top = max(tied_top, ends[0, spot])
                tied_bottom = max(tied_bottom, ends[1, spot])
        # Leave out ever more people above, and take back as few as that needs from below.
        # `marks` counts the sides on which an owner is left out.
        out, below = 0, last
        for place in range(below):
            marks[who[1, place]] = 1
            out += weights[who[1, place]]
        alone = whole = np.inf
        for above in range(last + 1):
            while out > allowed and below:
                below -= 1
                marks[who[1, below]] -= 1
                out -= weights[who[1, below]] * (marks[who[1, below]] == 0)
            if out > allowed:
                break
            top, bottom = heights[0, who[0, above]], heights[1, who[1, below]]
            alone = min(alone, max(top, tied_top) + max(bottom, tied_bottom))
            whole = min(whole, max(top, spot_top) + max(bottom, spot_bottom))
            if above < last and not marks[who[0, above]]:
                out += weights[who[0, above]]
            marks[who[0, above]] += 1
        lengths[cone, 0], lengths[cone, 1] = alone, whole
        for place in range(last + 1):
            marks[who[0, place]] = marks[who[1, place]] = 0


@kernel
def _rank(heights: Floats, best: Ints) -> None:
    """Fill `best` with the places of the largest heights, largest first, by way of a heap."""
    size = len(best)
    for place in range(size - 1, -1, -1):
        _sink(heights, best, place, size, place)
    least = heights[best[0]]
    for place in range(size, len(heights)):
        if heights[place] > least:
            _sink(heights, best, 0, size, place)
            least = heights[best[0]]
    for end in range(size - 1, 0, -1):
        last, best[end] = best[end], best[0]
        _sink(heights, best, 0, end, last)


@kernel
def _sink(heights: Floats, heap: Ints, hole: int, size: int, entry: int) -> None:
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size and heights[heap[child + 1]] < heights[heap[child]]:
            child += 1
        if heights[heap[child]] >= heights[entry]:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = entry
