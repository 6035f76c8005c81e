"""The subcommands. Each one imports its work when it runs, so that --help is instant."""

import copy
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal

import typer

import dpwidth
from dpwidth.cli import budget, using
from dpwidth.cli.compare_flags import Compare
from dpwidth.cli.distributions import distribution
from dpwidth.cli.explore import explore
from dpwidth.cli.flags import (
    AsJson,
    Output,
    Promise,
    RunFlags,
    Table,
    grouped,
)
from dpwidth.cli.group_flags import GroupFlags
from dpwidth.cli.parsing import step
from dpwidth.cli.public_flags import DistrictFlags, Knowledge
from dpwidth.cli.repeats import OnceEach
from dpwidth.cli.terminal import publish
from dpwidth.terms.parameters import DEFAULT_TAU

app = typer.Typer(
    # A crash report that listed local variables would list rows.
    pretty_exceptions_enable=False,
    add_completion=False,
    # Rich would take longer to import than all the rest of --help.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog="\b\nExample:\n  dpwidth slab places.csv --bound x=0:30 --bound y=30:50 --epsilon 1",
)
app.add_typer(budget.app, name="budget")

# The flags that only releases of counts take, and those that they do not.
_OF_COUNTS, _OF_SHAPES = ("counting", "cap"), ("gamma", "outliers", "coverage")
# The flags that mean nothing to a shape that is the same in any units.
_UNIT_FREE = ("gamma", "outliers", "scale", *_OF_COUNTS)


