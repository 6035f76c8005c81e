"""A choropleth as a table: a row for each district in each group."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.districts import MOST_CORNERS, Districts
from dpwidth.present import counting, district_tables
from dpwidth.present.district_tables import Table
from dpwidth.present.risks import IN_FILES
from dpwidth.releases import Choropleth, Release
from dpwidth.terms.bounds import Domain
from dpwidth.terms.fields import Field, free_name


@lru_cache(maxsize=1)
def areas_of(districts: Districts, domain: Domain) -> Any:
    """Each district's part within the bounds, on the plane. All groups have the same."""
    return districts.on_plane(domain, may_miss=True)


def check_shapes(districts: Districts, groups: int) -> None:
    """Raise if a file would be too large, since each row has its district's shape."""
    if (corners := groups * shapely.get_num_coordinates(districts.shapes).sum()) > MOST_CORNERS:
        raise ValueError(
            f"the districts of {groups:,} groups have {corners:,} corners, and a map file takes "
            f"at most {MOST_CORNERS:,}: write .csv and join it to the districts"
        )


def table_of(
    whole: Release,
    each: Sequence[Choropleth],
    groups: Mapping[str, Sequence[Any]] | None = None,
    more: Mapping[str, Field] | None = None,
) -> Table:
    """The districts' own fields, the columns of `groups`, the counts, `more`, and the terms."""
    districts, rows = each[0].districts, len(each) * len(each[0].districts)
    ours = {
        "count": numbers(whole, [own.counts for own in each]),
        "count_noisy": numbers(whole, [own.noisy for own in each]),
        "count_low": numbers(whole, [own.low for own in each], np.floor),
        "count_high": numbers(whole, [own.high for own in each], np.ceil),
        **_rates(each),
        **(more or {}),
    }
    if (outside := shapely.is_empty(areas_of(districts, whole.domain))).any():
        ours["in_bounds"] = Field("bool", tuple((~outside).tolist()) * len(each))
    terms = {
        "counted": counting.label(whole),
        "intervals": "95%, for the privacy noise only",
        "epsilon": whole.epsilon,
        "adjacency": whole.adjacency,
        "seeded": whole.seeded,
    }
    for name, value in terms.items():
        kind, values = Field.of([value])
        ours[name] = Field(kind, values * rows)
    table = district_tables.table(districts, whole.domain, {}, groups)
    names = district_tables.added_names(list(ours), districts)
    for name, field in zip(names, ours.values(), strict=True):
        table.fields[free_name(name, table.fields)] = field
    return table


def _rates(each: Sequence[Choropleth]) -> dict[str, Field]:
    if each[0].population is None:
        return {}
    fields = {"population": _decimals([own.population for own in each], 2, np.rint)}
    for ours, name, unit in [
        ("rate_per_100k", "rate", IN_FILES),
        ("relative_risk", "relative_risk", 1),
    ]:
        for end, rounded in [("", np.rint), ("_low", np.floor), ("_high", np.ceil)]:
            values = [getattr(own, name + end) * unit for own in each]
            fields[ours + end] = _decimals(values, 3, rounded)
    return fields


def _decimals(values: Any, decimals: int, rounded: Any) -> Field:
    flat = rounded(10**decimals * np.ravel(values)) / 10**decimals + 0.0
    return Field("float64", tuple(np.where(np.isnan(flat), np.array(None), flat)))


def numbers(release: Release, values: Any, rounded: Any = np.rint) -> Field:
    """A column of whole numbers, or with ids of hundredths. NaN is an empty cell."""
    if release.by_person:
        return _decimals(values, 2, rounded)
    flat = np.ravel(values)
    whole = rounded(np.nan_to_num(flat)).astype(np.int64)
    return Field("int64", tuple(np.where(np.isnan(flat), np.array(None), whole)))


def frame(table: Table) -> Any:
    """The table for GeoPandas. Whole numbers stay whole beside empty cells."""
    # This raises if the extra is missing, and names the remedy.
    import dpwidth.present.gis  # noqa: F401

    import geopandas  # isort: skip
    import pandas  # isort: skip

    columns = {}
    for name, own in table.fields.items():
        values, parse = district_tables._decoded(own, nested=True), district_tables._PARSERS
        if own.type in parse:
            values = [None if value is None else parse[own.type](value) for value in values]
        kind: Any = own.type if own.type[:3] in ("int", "flo", "boo") else None
        if kind and own.type[:3] != "flo" and None in values:
            kind = "boolean" if kind == "bool" else kind.title()
        columns[name] = pandas.Series(values, dtype=object if own.type == "json" else kind)
    shapes = free_name("geometry", columns)
    return geopandas.GeoDataFrame(columns | {shapes: table.shapes}, geometry=shapes, crs=table.crs)
