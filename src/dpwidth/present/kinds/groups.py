"""Groups in words: what they share, then each group's own finding and promises."""

from dpwidth.present import words
from dpwidth.present.presenter import Presenter, presenter
from dpwidth.releases import Groups, Release
from dpwidth.releases.groups import Group
from dpwidth.terms.groups import Name


class GroupsPresenter(Presenter[Groups]):
    def found(self) -> list[str]:
        whole = self.release
        lines = [f"{self._subject()}."]
        if whole.by_person and len(whole) > 1:
            lines.append(
                "Each person counts in one group only, that of a random one of their rows, and "
                "with their rows in that group."
            )
        for member in whole.members:
            size = f"{label(member.name)}: {self._size(member)}"
            if member.release.too_few:
                lines.append(f"{size}. That is too few to show anything at this epsilon.")
            else:
                first, *rest = presenter(member.release).found()
                lines += [f"{size}; {first}", *(f"  {line}" for line in rest)]
        return lines

    def promises(self) -> list[str]:
        whole = self.release
        own = [
            f"{label(name)}: {' '.join(presenter(each).promises())}"
            for name, each in whole.items()
            if not each.too_few
        ]
        return [
            f"that chance is for each group, and a group's promises are about the "
            f"{words.who(whole)} counted in it;",
            f"each count is within its stated error of the truth{';' if own else '.'}",
            *own,
        ]

    def title(self) -> str:
        subject = self._subject()
        return subject[0].upper() + subject[1:]

    def short_promise(self) -> str:
        return f"for each group, its promise holds for the {words.who(self.release)} counted in it"

    def parts(self) -> dict[str, Release]:
        return {label(name): each for name, each in self.release.items()}

    def _subject(self) -> str:
        whole = self.release
        groups = "one group" if len(whole) == 1 else f"each of {len(whole):,} groups"
        column = "" if whole.by is None else f" by {words.printable(whole.by)}"
        return f"{'an' if whole.of[0] in 'aeiou' else 'a'} {whole.of} for {groups}{column}"

    def _size(self, member: Group) -> str:
        return f"about {member.count:,} {words.who(self.release)} (±{member.count_error:,})"


def label(name: Name) -> str:
    return "(no group)" if name in (None, "") else words.printable(str(name))
