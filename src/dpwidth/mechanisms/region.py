"""The region: a heat map proposes nested areas, one is chosen, and a certificate measures it."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
import shapely

from dpwidth.maps import ground, sketch  # noqa: F401 - A map would import it after the charge.
from dpwidth.maps.window import Window
from dpwidth.mechanisms import heatmap as mapping
from dpwidth.mechanisms.base import Forecast, Mechanism, own_count
from dpwidth.mechanisms.calibration import calibrate, surplus
from dpwidth.mechanisms.certificate import certify_outside, certify_share, margin, share_left
from dpwidth.mechanisms.count import Count
from dpwidth.points.grid import Grid
from dpwidth.points.passes import levels as passes
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Heatmap, Region, Terms
from dpwidth.search.loading import Kernels
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import DEFAULT_COVERAGE, Parameters

#: The heat map's least share of ε, and its share of β. The rest go to `region_of`.
MAP_SHARES = (Fraction(3, 5), Fraction(1, 4))
# That rest, in hundredths of ε, is _REST over the root of people × ε, and at least _LEAST_REST. So
# a crowd, whose share is easily measured, has more of ε for its map.
_REST, _LEAST_REST = 1400, 10
# Of the rest, the level's share of ε. The certificates have what remains, and all of its β.
_LEVEL_SHARE = Fraction(7, 10)
# Most levels leave out up to this many times the share that was asked, by the map's own account.
_NEAR, _NEAR_LEVELS, _FAR_LEVELS = 6, 400, 100
# A level is made as likely as its area to the minus this. Else, with few people, the many levels
# that add nothing but empty land would win.
_AREA_POWER = 2

REGION_KERNELS = (*mapping.HEATMAP_KERNELS, Kernels(passes.load_kernels, beside_rows=True))


def private_region(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Region:
    """A heat map, and its densest part that holds `parameters.coverage`.

    Privacy: ε-DP, as the composition of two steps whose shares sum to 1. The shares follow from
    the map's own noisy count, which is made first. The proof is in docs/theory/maps.md.
    Accuracy: see `Region`.
    """
    total = mapping.count_everyone(points, parameters.share(*MAP_SHARES), randomness)
    first, rest = _stages(parameters, float(total.people[0]))
    own = terms | {"epsilon": float(first.epsilon), "beta": float(first.beta)}
    heatmap = mapping.private_heatmap(points, first, randomness, own, total=total)
    return region_of(heatmap, points, rest, randomness, terms)


def region_of(
    heatmap: Heatmap, points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Region:
    """The region of a released map. `terms` should count the map's ε and β too.

    Privacy: ε-DP given the map, as the composition of a calibration and certificates whose shares
    sum to 1. The proof is in docs/theory/maps.md.
    Accuracy: `Region`'s claim holds except with probability β, or if the map's count is wrong.
    """
    coverage, grid = parameters.coverage, points.grid
    assert coverage is not None
    surface = heatmap.sketch.surface.smooth_at(float(coverage))
    levels, areas = surface.levels(_shares(float(coverage)))
    held = np.cumsum(passes.units_by_level(points, surface, levels, _in_steps(grid)))
    prior = _AREA_POWER * np.log(np.append(areas, 1))
    choosing, certifying = _steps(parameters, points.by_person)
    chosen = calibrate(surplus(held, held[-1], coverage), choosing, randomness, prior)

    core = _core(heatmap, grid, surface.above(levels[chosen]) if chosen < len(levels) else [])
    outside, count = passes.Outside.of(core), Count(heatmap.count, heatmap.count_error)
    max_outside = certify_outside(points, outside, certifying, randomness)
    min_coverage = share_left(max_outside, count, coverage)
    if points.by_person:
        share = certify_share(points, outside, count, certifying, randomness)
        min_coverage = max(min_coverage, share)

    _, vertices, (rings, polygons, _) = shapely.to_ragged_array([_grown(core, heatmap, grid)])
    return Region(
        vertices=vertices,
        rings=rings.astype(np.int64),
        polygons=polygons.astype(np.int64),
        max_outside=max_outside,
        coverage=float(coverage),
        min_coverage=min_coverage,
        heatmap=heatmap,
        too_few=heatmap.too_few or heatmap.count < _people_needed(parameters) / 2,
        **terms,
    )


def _stages(parameters: Parameters, people: float) -> tuple[Parameters, Parameters]:
    """The parameters of the map and of the rest, for a noisy or guessed number of people."""
    # A coverage near 1 leaves few people out, and is as hard to hit as if all were fewer.
    left_out = 1 - float(parameters.coverage or DEFAULT_COVERAGE)
    weight = people * float(parameters.epsilon) * min(1, left_out / (1 - DEFAULT_COVERAGE))
    hundredths = max(round(_REST / math.sqrt(max(weight, 1))), _LEAST_REST)
    share, beta = max(1 - Fraction(hundredths, 100), MAP_SHARES[0]), MAP_SHARES[1]
    return parameters.share(share, beta), parameters.share(1 - share, 1 - beta)


def _steps(parameters: Parameters, by_person: bool) -> tuple[Parameters, Parameters]:
    """The parameters of the calibration and of each certificate. People need two of those."""
    each = Fraction(1, 1 + by_person)
    certifying = parameters.share((1 - _LEVEL_SHARE) * each, each)
    return parameters.share(_LEVEL_SHARE, Fraction(0)), certifying


def _shares(coverage: float) -> Floats:
    """The rising shares of the map that the levels hold."""
    near = max(0, 1 - _NEAR * (1 - coverage))
    far = np.linspace(0, near, _FAR_LEVELS + 1)[1:-1] if near else np.empty(0)
    return np.concatenate([far, np.linspace(near, 1, _NEAR_LEVELS + 1)[1:]])


def _in_steps(grid: Grid) -> Window:
    """The box in steps of the grid, and one step more, since rounding can put a row beyond it."""
    sides = np.ptp(grid.box, axis=1) / grid.side * grid.steps + 2
    return Window(-sides / 2, np.diag(sides))


def _core(heatmap: Heatmap, grid: Grid, polygons: Any) -> Any:
    """Polygons in unit places, as one area in steps of the grid; or if none, all the bounds."""
    box = _in_steps(grid)
    bounds = shapely.transform(ground.footprint(heatmap.domain), heatmap.sketch.box.inward)
    bounds, area = (ground.joined(shapely.transform(a, box.outward)) for a in (bounds, polygons))
    area = ground.clipped(area, bounds)
    return bounds if area.is_empty else area


def _grown(core: Any, heatmap: Heatmap, grid: Grid) -> Any:
    """An area on the plane that holds every row whose grid point is in `core`."""
    grown = core.buffer(2 * float(grid.blur / grid.step), join_style="mitre")
    placed = shapely.transform(grown, lambda steps: grid.centre + steps * float(grid.step))
    return ground.clipped(ground.joined(placed), ground.rectangle(heatmap.domain))


def _people_needed(parameters: Parameters) -> int:
    """The people of whom the level's noise, 2/ε, is two in a hundred."""
    return math.ceil(100 / min(parameters.epsilon * _LEVEL_SHARE, Fraction(1)))


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    first, rest = _stages(parameters, 0)
    needed = max(mapping.people_needed(first), _people_needed(rest))
    _, rest = _stages(parameters, min(people or needed, 2**53))
    return Forecast(needed, likely_outside=margin(_steps(rest, by_person=False)[1]))


REGION = Mechanism(
    "region", private_region, _forecast, REGION_KERNELS, count=lambda made: own_count(made.heatmap)
)
