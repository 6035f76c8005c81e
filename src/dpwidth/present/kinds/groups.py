"""Groups in words, side by side, and as features that each name their group."""

from dataclasses import replace
from typing import Any

import numpy as np

from dpwidth.present import words
from dpwidth.present.geojson import check_mappable
from dpwidth.present.presenter import Cells, Presenter, Shape, presenter
from dpwidth.releases import Groups, Release
from dpwidth.releases.groups import Group
from dpwidth.terms.groups import Name

#: A picture of more would be many metres long.
MOST_PANELS = 120


class GroupsPresenter(Presenter[Groups]):
    def found(self) -> list[str]:
        whole = self.release
        lines = [f"{self._subject()}."]
        if whole.by_person and len(whole) > 1:
            lines.append(
                "Each person counts in one group only, that of a random one of their rows."
            )
        for member in whole.members:
            size = f"about {member.count:,} {words.who(whole)} (±{member.count_error:,})"
            if member.release.too_few:
                lines.append(f"{label(member.name)}: {size}, which is too few at this epsilon.")
            else:
                lines.append(f"{label(member.name)}: {size}.")
                lines += [f"  {line}" for line in presenter(member.release).found()]
        return lines

    def promises(self) -> list[str]:
        whole = self.release
        counted = "people counted in it, and their rows in it" if whole.by_person else "rows in it"
        return [
            f"that chance is for each group, whose count and promises are about the {counted};",
            "each count is within its stated error of the truth.",
            *(
                f"{label(name)}: {' '.join(presenter(each).promises())}"
                for name, each in whole.items()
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
        counted = f"the {words.who(whole)} counted in it"
        if found and found[0].min_coverage is not None:
            least = words.percent(min(each.min_coverage for each in found), down=True)
            return f"for each group that has a shape, it holds at least {least} of {counted}"
        if found and hasattr(found[0], "max_outside"):
            weakest = presenter(max(found, key=lambda each: each.max_outside)).short_promise()
            return f"for each group that is not too few, and of {counted}, {weakest}"
        most = max(whole.count_errors.values())
        return f"for each group, the number of {counted} is known to within {most:,}"

    def parts(self) -> dict[str, Release]:
        return {label(each.name): each.release for each in self.release.members[:MOST_PANELS]}

    def shapes(self) -> list[Shape]:
        if self.release.domain.plane is not None:
            check_mappable(self.release.of, self.release.domain)
        return [
            replace(shape, properties=self._tagged(member, shape.properties))
            for member in self.release.members
            for shape in presenter(member.release).shapes()
            if shape.properties is not None
        ]

    def cells(self) -> Cells | None:
        """All the groups' cells. What one group's share becomes a column."""
        found, columns = [], dict[str, list[Any]]()
        for member in self.release.members:
            cells = presenter(member.release).cells()
            if cells is None or cells.properties is None:
                return None
            found.append(cells)
            for name, value in self._tagged(member, cells.properties).items():
                columns.setdefault(name, []).append(np.full(len(cells.values), value, object))
            for name, values in cells.columns.items():
                columns.setdefault(name, []).append(values)
        return Cells(
            label=found[0].label,
            corners=np.concatenate([cells.corners for cells in found]),
            values=np.concatenate([cells.values for cells in found]),
            floor=min(cells.floor for cells in found),
            properties={},
            columns={name: np.concatenate(parts) for name, parts in columns.items()},
        )

    def _tagged(self, member: Group, properties: dict[str, Any]) -> dict[str, Any]:
        size = {"count": member.count, "count_error": member.count_error}
        tagged = {"group": member.name, **properties, **size, "too_few": member.release.too_few}
        if "guarantee" in tagged:
            who = words.who(self.release)
            tagged["guarantee"] += f" That is of the {who} counted in this group."
        return tagged

    def _subject(self) -> str:
        whole = self.release
        groups = "one group" if len(whole) == 1 else f"each of {len(whole):,} groups"
        column = "" if whole.by is None else f" by {words.printable(whole.by)}"
        return f"{'an' if whole.of[0] in 'aeiou' else 'a'} {whole.of} for {groups}{column}"


def label(name: Name) -> str:
    """A name as text that is safe to print, and differs from every other's."""
    if name is None or name == "":
        return "(no group)"
    return str(name) if str(name).isprintable() else repr(name)
