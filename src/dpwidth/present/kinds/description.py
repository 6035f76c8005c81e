"""A description in words, and as the shapes of its parts."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dpwidth.present import words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Cells, Presenter, Shape, presenter
from dpwidth.releases import Box, Description, Outline, Region
from dpwidth.releases.description import LOOKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DescriptionPresenter(Presenter[Description]):
    def found(self) -> list[str]:
        whole = self.release
        first, *rest = BoxPresenter(whole.box).found()
        areas = [f"{presenter(part).title()}." for part in (whole.outline, whole.region) if part]
        return [whole.in_brief(), f"There is {first}", *rest, *areas]

    def promises(self) -> list[str]:
        whole, promises = self.release, []
        parts = {"the box": whole.box, "the outline": whole.outline, "the region": whole.region}
        for name, part in parts.items():
            if isinstance(part, Box | Outline | Region):
                promises += [*words.holds(part, name), words.outside(whole, part.max_outside, name)]
        return [*promises, f"the count is within {whole.count_error:,} of the truth."]

    def title(self) -> str:
        whole = self.release
        sides = BoxPresenter(whole.box).sides()
        looks = "" if whole.looks_like is None else f"; the shape looks {LOOKS[whole.looks_like]}"
        return f"About {whole.count:,} {words.who(whole)} in a box of {sides}{looks}"

    def short_promise(self) -> str:
        whole = self.release
        parts = (whole.box, whole.outline, whole.region)
        *others, last = (presenter(part).short_promise() for part in parts if part is not None)
        return f"{', '.join(others)} and {last}" if others else last

    def shapes(self) -> list[Shape]:
        whole = self.release
        shared = {
            "count": whole.count,
            "count_error": whole.count_error,
            "diameter": whole.diameter.diameter,
            "looks_like": whole.looks_like,
            "total_epsilon": whole.epsilon,
        }
        parts = [replace(shape, role="frame") for shape in BoxPresenter(whole.box).shapes()]
        if whole.outline is not None:
            parts += presenter(whole.outline).shapes()
        if whole.region is not None:
            parts += [replace(shape, role="contour") for shape in presenter(whole.region).shapes()]
        return [
            replace(part, properties=part.properties | shared)
            for part in parts
            if part.properties is not None
        ]

    def cells(self) -> Cells | None:
        shown = self.release.heatmap or self.release.density
        cells = shown and presenter(shown).cells()
        return replace(cells, properties=None) if cells else None

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.box import first_panel

        first_panel(axes, self.release.box)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.box import box

        return box(picture, self.release.box)
