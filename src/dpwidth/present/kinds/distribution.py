"""A distribution in words, and as a pair plot."""

import math
from typing import TYPE_CHECKING

import numpy as np

from dpwidth.present import counting, words
from dpwidth.present.presenter import Listing, Mesh, Presenter, Span, presenter
from dpwidth.releases import Distribution, looks
from dpwidth.releases.printing import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CENTRAL = 0.025, 0.5, 0.975
_LISTED = 0.025, 0.25, 0.5, 0.75, 0.975
# A range under this part of the bounds is a few dozen steps of the grid.
_FINEST = 2e-7


class DistributionPresenter(Presenter[Distribution]):
    @property
    def has_lengths(self) -> bool:
        return False

    @property
    def planar(self) -> bool:
        """Places on the earth are drawn as their heat map."""
        return self.release.domain.on_earth

    def found(self) -> list[str]:
        law = self.release
        lines = [f"the distribution of about {law.count:,} {counting.label(law)}."]
        if law.too_few:
            return lines
        if law.looks_like is not None:
            first, *rest = looks.sentences(law)
            lines += [f"It is {first}", *rest]
        for column, name in enumerate(words.names(law)):
            low, median, high = self._texts(column, law.quantile(column, _CENTRAL).tolist())
            lines.append(f"{name}: median {median}; 95% are from {low} to {high}.")
        return lines

    def promises(self) -> list[str]:
        return [
            f"the count is within {self.release.count_error:,} of the truth;",
            "nothing more: the shape is an estimate, and may lack small groups and far tails.",
        ]

    def title(self) -> str:
        law = self.release
        size = f"About {law.count:,} {counting.label(law)}"
        if law.looks_like is None:
            return f"{size}, by {listed(words.names(law))}"
        relations = law.reading.relations
        return f"{size} in {looks.name(law)}" + "".join(
            f": {looks.follows(law, relation)}" for relation in relations[:1]
        )

    def short_promise(self) -> str:
        return f"the count is within {self.release.count_error:,} of the truth"

    def remarks(self) -> list[str]:
        return ["The shape is an estimate, drawn from synthetic rows."]

    def listings(self) -> list[Listing]:
        law, names = self.release, words.names(self.release)
        if law.too_few:
            return []
        figures = []
        for column, name in enumerate(names):
            values = [law.mean[column], *law.quantile(column, _LISTED)]
            figures.append([name, *self._texts(column, values)])
        found = [Listing("Each column", ["column", "mean", *map(words.percent, _LISTED)], figures)]
        pairs = zip(names, law.correlation, strict=True)
        rows = [[name, *(f"{value:z.2f}" for value in row)] for name, row in pairs]
        return found + [Listing("Correlations", ["column", *names], rows)] * (len(names) > 1)

    def span(self) -> Span | None:
        if self.release.domain.dimension > 1 or self.release.too_few:
            return None
        low, median, high = self.release.quantile(0, _CENTRAL).tolist()
        return Span(low, high, " to ".join(self._texts(0, [low, high])), median)

    def cells(self) -> Mesh | None:
        law = self.release
        if law.heatmap is None or law.kept is not None or law.too_few:
            return None
        return presenter(law.heatmap).cells()

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.pairs import first_panel

        first_panel(axes, self.release)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.pairs import pair_plot

        return pair_plot(picture, self.release)

    def _texts(self, column: int, values: list[float]) -> list[str]:
        """Each with three digits, or with as many as show a hundredth of the column's range."""
        width = float(np.ptp(self.release.quantile(column, _CENTRAL)))
        low, high = self.release.bounds[column]
        if width < (finest := _FINEST * (high - low)) and column not in self.release.domain.log:
            # It has one value, and finer digits would be the grid's.
            width, values = 0, [round(float(v), -math.ceil(math.log10(finest))) for v in values]
        more = (math.log10(abs(value) / width) if width and value else 0 for value in values)
        digits = (min(12, 3 + max(0, math.floor(each + 0.5))) if width else 6 for each in more)
        return list(map(looks.rough, values, digits))
