"""Groups: one release for each name on a public list, all for one ε."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from dpwidth.releases.base import Release, from_dict
from dpwidth.terms.grouping import Name, name_of


class Group(NamedTuple):
    """One group's release, and a noisy count of the people who were assigned to it."""

    name: Name
    count: int  # type: ignore[assignment]
    count_error: int
    release: Release


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Groups(Release, Mapping[Any, Any]):
    """A mapping from each listed group, in the list's order, to that group's release.

    `epsilon` pays for all of them. Each person is assigned to a random one of the groups that they
    have rows in, and counts there alone, with those rows. A group's count and promises are about
    the people assigned to it, and hold except with probability `beta` for each group.

    A group's own `epsilon` and `adjacency` are what publishing it alone would reveal. `too_few`
    is set if it is for every group.
    """

    kind = "groups"
    headline = ("by", "of")

    #: The column that named each row's group, if it had a name.
    by: str | None
    members: tuple[Group, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.members or len(self._releases) != len(self.members):
            raise ValueError("a release of groups needs at least one, and none twice")
        if any((each.kind, each.domain) != (self.of, self.domain) for each in self.values()):
            raise ValueError("the groups of a release need the same kind and the same bounds")

    @property
    def of(self) -> str:
        """The kind of each group's release."""
        return self.members[0].release.kind

    @property
    def counts(self) -> dict[Name, int]:
        """The noisy number of people assigned to each group."""
        return {member.name: member.count for member in self.members}

    @property
    def count_errors(self) -> dict[Name, int]:
        """How far each of `counts` may be from the truth."""
        return {member.name: member.count_error for member in self.members}

    def __getitem__(self, group: Any) -> Any:
        try:
            return self._releases[name_of(group)]
        except TypeError:
            raise KeyError(group) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._releases)

    def __len__(self) -> int:
        return len(self.members)

    def to_dict(self) -> dict[str, Any]:
        members = [each._asdict() | {"release": each.release.to_dict()} for each in self.members]
        return super().to_dict() | {"members": members}

    @cached_property
    def _releases(self) -> dict[Name, Release]:
        return {member.name: member.release for member in self.members}

    @property
    def _parts(self) -> list[Release]:
        return [member.release for member in self.members]

    @property
    def _format_version(self) -> int:
        return 2

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        if not isinstance(saved["by"], str | None):
            raise TypeError("by has the wrong type")
        members = tuple(map(_member, saved["members"]))
        return cls(by=saved["by"], members=members, **vars(Release._restore(saved)))

    def __repr__(self) -> str:
        shown = ", ".join([*map(repr, list(self)[:10]), *["..."] * (len(self) > 10)])
        return super().__repr__().replace("(", f"([{shown}], ", 1)


def _member(saved: Mapping[str, Any]) -> Group:
    count, error = saved["count"], saved["count_error"]
    if type(count) is not int or type(error) is not int:
        raise TypeError("a group's count has the wrong type")
    if not all(0 <= number <= sys.float_info.max for number in (count, error)):
        raise TypeError("a group's count and its error cannot be negative or endless")
    return Group(name_of(saved["name"]), count, error, from_dict(saved["release"]))
