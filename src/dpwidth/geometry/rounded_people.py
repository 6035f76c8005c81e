"""A population in the user's own coordinates, and as it would be recorded if it were rounded."""

import numpy as np
import shapely

from dpwidth.geometry.population import Population
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# Points that fill this share of the crossings of their own rows and columns are a raster.
_FILLED, _FEWEST_CELLS = 0.1, 16
# Two coordinates are equal if they agree to this share of the points' extent.
_SAME = 2**-22
# Polygons become about so many points.
_SCATTERED = 300_000
# Rounding moves next to nobody out of a polygon that is so many steps across.
_WIDE = 10
# The middles of a cell's quarters, in sides from its own.
_QUARTERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]]) / 4


def own_bounds(domain: Domain) -> Floats:
    """The bounds, with longitudes that rise."""
    if (plane := domain.plane) is None:
        return np.array(domain.bounds)
    return np.array([[plane.west, plane.east], [plane.south, plane.north]])


def own_axes(places: Floats, domain: Domain) -> Floats:
    """The two columns of places on the plane, within `own_bounds`."""
    axes = domain.unprojected(places).T.copy()
    if domain.plane is not None:
        west = domain.plane.west - 1e-6
        axes[0] = (axes[0] - west) % 360 + west
    return axes


def is_raster(axes: Floats) -> bool:
    crossings = np.prod([len(_lines(axis)) for axis in axes], dtype=float)
    return bool(axes.shape[1] >= max(_FILLED * crossings, _FEWEST_CELLS))


def matters(precision: tuple[float, float], population: Population, domain: Domain) -> bool:
    """Whether rounding takes many people out of their polygon, or a point's from its zone."""
    if population.areas is None:
        return True
    cell = precision / np.ptp(own_bounds(domain), axis=1) * np.ptp(domain.box, axis=1)
    narrow = np.sqrt(shapely.area(population.areas)) < _WIDE * cell.max()
    return bool(population.people[narrow].sum() > population.people.sum() / _WIDE)


def as_rounded(
    population: Population, domain: Domain, precision: tuple[float, float]
) -> tuple[Floats, Floats, Floats]:
    """The rounded columns and their people, and the bounds of the rounding cells that are whole.

    A cell that reaches beyond the bounds has the cases of people who are not known, so it is left
    out.
    """
    places, people = population.scattered(_SCATTERED)
    axes, ends = own_axes(places, domain), own_bounds(domain)
    if population.areas is None and is_raster(axes):
        # A cell's middle may be a tie, which its cases would split.
        sides = [np.median(np.diff(own)) if len(own := _lines(axis)) > 1 else 0 for axis in axes]
        axes = (axes[:, :, None] + (_QUARTERS * np.c_[sides])[:, None]).reshape(2, -1)
        people = people.repeat(4) / 4
    for axis, own, step in zip(axes, ends, precision, strict=True):
        if step:
            axis[:] = np.rint(axis / step) * step
            first, last = (own / step + [0.5, -0.5]).round(6)
            own[:] = (np.ceil(first) - 0.5) * step, (np.floor(last) + 0.5) * step
    kept = ((ends[:, :1] <= axes) & (axes <= ends[:, 1:])).all(axis=0)
    return axes[:, kept], people[kept], ends


def _lines(values: Floats) -> Floats:
    values = np.sort(values)
    return np.asarray(values[np.diff(values, prepend=-np.inf) > _SAME * np.ptp(values)])
