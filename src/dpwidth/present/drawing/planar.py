"""The main panel of any release of two columns, from its presenter's shapes and cells."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import PowerNorm
from shapely.plotting import patch_from_polygon

from dpwidth.present.drawing.style import BLUE, INK, ORANGE, View, key
from dpwidth.present.presenter import Presenter

_EDGES = {"area": ORANGE, "frame": BLUE, "contour": INK}


def draw(axes: Axes, shown: Presenter[Any]) -> None:
    view, seen = View.of(shown.release), []
    if (cells := shown.cells()) is not None:
        kept = cells.values >= cells.floor
        norm = PowerNorm(0.6, cells.floor, cells.values.max(initial=2 * cells.floor))
        corners = cells.corners[kept] / view.scale
        mesh = PolyCollection(list(corners), array=cells.values[kept], norm=norm, cmap="YlGnBu")
        axes.figure.colorbar(axes.add_collection(mesh), ax=axes, label=cells.label)
        seen.append(corners.reshape(-1, 2))
    for shape in shown.shapes():
        if shape.geometry.area:
            area = shapely.transform(shape.geometry, lambda points: points / view.scale)
            edge = _EDGES[shape.role]
            axes.add_patch(patch_from_polygon(area, fc="none", ec=edge, label=shape.label))
            seen.append(shapely.get_coordinates(area))
    view.dress(axes, (0, 1), np.concatenate(seen) if sum(map(len, seen)) else view.bounds.T)
    if axes.patches:
        key(axes)
