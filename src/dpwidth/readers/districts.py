"""Districts as the user gives them: a file, GeoPandas data or Shapely polygons."""

from typing import Any

from dpwidth.geometry.districts import Districts
from dpwidth.readers.libraries import is_from
from dpwidth.readers.vectors import Opening, Wanted, features_of, naming


def districts_from(
    value: Any, layer: str | None = None, encoding: str | None = None, *, flags: str | None = None
) -> Districts:
    """Checked districts. Only a file that is not GeoJSON needs the extra `geo`.

    Args:
        value: A path, a GeoPandas frame or series, a Shapely polygon or several, or `Districts`.
        layer: The layer to read, in a file that has several.
        encoding: That of a shapefile or of GeoJSON, if it does not say and is not UTF-8.
        flags: What a command puts before "layer" and "encoding" in its flags, for messages.
    """
    if isinstance(value, Districts):
        return value
    with naming("districts"):
        features = features_of(value, Wanted(), Opening(layer, encoding, flags))
    is_frame = is_from(value, "pandas", "DataFrame", "Series")
    return Districts(*features, index=value.index.tolist() if is_frame else None)
