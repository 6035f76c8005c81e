"""Which of some polygons each row is in, exactly, by a quadtree of their edges.

Vertices are rounded to the grid. A polygon holds the points on its rings, and those that an odd
number of its rings go round. Most rows are in a tile that no edge touches, and are judged by that.
Any other tile lists its edges, and knows which of their polygons hold its corner. A row is then
judged by the edges that are crossed on the way from that corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.points.passes.lookup import read_only
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints

Table = NDArray[np.int32]

# Areas are cut off here, beyond every grid. So a product of two differences fits in 64 bits.
_REACH = 2**28
# The tree's top is one table, with about as many tiles as edges, and between these depths.
_TOP_DEPTHS = 8, 11
# Below the top, a tile is split if it has more edges than this.
_FEW_EDGES = 8
# Splitting cannot part edges that coincide. So it ends when the tiles list each edge this many
# times on average, with so many entries to spare.
_LISTINGS, _SPARE_ENTRIES = 4, 2**20
# So many rows, and what they read, stay in the processor's cache.
_AT_ONCE = 1024
# The columns of a tile: its low corner, the first area that holds all of it, and where its entries
# start. They end where the next tile's start.
_X, _Y, _BIN, _START = range(4)
# The columns of a vertex are _X, _Y and its polygon.
_POLYGON = 2


@dataclass(frozen=True, eq=False)
class FirstArea:
    """For each row, the first area that holds its grid point, or else the number of areas.

    A *link* is a tile's bin if no edge touches it, ~2k if its quarters are `quarters[k]`, and
    ~(2k + 1) if it is `leaves[k]`. An *entry* is 2v for the edge from vertex v to the next. One
    entry of a polygon is 2v + 1 instead if the polygon holds the tile's corner.
    """

    #: The root's low corner, its side's power of two, that of a tile of `top`, and the last bin.
    root: Table
    top: Table
    quarters: Table
    leaves: Table
    entries: Table
    vertices: Table
    #: Each polygon's area. They rise, as do the entries of a tile.
    owners: Table

    @staticmethod
    def of(wkb: Sequence[bytes]) -> "FirstArea":
        """The last two trees are kept, since each group asks for the same districts, or mask."""
        return _tree(tuple(wkb))

    def __call__(self, block: Block) -> Ints:
        bins = np.empty(len(block), np.int64)
        tables, (pending, deeper) = (
            map(read_only, vars(self).values()),
            np.empty((2, _AT_ONCE), np.int64),
        )
        _place(block.axes, *tables, pending=pending, deeper=deeper, bins=bins)  # type: ignore[misc]
        return bins


def load(points: Points) -> None:
    points.prepare(_load)


def _load() -> None:
    # Not by `of`, which would forget a tree.
    _tree.__wrapped__((shapely.box(0, 0, 1, 1).wkb,))(Block(np.zeros((2, 2), np.int32), None))


@lru_cache(maxsize=2)
def _tree(wkb: tuple[bytes, ...]) -> FirstArea:
    vertices, owners, entries = _edges(shapely.from_wkb(wkb))
    spans = [(int(a.min()), int(a.max())) if len(a) else (0, 0) for a in vertices.T[:_POLYGON]]
    # No polygon holds the root's corner.
    low = [least - 1 for least, _ in spans]
    power = max(most - least + 1 for least, most in spans).bit_length()
    depth = min(int(np.clip((len(entries).bit_length() + 1) // 2, *_TOP_DEPTHS)), power)
    room = _LISTINGS * len(entries) + _SPARE_ENTRIES

    tiles = np.array([[*low, len(wkb), 0], [0, 0, 0, len(entries)]], np.int32)
    quarters, leaves, listed, forks, ends = [], [], [], 1, 0
    for level in range(1, power + 1):
        tiles, entries = _quartered(vertices, owners, tiles, entries, 1 << power - level)
        counts = np.diff(tiles[:, _START])
        is_fork = counts > (0 if level < depth else _FEW_EDGES)
        is_fork &= level < power and len(entries) <= room
        is_leaf = (counts > 0) & ~is_fork
        links = tiles[:-1, _BIN].copy()
        links[is_fork] = ~(2 * np.arange(forks, forks := forks + int(is_fork.sum())))
        links[is_leaf] = ~(2 * np.arange(ends, ends := ends + int(is_leaf.sum())) + 1)
        quarters.append(links.reshape(-1, 2, 2))
        if is_leaf.any():
            leaves.append(tiles[:-1].compress(is_leaf, axis=0))
            leaves[-1][:, _START] = counts[is_leaf]
            goes_on = is_fork.repeat(counts)
            listed.append(entries[~goes_on])
            entries = entries[goes_on]
            room -= len(listed[-1])
        tiles = tiles.compress(np.append(is_fork, True), axis=0)
        tiles[:, _START] = np.cumsum(np.append(0, counts[is_fork]))
        if not is_fork.any():
            break

    all_quarters = np.concatenate(quarters)
    all_leaves = np.concatenate([*leaves, np.zeros((1, 4), np.int32)])
    all_leaves[:, _START] = np.cumsum(all_leaves[:, _START]) - all_leaves[:, _START]
    return FirstArea(
        np.array([*low, power, power - depth, len(wkb)], np.int32),
        _flattened(all_quarters, depth),
        all_quarters,
        all_leaves,
        np.concatenate([*listed, np.zeros(0, np.int32)]),
        vertices,
        owners,
    )


def _edges(areas: Any) -> tuple[Table, Table, Table]:
    """The vertices, each polygon's area, and an entry for each edge."""
    far = (abs(shapely.bounds(areas)) > _REACH).any(axis=1)
    whole = shapely.make_valid(areas[far], method="structure", keep_collapsed=False)
    areas[far] = shapely.intersection(whole, shapely.box(-_REACH, -_REACH, _REACH, _REACH))
    owners = np.arange(len(areas), dtype=np.int32)
    while (shapely.get_type_id(areas) >= shapely.GeometryType.MULTIPOINT).any():
        areas, within = shapely.get_parts(areas, return_index=True)
        owners = owners[within]
    rings, polygons = shapely.get_rings(areas, return_index=True)
    places, sizes = shapely.get_coordinates(rings), shapely.get_num_coordinates(rings)
    if not np.isfinite(places).all():
        raise ValueError("the vertices of areas must be finite")
    vertices = np.empty((len(places), 3), np.int32)
    vertices[:, :_POLYGON], vertices[:, _POLYGON] = np.rint(places), polygons.repeat(sizes)
    lasts = np.cumsum(sizes[sizes > 0]) - 1
    return vertices, owners, np.delete(np.arange(0, 2 * len(places), 2, dtype=np.int32), lasts)


