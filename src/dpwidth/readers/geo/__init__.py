"""GeoJSON, GeoPackage, GeoParquet and GPX files as batches of longitude and latitude.

A row's place and its person's key depend on that row and the file's header alone. A geometry that
is not one point is a missing value.
"""

from dpwidth.readers.geo.reader import holds_geometry, read_batches

__all__ = ["holds_geometry", "read_batches"]
