"""Groups in words, side by side, and as features that each name their group."""

from functools import partial
from typing import Any

from dpwidth.present import words
from dpwidth.present.presenter import MOST_PANELS, Part, Presenter, presenter
from dpwidth.releases import Groups
from dpwidth.releases.groups import Group
from dpwidth.terms.grouping import Name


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
        counted = f"the {words.who(whole)} counted in it"
        if found and found[0].min_coverage is not None:
            least = words.percent(min(each.min_coverage for each in found), down=True)
            return f"its shape, if it has one, holds at least {least} of {counted}"
        if found and hasattr(found[0], "max_outside"):
            weakest = presenter(max(found, key=lambda each: each.max_outside)).short_promise()
            return f"unless it is too few, and of {counted}, {weakest}"
        most = max(whole.count_errors.values())
        return f"the number of {counted} is known to within {most:,}"

    def shared(self) -> tuple[list[str], list[str]]:
        whole = self.release
        found = [f"{self._subject()}."]
        if whole.by_person and len(whole) > 1:
            found.append(
                "Each person counts in one group only, a random one of those they have rows in."
            )
        counted = "people counted in it, and their rows in it" if whole.by_person else "rows in it"
        return found, [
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

    def _size(self, member: Group) -> str:
        return f"about {member.count:,} {words.who(self.release)} (±{member.count_error:,})"

    def _tagged(self, member: Group, properties: dict[str, Any]) -> dict[str, Any]:
        size = {"count": member.count, "count_error": member.count_error}
        return {"group": member.name, **properties, **size, "too_few": member.release.too_few}

    def _subject(self) -> str:
        whole = self.release
        groups = "one group" if len(whole) == 1 else f"each of {len(whole):,} groups"
        column = "" if whole.by is None else f" by {words.printable(whole.by)}"
        return f"{'an' if whole.of[0] in 'aeiou' else 'a'} {whole.of} for {groups}{column}"


def label(name: Name) -> str:
    """A name as text that is safe to print, and differs from every other's."""
    if name is None or name == "":
        return "(no group)"
    return str(name) if str(name).isprintable() and name != "(no group)" else repr(name)
