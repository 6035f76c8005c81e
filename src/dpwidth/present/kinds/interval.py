"""An interval in words and on an axis, and what it shares with the band and the ellipsoid."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from dpwidth.present import digits, words
from dpwidth.present.presenter import Presenter, Span
from dpwidth.releases import Interval
from dpwidth.releases.interval import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

R = TypeVar("R", bound=Reference)

#: A limit is the outer edge of a bin, which is this share of its distance from the median. So a
#: value that many people share is up to that far within it.
BIN = 1.25e-3
# Rounding to the grid moves a limit out by less than this share of the bounds.
_BLUR = 2**-26
# A column without spread still comes out some blurs wide.
_BLURS = 100


class ReferencePresenter(Presenter[R]):
    has_record = True
    single_feature = True
    grouped = "references"

    @property
    def has_lengths(self) -> bool:
        return self.release.domain.on_earth

    @property
    def planar(self) -> bool:
        """Off a map the columns share no unit, so there are no true angles to keep."""
        return self.release.domain.on_earth

    @property
    def share(self) -> str:
        """The coverage that was asked for."""
        return words.percent(self.release.coverage or 0)

    @property
    def noun(self) -> str:
        return self.release.kind

    def subject(self) -> str:
        """What it is, with no article and no finding."""
        raise NotImplementedError

    def promises(self) -> list[str]:
        shape = self.release
        return [
            *words.holds(shape, f"the {self.noun}"),
            words.outside(shape, shape.max_outside, "it", "."),
        ]

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, f"the {self.noun}")

    def blur(self, column: int) -> float:
        """How far the grid may have moved a value of a column, or its logarithm."""
        low, high = self.release.domain.axes[column]._replace(unit=1).ends
        return high * _BLUR - low * _BLUR

    def least(self, column: int) -> float:
        """A width in a column that is under this is mostly the grid's."""
        return _BLURS * self.blur(column)

    def constant(self, widths: Iterable[float], what: str) -> list[str]:
        """A sentence for each of the first columns whose width shows no spread."""
        return [
            f"The column {words.names(self.release)[i]} is all but constant, so {what} nothing."
            for i, width in enumerate(widths)
            if width < self.least(i)
        ]


class IntervalPresenter(ReferencePresenter[Interval]):
    def subject(self) -> str:
        return f"central {self.share} of {words.names(self.release)[0]}"

    def found(self) -> list[str]:
        low, median, high = self._texts
        lines = [f"the {self.subject()} is {low} to {high}, and the median is {median}."]
        limits = {"lower": self.release.low, "upper": self.release.high}
        for (end, limit), bound in zip(limits.items(), self.release.bounds[0], strict=True):
            if limit == bound:
                lines.append(f"The {end} limit is the bound, and rows beyond that were dropped.")
        return lines

    def notes(self) -> list[str]:
        low, high = self.points()
        each = " Each person weighs the same, whatever their number of rows."
        return [f"The limits estimate the {low} and {high} points.{each * self.release.by_person}"]

    def points(self) -> tuple[str, str]:
        """The quantiles that the limits aim at."""
        tail = round((1 - (self.release.coverage or 0)) / 2, 12)
        return words.percent(tail), words.percent(round(1 - tail, 12))

    def title(self) -> str:
        return "The {}: {} to {}, with a median of {}".format(
            self.subject(), *self._texts[::2], self._texts[1]
        )

    def record(self) -> dict[str, Any]:
        found = dict(zip(("low", "median", "high"), self._texts, strict=True))
        return {"column": words.names(self.release)[0], **found}

    def span(self) -> Span:
        found, (low, median, high) = self.release, self._texts
        return Span(found.low, found.high, f"{median} ({low} to {high})", found.median)

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.rows import interval

        interval(axes, self.release.domain, self.span(), self._texts, self.points())

    def panels(self, picture: "Figure") -> float:
        self.draw(picture.subplots())
        return 1.7

    @cached_property
    def _texts(self) -> tuple[str, str, str]:
        """The limits, rounded outward, and between them the median."""
        found, [axis], blur = self.release, self.release.domain.axes, self.blur(0)
        values = found.low, found.median, found.high
        low, median, high = map(math.log, values) if axis.log else values
        below, above = median - low, high - median
        # The shorter side of a skewed column needs the finer digits.
        width = max(2 * min(below, above), (below + above) / 10, self.least(0))
        return (
            digits.place(axis, found.low, width, -1, BIN * below + blur),
            digits.place(axis, found.median, width),
            digits.place(axis, found.high, width, 1, BIN * above + blur),
        )
