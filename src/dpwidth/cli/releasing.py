"""The steps of every subcommand that spends ε. All that can be refused comes before the charge."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from dpwidth.budgets.ledger import Ledger
from dpwidth.cli import stopping
from dpwidth.cli.by_flags import grouping_of, rowless_groups, small_groups
from dpwidth.cli.compare_flags import check_compare, compared
from dpwidth.cli.delivery import check_standard_output, deliver
from dpwidth.cli.diagnosis import dropped_rows, refuse_misreading, too_few
from dpwidth.cli.flags import Output, Promise, RunFlags, Table
from dpwidth.cli.group_flags import GroupFlags
from dpwidth.cli.notes import mention_doubling, suggest_flags, suggest_scale
from dpwidth.cli.placeholders import pile_at_zero
from dpwidth.cli.reading import input_files, taken_in
from dpwidth.cli.saving import check_size, prepared
from dpwidth.cli.terminal import confide, showing_progress
from dpwidth.kinds import Recipe, recipe_of
from dpwidth.points.store import Points
from dpwidth.releases import Groups, Release
from dpwidth.run import once_made, unit_of, unit_stated_by
from dpwidth.run import release as make_release
from dpwidth.terms.parameters import DEFAULT_TAU, Number, Precision


def run(
    name: str,
    table: Table,
    promise: Promise,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    method: str = "default",
    tau: Number = DEFAULT_TAU,
    public: Mapping[str, Any] | None = None,
    public_files: Sequence[Path] = (),
    precision: Precision | None = None,
    compare: tuple[str, str] | None = None,
) -> None:
    """Check the flags, read the table, charge and release, and deliver the result."""
    recipe = recipe_of(
        name, promise.parameters(tau, precision), domain := promise.domain, method, **public or {}
    )
    domain = recipe.domain
    grouping = grouping_of(group_flags)
    check_compare(compare, grouping)
    check_size(output, (public or {}).get("districts"), grouping)
    inputs = input_files(table) + [path.stat() for path in (*group_flags.files, *public_files)]
    ledger = None if run_flags.ledger is None else Ledger(run_flags.ledger)
    if ledger is not None:
        unit = unit_stated_by(run_flags.person)
        ledger.check(promise.epsilon, adjacency=promise.adjacency, unit=unit)
        inputs.append(ledger.path.stat())
    extras = prepared(output, recipe.algorithm.kind, domain, inputs, ledger)
    check_standard_output(output)

    with ExitStack() as rows:
        with showing_progress():
            intake = rows.enter_context(taken_in(table, domain, run_flags, grouping))
            if ledger is not None:
                ledger.check(promise.epsilon, adjacency=promise.adjacency, unit=unit_of(intake))
            if not run_flags.keep_going:
                refuse_misreading(intake, charged=ledger is not None)
            confide(dropped_rows(intake))
            for warning in filter(None, (rowless_groups(intake), pile_at_zero(intake))):
                confide(warning)
            suggest_scale(domain)
            suggest_flags(table, domain)
            if ledger is not None:
                mention_doubling(promise, ledger)
            # Again, since a pipe's reader may have left while the table was read.
            check_standard_output(output)
            with once_made(stopping.postpone):
                release = make_release(recipe, intake, None, ledger, run_flags.seed)
        # What is paid for goes out first: the warning needs the rows, and a cluster may fail.
        deliver(compared(release, compare), output, ledger, extras)
        with stopping.allowed():
            _advise(recipe, release, intake.points)


def _advise(recipe: Recipe, release: Release, points: Points) -> None:
    """The release is out, so a failure here does not fail the run."""
    try:
        if isinstance(release, Groups):
            warning = small_groups(recipe, release)
        else:
            warning = too_few(recipe, release, points)
    except Exception as error:
        warning = f"could not check whether there are enough people for the promise ({error})"
    if warning:
        confide(warning)
