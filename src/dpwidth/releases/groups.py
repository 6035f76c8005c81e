"""Groups: one release for each name on a public list, all for one ε."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from dpwidth.releases.base import Release, from_dict
from dpwidth.releases.counted import Counted, restored_public
from dpwidth.releases.region import Region
from dpwidth.terms.grouping import Key, Name, name_of

if TYPE_CHECKING:
    from dpwidth.releases.change import Change
    from dpwidth.terms.periods import Period


class Group(NamedTuple):
    """One group's release, and a noisy count of those who count in it."""

    name: Key
    count: int  # type: ignore[assignment]
    count_error: int
    release: Release


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Groups(Release, Mapping[Any, Any]):
    """A mapping from each listed group, in the list's order, to that group's release.

    `epsilon` pays for all of them. A heat map or a choropleth counts a person in each group that
    they have a row in, as its `counting` and `cap` say. For a shape, each person is assigned to a
    random one of those groups, and counts there alone, with those rows; a group's count and
    promises are then about the people assigned to it. Promises hold except with probability `beta`
    for each group.

    A group's own `epsilon` and `adjacency` are what publishing it alone would reveal. `too_few`
    is set if it is for every group.

    If `by` was a list, each key is a tuple with a name for each column, and the last changes
    fastest.
    """

    kind = "groups"
    headline = ("by", "of")

    #: The column that named each row's group, if it had a name; or its `Period` or `Cut`; or a
    #: tuple of those.
    by: Any
    members: tuple[Group, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.members or len(self._releases) != len(self.members):
            raise ValueError("a release of groups needs at least one, and none twice")
        if any((each.kind, each.domain) != (self.of, self.domain) for each in self.values()):
            raise ValueError("the groups of a release need the same kind and the same bounds")
        if any(isinstance(name, tuple) != isinstance(self.by, tuple) for name in self) or any(
            len(label) != len(self._columns) for label in self.labels
        ):
            raise ValueError("each group of a release needs one name for each column of by")
        if self.labels != tuple(product(*self.lists)) or any(
            getattr(column, "names", names) != names
            for column, names in zip(self._columns, self.lists, strict=True)
        ):
            raise ValueError("a release of groups needs all the groups that by lists, in order")

    @property
    def by_columns(self) -> tuple[str, ...]:
        """A different name for each column of `by`. One that had none is "group" or its unit."""
        given = [getattr(column, "column", column) for column in self._columns]
        names: list[str] = []
        for column, name in zip(self._columns, given, strict=True):
            if name is None:
                stem = getattr(column, "unit", "group")
                choices = (stem, *(f"{stem}_{n + 2}" for n in range(len(given))))
                names.append(next(each for each in choices if each not in (*given, *names)))
            else:
                names.append(name)
        return tuple(names)

    @property
    def labels(self) -> tuple[tuple[Name, ...], ...]:
        """For each group, its name in each of `by_columns`."""
        return tuple(name if isinstance(name, tuple) else (name,) for name in self)

    @property
    def lists(self) -> tuple[tuple[Name, ...], ...]:
        """For each of `by_columns`, its list of names."""
        return tuple(tuple(dict.fromkeys(names)) for names in zip(*self.labels, strict=True))

    @property
    def periods(self) -> dict[str, "Period"]:
        """Those of `by_columns` that are periods, each with its `Period`."""
        columns = zip(self.by_columns, self._columns, strict=True)
        return {name: column for name, column in columns if hasattr(column, "unit")}

    @property
    def of(self) -> str:
        """The kind of each group's release."""
        return self.members[0].release.kind

    @property
    def scale(self) -> tuple[float, ...] | None:
        """That of each group's release."""
        return self.members[0].release.scale

    @property
    def counts(self) -> dict[Key, int]:
        """The noisy number of those who count in each group."""
        return {member.name: member.count for member in self.members}

    @property
    def count_errors(self) -> dict[Key, int]:
        """How far each of `counts` may be from the truth."""
        return {member.name: member.count_error for member in self.members}

    def change(self, before: Any = ..., after: Any = ...) -> "Change":
        """For choropleths, each district's change, and which the privacy noise cannot explain.

        Args:
            before: A group's key. With several columns it may also be a name in one of them, and
                the change is then given for each combination of the others. Without it, the last
                period is compared with the one before, or the second of two groups with the first.
            after: Likewise.
        """
        from dpwidth.releases.change import change_in

        return change_in(self, before, after)

    def __getitem__(self, group: Any) -> Any:
        try:
            return self._releases[_key(group)]
        except TypeError:
            raise KeyError(group) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._releases)

    def __len__(self) -> int:
        return len(self.members)

    def to_dict(self) -> dict[str, Any]:
        first = self.members[0].release
        public = first.saved_public() if isinstance(first, Counted | Region) else {}
        members = [
            each._asdict() | {"name": _saved(each.name), "release": _without_public(each.release)}
            for each in self.members
        ]
        saved = super().to_dict() | {"by": _saved(self.by), "members": members}
        return saved | {"public": public} if public else saved

    @property
    def _columns(self) -> tuple[Any, ...]:
        return self.by if isinstance(self.by, tuple) else (self.by,)

    @cached_property
    def _releases(self) -> dict[Key, Release]:
        return {member.name: member.release for member in self.members}

    @property
    def _parts(self) -> list[Release]:
        return [member.release for member in self.members]

    @property
    def _format_version(self) -> int:
        return 2 if isinstance(self.by, str | None) else 3

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        by, public = saved["by"], restored_public(saved.get("public", {}))
        by = tuple(map(_column, by)) if isinstance(by, list) else _column(by)
        members = tuple(_member(member, public) for member in saved["members"])
        return cls(by=by, members=members, **vars(Release._restore(saved)))

    def __repr__(self) -> str:
        shown = ", ".join([*map(repr, list(self)[:10]), *["..."] * (len(self) > 10)])
        return super().__repr__().replace("(", f"([{shown}], ", 1)


def _key(group: Any) -> Key:
    return tuple(map(name_of, group)) if isinstance(group, tuple) else name_of(group)


def _saved(value: Any) -> Any:
    """A key, or `by`, as JSON keeps it."""
    if is_dataclass(value) and not isinstance(value, type):
        return {field: _saved(part) for field, part in asdict(value).items()}
    return list(map(_saved, value)) if isinstance(value, tuple) else value


def _column(saved: Any) -> Any:
    # Every call imports this module, and few need these.
    from dpwidth.terms.by import column_of
    from dpwidth.terms.cuts import Cut
    from dpwidth.terms.periods import Period

    column = (Cut if "at" in saved else Period)(**saved) if isinstance(saved, dict) else saved
    if not isinstance(column_of(column), str | None):
        raise TypeError("by has the wrong type")
    return column


def _without_public(release: Release) -> dict[str, Any]:
    if isinstance(release, Counted | Region):
        return release.to_dict(public=False)
    return release.to_dict()


def _member(saved: Mapping[str, Any], public: Mapping[str, Any]) -> Group:
    count, error = saved["count"], saved["count_error"]
    if type(count) is not int or type(error) is not int:
        raise TypeError("a group's count has the wrong type")
    if not all(0 <= number <= sys.float_info.max for number in (count, error)):
        raise TypeError("a group's count and its error cannot be negative or endless")
    name = saved["name"]
    key = _key(tuple(name) if isinstance(name, list) else name)
    return Group(key, count, error, from_dict({**saved["release"], **public}))
