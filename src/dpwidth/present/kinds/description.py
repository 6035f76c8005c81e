"""A description in words, and as the shapes of its parts."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dpwidth.present import counting, words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Listing, Mesh, Presenter, Role, Shape, presenter
from dpwidth.releases import Box, Description, Ellipsoid, Outline, Region, Release, lengths
from dpwidth.releases.description import LOOKS
from dpwidth.releases.distribution import is_resolved
from dpwidth.releases.printing import length_text, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DescriptionPresenter(Presenter[Description]):
    def found(self) -> list[str]:
        whole = self.release
        lines = [whole.in_brief()]
        if not whole.box.too_few:
            first, *rest = BoxPresenter(whole.box).found()
            lines += [f"There is {first}", *rest]
        if not (lengths.units_agree(whole.domain) or whole.log or whole.diameter.too_few):
            diameter = length_text(whole.diameter.diameter, whole.domain)
            lines.append(f"If the columns share a unit, the diameter is {diameter}.")
        if whole.ellipsoid is not None and whole.distribution is None:
            lines.append(
                f"There are too few {words.who(whole)} for a distribution."
                if is_resolved(whole.domain)
                else "The columns' units are too far apart for a distribution: give --scale bounds "
                "(scale='bounds' in Python), or release a distribution alone."
            )
        for part in (whole.outline, whole.region, whole.ellipsoid):
            if part is not None and part.too_few:
                lines.append(f"There are too few {words.who(whole)} for the {part.kind}.")
            elif part is not None:
                lines.append(f"{presenter(part).title()}.")
        return lines

    def promises(self) -> list[str]:
        whole, promises = self.release, []
        parts = {"the box": whole.box, "the outline": whole.outline, "the region": whole.region}
        for name, part in (parts | {"the ellipsoid": whole.ellipsoid}).items():
            if isinstance(part, Box | Outline | Region | Ellipsoid):
                promises += [*words.holds(part, name), words.outside(whole, part.max_outside, name)]
        return [*promises, f"the count is within {whole.count_error:,} of the truth."]

    def title(self) -> str:
        whole = self.release
        title = f"About {whole.count:,} {counting.label(whole)}"
        said = [] if whole.looks_like is None else [f"looks {LOOKS[whole.looks_like]}"]
        if lengths.units_agree(whole.domain) and not (whole.log or whole.box.too_few):
            title += f" in a {BoxPresenter(whole.box).name()}"
        elif whole.thinness is not None:
            said.insert(0, f"is {whole.thinness}")
        return f"{title}; the shape {listed(said)}" if said else title

    def short_promise(self) -> str:
        whole = self.release
        parts = (whole.box, whole.outline, whole.region, whole.ellipsoid)
        return listed(presenter(part).short_promise() for part in parts if part is not None)

    def remarks(self) -> list[str]:
        law = self.release.distribution
        return [] if law is None or self.blank else presenter(law).remarks()

    def listings(self) -> list[Listing]:
        law = self.release.distribution
        return [] if law is None or self.blank else presenter(law).listings()

    def shapes(self) -> list[Shape]:
        whole = self.release
        shared = {
            "count": whole.count,
            "count_error": whole.count_error,
            "diameter": None if whole.diameter.too_few else whole.diameter.diameter,
            "looks_like": whole.looks_like,
            "total_epsilon": whole.epsilon,
            "too_few": whole.too_few,
        }
        roles: dict[Role, Release | None]
        roles = {"frame": whole.box, "area": whole.outline, "contour": whole.region}
        return [
            replace(shape, role=role, properties=(shape.properties or {}) | shared)
            for role, part in roles.items()
            if part is not None and not part.too_few
            for shape in presenter(part).shapes()
        ]

    def cells(self) -> Mesh | None:
        shown = self.release.heatmap or self.release.density
        cells = None if shown is None or shown.too_few else presenter(shown).cells()
        return replace(cells, properties=None) if cells else None

    @property
    def blank(self) -> bool:
        return self.release.too_few or (self.release.box.too_few and not self.planar)

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.box import first_panel

        first_panel(axes, self.release.box)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.box import box
        from dpwidth.present.drawing.pairs import pair_plot

        if self.release.distribution is not None:
            return pair_plot(picture, self.release.distribution)
        return box(picture, self.release.box)
