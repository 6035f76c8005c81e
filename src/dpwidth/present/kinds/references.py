"""Intervals, bands or ellipsoids by group: a line each in words, and together in one picture."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from dpwidth.present import words
from dpwidth.present.kinds.groups import GroupsPresenter, label
from dpwidth.present.presenter import MOST_PANELS, Listing, presenter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# More shapes than this cannot be told apart in one panel.
_MOST_OVERLAID = 6


class ReferencesPresenter(GroupsPresenter):
    def found(self) -> list[str]:
        whole, (lines, _) = self.release, self.shared()
        if whole.of != "interval":
            return super().found()
        lines.append("Each has its median, and then its limits:")
        for member in whole.members:
            size, span = self._size(member), self._shown[member.name].span()
            found = "too few at this epsilon" if member.release.too_few else span.text
            lines.append(f"  {label(member.name)}: {found}; {size}.")
        return lines

    def promises(self) -> list[str]:
        who = words.who(self.release)
        rest = "have a row" if self.release.by_person else "are"
        return [
            *self.shared()[1],
            *(
                f"{label(name)}: of the {who} within the bounds it holds at least "
                f"{words.percent(each.min_coverage, down=True)}, and at most {each.max_outside:,} "
                f"{rest} outside."
                for name, each in self.release.items()
                if not each.too_few
            ),
        ]

    def listings(self) -> list[Listing]:
        if self.release.of != "interval":
            return []
        low, high = self._one.points()
        rows = []
        for member in self.release.members:
            found = list(self._shown[member.name].record().values())[1:]
            cells = ["", "too few", ""] if member.release.too_few else found
            rows.append([label(member.name), f"{member.count:,}", *cells])
        header = ["Group", f"{words.who(self.release).title()}, about", low, "Median", high]
        return [Listing(f"The {self._one.subject()}", header, rows)]

    @property
    def gathers(self) -> bool:
        size = self.release.domain.dimension
        return size != 2 or (not self._one.planar and len(self.release) <= _MOST_OVERLAID)

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing import reference

        if self.release.of == "interval":
            super().draw(axes)
        elif len(self.release) > _MOST_OVERLAID:
            reference.first_rows(axes, self._labelled)
        elif self.release.of == "band":
            reference.first_strip(axes, self._labelled)
        else:
            reference.first_shadow(axes, self._labelled)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing import reference

        if self.release.of == "interval":
            return super().panels(picture)
        if len(self.release) > _MOST_OVERLAID:
            return reference.in_rows(picture, self._labelled)
        draw = reference.strips if self.release.of == "band" else reference.shadows
        return draw(picture, self._labelled)

    @property
    def _labelled(self) -> dict[str, Any]:
        return {label(name): each for name, each in list(self.release.items())[:MOST_PANELS]}

    @cached_property
    def _shown(self) -> dict[Any, Any]:
        return {name: presenter(each) for name, each in self.release.items()}

    def _subject(self) -> str:
        whole = self.release
        groups = "one group" if len(whole) == 1 else f"each of {len(whole):,} groups"
        return f"the {self._one.subject()}, for {groups}{self._by()}"
