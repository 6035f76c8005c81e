"""Remarks on a run's flags, made before the charge. They do not depend on the rows."""

from dpwidth.budgets.budget import Budget
from dpwidth.cli.flags import Promise, Table
from dpwidth.cli.terminal import note
from dpwidth.terms.bounds import Domain

# Generous bounds on columns in one unit often differ a few times over, and seldom this much.
_FAR_APART = 10


def suggest_scale(domain: Domain) -> None:
    """Point to --scale if the bounds look as if their columns were in different units."""
    if domain.scale is not None or domain.on_earth or domain.columns is None:
        return
    if len(domain.log) == domain.dimension:
        # A change of units only shifts a logarithm.
        return
    sides = dict(zip(domain.columns, (high - low for low, high in domain.box), strict=True))
    short, long = min(sides, key=sides.__getitem__), max(sides, key=sides.__getitem__)
    if sides[long] >= _FAR_APART * sides[short]:
        more, less = (
            f"{sides[name]:g} in {f'ln({name})' if name in domain.log_columns else name}"
            for name in (long, short)
        )
        note(
            f"the bounds span {more} but {less}. If these "
            "are different units, what is thin or long depends on them; --scale bounds makes the "
            "shape the same in any units"
        )


def suggest_flags(table: Table, domain: Domain) -> None:
    """Point to the flags that exports with these columns usually need."""
    if domain.columns == ("location-long", "location-lat") and not table.where:
        note("if Movebank marked outliers in a column 'visible', give --where visible=true")


def mention_doubling(promise: Promise, ledger: Budget) -> None:
    """Say so if the ledger will be charged more than --epsilon."""
    if (promise.adjacency, ledger.adjacency) == ("add-remove", "replace"):
        note(
            "the ledger protects replacing a person, so this add-remove release costs it twice "
            f"its epsilon, {float(2 * promise.epsilon):.15g}"
        )
