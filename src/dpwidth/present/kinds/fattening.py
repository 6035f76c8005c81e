"""A fattening is shown as the box that it takes to the cube."""

from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Presenter, Shape
from dpwidth.releases import Fattening

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class FatteningPresenter(Presenter[Fattening]):
    single_feature = True

    @property
    def _box(self) -> BoxPresenter:
        return BoxPresenter(self.release.box)

    def found(self) -> list[str]:
        return [
            *self._box.found(),
            *self.remarks(),
            "The fattening takes this box to the cube from -1 to 1. Save it with --out and",
            "apply it with 'dpwidth transform'; transformed rows are still confidential.",
        ]

    def promises(self) -> list[str]:
        return self._box.promises()

    def title(self) -> str:
        return f"The fattening of a {self._box.name()}"

    def short_promise(self) -> str:
        return self._box.short_promise()

    def remarks(self) -> list[str]:
        if not self.release.from_ellipsoid:
            return []
        return [
            f"With so few {words.who(self.release)}, it has the shape of a private ellipsoid.",
            "Therefore nothing is promised of how thin its sides are.",
        ]

    def shapes(self) -> list[Shape]:
        return self._box.shapes()

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.box import first_panel

        first_panel(axes, self.release.box)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.box import box

        return box(picture, self.release.box)
