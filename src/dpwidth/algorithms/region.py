"""The region: a heat map proposes nested areas, one is chosen, and a certificate measures it."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import shapely

from dpwidth.algorithms import heatmap as mapping
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import certified, margin
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.rounding import check_precision
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry import ground, sketch  # noqa: F401 - A map would import it after the charge.
from dpwidth.geometry.ashore import prepare_mask
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.mask import Mask
from dpwidth.geometry.masking import Inland
from dpwidth.geometry.simpler import rounded, simpler
from dpwidth.geometry.window import Window
from dpwidth.releases import Heatmap, Region, Terms
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import DEFAULT_COVERAGE, Parameters

_COUNTING = Counting(free=Fraction(3, 10), paid=Fraction(1, 60), beta=Fraction(1, 8))
#: The heat map's least share of ε, and its share of β. The rest go to `region_of`.
MAP_SHARES = (Fraction(3, 5), Fraction(1, 7))
# That rest, in hundredths of ε, is _REST over the root of people × ε, and at least _LEAST_REST. So
# a crowd, whose share is easily measured, has more of ε for its map.
_REST, _LEAST_REST = 1400, 10
# A group that pays for its count takes that from the map, whose least share is then this.
_GROUP_MAP_SHARE = Fraction(54, 100)
# Of the rest, the level's share of ε. The certificates have what remains, and all of its β.
_LEVEL_SHARE = Fraction(7, 10)
# The same in a group with fewer people than this over that rest, whose promise would else be empty.
_SMALL_GROUP, _SMALL_LEVEL_SHARE = 200, Fraction(11, 20)
# Most levels leave out up to this many times the share that was asked, by the map's own account.
_NEAR, _NEAR_LEVELS, _FAR_LEVELS = 6, 400, 100
# A level is made as likely as its area to the minus this. Else, with few people, the many levels
# that add nothing but empty land would win.
_AREA_POWER = 2
# That stops at the area that holds this many scales of noise more than was asked, over e. Else a
# speck around a crowd on one point would win, however many people it lacked.
_AHEAD = 10
# Of the levels with less than this share of that area, all hold the same crowd, so one will do.
_SPECK = 1e-3
# To lose vertices the chosen area may grow by this share, if the map says that it then gains no
# more than the second share of the people, and the third of those to be left out.
_MOST_GROWTH, _MOST_ADDED, _ADDED_OF_LEFT_OUT = 0.015, 0.001, 0.02
# The last digit of a vertex is worth no more than this share of the area over its perimeter.
_LAST_DIGIT = 0.001
# However many people are off a mask, of those on it a region leaves out this part of the share that
# was asked. Else it would grow to all of the mask, in search of people who are not there.
_LEFT_ON_MASK = Fraction(1, 2)


def private_region(
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
    within: Mask | None = None,
    inland: Inland | None = None,
) -> Region:
    """A heat map, and its densest part that holds `parameters.coverage`. See `Region`."""
    first, rest = _stages(parameters, count.people)
    paid = count.epsilon * (parameters.adjacency == "add-remove")
    own = terms | {"epsilon": float(first.epsilon + paid), "beta": float(first.beta + count.beta)}
    heatmap = mapping.private_heatmap(table, count, first, own, within=within)
    return region_of(heatmap, table, count, rest, terms, inland)


def region_of(
    heatmap: Heatmap,
    table: PrivateTable,
    count: Count,
    parameters: Parameters,
    terms: Terms,
    inland: Inland | None = None,
) -> Region:
    """The region of a released map. `terms` should count the map's ε and β too.

    Accuracy: `Region`'s claim holds except with probability β, or if the map's count is wrong.
    """
    grid, (choosing, certifying) = table.grid, _steps(parameters, count.people)
    core = _core(heatmap, grid, *_chosen(heatmap, table, choosing, inland))
    area = _grown(core, heatmap, grid)
    if inland is not None:
        core, area = ground.joined(core & inland.core), ground.joined(area & inland.area)
        if core.is_empty:
            area, core = inland
    count = count._replace(people=heatmap.count, error=heatmap.count_error)
    promise = certified(table, menu.Areas([core.wkb]), count, certifying)
    _, vertices, (rings, polygons, _) = shapely.to_ragged_array([area])
    return Region(
        vertices=vertices,
        rings=rings.astype(np.int64),
        polygons=polygons.astype(np.int64),
        heatmap=heatmap,
        too_few=heatmap.too_few or heatmap.count < _people_needed(parameters) / 2,
        **promise,
        **terms,
    )


def _chosen(
    heatmap: Heatmap, table: PrivateTable, parameters: Parameters, inland: Inland | None
) -> tuple[Any, float]:
    """The level set that a private quantile chooses, in unit places, or none for everything; and
    the share of its area by which it may grow."""
    assert parameters.coverage is not None
    share = float(parameters.coverage)
    surface = heatmap.sketch.surface.smooth_at(share)
    levels, areas = surface.levels(_shares(share))
    ahead = min(_AHEAD * 2 / float(parameters.epsilon) / max(1, heatmap.count), (1 - share) / 2)
    _, [ample] = surface.levels(np.array([share + ahead]))
    first = max(0, int(areas.searchsorted(_SPECK * ample)) - 1)
    levels, areas = levels[first:], np.append(areas[first:], 1)

    box = _in_steps(table.grid)
    sheets = [(sheet.window.within(box).frame, *sheet[1:]) for sheet in surface.sheets]
    family, coverage = menu.LevelSets(sheets, levels), parameters.coverage
    prior = _AREA_POWER * np.log(np.maximum(areas, ample / math.e))
    if inland is None:
        chosen = table.select(parameters.epsilon, menu.Quantile(family, coverage), prior)
    else:
        mask, shares = menu.Areas([inland.core.wkb]), (coverage, 1 - _LEFT_ON_MASK * (1 - coverage))
        chosen = table.select_within(parameters.epsilon, family, mask, shares, prior)
    if chosen == len(levels):
        return [], 0
    # Near its edge the area has this share of the people in each share of itself.
    crowding = levels[chosen] * areas[chosen] / (surface.people or 1)
    added = min(_MOST_ADDED, _ADDED_OF_LEFT_OUT * (1 - share))
    return surface.above(levels[chosen]), added / max(crowding, added / _MOST_GROWTH)


def _stages(parameters: Parameters, people: float) -> tuple[Parameters, Parameters]:
    """The parameters of the map and of the rest, for a noisy or guessed number of people."""
    # A coverage near 1 leaves few people out, and is as hard to hit as if all were fewer.
    left_out = 1 - float(parameters.coverage or DEFAULT_COVERAGE)
    weight = people * float(parameters.epsilon) * min(1, left_out / (1 - DEFAULT_COVERAGE))
    hundredths = max(round(_REST / math.sqrt(max(weight, 1))), _LEAST_REST)
    least, beta = MAP_SHARES
    if parameters.in_group and parameters.adjacency == "add-remove":
        least = _GROUP_MAP_SHARE
    share = max(1 - Fraction(hundredths, 100), least)
    return parameters.share(share, beta), parameters.share(1 - share, 1 - beta)


def _steps(parameters: Parameters, people: int) -> tuple[Parameters, Parameters]:
    """The parameters of the calibration and of the certificate."""
    small = parameters.in_group and people * parameters.epsilon < _SMALL_GROUP
    share = _SMALL_LEVEL_SHARE if small else _LEVEL_SHARE
    return parameters.share(share, Fraction(0)), parameters.share(1 - share, Fraction(1))


def _shares(coverage: float) -> Floats:
    """The rising shares of the map that the levels hold."""
    near = max(0, 1 - _NEAR * (1 - coverage))
    far = np.linspace(0, near, _FAR_LEVELS + 1)[1:-1] if near else np.zeros(0)
    return np.concatenate([far, np.linspace(near, 1, _NEAR_LEVELS + 1)[1:]])


def _in_steps(grid: Grid) -> Window:
    """The box in steps of the grid, and one step more, since rounding can put a row beyond it."""
    sides = np.ptp(grid.box, axis=1) / grid.side * grid.steps + 2
    return Window(-sides / 2, np.diag(sides))


def _core(heatmap: Heatmap, grid: Grid, polygons: Any, growth: float) -> Any:
    """Polygons in unit places, as one simpler area in steps of the grid; or else the bounds."""
    box = _in_steps(grid)
    bounds = shapely.transform(ground.footprint(heatmap.domain), heatmap.sketch.box.inward)
    bounds, area = (ground.joined(shapely.transform(a, box.outward)) for a in (bounds, polygons))
    area = ground.clipped(simpler(area, growth), bounds)
    return bounds if area.is_empty else area


def _grown(core: Any, heatmap: Heatmap, grid: Grid) -> Any:
    """An area on the plane that holds every row whose grid point is in `core`."""
    step, blur = float(grid.step), float(grid.blur)
    unit = min(_LAST_DIGIT * core.area / core.length * step, ground.STRAY * grid.side)
    # The pass rounds the vertices of `core`, which moves an edge by under a step.
    grown = rounded(core, grid, 2 * blur + step, max(unit, blur))
    return ground.clipped(grown, ground.rectangle(heatmap.domain))


def _people_needed(parameters: Parameters) -> int:
    """The people of whom the level's noise, 2/ε, is two in a hundred."""
    return math.ceil(100 / min(parameters.epsilon * _LEVEL_SHARE, Fraction(1)))


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    first, rest = _stages(parameters, 0)
    needed = max(mapping.people_needed(first), _people_needed(rest))
    _, rest = _stages(parameters, guess := min(people or needed, 2**53))
    return Forecast(needed, likely_outside=margin(_steps(rest, guess)[1]))


def _given(domain: Domain, within: Mask | None = None) -> Algorithm[Region]:
    if within is None:
        return REGION
    inland = Inland.of(within.area, domain)
    prepare_mask(within, domain)
    return replace(REGION, run=partial(private_region, within=within, inland=inland))


def _check(domain: Domain, parameters: Parameters) -> None:
    ground.check_planar(domain, "a region")
    check_precision(domain, parameters)


REGION: Algorithm[Region] = Algorithm(
    "region",
    ("coverage", "precision"),
    lambda parameters: _COUNTING.published() if parameters.in_group else _COUNTING,
    private_region,
    _forecast,
    check=_check,
    needs=(*mapping.HEATMAP.needs, "level_sets"),
    prepare=mapping.HEATMAP.prepare,
    needs_coverage=True,
    own_count=lambda made: (made.heatmap.count, made.heatmap.count_error),
    given=_given,
)
