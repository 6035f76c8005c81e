"""The order of a release: check, read, get ready, charge, run, keep."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple, cast

from dpwidth import __version__
from dpwidth.mechanisms.base import Mechanism, Result
from dpwidth.mechanisms.groups import for_each_group
from dpwidth.points.intake import Intake
from dpwidth.privacy.balance import Unit
from dpwidth.privacy.budget import Budget, Keep
from dpwidth.privacy.randomness import Randomness
from dpwidth.readers.unit import ROW
from dpwidth.releases import Release, Terms
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters, checked_count

_once_made: ContextVar[Callable[[], None]] = ContextVar("once_made", default=lambda: None)


class Recipe(NamedTuple):
    """What a call hands to `release`, apart from the rows."""

    mechanism: Mechanism[Any]
    domain: Domain
    parameters: Parameters


class _RehearsalError(Exception):
    """Passed in place of the points, it is raised with the call's recipe before any is read."""

    recipe: Recipe


def recipe_of(call: Callable[..., Release], **keywords: Any) -> Recipe:
    """What `call` would run with these arguments, which it checks as always."""
    try:
        call(_RehearsalError(), **keywords)
    except _RehearsalError as rehearsal:
        return rehearsal.recipe
    raise TypeError(f"{call!r} is not a call of dpwidth that makes a release")


def stop_if_rehearsing(points: Any, recipe: Recipe) -> None:
    """Answer `recipe_of`. A call does this before it looks at `points`."""
    if isinstance(points, _RehearsalError):
        points.recipe = recipe
        raise points


def release(
    mechanism: Mechanism[Result],
    points: Any,
    domain: Domain,
    parameters: Parameters,
    person: Any,
    budget: Budget | None,
    seed: int | None,
) -> Result:
    """Check the arguments, read the rows, load the kernels, charge, and only then run."""
    stop_if_rehearsing(points, Recipe(mechanism, domain, parameters))
    randomness = Randomness(None if seed is None else checked_count(seed, "seed"))
    if budget is not None:
        if not isinstance(budget, Budget):
            raise TypeError(f"budget must be a dpwidth.Budget, not {type(budget).__name__}")
        unit = unit_of(points) if isinstance(points, Intake) else unit_stated_by(person)
        budget.check(parameters.epsilon, adjacency=parameters.adjacency, unit=unit)
    if isinstance(points, Intake):
        intake = points
    else:
        # The command has read its rows by now, and need not import the library for frames.
        from dpwidth.readers.containers import take_in

        intake = take_in(points, domain, person)
    lacks_ids = unit_stated_by(person) == "id" and not intake.points.by_person
    if intake.domain != domain or lacks_ids:
        raise ValueError("points were read with other bounds or without person: read them again")
    if intake.grouping is not None:
        # `by_group` alone sees this result, and declares its type.
        mechanism = cast(Mechanism[Result], for_each_group(mechanism, intake.grouping))
    terms = Terms(
        domain=domain,
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
        by_person=intake.points.by_person,
        seeded=randomness.seeded,
        adjacency=parameters.adjacency,
        person=intake.origin.person,
        where=intake.origin.where,
        version=__version__,
    )
    for load, beside_rows, columns in mechanism.needs:
        if domain.dimension < columns:
            continue
        if beside_rows:
            intake.points.prepare(load)
        else:
            load()
    with _charge(budget, parameters, mechanism.kind, intake) as keep:
        result = mechanism.run(intake.points, parameters, randomness, terms)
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
