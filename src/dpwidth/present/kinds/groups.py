"""Groups in words, side by side, and as features that each name their group."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from dpwidth.present import counting, words
from dpwidth.present.presenter import MOST_PANELS, Part, Presenter, presenter
from dpwidth.present.properties import scalars
from dpwidth.present.spans import span_of
from dpwidth.releases import Groups
from dpwidth.releases.groups import Group
from dpwidth.releases.printing import listed
from dpwidth.terms.fields import free_name
from dpwidth.terms.grouping import Key

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The properties that a group's features get besides their own, and the columns of a GeoPackage.
_ADDED = ("group", "count", "count_error", "counted", "too_few", "geometry", "geom", "fid")


class GroupsPresenter(Presenter[Groups]):
    def found(self) -> list[str]:
        lines, _ = self.shared()
        for member in self.release.members:
            size = self._size(member)
            if member.release.too_few:
                lines.append(f"{label(member.name)}: {size}, which is too few at this epsilon.")
            else:
                lines.append(f"{label(member.name)}: {size}.")
                lines += [f"  {line}" for line in presenter(member.release).found()]
        return lines

    def promises(self) -> list[str]:
        return [
            *self.shared()[1],
            *(
                f"{label(name)}: {' '.join(presenter(each).promises())}"
                for name, each in self.release.items()
                if not each.too_few
            ),
        ]

    def title(self) -> str:
        subject = self._subject()
        shown = f"; the first {MOST_PANELS} are shown" if len(self.release) > MOST_PANELS else ""
        return f"{subject[0].upper()}{subject[1:]}{shown}"

    def short_promise(self) -> str:
        """The weakest of the promises, which so holds for each."""
        whole = self.release
        found = [each for each in whole.values() if not each.too_few]
        counted = f"the {counting.things(whole)} counted in it"
        if found and found[0].min_coverage is not None:
            least = words.percent(min(each.min_coverage for each in found), down=True)
            return f"its shape, if it has one, holds at least {least} of {counted}"
        if found and hasattr(found[0], "max_outside"):
            weakest = presenter(max(found, key=lambda each: each.max_outside)).short_promise()
            return f"unless it is too few, and of {counted}, {weakest}"
        most = max(whole.count_errors.values())
        return f"the number of {counted} is known to within {most:,}"

    def remarks(self) -> list[str]:
        whole = self.release
        if not counting.is_assigned(whole) or len(whole) == 1:
            return counting.explained(whole)
        return [
            "Each person counts in one group only, a random one of those they have rows in.",
            "So a count is not its group's size: more people may have a row in it.",
        ]

    def shared(self) -> tuple[list[str], list[str]]:
        whole = self.release
        counted = f"{counting.things(whole)} in it"
        if counting.is_assigned(whole):
            counted = "people counted in it, and their rows in it"
        elif counting.is_capped(whole) and counting.things(whole) == "rows":
            counted += ", after the cap"
        return [f"{self._subject()}.", *self.remarks()], [
            f"that chance is for each group, whose count and promises are about the {counted};",
            "each count is within its stated error of the truth.",
        ]

    def parts(self) -> list[Part]:
        return [
            Part(
                title=label(member.name),
                release=member.release,
                size=self._size(member),
                tagged=partial(self._tagged, member),
            )
            for member in self.release.members
        ]

    def notes(self) -> list[str]:
        return list(self._one.notes())

    @property
    def has_lengths(self) -> bool:
        return bool(self._one.has_lengths)

    @property
    def gathers(self) -> bool:
        return span_of(self._one.release) is not None

    def draw(self, axes: "Axes") -> None:
        from dpwidth.present.drawing.rows import groups

        whole = self.release
        spans = {
            label(name): None if presenter(each).blank else span_of(each)
            for name, each in list(whole.items())[:MOST_PANELS]
        }
        block = len(whole.lists[-1]) if len(whole.lists) > 1 else 1
        groups(axes, whole.domain, whole.of, spans, block)

    def panels(self, picture: "Figure") -> float:
        from dpwidth.present.drawing.rows import height

        self.draw(picture.subplots())
        return height(min(len(self.release), MOST_PANELS))

    @cached_property
    def _one(self) -> Any:
        """The presenter of a group, with enough people if any has."""
        return presenter(min(self.release.values(), key=lambda each: each.too_few))

    def _size(self, member: Group) -> str:
        whole = self.release
        size = f"about {member.count:,} {counting.things(whole)} (±{member.count_error:,})"
        if counting.is_assigned(whole):
            return f"{size} assigned to it"
        # The error of a number of people allows for the cap.
        return size + counting.limit(whole) * (counting.things(whole) == "rows")

    def _tagged(self, member: Group, properties: dict[str, Any]) -> dict[str, Any]:
        size = {"count": member.count, "count_error": member.count_error}
        key = member.name
        names = key if isinstance(key, tuple) else (key,)
        own = {
            column: str(name) if mixed and name is not None else name
            for (column, mixed), name in zip(self._columns.items(), names, strict=False)
        }
        group = {"group": label(key) if isinstance(key, tuple) else key, **own}
        more = {"counted": counting.label(self.release), "too_few": member.release.too_few}
        return group | properties | size | more

    @cached_property
    def _columns(self) -> dict[str, bool]:
        """A free name for each column of `by`, and whether it has values of several types."""
        whole, columns = self.release, dict[str, bool]()
        if whole.by in (None, "group"):
            return columns
        shown = self._one
        taken = {*_ADDED, *scalars(shown.release)}
        if not shown.release.too_few:
            taken.update(name for shape in shown.shapes() for name in shape.properties or ())
            if (cells := shown.cells()) is not None:
                taken.update(cells.columns, cells.properties or ())
        for column, names in zip(whole.by_columns, whole.lists, strict=True):
            types = {type(name) for name in names if name is not None}
            columns[free_name(column, [*taken, *columns])] = len(types) > 1
        return columns

    def _by(self) -> str:
        whole = self.release
        return "" if whole.by is None else f" by {words.printable(listed(whole.by_columns))}"

    def _subject(self) -> str:
        whole = self.release
        groups = "one group" if len(whole) == 1 else f"each of {len(whole):,} groups"
        return f"{'an' if whole.of[0] in 'aeiou' else 'a'} {whole.of} for {groups}{self._by()}"


def label(name: Key) -> str:
    """A name as text that is safe to print, and differs from every other's."""
    if isinstance(name, tuple):
        crossed = len(name) > 1
        return ", ".join(repr(n) if crossed and ", " in str(n) else label(n) for n in name)
    if name is None or name == "":
        return "(no group)"
    return str(name) if str(name).isprintable() and name != "(no group)" else repr(name)
