"""The order of a release: check, read, get ready, charge, run, keep."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import numpy as np

from dpwidth import __version__
from dpwidth.algorithms.by_group import private_groups, private_whole
from dpwidth.budgets.balance import Unit
from dpwidth.budgets.budget import Budget, Keep
from dpwidth.core.loading import prepare
from dpwidth.core.table import PrivateTable, run_privately
from dpwidth.kinds import Recipe
from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake, take_in_whole
from dpwidth.readers.unit import ROW
from dpwidth.releases import Release, Terms
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters, checked_count

_once_made: ContextVar[Callable[[], None]] = ContextVar("once_made", default=lambda: None)


def release(
    recipe: Recipe, points: Any, person: Any, budget: Budget | None, seed: int | None
) -> Any:
    """Check the arguments, read the rows, load the kernels, charge, and only then run."""
    algorithm, domain, parameters, most_rows = recipe
    seed = None if seed is None else checked_count(seed, "seed")
    if budget is not None:
        if not isinstance(budget, Budget):
            raise TypeError(f"budget must be a dpwidth.Budget, not {type(budget).__name__}")
        unit = unit_of(points) if isinstance(points, Intake) else unit_stated_by(person)
        budget.check(parameters.epsilon, adjacency=parameters.adjacency, unit=unit)
    intake = _taken_in(points, domain, person)
    lacks_ids = unit_stated_by(person) == "id" and not intake.points.by_person
    if intake.domain != domain or lacks_ids:
        raise ValueError("points were read with other bounds or without person: read them again")
    if most_rows is not None:
        _refuse_past_limit(most_rows, intake)
    grouping = intake.grouping
    groups = None if grouping is None else len(grouping.names)
    if groups is not None and groups > algorithm.most_groups:
        raise ValueError(
            f"this {algorithm.kind} can have {algorithm.most_groups:,} groups, not {groups:,}: "
            "merge some groups, or some districts"
        )
    terms = Terms(
        domain=domain,
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
        by_person=intake.points.by_person,
        seeded=seed is not None,
        adjacency=parameters.adjacency,
        person=intake.origin.person,
        where=intake.origin.where,
        version=__version__,
    )
    prepare(intake.points, algorithm.needs)
    algorithm.prepare()

    def run(table: PrivateTable) -> Release:
        if grouping is None or algorithm.joint:
            return private_whole(algorithm, table, parameters, terms)
        return private_groups(algorithm, grouping, table, parameters, terms)

    limit = parameters.epsilon, parameters.adjacency
    kind = "groups" if groups and not algorithm.joint else algorithm.kind
    with _charge(budget, parameters, kind, intake) as keep:
        result = run_privately(run, intake.points, *limit, seed, groups)
        _once_made.get()()
        if keep is not None:
            _keep(keep, result)
    return result


def unit_stated_by(person: Any) -> Unit | None:
    """The unit that `person` gives. For "row" it takes the input, which may have such a column."""
    if person is None:
        return "row"
    return None if isinstance(person, str) and person == ROW else "id"


def unit_of(intake: Intake) -> Unit:
    """What a release of these rows protects."""
    return "id" if intake.points.by_person else "row"


@contextmanager
def once_made(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` the moment that a release in this block exists, before a ledger keeps it."""
    token = _once_made.set(callback)
    try:
        yield
    finally:
        _once_made.reset(token)


def _taken_in(points: Any, domain: Domain, person: Any) -> Intake:
    """The command has read its rows by now, and a plain array of numbers needs no reader."""
    if isinstance(points, Intake):
        return points
    is_plain = type(points) is np.ndarray and points.dtype.kind in "biuf"
    if is_plain and person is None and points.shape[1:] == (domain.dimension,):
        return take_in_whole(Batch(list(points.T), None), domain)
    from dpwidth.readers.containers import take_in

    return take_in(points, domain, person)


def _refuse_past_limit(limit: int, intake: Intake) -> None:
    """For the paper's method. That the rows are past its limit is told, and is not private."""
    remedy, dimension = "use the default method, dpwidth.slab", intake.domain.dimension
    if intake.points.by_person:
        raise ValueError(f"the paper's method counts rows and cannot take person as ids: {remedy}")
    if intake.points.rows > limit:
        raise ValueError(
            f"points has more than {limit:,} rows within the bounds, the limit of the paper's "
            f"method in {dimension}-D: {remedy}"
        )


def _charge(
    budget: Budget | None, parameters: Parameters, kind: str, intake: Intake
) -> AbstractContextManager[Keep | None]:
    if budget is None:
        return nullcontext()
    return budget.charge(
        parameters.epsilon,
        kind,
        adjacency=parameters.adjacency,
        unit=unit_of(intake),
        where=intake.origin.conditions,
    )


def _keep(keep: Keep, result: Release) -> None:
    try:
        keep(result.to_json())
    except KeyboardInterrupt:
        # The caller will never get the result, so the ledger's copy is the only one.
        keep(result.to_json())
        raise