def _quartered(
    vertices: Table, owners: Table, tiles: Table, entries: Table, side: int
) -> tuple[Table, Table]:
    """The quarters of the tiles, which have this side, and their entries."""
    # Memory that is never written costs nothing.
    quarters, kept = (
        np.empty((4 * len(tiles) - 3, 4), np.int32),
        np.empty(4 * len(entries), np.int32),
    )
    _split(vertices, owners, tiles, entries, side, quarters, kept)
    return quarters, kept[: quarters[-1, _START]]


def _flattened(quarters: Table, depth: int) -> Table:
    """The links at one depth. A tile that ends above it lends them its own."""
    top: Table = quarters[0]
    for _ in range(depth - 1):
        i, j = np.nonzero((top < 0) & (top & 1 == 1))
        below, size = quarters[~top[i, j] >> 1], len(top)
        top = top.repeat(2, axis=1).repeat(2, axis=0)
        top.reshape(size, 2, size, 2)[i, :, j, :] = below
    return top


@kernel
def _split(
    vertices: Table,
    owners: Table,
    tiles: Table,
    entries: Table,
    side: int,
    quarters: Table,
    kept: Table,
) -> None:
    size = 0
    for quarter in range(len(quarters) - 1):
        tile = quarter >> 2
        left, bottom, first = tiles[tile, _X], tiles[tile, _Y], tiles[tile, _BIN]
        x, y = left + side * (quarter >> 1 & 1), bottom + side * (quarter & 1)
        quarters[quarter, _X], quarters[quarter, _Y], quarters[quarter, _START] = x, y, size
        at, end = np.uint64(tiles[tile, _START]), np.uint64(tiles[tile + 1, _START])
        while at < end:
            polygon, start, inside = vertices[entries[at] >> 1, _POLYGON], size, 0
            while at < end:
                vertex = np.uint64(entries[at] >> 1)
                if vertices[vertex, _POLYGON] != polygon:
                    break
                edge = _edge(vertices, vertex)
                inside ^= entries[at] & 1 ^ _crossings(edge, left, bottom, x, y)
                kept[np.uint64(size)] = 2 * vertex
                size += _touches(edge, x, y, side)
                at += np.uint64(1)
            if size > start:
                kept[start] |= inside
            elif inside:
                # It hides all that come after it.
                first = owners[polygon]
                break
        quarters[quarter, _BIN] = first
    quarters[-1, _START] = size


