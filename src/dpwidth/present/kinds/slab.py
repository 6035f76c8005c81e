"""A slab in words, and as a strip across the bounds."""

import math
from typing import TYPE_CHECKING

import numpy as np

from dpwidth.present import words
from dpwidth.present.inequalities import between, subject_of
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Slab, lengths
from dpwidth.releases.printing import factor_text, length_text, printed
from dpwidth.terms.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class SlabPresenter(Presenter[Slab]):
    single_feature = True

    def found(self) -> list[str]:
        slab = self.release
        if slab.domain.plane is not None:
            found = f"a slab {words.length(slab, slab.width)} wide"
            if ground := lengths.ground_widths(slab):
                found += f" on the map, which is {words.on_the_ground(slab, *ground)}"
            return [f"{found}.", *words.heading("It", slab.bearing)]
        wide = f"{slab.width:.4g} wide, {words.in_units(slab)}"
        if slab.domain.crs is not None:
            wide = f"{words.length(slab, slab.width)} wide"
        if factor := _factor(slab):
            wide += f", which is {factor}"
        return [
            f"a slab {wide}. It is the points with",
            between(slab, slab.direction, slab.low, slab.high),
            *_slope(slab),
        ]

    def notes(self) -> list[str]:
        domain = self.release.domain
        if domain.dimension == 1:
            return [words.NOT_CENTRAL]
        fit = "A thin slab is no regression, and depends on the columns' units: for one, use band."
        return [] if domain.on_earth else [fit]

    def promises(self) -> list[str]:
        slab = self.release
        return [
            *words.holds(slab, "the slab"),
            words.outside(slab, slab.max_outside, "the slab"),
            _thinness(slab),
        ]

    def title(self) -> str:
        slab = self.release
        if factor := _factor(slab):
            return f"A slab that spans {factor}"
        heading = "" if slab.bearing is None else f", at bearing {round(slab.bearing) % 180}°"
        width = length_text(slab.width, slab.domain)
        if ground := lengths.ground_widths(slab):
            width = words.on_the_ground(slab, *ground)
        return f"A slab of width {width}{heading}"

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the slab")

    def shapes(self) -> list[Shape]:
        slab = self.release
        properties = guaranteed(slab, slab.max_outside)
        if ground := lengths.ground_widths(slab):
            properties |= {"least_ground_width": ground[0], "most_ground_width": ground[1]}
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


def _factor(slab: Slab) -> str | None:
    """The width along the log column whose limits are printed."""
    if (column := subject_of(slab, slab.direction, slab.low, slab.high)) is None:
        return None
    log = slab.width * slab.domain.axes[column].unit / abs(slab.direction[column])
    return f"{factor_text(log)} in {words.names(slab)[column]}"


def _slope(slab: Slab) -> list[str]:
    if slab.domain.dimension != 2:
        return []
    first, second = words.names(slab)
    across, up = (printed(slab, "direction") / (slab.scale or 1)).tolist()
    lines = [f"Along it, {first} is constant."]
    if up:
        step, each = (math.log(2), "doubling") if 0 in slab.domain.log else (1, "1")
        change = -across / up * step
        by = factor_text(change) if 1 in slab.domain.log else f"{change:z.4g}"
        lines = [f"Along it, {second} changes by {by} for each {each} of {first}."]
    if lengths.units_agree(slab.domain) and not slab.log:
        turn = round(math.degrees(math.atan2(-slab.direction[0], slab.direction[1])), 1) % 180
        lines.insert(
            0, f"It runs at {turn:.1f} degrees from the {first} axis, turning towards {second}."
        )
    return lines


def _strip(slab: Slab) -> Floats:
    """The corners of a piece of the slab that is long enough to cross the bounds."""
    along = np.array([-slab.direction[1], slab.direction[0]])
    (left, right), (bottom, top) = slab.domain.box
    corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]])
    start, end = (corners @ along).min(), (corners @ along).max()
    frame = [[slab.low, start], [slab.high, start], [slab.high, end], [slab.low, end]]
    return np.asarray(np.array(frame) @ np.array([slab.direction, along]))