def _print_version(asked: bool) -> None:
    if asked:
        publish(f"dpwidth {dpwidth.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Publish the width and shape of sensitive data under pure differential privacy.

    Standard output is the release. Standard error is confidential, for the data holder only.
    """


def app_for(word: str) -> typer.Typer:
    """The app, with no other subcommand if `word` names one: their flags take time to build."""
    named = [
        c
        for c in app.registered_commands
        if word == (c.name or (c.callback and c.callback.__name__))
    ]
    if not named:
        return app
    narrowed = copy.copy(app)
    narrowed.registered_commands, narrowed.registered_groups = named, []
    return narrowed


def _release(name: str, *groups: Any, **options: Any) -> None:
    from dpwidth.cli.releasing import run

    run(name, *groups, **options)


@app.command()
@partial(grouped, without=_OF_COUNTS)
def slab(
    promise: Promise,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    table: Table,
    method: Annotated[
        Literal["default", "paper"],
        typer.Option(help="'paper' is Hale and Sheffet's own pipeline, for small tables."),
    ] = "default",
    tau: Annotated[
        Fraction | None,
        typer.Option(metavar="STEP", parser=step, help="The paper's grid step, such as 2^-16."),
    ] = None,
) -> None:
    """Release a thin slab that holds nearly everyone."""
    if tau is not None and method != "paper":
        raise ValueError("--tau is for the paper's method: add --method paper, or omit --tau")
    if run_flags.scheduler is not None and method == "paper":
        raise ValueError("the paper's method is for small tables on one machine: omit --scheduler")
    if promise.coverage is not None and method == "paper":
        raise ValueError("the paper's method takes no --coverage: use --outliers, or omit --method")
    _release(
        "slab",
        table,
        promise,
        run_flags,
        group_flags,
        output,
        method=method,
        tau=DEFAULT_TAU if tau is None else tau,
    )


@app.command()
@partial(grouped, without=["coverage", *_OF_COUNTS])
def width(
    promise: Promise,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    table: Table,
    method: Annotated[
        Literal["default", "svt"], typer.Option(help="'svt' is Hale and Sheffet's Algorithm 1.")
    ] = "default",
) -> None:
    """Release how thin the data are. All of epsilon goes to that number."""
    _release("width", table, promise, run_flags, group_flags, output, method=method)


def _add_shape(name: str, help: str, *without: str) -> None:
    def shape(
        promise: Promise, run_flags: RunFlags, group_flags: GroupFlags, output: Output, table: Table
    ) -> None:
        _release(name, table, promise, run_flags, group_flags, output)

    app.command(name, help=help)(grouped(shape, without))


def _add_map(name: str, help: str, *without: str) -> None:
    def shape(
        promise: Promise,
        knowledge: Knowledge,
        run_flags: RunFlags,
        group_flags: GroupFlags,
        output: Output,
        table: Table,
    ) -> None:
        public, flags = knowledge.read(promise.domain), (run_flags, group_flags, output)
        options = {"public_files": knowledge.files, "precision": knowledge.precision or None}
        _release(name, table, promise, *flags, public=public, **options)

    app.command(name, help=help)(grouped(shape, without))


_add_shape("diameter", "Release how long the data are.", "coverage", *_OF_COUNTS)
_add_shape("box", "Release a rotated box that holds nearly everyone.", *_OF_COUNTS)
_add_shape("fatten", "Release the map that takes such a box to a cube.", *_OF_COUNTS)
_add_shape(
    "outline", "Release a convex polygon around data with two columns.", "gamma", *_OF_COUNTS
)
_add_shape("interval", "Release a reference interval and a median, of one column.", *_UNIT_FREE)
_add_shape(
    "band",
    "Release a robust fit of the last column on the others, with a band around it.",
    *_UNIT_FREE,
)
_add_shape("ellipsoid", "Release a joint reference region of 2 to 6 columns.", *_UNIT_FREE)
_add_map("heatmap", "Release how many people are where, for two columns.", *_OF_SHAPES)
_add_map(
    "region",
    "Release the densest area that holds a share of the people.",
    *("gamma", "outliers", "population", *_OF_COUNTS),
)
app.command()(distribution)
_add_shape(
    "describe", "Release a first look: a count, a box and more, under one epsilon.", *_OF_COUNTS
)


@app.command()
@partial(grouped, without=[*_OF_SHAPES, "within", "precision"])
def choropleth(
    promise: Promise,
    areas: DistrictFlags,
    knowledge: Knowledge,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    table: Table,
    compare: Compare = None,
) -> None:
    """Release a count for each of your districts, with its interval."""
    from dpwidth.api.maps import by_district
    from dpwidth.readers.districts import districts_from

    found = districts_from(
        areas.districts, areas.districts_layer, areas.districts_encoding, flags="--districts-"
    )
    public = by_district(promise.domain, found, knowledge.population)
    flags, files = (run_flags, group_flags, output), [areas.districts, *knowledge.files]
    _release(
        "choropleth", table, promise, *flags, public=public, public_files=files, compare=compare
    )


@app.command()
@partial(grouped, without=[*_OF_SHAPES, *_OF_COUNTS])
def hotspots(
    promise: Promise,
    knowledge: Knowledge,
    run_flags: RunFlags,
    group_flags: GroupFlags,
    output: Output,
    table: Table,
) -> None:
    """Release the clusters of cases that a population cannot explain, with --period in time too."""
    from dpwidth.cli.by_flags import grouping_of

    if knowledge.population is None:
        raise ValueError("hotspots needs --population FILE, which says who is at risk")
    precision = promise.parameters(precision=knowledge.precision or None).precision
    public = knowledge.read(promise.domain) | {"precision": precision}
    if group_flags.period and (grouping := grouping_of(group_flags)):
        if len(grouping.columns) > 1:
            raise ValueError("a scan in time takes one --period and no groups: use --where")
        public["period"] = grouping.by
    flags, options = (run_flags, group_flags, output), {"public_files": knowledge.files}
    _release("hotspots", table, promise, *flags, public=public, precision=precision, **options)


@app.command()
@grouped
def plan(
    promise: Promise,
    kind: Annotated[str, typer.Option(metavar="NAME", help="The subcommand to plan for.")] = "slab",
    people: Annotated[
        int | None, typer.Option(metavar="N", help="A public guess of the number of people.")
    ] = None,
    groups: Annotated[
        int | None, typer.Option(metavar="N", help="Plan for one of so many groups of --by.")
    ] = None,
    json: AsJson = False,
) -> None:
    """Show what a release would promise. It reads no data and spends nothing."""
    from dpwidth.cli.notes import suggest_scale
    from dpwidth.present.plan import plan_sentences

    planned = dpwidth.plan(
        promise.bounds,
        promise.epsilon,
        kind=kind,
        people=people,
        groups=groups,
        gamma=promise.gamma,
        beta=promise.beta,
        outliers=promise.outliers,
        coverage=promise.coverage,
        counting=promise.counting,
        cap=promise.cap,
        adjacency=promise.adjacency,
        scale=promise.units,
        log=promise.log or (),
        lonlat=promise.lonlat,
        crs=promise.crs,
    )
    if planned.scale is None:
        suggest_scale(promise.domain)
    publish(planned.to_json() if json else "\n".join(plan_sentences(planned)))


for _use in (*using.COMMANDS, explore):
    app.command()(_use)
for _command in (*app.registered_commands, *budget.app.registered_commands):
    _command.cls = OnceEach
