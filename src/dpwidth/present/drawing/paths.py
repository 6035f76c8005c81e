"""From Shapely's geometries to Matplotlib's paths."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from dpwidth.terms.arrays import Floats

#: Given where segments start and end, which of them are cuts and no true edges.
Seams = Callable[[Floats, Floats], NDArray[np.bool_]]


class Trace(NamedTuple):
    """What is filled, and what is stroked."""

    inside: Path
    edge: Path

    @classmethod
    def of(cls, geometries: Any, seams: Seams | None = None) -> "Trace":
        """The polygons and lines among one geometry or an array of them."""
        parts = shapely.get_parts(shapely.get_parts(geometries))
        sizes = shapely.get_dimensions(parts)
        # Matplotlib leaves a hole only where a ring runs against the one around it.
        rings = shapely.get_rings(shapely.orient_polygons(parts[sizes == 2]))
        return cls(_path(rings), _path(np.concatenate([rings, parts[sizes == 1]]), seams))

    def moved(self, move: Callable[[Floats], Floats]) -> "Trace":
        return Trace(*(Path(move(np.asarray(path.vertices)), path.codes) for path in self))

    def fill(self, axes: Axes, **looks: Any) -> None:
        # Unlike add_patch, this does not walk every segment to find limits that are set anyway.
        axes.add_artist(PathPatch(self.inside, linewidth=0, edgecolor="none", **looks))

    def stroke(self, axes: Axes, **looks: Any) -> None:
        axes.add_artist(PathPatch(self.edge, fill=False, joinstyle="round", **looks))


def _path(lines: Any, seams: Seams | None = None) -> Path:
    points, owners = shapely.get_coordinates(lines, return_index=True)
    lifted = np.diff(owners, prepend=-1) != 0
    if seams is not None:
        lifted[1:] |= seams(points[:-1], points[1:])
    return Path(points, np.where(lifted, Path.MOVETO, Path.LINETO))
