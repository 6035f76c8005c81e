"""Which cells of a heat map lie in each polygon, and what share of those that its edge cuts.

A polygon is halved again and again along the quadtree's lines, by Sutherland and Hodgman's method,
so the work goes by the cells on its edge and not by those within it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry.sketch import Sketch
from dpwidth.geometry.tiling import DEEPEST, span
from dpwidth.native import kernel
from dpwidth.terms.arrays import Floats, Ints

# Pieces are handed on in batches of about this many, which stay in the processor's cache.
_BATCH = 2**16
_SQUARE_KEYS = span(0)
_HALVINGS = 2 * DEEPEST
# In unit places, how near the edge of the bounds a corner is if it was cut there.
_ON_THE_RIM = 1e-12


class Pieces(NamedTuple):
    """Runs of cells wholly within a polygon, and single cells that its edge comes near."""

    polygons: Ints
    firsts: Ints
    ends: Ints
    cut: Any
    #: The shares of a cut cell's people, and of its area, in the polygon. They are 1 for a run.
    shares: Floats
    areas: Floats


def overlay(sketch: Sketch, areas: Any, slack: float) -> Iterator[Pieces]:
    """The pieces of MultiPolygons on the plane and within the bounds, in batches.

    The areas' outer rings run counter-clockwise. A cell is cut if an edge comes within `slack` of
    it, unless that is the edge of the bounds and of the map too.
    """
    corners, sides, starts = _paths(areas)
    for square, window in enumerate(sketch.windows):
        frame = window.within(sketch.box)
        path = np.column_stack([frame.inward(corners), sides])
        if square == 0 and sketch.domain.plane is None:
            for rim in (abs(path[:, :2] - end) < _ON_THE_RIM for end in (0, 1)):
                path[:-1, 2] *= ~(rim[:-1] & rim[1:]).any(axis=1)
        margins = slack * np.hypot(*frame.inverse)
        yield from _in_square(sketch, square, path, starts, margins)


def _paths(areas: Any) -> tuple[Floats, Any, Ints]:
    """Each area as one closed path, which goes out from its first corner to each ring and back.

    Also which corners begin a side of a ring, and where each path starts.
    """
    parts, owners = shapely.get_parts(areas, return_index=True)
    rings, of_part = shapely.get_rings(parts, return_index=True)
    owners, ends = owners[of_part], np.cumsum(shapely.get_num_coordinates(rings))
    corners = shapely.get_coordinates(rings)
    sides = np.ones(len(corners), np.bool_)
    sides[ends - 1] = False
    earlier = owners.searchsorted(np.arange(len(areas) + 1))
    starts = np.append(0, ends)[earlier]
    corners = np.insert(corners, ends, corners[starts[owners]], axis=0)
    return corners, np.insert(sides, ends, False), starts + earlier


def _in_square(
    sketch: Sketch, square: int, path: Floats, starts: Ints, margins: Floats
) -> Iterator[Pieces]:
    edges, key = sketch.tiling.edges, square * _SQUARE_KEYS
    root = np.array([key, *edges.searchsorted([key, key + _SQUARE_KEYS])])
    scratch = np.empty((_HALVINGS + 2, 6), np.int64), np.empty((_HALVINGS + 2, 4)), np.empty((4, 4))
    room, batch, done = 8 * int(np.diff(starts).max(initial=0)) + 1024, _BATCH, 0
    while done < len(starts) - 1:
        runs, shares = np.empty((4, batch), np.int64), np.empty((2, batch))
        tree, work = (edges, sketch.pixels, root, margins), np.empty((room, 3))
        reached, count = _walk_all(path, starts, done, tree, work, scratch, runs, shares)
        if reached == done:
            room, batch = 2 * room, 2 * batch
        done = reached
        polygons, firsts, ends, cut = runs[:, :count]
        yield Pieces(polygons, firsts, ends, cut > 0, shares[0, :count], shares[1, :count])


@kernel
def _walk_all(
    path: Floats,
    starts: Ints,
    done: int,
    tree: Any,
    work: Floats,
    scratch: Any,
    runs: Ints,
    shares: Floats,
) -> tuple[int, int]:
    """The first polygon for which there was no room, and how many pieces those before it have."""
    count, margins = 0, tree[3]
    for polygon in range(done, len(starts) - 1):
        first, end = starts[polygon], starts[polygon + 1]
        first, end = 0, _halved(path, first, end, work, 0, 0, -margins[0], -1.0)
        for axis, line, sign in ((0, 1.0, 1.0), (1, 0.0, -1.0), (1, 1.0, 1.0)):
            line += sign * margins[axis]
            first, end = end, _halved(work, first, end, work, end, axis, line, sign)
            if end < 0:
                return polygon, count
        after = _walk(first, end, tree, work, scratch, runs, shares, count)
        if after < 0:
            return polygon, count
        for piece in range(count, after):
            runs[0, piece] = polygon
        count = after
    return len(starts) - 1, count


@kernel
def _walk(
    first: int,
    end: int,
    tree: Any,
    work: Floats,
    scratch: Any,
    runs: Ints,
    shares: Floats,
    count: int,
) -> int:
    """Add the pieces of one path, depth first. The new count, or -1 if there is no room.

    A node has its path's first and end in `work`, its key, its first and end cell, and how many of
    its halves are done. Its box has a corner and two sides.
    """
    (edges, pixels, root, margins), (nodes, boxes, cover) = tree, scratch
    nodes[0, 0], nodes[0, 1], nodes[0, 5] = first, end, 0
    nodes[0, 2], nodes[0, 3], nodes[0, 4] = root[0], root[1], root[2]
    boxes[0, 0], boxes[0, 1], boxes[0, 2], boxes[0, 3] = 0.0, 0.0, 1.0, 1.0
    level = 0
    while level >= 0:
        first, end, key = nodes[level, 0], nodes[level, 1], nodes[level, 2]
        low, high, half = nodes[level, 3], nodes[level, 4], nodes[level, 5]
        x, y, width, height = boxes[level, 0], boxes[level, 1], boxes[level, 2], boxes[level, 3]
        cut = half > 0 or _has_side(work, first, end)
        if half == 0 and (not cut or high - low == 1):
            if count == runs.shape[1]:
                return -1
            runs[1, count], runs[2, count], runs[3, count] = low, high, cut
            shares[0, count] = shares[1, count] = 1.0
            if cut:
                _cover(work, first, end, x, y, 4 / width, cover)
                shares[0, count], shares[1, count] = _shares(cover, pixels, low)
            count += cut or _area(work, first, end, x) > width * height / 2
            half = 2
        if half == 2:
            level -= 1
            continue
        nodes[level, 5] += 1
        axis, middle_key = level % 2, key + (_SQUARE_KEYS >> level + 1)
        middle, sign = boxes[level, axis] + boxes[level, 2 + axis] / 2, 1.0 - 2 * half
        after = _halved(work, first, end, work, end, axis, middle + sign * margins[axis], sign)
        if after < 0:
            return -1
        if after > end:
            split = _cell_at(edges, low, high, middle_key)
            level += 1
            nodes[level, 0], nodes[level, 1], nodes[level, 5] = end, after, 0
            nodes[level, 2] = middle_key if half else key
            nodes[level, 3], nodes[level, 4] = (split, high) if half else (low, split)
            boxes[level, 0], boxes[level, 1], boxes[level, 2], boxes[level, 3] = x, y, width, height
            boxes[level, 2 + axis] /= 2
            boxes[level, axis] += half * boxes[level, 2 + axis]
    return count


@kernel
def _halved(
    path: Floats, first: int, end: int, out: Floats, at: int, axis: int, line: float, sign: float
) -> int:
    """Write the part of a path below a line, or for a `sign` of -1 above it. Its end, or -1."""
    if at + 2 * (end - first) > len(out):
        return -1
    before, other = end - 1, 1 - axis
    for here in range(first, end):
        start, stop = sign * (path[before, axis] - line), sign * (path[here, axis] - line)
        if (start <= 0) != (stop <= 0):
            along = start / (start - stop) * (path[here, other] - path[before, other])
            out[at, axis], out[at, other] = line, path[before, other] + along
            # A path that leaves goes on along the line, which is no side of the polygon.
            out[at, 2] = path[before, 2] if stop <= 0 else 0.0
            at += 1
        if stop <= 0:
            out[at, 0], out[at, 1], out[at, 2] = path[here, 0], path[here, 1], path[here, 2]
            at += 1
        before = here
    return at


@kernel
def _has_side(path: Floats, first: int, end: int) -> bool:
    while first < end and path[first, 2] == 0:
        first += 1
    return first < end


@kernel
def _area(path: Floats, first: int, end: int, left: float) -> float:
    twice, before = 0.0, end - 1
    for here in range(first, end):
        twice += (path[before, 0] + path[here, 0] - 2 * left) * (path[here, 1] - path[before, 1])
        before = here
    return twice / 2


@kernel
def _cell_at(edges: Ints, low: int, high: int, key: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if edges[middle] < key else (low, middle)
    return low


@kernel
def _cover(
    path: Floats, first: int, end: int, x: float, y: float, scale: float, cover: Floats
) -> None:
    """The share of each of 4 × 4 pixels within a path: each side adds what is to its left."""
    cover[:] = 0.0
    before = end - 1
    for here in range(first, end):
        u0, v0 = (path[before, 0] - x) * scale, (path[before, 1] - y) * scale
        u1, v1 = (path[here, 0] - x) * scale, (path[here, 1] - y) * scale
        before = here
        if v0 == v1 or max(u0, u1) <= 0:
            continue
        slope = (u1 - u0) / (v1 - v0)
        for row in range(4):
            start, stop = min(max(v0, row), row + 1), min(max(v1, row), row + 1)
            if start != stop:
                a, b = u0 + slope * (start - v0), u0 + slope * (stop - v0)
                for column in range(4):
                    cover[column, row] += (stop - start) * _mean_clamped(a - column, b - column)


@kernel
def _mean_clamped(a: float, b: float) -> float:
    """The mean from a to b of a number held between 0 and 1."""
    low, high = min(a, b), max(a, b)
    if high <= 0 or low >= 1:
        return 1.0 if low >= 1 else 0.0
    start, stop = max(low, 0.0), min(high, 1.0)
    if low >= 0 and high <= 1:
        return (low + high) / 2
    return ((stop - start) * (start + stop) / 2 + high - stop) / (high - low)


@kernel
def _shares(cover: Floats, pixels: Floats, cell: int) -> tuple[float, float]:
    """Of a cell's people, and of its area. Its pixels are in Z order."""
    held = people = area = 0.0
    for column in range(4):
        for row in range(4):
            own = pixels[cell, column // 2 * 8 + row // 2 * 4 + column % 2 * 2 + row % 2]
            share = min(max(cover[column, row], 0.0), 1.0)
            held, people, area = held + share * own, people + own, area + share / 16
    return held / people if people > 0 else area, area
