"""A slab in words, and as a strip across the bounds."""

import math
from typing import TYPE_CHECKING

import numpy as np

from dpwidth.present import words
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Slab
from dpwidth.releases.description import length_text
from dpwidth.terms.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class SlabPresenter(Presenter[Slab]):
    single_feature = True

    def found(self) -> list[str]:
        slab = self.release
        if slab.domain.plane is not None:
            return [
                f"a slab {words.length(slab, slab.width)} wide.",
                *words.heading("It", slab.bearing),
            ]
        return [
            f"a slab {slab.width:.4g} wide, {words.in_units(slab)}. It is the points with",
            words.between(slab, slab.direction, slab.low, slab.high),
            *_slope(slab),
        ]

    def promises(self) -> list[str]:
        slab = self.release
        return [
            *words.holds(slab, "the slab"),
            words.outside(slab, slab.max_outside, "the slab"),
            _thinness(slab),
        ]

    def title(self) -> str:
        slab = self.release
        heading = "" if slab.bearing is None else f", at bearing {round(slab.bearing) % 180}°"
        return f"A slab of width {length_text(slab.width, slab.domain)}{heading}"

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the slab")

    def shapes(self) -> list[Shape]:
        slab = self.release
        properties = guaranteed(slab, slab.max_outside)
        return [Shape(label="slab", geometry=hull(_strip(slab)), properties=properties, clip=True)]

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.slab import first_panel

        first_panel(axes, self.release)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.slab import slab

        return slab(picture, self.release)


def _thinness(slab: Slab) -> str:
    best = "as wide as the thinnest slab"
    if slab.coverage is None or slab.factor is None or slab.slack is None:
        return words.near_best(slab, slab.resolution, best)
    share = min(1000, math.ceil(1000 * (slab.coverage + slab.slack))) / 1000
    return (
        f"it is at most {math.ceil(100 * slab.factor) / 100:.15g} times {best} that holds "
        f"{words.percent(share)}, plus {words.at_most(slab.resolution)}{words.length_unit(slab)}."
    )


def _slope(slab: Slab) -> list[str]:
    if slab.domain.dimension != 2:
        return []
    first, second = words.names(slab)
    degrees = round(math.degrees(math.atan2(-slab.direction[0], slab.direction[1])), 1) % 180
    lines = [f"It runs at {degrees:.1f} degrees from the {first} axis, turning towards {second}."]
    across, up = (slab.direction / (slab.scale or 1)).tolist()
    if slab.scale is not None and up:
        lines.append(f"Along it, {second} changes by {-across / up:.4g} for each 1 of {first}.")
    return lines


def _strip(slab: Slab) -> Floats:
    """The corners of a piece of the slab that is long enough to cross the bounds."""
    along = np.array([-slab.direction[1], slab.direction[0]])
    (left, right), (bottom, top) = slab.domain.box
    corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]])
    start, end = (corners @ along).min(), (corners @ along).max()
    frame = [[slab.low, start], [slab.high, start], [slab.high, end], [slab.low, end]]
    return np.asarray(np.array(frame) @ np.array([slab.direction, along]))
