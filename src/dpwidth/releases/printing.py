"""A release's numbers as they are printed. The stored ones are never rounded."""

import math
from typing import Any

import numpy as np

from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe import MOST_DISTORTION

# Where the columns' units are far apart, the resolution can be most of one column's range. So a
# number is taken for 0 only if it is also under this share of its range.
NEGLIGIBLE = 1e-4
# A factor with a greater logarithm is no float.
_LARGEST_LOG = 700


def zeroed(values: Any, resolution: float, span: Any, width: Any = np.inf) -> Any:
    """Places on the plane, with 0 for those that only rounding and padding tell from it.

    `span` is how far the bounds reach that way, and `width` how far the shape does.
    """
    least = np.minimum(np.minimum(resolution, NEGLIGIBLE * span), width / 10)
    return np.where(np.abs(values) < least, 0.0, values) + 0.0


def printed(release: Any, name: str) -> Any:
    """An attribute of a release, as its `repr` shows it."""
    value = getattr(release, name)
    if name not in ("vertices", "direction", "axes", "low", "high") or release.kind in (
        "interval",
        "band",
    ):
        return value
    sides = np.ptp(release.domain.box, axis=1)
    if name == "vertices":
        return zeroed(value, release.box.resolution, sides)
    normals = getattr(release, "direction", getattr(release, "axes", None))
    if normals is None:
        return value
    if name in ("direction", "axes"):
        return np.where(idle(value, release.resolution, release.domain), 0.0, value)
    return zeroed(value, release.resolution, abs(normals) @ sides, release.high - release.low)[()]


def idle(normals: Any, resolution: float, domain: Domain) -> Any:
    """Which components of unit vectors change no height within the bounds by the resolution."""
    return (abs(normals) < NEGLIGIBLE) & (
        abs(normals) * np.abs(domain.box).max(axis=1) < resolution
    )


def length_text(length: float, domain: Domain) -> str:
    """A length to three digits, with its unit if that is known."""
    if domain.log:
        return f"{_three_digits(length)} on the log scale{as_factor(length, domain)}"
    unit = length_symbol(domain)
    if unit == "m" and length >= 1000:
        length, unit = length / 1000, "km"
    return f"{_three_digits(length)} {unit}".rstrip() + on_the_map(domain)


def area_text(area: float, domain: Domain) -> str:
    """An area to three digits, with its unit. One in feet or the like is given in metres too."""
    if not domain.on_earth:
        return f"{_three_digits(area)} square units" + " on the log scale" * bool(domain.log)
    metric = area * metres_in_unit(domain) ** 2
    text = f"{_three_digits(metric / 1e6)} km²" if metric >= 1e6 else f"{_three_digits(metric)} m²"
    if (unit := length_symbol(domain)) not in ("m", "km"):
        text = f"{float(f'{area:.3g}'):,.15g} {unit}² ({text})"
    return text + on_the_map(domain)


def length_symbol(domain: Domain) -> str:
    """The unit of lengths, such as "m" or "US ft". It is empty if the columns are no place."""
    return domain.system.unit if domain.system else "m" * (domain.plane is not None)


def metres_in_unit(domain: Domain) -> float:
    """Where the columns are a place, the length of that unit."""
    return domain.system.metres if domain.system else 1.0


def on_the_map(domain: Domain) -> str:
    """What follows a size in eastings and northings that is far from the size on the ground."""
    return " on the map" if domain.system and domain.system.distortion > MOST_DISTORTION else ""


def _three_digits(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if 100 <= rounded < 1e9 else f"{rounded:g}"


def names(domain: Domain) -> tuple[str, ...]:
    if domain.columns is None and domain.crs is not None:
        return "easting", "northing"
    return domain.columns or tuple(f"column_{i + 1}" for i in range(domain.dimension))


def measured_names(domain: Domain) -> tuple[str, ...]:
    """What lengths are measured in: each column, or its logarithm."""
    return tuple(f"ln({name})" if i in domain.log else name for i, name in enumerate(names(domain)))


def as_factor(length: float, domain: Domain) -> str:
    """Such as " (a factor of 1.38)", if a length is one ratio whichever way it runs."""
    units = set(domain.scale or [1])
    if len(domain.log) < domain.dimension or len(units) > 1:
        return ""
    return f" ({factor_text(length * units.pop())})"


def factor_text(log: float) -> str:
    """The factor with this natural logarithm, with at least two digits of its distance from 1."""
    if abs(log) > _LARGEST_LOG:
        return f"a factor of exp({log:.3g})"
    digits = 3 if abs(log) > 1 or not log else min(15, 2 - math.floor(math.log10(abs(log))))
    factor = math.exp(log)
    return f"a factor of {_three_digits(factor) if digits == 3 else f'{factor:.{digits}g}'}"


def listed(items: Any) -> str:
    """As in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else str(last)
