"""The description: a box, a diameter and a count, which in 2-D comes from a heat map.

There a region and an outline follow, and the density is read off the heat map.
"""

import math
from dataclasses import replace
from fractions import Fraction
from operator import attrgetter
from typing import Any

import numpy as np

from dpwidth.maps import likeness  # noqa: F401 - A release would import it after the charge.
from dpwidth.maps.ground import check_planar
from dpwidth.maps.raster import tabulated
from dpwidth.maps.window import Window
from dpwidth.mechanisms import heatmap as mapping
from dpwidth.mechanisms.base import Forecast, Mechanism, own_count
from dpwidth.mechanisms.box import box_forecast, private_box
from dpwidth.mechanisms.count import Count, noisy_count
from dpwidth.mechanisms.diameter import private_diameter
from dpwidth.mechanisms.outline import OUTLINE_KERNELS, forecast_of, outline_of
from dpwidth.mechanisms.region import REGION_KERNELS, region_of
from dpwidth.points.grid import Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Box, Density, Description, Heatmap, Terms
from dpwidth.search.loading import DIAMETER_KERNELS, SLAB_KERNELS
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import DEFAULT_COVERAGE, Parameters, exact

#: Shares of ε and of β, in two dimensions and in any other number. Each column sums to 1.
PLANAR_SHARES = {
    "box": (Fraction(28, 100), Fraction(35, 100)),
    "diameter": (Fraction(8, 100), Fraction(20, 100)),
    "heatmap": (Fraction(32, 100), Fraction(15, 100)),
    "region": (Fraction(12, 100), Fraction(15, 100)),
    "outline": (Fraction(20, 100), Fraction(15, 100)),
}
OTHER_SHARES = {
    "count": (Fraction(5, 100), Fraction(1, 10)),
    "box": (Fraction(75, 100), Fraction(7, 10)),
    "diameter": (Fraction(20, 100), Fraction(1, 5)),
}

# The heat map's window goes beyond the box by this share of each side, at both ends. The box's
# edges then fall between cells.
_RIM = 1 / 6
_MOST_CELLS = 64
# The mean count of a density's cell, times the heat map's ε.
_PEOPLE_A_CELL = 10


def private_description(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Description:
    """All the shapes at once.

    Privacy: ε-DP, as the composition of steps whose shares sum to 1.
    Accuracy: with probability 1 - β every part keeps its own claim.
    """
    step = _steps(points.grid, parameters)
    box = private_box(points, step["box"], randomness, _resting(terms, step, "box"))
    own = _resting(terms, step, "diameter")
    diameter = private_diameter(points, replace(step["diameter"], coverage=None), randomness, own)
    parts: dict[str, Any] = {"outline": None, "density": None}
    if "count" in step:
        count = noisy_count(points, step["count"], randomness)
    else:
        count, parts = _planar(points, box, step, randomness, terms)
    shapes = [each for each in (box, parts["outline"], parts.get("region")) if each is not None]
    needed = _forecast(points.grid, parameters, None).people_needed
    return Description(
        count=count.people,
        count_error=count.error,
        box=box,
        diameter=diameter,
        coverage=box.coverage,
        min_coverage=box.coverage and min(each.min_coverage or 0.0 for each in shapes),
        too_few=2 * count.people < needed or count.people <= max(count.error, box.max_outside),
        **parts,
        **terms,
    )


def _planar(
    points: Points, box: Box, step: dict[str, Parameters], randomness: Randomness, terms: Terms
) -> tuple[Count, dict[str, Any]]:
    """The count, and the parts that need two columns."""

    def resting_on(*names: str) -> Terms:
        return _resting(terms, step, "box", "heatmap", *names)

    grid, mapped, own = points.grid, points, resting_on()
    sides = np.ptp(grid.box, axis=1)
    if not (mappable := _mappable(box.domain)):
        # These bounds can have no region. The density needs only a map of a square around them.
        own["domain"], sides = Domain.checked([(0, 1)] * 2), np.full(2, grid.side)
        mapped = points.moved(replace(grid, box=own["domain"].box), attrgetter("axes"))
    window = _window(box, grid.centre - sides / 2, sides)
    heatmap = mapping.private_heatmap(mapped, step["heatmap"], randomness, own, window)
    count = Count(heatmap.count, heatmap.count_error)
    # With fewer people a box may be a speck, or far too large.
    trusted = count.people >= box_forecast(points.grid, step["box"], count.people).people_needed
    near, own = box if trusted else None, resting_on("outline")
    outline = outline_of(points, count, step["outline"], randomness, own, near)
    density = _density(heatmap, box, step["heatmap"].epsilon, resting_on())
    region = None
    if mappable:
        coverage = step["region"].coverage or exact(DEFAULT_COVERAGE, "coverage")
        asked = replace(step["region"], coverage=coverage)
        region = region_of(heatmap, points, asked, randomness, resting_on("region"))
    return count, {"outline": outline, "density": density, "region": region}


def _steps(grid: Grid, parameters: Parameters) -> dict[str, Parameters]:
    return parameters.shares(PLANAR_SHARES if grid.dimension == 2 else OTHER_SHARES)


def _resting(terms: Terms, step: dict[str, Parameters], *names: str) -> Terms:
    """The terms of a part of a release, which rests on these steps alone."""
    epsilon, beta = (sum(getattr(step[n], each) for n in names) for each in ("epsilon", "beta"))
    return {**terms, "epsilon": float(epsilon), "beta": float(beta)}


def _mappable(domain: Domain) -> bool:
    try:
        check_planar(domain, "a region")
    except ValueError:
        return False
    return True


def _window(box: Box, low: Floats, sides: Floats) -> Window:
    """The box with its rim, where the rectangle with this corner and these sides is [0, 1]²."""
    edges = box.widths[:, None] * box.axes / sides
    corner = (box.low @ box.axes - low) / sides
    return Window(corner - _RIM * edges.sum(axis=0), (1 + 2 * _RIM) * edges)


def _density(heatmap: Heatmap, box: Box, epsilon: Fraction, terms: Terms) -> Density:
    """The heat map in equal cells of the box. It reads no rows."""
    cells = min(max(1, math.isqrt(heatmap.count * epsilon // _PEOPLE_A_CELL)), _MOST_CELLS)
    edges = (_RIM + np.linspace(0, 1, cells + 1)) / (1 + 2 * _RIM)
    people, variance = tabulated(heatmap.sketch, edges)
    counts, noise = np.rint(people).astype(np.int64), math.sqrt(variance.mean())
    return Density(counts=counts, noise=noise, box=box, too_few=heatmap.too_few, **terms)


def _forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    """The weakest of the box's promise and the outline's."""
    step = _steps(grid, parameters)
    box = box_forecast(grid, step["box"], people)
    likely = box.likely_outside or 0
    # A box says little once it may leave out half of the people.
    needed = 2 * likely if parameters.coverage is None else box.people_needed
    if grid.dimension != 2:
        return box._replace(people_needed=max(needed, 2))
    outline = forecast_of(step["outline"], people)
    needed = max(needed, outline.people_needed, mapping.people_needed(step["heatmap"]))
    return Forecast(needed, max(likely, outline.likely_outside or 0), None, box.resolution)


_KERNELS = (*SLAB_KERNELS, *DIAMETER_KERNELS, *REGION_KERNELS, *OUTLINE_KERNELS)
DESCRIBE = Mechanism("description", private_description, _forecast, _KERNELS, count=own_count)
