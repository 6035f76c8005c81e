"""The heat map: a count, then a quadtree on the bounds, in a window if the data prove thin."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.heatmap.cutting import MOST_LOOKS, Cutter
from dpwidth.algorithms.heatmap.narrowing import can_narrow, narrowed
from dpwidth.algorithms.heatmap.quadtree import PARTS, Quadtree
from dpwidth.core import PrivateTable
from dpwidth.geometry import ground, surface
from dpwidth.geometry.fit import Measurement
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.noise import reach
from dpwidth.geometry.strip import Strip, stand_ins, thin_band
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.releases import Heatmap, Terms
from dpwidth.releases.heatmap import DECIMALS
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS

# Adding or removing a person costs the cells half of what replacing one does.
_COUNTING = Counting(free=Fraction(1, 2), paid=Fraction(1, 50), beta=Fraction(1, 2))
# The fewest parts of ε for the first count in each of two squares.
_FIRST_PARTS = 2
# A quadtree starts afresh in a window only while every place has this many parts left.
_FRESH_START = 55
# With fewer people than this many scales of noise, a map has a dozen cells at most.
_PEOPLE_NEEDED = 250


def private_heatmap(
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
    window: Window | None = None,
) -> Heatmap:
    """The map. Without a `window`, in unit places, that holds most people, it may find its own.

    Accuracy: see `Heatmap`. How near the cells are to the truth is measured, not promised.
    """
    everyone, left = float(count.people), PARTS
    cutter, seen = Cutter.of(parameters, everyone), everyone
    if window is None:
        tree, top = Quadtree(table, [WHOLE], left, parameters), np.zeros(1, np.int64)
        noise = float(max(1 / count.epsilon, Fraction(1, UNITS)))
        tree.take_in(Measurement(top, top, np.array([everyone]), np.array([noise])))
        if band := _explore(tree, cutter, watch=can_narrow(everyone, cutter)):
            window, left, seen = narrowed(table, band, everyone, int(tree.left.min()), parameters)
    if window is not None:
        tree = Quadtree(table, [WHOLE, window], left, parameters)
        # What is known already steers the first look, so no count is spent on the squares whole.
        levels, parts = cutter.look(tree.tiling, np.array([0, min(seen, everyone)]), tree.left)
        tree.look(levels, np.maximum(parts, _FIRST_PARTS))
        _explore(tree, cutter, watch=False)
    tree.look(cutter.finish(tree.tiling, tree.people(), tree.left), tree.left)
    return _released(tree, count, window, parameters, terms)


def people_needed(parameters: Parameters) -> int:
    """From about this many people up, a map shows more than where they are."""
    return math.ceil(_PEOPLE_NEEDED * parameters.changes / min(parameters.epsilon, Fraction(10)))


def _explore(tree: Quadtree, cutter: Cutter, watch: bool) -> Strip | None:
    """Look while that is worth it. With `watch`, stop as soon as a thin band shows."""
    for _ in range(MOST_LOOKS):
        people, tiling = tree.people(), tree.tiling
        watch = watch and tree.left.min() >= _FRESH_START and people.sum() >= 1
        if watch and (band := thin_band(stand_ins(tiling.lows, tiling.sides[:, None], people))):
            return band
        # Noise may have hidden a village, and an empty place has parts to spare.
        levels, parts = cutter.look(tiling, people + tree.noise, tree.left)
        if not parts.any():
            break
        tree.look(levels, parts)
    return None


def _released(
    tree: Quadtree, total: Count, window: Window | None, parameters: Parameters, terms: Terms
) -> Heatmap:
    people, last = tree.people(), tree.counts[-1]
    if window is not None and people.any() and 1 / total.epsilon < np.linalg.norm(last.noise):
        # Two squares have no common root, at which the fit could take the count in.
        people = people * (total.people / people.sum())
    people = people.round(DECIMALS)
    count = round(people.sum())
    error = min(
        abs(count - total.people) + total.error,
        abs(count - last.people.sum()) + reach(last.noise, float(parameters.beta) / 2),
    )
    return Heatmap(
        count=count,
        count_error=math.ceil(error),
        window=None if window is None else np.vstack(window),
        depths=tree.tiling.depths,
        people=people,
        noisy=last.people.round(DECIMALS),
        noise=np.ceil(last.noise * 10**DECIMALS) / 10**DECIMALS,
        too_few=count < people_needed(parameters) / 2,
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return Forecast(people_needed(parameters))


HEATMAP = Algorithm(
    "heatmap",
    (),
    lambda _: _COUNTING,
    private_heatmap,
    _forecast,
    check=lambda domain, _: ground.check_planar(domain, "a heat map"),
    needs=("cells",),
    prepare=surface.load_kernels,
    own_count=lambda made: (made.count, made.count_error),
)
