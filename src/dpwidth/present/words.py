"""The phrases that presenters share."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from dpwidth.present import counting
from dpwidth.releases import Plan, Release, printing
from dpwidth.releases.lengths import distorted

#: What a slab or a box of one column must not be taken for.
NOT_CENTRAL = "That is a short range, and not the central one: for reference limits, use interval."


def who(release: Release) -> str:
    return "people" if release.by_person else "rows"


def of_a_group(release: Release) -> list[str]:
    """Whom one group's release is about, as a list of one sentence. For others it is empty."""
    if not release.in_group:
        return []
    if not release.by_person:
        return ["This is one group of several, and is about the rows of that group alone."]
    if not counting.is_assigned(release):
        return [" ".join(["This is one group of several.", *counting.explained(release)])]
    return [
        "This is one group of several, and is about the people counted in it, with their rows in "
        "it. Someone with rows in several groups is counted in a random one, so more people may "
        "have a row in it than are counted."
    ]


def leaves_out(release: Release, most: int, shape: str) -> str:
    return f"{shape} leaves out at most {most:,} {who(release)}"


def printable(text: str) -> str:
    """`text` without the characters that no font draws, XML forbids and a terminal obeys."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def outside(release: Release, most: int, shape: str, end: str = ";") -> str:
    if release.by_person:
        return f"at most {most:,} people have a row within the bounds but outside {shape}{end}"
    return f"at most {most:,} of the rows within the bounds are outside {shape}{end}"


def near_best(terms: Release | Plan, resolution: float, best: str) -> str:
    held = f"all but {terms.outliers:,}" if terms.outliers else "everyone"
    return (
        f"it is at most {1 + terms.gamma:.15g} times {best} that holds {held}, "
        f"plus {at_most(resolution)}{length_unit(terms)}."
    )


def length_unit(terms: Release | Plan) -> str:
    if terms.log:
        return " on the log scale"
    if isinstance(terms, Release) and distorted(terms.domain):
        return " m on the map"
    if isinstance(terms, Plan):
        return " m" * terms.lonlat
    return f" {printing.length_symbol(terms.domain)}".rstrip() + printing.on_the_map(terms.domain)


def in_units(release: Release) -> str:
    if (system := release.domain.system) is not None:
        return f"in {system.units}{printing.on_the_map(release.domain)}"
    if release.log:
        return "on the log scale" + ", in scaled units" * (release.scale is not None)
    return "in the columns' units" if release.scale is None else "in scaled units"


def units(release: Release) -> str:
    """The unit of each column of a scaled release."""
    pairs = zip(release.scale or (), printing.measured_names(release.domain), strict=True)
    return ", ".join(f"{unit:.6g} in {name}" for unit, name in pairs)


def on_the_log_scale(release: Release) -> list[str]:
    """What a size on the log scale is, as a list of one sentence. Without `log` it is empty."""
    if not release.log:
        return []
    logged = printing.listed(names(release)[place] for place in release.domain.log)
    logarithms = "logarithm" + "s" * (len(release.log) > 1)
    return [f"The log scale takes the natural {logarithms} of {logged}."]


def percent(share: float, down: bool = False) -> str:
    """A share as it was typed or, for a promise, rounded `down` to a tenth of a point."""
    points = Decimal(repr(share)) * 100
    if down:
        points = points.quantize(Decimal("0.1"), ROUND_FLOOR)
    return f"{points.normalize():f}%"


def holds(release: Release, shape: str) -> list[str]:
    """The promise of a release with a coverage, as a list of one line. Without one it is empty."""
    if release.coverage is None or release.min_coverage is None:
        return []
    least, asked = percent(release.min_coverage, down=True), percent(release.coverage)
    spread = ", each spread evenly over their rows" if release.by_person else ""
    return [
        f"{shape} holds at least {least} of the {who(release)} within the bounds{spread} "
        f"({asked} was asked for);"
    ]


def held(release: Release, most: int, shape: str) -> str:
    """A shape's promise in one clause: its share if it has a coverage, or whom it leaves out."""
    if release.min_coverage is None:
        return leaves_out(release, most, shape)
    return (
        f"{shape} holds at least {percent(release.min_coverage, down=True)} of the {who(release)}"
    )


def length(release: Release, length: float) -> str:
    if not release.domain.on_earth:
        return f"{length:.4g}, {in_units(release)}{printing.as_factor(length, release.domain)}"
    unit = printing.length_symbol(release.domain) + printing.on_the_map(release.domain)
    return f"{length:,.0f} {unit}" if length >= 1000 else f"{length:.4g} {unit}"


def on_the_ground(release: Release, least: float, most: float) -> str:
    """A length that a distorted plane leaves between two ends, in metres on the ground."""
    ends = dict.fromkeys(printing.length_text(end, release.domain) for end in (least, most))
    return f"{' to '.join(ends)} on the ground"


def anywhere(release: Release, length: float) -> str | None:
    """On a distorted plane, what a length that has no place may come to on the ground."""
    if release.domain.plane is None or not distorted(release.domain):
        return None
    least, most = release.domain.plane.ground.scale_range()
    return on_the_ground(release, least * length, most * length)


def interval(low: float, high: float) -> str:
    """Two ends, with enough digits to give the distance between them to about three."""
    if low == high:
        return f"{low:z.6g}"
    size = math.log10(max(-low, high))
    shown = min(17, 3 + max(0, math.ceil(size - math.log10(high - low))))
    # Whole numbers are written out.
    plain = max(shown, 9)
    return " to ".join(f"{float(f'{end:.{shown}g}'):z.{plain}g}" for end in (low, high))


def area(release: Release, area: float) -> str:
    """An area to three digits, with its unit."""
    return printing.area_text(area, release.domain)


def heading(subject: str, bearing: float | None) -> list[str]:
    if bearing is None:
        return []
    return [f"{subject} runs at a compass bearing of {round(bearing, 1) % 180:.1f} degrees."]


def at_most(length: float) -> str:
    """A length in a promise, rounded up to two digits."""
    return rounded(Fraction(repr(length)), 2)


def rounded(value: Fraction, shown: int, rounding: str = ROUND_CEILING) -> str:
    number = Context(prec=shown, rounding=rounding).divide(value.numerator, value.denominator)
    return f"{float(number):.{shown}g}"


def digits(release: Release, width: float) -> int:
    """Enough significant digits that printing moves no edge by a hundredth of `width`."""
    reach = sum(max(-low, high) for low, high in release.domain.box)
    # A value's last digit moves its logarithm as much near 1 as anywhere.
    reach += sum(1 / axis.unit for axis in release.domain.axes if axis.log)
    if width <= 0:
        return 17
    # Eastings and northings are written out.
    least = 4 if release.domain.crs is None else math.ceil(math.log10(reach + 1e4))
    return min(17, max(least, 4 + math.ceil(math.log10(reach) - math.log10(width))))


def names(release: Release) -> tuple[str, ...]:
    return printing.names(release.domain)
