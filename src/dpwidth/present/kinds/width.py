"""A width in words, and on a ruler."""

from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.presenter import Presenter
from dpwidth.releases import Width
from dpwidth.releases.printing import length_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class WidthPresenter(Presenter[Width]):
    mappable = False

    def found(self) -> list[str]:
        found = words.length(self.release, self.release.width)
        if ground := words.anywhere(self.release, self.release.width):
            found = f"{ground}, by where the {words.who(self.release)} are ({found} on the map)"
        return [f"the width is {found}."]

    def promises(self) -> list[str]:
        width = self.release
        return [
            f"{words.leaves_out(width, width.max_outside, 'some slab of that width')};",
            words.near_best(width, width.resolution, "as wide as the thinnest slab"),
        ]

    def title(self) -> str:
        ground = words.anywhere(self.release, self.release.width)
        return f"Width {ground or length_text(self.release.width, self.release.domain)}"

    def short_promise(self) -> str:
        return words.leaves_out(self.release, self.release.max_outside, "some slab of this width")

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.slab import ruler

        ruler(axes, self.release, self.release.width)

    def panels(self, picture: "Figure") -> float:
        self.draw(picture.subplots())
        return 2.0
