"""A diameter in words, and on a ruler."""

from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.presenter import Presenter
from dpwidth.releases import Diameter
from dpwidth.releases.description import length_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DiameterPresenter(Presenter[Diameter]):
    mappable = False

    def found(self) -> list[str]:
        return [f"the diameter is {words.length(self.release, self.release.diameter)}."]

    def promises(self) -> list[str]:
        diameter = self.release
        return [
            f"along each direction tried, that length spans all but {diameter.max_outside:,} "
            f"{words.who(diameter)} (not always the same ones);",
            words.near_best(diameter, diameter.resolution, "the diameter of the set"),
        ]

    def title(self) -> str:
        return f"Diameter {length_text(self.release.diameter, self.release.domain)}"

    def short_promise(self) -> str:
        interval = "along each direction tried, an interval this long"
        return words.leaves_out(self.release, self.release.max_outside, interval)

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.slab import ruler

        ruler(axes, self.release, self.release.diameter)

    def panels(self, picture: "Figure") -> float:
        self.draw(picture.subplots())
        return 2.0
