"""The order of a release: check, read, get ready, charge, run, keep."""

from typing import Any

from dpwidth.mechanisms.base import Mechanism, Result
from dpwidth.points.intake import Intake
from dpwidth.privacy.budget import Budget
from dpwidth.privacy.randomness import Randomness
from dpwidth.readers.containers import take_in
from dpwidth.releases import Terms
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters, checked_count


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
    randomness = Randomness(None if seed is None else checked_count(seed, "seed"))
    if budget is not None:
        if not isinstance(budget, Budget):
            raise TypeError(f"budget must be a dpwidth.Budget, not {type(budget).__name__}")
        budget.check(parameters.epsilon)
    intake = points if isinstance(points, Intake) else take_in(points, domain, person)
    if intake.domain != domain or (person is not None and not intake.points.by_person):
        raise ValueError("points were read with other bounds or without person: read them again")
    terms = Terms(
        domain=domain,
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
        by_person=intake.points.by_person,
        seeded=randomness.seeded,
        adjacency=parameters.adjacency,
    )
    for load, beside_rows in mechanism.needs:
        if beside_rows:
            intake.points.prepare(load)
        else:
            load()
    if budget is None:
        return mechanism.run(intake.points, parameters, randomness, terms)
    with budget.charge(parameters.epsilon, mechanism.kind) as keep:
        result = mechanism.run(intake.points, parameters, randomness, terms)
        keep(result.to_json())
    return result
