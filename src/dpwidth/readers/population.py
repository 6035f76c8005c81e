"""The population at risk as the user gives it: numbers at points, in polygons or by district."""

import numbers
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import degrees, ground
from dpwidth.geometry.districts import Districts, refuse_lost_degrees, remedy_for
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.population import MOST_POINTS, Population
from dpwidth.points.batches import as_floats
from dpwidth.readers.frames import raw_columns
from dpwidth.readers.labels import by_district
from dpwidth.readers.libraries import is_from, null_types
from dpwidth.readers.vector_geojson import ENDINGS
from dpwidth.readers.vectors import Features, Wanted, features_of, naming
from dpwidth.terms.arrays import Column, Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.names import are_swapped, put_northing_first
from dpwidth.terms.globe.system import DEGREES, reprojected

FIELD = "population"
# Files with any other ending are tables. A folder is a shapefile's or a geodatabase's.
_VECTOR_ENDINGS = {*ENDINGS, ".gpkg", ".shp", ".fgb", ".zip"}
# A district with more of its area outside the bounds would have too low a rate.
_MOST_OUTSIDE = 0.02
# As for a choropleth's rows, districts go on this share of a side beyond the bounds.
_BEYOND = 1e-3
_MOST_PEOPLE = 1e15
_FLAG = re.compile(r"(?<= |\()--[a-z]")


def population_from(value: Any, domain: Domain) -> Population:
    """The population within the bounds, on their plane.

    Args:
        value: An (m, 3) array or a table of x, y and people, in the coordinates of the bounds;
            GeoPandas points or polygons; or a file of any of those. The people are in the field
            "population", unless "FILE:FIELD" or `(frame, "FIELD")` names another.
        domain: Bounds of two columns. Their names, if any, are those of a table's coordinates.
    """
    with naming("population"):
        return _population(_given(value, domain), domain)


def population_by_district(value: Any, districts: Districts, domain: Domain) -> Floats:
    """The population of each district, as far as it is within the bounds.

    `value` may also be the name of a field of the districts, or one number a district, which a
    series pairs by its labels. Otherwise, as with rows, a place counts in the first district that
    holds it.
    """
    with naming("population"):
        if isinstance(value, str) and not _split(value)[0].exists():
            if not Path(value).suffix or value in districts.fields:
                [name] = Wanted((value,)).among(districts.fields)
                return _own(_people(districts.fields[name].values, "district"), districts, domain)
        elif _is_one_column(value):
            value = by_district(value, districts.index, districts.fields)
            if len(value) != len(districts):
                raise ValueError(
                    f"there are {len(value):,} numbers for {len(districts):,} districts"
                )
            return _own(_people(value, "district"), districts, domain)
        given = _given(value, domain)
        if isinstance(given, Features) and _are_alike(given.shapes, districts.shapes):
            return _own(_people(_only(given), "district"), districts, domain)
        population, areas = _population(given, domain), districts.on_plane(domain, _BEYOND)
        if population.areas is None:
            found = _at_points(population, areas, domain)
        else:
            found = _by_area(population, areas, domain)
        if not found.any():
            raise ValueError("nobody is in any of the districts: check the CRS of both")
        return found


def _split(value: str) -> tuple[Path, str]:
    """A file and a field. A colon may also be a drive's, or part of a name."""
    file, colon, field = value.rpartition(":")
    if not colon or len(file) < 2 or Path(value).expanduser().exists():
        return Path(value).expanduser(), FIELD
    return Path(file).expanduser(), field


def _given(value: Any, domain: Domain) -> Features | list[Any]:
    """Features with one field, or the three columns of a table."""
    ground.check_planar(domain, "a population")
    field, pair = FIELD, isinstance(value, tuple) and len(value) == 2
    if pair and isinstance(value[1], str):
        value, field = value
    elif isinstance(value, str):
        value, field = _split(value)
    usual = ("x", "y") if domain.plane is None else ("longitude", "latitude")
    names, wanted = (*(domain.columns or usual), field), Wanted((field,), MOST_POINTS)
    if isinstance(value, str | os.PathLike):
        path = Path(value).expanduser()
        if path.is_file() and path.suffix.lower() not in _VECTOR_ENDINGS:
            return _table_in(path, names, wanted)
        return features_of(path, wanted)
    if is_from(value, "geopandas", "GeoDataFrame", "GeoSeries"):
        return features_of(value, wanted)
    own = value if isinstance(value, Mapping) else getattr(value, "columns", ())
    own = [str(name) for name in getattr(value, "column_names", own)]
    others = [name for name in own if name.lower() != field.lower()]
    if found := _coordinates(others, names[:2], is_named=domain.columns is not None):
        rest = [name for name in own if name not in found]
        is_last = field == FIELD and len(rest) == 1
        return raw_columns(value, [*found, *(rest if is_last else wanted.among(own))], 3)
    if domain.columns is None and len(others) == 2:
        names = (*others, field)
    if own and (field != FIELD or len(own) != 3 or {*own} & {*names}):
        return raw_columns(value, [*names[:2], *wanted.among(own)], 3)
    if not own and (np.ndim(value) != 2 or np.shape(value)[1] != 3):
        raise TypeError(
            "give an (m, 3) array or a table of x, y and people, GeoPandas points or polygons "
            f"with a field {FIELD!r}, or a file"
        )
    return raw_columns(value, None, 3)


