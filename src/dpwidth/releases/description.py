"""The description: everything that one ε says about a shape, and the words for it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dpwidth.releases import lengths, spread
from dpwidth.releases.base import Release
from dpwidth.releases.box import Box
from dpwidth.releases.diameter import Diameter
from dpwidth.releases.distribution import Distribution
from dpwidth.releases.ellipsoid import Ellipsoid
from dpwidth.releases.heatmap import Heatmap
from dpwidth.releases.outline import Density, Outline
from dpwidth.releases.printing import length_text, listed, measured_names, names
from dpwidth.releases.region import Region

# From this elongation up the data are called thin. Two columns reach it at a correlation of ±0.8.
_THIN = 3
# A column with no spread is constant if its bounds are this many resolutions wide. In narrower
# ones, the release may be too coarse to see its spread.
_FINE = 1000
#: How each name ends the sentence "It looks ...".
LOOKS = {
    "rectangle": "like a rectangle",
    "ellipse": "like an ellipse",
    "triangle": "like a triangle",
    "ring": "like a ring",
    "clusters": "like separate clusters",
    "irregular": "irregular",
    "sheet": "like a sheet",
    "needle": "like a needle",
    "cloud": "like a cloud",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Description(Release):
    """A noisy `count` of people, a `box` and a `diameter`; and in 2-D an `outline`, a `region` with
    its `heatmap` and a `density`; from three columns up, an `ellipsoid` and a `distribution`. With
    two or more it has the name of what it `looks_like`.

    `epsilon` pays for all of them, and their guarantees hold together with probability at least
    1 - `beta`. One of those is that `count` is within `count_error` of the truth. A part's own
    `epsilon` is what publishing that part alone would reveal; parts overlap, so do not add them.
    `min_coverage` is the least of the parts'. With `log`, the sizes, the bearing and the name of
    the shape are on the log scale.
    """

    kind = "description"
    headline = ("count", "elongation", "correlation", "looks_like")

    count: int
    count_error: int
    box: Box
    diameter: Diameter
    #: None unless there are two columns, as are `density` and `region`.
    outline: Outline | None
    density: Density | None
    #: For 95% unless a `coverage` was given. It is also None for bounds that `dpwidth.region`
    #: refuses, and in a description that was saved in format 1.
    region: Region | None = None
    #: From three columns up, for 95% unless a `coverage` was given. It is None with a `coverage`
    #: and very few people, and in a description from dpwidth 0.1.
    ellipsoid: Ellipsoid | None = None
    #: From three columns up, if there are enough people for one, and no column's bounds are two
    #: million times as long as another's.
    distribution: Distribution | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(part.domain != self.domain for part in self._parts):
            raise ValueError("the parts of a description need the same bounds")

    @property
    def aspect(self) -> float:
        """The box's longest side over its shortest. It changes with the columns' units, as does
        `bearing`; `elongation` and `correlation` do not."""
        sides = self.box.high - self.box.low
        return float(sides.max() / sides.min())

    @property
    def elongation(self) -> float | None:
        """How many times longer than thick the shape is. From 3 up it is called thin.

        With `lonlat`, `scale` or every column in `log`, that is the ratio of the box's sides.
        Otherwise each column is first divided by its own standard deviation within the box, or
        the ellipsoid. It is None if there are too few people, or if a column has no spread.
        """
        if self._shapeless:
            return None
        if lengths.units_agree(self.domain):
            sides = lengths.sides(self.box)
            return float(sides.max() / sides.min())
        if self._unresolved:
            return None
        if self.ellipsoid is not None:
            rows = np.linalg.inv(self.ellipsoid.matrix)
            return float(np.linalg.cond(rows / np.hypot.reduce(rows, axis=1)[:, None]))
        return float(np.linalg.cond(spread.standardised(self.box, self.density)))

    @property
    def correlation(self) -> float | None:
        """In 2-D and off the globe, the estimated correlation of the columns within the box.

        For a column in `log` it is that of the logarithm. It is None if there are too few people,
        or if a column has no spread.
        """
        planar = self.domain.dimension == 2 and self.domain.plane is None
        if not planar or self._shapeless or self._unresolved:
            return None
        first, second = spread.standardised(self.box, self.density).T
        return float(np.clip(first @ second, -1, 1))

    @property
    def bearing(self) -> float | None:
        """In 2-D, the box's long axis in degrees from 0 to 180, clockwise from the second column's
        axis, or on the globe from north."""
        if self.domain.dimension != 2:
            return None
        if self.domain.plane is not None:
            centre = (self.box.low + self.box.high) / 2 @ self.box.axes
            return self.domain.plane.bearing(centre, self.box.axes[-1])
        return (math.degrees(math.atan2(*self.box.axes[-1])) + 180) % 180

    @property
    def heatmap(self) -> Heatmap | None:
        """The region's heat map."""
        return None if self.region is None else self.region.heatmap

    @cached_property
    def looks_like(self) -> str | None:
        """In 2-D, "rectangle", "ellipse", "triangle", "ring", "clusters" or "irregular", up to
        stretching. It is None if the density, from which it is read, leaves a doubt.

        From three columns up it is the distribution's "sheet", "needle", "clusters" or "cloud".
        """
        from dpwidth.geometry.likeness import likeness

        if self.distribution is not None and not self._shapeless:
            is_lost = len(self._unresolved) > len(self._constant)
            return None if is_lost else self.distribution.looks_like
        if self.density is None or self._shapeless or self.density.too_few:
            return None
        return likeness(self.density.counts, self.density.noise, self.count)

    @property
    def thinness(self) -> str | None:
        """The words "thin" or "not thin", or None if the release cannot tell."""
        if self._shapeless or self.domain.dimension == 1:
            return None
        if (elongation := self.elongation) is None:
            return "thin" if self._constant else None
        return "thin" if elongation >= _THIN else "not thin"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"aspect": self.aspect, "bearing": self.bearing}

    def in_brief(self) -> str:
        """What was found, in a few sentences."""
        who = "people" if self.by_person else "rows"
        count = f"About {self.count:,} {who} (±{self.count_error:,})."
        if self._shapeless:
            return f"{count} That is too few to show a shape at this ε."
        if self.domain.dimension == 1:
            spans = [] if self.diameter.too_few else [f"They span about {self._diameter()}."]
            return " ".join([count, *spans])
        looks = [] if self.looks_like is None else [f"It looks {LOOKS[self.looks_like]}."]
        if looks and self.distribution is not None:
            from dpwidth.releases.looks import sentences

            first, *rest = sentences(self.distribution)
            # That a column is constant is said once.
            is_said = self._constant and not lengths.units_agree(self.domain)
            relations, clusters, *_ = self.distribution.reading
            is_news = relations or len(clusters) > 1 or not is_said
            looks = [f"It is {first}", *rest] if is_news else []
        if not lengths.units_agree(self.domain):
            return " ".join([count, self._free_of_units(), *looks])
        across = "" if self.diameter.too_few else f" and diameter {self._diameter()}"
        found = f"The shape is {self.thinness}, with aspect ratio {self._ratio()} : 1{across}."
        return " ".join([count, found, *looks, self._heading()])

    @property
    def _shapeless(self) -> bool:
        return self.too_few or self.box.too_few or self.count <= self.box.max_outside

    @property
    def _is_rough(self) -> bool:
        """Whether the box is the outline's or a flat whitening's, whose thickness may be noise."""
        is_proposed = self.outline is not None or self.box.from_ellipsoid
        return is_proposed and self.box.resolution == self.box.widths.max()

    @property
    def _resolution(self) -> float:
        if not self._is_rough:
            return self.box.growth * self.box.resolution
        # All the thickness of a thin outline may be noise.
        return float(self.box.widths.min()) if self.aspect >= _THIN else 0.0

    @property
    def _unresolved(self) -> list[int]:
        narrow: list[int] = spread.unresolved(self.box, self._resolution).tolist()
        if self.distribution is None or self.distribution.too_few:
            return narrow
        reading = self.distribution.reading
        return sorted({*narrow, *reading.constant, *reading.blurred})

    @property
    def _constant(self) -> list[int]:
        sides, least = np.ptp(self.domain.box, axis=1), _FINE * self._resolution
        return [i for i in self._unresolved if sides[i] > least and not self._is_rough]

    def _ratio(self) -> str:
        ratio = self.elongation or 1
        return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.1f}"

    def _diameter(self) -> str:
        diagonal = math.hypot(*(high - low for low, high in self.domain.box))
        # On a distorted plane it has about the scale of the box's long side.
        scale = lengths.sides(self.box).max() / self.box.widths.max()
        text = length_text(min(self.diameter.diameter, diagonal) * scale, self.domain)
        return f"about {text} on the ground" if lengths.distorted(self.domain) else text

    def _free_of_units(self) -> str:
        columns, found = names(self.domain), f"The shape is {self.thinness}"
        if self._constant:
            return (
                f"{found}: it is all but constant in {listed(columns[i] for i in self._constant)}."
            )
        if self.thinness is None:
            lost = listed(columns[i] for i in self._unresolved)
            hidden = f"to show any spread in {lost}, or whether the shape is thin"
            if self._is_rough:
                return f"They are too few, at this ε and in these units, {hidden}."
            return (
                f"The columns' units are too far apart {hidden}: give --scale bounds "
                "(scale='bounds' in Python)."
            )
        if (correlation := self.correlation) is None:
            return f"{found}: with each column standardised, its elongation is {self._ratio()}."
        measured = measured_names(self.domain)
        size = f"about {correlation:z.{1 if abs(correlation) < 0.7 else 2}f}"
        if abs(correlation) > 0.995:
            size = "over 0.99" if correlation > 0 else "under -0.99"
        return f"{found}: within its box, {listed(measured)} have a correlation of {size}."

    def _heading(self) -> str:
        if (self.elongation or 1) < 1 + 4 * self.gamma:
            return "No axis is clearly the longest."
        columns = measured_names(self.domain)
        if self.domain.plane is not None and self.bearing is None:
            return "Its centre is off the map."
        if self.bearing is None:
            nearest = columns[int(abs(self.box.axes[-1]).argmax())]
            return f"Its long axis is nearest to that of {nearest}."
        degrees = round(self.bearing) % 180
        zero = f"the axis of {columns[1]}" if self.domain.plane is None else "north"
        return f"Its long axis has bearing {degrees}°, clockwise from {zero}."
