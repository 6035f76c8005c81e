"""An ellipsoid in words, as its shadows, and as a shape on a map."""

import itertools
import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dpwidth.present import digits, words
from dpwidth.present.kinds.interval import ReferencePresenter
from dpwidth.present.presenter import Listing, Shape, Span, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Ellipsoid, lengths
from dpwidth.releases.printing import length_text, listed, measured_names
from dpwidth.terms.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The most metres in a degree.
_DEGREE = 112_000


class EllipsoidPresenter(ReferencePresenter[Ellipsoid]):
    @property
    def noun(self) -> str:
        return "ellipse" if self.release.domain.dimension == 2 else "ellipsoid"

    def subject(self) -> str:
        of = "" if self.planar else f" of {listed(words.names(self.release))}"
        return f"{self.share} {self.noun}{of}"

    def found(self) -> list[str]:
        if self.planar:
            return self._on_a_map()
        shape, names = self.release, words.names(self.release)
        reaches = [f"{name} {span.text}" for name, span in zip(names, self.spans(), strict=True)]
        measured = measured_names(shape.domain)
        pairs = [f"{r} for {measured[i]} and {measured[j]}" for (i, j), r in self.pairs().items()]
        lines = [
            f"a {self.subject()}. Its centre, with its reach in each column, is",
            *_items(reaches),
            f"Its correlation is {pairs[0]}." if len(pairs) == 1 else "Its correlations are",
            *(_items(pairs) if len(pairs) > 1 else []),
        ]
        passed = ((shape.extents - shape.bounds) * [-1, 1] > 0).any(axis=1)
        if beyond := list(itertools.compress(names, np.ravel(passed))):
            lines.append(f"It passes the bounds of {listed(beyond)}, and says nothing there.")
        return [*lines, *self.constant(self._widths, "its correlations mean")]

    def notes(self) -> list[str]:
        if self.planar:
            return []
        return [
            "It is a joint region, so a reach is not that column's own interval, and a row within "
            "every reach may be outside."
        ]

    def title(self) -> str:
        if self.planar:
            sides = " × ".join(length_text(side, self.release.domain) for side in self._sides)
            return f"A {self.subject()} of {sides}{self._where}"
        return f"A {self.subject()}"

    def spans(self) -> list[Span]:
        """For each column, its centre and its reach."""
        rows = zip(self.release.extents.tolist(), self.release.center, self._texts, strict=True)
        return [
            Span(low, high, "{1} ({0} to {2})".format(*texts), centre)
            for (low, high), centre, texts in rows
        ]

    def pairs(self) -> dict[tuple[int, int], str]:
        """The correlation of each pair of columns. Near ±1 it has a digit of its distance."""
        found = self.release.correlation
        return {
            (i, j): digits.number(found[i, j], min(0.01, max(1 - abs(found[i, j]), 1e-6)))
            for i, j in itertools.combinations(range(len(found)), 2)
        }

    def listings(self) -> list[Listing]:
        names, pairs = measured_names(self.release.domain), self.pairs()
        if len(names) == 2 or self.blank:
            return []
        last = len(names) - 1
        rows = [
            [names[j], *(pairs.get((i, j), "") for i in range(last))] for j in range(1, last + 1)
        ]
        return [Listing("Correlations", ["", *names[:-1]], rows)]

    def record(self) -> dict[str, Any]:
        names, measured = words.names(self.release), measured_names(self.release.domain)
        found = {
            f"{part}_{name}": text
            for name, texts in zip(names, self._texts, strict=True)
            for part, text in zip(("low", "center", "high"), texts, strict=True)
        }
        pairs = self.pairs().items()
        return found | {f"correlation_{measured[i]}_{measured[j]}": r for (i, j), r in pairs}

    def shapes(self) -> list[Shape]:
        shape = self.release
        own: dict[str, Any] = dict(
            zip(("center_x", "center_y"), shape.center.tolist(), strict=True)
        )
        if self.planar:
            own |= dict(zip(("length", "width"), (2 * shape.radii).tolist(), strict=True))
            if lengths.distorted(shape.domain):
                own |= dict(
                    zip(("ground_length", "ground_width"), self._sides.tolist(), strict=True)
                )
            own |= {"area": self._area, "bearing": self._bearing}
        else:
            own["correlation"] = float(shape.correlation[0, 1])
        properties = guaranteed(shape, shape.max_outside) | own
        label = f"{self.share} ellipse"
        return [Shape(label=label, geometry=hull(shape.rim()), properties=properties)]

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.reference import first_shadow

        first_shadow(axes, {"": self.release})

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.reference import shadows

        return shadows(picture, {"": self.release}, self.pairs(), self.spans())

    @property
    def _widths(self) -> list[float]:
        """Its width in each column, or in that one's logarithm; with `lonlat`, in metres."""
        shape = self.release
        reaches = np.hypot.reduce(np.linalg.inv(shape.matrix), axis=1)
        return [2 * r * axis.unit for r, axis in zip(reaches, shape.domain.axes, strict=True)]

    @cached_property
    def _texts(self) -> list[tuple[str, str, str]]:
        """For each column, its least value, its centre and its greatest."""
        shape, texts = self.release, []
        for i, axis in enumerate(shape.domain.axes):
            (low, high), blur = shape.extents[i].tolist(), self.blur(i)
            width = max(self._widths[i], self.least(i))
            if shape.domain.plane is not None:
                width, blur = min(self._widths) / _DEGREE, 0.0
            texts.append(
                (
                    digits.place(axis, low, width, -1, blur),
                    digits.place(axis, float(shape.center[i]), width),
                    digits.place(axis, high, width, 1, blur),
                )
            )
        return texts

    def _on_a_map(self) -> list[str]:
        shape, (x, y) = self.release, (texts[1] for texts in self._texts)
        names = words.names(shape) if shape.domain.plane is None else ("longitude", "latitude")
        sides = " by ".join(length_text(side, shape.domain) for side in self._sides)
        return [
            f"a {self.subject()} of {sides}{self._where}, which covers "
            f"{words.area(shape, self._area)},",
            f"around {names[0]} {x} and {names[1]} {y}.",
            *words.heading("Its long axis", self._bearing),
            *["That is from the grid's north."] * (shape.domain.plane is None),
        ]

    @property
    def _where(self) -> str:
        return " on the ground" * lengths.distorted(self.release.domain)

    @property
    def _sides(self) -> Floats:
        """On a map, the lengths of its axes. On a distorted plane they are the ground's."""
        shape = self.release
        if shape.domain.plane is None or not lengths.distorted(shape.domain):
            return 2 * shape.radii
        middle = shape.axes @ shape.origin
        return shape.domain.plane.ground.sides(
            shape.axes, middle - shape.radii, middle + shape.radii
        )

    @property
    def _area(self) -> float:
        shape = self.release
        if shape.domain.plane is None or not lengths.distorted(shape.domain):
            return shape.volume
        return shape.domain.plane.ground.area(hull(shape.rim()))

    @property
    def _bearing(self) -> float | None:
        shape = self.release
        if shape.domain.plane is None:
            return math.degrees(math.atan2(*shape.axes[0])) % 180
        return shape.domain.plane.bearing(shape.origin, shape.axes[0])


def _items(texts: list[str]) -> list[str]:
    """A line each, which also read as one sentence."""
    return [*(f"  {text};" for text in texts[:-1]), f"  {texts[-1]}."]
