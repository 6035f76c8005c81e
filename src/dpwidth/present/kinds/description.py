"""A description in words, and as the shapes of its parts."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Cells, Presenter, Shape, presenter
from dpwidth.releases import Description

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DescriptionPresenter(Presenter[Description]):
    def found(self) -> list[str]:
        first, *rest = BoxPresenter(self.release.box).found()
        return [self.release.in_brief(), f"There is {first}", *rest]

    def promises(self) -> list[str]:
        whole = self.release
        promises = [words.outside(whole, whole.box.max_outside, "the box")]
        if whole.outline is not None:
            promises.append(words.outside(whole, whole.outline.max_outside, "the outline"))
        return [*promises, f"the count is within {whole.count_error:,} of the truth."]

    def title(self) -> str:
        return self.release.in_brief()

    def short_promise(self) -> str:
        promise, outline = BoxPresenter(self.release.box).short_promise(), self.release.outline
        if outline is None:
            return promise
        return f"{promise} and the outline at most {outline.max_outside:,}"

    def shapes(self) -> list[Shape]:
        whole = self.release
        shared = {
            "count": whole.count,
            "count_error": whole.count_error,
            "diameter": whole.diameter.diameter,
        }
        parts = [replace(shape, role="frame") for shape in BoxPresenter(whole.box).shapes()]
        if whole.outline is not None:
            parts += presenter(whole.outline).shapes()
        return [
            replace(part, properties=part.properties | shared)
            for part in parts
            if part.properties is not None
        ]

    def cells(self) -> Cells | None:
        cells = self.release.density and presenter(self.release.density).cells()
        return replace(cells, properties=None) if cells else None

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.box import first_panel

        first_panel(axes, self.release.box)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.box import box

        return box(picture, self.release.box)
