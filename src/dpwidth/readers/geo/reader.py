"""Every file of a source through the reader of its format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dpwidth.points.batches import Batch
from dpwidth.readers.geo import geojson, geoparquet, layers, markup, packed
from dpwidth.readers.geo.formats import format_of
from dpwidth.readers.geo.properties import refuse_two_places
from dpwidth.readers.geo.rows import Features, Wanted
from dpwidth.readers.tables import ReadOptions, steady_files
from dpwidth.readers.tables.engine import cause
from dpwidth.readers.tables.names import reworded
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.text import DAMAGE
from dpwidth.terms.globe.names import names_geometry, names_projected_geometry

_TEXT_READERS = {"geojson": geojson.read, "gpx": markup.read_gpx, "kml": markup.read_kml}


def read_batches(
    source: str,
    columns: Sequence[str],
    person: str | None,
    *,
    lonlat: bool,
    crs: str | None = None,
    format: str | None = None,
    layer: str | None = None,
    encoding: str | None = None,
    labels: Sequence[str] = (),
    alone: bool = False,
) -> Iterator[Batch]:
    """The points of a file or a glob; at least one batch. A ValueError may come at any time.

    Each of `labels` is one more field, to be compared. `alone` is as in a `Request`. The points
    are in WGS 84 degrees with `lonlat`, or else in the projected system `crs`.
    """
    if not (names_projected_geometry(columns) if crs else lonlat and names_geometry(columns)):
        raise ValueError(
            f"{source} holds points on the globe: give --lonlat --bound longitude=WEST:EAST "
            "--bound latitude=SOUTH:NORTH; or for eastings and northings, --crs with bounds "
            "named x and y"
        )
    request = Request(columns, person, ReadOptions(format=format), labels, alone)
    wanted, places = Wanted(request, layer, encoding, crs), set[tuple[str, str]]()
    with steady_files(source) as paths:
        if not paths:
            raise ValueError(f"{format} is not read from standard input: name the file")
        for path in paths:
            try:
                for rows in _read(path, wanted):
                    places |= rows.places
                    refuse_two_places(places)
                    yield rows.request.batch(rows.columns, rows.cells)
            except ValueError as error:
                raise reworded(error, f"cannot read {path}: {error}") from None
            except (*DAMAGE, OSError) as error:
                raise ValueError(f"cannot read {path} ({cause(error)}): get a whole copy") from None
            except ImportError as error:
                raise ImportError(
                    f"reading {path} needs {error.name}: run pip install 'dpwidth[geo]'"
                ) from None


def _read(path: Path, wanted: Wanted) -> Iterator[Features]:
    stated = wanted.request.options.format
    format = format_of(path, wanted.request.columns, stated, wanted.crs)
    if format is None:
        raise ValueError(
            "it is damaged, or a plain table among files of geometries: save them all alike, or "
            "give --format geoparquet or --format geojson to read its geometries"
        )
    member = packed.member_of(path, format, wanted.layer, stated=stated is not None)
    if format in packed.LAYERED and member is not None:
        wanted = wanted._replace(layer=None)
    if wanted.layer is not None and format != "gpkg":
        raise ValueError(
            "only GeoPackage, KMZ and zipped shapefiles have layers: leave --layer out"
        )
    if format in _TEXT_READERS:
        yield _TEXT_READERS[format](packed.text_bytes(path, member), wanted)
    elif format == "geoparquet":
        yield from geoparquet.read(path, wanted)
    else:
        with packed.on_disk(path, member, format) as file:
            yield from layers.read(file, format, wanted)
