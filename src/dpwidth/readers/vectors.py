"""Public features as the user gives them: a file, GeoPandas data or Shapely geometries."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry.districts import MOST_DISTRICTS
from dpwidth.readers.libraries import is_from
from dpwidth.terms.fields import Field, free_name


class Features(NamedTuple):
    """Geometries that are yet to be checked, and the rest as in `Districts`."""

    #: For some files of points, read for their fields, it is an (m, 2) array of floats instead.
    shapes: Any
    crs: str | None = None
    #: A `Field` each; or, if only some were wanted, whatever sequence of values was quickest.
    fields: dict[str, Any] = {}  # noqa: RUF012
    id_field: str | None = None


class Wanted(NamedTuple):
    """What to read, and how much at most."""

    #: The names of the fields, or None for all of them and the ids.
    fields: tuple[str, ...] | None = None
    most: int = MOST_DISTRICTS

    def check(self, features: int) -> None:
        if features > self.most:
            raise ValueError(
                f"there are {features:,} features, and at most {self.most:,} are taken: keep "
                "those that meet the bounds, or merge them"
            )

    def among(self, names: Iterable[str]) -> list[str]:
        """The wanted fields, as they are spelt here. Shapefiles often have names in capitals."""
        names, found = list(names), []
        for name in self.fields or ():
            alike = [name] if name in names else [n for n in names if n.lower() == name.lower()]
            if len(alike) != 1:
                shown = ", ".join(map(repr, names[:20])) or "none"
                raise ValueError(
                    f"there is no field {name!r}; the fields are {shown}: name one as FILE:FIELD, "
                    'or in Python as (frame, "FIELD")'
                )
            found += alike
        return found


class Opening(NamedTuple):
    """How to open a file, and how its user can say so."""

    layer: str | None = None
    encoding: str | None = None
    #: What comes before "layer" and "encoding" in a command's flags, or None if it has none.
    flags: str | None = None
    every_layer: bool = False

    def flag(self, name: str) -> str:
        """What to call "layer" or "encoding"."""
        return f"{self.flags or ''}{name}"


def features_of(value: Any, wanted: Wanted, opening: Opening | None = None) -> Features:
    """Only a file that is not GeoJSON needs the extra `geo`."""
    opening = opening or Opening()
    if isinstance(value, str | os.PathLike):
        [features] = _of_file(Path(value).expanduser(), wanted, opening)
        return features
    if opening.layer is not None or opening.encoding is not None:
        raise ValueError("layer and encoding are for a file: leave them out")
    if is_from(value, "geopandas", "GeoDataFrame", "GeoSeries"):
        wanted.check(len(value))
        return _of_geopandas(value, wanted)
    if isinstance(value, shapely.Geometry):
        return Features([value])
    if isinstance(value, bytes | dict | set) or not np.iterable(value):
        raise TypeError(
            "give a Shapely polygon, a list of them, a GeoPandas series or frame, or the path of "
            f"a file, not {type(value).__name__}"
        )
    return Features(list(value))


def layers_of(path: Path, most: int) -> list[Features]:
    """The geometries of every layer in a file, with at most so many in each, and no fields."""
    from dpwidth.readers.vector_texts import text_layers

    path, wanted = path.expanduser(), Wanted((), most)
    return text_layers(path, wanted) or _of_file(path, wanted, Opening(every_layer=True))


@contextmanager
def naming(argument: str) -> Iterator[None]:
    """Errors say which input they are about, since a call may have several."""
    try:
        yield
    except (ValueError, TypeError, FileNotFoundError) as error:
        kind = next(k for k in (ValueError, TypeError, FileNotFoundError) if isinstance(error, k))
        raise kind(f"{argument}: {error}") from None


def _of_file(path: Path, wanted: Wanted, opening: Opening) -> list[Features]:
    from dpwidth.readers import vector_geojson

    layer, encoding, flags, _ = opening
    if not path.exists():
        raise FileNotFoundError(f"there is no file at {path}")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(
            f"{opening.flag('encoding')} {encoding!r} is unknown: give a name such as cp1252"
        ) from None
    try:
        is_json = path.suffix.lower() in vector_geojson.ENDINGS
        if not is_json or (collection := vector_geojson.parsed(path, encoding)) is None:
            from dpwidth.readers.vector_files import read

            found = read(path, wanted, opening)
        elif layer in (None, collection.get("name", path.stem)):
            found = [vector_geojson.features_in(collection, wanted)]
        else:
            raise ValueError(
                f"{path} is GeoJSON, which has one layer: leave {opening.flag('layer')} out"
            )
    except UnicodeError:
        named = f"name its encoding, such as {flags}encoding cp1252, or " if flags else ""
        raise ValueError(
            f"the text in {path} is not {encoding or 'UTF-8'}: {named}save it as UTF-8"
        ) from None
    if not any(len(each.shapes) for each in found):
        raise ValueError(f"{path} has no features: get a whole copy")
    return found


def _of_geopandas(table: Any, wanted: Wanted) -> Features:
    """As in GeoPandas' own files, the index is kept unless it is of whole numbers with no name."""
    try:
        shapes, index = table.geometry, table.index
    except AttributeError:
        raise ValueError("the frame has no geometry: name it with set_geometry") from None
    own = [(str(n), c) for n, c in table.items() if n != shapes.name] if table.ndim == 2 else []
    found = Features(shapes.to_numpy(), None if shapes.crs is None else shapes.crs.srs, {})
    if wanted.fields is not None:
        return found._replace(fields={n: dict(own)[n].to_numpy() for n in wanted.among(dict(own))})
    fields = found.fields
    if index.names != [None] or index.dtype.kind not in "iu":
        for level, name in enumerate(index.names):
            name = free_name("id" if name is None else str(name), [*fields, *dict(own)])
            fields[name] = _field(index.get_level_values(level))
    for name, column in own:
        fields[free_name(name, fields) if name in fields else name] = _field(column)
    return found


def _field(column: Any) -> Field:
    return Field.of(np.where(column.isna(), None, column.astype(object)))
