"""`--compare` and `--show`, which choose what is shown of a release of counts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from dpwidth.releases import Release
    from dpwidth.terms.grouping import Grouping

Compare = Annotated[
    tuple[str, str] | None,
    typer.Option(
        metavar="BEFORE AFTER",
        help="Show a choropleth's change between these two groups or periods, each a NAME or a "
        "COLUMN=NAME. Without it, the last period is compared with the one before.",
    ),
]

Show = Annotated[
    Literal["risk", "rate", "count"] | None,
    typer.Option(help="What a map with a population is coloured by; else its relative risk."),
]


def check_compare(compare: tuple[str, str] | None, grouping: "Grouping | None") -> None:
    """Raise unless a release with these groups could show that change."""
    if compare is None:
        return
    if grouping is None:
        raise ValueError("--compare is for a release by group: add --by, --cut or --period")

    _located(compare, grouping.by, grouping.lists)


def compared(release: "Release", compare: tuple[str, str] | None) -> "Release":
    """The release, to be shown with that change."""
    from dpwidth.releases import Choropleth, Groups
    from dpwidth.releases.change import change_along

    if compare is None:
        return release
    if not isinstance(release, Groups) or release.of != Choropleth.kind:
        raise ValueError("--compare is for a choropleth by group or period")
    return change_along(release, *_located(compare, release.by, release.lists)).shown


def _located(
    compare: tuple[str, str], by: Any, lists: Sequence[Sequence[Any]]
) -> tuple[int, int, int]:
    from dpwidth.releases.change import located
    from dpwidth.terms.by import column_of

    typed = [["" if name is None else str(name) for name in names] for names in lists]
    columns = map(column_of, by if isinstance(by, tuple) else (by,))
    named = [[f"{c}={name}" for name in names] for c, names in zip(columns, typed, strict=True)]
    try:
        return located(named if any(compare[0] in names for names in named) else typed, *compare)
    except ValueError as error:
        last = max(typed[::-1], key=lambda names: len(names) > 1)[-1]
        raise ValueError(
            f"--compare: {error}; give two names of one column, such as {last!r}, or each as "
            "COLUMN=NAME"
        ) from None
