"""An outline in words, and as a shape."""

import numpy as np

from dpwidth.present import words
from dpwidth.present.presenter import Presenter, Shape, hull
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Outline
from dpwidth.releases.printing import printed


class OutlinePresenter(Presenter[Outline]):
    single_feature = True

    def found(self) -> list[str]:
        outline = self.release
        corners = self._corners()
        plane = outline.domain.plane
        area = words.area(outline, outline.area)
        if plane is not None and not plane.ground.footprint.covers(outline.geometry):
            area += " within the bounds"
        return [
            f"a convex outline of {area}, with these {len(corners)} corners, "
            f"as ({', '.join(words.names(outline))}):",
            *corners,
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

    def _corners(self) -> list[str]:
        """Off the globe, an outline passes the bounds only by its padding, which is not printed."""
        outline, domain = self.release, self.release.domain
        if domain.plane is not None:
            return [f"({x:z.7f}, {y:z.7f})" for x, y in domain.unprojected(outline.vertices)]
        form = f"z.{words.digits(outline, float(outline.box.widths.min()))}g"
        places = domain.unprojected(printed(outline, "vertices")).clip(*np.transpose(domain.bounds))
        return list(dict.fromkeys(f"({x:{form}}, {y:{form}})" for x, y in places))

    def _name(self) -> str:
        coverage = self.release.coverage
        return "outline" if coverage is None else f"{words.percent(coverage)} outline"