@kernel
def _place(
    axes: Table,
    root: Table,
    top: Table,
    quarters: Table,
    leaves: Table,
    entries: Table,
    vertices: Table,
    owners: Table,
    pending: Ints,
    deeper: Ints,
    bins: Ints,
) -> None:
    left, bottom, power, top_power, nowhere = root[0], root[1], root[2], root[3], root[4]
    # Each loop takes many rows one step, with no branch, so that no read waits for another.
    for start in range(0, len(bins), len(pending)):
        count = 0
        for row in range(start, min(start + len(pending), len(bins))):
            u, v = axes[0, row] - left, axes[1, row] - bottom
            bins[row] = nowhere if (u | v) >> power else top[u >> top_power, v >> top_power]
        for row in range(start, min(start + len(pending), len(bins))):
            pending[count] = row
            count += bins[row] < 0
        # Down the tree, with the rows that are still at a fork.
        deep = count
        for at in range(count):
            deeper[at] = pending[at]
        for bit in range(top_power - 1, -1, -1):
            deep, before = 0, deep
            for at in range(before):
                deeper[deep] = row = deeper[at]
                deep += (bins[row] < 0) & bins[row] & 1
            for at in range(deep):
                row = deeper[at]
                u, v = axes[0, row] - left, axes[1, row] - bottom
                bins[row] = quarters[~bins[row] >> 1, u >> bit & 1, v >> bit & 1]
        deep = 0
        for at in range(count):
            pending[deep] = row = pending[at]
            deep += bins[row] < 0
        # These three loops only bring each leaf's first edge into the cache.
        for at in range(deep):
            deeper[at] = leaves[~bins[pending[at]] >> 1, _START]
        for at in range(deep):
            deeper[at] = entries[deeper[at]]
        for at in range(deep):
            deeper[at] = vertices[deeper[at] >> 1, _POLYGON]
        for at in range(deep):
            row = pending[at]
            x, y = axes[0, row], axes[1, row]
            bins[row] = _in_leaf(leaves, ~bins[row] >> 1, entries, vertices, owners, x, y)


@kernel
def _in_leaf(
    leaves: Table, leaf: int, entries: Table, vertices: Table, owners: Table, x: int, y: int
) -> int:
    left, bottom, polygon, inside = leaves[leaf, _X], leaves[leaf, _Y], -1, 0
    for at in range(leaves[leaf, _START], leaves[leaf + 1, _START]):
        entry = entries[np.uint64(at)]
        vertex = np.uint64(entry >> 1)
        if inside & (vertices[vertex, _POLYGON] != polygon):
            break
        polygon, edge = vertices[vertex, _POLYGON], _edge(vertices, vertex)
        if _height(edge, x, y) == 0 and _touches(edge, x, y, 0):
            inside = 1
            break
        inside ^= entry & 1 ^ _crossings(edge, left, bottom, x, y)
    return owners[polygon] if inside else leaves[leaf, _BIN]  # type: ignore[no-any-return]


Edge = tuple[int, int, int, int]


@kernel
def _edge(vertices: Table, vertex: Any) -> Edge:
    after = vertex + np.uint64(1)
    return vertices[vertex, _X], vertices[vertex, _Y], vertices[after, _X], vertices[after, _Y]


@kernel
def _height(edge: Edge, x: int, y: int) -> int:
    """Positive to the left of the edge's line, and 0 on it."""
    ax, ay, bx, by = edge
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@kernel
def _crossings(edge: Edge, left: int, bottom: int, x: int, y: int) -> bool:
    """Whether the way from (left, bottom) by (x, bottom) to (x, y) crosses the edge just once.

    The way is moved by (δ, δ²), for a tiny δ, so that it meets no vertex and ends on no edge.
    """
    ax, ay, bx, by = edge
    # The move takes a point on the line to its left if this is 1.
    tie = (by < ay) | (by == ay) & (bx > ax)
    start = _height(edge, left, bottom) + tie > 0
    turn = _height(edge, x, bottom) + tie > 0
    end = _height(edge, x, y) + tie > 0
    across = ((ay <= bottom) != (by <= bottom)) & (start != turn)
    return across != ((ax <= x) != (bx <= x)) & (turn != end)


@kernel
def _touches(edge: Edge, x: int, y: int, side: int) -> bool:
    """Whether the edge has a point in the closed square with this low corner."""
    ax, ay, bx, by = edge
    if (max(ax, bx) < x) | (min(ax, bx) > x + side) | (max(ay, by) < y) | (min(ay, by) > y + side):
        return False
    corner, along, up = _height(edge, x, y), (ay - by) * side, (bx - ax) * side
    return (corner + min(along, 0) + min(up, 0) <= 0) & (corner + max(along, 0) + max(up, 0) >= 0)
