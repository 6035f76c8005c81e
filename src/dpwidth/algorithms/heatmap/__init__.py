"""The heat map: a count, then a quadtree on the bounds, in a window if the data prove thin."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.heatmap import guiding
from dpwidth.algorithms.heatmap.cutting import MOST_LOOKS, Cutter
from dpwidth.algorithms.heatmap.narrowing import can_narrow, narrowed
from dpwidth.algorithms.heatmap.quadtree import PARTS, Quadtree
from dpwidth.algorithms.rounding import check_precision, unrounded
from dpwidth.core import PrivateTable
from dpwidth.geometry import ground, surface
from dpwidth.geometry.ashore import moved_ashore, prepare_mask
from dpwidth.geometry.fit import Total, first_fit, fitted
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.mask import Mask
from dpwidth.geometry.noise import reach
from dpwidth.geometry.population import Population
from dpwidth.geometry.prior import Prior
from dpwidth.geometry.sketch import layout_of
from dpwidth.geometry.strip import Strip, is_thin, may_be_thin, narrowest_band, stand_ins
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.releases import Heatmap, Terms
from dpwidth.releases.heatmap import DECIMALS
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS

# Adding or removing a person costs the cells half of what replacing one does.
_COUNTING = Counting(free=Fraction(1, 2), paid=Fraction(1, 20), beta=Fraction(1, 2))
# The fewest parts of ε for the first count in each of two squares.
_FIRST_PARTS = 2
# A quadtree starts afresh in a window only while every place has this many parts left.
_FRESH_START = 45
# A band would have shown before there were so many cells.
_MOST_WATCHED = 2**12
# With fewer people than this many scales of noise, a map has a dozen cells at most.
_PEOPLE_NEEDED = 250
# About as many counts as a reader takes from a map. It steers the choice of a cap.
_COUNTS_READ = 512
# A population in polygons is spread over about this many points.
_SCATTERED = 2**18
# Each cell's population is rounded at this digit of the whole.
_DIGITS = 10


def private_heatmap(
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
    window: Window | None = None,
    *,
    within: Mask | None = None,
    population: Prior | None = None,
) -> Heatmap:
    """The map. Without a `window`, in unit places, that holds most people, it may find its own.

    Accuracy: see `Heatmap`. How near the cells are to the truth is measured, not promised.
    """
    table = unrounded(table, parameters, terms["domain"])
    everyone, left = float(count.people), PARTS
    cutter, seen = Cutter.of(parameters, everyone), everyone
    total = Total(everyone, float(max(1 / count.epsilon, Fraction(1, UNITS))), cutter.noise / PARTS)
    if window is None:
        tree = Quadtree(table, [WHOLE], [everyone], left, parameters)
        if population is not None:
            guiding.start(tree, cutter, population)
        if band := _explore(tree, cutter, total if can_narrow(everyone, cutter) else None):
            window, left, seen = narrowed(table, band, everyone, int(tree.left.min()), parameters)
    if window is not None:
        # What is known already steers the first look, so no count is spent on the squares whole.
        tree = Quadtree(table, [WHOLE, window], [0, min(seen, everyone)], left, parameters)
        levels, parts = cutter.look(tree)
        tree.look(levels, np.maximum(parts, _FIRST_PARTS))
        _explore(tree, cutter, None)
        population = None if population is None else population.with_window(window)
    if population is None:
        tree.look(cutter.finish(tree), tree.left)
    else:
        trust = first_fit(tree.tiling, tree.counts, total, population).trust
        guiding.finish(tree, cutter, population, trust)
    fit = fitted(tree.tiling, tree.counts, total, population)
    made = _released(tree, fit.people, count, window, parameters, terms)
    if population is not None:
        at_risk = population.people(tree.tiling.edges)
        at_risk = at_risk.round(_DIGITS - math.ceil(math.log10(at_risk.sum())))
        made = replace(made, population=at_risk, layout=layout_of(tree.tiling, fit, population))
    if within is not None:
        made = replace(made, within=within)
        made = replace(made, people=moved_ashore(made.sketch).round(DECIMALS))
    return made


def people_needed(parameters: Parameters) -> int:
    """From about this many people up, a map shows more than where they are."""
    return math.ceil(_PEOPLE_NEEDED * parameters.changes / min(parameters.epsilon, Fraction(10)))


def _explore(tree: Quadtree, cutter: Cutter, watched: Total | None) -> Strip | None:
    """Look while that is worth it. Given a total, stop as soon as a thin band shows."""
    for _ in range(MOST_LOOKS):
        tiling, wary = tree.tiling, False
        if watched and tree.left.min() >= _FRESH_START and 1 < len(tiling) <= _MOST_WATCHED:
            people, sides = first_fit(tiling, tree.counts, watched).people, tiling.sides
            if people.sum() >= 1:
                places = stand_ins(tiling.lows, sides[:, None], people)
                if is_thin(band := narrowest_band(places), places):
                    return band
                side = math.exp(np.average(np.log(sides), weights=people))
                wary = may_be_thin(band, places, side)
        levels, parts = cutter.look(tree, wary)
        if not parts.any():
            break
        tree.look(levels, parts)
    return None


def _released(
    tree: Quadtree,
    people: Floats,
    total: Count,
    window: Window | None,
    parameters: Parameters,
    terms: Terms,
) -> Heatmap:
    people, last = people.round(DECIMALS), tree.counts[-1]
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
        precision=None if parameters.precision is None else np.array(parameters.precision),
        too_few=count < people_needed(parameters) / 2,
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return Forecast(people_needed(parameters))


def _check(domain: Domain, parameters: Parameters) -> None:
    ground.check_planar(domain, "a heat map")
    check_precision(domain, parameters)


def _given(
    domain: Domain, within: Mask | None = None, population: Population | None = None
) -> Algorithm[Heatmap]:
    prior = None
    if population is not None:
        places, people = population.scattered(_SCATTERED)
        prior = Prior.of(Window.of_box(domain.box).inward(places), people)
    if within is not None:
        prepare_mask(within, domain)
    return replace(HEATMAP, run=partial(private_heatmap, within=within, population=prior))


HEATMAP: Algorithm[Heatmap] = Algorithm(
    "heatmap",
    ("counting", "cap", "precision"),
    lambda _: _COUNTING,
    private_heatmap,
    _forecast,
    check=_check,
    needs=("cells",),
    prepare=surface.load_kernels,
    own_count=lambda made: (made.count, made.count_error),
    cells=_COUNTS_READ,
    given=_given,
)
