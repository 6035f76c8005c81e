"""The phrases that presenters share."""

import math
from collections.abc import Iterable

from dpwidth.releases import Plan, Release


def who(release: Release) -> str:
    return "people" if release.by_person else "rows"


def leaves_out(release: Release, most: int, shape: str) -> str:
    return f"{shape} leaves out at most {most:,} {who(release)}"


def printable(text: str) -> str:
    """`text` without the characters that no font draws and XML forbids."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def outside(release: Release, most: int, shape: str, end: str = ";") -> str:
    if release.by_person:
        return f"at most {most:,} people have a row within the bounds but outside {shape}{end}"
    return f"at most {most:,} of the rows within the bounds are outside {shape}{end}"


def near_best(terms: Release | Plan, resolution: float, best: str) -> str:
    held = f"all but {terms.outliers:,}" if terms.outliers else "everyone"
    return (
        f"it is at most {1 + terms.gamma:.15g} times {best} that holds {held}, "
        f"plus {resolution:.2g}{length_unit(terms)}."
    )


def length_unit(terms: Release | Plan) -> str:
    return " m" if isinstance(terms, Release) and terms.domain.plane is not None else ""


def length(release: Release, length: float) -> str:
    if release.domain.plane is None:
        return f"{length:.4g}, in the columns' units"
    return f"{length:,.0f} m" if length >= 1000 else f"{length:.4g} m"


def heading(subject: str, bearing: float | None) -> list[str]:
    if bearing is None:
        return []
    return [f"{subject} runs at a compass bearing of {round(bearing, 1) % 180:.1f} degrees."]


def between(release: Release, direction: Iterable[float], low: float, high: float) -> str:
    shown = digits(release, high - low)
    terms = [
        f"{'-' if weight < 0 else '+'} {abs(weight):.{shown}g} * {name}"
        for weight, name in zip(direction, names(release), strict=True)
    ]
    terms[0] = terms[0][2:] if terms[0][0] == "+" else f"-{terms[0][2:]}"
    return f"{low:.{shown}g} <= {' '.join(terms)} <= {high:.{shown}g}"


def digits(release: Release, width: float) -> int:
    """Enough significant digits that printing moves no edge by a thousandth of `width`."""
    reach = sum(max(-low, high) for low, high in release.domain.box)
    if width <= 0:
        return 17
    return min(17, max(4, 4 + math.ceil(math.log10(reach) - math.log10(width))))


def names(release: Release) -> tuple[str, ...]:
    return release.columns or tuple(f"column_{i + 1}" for i in range(release.domain.dimension))
