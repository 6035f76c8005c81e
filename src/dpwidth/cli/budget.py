"""`dpwidth budget`: make a ledger, read it, and get a paid release back."""

import json
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from dpwidth.budgets.balance import Balance
from dpwidth.budgets.ledger import Entry, Ledger
from dpwidth.cli.flags import AdjacencyFlag, Output, grouped
from dpwidth.cli.parsing import number
from dpwidth.cli.terminal import publish

app = typer.Typer(help="Keep a total epsilon in a file, for --ledger.")

LedgerFile = Annotated[Path, typer.Argument(metavar="FILE", help="The ledger.")]

_PROTECTS = {
    "replace": "It protects adding, removing or replacing a person, so an add-remove release "
    "costs twice its epsilon.",
    "add-remove": "It protects adding or removing a person (add-remove), so every release costs "
    "its epsilon.",
}


@app.command()
def init(
    file: LedgerFile,
    epsilon: Annotated[
        Decimal, typer.Option(metavar="NUMBER", parser=number, help="The total for all releases.")
    ],
    adjacency: AdjacencyFlag = "replace",
) -> None:
    """Make a ledger. An existing file is never overwritten."""
    ledger = Ledger.create(file, epsilon, adjacency=adjacency)
    made = f"Made the ledger {file} with a budget of epsilon = {ledger.epsilon:.15g}."
    publish(f"{made} {_PROTECTS[ledger.adjacency]}")


@app.command()
@grouped
def show(
    file: LedgerFile,
    output: Output,
    release: Annotated[
        int | None, typer.Option(metavar="N", help="Give back release N of the list, at no cost.")
    ] = None,
) -> None:
    """List what is spent and what is left, or give back a release that the ledger kept."""
    ledger = Ledger(file)
    if release is not None:
        _give_back(ledger, release, output)
    elif output.out:
        raise ValueError("--out saves one release: add --release and its number")
    else:
        publish(_as_json(ledger) if output.json else _in_words(ledger))


def _give_back(ledger: Ledger, number: int, output: Output) -> None:
    from dpwidth.cli.delivery import deliver
    from dpwidth.cli.saving import prepared
    from dpwidth.releases.base import FORMAT, from_dict

    text = _kept(ledger, number)
    saved = json.loads(text)
    if saved.get("format") != FORMAT and not output.out:
        # A release of the user's own making.
        publish(text)
        return
    release = from_dict(saved)
    extras = prepared(output, release.kind, release.domain, [ledger.path.stat()], ledger)
    deliver(release, output, ledger, extras)


def _kept(ledger: Ledger, number: int) -> str:
    entry = next((entry for entry in ledger.entries() if entry.number == number), None)
    if entry is None:
        raise ValueError(f"the ledger has no release {number}: omit --release to list them")
    if entry.damaged:
        raise ValueError(
            f"the ledger's copy of release {number} is damaged: use a copy that you saved, and "
            "keep this ledger, whose charges are sound"
        )
    if entry.release is None:
        raise ValueError(
            f"charge {number} has no release, since its run was stopped or is still going: "
            "wait for it, or make a new release"
        )
    return entry.release


def _in_words(ledger: Ledger) -> str:
    balance = f"Budget: epsilon = {ledger.epsilon}; spent {ledger.spent}; {ledger.remaining} left."
    heading = f"{balance} {_PROTECTS[ledger.adjacency]} {_unit_in_words(ledger.balance())}"
    return "\n".join([heading, *map(_line, ledger.entries())])


def _unit_in_words(balance: Balance) -> str:
    if balance.unit is None:
        return "No charge has fixed its unit, rows or ids."
    words = (
        "Its unit is a row." if balance.unit == "row" else "Its unit is an id, with all its rows."
    )
    if balance.mixed:
        words = (
            "It has charges both by row and by id, so it takes no more by id, and has a total for "
            f"a row only: epsilon = {float(balance.loss)}, in which those by id count double."
        )
    if balance.unknown:
        words += f" Charges of {float(balance.unknown)} are of unknown unit, and count once."
    return words


def _line(entry: Entry) -> str:
    note = "  NOT PRIVATE: made with a seed" if entry.seeded else ""
    if entry.doubled:
        note = f"  twice the {entry.epsilon / 2} of this add-remove release{note}"
    elif entry.damaged:
        note += "  the copy of its release is damaged"
    elif entry.release is None:
        note = "  no release: stopped or still running"
    if entry.where:
        note += f"  where {', '.join(map(repr, entry.where))}"
    unit = "unit unknown" if entry.unit is None else f"by {entry.unit}"
    charge = f"{entry.kind:<12} {unit:<12} epsilon = {entry.epsilon}"
    return f"{entry.number:>4}  {entry.time}  {charge}{note}"


def _as_json(ledger: Ledger) -> str:
    entries = [
        asdict(entry) | {"release": entry.release and json.loads(entry.release)}
        for entry in ledger.entries()
    ]
    balance = {"epsilon": ledger.epsilon, "spent": ledger.spent, "remaining": ledger.remaining}
    now = ledger.balance()
    terms = {"adjacency": now.adjacency, "unit": now.unit, "mixed": now.mixed}
    return json.dumps({**balance, **terms, "loss": float(now.loss), "entries": entries}, indent=2)
