"""The kernels that each search needs, and how to load them before anything is charged.

Each set is loaded by a rehearsal on the corners of a square or a cube, once in a process.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from dpwidth import progress
from dpwidth.points.grid import Grid
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.search.advice import first_rows
from dpwidth.search.diameter.lengths import Lengths
from dpwidth.search.slab import Search
from dpwidth.search.slab.advice import SIFTED_FROM


def _corners(dimension: int) -> MemoryPoints:
    axes = np.array(list(product((-4, 4), repeat=dimension)), np.int32).T.copy()
    return MemoryPoints.of(Grid(((-1.0, 1.0),) * dimension, steps=8, reach=2), [Block(axes, None)])


_CORNERS = _corners(2)
# Too thin for the square, so that a search must look at every direction to say so.
_THIN = Fraction(1)


class Kernels(NamedTuple):
    """`load` loads them in the process that calls it. It sees no rows and draws nothing."""

    load: Callable[[], None]
    #: Whether they run where the rows are, which may be on other machines.
    beside_rows: bool = False
    #: The fewest columns that need them.
    columns: int = 1


def _rehearsal(run: Callable[[], object]) -> Callable[[], None]:
    @cache
    def load() -> None:
        with progress.watching(lambda news: None):
            run()

    return load


def _load_passes() -> None:
    """A plain function, which a worker finds by its name."""
    _passes()


_passes = _rehearsal(lambda: first_rows(_CORNERS, 1))
_width = _rehearsal(lambda: Search(_CORNERS).fits(_THIN, 0))
_sifting = _rehearsal(lambda: Search(_corners(SIFTED_FROM)).fits(_THIN, 0))
_position = _rehearsal(lambda: Search(_CORNERS).envelope(_THIN, Fraction(1, 2), 2))
_tallies = _rehearsal(lambda: Search(_corners(SIFTED_FROM)).envelope(_THIN, Fraction(1, 2), 2))
_diameter = _rehearsal(lambda: Lengths(_CORNERS, reach=2).first_fit([_THIN], [1]))

#: For `extremes` and `outermost`.
PASS_KERNELS = (Kernels(_load_passes, beside_rows=True),)
#: For `Search.first_fit` and `Search.fits`.
WIDTH_KERNELS = (*PASS_KERNELS, Kernels(_width), Kernels(_sifting, columns=SIFTED_FROM))
#: For all of `Search`.
SLAB_KERNELS = (*WIDTH_KERNELS, Kernels(_position), Kernels(_tallies, columns=SIFTED_FROM))
#: For `Lengths`.
DIAMETER_KERNELS = (*PASS_KERNELS, Kernels(_diameter))
