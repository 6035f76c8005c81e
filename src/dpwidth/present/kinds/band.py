"""A band as an equation in the user's units, and as a strip along each predictor."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dpwidth.present import digits, words
from dpwidth.present.kinds.interval import BIN, ReferencePresenter
from dpwidth.present.presenter import Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Band
from dpwidth.releases.printing import listed, measured_names
from dpwidth.terms.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class BandPresenter(ReferencePresenter[Band]):
    def subject(self) -> str:
        *predictors, response = words.names(self.release)
        return f"{self.share} band of {response} on {listed(predictors)}"

    def found(self) -> list[str]:
        return [
            f"a {self.subject()}. The fitted line is",
            f"  {self.equation()},",
            f"and the band runs from {self.reach()}.",
            *self._effects(),
            *self._where(),
        ]

    def notes(self) -> list[str]:
        return ["The fit is robust. The band is for single values: it is no confidence band."]

    def title(self) -> str:
        return f"{self.equation()}, with a {self.share} band from {self.reach()}"

    def equation(self) -> str:
        """A sum; or with the response on a log scale, a product of powers and an exponential."""
        band, (*names, response) = self.release, words.names(self.release)
        if not self._is_product:
            terms = zip(self._slopes, measured_names(band.domain), strict=False)
            first = digits.number(band.intercept, self._finest)
            return f"{response} = {_sum([first, *(f'{b} * {name}' for b, name in terms)])}"
        factors, others = [digits.factor(band.intercept, self._finest)], []
        for column, (slope, name) in enumerate(zip(self._slopes, names, strict=True)):
            if column in band.domain.log:
                factors.append(f"{name}^{slope}")
            else:
                others.append(f"{slope} * {name}")
        factors += [f"exp({_sum(others)})"] if others else []
        return f"{response} = {' * '.join(factors)}"

    def reach(self) -> str:
        low, high = self._edges
        if self._is_product:
            return f"{low} to {high} times it"
        return f"{low.lstrip('-')} below it to {high} above"

    def record(self) -> dict[str, Any]:
        band = self.release
        *names, response = measured_names(band.domain)
        ends = ("low_factor", "high_factor") if self._is_product else ("low", "high")
        return {
            "response": response,
            "intercept": digits.number(band.intercept, self._finest),
            **{f"slope_{name}": slope for name, slope in zip(names, self._slopes, strict=True)},
            **dict(zip(ends, self._edges, strict=True)),
        }

    def shapes(self) -> list[Shape]:
        band = self.release
        ends, slope = band.domain.box[0], band.coefficients[0]
        corners = np.array([(x, slope * x + edge) for x in ends for edge in band.limits[::2]])
        own = {"slope": float(band.slopes[0]), "low": band.low, "high": band.high}
        properties = guaranteed(band, band.max_outside) | own
        return [Shape(label="band", geometry=hull(corners), properties=properties, clip=True)]

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.reference import first_strip

        first_strip(axes, {"": self.release})

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.reference import strips

        return strips(picture, {"": self.release})

    @property
    def _is_product(self) -> bool:
        domain = self.release.domain
        return domain.dimension - 1 in domain.log

    @property
    def _finest(self) -> float:
        """The most by which a last digit moves the line or an edge, where the people are."""
        return max(self.release.width, self.least(-1)) * digits.FINEST

    @cached_property
    def _spans(self) -> Floats:
        """The predictors' spans, as they enter the equation."""
        pairs = zip(self.release.domain.axes, self.release.spans, strict=False)
        return np.array([axis._replace(unit=1).forward(span) for axis, span in pairs])

    @cached_property
    def _slopes(self) -> list[str]:
        """A predictor that is far from 0, such as a year, takes more digits."""
        sizes = [max(*abs(span).tolist(), self.blur(i)) for i, span in enumerate(self._spans)]
        pairs = zip(self.release.slopes.tolist(), sizes, strict=True)
        return [digits.number(slope, self._finest / size) for slope, size in pairs]

    @property
    def _edges(self) -> tuple[str, str]:
        band, finest = self.release, self._finest
        rounded = digits.factor if self._is_product else digits.number
        return (
            rounded(band.low, finest, -1, self.blur(-1) - BIN * band.low),
            rounded(band.high, finest, 1, self.blur(-1) + BIN * band.high),
        )

    def _effects(self) -> list[str]:
        """What a step in each predictor does, where a logarithm hides that."""
        band, (*names, response) = self.release, words.names(self.release)
        lines = []
        for column, (name, slope) in enumerate(zip(names, band.slopes.tolist(), strict=True)):
            length = max(float(np.ptp(self._spans[column])), self.blur(column))
            if column in band.domain.log:
                step, cause = math.log(2), f"Doubling {name}"
            elif self._is_product:
                step = 10.0 ** math.floor(math.log10(length))
                cause = f"Adding {step:g} to {name}"
            else:
                continue
            finest = self._finest * min(1, step / length)
            if self._is_product:
                effect = f"multiplies {response} by {digits.factor(slope * step, finest)}"
            else:
                effect = f"changes {response} by {digits.number(slope * step, finest)}"
            lines.append(f"{cause} {effect}{', with the others fixed' * (len(names) > 1)}.")
        return lines

    def _where(self) -> list[str]:
        band = self.release
        if band.bulk is None:
            return []
        spans = []
        for i, (low, _, high) in enumerate(band.spans.tolist()):
            axis, rough = band.domain.axes[i], 10 * float(np.ptp(self._spans[i]))
            ends = (digits.place(axis, end, rough) for end in (low, high))
            spans.append(f"{words.names(band)[i]} {' to '.join(ends)}")
        flat = self.constant(np.ptp(self._spans, axis=1), "its slope means")
        return [f"It says little beyond about {listed(spans)}.", *flat]


def _sum(terms: list[str]) -> str:
    first, *rest = terms
    return " ".join([first, *(f"- {t[1:]}" if t[0] == "-" else f"+ {t}" for t in rest)])
