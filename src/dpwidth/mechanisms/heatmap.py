"""The heat map: a count, then a survey of the bounds, in a window if the data prove thin."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.maps import surface
from dpwidth.maps.band import Band, stand_ins, thin_band
from dpwidth.maps.fit import Reading
from dpwidth.maps.noise import reach
from dpwidth.maps.window import WHOLE, Window
from dpwidth.mechanisms.base import Forecast, Mechanism, own_count
from dpwidth.mechanisms.cutting import MOST_LOOKS, Cutter
from dpwidth.mechanisms.narrowing import can_narrow, narrowed
from dpwidth.mechanisms.survey import PARTS, Survey
from dpwidth.points.grid import Grid
from dpwidth.points.passes import cells
from dpwidth.points.passes.extremes import count_people
from dpwidth.points.passes.shares import UNITS
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import scale_for
from dpwidth.releases import Heatmap, Terms
from dpwidth.releases.heatmap import DECIMALS
from dpwidth.search.loading import Kernels
from dpwidth.terms.parameters import Parameters

# The parts of ε for the first count of everyone, and for that of each square beside a window.
_COUNT_PARTS = 2
# A survey starts afresh in a window only while every place has this many parts left.
_FRESH_START = 55
# With fewer people than this many scales of noise, a map has a dozen cells at most.
_PEOPLE_NEEDED = 250

HEATMAP_KERNELS = (Kernels(cells.load_kernels, beside_rows=True), Kernels(surface.load_kernels))


def private_heatmap(
    points: Points,
    parameters: Parameters,
    randomness: Randomness,
    terms: Terms,
    window: Window | None = None,
    total: Reading | None = None,
) -> Heatmap:
    """The map. A `window`, in unit places, must be public or released; else it may find its own.

    A `total` from `count_everyone`, at this ε or less, takes the place of the map's own count.

    Privacy: ε-DP, the count included. At every place, any histograms that narrow a window and the
    surveys use all the parts that the count leaves, and no more.
    The proof is in docs/theory/maps.md.
    Accuracy: see `Heatmap`. How near the cells are to the truth is measured, not promised.
    """
    total = count_everyone(points, parameters, randomness) if total is None else total
    census = cells.Census(points, [WHOLE] if window is None else [WHOLE, window])
    parts = PARTS - _count_parts(parameters)[1]
    survey = Survey(census, 1 + (window is not None), parts, parameters, randomness)
    everyone = max(0.0, float(total.people[0]))
    cutter = Cutter.of(parameters, everyone)
    if window is None:
        survey.take_in(total)
        if band := _explore(survey, cutter, watch=can_narrow(everyone, cutter)):
            left = int(survey.left.min())
            window, left = narrowed(points, band, everyone, left, parameters, randomness)
            survey = Survey(cells.Census(points, [WHOLE, window]), 2, left, parameters, randomness)
    if window is not None:
        survey.look(np.zeros(2, np.int64), np.full(2, _COUNT_PARTS))
        _explore(survey, cutter, watch=False)
    survey.look(cutter.finish(survey.tiling, survey.people(), survey.left), survey.left)
    return _released(survey, total, window, parameters, terms)


def count_everyone(points: Points, parameters: Parameters, randomness: Randomness) -> Reading:
    """The first step of a map at this ε: the number of people, as a reading of the whole box."""
    scale = scale_for(parameters.epsilon * Fraction(_count_parts(parameters)[0], PARTS), UNITS)
    noisy = count_people(points, points.rows) * UNITS + randomness.laplaces(1, scale)
    top = np.zeros(1, np.int64)
    return Reading(top, top, noisy / UNITS, np.array([scale / UNITS]))


def people_needed(parameters: Parameters) -> int:
    """From about this many people up, a map shows more than where they are."""
    return math.ceil(_PEOPLE_NEEDED * parameters.changes / min(parameters.epsilon, Fraction(10)))


def _count_parts(parameters: Parameters) -> tuple[int, int]:
    """The parts that the count of everyone uses, and those that the cells go without for it.

    Cells that hide two changes cost only half of ε when there is one, and two leave the count as
    it is. So where replacing is protected, the count has that other half for nothing.
    """
    return (PARTS // 2, 0) if parameters.changes == 2 else (_COUNT_PARTS, _COUNT_PARTS)


def _explore(survey: Survey, cutter: Cutter, watch: bool) -> Band | None:
    """Look while that is worth it. With `watch`, stop as soon as a thin band shows."""
    for _ in range(MOST_LOOKS):
        people, tiling = survey.people(), survey.tiling
        watch = watch and survey.left.min() >= _FRESH_START and people.sum() >= 1
        if watch and (band := thin_band(stand_ins(tiling.lows, tiling.sides[:, None], people))):
            return band
        # Noise may have hidden a village, and an empty place has parts to spare.
        levels, parts = cutter.look(tiling, people + survey.noise, survey.left)
        if not parts.any():
            break
        survey.look(levels, parts)
    return None


def _released(
    survey: Survey, total: Reading, window: Window | None, parameters: Parameters, terms: Terms
) -> Heatmap:
    people, last = survey.people(), survey.readings[-1]
    if window is not None and people.any() and total.noise[0] < np.linalg.norm(last.noise):
        # Two squares have no common root, at which the fit could take the count in.
        people = people * (max(total.people[0], 0) / people.sum())
    people = people.round(DECIMALS)
    count = round(people.sum())
    error = min(
        abs(count - each.people.sum()) + reach(each.noise, float(parameters.beta) / 4)
        for each in (total, last)
    )
    return Heatmap(
        count=count,
        count_error=math.ceil(error),
        window=None if window is None else np.vstack(window),
        depths=survey.tiling.depths,
        people=people,
        noisy=last.people.round(DECIMALS),
        noise=np.ceil(last.noise * 10**DECIMALS) / 10**DECIMALS,
        too_few=count < people_needed(parameters) / 2,
        **terms,
    )


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return Forecast(people_needed(parameters))


HEATMAP = Mechanism("heatmap", private_heatmap, _forecast, HEATMAP_KERNELS, count=own_count)
