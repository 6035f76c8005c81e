"""A few places, and reading them back from files of geometries."""

import json

import geopandas
import numpy as np
import pandas as pd
import shapely

from dpwidth.readers.files import Reading
from dpwidth.readers.geo import read_batches
from dpwidth.readers.tables import ReadOptions

NAMES = ["longitude", "latitude"]
PLACES = np.array([[11.34, 44.49], [12.5, 41.9], [9.19, 45.46], [14.27, 40.85]])
FRAME = geopandas.GeoDataFrame(
    {"Who": ["7", "7a", "007", None]}, geometry=shapely.points(PLACES), crs="EPSG:4326"
)
ON_THE_GLOBE = ReadOptions(globe=((-180, 180), (-90, 90)))


def joined(batches):
    """The places, and if there are ids the people, numbered as they come, with -1 for no id."""
    batches = list(batches)
    places = np.concatenate([np.column_stack(batch.columns) for batch in batches])
    if batches[0].ids is None:
        return places
    keys, missing = (np.concatenate(part) for part in zip(*(b.ids for b in batches), strict=True))
    return places, pd.factorize(pd.arrays.IntegerArray(keys, missing))[0].tolist()


def read(path, person=None, **options):
    """By the reader of geometries."""
    return joined(read_batches(str(path), NAMES, person, **{"lonlat": True} | options))


def read_any(path, person=None):
    """By whichever reader the command would choose."""
    return joined(Reading(str(path), NAMES, person or "row", ON_THE_GLOBE).batches())


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def point(*position, **properties):
    geometry = {"type": "Point", "coordinates": position}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
