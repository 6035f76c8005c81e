"""A mask, drawn in by a hair, so that what is cut to it lies within it whatever floats do."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.grid import Grid
from dpwidth.terms.bounds import Domain


class Inland(NamedTuple):
    """An edge that the mask shares with the box stays, so that rows on the bounds are kept."""

    #: On the plane, and within the mask.
    area: Any
    #: In steps of the grid. `area` holds every row whose grid point is in it, even after its
    #: vertices are rounded to the grid.
    core: Any

    @staticmethod
    @lru_cache(maxsize=1)
    def of(mask: Any, domain: Domain) -> "Inland":
        """The last is kept, since a region and its map both ask for it."""
        grid, box = Grid(domain.box), ground.rectangle(domain)
        step, blur = float(grid.step), float(grid.blur)
        # An edge that is straight in degrees, or in a log column, strays from its chords.
        hair = blur + (ground.STRAY / 2 * grid.side if domain.plane or domain.log else 0)
        sea = (box - mask).buffer(hair, join_style="mitre")
        steps = shapely.transform(sea, lambda places: (places - grid.centre) / step)
        reach = np.add(grid.halves, 1)
        core = shapely.box(*-reach, *reach) - steps.buffer(2 * blur / step + 1, join_style="mitre")
        if core.is_empty:
            raise ValueError("within is too thin to hold a region in these bounds: narrow them")
        return Inland(ground.joined(box - sea), ground.joined(core))