def _coordinates(own: list[str], names: tuple[str, ...], *, is_named: bool) -> list[str] | None:
    """A table's columns for the bounds' `names`, or None if its own say nothing of their order."""
    alike = [[n for n in own if n.strip().lower() == name.lower()] for name in names]
    if {*names} <= {*own}:
        return [*names]
    if all(len(each) == 1 for each in alike):
        return [each[0] for each in alike]
    if not any(alike) and not any(any(_axes(name)) for name in own):
        return None
    ours = [next(filter(None, _axes(name)), "") for name in names]
    for axes in zip(*map(_axes, own), strict=True):
        if sorted(ours) == sorted(filter(None, axes)) == ["x", "y"]:
            return [own[axes.index(axis)] for axis in ours]
    raise ValueError(
        f"it is unclear which of {', '.join(map(repr, own[:20]))} are its coordinates: name them "
        f"{names[0]!r} and {names[1]!r}{', as in the bounds' * is_named}"
    )


def _axes(name: str) -> list[str]:
    """Whether a name says "x", "y" or nothing: in degrees, in a grid's words, and by its letter."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    axes = [
        "y" if is_reversed((words, "")) else "x" if is_reversed(("", words)) else ""
        for is_reversed in (are_swapped, put_northing_first)
    ]
    letter = re.search("(?<![a-z])[xy](?=coord|[^a-z]|$)", words)
    return [*axes, letter[0] if letter else ""]


def _table_in(path: Path, names: tuple[str, ...], wanted: Wanted) -> list[Any]:
    from dpwidth.readers.files import Reading

    batches, rows = [], 0
    try:
        for batch in Reading(str(path), names, for_release=False).batches():
            wanted.check(rows := rows + len(batch.columns[0]))
            batches.append(batch.columns)
    except ValueError as error:
        raise ValueError(_without_flags(str(error))) from None
    return [np.concatenate(column) for column in zip(*batches, strict=True)]


def _without_flags(message: str) -> str:
    """The flags that the reader of tables offers apply to the private table alone."""
    if not (flag := _FLAG.search(message)):
        return message
    before = message[: flag.start()]
    cause = before[: max(before.rfind(": "), before.rfind(" ("), before.rfind("; "))]
    return (
        f"{cause}: save it as CSV in UTF-8, with the columns' names in its first line, commas "
        "between cells, and plain numbers such as 9000 and 37.5"
    )


def _population(given: Features | list[Any], domain: Domain) -> Population:
    if not isinstance(given, Features):
        Wanted(most=MOST_POINTS).check(len(given[0]))
        return _of_points([*map(as_floats, given[:2])], _people(given[2], "row"), None, domain)
    shapes, people = np.asarray(given.shapes), _people(_only(given), "feature")
    if shapes.ndim == 2:
        return _of_points(list(shapes.T), people, given.crs, domain)
    kinds = shapely.get_type_id(shapes)
    points = np.isin(kinds, (shapely.GeometryType.POINT, shapely.GeometryType.MULTIPOINT))
    if not points.any():
        return _of_areas(Districts(shapes, given.crs, noun="polygon"), people, domain)
    if not (single := points & (shapely.get_num_coordinates(shapes) == 1)).all():
        raise ValueError(
            f"feature {single.argmin() + 1} is not one point, as others are: give all as points, "
            "or all as polygons"
        )
    return _of_points(list(shapely.get_coordinates(shapes).T), people, given.crs, domain)


def _people(values: Any, noun: str) -> Floats:
    """Numbers that are all there, and not negative."""
    if np.ma.is_masked(values):
        values = values.tolist()
    given = np.asarray(values, object) if isinstance(values, list | tuple) else np.asarray(values)
    if given.dtype.kind not in "iuf":
        nulls, cells = null_types(), given.tolist()
        odd = {kind for kind in set(map(type, cells)) if not issubclass(kind, numbers.Number)}
        if wrong := (odd - {*nulls}) | ({bool} & set(map(type, cells))):
            number = next(n for n, cell in enumerate(cells) if type(cell) in wrong)
            raise ValueError(
                f"{noun} {number + 1} has {str(cells[number])[:40]!r}, which is not stored as a "
                "number: give a field of numbers"
            )
        given = np.array([np.nan if isinstance(cell, nulls) else cell for cell in cells])
    people = given.astype(np.float64)
    if not (fit := (people >= 0) & (people < _MOST_PEOPLE)).all():
        first = people[fit.argmin()]
        fault = "no number of people" if np.isnan(first) else f"{first:g} people"
        raise ValueError(f"{noun} {fit.argmin() + 1} has {fault}: give 0 if nobody is there")
    if not people.any():
        raise ValueError("it has nobody in it: check the field")
    return people


def _of_points(given: list[Column], people: Floats, crs: str | None, domain: Domain) -> Population:
    if not (real := np.isfinite(given[0]) & np.isfinite(given[1])).all():
        raise ValueError(f"point {real.argmin() + 1} lacks a coordinate: mend it or leave it out")
    columns = [np.ascontiguousarray(column) for column in given]
    if crs is not None and domain.on_earth:
        columns = reprojected(crs, domain.crs or DEGREES, columns[0], columns[1])
    elif crs is not None and degrees.is_geographic(crs):
        refuse_lost_degrees(shapely.multipoints(_extent(columns)), domain)
    x, y = domain.admitted(columns)
    (left, right), (bottom, top) = domain.box
    kept = (left <= x) & (x <= right) & (bottom <= y) & (y <= top) & (people > 0)
    if not kept.any():
        remedy = remedy_for(shapely.multipoints(_extent(given)), crs, domain)
        raise ValueError(f"none of its people are within the bounds: {remedy}")
    return Population(np.column_stack([x[kept], y[kept]]), people[kept])


def _extent(columns: list[Column]) -> Floats:
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def _of_areas(polygons: Districts, people: Floats, domain: Domain) -> Population:
    areas = polygons.on_plane(domain)
    people = people * polygons.shares_within(domain)
    if not (kept := (people > 0) & (shapely.area(areas) > 0)).any():
        raise ValueError("none of its people are within the bounds: check the field")
    places = shapely.get_coordinates(shapely.point_on_surface(areas[kept]))
    growth = tuple(axis.unit * axis.log for axis in domain.axes)
    return Population(places, people[kept], areas[kept], growth)


def _is_one_column(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(np.isscalar(each) or each is None for each in value) and not (
            len(value) == 2 and isinstance(value[1], str)
        )
    is_shapes = is_from(value, "geopandas", "GeoSeries")
    return not is_shapes and len(getattr(value, "shape", ())) == 1


def _are_alike(shapes: Any, others: Any) -> bool:
    return np.shape(shapes) == others.shape and bool(shapely.equals_identical(shapes, others).all())


def _own(people: Floats, districts: Districts, domain: Domain) -> Floats:
    """The districts' own numbers, which are of the whole of each."""
    shares = districts.shares_within(domain)
    if (cut := (shares > 0) & (shares < 1 - _MOST_OUTSIDE) & (people > 0)).any():
        first, others = int(cut.argmax()), int(cut.sum()) - 1
        raise ValueError(
            f"{1 - shares[first]:.0%} of {districts.name_of(first)} is outside the bounds"
            f"{f', and part of {others:,} more' if others else ''}, so its rate would be too low: "
            "widen the bounds, leave such districts out, or give the population as points"
        )
    return np.asarray(people * (shares > 0))


