"""The user's districts: public polygons with their own fields, and where they lie on a map."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import shapely

from dpwidth.geometry import degrees, ground
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.fields import Field

#: Enough for every block group of the United States, or every output area of Britain.
MOST_DISTRICTS, MOST_CORNERS = 250_000, 20_000_000
# Bounds that reach past this each way are not degrees, nor units that degrees would pass for.
_FAR_FROM_DEGREES = 1000


def _check_size(shapes: int, corners: int, noun: str) -> None:
    if shapes > MOST_DISTRICTS:
        raise ValueError(
            f"there are {shapes:,} {noun}s, and at most {MOST_DISTRICTS:,} are taken: keep "
            "those that meet the bounds, or merge them"
        )
    if corners > MOST_CORNERS:
        raise ValueError(
            f"the {noun}s have {corners:,} corners, and at most {MOST_CORNERS:,} are taken: "
            "simplify them"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Districts:
    """Areas in the user's order and coordinates, with their ids and fields as they were given.

    Each has an area, though its rings may cross. Anything else is refused, since it would be
    counted as zero.
    """

    #: A read-only array of Shapely geometries.
    shapes: Any
    #: Their coordinate reference system. If it is None, they are in the coordinates of the bounds.
    crs: str | None = None
    #: The user's own columns by name, with the features' ids first.
    fields: Mapping[str, Field] = field(default_factory=dict)
    #: The field that holds the features' ids, if the file had them apart from its fields.
    id_field: str | None = None
    #: What an error calls one of them. It is not stored.
    noun: str = "district"
    #: The labels of their frame's rows, if they are from one. They are not stored.
    index: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        _check_size(len(self.shapes), 0, self.noun)
        shapes = np.fromiter(self.shapes, object, len(self.shapes))
        _check_areas(shapes, self.noun)
        if any(len(column.values) != len(shapes) for column in self.fields.values()):
            raise ValueError("each field needs one value for each district")
        if self.id_field not in (None, *self.fields):
            raise ValueError("the ids must be one of the fields")
        shapes.flags.writeable = False
        object.__setattr__(self, "shapes", shapes)
        object.__setattr__(self, "fields", dict(self.fields))

    def __len__(self) -> int:
        return len(self.shapes)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Districts) and self.to_dict() == other.to_dict())

    def __hash__(self) -> int:
        return hash((len(self), self.crs, *self.fields))

    def __repr__(self) -> str:
        return f"Districts({len(self):,} areas, fields={list(self.fields)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_dict, (self.to_dict(),)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, numbers and text. Each shape is well-known binary (WKB) in Base64."""
        binary = shapely.to_wkb(self.shapes, byte_order=1, flavor="iso")
        return {
            "crs": self.crs,
            "id_field": self.id_field,
            "fields": [{"name": name, **own.to_dict()} for name, own in self.fields.items()],
            "shapes": [base64.b64encode(each).decode() for each in binary],
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """The districts that `to_dict` gave. If they are damaged, a TypeError or a KeyError."""
        fields = {own["name"]: Field.from_dict(own) for own in saved["fields"]}
        if not isinstance(saved["crs"], str | None) or not all(type(n) is str for n in fields):
            raise TypeError("the districts' CRS and the names of their fields must be text")
        try:
            binary = [base64.b64decode(each, validate=True) for each in saved["shapes"]]
            with np.errstate(invalid="ignore"):
                shapes = shapely.from_wkb(np.array(binary, object))
            return cls(shapes, saved["crs"], fields, saved["id_field"])
        except (ValueError, NotImplementedError, shapely.errors.GEOSException) as error:
            raise TypeError(f"districts: {error}") from None

    def on_plane(
        self, domain: Domain, margin: float = 0, *, rough: bool = False, may_miss: bool = False
    ) -> Any:
        """An array of each district's part within the bounds, as a valid MultiPolygon on the plane.

        It is empty for a district outside the bounds. If all are, that is refused.

        Args:
            domain: Bounds of two columns.
            margin: The bounds are first widened by this share of each side, so that a row on
                their edge is well inside a district that goes on beyond them.
            rough: Whether edges on the globe may stray as far as `ground.STRAY`, which is quicker.
            may_miss: Whether to allow districts that all miss the bounds.
        """
        areas = ground.on_plane(self.placed(domain), domain, margin, rough=rough)
        if not may_miss and not shapely.area(areas).any():
            remedy = remedy_for(self.shapes, self.crs, domain)
            raise ValueError(f"no {self.noun} meets the bounds: {remedy}")
        return areas

    def placed(self, domain: Domain) -> Any:
        """An array of the whole districts, as valid MultiPolygons in the bounds' coordinates.

        With `lonlat` their longitudes run from -180 to 180, and they are cut there.
        """
        shapes, across = shapely.force_2d(self.shapes), np.ptp(domain.box, axis=1).max()
        if domain.plane is not None:
            if self.crs is not None:
                shapes = degrees.in_degrees(shapes, self.crs, across)
            if not (fit := degrees.could_be_degrees(shapes)).all():
                raise ValueError(
                    f"{self.noun} {fit.argmin() + 1} is not in degrees: give longitude then "
                    "latitude, or data that name their true CRS"
                )
            shapes = degrees.cut_at_antimeridian(shapes)
        elif domain.crs is not None:
            if self.crs is not None:
                shapes = degrees.in_system(shapes, self.crs, domain.crs, domain.bounds)
        elif self.crs is not None and degrees.is_geographic(self.crs):
            refuse_lost_degrees(shapes, domain)
        return ground.mended(shapes)

    def shares_within(self, domain: Domain) -> Floats:
        """The share of each one's area that is within the bounds."""
        wholes = self.placed(domain)
        parts, across = ground.cut_to_bounds(wholes, domain), np.ptp(domain.box, axis=1).max()
        if domain.crs is not None and self.crs is not None:
            # In the bounds' system, `placed` has only what is near them.
            wholes = ground.mended(degrees.in_degrees(self.shapes, self.crs, across))
            parts = degrees.in_degrees(parts, domain.crs, across)
        elif domain.plane is None:
            return np.asarray(shapely.area(parts) / shapely.area(wholes))
        return np.minimum(degrees.ground_areas(parts) / degrees.ground_areas(wholes), 1)

    def name_of(self, position: int) -> str:
        """One of them in a message: by its number, and by its name or its first field."""
        named = [own for name, own in self.fields.items() if "name" in name.lower()]
        values = [own.values[position] for own in (*named, *self.fields.values())]
        return f"{self.noun} {position + 1}" + (f" ({str(values[0])[:60]!r})" if values else "")


def refuse_lost_degrees(shapes: Any, domain: Domain) -> None:
    """Raise if shapes that say they are in degrees would be taken for eastings and northings."""
    if _are_lost_degrees(shapes, domain):
        raise ValueError(f"the shapes are in degrees: {remedy_for(shapes, None, domain)}")


def remedy_for(shapes: Any, crs: str | None, domain: Domain) -> str:
    """What to do about public shapes that miss the bounds."""
    if domain.plane is not None or (domain.crs and crs):
        return "check their CRS, and that longitude comes before latitude"
    if domain.crs:
        return "they name no CRS, so give them one, or give them as eastings and northings"
    if _are_lost_degrees(shapes, domain):
        return (
            "if the columns are eastings and northings, name their system with --crs (crs= in "
            "Python) when releasing, or else give the shapes in that system"
        )
    return "give them in the columns' own units and order"


def _are_lost_degrees(shapes: Any, domain: Domain) -> bool:
    far = (np.abs(domain.bounds).max(axis=1) > _FAR_FROM_DEGREES).all()
    return bool(far and degrees.could_be_degrees(np.atleast_1d(shapes)).all())


def _check_areas(shapes: Any, noun: str) -> None:
    def refuse(wrong: Any, fault: str) -> None:
        if wrong.any():
            others = f" (as do {wrong.sum() - 1:,} more)" if wrong.sum() > 1 else ""
            raise ValueError(f"{noun} {wrong.argmax() + 1} {fault.format(others)}")

    if not (known := shapely.is_valid_input(shapes)).all():
        kind = type(shapes[known.argmin()]).__name__
        raise TypeError(f"{noun} {known.argmin() + 1} is of type {kind}: give Shapely polygons")
    corners = shapely.get_num_coordinates(shapes)
    _check_size(len(shapes), int(corners.sum()), noun)
    refuse(corners == 0, "has no geometry{}: mend it or leave it out")
    if (flat := shapely.get_dimensions(shapes) < 2).any():
        refuse(flat, f"is a {shapes[flat.argmax()].geom_type}, which has no area: buffer it")
    unreal = ~(abs(shapely.get_coordinates(shapes)) < 1e100).all(axis=1)
    firsts = np.cumsum(corners) - corners
    refuse(np.logical_or.reduceat(unreal, firsts), "has a coordinate that is missing or too large")
    # The two halves of a bow tie cancel.
    collapsed = shapely.area(shapes) == 0
    collapsed[collapsed] = shapely.is_empty(ground.mended(shapes[collapsed]))
    refuse(collapsed, "has its corners on one line{}: mend it or leave it out")
