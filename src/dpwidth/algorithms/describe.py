"""The description: a count, a box and a diameter, and in 2-D an outline, a heat map and a region.

There the diameter is read off the other shapes, and the density off the heat map. From three
columns up it has an ellipsoid and a distribution: see `describe_solid`.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from dpwidth.algorithms import heatmap as mapping
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.box import BOX, box_forecast, private_box
from dpwidth.algorithms.box.growth import TOGETHER
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.describe_solid import solid_forecast, solid_parts
from dpwidth.algorithms.diameter import private_diameter
from dpwidth.algorithms.distribution import DISTRIBUTION
from dpwidth.algorithms.outline import OUTLINE, outline_forecast, people_needed, private_outline
from dpwidth.algorithms.region import REGION, region_of
from dpwidth.core import PrivateTable
from dpwidth.geometry import likeness, relations  # noqa: F401 - Else imported after the charge.
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.ground import check_planar
from dpwidth.geometry.raster import tabulated
from dpwidth.geometry.window import Window
from dpwidth.releases import Box, Density, Description, Diameter, Heatmap, Outline, Terms
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import DEFAULT_COVERAGE, Parameters, exact

_COUNTING = Counting(free=Fraction(18, 100), paid=Fraction(1, 20), beta=Fraction(1, 10))
#: Shares of ε and of β, in two dimensions and in one. Each column sums to 1.
PLANAR_SHARES = {
    "outline": (Fraction(35, 100), Fraction(2, 5)),
    "heatmap": (Fraction(47, 100), Fraction(1, 5)),
    "region": (Fraction(18, 100), Fraction(2, 5)),
}
LINE_SHARES = {
    "box": (Fraction(4, 5), Fraction(3, 4)),
    "diameter": (Fraction(1, 5), Fraction(1, 4)),
}
# In 2-D the box comes first. It gives the proportions, and starts the outline, whose own search is
# slow to find very thin data. It gets ε of this over the number of people, within these shares.
_BOX_EVIDENCE, _BOX_SHARES, _BOX_BETA = 3000, (Fraction(1, 10), Fraction(1, 3)), Fraction(2, 5)
# With under this many people over its ε a box would have too few, so none is sought.
_LEAST_BOX_EVIDENCE = 300
# From this ratio of its sides up, a box is a better start than the outline's own search. So is
# one that leaves out no more than the second share of the people.
_THIN, _NEARLY_NOBODY = 8, 0.02
# The heat map's window goes beyond the box by this share of each side, at both ends. The box's
# edges then fall between cells.
_RIM = 1 / 6
_MOST_CELLS = 64
# The mean count of a density's cell, times the heat map's ε.
_PEOPLE_A_CELL = 10


def private_description(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Description:
    """All the shapes at once. With probability 1 - β every part keeps its own claim."""
    parts = {1: _line, 2: _planar}.get(table.grid.dimension, _solid)(
        table, count, parameters, terms
    )
    box: Box = parts["box"]
    shapes = [box, *filter(None, map(parts.get, ("outline", "region", "ellipsoid")))]
    needed = _forecast(table.grid, parameters, None).people_needed
    return Description(
        coverage=box.coverage,
        min_coverage=box.coverage and min(each.min_coverage or 0.0 for each in shapes),
        too_few=box.too_few
        or 2 * parts["count"] < needed
        or parts["count"] <= parts["count_error"],
        **parts,
        **terms,
    )


def _line(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> dict[str, Any]:
    boxing, measuring = parameters.shares(LINE_SHARES).values()
    measuring = replace(measuring, coverage=None)
    return {
        "count": count.people,
        "count_error": count.error,
        "box": private_box(table, count, boxing, _resting(terms, count, boxing)),
        "diameter": private_diameter(table, count, measuring, _resting(terms, count, measuring)),
        "outline": None,
        "density": None,
    }


def _solid(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> dict[str, Any]:
    counted = {"count": count.people, "count_error": count.error, "outline": None, "density": None}
    return counted | solid_parts(table, count, parameters, partial(_resting, terms, count))


def _planar(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> dict[str, Any]:
    boxing, step = _planar_steps(parameters, count.people)
    box, before = None, [step["outline"]]
    if boxing is not None:
        box = private_box(table, count, boxing, _resting(terms, count, boxing))
        before.append(boxing)
    own = _resting(terms, count, *before)
    outline = private_outline(table, count, step["outline"], own, _as_start(box, count))
    # An outline needs fewer people than a box does.
    box = outline.box if box is None or box.too_few else box
    diameter = _diameter(box, outline, own)
    # The outline's rectangle keeps the corners that the box may cut off.
    frame = box if outline.too_few else outline.box

    before.append(step["heatmap"])
    grid, mapped, own = table.grid, table, _resting(terms, count, *before)
    sides, square = np.ptp(grid.box, axis=1), own.copy()
    if not (mappable := _mappable(box.domain)):
        # These bounds can have no region. The density needs only a map of a square around them.
        square["domain"], sides = Domain.checked([(0, 1)] * 2), np.full(2, grid.side)
        mapped = table.mapped(np.eye(2), np.array(square["domain"].box))
    window = _window(frame, grid.centre - sides / 2, sides)
    heatmap = mapping.private_heatmap(mapped, count, step["heatmap"], square, window)
    region = None
    if mappable:
        share = parameters.coverage or exact(DEFAULT_COVERAGE, "coverage")
        asked = replace(step["region"], coverage=share)
        region = region_of(heatmap, table, count, asked, _resting(terms, count, *before, asked))
    return {
        "count": heatmap.count,
        "count_error": heatmap.count_error,
        "box": box,
        "diameter": diameter,
        "outline": outline,
        "density": _density(heatmap, frame, step["heatmap"].epsilon, own),
        "region": region,
    }


def _as_start(box: Box | None, count: Count) -> Box | None:
    if box is None:
        return None
    thin = box.growth <= TOGETHER and box.widths[1] >= _THIN * box.widths[0]
    ample = box.max_outside <= _NEARLY_NOBODY * count.people and not box.too_few
    return box if thin or ample else None


def _planar_steps(
    parameters: Parameters, people: int
) -> tuple[Parameters | None, dict[str, Parameters]]:
    """The parameters of the box and of the rest, for a noisy or guessed number of people."""
    wanted = Fraction(math.ceil(1000 * _BOX_EVIDENCE / (max(1, people) * parameters.epsilon)), 1000)
    share = min(max(wanted, _BOX_SHARES[0]), _BOX_SHARES[1])
    if people * parameters.epsilon * share < _LEAST_BOX_EVIDENCE:
        return None, parameters.shares(PLANAR_SHARES)
    rest = parameters.share(1 - share, 1 - _BOX_BETA)
    return parameters.share(share, _BOX_BETA), rest.shares(PLANAR_SHARES)


def _resting(terms: Terms, count: Count, *steps: Parameters) -> Terms:
    """The terms of a part of a release, which rests on the count and on these steps alone."""
    epsilon = float(count.epsilon + sum(step.epsilon for step in steps))
    beta = float(count.beta + sum(step.beta for step in steps))
    return {**terms, "epsilon": min(epsilon, terms["epsilon"]), "beta": beta}


def _diameter(box: Box, outline: Outline, terms: Terms) -> Diameter:
    """That of the shorter shape. With this resolution it claims nothing about the best length."""
    shapes: list[tuple[Floats, Box | Outline]] = [(box.corners, box), (outline.vertices, outline)]
    lengths = [float(np.hypot(*(corners[:, None] - corners).T).max()) for corners, _ in shapes]
    length, (_, shape) = min(lengths), shapes[int(np.argmin(lengths))]
    promise: dict[str, Any] = {"max_outside": shape.max_outside, "too_few": shape.too_few}
    return Diameter(diameter=length, resolution=length, **promise, **terms)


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
    """The box's promise, and in 2-D the weaker of it and the outline's."""
    if grid.dimension > 2:
        return solid_forecast(grid, parameters, people)
    if grid.dimension == 1:
        return box_forecast(grid, parameters.share(*LINE_SHARES["box"]), people)
    _, step = _planar_steps(parameters, 0)
    needed = max(people_needed(step["outline"]), mapping.people_needed(step["heatmap"]))
    boxing, step = _planar_steps(parameters, guess := min(people or needed, 2**53))
    likely = outline_forecast(grid, step["outline"], guess).likely_outside or 0
    if boxing is None:
        return Forecast(needed, likely)
    box = box_forecast(grid, boxing, guess)
    return Forecast(needed, max(likely, box.likely_outside or 0), None, box.resolution)


def _prepare() -> None:
    REGION.prepare()
    DISTRIBUTION.prepare()


DESCRIBE = Algorithm(
    "description",
    BOX.takes,
    lambda _: _COUNTING,
    private_description,
    _forecast,
    needs=(*BOX.needs, "longest", *REGION.needs, *OUTLINE.needs, *DISTRIBUTION.needs),
    prepare=_prepare,
    own_count=lambda made: (made.count, made.count_error),
)
