"""Hot spots in words, as numbered areas, and as a table. To find none is a result too."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dpwidth.present import counting, words
from dpwidth.present.presenter import Listing, Presenter, Shape
from dpwidth.releases import Cluster, Hotspots, Release, printing
from dpwidth.terms.fields import Field, free_name

if TYPE_CHECKING:
    from dpwidth.present.district_tables import Table

# The most clusters that the sentences name, and that a picture has room to describe.
_MOST_NAMED, _MOST_DESCRIBED = 10, 3
# The type of each column that is empty if there is no cluster.
_TYPES = {
    "cluster": "int64",
    **dict.fromkeys(
        ("p_value", "relative_risk", "observed", "expected", "population", "area"), "float64"
    ),
    **dict.fromkeys(("first_period", "last_period"), "text"),
}


class HotspotsPresenter(Presenter[Hotspots]):
    grouped = "scans"
    tabular = True
    has_lengths = False

    def found(self) -> list[str]:
        scan = self.release
        lines = [
            f"{self._number()} among about {scan.count:,} {counting.label(scan)}, in a population "
            f"of {scan.population:,.0f}.",
            f"The scan took {self._scanned()}.",
        ]
        for number, each in enumerate(scan.clusters[:_MOST_NAMED], 1):
            when = f", {_when(each)}" * bool(each.periods)
            lines += [
                f"Cluster {number}: {self._area(each)} around {self._place(each)}{when},",
                f"  with about {each.observed:,.0f} {words.who(scan)} where {each.expected:,.0f} "
                f"were expected: relative risk {each.relative_risk:.2f}, p = {each.p_value:.3g}.",
            ]
        if scan.significant > _MOST_NAMED:
            lines.append(f"A .csv file has these and {scan.significant - _MOST_NAMED:,} more.")
        return lines if scan.in_group else [*lines, *self.remarks()]

    def promises(self) -> list[str]:
        return [f"{self.short_promise()}."]

    def title(self) -> str:
        scan = self.release
        return f"{self._number().capitalize()} among about {scan.count:,} {counting.label(scan)}"

    def short_promise(self) -> str:
        scan = self.release
        return f"the count of {words.who(scan)} is off by at most {scan.count_error:,}"

    def remarks(self) -> list[str]:
        scan = self.release
        lines = [
            "A p-value allows for chance, the privacy noise and the search: at one rate "
            "everywhere, about one scan in twenty finds a cluster.",
            "A relative risk is against everywhere else, and runs high for a weak cluster."
            if scan.significant
            else "A small or weak cluster may still be there.",
        ]
        once = "Each person counts in one period, a random one of those they have rows in."
        coarse = (
            "The cases seem to be rounded or snapped more coarsely than the population, so only a "
            "stronger cluster is found. If they were rounded, a scan with their precision finds "
            "more."
        )
        return lines + [coarse] * scan.coarse + [once] * (scan.by_person and bool(scan.periods))

    def shapes(self) -> list[Shape]:
        from dpwidth.geometry.ground import footprint

        scan = self.release
        roomy = scan.significant <= _MOST_DESCRIBED and not scan.in_group
        # The clusters are seen against all that was scanned.
        shapes = [Shape(label="public bounds", geometry=footprint(scan.domain), role="frame")]
        for number, (each, row) in enumerate(zip(scan.clusters, self.rows(), strict=False), 1):
            more = f": ×{each.relative_risk:.1f}" + f"\n{_when(each)}" * bool(each.periods)
            shapes.append(
                Shape(
                    label="cluster, by number" + " and relative risk" * roomy,
                    geometry=each.shape,
                    properties=row,
                    tag=f"{number}{more * roomy}" * (number <= _MOST_NAMED),
                )
            )
        return shapes

    def listings(self) -> list[Listing]:
        scan = self.release
        header = ["Cluster", "Around", "Area", *["Periods"] * bool(scan.periods), "Population"]
        header += ["Observed", "Expected", "Relative risk", "p-value"]
        rows = [
            [
                str(number),
                self._place(each),
                self._area(each),
                *[_when(each)] * bool(scan.periods),
                *(f"{n:,.0f}" for n in (each.population, each.observed, each.expected)),
                f"{each.relative_risk:.2f}",
                f"{each.p_value:.3g}",
            ]
            for number, each in enumerate(scan.clusters, 1)
        ]
        title = f"Clusters, the most likely first, with noisy counts of {counting.label(scan)}"
        return [Listing(title, header, rows)] * bool(rows)

    def table(self) -> "Table":
        return table_of(self.release, [self.release], {})

    def rows(self) -> list[dict[str, Any]]:
        """One for each cluster, or else one that says that there is none."""
        scan = self.release
        rows: list[dict[str, Any]] = [
            {
                "cluster": number,
                "p_value": each.p_value,
                "relative_risk": round(each.relative_risk, 3),
                **{n: round(getattr(each, n), 2) for n in ("observed", "expected", "population")},
                "area": float(f"{self._size(each):.6g}"),
                "first_period": each.periods[0] if each.periods else None,
                "last_period": each.periods[-1] if each.periods else None,
            }
            for number, each in enumerate(scan.clusters, 1)
        ]
        whole = {"clusters": scan.significant, "count": scan.count, "count_error": scan.count_error}
        whole |= {"too_few": scan.too_few}
        return [
            {name: row.get(name) for name in _TYPES if scan.periods or "period" not in name} | whole
            for row in rows or [{}]
        ]

    def _number(self) -> str:
        found = self.release.significant
        return counting.several(found, "significant cluster") if found else "no significant cluster"

    def _scanned(self) -> str:
        scan = self.release
        zones = f"{counting.several(scan.zones, 'zone')} of about equal population"
        if not scan.periods:
            return zones
        return f"{zones}, and each period from {scan.periods[0]} to {scan.periods[-1]}"

    def _size(self, cluster: Cluster) -> float:
        plane = self.release.domain.plane
        return float(cluster.shape.area if plane is None else plane.ground.area(cluster.shape))

    def _area(self, cluster: Cluster) -> str:
        return words.area(self.release, self._size(cluster))

    def _place(self, cluster: Cluster) -> str:
        """A point in it, with as many digits as its size bears."""
        domain, middle = self.release.domain, cluster.shape.centroid
        point = middle if cluster.shape.covers(middle) else cluster.shape.point_on_surface()
        [(x, y)] = domain.unprojected(np.array(point.coords))
        if domain.plane is not None:
            x, digits = (x + 180) % 360 - 180, 2 if cluster.shape.area > 1e8 else 4
            north, east = f"{abs(y):.{digits}f}°{'NS'[int(y < 0)]}", "EW"[int(x < 0)]
            return f"{north} {abs(x):.{digits}f}°{east}"
        digits = words.digits(self.release, 10 * cluster.shape.area**0.5)
        pairs = zip(printing.names(domain), (x, y), strict=True)
        return " and ".join(f"{name} = {value:.{digits}g}" for name, value in pairs)


def table_of(
    whole: Release, scans: Sequence[Hotspots], groups: Mapping[str, Sequence[Any]]
) -> "Table":
    """The columns of `groups`, each cluster's figures, and the terms."""
    from dpwidth.present.district_tables import Table, crs_of

    terms = {"counted": counting.label(whole)}
    terms |= {name: getattr(whole, name) for name in ("epsilon", "adjacency", "seeded")}
    owners = [place for place, scan in enumerate(scans) for _ in range(scan.significant or 1)]
    rows = [row | terms for scan in scans for row in HotspotsPresenter(scan).rows()]
    fields: dict[str, Field] = {}
    for name, labels in groups.items():
        fields[free_name(name, [*rows[0], *fields])] = Field.of(labels[at] for at in owners)
    for name in rows[0]:
        kind, values = Field.of(row[name] for row in rows)
        fields[name] = Field(_TYPES.get(name, kind), values)
    shapes = [own for scan in scans for own in [c.geometry for c in scan.clusters] or [None]]
    return Table(fields, np.fromiter(shapes, object), crs_of(whole.domain))


def _when(cluster: Cluster) -> str:
    return " to ".join(dict.fromkeys([*cluster.periods[:1], *cluster.periods[-1:]]))
