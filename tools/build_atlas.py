"""Rebuild the coasts and borders that maps are drawn on.

    npm pack world-atlas@2.0.2
    python tools/build_atlas.py world-atlas-2.0.2.tgz

`dpwidth.geometry.atlas` describes the file that this writes.
"""

import json
import lzma
import sys
import tarfile
from collections import Counter

import numpy as np
import shapely

from dpwidth.geometry.atlas import FILE, STEPS


def rings(country):
    polygons = country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]]
    return [ring for polygon in polygons for ring in polygon]


def joined(ring, arcs):
    """A ring's positions. TopoJSON writes ~i for arc i backwards."""
    return np.concatenate([arcs[i] if i >= 0 else arcs[~i][::-1] for i in ring])


def unwrapped(line):
    return np.column_stack([np.unwrap(line[:, 0], period=STEPS), line[:, 1]])


def enclosed(ring):
    """What a ring on the sphere encloses. The only one that circles a pole is Antarctica."""
    ring = unwrapped(ring)
    if ring[0, 0] != ring[-1, 0]:
        ring = np.vstack([ring, (ring[-1, 0], -STEPS / 4), (ring[0, 0], -STEPS / 4)])
    return shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)


def cut(geometries):
    """The parts of these geometries, cut at the antimeridian and put on whole steps."""
    world = shapely.box(-STEPS / 2, -STEPS / 4, STEPS / 2, STEPS / 4)
    whole = shapely.union_all(geometries, grid_size=1)
    copies = [shapely.affinity.translate(whole, turn * STEPS) for turn in (-1, 0, 1)]
    return shapely.union_all(shapely.intersection(copies, world, grid_size=1), grid_size=1)


def main(package):
    with tarfile.open(package) as archive:
        topology = json.load(archive.extractfile("package/countries-10m.json"))
    scale, shift = (np.array(topology["transform"][key]) for key in ("scale", "translate"))
    arcs = [(np.cumsum(arc, axis=0) * scale + shift) * STEPS / 360 for arc in topology["arcs"]]
    arcs = [arc.round() for arc in arcs]
    countries = [rings(country) for country in topology["objects"]["countries"]["geometries"]]

    # Every hole in a country is another country, so holes count as land.
    outlines = [joined(ring, arcs) for country in countries for ring in country]
    land = cut([enclosed(outline) for outline in outlines if len(outline) > 3])
    uses = Counter(max(i, ~i) for country in countries for ring in country for i in ring)
    shared = [shapely.LineString(unwrapped(arcs[i])) for i, count in uses.items() if count > 1]
    borders = shapely.get_parts(shapely.line_merge(cut(shared)))

    polygons = [part for part in shapely.get_parts(land) if part.geom_type == "Polygon"]
    _, shore, (ring_ends, polygon_ends) = shapely.to_ragged_array(polygons)
    _, lines, (line_ends,) = shapely.to_ragged_array(borders)
    arrays = [*shore.T, ring_ends, polygon_ends, *lines.T, line_ends]
    with lzma.open(FILE, "wb", preset=9 | lzma.PRESET_EXTREME) as file:
        for array in arrays:
            steps = np.diff(array, prepend=0).astype(np.int64)
            folded = np.where(steps < 0, -2 * steps - 1, 2 * steps).astype("<u4")
            np.save(file, np.ascontiguousarray(folded.view(np.uint8).reshape(-1, 4).T))
    print(f"{len(shore):,} + {len(lines):,} positions in {FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
