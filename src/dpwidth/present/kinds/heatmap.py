"""A heat map in words, and as cells under two contours."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from dpwidth.present import counting
from dpwidth.present.fills import Fills
from dpwidth.present.presenter import Mesh, Presenter, Shape
from dpwidth.present.properties import scalars
from dpwidth.present.risks import IN_FILES, SHOWN_AS, Risks
from dpwidth.releases import Heatmap
from dpwidth.releases.printing import metres_in_unit, on_the_map
from dpwidth.releases.views import show_of
from dpwidth.terms.arrays import Floats

# The shares of the map that its contours hold.
_CONTOURS = (0.95, 0.5)
# The thinnest cells, which hold this share of the map together, are mostly noise and left blank.
_BLANK = 0.02
# Beyond this, a density in the columns' own units could leave the floats.
_LARGEST_AREA = 1e100


class HeatmapPresenter(Presenter[Heatmap]):
    grouped = "heatmaps"

    def found(self) -> list[str]:
        heatmap = self.release
        return [
            f"a heat map of about {heatmap.count:,} {counting.label(heatmap)}, in "
            f"{counting.several(heatmap.cells, 'cell')} that are smaller where there are more;",
            f"a cell's count has noise of about ±{np.median(heatmap.noise) * 2**0.5:.2g}.",
            *(self.risks.lines() if self.risks else []),
            *self._explained(),
        ]

    def promises(self) -> list[str]:
        return [f"{self.short_promise()}."]

    def title(self) -> str:
        counted = f"about {self.release.count:,} {counting.label(self.release)}"
        if self._is_of_counts:
            return f"A heat map of {counted}"
        return f"{SHOWN_AS[show_of(self.release)]} from {counted}"

    def remarks(self) -> list[str]:
        return self._explained() + (self.risks.remarks() if self.risks else [])

    def fills(self) -> list[Fills]:
        return [] if self.risks is None or self._is_of_counts else [self.risks.fills()]

    @cached_property
    def risks(self) -> Risks | None:
        if self.release.too_few or (zones := self.release.risks) is None:
            return None
        return Risks(
            release=self.release,
            thing="zone",
            areas=zones.areas,
            risk=zones.relative_risk,
            low=zones.low,
            high=zones.high,
            allowed="the privacy noise and chance in the events",
        )

    @property
    def _is_of_counts(self) -> bool:
        return show_of(self.release) == "count" or self.risks is None

    def _explained(self) -> list[str]:
        # One group's are among the sentences that say which group it is.
        return [] if self.release.in_group else counting.explained(self.release)

    def short_promise(self) -> str:
        heatmap = self.release
        capped = ", after the cap," * (counting.is_capped(heatmap) and heatmap.counting == "rows")
        return (
            f"the count of {counting.things(heatmap)} within the bounds{capped} is off by at most "
            f"{heatmap.count_error:,}"
        )

    def shapes(self) -> list[Shape]:
        heatmap = self.release
        if heatmap.too_few:
            return []
        shared, area = scalars(heatmap), heatmap.area_of
        return self._zones(shared) + [
            Shape(
                label=f"{share:.0%} contour",
                geometry=contour,
                role="contour",
                properties=shared | {"kind": "contour", "share": share, "area": area(contour)},
            )
            for share, contour in zip(_CONTOURS, heatmap.contours(_CONTOURS), strict=True)
            if not contour.is_empty
        ]

    def _zones(self, shared: dict[str, Any]) -> list[Shape]:
        """They are for map files. A picture of them is made of `fills`."""
        heatmap: Any = self.release
        if self._is_of_counts:
            return []
        zones, shapes = heatmap.risks, []
        columns = {"people": zones.people, "population": zones.population}
        for end, risk in {"": zones.relative_risk, "_low": zones.low, "_high": zones.high}.items():
            columns[f"rate_per_100k{end}"] = risk * heatmap.mean_rate * IN_FILES
            columns[f"relative_risk{end}"] = risk
        for at, area in enumerate(zones.areas):
            own = {n: None if np.isnan(v[at]) else float(v[at]) for n, v in columns.items()}
            shapes.append(
                Shape(label="zone", geometry=area, properties=shared | {"kind": "zone"} | own)
            )
        return shapes

    def cells(self) -> Mesh:
        heatmap = self.release
        on_globe = heatmap.domain.on_earth
        # The unit of area is that of the picture's axes.
        area = math.prod(heatmap.scale or [1])
        plain = 1 / _LARGEST_AREA < area < _LARGEST_AREA
        unit = (
            (1000 / metres_in_unit(heatmap.domain)) ** 2 if on_globe else 1 / area if plain else 1
        )
        name = "km²" if on_globe else "unit of area" if plain else "scaled unit of area"
        name += " on the log scale" * bool(heatmap.log)
        density = heatmap.density * unit
        shown = heatmap.people > 0
        limit = ", of those assigned to the group" if heatmap.assigned else counting.limit(heatmap)
        columns = {"people": heatmap.people[shown], "density": density[shown]}
        if heatmap.population is not None:
            columns["population"] = heatmap.population[shown]
        return Mesh(
            label=f"{counting.things(heatmap)} per {name}{on_the_map(heatmap.domain)}{limit}",
            corners=heatmap.corners[shown],
            values=density[shown],
            floor=self._floor(density),
            smooth=lambda points: self._smooth(points) * unit,
            properties=scalars(heatmap),
            columns=columns,
        )

    def _smooth(self, points: Floats) -> Floats:
        """The smoothed density at points of the plane, in the unit of `Heatmap.density`."""
        density, plane = self.release.sketch.density_at(points), self.release.domain.plane
        if plane is None:
            return density
        return np.asarray(density / plane.ground.rough_area_scale(points))

    def _floor(self, density: Floats) -> float:
        order = np.argsort(density)
        held = np.cumsum(self.release.people[order])
        return float(density[order[held.searchsorted(_BLANK * held[-1])]]) or 1.0
