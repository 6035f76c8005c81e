"""An outline in words, and as a shape in its box."""

from dpwidth.present import words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Outline


class OutlinePresenter(Presenter[Outline]):
    single_feature = True

    def found(self) -> list[str]:
        outline = self.release
        digits = words.digits(outline, float(outline.box.widths.min()))
        form = f".{digits}g" if outline.domain.plane is None else ".7f"
        corners = outline.domain.unprojected(outline.vertices)
        return [
            f"a convex outline with these {len(outline.vertices)} corners, "
            f"as ({', '.join(words.names(outline))}):",
            *(f"({x:{form}}, {y:{form}})" for x, y in corners),
        ]

    def promises(self) -> list[str]:
        return [words.outside(self.release, self.release.max_outside, "the outline", end=".")]

    def title(self) -> str:
        sides = BoxPresenter(self.release.box).sides()
        return f"An outline of {len(self.release.vertices)} sides, in a box of {sides}"

    def short_promise(self) -> str:
        return words.leaves_out(self.release, self.release.max_outside, "the outline")

    def shapes(self) -> list[Shape]:
        outline = self.release
        properties = guaranteed(outline, outline.max_outside)
        return [
            BoxPresenter(outline.box).frame(),
            Shape(label="outline", geometry=hull(outline.vertices), properties=properties),
        ]
