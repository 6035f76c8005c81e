"""The outline: a count, a box, and sweeps that cut the box down to a convex polygon."""

import math
from fractions import Fraction

from dpwidth.mechanisms.base import Mechanism
from dpwidth.mechanisms.box import private_box
from dpwidth.mechanisms.count import Count, noisy_count
from dpwidth.mechanisms.polygon import HalfPlane, clipped, float_hull, parallelogram
from dpwidth.mechanisms.sweeps import Sweeps
from dpwidth.points.frame import HALF, Frame
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Box, Outline, Terms
from dpwidth.search.loading import SLAB_KERNELS
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "count": (Fraction(1, 20), Fraction(1, 10)),
    "box": (Fraction(9, 20), Fraction(7, 10)),
    "sweeps": (Fraction(1, 2), Fraction(1, 5)),
}

_AXES = ((1, 0), (0, 1), (-1, 0), (0, -1))
# Short enough that a height in the frame fits in int32.
_DIRECTION_LENGTH = 2**10
# A polygon of m fixed directions wastes about 1.5/m of a shape's area, and the box about a third.
_FAN_WASTE, _BOX_WASTE = Fraction(3, 2), Fraction(1, 3)


def private_outline(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Outline:
    """A convex polygon around nearly everyone.

    Privacy: ε-DP, as the composition of three steps whose shares sum to 1.
    Accuracy: see `Outline`. The proofs are in docs/outline.md.
    """
    step = {name: parameters.share(*shares) for name, shares in SHARES.items()}
    count = noisy_count(points, step["count"], randomness)
    box = private_box(points, step["box"], randomness, terms_of(terms, step["box"]))
    frame = Frame.of(points.grid, box)
    return cut(frame, frame.framed(points), box, count, step["sweeps"], randomness, terms)


def cut(
    frame: Frame,
    framed: Points,
    box: Box,
    count: Count,
    parameters: Parameters,
    randomness: Randomness,
    terms: Terms,
) -> Outline:
    """The outline within a released box, for a released count. It spends `parameters`."""
    sweeps = Sweeps.of(parameters.epsilon, count.people + count.error)
    directions = fan(sides_for(count.people, sweeps.margin))
    offsets = sweeps.run(framed, directions, randomness)
    return Outline(
        vertices=_vertices(frame, list(map(frame.half_plane, directions, offsets))),
        max_outside=box.max_outside + sweeps.most_removed(len(directions), parameters.beta),
        box=box,
        **terms,
    )


def terms_of(terms: Terms, *steps: Parameters) -> Terms:
    """The terms of a part of a release, which rests on these steps alone."""
    epsilon, beta = sum(step.epsilon for step in steps), sum(step.beta for step in steps)
    return {**terms, "epsilon": float(epsilon), "beta": float(beta)}


def sides_for(people: int, margin: int) -> int:
    """How many sweeps to make. Each one fits the shape better, and removes about `margin` people.

    With too few people to spare there are none, and the outline is the box within the bounds.
    """
    waste = {m: _FAN_WASTE / m + Fraction(m * margin, max(people, 1)) for m in (8, 16, 32, 64)}
    best = min(waste, key=waste.__getitem__)
    return best if waste[best] < _BOX_WASTE else 0


def fan(sides: int) -> list[tuple[int, int]]:
    """Evenly spread integer directions of the frame."""
    angles = (math.tau * side / sides for side in range(sides))
    return [
        (round(_DIRECTION_LENGTH * math.cos(angle)), round(_DIRECTION_LENGTH * math.sin(angle)))
        for angle in angles
    ]


def _vertices(frame: Frame, sides: list[HalfPlane]) -> Floats:
    """Every side has the box's centre well inside it, so the polygon is never empty."""
    polygon = clipped(parallelogram([frame.half_plane(axis, HALF) for axis in _AXES]), sides)
    pad, zero, one = 2 * frame.grid.blur, Fraction(0), Fraction(1)
    (west, east), (south, north) = (map(Fraction, pair) for pair in frame.grid.box)
    bounds = [
        ((one, zero), east + pad),
        ((zero, one), north + pad),
        ((-one, zero), pad - west),
        ((zero, -one), pad - south),
    ]
    within = float_hull(clipped(polygon, bounds))
    return within if len(within) >= 3 else float_hull(polygon)


OUTLINE = Mechanism("outline", private_outline, needs=SLAB_KERNELS)
