"""Lists of convex polygons near a given one, for an exponential mechanism to choose from.

They are made from released shapes and fresh draws alone, so they bear on accuracy and not on
privacy.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.convex import Convex, fan
from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats

#: An array of this shape, of independent uniform numbers between 0 and 1.
Uniforms = Callable[[tuple[int, ...]], Floats]

#: The faces of a polygon that is being refined.
FACES = 24
# The shapes in a search's list and in a refinement's. Each comes in many sizes.
_SEARCHED, _REFINED = 6000, 3000
# A search's octagons are up to this many times as long as wide.
_MOST_ASPECT = 32
_SEARCH_FACTORS = 2 ** np.arange(-5.5, 1.1, 0.25)
# A thin octagon must lie the right way too, so it fits less often. This power makes up for that.
_THIN_BONUS = 1.0
# A refinement's penalty acts on changes in the logarithm of the area of up to this many strides.
# Beyond them a polygon is as likely as its area to the minus the second number.
_REACH, _FAR_PENALTY = 6, 2
_FAR_LOG_AREAS = np.concatenate([0.03 * np.arange(1, 11), np.geomspace(0.4, 4, 11)])
# A polygon that holds too few leaps out of reach, where all large ones hold enough whatever their
# shape. Leaps are rarer by this power of their length, so it lands where shape still tells.
_LEAP_POWER = 3
# The penalty never adds more than this to the exponent, so enough people can always outweigh it.
_MOST_PULL = 20
# In strides: the typical move, stretch, turn, wave around the edge, and dent in a face.
_SHIFT, _STRETCH, _SPIN, _WAVE, _DENT = 0.9, 1.0, 1.0, 0.5, 0.4
# One copy's stride may be this many times longer or shorter than the list's.
_SPREAD = 2
_WAVES = np.array([3, 4])
# A polygon of few faces has few ways to go wrong, so it is sooner fitted. The list has copies with
# only so many of the faces, dropped in several orders, and the others are moved out of the way.
_FACES_KEPT, _ORDERS, _SET_ASIDE = (FACES, FACES, FACES, 10, 6, 5, 4), 4, 0.1
# It has regular polygons too, with so many sides.
_REGULAR = (3, 4, FACES)
# Areas are sums over these directions.
_RAYS = fan(48).astype(np.float32)


class Candidates(NamedTuple):
    """Candidate (i, j) is the places z of `frame` with faces[i] @ (z - centres[i]) <= factors[j].

    Before anyone is counted, its chance is in proportion to exp(-prior[i, j]).
    """

    frame: Window
    centres: Floats
    faces: Floats
    factors: Floats
    prior: Floats

    def polygon(self, index: int) -> Convex:
        shape, rung = divmod(index, len(self.factors))
        frame = Window(self.frame.outward(self.centres[shape]), self.frame.edges)
        return Convex(frame, self.faces[shape] / self.factors[rung])


def search(frame: Window, penalty: float, limits: Floats, uniforms: Uniforms) -> Candidates:
    """Octagons of all sizes, round or thin, centred in the frame's square and within ±`limits`.

    One of them is as likely as its area to the minus `penalty`.
    """
    x, y, thinness, turn = 2 * uniforms((4, _SEARCHED)) - 1
    # Half are round. A thin one is likely to be long, with its middle near the frame's.
    aspects, centres = _MOST_ASPECT ** np.maximum(thinness, 0), np.column_stack([x, y])
    axes = np.column_stack([np.cos(turn * math.pi), np.sin(turn * math.pi)])
    centres -= (0.7 * (aspects > 1) * (centres * axes).sum(axis=1))[:, None] * axes
    faces = fan(8) @ _stretches(-np.log(aspects) / 2, turn * math.tau)
    prior = 2 * penalty * np.log(_SEARCH_FACTORS) - _THIN_BONUS * np.log(aspects)[:, None]
    return Candidates(frame, _within(frame, centres, limits), faces, _SEARCH_FACTORS, prior)


def refinement(
    near: Convex, stride: float, penalty: float, limits: Floats, uniforms: Uniforms
) -> Candidates:
    """Copies of a polygon that are moved, stretched and dented by about `stride` of its radius.

    Near its own area, one of them is as likely as its area to the minus `penalty`.
    """
    parents = np.resize(_parents(near, uniforms), (_REFINED, FACES))
    drawn = uniforms((2 * FACES + 11, _REFINED))
    (size, turn, rough), drawn = drawn[:3], drawn[3:]
    # Logistic noise has long tails, so that now and then a change is much the largest.
    noise = (
        np.log(drawn / (1 - drawn)) * math.sqrt(3) / math.pi * stride * _SPREAD ** (2 * size - 1)
    )
    shifts, (stretch, spin), waves, dents, tilts = np.split(noise, np.cumsum([2, 2, 4, FACES]))
    angles = _WAVES[:, None, None] * np.angle(parents)
    waved = (waves[..., None] * np.concatenate([np.cos(angles), np.sin(angles)])).sum(axis=0)
    # Half are only moved, turned and stretched.
    changes = (rough > 0.5)[:, None] * (_WAVE * waved + _DENT * (dents + 1j * tilts).T)
    changed = parents * np.exp(changes + 1j * _SPIN * spin[:, None])
    faces = _mended(np.stack([changed.real, changed.imag], axis=-1), near.faces)
    faces = faces @ _stretches(_STRETCH * stretch, turn * math.tau)

    reach = min(_REACH * stride, _MOST_PULL / penalty)
    far = reach + _FAR_LOG_AREAS
    log_areas = np.concatenate([-far[13::-1], np.linspace(-reach, reach, 49), far])
    prior = _FAR_PENALTY * log_areas + max(0, penalty - _FAR_PENALTY) * log_areas.clip(
        -reach, reach
    )
    prior += _LEAP_POWER * np.log1p(np.maximum(log_areas - reach, 0) / reach)
    centres = _within(near.frame, _SHIFT * shifts.T, limits)
    return Candidates(
        near.frame, centres, faces, np.exp(log_areas / 2), np.tile(prior, (_REFINED, 1))
    )


def _parents(near: Convex, uniforms: Uniforms) -> NDArray[np.complex128]:
    """The faces, as complex numbers, of the polygon and of simpler ones that are like it."""
    own, corners = near.faces @ [1, 1j], near.inner_corners @ [1, 1j]
    parents = [
        own * np.where(kept, 1, _SET_ASIDE)
        for order in uniforms((_ORDERS, FACES))
        for kept in _simpler(near, order)
    ]
    # Stretched, the regular polygons are all triangles, parallelograms and ellipses.
    for sides in _REGULAR:
        # Its corners point where the polygon's farthest corners do.
        pull = (abs(corners) ** 4 * (corners / abs(corners)) ** sides).sum()
        start = (float(np.angle(pull)) + math.pi) / sides
        kept = np.arange(FACES) % (FACES // sides) == 0
        parents += [fan(FACES, start) @ [1, 1j] * np.where(kept, 1, _SET_ASIDE)] * _ORDERS
    return np.array(parents)


def _simpler(polygon: Convex, uniforms: Floats) -> list[NDArray[np.bool_]]:
    """Which faces are left, at each of `_FACES_KEPT`, as those that add least area are dropped."""
    angles = np.arctan2(polygon.faces[:, 1], polygon.faces[:, 0])
    reaches, left = 1 / np.hypot(*polygon.faces.T), np.argsort(angles)
    found = []
    for size in _FACES_KEPT:
        while len(left) > size:
            around = np.concatenate([left[-1:], left, left[:1]])
            before, here, after = reaches[around[:-2]], reaches[left], reaches[around[2:]]
            turns = np.maximum((angles[around[1:]] - angles[around[:-1]]) % math.tau, 1e-6)
            back, onward = turns[:-1], turns[1:]
            lengths = (after - here * np.cos(onward)) / np.sin(onward)
            lengths += (before - here * np.cos(back)) / np.sin(back)
            # Twice the triangle beyond each side, between its neighbours, if they do meet.
            added = (
                lengths**2 * np.sin(back) * np.sin(onward) / np.maximum(np.sin(back + onward), 1e-9)
            )
            left = left[left != left[(added * (0.5 + uniforms[left])).argmin()]]
        found.append(np.bincount(left, minlength=len(angles)) > 0)
    return found


def _stretches(logs: Floats, turns: Floats) -> Floats:
    """Maps that keep areas, and stretch by exp(log) along the direction at half of each turn."""
    cos, sin, cosh = np.sinh(logs) * np.cos(turns), np.sinh(logs) * np.sin(turns), np.cosh(logs)
    return np.array([[cosh + cos, sin], [sin, cosh - cos]]).transpose(2, 0, 1)


def _within(frame: Window, places: Floats, limits: Floats) -> Floats:
    return frame.inward(frame.outward(places).clip(-limits, limits))


def _mended(dented: Floats, faces: Floats) -> Floats:
    """Dented copies of a polygon, scaled back to its area. Any that may be open are undone."""
    gauges = _gauges(dented)
    # An open polygon has no gauge along some direction, and a ray is this near to every direction.
    closed = gauges.min(axis=1) > abs(dented).sum(axis=2).max(axis=1) * math.pi / len(_RAYS)
    growth = (gauges[closed] ** -2).sum(axis=1) / (_gauges(faces[None]) ** -2).sum()
    dented[closed] *= np.sqrt(growth)[:, None, None]
    dented[~closed] = faces
    return dented


def _gauges(faces: Floats) -> Floats:
    """For each polygon, 1 over how far it reaches along each ray."""
    gauges = np.zeros((len(faces), len(_RAYS)), np.float32)
    for face in faces.astype(np.float32).transpose(1, 0, 2):
        np.maximum(gauges, face @ _RAYS.T, out=gauges)
    return gauges.astype(np.float64)
