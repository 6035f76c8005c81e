"""An outline in words, and as a shape."""

from dpwidth.present import words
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
            f"a convex outline of {words.area(outline, outline.area)}, with these "
            f"{len(outline.vertices)} corners, as ({', '.join(words.names(outline))}):",
            *(f"({x:{form}}, {y:{form}})" for x, y in corners),
        ]

    def promises(self) -> list[str]:
        outline = self.release
        name = "the outline, which is all of the bounds" if outline.too_few else "the outline"
        return [
            *words.holds(outline, "the outline"),
            words.outside(outline, outline.max_outside, name, end="."),
        ]

    def title(self) -> str:
        return f"The {self._name()} covers {words.area(self.release, self.release.area)}"

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the outline")

    def shapes(self) -> list[Shape]:
        outline = self.release
        properties = guaranteed(outline, outline.max_outside) | {"area": outline.area}
        geometry = hull(outline.vertices)
        return [Shape(label=self._name(), geometry=geometry, properties=properties, clip=True)]

    def _name(self) -> str:
        coverage = self.release.coverage
        return "outline" if coverage is None else f"{words.percent(coverage)} outline"
