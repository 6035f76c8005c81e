"""The kernels that each search needs, and how to load them before anything is charged.

Each set is loaded by a run on the corners of a square or a cube, once in a process.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from dpwidth import progress
from dpwidth.geometry.grid import Grid
from dpwidth.points.store import Block, MemoryPoints, Points
from dpwidth.search.advice import first_rows
from dpwidth.search.slab import Search
from dpwidth.search.slab.advice import SIFTED_FROM


def _corners(dimension: int) -> MemoryPoints:
    axes = np.array(list(product((-4, 4), repeat=dimension)), np.int32).T.copy()
    return MemoryPoints.of(Grid(((-1.0, 1.0),) * dimension, steps=8, reach=2), [Block(axes, None)])


_CORNERS = _corners(2)
# Too thin for the square, so that a search must look at every direction to say so.
_THIN = Fraction(1)


def _once(run: Callable[[], object]) -> Callable[[], None]:
    @cache
    def load() -> None:
        with progress.watching(lambda news: None):
            run()

    return load


def _load_passes() -> None:
    """A plain function, which a worker finds by its name."""
    _passes()


_passes = _once(lambda: first_rows(_CORNERS, 1))
_width = _once(lambda: Search(_CORNERS).fits(_THIN, 0))
_sifting = _once(lambda: Search(_corners(SIFTED_FROM)).fits(_THIN, 0))
_position = _once(lambda: Search(_CORNERS).envelope(_THIN, Fraction(1, 2), 2))
_tallies = _once(lambda: Search(_corners(SIFTED_FROM)).envelope(_THIN, Fraction(1, 2), 2))


@_once
def _diameter() -> None:
    from dpwidth.search.diameter.lengths import Lengths

    Lengths(_CORNERS, reach=2).first_fit([_THIN], [1])


def load_passes(points: Points) -> None:
    """For `extremes` and `outermost`, which run where the rows are."""
    points.prepare(_load_passes)


def load_width(points: Points) -> None:
    """For `Search.first_fit` and `Search.fits`."""
    load_passes(points)
    _width()
    if points.grid.dimension >= SIFTED_FROM:
        _sifting()


def load_slab(points: Points) -> None:
    """For all of `Search`."""
    load_width(points)
    _position()
    if points.grid.dimension >= SIFTED_FROM:
        _tallies()


def load_diameter(points: Points) -> None:
    """For `Lengths`."""
    load_passes(points)
    _diameter()
