"""The flags that make a release by group."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from dpwidth.cli.flags import flag


@dataclass(frozen=True, kw_only=True)
class GroupFlags:
    """Which groups to release."""

    by: Annotated[
        str | None,
        flag("COLUMN", "Release each listed group of this column, with one epsilon for all."),
    ] = None
    group: Annotated[
        list[str] | None,
        flag("NAME", "With --by, one group; repeat it. Never take the list from the data."),
    ] = None
    groups: Annotated[
        Path | None, flag("FILE", "With --by, a public list of groups, one on each line.")
    ] = None

    @property
    def files(self) -> list[Path]:
        """The files that these flags name."""
        return [] if self.groups is None else [self.groups]
