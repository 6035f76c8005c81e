"""Hot spots: where, and when, cases are more common than the population explains."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from dpwidth.releases.base import Release
from dpwidth.terms.bounds import Domain

_NUMBERS = ("p_value", "relative_risk", "observed", "expected", "population")


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """Neighbouring zones with more cases than chance, the privacy noise and the search explain."""

    #: The chance that the most likely cluster would look as strong if there were none. It is at
    #: least 0.001.
    p_value: float
    #: Its rate over that of everywhere else, in the same periods. The search picks what stands out,
    #: so for a weak cluster this runs high.
    relative_risk: float
    #: Its noisy count of cases, and what its share of the population would have.
    observed: float
    expected: float
    population: float
    #: The names of its periods, if the scan had any.
    periods: tuple[str, ...]
    #: A Shapely MultiPolygon on the plane.
    shape: Any = field(repr=False)
    domain: Domain = field(repr=False)

    @cached_property
    def geometry(self) -> Any:
        """A Shapely MultiPolygon in the coordinates of the bounds."""
        from dpwidth.geometry.degrees import in_degrees
        from dpwidth.geometry.ground import in_units, joined

        if (plane := self.domain.plane) is None:
            return in_units([self.shape], self.domain)[0]
        return joined(in_degrees([self.shape], plane.crs, np.ptp(plane.box, axis=1).max()))

    def to_dict(self) -> dict[str, Any]:
        """Plain numbers and text. The shape is well-known binary (WKB) in Base64."""
        saved = {name: getattr(self, name) for name in _NUMBERS}
        return saved | {
            "periods": [*self.periods],
            "shape": base64.b64encode(self.shape.wkb).decode(),
        }


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Hotspots(Release):
    """The `clusters` of a Poisson scan whose p-values are at most 0.05.

    If cases fall at random on the population, there is a cluster with probability about 5%. With
    probability at least 1 - `beta`, `count` is within `count_error` of the number of people.
    """

    kind = "hotspots"
    headline = ("count", "count_error", "significant")

    count: int
    count_error: int
    #: The clusters, as a tuple.
    found: Any
    #: How many zones the population was cut into. A cluster is made of whole ones.
    zones: int
    #: The people at risk within the bounds. They are public.
    population: float
    #: The names of the periods that were scanned, if any.
    periods: tuple[str, ...]
    #: Whether the clusters were cut to a mask.
    masked: bool
    #: Whether the cases seemed to be rounded or snapped more coarsely than the population. The
    #: p-values then allow for that, so it takes a stronger cluster to be found.
    coarse: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        # A p-value holds however few the cases are, so a cluster is a finding.
        if self.found:
            object.__setattr__(self, "too_few", False)

    @property
    def clusters(self) -> list[Cluster]:
        """The most likely comes first. They share no zone."""
        return list(self.found)

    @property
    def significant(self) -> int:
        """How many clusters there are."""
        return len(self.found)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"found": [each.to_dict() for each in self.found]}

    @property
    def _format_version(self) -> int:
        return 3

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        domain = Domain.from_dict(saved)
        found = tuple(_cluster(each, domain, saved["periods"]) for each in saved["found"])
        return super()._restore({**saved, "found": found})


def _cluster(saved: Mapping[str, Any], domain: Domain, periods: list[str]) -> Cluster:
    import shapely

    numbers = {name: saved[name] for name in _NUMBERS}
    if not all(type(each) in (int, float) and 0 < each < math.inf for each in numbers.values()):
        raise TypeError("a cluster's figures must be positive numbers")
    if numbers["p_value"] > 1 or not all(each in periods for each in saved["periods"]):
        raise TypeError("a cluster needs a p-value of at most 1, and periods that were scanned")
    with np.errstate(invalid="ignore"):
        shape = shapely.from_wkb(base64.b64decode(saved["shape"]), on_invalid="ignore")
    if domain.dimension != 2 or not isinstance(shape, shapely.MultiPolygon) or not shape.is_valid:
        raise TypeError("a cluster needs two columns and a valid shape")
    return Cluster(**numbers, periods=tuple(saved["periods"]), shape=shape, domain=domain)
