"""Releases in plain sentences: what was found, what is promised, and what was spent."""

import math
from collections.abc import Iterable

import numpy as np

from dpwidth.releases import Box, Diameter, Fattening, Release, Slab, Width
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.releases.description import Description
from dpwidth.releases.outline import Outline
from dpwidth.releases.plan import Plan


def sentences(release: Release) -> list[str]:
    """The lines that the command prints. They come from the release alone."""
    found, promises = _account(release)
    lines = [f"{SEEDED_WARNING}."] if release.seeded else []
    lines += [f"Found: {found[0]}", *(f"  {line}" for line in found[1:])]
    if release.distortion is not None:
        percent = np.format_float_positional(round(100 * release.distortion, 9), trim="-")
        lines.append(f"  Lengths on the map differ from those on the ground by at most {percent}%.")
    lines.append(f"Promised, except with probability {release.beta:.15g}:")
    lines += [f"  - {promise}" for promise in promises]
    unit = "person, with all their rows" if release.by_person else "row"
    cover = "Unseeded, it would protect" if release.seeded else "This protects"
    lines.append(f"Spent: epsilon = {release.epsilon:.15g}. {cover} each {unit}.")
    return lines


def plan_sentences(plan: Plan) -> list[str]:
    """What a slab would promise."""
    return [
        f"At epsilon = {plan.epsilon:.15g} a slab would promise, "
        f"except with probability {plan.beta:.15g}:",
        f"  - at most {plan.max_outside:,} people are outside it, however many there are in all;",
        f"  - {_near_best(plan, plan.resolution, 'as wide as the thinnest slab')}",
        f"That is under one in ten once there are more than {10 * plan.max_outside:,} people.",
        "No data were read and nothing was spent.",
    ]


def _account(release: Release) -> tuple[list[str], list[str]]:
    """What was found, and what is promised."""
    who = "people" if release.by_person else "rows"
    match release:
        case Slab():
            return _strip(release), [
                _outside(release, release.max_outside, "the slab"),
                _near_best(release, release.resolution, "as wide as the thinnest slab"),
            ]
        case Width():
            return [f"the width is {_length(release, release.width)}."], [
                f"some slab of that width leaves out at most {release.max_outside:,} {who};",
                _near_best(release, release.resolution, "as wide as the thinnest slab"),
            ]
        case Diameter():
            return [f"the diameter is {_length(release, release.diameter)}."], [
                f"along each direction tried, that length spans all but {release.max_outside:,} "
                f"{who} (not always the same ones);",
                _near_best(release, release.resolution, "the diameter of the set"),
            ]
        case Box():
            return _sides(release), [
                _outside(release, release.max_outside, "the box"),
                f"each side is at most {1 + release.gamma:.15g} times the thinnest at right angles "
                f"to those found before it, plus {release.resolution:.2g}{_unit(release)}.",
            ]
        case Fattening():
            found, promises = _account(release.box)
            return [
                *found,
                "The fattening takes this box to the cube from -1 to 1. Save it with --out and",
                "apply it with 'dpwidth transform'; transformed rows are still confidential.",
            ], promises
        case Outline():
            digits = _digits(release, float(release.box.widths.min()))
            form = f".{digits}g" if release.domain.plane is None else ".7f"
            corners = release.domain.unprojected(release.vertices)
            return [
                f"a convex outline with these {len(release.vertices)} corners, "
                f"as ({', '.join(_names(release))}):",
                *(f"({x:{form}}, {y:{form}})" for x, y in corners),
            ], [_outside(release, release.max_outside, "the outline", end=".")]
        case Description():
            promises = [_outside(release, release.box.max_outside, "the box")]
            if release.outline is not None:
                promises.append(_outside(release, release.outline.max_outside, "the outline"))
            promises.append(f"the count is within {release.count_error:,} of the truth.")
            first, *rest = _sides(release.box)
            return [release.summary(), f"There is {first}", *rest], promises
    raise ValueError(f"a {release.kind} has no account in words: use its JSON")


def _outside(release: Release, most: int, shape: str, end: str = ";") -> str:
    if release.by_person:
        return f"at most {most:,} people have a row within the bounds but outside {shape}{end}"
    return f"at most {most:,} of the rows within the bounds are outside {shape}{end}"


def _near_best(terms: Release | Plan, resolution: float, best: str) -> str:
    held = f"all but {terms.outliers:,}" if terms.outliers else "everyone"
    return (
        f"it is at most {1 + terms.gamma:.15g} times {best} that holds {held}, "
        f"plus {resolution:.2g}{_unit(terms)}."
    )


def _unit(terms: Release | Plan) -> str:
    return " m" if isinstance(terms, Release) and terms.domain.plane is not None else ""


def _length(release: Release, length: float) -> str:
    if release.domain.plane is None:
        return f"{length:.4g}, in the columns' units"
    return f"{length:,.0f} m" if length >= 1000 else f"{length:.4g} m"


def _heading(subject: str, bearing: float | None) -> list[str]:
    if bearing is None:
        return []
    return [f"{subject} runs at a compass bearing of {round(bearing, 1) % 180:.1f} degrees."]


def _strip(slab: Slab) -> list[str]:
    if slab.domain.plane is not None:
        return [f"a slab {_length(slab, slab.width)} wide.", *_heading("It", slab.bearing)]
    return [
        f"a slab {slab.width:.4g} wide, in the columns' units. It is the points with",
        _between(slab, slab.direction, slab.low, slab.high),
        *_slope(slab),
    ]


def _sides(box: Box) -> list[str]:
    if box.domain.plane is not None:
        lon, lat = box.domain.unprojected(box.corners.mean(axis=0, keepdims=True))[0]
        return [
            f"a box of {' by '.join(_length(box, width) for width in box.widths)}, "
            f"around longitude {lon:.5f} and latitude {lat:.5f}.",
            *_heading("Its long side", box.bearing),
        ]
    sides = " by ".join(f"{width:.4g}" for width in box.widths)
    return [
        f"a box of {sides}, in the columns' units. It is the points with",
        *(_between(box, *side) for side in zip(box.axes, box.low, box.high, strict=True)),
    ]


def _slope(slab: Slab) -> list[str]:
    if slab.domain.dimension != 2:
        return []
    first, second = _names(slab)
    degrees = round(math.degrees(math.atan2(-slab.direction[0], slab.direction[1])), 1) % 180
    return [f"It runs at {degrees:.1f} degrees from the {first} axis, turning towards {second}."]


def _between(release: Release, direction: Iterable[float], low: float, high: float) -> str:
    digits = _digits(release, high - low)
    terms = [
        f"{'-' if weight < 0 else '+'} {abs(weight):.{digits}g} * {name}"
        for weight, name in zip(direction, _names(release), strict=True)
    ]
    terms[0] = terms[0][2:] if terms[0][0] == "+" else f"-{terms[0][2:]}"
    return f"{low:.{digits}g} <= {' '.join(terms)} <= {high:.{digits}g}"


def _digits(release: Release, width: float) -> int:
    """Enough significant digits that printing moves no edge by a thousandth of `width`."""
    reach = sum(max(-low, high) for low, high in release.domain.box)
    if width <= 0:
        return 17
    return min(17, max(4, 4 + math.ceil(math.log10(reach) - math.log10(width))))


def _names(release: Release) -> tuple[str, ...]:
    return release.columns or tuple(f"column_{i + 1}" for i in range(release.domain.dimension))