def _at_points(population: Population, areas: Any, domain: Domain) -> Floats:
    from dpwidth.points.passes.areas import FirstArea
    from dpwidth.points.store import Block

    grid = Grid(domain.box)
    first = FirstArea.of(shapely.to_wkb(shapely.transform(areas, grid.in_steps)))
    axes = np.ascontiguousarray(np.rint(grid.in_steps(population.places)).T, np.int32)
    bins = first(Block(axes, None))
    return np.bincount(bins, population.people, len(areas) + 1)[:-1].astype(np.float64)


def _by_area(population: Population, areas: Any, domain: Domain) -> Floats:
    later, earlier = shapely.STRtree(areas).query(areas, "intersects")
    later, earlier = later[later > earlier], earlier[later > earlier]
    overlap, own = ~shapely.touches(areas[later], areas[earlier]), areas.copy()
    for one, other in zip(later[overlap], earlier[overlap], strict=True):
        own[one] = ground.joined(own[one] - areas[other])
    district, polygon = shapely.STRtree(population.areas).query(own, "intersects")
    shapely.prepare(own)
    polygons, shares = population.areas[polygon], np.ones(len(polygon))
    cut = ~shapely.contains_properly(own[district], polygons)
    common = shapely.intersection(own[district[cut]], polygons[cut])
    wholes = polygons[cut]
    if domain.log:
        common, wholes = ground.in_units(common, domain), ground.in_units(wholes, domain)
    shares[cut] = shapely.area(common) / shapely.area(wholes)
    return np.bincount(district, shares * population.people[polygon], len(own)).astype(np.float64)


def _only(features: Features) -> Any:
    [values] = features.fields.values()
    return values
