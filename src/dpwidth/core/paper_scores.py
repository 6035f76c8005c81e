"""Hale and Sheffet's scores, as questions: does this leave out at most so many rows?

Each is the least, over a public set, of the rows outside a slab. So a row adds 0 or 1 to it.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from dpwidth import progress
from dpwidth.core import menu
from dpwidth.core.arguments import as_fraction, require
from dpwidth.core.holding import Holding
from dpwidth.geometry.cover import Vector, dot
from dpwidth.points.passes.extremes import every_row
from dpwidth.points.store import Points
from dpwidth.search.paper.descent import Fits
from dpwidth.search.paper.heights import Heights, Region
from dpwidth.search.paper.questions import offset_fits, tilt_fits
from dpwidth.search.paper.region import region_fits


def of_cover(holding: Holding, score: Any, widths: Any) -> list[Fits]:
    """For each direction, the question about any of the rising `widths`."""
    require(type(score) is menu.Cover and score.directions, "that is no score of a width")
    rows, size = _in_cube(holding, score.tau), holding.points.grid.dimension
    require(_vector(widths, len(widths))[0] > 0 and sorted(widths) == [*widths], "wrong widths")

    def fits(a: Vector, w: Fraction, allowed: int) -> bool:
        progress.report("finding the width")
        everywhere: Region = [(None, None)] * (size - 1)
        return region_fits(Heights.of(rows, w, a), everywhere, allowed)

    return [partial(fits, _unit(a, size)) for a in score.directions]


def of_cell(holding: Holding, score: Any, once: bool) -> Callable[[int], bool]:
    """The question about a cell. Unless it is asked `once`, a table is kept for other cells."""
    require(type(score) in (menu.Tilt, menu.Offset), "that is no score of a cell")
    rows, size = _in_cube(holding, score.tau), holding.points.grid.dimension
    cell: Any = [_vector(side, 2) for side in score.cell]
    require(all(low <= high for low, high in cell), "a cell is empty")
    if type(score) is menu.Offset:
        x, [length] = _vector(score.x, size), _vector((score.length,), 1)
        require(len(cell) == 1 and length >= 0, "an offset's cell or length is wrong")
        name = menu.Offset, *score[:-1]
        fits = holding.kept(name, lambda: offset_fits([dot(x, row) for row in rows], length))
        return partial(fits, cell)
    a, [w] = _unit(score.a, size), _vector((score.w,), 1)
    require(len(cell) == size - 1 and w > 0, "a tilt's cell or width is wrong")
    if once:
        return lambda allowed: region_fits(Heights.of(rows, w, a), cell, allowed)
    fits = holding.kept((menu.Tilt, *score[:-1]), lambda: tilt_fits(Heights.of(rows, w, a)))
    return partial(fits, cell)


def _in_cube(holding: Holding, tau: Fraction) -> list[Vector]:
    require(not holding.points.by_person, "the paper's scores need one row a person")
    tau = as_fraction(tau, Fraction(1, 2**66), 1)
    return holding.kept(tau, partial(_rounded, holding.points, tau))


def _rounded(points: Points, tau: Fraction) -> list[Vector]:
    half = max(points.grid.halves)
    return [
        tuple(round(Fraction(step + half, 2 * half) / tau) * tau for step in row)
        for row in every_row(points).points.tolist()
    ]


def _vector(value: Any, size: int) -> Vector:
    exact = type(value) is tuple and all(type(x) is Fraction for x in value)
    require(exact and len(value) == size > 0, "a vector must be of fractions")
    return tuple(value)


def _unit(value: Any, size: int) -> Vector:
    vector = _vector(value, size)
    require(dot(vector, vector) == 1, "a direction must have length 1")
    return vector
