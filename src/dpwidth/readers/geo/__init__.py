"""Files of geometries, such as GeoJSON and shapefiles, as batches of two coordinates.

A row's place and its person's key depend on that row and the file's header alone. A geometry that
is not one point is a missing value.
"""

from dpwidth.readers.geo.formats import FORMATS, holds_geometry
from dpwidth.readers.geo.reader import read_batches

__all__ = ["FORMATS", "holds_geometry", "read_batches"]
