"""The subcommand that releases a distribution."""

from functools import partial
from typing import Annotated

from dpwidth.cli.flags import Output, Promise, RunFlags, Table, flag, grouped
from dpwidth.cli.group_flags import GroupFlags

Whole = Annotated[
    list[str] | None,
    flag("COLUMN", "This column holds whole numbers, as a count does; may be repeated.", "--whole"),
]


@partial(grouped, without=["gamma", "outliers", "coverage", "counting", "cap"])
def distribution(
    promise: Promise,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    table: Table,
    whole: Whole = None,
) -> None:
    """Release the joint distribution of 1 to 6 columns, for pair plots and synthetic rows."""
    from dpwidth.cli.releasing import run

    run("distribution", table, promise, run_flags, group_flags, output, public={"whole": whole})
