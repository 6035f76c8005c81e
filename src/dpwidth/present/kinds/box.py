"""A box in words, and as a shape."""

from fractions import Fraction
from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.extent import ranges
from dpwidth.present.inequalities import between
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Box, lengths
from dpwidth.releases.printing import length_text, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class BoxPresenter(Presenter[Box]):
    single_feature = True

    def found(self) -> list[str]:
        box = self.release
        if box.domain.plane is not None:
            lon, lat = box.domain.unprojected(box.corners.mean(axis=0, keepdims=True))[0]
            sides = " by ".join(words.length(box, side) for side in lengths.sides(box))
            return [
                f"a box of {sides}{self._where()}, "
                f"around longitude {lon:z.5f} and latitude {lat:z.5f}.",
                *words.heading("Its long side", box.bearing),
            ]
        faces = [between(box, *side) for side in zip(box.axes, box.low, box.high, strict=True)]
        if len(faces) == 1:
            return [f"a box of one column, which {self._spans()}. It is the points with", *faces]
        sides = " by ".join(f"{width:.4g}" for width in box.widths)
        if box.domain.crs is not None:
            sides = " by ".join(words.length(box, width) for width in box.widths)
            return [f"a box of {sides}, which {self._spans()}.", "It is the points with", *faces]
        if lengths.units_agree(box.domain):
            first = f"a box of {sides}, {words.in_units(box)}, which {self._spans()}."
            return [first, "It is the points with", *faces]
        return [
            f"a box of {len(faces)} columns, which {self._spans()}.",
            "It is the points with",
            *faces,
            *[f"If the columns share a unit, its sides are {sides}."] * (not box.log),
        ]

    def notes(self) -> list[str]:
        return [words.NOT_CENTRAL] * (self.release.domain.dimension == 1)

    def promises(self) -> list[str]:
        box = self.release
        if box.coverage is not None:
            return [*words.holds(box, "the box"), words.outside(box, box.max_outside, "it", ".")]
        if box.from_ellipsoid:
            return [words.outside(box, box.max_outside, "the box", ".")]
        return [
            words.outside(box, box.max_outside, "the box"),
            f"each side is at most {self._side_promise()}.",
        ]

    def title(self) -> str:
        return f"A {self.name()}"

    def name(self) -> str:
        """The box in a few words. Sides in units that may differ are not set side by side."""
        box = self.release
        if box.domain.dimension == 1:
            return f"box that {self._spans()}"
        if box.log or not lengths.units_agree(box.domain):
            return f"box of {listed(words.names(box))}"
        sides = " × ".join(length_text(side, box.domain) for side in lengths.sides(box))
        return f"box of {sides}{self._where()}"

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the box")

    def shapes(self) -> list[Shape]:
        box = self.release
        sides = dict(zip(("width", "length"), box.widths.tolist(), strict=True))
        if lengths.distorted(box.domain):
            ground = lengths.sides(box).tolist()
            sides |= dict(zip(("ground_width", "ground_length"), ground, strict=True))
        properties = guaranteed(box, box.max_outside) | sides
        return [Shape(label="box", geometry=hull(box.corners), properties=properties)]

    def frame(self) -> Shape:
        """The box as the backdrop of what was found in it."""
        return Shape(label="box", geometry=hull(self.release.corners), role="frame")

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.box import first_panel

        first_panel(axes, self.release)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.box import box

        return box(picture, self.release)

    def _side_promise(self) -> str:
        """growth × ((1 + γ) × best + resolution), multiplied out and rounded up."""
        box = self.release
        factor, grown = f"{1 + box.gamma:.15g}", ""
        if box.growth != 1:
            factor = words.rounded(Fraction(repr(box.growth)) * (1 + Fraction(repr(box.gamma))), 3)
            grown = f" (it was grown up to {box.growth:.3g}-fold, to hold enough {words.who(box)})"
        return (
            f"{factor} times the thinnest at right angles to those found before it, "
            f"plus {words.at_most(box.growth * box.resolution)}{words.length_unit(box)}{grown}"
        )

    def _where(self) -> str:
        return " on the ground" if lengths.distorted(self.release.domain) else ""

    def _spans(self) -> str:
        spans = zip(words.names(self.release), ranges(self.release), strict=False)
        each = [f"{name} {words.interval(*ends)}" for name, ends in spans]
        return f"spans {listed(each)} within the bounds" if each else "misses the bounds"
