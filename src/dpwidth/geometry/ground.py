"""The bounds as an area on the plane, and users' polygons brought onto that plane."""

import copy
import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.geometry import bending
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

if TYPE_CHECKING:
    from dpwidth.terms.globe.plane import Plane

# An edge that is straight in degrees is followed by this many chords across the bounds.
_CHORDS = 1024
# How sharply the plane bends such edges is measured on twice this many steps each way.
_PROBES = 32
#: Chords are taken to stray by less than this share of the box. Around a pole they stray 1/4 of it.
STRAY = 1e-5
# Areas, and the products inside Shapely, must be floats; the grid must resolve the shorter side.
_LEAST_SIDE, _MOST_SIDE, _MOST_ASPECT = 1e-60, 1e60, 10**5
_POLYGONAL = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON


def check_planar(domain: Domain, name: str) -> None:
    """Raise unless these bounds can carry a map. `name` is the release, as in "a heat map"."""
    if domain.dimension != 2:
        raise ValueError(
            f"bounds must cover 2 columns for {name}, not {domain.dimension}: pick two"
        )
    short, long = sorted(high - low for low, high in domain.box)
    remedy = "widen the bounds" if domain.plane else "give scale='bounds' (--scale bounds)"
    if short < _LEAST_SIDE or long > _MOST_SIDE:
        raise ValueError(f"the bounds of {name} must span from 1e-60 to 1e60: {remedy}")
    if long > _MOST_ASPECT * short:
        raise ValueError(
            f"one side of the bounds is over {_MOST_ASPECT:,} times the other, which is too "
            f"much for {name}: {remedy}"
        )


