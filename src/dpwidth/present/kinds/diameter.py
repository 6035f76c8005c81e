"""A diameter in words, and on a ruler."""

from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.presenter import Presenter
from dpwidth.releases import Diameter
from dpwidth.releases.printing import length_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DiameterPresenter(Presenter[Diameter]):
    mappable = False

    def found(self) -> list[str]:
        found = words.length(self.release, self.release.diameter)
        if ground := words.anywhere(self.release, self.release.diameter):
            found = f"{ground}, by where the {words.who(self.release)} are ({found} on the map)"
        return [f"the diameter is {found}."]

    def promises(self) -> list[str]:
        diameter = self.release
        return [
            f"along each direction tried, that length spans all but {diameter.max_outside:,} "
            f"{words.who(diameter)} (not always the same ones);",
            words.near_best(diameter, diameter.resolution, "the diameter of the set"),
        ]

    def title(self) -> str:
        ground = words.anywhere(self.release, self.release.diameter)
        return f"Diameter {ground or length_text(self.release.diameter, self.release.domain)}"

    def short_promise(self) -> str:
        interval = "along each direction tried, an interval this long"
        return words.leaves_out(self.release, self.release.max_outside, interval)

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.slab import ruler

        ruler(axes, self.release, self.release.diameter)

    def panels(self, picture: "Figure") -> float:
        self.draw(picture.subplots())
        return 2.0
