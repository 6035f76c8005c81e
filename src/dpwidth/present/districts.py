"""Tables read off a release's heat maps: the user's districts with their counts, and contours."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dpwidth.geometry.districts import Districts
from dpwidth.geometry.ground import in_units
from dpwidth.present.district_tables import Table, crs_of, group_fields
from dpwidth.present.draping import draped
from dpwidth.releases import Distribution, Groups, Heatmap, Release
from dpwidth.terms.fields import Field


class Maps(NamedTuple):
    """The heat map of a release, or of each of its groups."""

    heatmaps: list[Heatmap]
    #: Whether each, or the release that it is part of, has too few people.
    too_few: list[bool]
    #: For each column that names a group, its value for each map.
    groups: dict[str, list[Any]]

    @classmethod
    def of(cls, release: Release, *, laws: bool = False) -> Self | None:
        """It is None for a release with no heat map. With `laws`, a distribution stands in for one,
        and then serves only for its count and its synthetic rows."""
        members, groups = [release], {}
        if isinstance(release, Groups):
            members, labels = list(release.values()), zip(*release.labels, strict=True)
            groups = dict(zip(release.by_columns, map(list, labels), strict=True))
        holders = [getattr(each, "region", None) or each for each in members]
        heatmaps: list[Any] = [getattr(each, "heatmap", each) for each in holders]
        drawn: list[Any] = [getattr(each, "distribution", None) or each for each in members]
        if laws and any(isinstance(each, Distribution) for each in drawn):
            # A group's description lacks a distribution if it has too few people for one.
            pairs = zip(members, drawn, strict=True)
            few = [one.too_few or not isinstance(own, Distribution) for one, own in pairs]
            return cls(drawn, few, groups)
        if not all(isinstance(m, Heatmap) and m.bounds == release.bounds for m in heatmaps):
            return None
        too_few = [one.too_few or own.too_few for one, own in zip(members, heatmaps, strict=True)]
        return cls(heatmaps, too_few, groups)

    def with_enough(self) -> Self:
        """Those that are not `too_few`."""
        kept = [number for number, few in enumerate(self.too_few) if not few]
        groups = {name: [labels[n] for n in kept] for name, labels in self.groups.items()}
        return type(self)([self.heatmaps[n] for n in kept], [False] * len(kept), groups)

    @property
    def counted(self) -> str:
        """What the numbers are counts of, as the name of a column."""
        first = self.heatmaps[0]
        return (
            "people_assigned" if first.assigned and first.counting == "people" else first.counting
        )


def counts(maps: Maps, districts: Districts, *, limits: bool) -> dict[str, Any]:
    """The columns that `count` adds, for `district_tables.table`.

    The `limits` are always there if a map has too few people.
    """
    areas = districts.on_plane(maps.heatmaps[0].domain, rough=True)
    found = [heatmap.counter().counts(areas) for heatmap in maps.heatmaps]
    people, error, low, high = np.swapaxes(found, 0, 1)
    # The error is that of the rounded number.
    numbers = {"": people.round(), "_error": np.ceil(error + abs(people - people.round()) - 1e-6)}
    if limits or any(maps.too_few):
        numbers |= {"_low": np.floor(low), "_high": np.ceil(high)}
    added: dict[str, Any] = {maps.counted + end: n.astype(np.int64) for end, n in numbers.items()}
    if maps.heatmaps[0].over_cap is not None:
        added["cap"] = maps.heatmaps[0].cap
    return added | ({"too_few": np.array(maps.too_few)[:, None]} if any(maps.too_few) else {})


def contoured(maps: Maps, shares: Sequence[float], whole: Release) -> Table:
    """One row a map and share, in the coordinates of the bounds. Areas are by `Heatmap.area_of`."""
    areas = [area for heatmap in maps.heatmaps for area in heatmap.contours(shares)]
    first, domain = maps.heatmaps[0], whole.domain
    if domain.plane is None:
        placed = list(in_units(np.array(areas, object), domain))
    else:
        placed = [
            None if area.is_empty else draped(area, domain.plane, clip=False) for area in areas
        ]
    fields = {
        "share": Field.of(list(shares) * len(maps.heatmaps)),
        "area": Field.of(map(first.area_of, areas)),
    }
    # A group's own ε is no share of the whole's, and beside it would only mislead.
    terms = {"epsilon": whole.epsilon, "adjacency": whole.adjacency, "seeded": whole.seeded}
    terms |= {"too_few": False, "counting": maps.counted}
    fields |= {name: Field.of([value] * len(areas)) for name, value in terms.items()}
    fields = group_fields(maps.groups, len(shares), fields) | fields
    return Table(fields, np.array(placed, object), crs_of(domain))
