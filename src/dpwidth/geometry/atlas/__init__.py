"""The world's land and borders, from Natural Earth at 1 : 10 million. See CREDIT.txt.

The file is seven NumPy arrays in one xz stream: the x, y, ring offsets and polygon offsets of the
land, and the x, y and line offsets of the borders, as in Shapely's ragged arrays. So that they
compress, each holds differences, with d stored as 2d or -2d - 1 in four rows of bytes, the lowest
first. `tools/build_atlas.py` writes it.
"""

import functools
import io
import lzma
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

FILE = Path(__file__).with_name("natural_earth.xz")
CREDIT = "Coasts and borders: Natural Earth"
#: Positions are whole numbers of steps, with this many around the equator, as in the source.
STEPS = 100_000


class Atlas(NamedTuple):
    """Arrays of Shapely polygons and lines, in degrees, cut at the antimeridian."""

    land: NDArray[np.object_]
    borders: NDArray[np.object_]


@functools.cache
def atlas() -> Atlas:
    try:
        stream = io.BytesIO(lzma.decompress(FILE.read_bytes()))
    except (OSError, lzma.LZMAError):
        raise OSError(f"the map in {FILE} is missing or damaged: install dpwidth again") from None
    arrays = [_unpacked(np.load(stream)) for _ in range(7)]
    return Atlas(
        _geometries(shapely.GeometryType.POLYGON, *arrays[:4]),
        _geometries(shapely.GeometryType.LINESTRING, *arrays[4:]),
    )


def _unpacked(rows: NDArray[np.uint8]) -> NDArray[np.int64]:
    folded = np.ascontiguousarray(rows.T).view("<i4").ravel()
    return np.cumsum((folded >> 1) ^ -(folded & 1), dtype=np.int64)


def _geometries(kind: Any, x: Any, y: Any, *offsets: Any) -> Any:
    return shapely.from_ragged_array(kind, np.column_stack([x, y]) * 360 / STEPS, offsets)