def polygons_of(geometry: Any) -> Any:
    """An array of the polygons in a geometry, or in several."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return parts[(shapely.get_dimensions(parts) == 2) & ~shapely.is_empty(parts)]


def joined(polygons: Any) -> Any:
    """One valid MultiPolygon that covers these, with its outer rings counter-clockwise."""
    whole = shapely.MultiPolygon(list(polygons_of(polygons)))
    if not whole.is_valid:
        valid = polygons_of(shapely.make_valid(polygons, method="structure"))
        whole = shapely.MultiPolygon(list(polygons_of(shapely.union_all(valid))))
    return shapely.orient_polygons(whole)


def mended(areas: Any) -> Any:
    """`joined` of each in an array, which is quick for those that are valid polygons already."""
    areas, kinds = np.array(areas, object), shapely.get_type_id(areas)
    sound = np.isin(kinds, _POLYGONAL) & shapely.is_valid(areas)
    areas[shapely.is_empty(areas)] = shapely.MultiPolygon()
    single = (kinds == shapely.GeometryType.POLYGON) & sound & ~shapely.is_empty(areas)
    areas[single] = shapely.multipolygons(areas[single, None])
    for position in np.flatnonzero(~sound & ~shapely.is_empty(areas)):
        areas[position] = joined(areas[position])
    return shapely.orient_polygons(areas)


def clipped(area: Any, frame: Any) -> Any:
    """The part within a frame of what `joined` gave, in the same form."""
    return area if frame.covers(area.envelope) else joined(area & frame)


def covered(area: Any, x: Any, y: Any) -> NDArray[np.bool_]:
    """Which places are in the area or on its edge.

    Threads cannot share a prepared geometry, so each call prepares its own copy.
    """
    own = copy.copy(area)
    shapely.prepare(own)
    real = np.isfinite(x) & np.isfinite(y)
    real[real] = shapely.intersects_xy(own, x[real], y[real])
    return np.asarray(real)


def rectangle(domain: Domain) -> Any:
    (left, right), (bottom, top) = domain.box
    return shapely.box(left, bottom, right, top)


def footprint(domain: Domain) -> Any:
    """The bounds on the plane. On the globe, it reaches a hair beyond them."""
    if (plane := domain.plane) is None:
        return rectangle(domain)
    bounds = _projected(shapely.box(plane.west, plane.south, plane.east, plane.north), plane)
    return joined(bounds).buffer(STRAY * np.ptp(plane.box, axis=1).max(), join_style="mitre")


def within_bounds(domain: Domain, places: Floats) -> Any:
    """Which places on the plane are within the bounds."""
    with np.errstate(all="ignore"):
        admitted = np.column_stack(domain.admitted(list(domain.unprojected(places).T)))
    low, high = np.transpose(domain.box)
    return ((low <= admitted) & (admitted <= high)).all(axis=1)


def whole(domain: Domain) -> Any:
    """The bounds themselves, as `on_plane` gives them."""
    if (plane := domain.plane) is None:
        return mended([rectangle(domain)])
    bounds = shapely.box(plane.west, plane.south, plane.east, plane.north)
    return mended(_projected([bounds], plane, _fewest_chords(plane)))


def on_plane(areas: Any, domain: Domain, margin: float = 0, *, rough: bool = False) -> Any:
    """The parts within the bounds of valid areas in the user's coordinates, on the plane.

    `margin` is as in `cut_to_bounds`. If `rough`, edges get no more chords than STRAY needs.
    """
    parts = cut_to_bounds(areas, domain, margin)
    if (plane := domain.plane) is None:
        return mended(bending.to_plane(parts, domain))
    return mended(_projected(parts, plane, _fewest_chords(plane) if rough else _CHORDS))


def in_units(areas: Any, domain: Domain) -> Any:
    """Off the globe, an array of areas on the plane in the user's coordinates.

    On a log scale they end at the bounds, beyond which their values could leave the floats.
    """
    if not domain.log:
        return shapely.transform(areas, domain.unprojected)
    return mended(bending.to_units(within(mended(areas), *np.transpose(domain.box)), domain))


def cut_to_bounds(areas: Any, domain: Domain, margin: float = 0) -> Any:
    """The parts of valid areas within the bounds, once widened by this share of each side."""
    if (plane := domain.plane) is None:
        low, high = np.transpose(domain.bounds)
        ends = np.array([low - margin * (high - low), high + margin * (high - low)])
        for i in domain.log:
            factor = high[i] ** margin / low[i] ** margin
            ends[:, i] = low[i] / factor, high[i] * factor
        return within(areas, *ends)
    low, high = np.array([[plane.west, plane.south], [plane.east, plane.north]])
    pad = np.minimum(margin * (high - low), [(360 - plane.east + plane.west) / 2, np.inf])
    low, high = np.maximum(low - pad, [-np.inf, -90]), np.minimum(high + pad, [np.inf, 90])
    parts = within(areas, low, high)
    for turn in np.array([[-360.0, 0], [360.0, 0]]):
        more = within(areas, low - turn, high - turn)
        for position in np.flatnonzero(~shapely.is_empty(more)):
            turned = shapely.transform(more[position], turn.__add__)
            parts[position] = joined([parts[position], turned])
    return parts


def within(areas: Any, low: Floats, high: Floats) -> Any:
    """The parts of valid areas in the box with these corners."""
    parts, ends = np.array(areas, object), shapely.bounds(areas)
    meets = (ends[:, :2] < high).all(axis=1) & (ends[:, 2:] > low).all(axis=1)
    cut = meets & ((ends[:, :2] < low) | (ends[:, 2:] > high)).any(axis=1)
    parts[~meets] = shapely.MultiPolygon()
    parts[cut] = mended(shapely.intersection(parts[cut], shapely.box(*low, *high)))
    return parts


@lru_cache(maxsize=32)
def _fewest_chords(plane: "Plane") -> int:
    """Enough to stray a quarter of STRAY. A chord strays by the square of its length."""
    lon, lat = np.meshgrid(
        np.linspace(plane.west, plane.east, 2 * _PROBES + 1),
        np.linspace(plane.south, plane.north, 2 * _PROBES + 1),
    )
    x, y = plane.projection.forward(lon.ravel(), lat.ravel())
    places, sides = (x + 1j * y).reshape(lon.shape), (np.ptp(lon), np.ptp(lat))
    bends = [abs(np.diff(places, 2, axis)).max() / sides[1 - axis] ** 2 for axis in (0, 1)]
    twist = abs(np.diff(np.diff(places, axis=0), axis=1)).max() / (sides[0] * sides[1])
    # How far one chord across the bounds would stray, in the worst place and direction.
    stray = (max(bends) + twist) * (2 * _PROBES * max(sides)) ** 2 / 8
    allowed = STRAY / 4 * np.ptp(plane.box, axis=1).max()
    return min(_CHORDS, math.ceil((stray / allowed) ** 0.5) + 1)


def _projected(polygons: Any, plane: "Plane", chords: int = _CHORDS) -> Any:
    longest = max(plane.east - plane.west, plane.north - plane.south) / chords
    return shapely.transform(
        shapely.segmentize(polygons, longest),
        lambda degrees: np.column_stack(plane.projection.forward(*degrees.T)),
    )
