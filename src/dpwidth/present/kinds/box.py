"""A box in words, and as a shape."""

from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Box
from dpwidth.releases.description import length_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class BoxPresenter(Presenter[Box]):
    single_feature = True

    def found(self) -> list[str]:
        box = self.release
        if box.domain.plane is not None:
            lon, lat = box.domain.unprojected(box.corners.mean(axis=0, keepdims=True))[0]
            return [
                f"a box of {' by '.join(words.length(box, width) for width in box.widths)}, "
                f"around longitude {lon:.5f} and latitude {lat:.5f}.",
                *words.heading("Its long side", box.bearing),
            ]
        sides = " by ".join(f"{width:.4g}" for width in box.widths)
        return [
            f"a box of {sides}, {words.in_units(box)}. It is the points with",
            *(words.between(box, *side) for side in zip(box.axes, box.low, box.high, strict=True)),
        ]

    def promises(self) -> list[str]:
        box = self.release
        if box.coverage is not None:
            return [*words.holds(box, "the box"), words.outside(box, box.max_outside, "it", ".")]
        return [
            words.outside(box, box.max_outside, "the box"),
            f"each side is at most {1 + box.gamma:.15g} times the thinnest at right angles "
            "to those found before it, "
            f"plus {words.at_most(box.resolution)}{words.length_unit(box)}.",
        ]

    def title(self) -> str:
        return f"A box of {self.sides()}"

    def sides(self) -> str:
        return " × ".join(length_text(side, self.release.domain) for side in self.release.widths)

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the box")

    def shapes(self) -> list[Shape]:
        box = self.release
        sides = dict(zip(("width", "length"), box.widths.tolist(), strict=True))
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
