"""From the text of a flag to its value."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import TypeVar

import typer

from dpwidth.terms.parameters import exact

Value = TypeVar("Value")


def number(text: str | Decimal) -> Decimal:
    """The decimal exactly as typed, so that a budget's sums are exact."""
    try:
        return Decimal(text)
    except InvalidOperation:
        raise typer.BadParameter(f"{text!r} is not a number such as 0.5") from None


def share(text: str) -> Decimal:
    """A decimal, or a percentage.

    >>> share("97.5%") == share("0.975")
    True
    """
    try:
        return Decimal(re.sub(r"\s*%\s*$", "e-2", text))
    except InvalidOperation:
        raise typer.BadParameter(f"{text!r} is not a share such as 0.95 or 95%") from None


def step(text: str) -> Fraction:
    """A decimal, or a power of two.

    >>> step("2^-4") == step("0.0625")
    True
    """
    power = re.fullmatch(r"2(?:\^|\*\*)-([0-9]{1,3})", text)
    return Fraction(1, 2 ** int(power[1])) if power else exact(number(text), "tau")


def named(
    texts: Iterable[str], flag: str, form: str, parse: Callable[[str], Value]
) -> dict[str, Value]:
    """Repeated NAME=VALUE flags. A name may itself hold '='."""
    values: dict[str, Value] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        malformed = ValueError(f"cannot read {flag} {text!r}: write {form}")
        if not name:
            raise malformed
        if name in values:
            raise ValueError(f"{flag} names {name!r} twice: give each column once")
        try:
            values[name] = parse(value)
        except ValueError:
            raise malformed from None
    return values


def low_and_high(text: str) -> tuple[float, float]:
    low, high = text.split(":")
    return float(low), float(high)
